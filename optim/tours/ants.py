"""Ant colony optimisation: the ant system of Dorigo, Maniezzo and Colorni (1996)."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playbench.kernels import Bare, inlined, kernel, subkernel, unnamed
from playbench.optim.tours.method import Method, check_within
from playbench.optim.tours.run import Cities, Floats, Run, has_stalled, measure, uniform

_FAINTEST = 1e-12  # of pheromone, and of a cost as a share of the largest
_TRIES = 6


@dataclass(frozen=True)
class AntColony(Method):
    """An ant takes an edge in proportion to pheromone ** beta / cost ** alpha. The thesis names them this way round.

    Attributes:
        decay: The share of pheromone that is lost in an iteration.
        deposit: Each ant leaves this over its tour's length, with the largest cost as the unit.
    """

    decay: float = 0.52
    deposit: float = 10.0
    alpha: float = 1.3896
    beta: float = 1.5792

    def __post_init__(self) -> None:
        super().__post_init__()
        check_within(self, 0, 1, "decay")
        check_within(self, 0, 1e6, "deposit")
        check_within(self, 0, 8, "alpha", "beta")

    def begin(self, run: Run) -> Callable[[int], bool]:
        costs, unit = run.costs, float(run.costs.max()) or 1.0
        nearness = np.maximum(costs / unit, _FAINTEST) ** -self.alpha
        np.fill_diagonal(nearness, 0)
        nearness[:, 0] = 0
        tables = np.ones_like(costs), np.empty_like(costs), np.empty_like(costs)
        lists = np.empty(len(costs), np.int64), np.empty(len(costs), np.int64)
        settings = 1.0 - self.decay, self.deposit * unit, _FAINTEST * unit, float(self.beta)
        colony = _Colony(nearness, *tables, *lists, int(self.population), *settings, bool((costs == costs.T).all()))
        return functools.partial(_advance, *unnamed(run, colony))


class _Colony(NamedTuple):
    nearness: Floats
    pheromone: Floats
    weights: Floats
    sums: Floats  # of each row of weights, running
    tour: Cities  # the cities that an ant has visited, and then the others
    places: Cities  # of each city in `tour`
    ants: int
    kept: float
    deposit: float
    least_length: float
    beta: float
    symmetric: bool


@kernel
def _advance(bare_run: Bare, bare_colony: Bare, until: int) -> bool:
    run, colony = Run(*bare_run), _Colony(*bare_colony)
    tour = colony.tour
    while run.done[0] < until:
        _weigh_and_decay(colony)
        for _ in range(colony.ants):
            _walk(run, colony)
            amount = colony.deposit / max(measure(run, tour), colony.least_length)
            for place in range(len(tour)):
                colony.pheromone[tour[place - 1], tour[place]] += amount
                if colony.symmetric:
                    colony.pheromone[tour[place], tour[place - 1]] += amount
        if has_stalled(run):
            return True
    return False


@subkernel
def _weigh_and_decay(colony: _Colony) -> None:
    faintest = _FAINTEST**colony.beta
    for city in range(len(colony.tour)):
        total = 0.0
        for other in range(len(colony.tour)):
            pheromone = colony.pheromone[city, other]
            weight = colony.nearness[city, other] * (pheromone**colony.beta if pheromone > _FAINTEST else faintest)
            total += weight
            colony.weights[city, other], colony.sums[city, other] = weight, total
            colony.pheromone[city, other] = max(pheromone * colony.kept, _FAINTEST)


@subkernel
def _walk(run: Run, colony: _Colony) -> None:
    tour, places = colony.tour, colony.places
    for city in range(len(tour)):
        tour[city] = places[city] = city
    for step in range(1, len(tour) - 1):
        place = _choose(run, colony, step)
        tour[step], tour[place] = tour[place], tour[step]
        places[tour[step]], places[tour[place]] = step, place


@inlined
def _choose(run: Run, colony: _Colony, step: int) -> int:
    """The place in `tour` of the next city."""
    tour = colony.tour
    city, count = tour[step - 1], len(tour)
    # To draw from all cities until one is unvisited gives the same odds as the wheel below, and is mostly quicker.
    for _ in range(_TRIES if count - step > 8 * _TRIES else 0):
        mark, low, span = uniform(run.stream) * colony.sums[city, count - 1], 0, count
        while span > 1:
            half = span >> 1
            low += half * (colony.sums[city, low + half - 1] <= mark)
            span -= half
        if colony.places[low] >= step:
            return colony.places[low]  # type: ignore[no-any-return]
    total = 0.0
    for place in range(step, count):
        total += colony.weights[city, tour[place]]
    mark = uniform(run.stream) * total
    for place in range(step, count - 1):
        mark -= colony.weights[city, tour[place]]
        if mark < 0:
            return place
    return count - 1
