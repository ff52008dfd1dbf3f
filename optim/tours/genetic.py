"""A genetic algorithm on tours."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from playbench.kernels import Bare, kernel, subkernel
from playbench.optim.tours.method import Method, check_within
from playbench.optim.tours.run import Cities, Floats, Run, any_below, copy, has_stalled, measure, scatter, uniform

_TOURNAMENT = 5


@dataclass(frozen=True)
class Genetic(Method):
    """Generations by tournaments of 5 and order crossover. The best tour always survives.

    Attributes:
        mutation: The chance, for each city of a child, that the stretch from there to a random city is reversed.
    """

    mutation: float = 0.01

    def __post_init__(self) -> None:
        super().__post_init__()
        check_within(self, 0, 1, "mutation")

    def begin(self, run: Run) -> Callable[[int], bool]:
        tours = np.zeros((2, self.population, len(run.costs)), np.int64)  # parents and children take turns
        lengths, used = np.empty(tours.shape[:2]), np.empty(len(run.costs), np.bool_)
        return functools.partial(_advance, tuple(run), tours, lengths, used, float(self.mutation))


@kernel
def _advance(bare: Bare, tours: Cities, lengths: Floats, used: NDArray[np.bool_], mutation: float, until: int) -> bool:
    run = Run(*bare)
    while run.done[0] < until:
        new = run.done[0] & 1
        for member in range(tours.shape[1]):
            child = tours[new, member]
            if run.done[0] == 0:
                lengths[new, member] = scatter(run, child)
                continue
            if member == 0:
                copy(run.best, child)
            else:
                mother, father = _select(run, lengths[1 - new]), _select(run, lengths[1 - new])
                _cross(run, tours[1 - new, mother], tours[1 - new, father], child, used)
                _mutate(run, child, mutation)
            lengths[new, member] = measure(run, child)
        if has_stalled(run):
            return True
    return False


@subkernel
def _select(run: Run, lengths: Floats) -> int:
    winner = any_below(run.stream, len(lengths))
    for _ in range(_TOURNAMENT - 1):
        rival = any_below(run.stream, len(lengths))
        winner = rival if lengths[rival] < lengths[winner] else winner
    return winner


@subkernel
def _cross(run: Run, mother: Cities, father: Cities, child: Cities, used: NDArray[np.bool_]) -> None:
    """A stretch of the mother stays in place, and the other cities follow the father's order."""
    count = len(child)
    one, other = 1 + any_below(run.stream, count - 1), 1 + any_below(run.stream, count - 1)
    first, last = min(one, other), max(one, other)
    for place in range(count):
        used[mother[place]] = first <= place <= last
        child[place] = mother[place]
    place = 0
    for city in father:
        if not used[city]:
            place = last + 1 if place == first else place
            child[place] = city
            place += 1


@subkernel
def _mutate(run: Run, tour: Cities, mutation: float) -> None:
    for place in range(1, len(tour)):
        if uniform(run.stream) < mutation:
            other = 1 + any_below(run.stream, len(tour) - 1)
            first, last = min(place, other), max(place, other)
            for step in range((last - first + 1) // 2):
                tour[first + step], tour[last - step] = tour[last - step], tour[first + step]
