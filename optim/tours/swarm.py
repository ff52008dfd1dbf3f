"""A discrete particle swarm: a position is a tour, and a velocity a list of swaps."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playbench.kernels import Bare, kernel, subkernel, unnamed
from playbench.optim.tours.method import Method, check_within
from playbench.optim.tours.run import Cities, Floats, Run, any_below, copy, has_stalled, measure, scatter, uniform


@dataclass(frozen=True)
class Swarm(Method):
    """Each place of a tour is swapped at most once in an iteration. A particle at rest gets one random swap.

    Attributes:
        inertia: The chance that a place repeats its latest swap.
        own_pull, swarm_pull: The most chance that a place takes the city which it has in the particle's best tour,
            or in the swarm's. Each is scaled by a uniform number for each particle and iteration.
    """

    inertia: float = 0.2
    own_pull: float = 0.5
    swarm_pull: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        check_within(self, 0, 1, "inertia", "own_pull", "swarm_pull")

    def begin(self, run: Run) -> Callable[[int], bool]:
        tours, bests, swaps = np.zeros((3, self.population, len(run.costs)), np.int64)
        pulls = float(self.inertia), float(self.own_pull), float(self.swarm_pull)
        flock = _Flock(tours, bests, swaps, np.full(self.population, np.inf), np.empty_like(run.best), *pulls)
        return functools.partial(_advance, *unnamed(run, flock))


class _Flock(NamedTuple):
    tours: Cities
    bests: Cities
    swaps: Cities  # the place with which each place was swapped, or 0
    shortest: Floats
    places: Cities  # of each city in the tour that is moving
    inertia: float
    own_pull: float
    swarm_pull: float


@kernel
def _advance(bare_run: Bare, bare_flock: Bare, until: int) -> bool:
    run, flock = Run(*bare_run), _Flock(*bare_flock)
    while run.done[0] < until:
        for particle in range(len(flock.tours)):
            tour = flock.tours[particle]
            length = _fly(run, flock, particle) if run.done[0] else scatter(run, tour)
            if length < flock.shortest[particle]:
                flock.shortest[particle] = length
                copy(tour, flock.bests[particle])
        if has_stalled(run):
            return True
    return False


@subkernel
def _fly(run: Run, flock: _Flock, particle: int) -> float:
    """Move a particle, and return its tour's length."""
    tour, swaps, places = flock.tours[particle], flock.swaps[particle], flock.places
    for place in range(len(tour)):
        places[tour[place]] = place
    own, swarm = flock.own_pull * uniform(run.stream), flock.swarm_pull * uniform(run.stream)
    moved = False
    for place in range(1, len(tour)):
        other = swaps[place] if swaps[place] and uniform(run.stream) < flock.inertia else place
        if tour[place] != flock.bests[particle, place] and uniform(run.stream) < own:
            other = places[flock.bests[particle, place]]
        if tour[place] != run.best[place] and uniform(run.stream) < swarm:
            other = places[run.best[place]]
        swaps[place] = 0
        if other != place:
            tour[place], tour[other] = tour[other], tour[place]
            places[tour[place]], places[tour[other]] = place, other
            swaps[place], moved = other, True
    if not moved:
        place, other = 1 + any_below(run.stream, len(tour) - 1), 1 + any_below(run.stream, len(tour) - 1)
        tour[place], tour[other] = tour[other], tour[place]
    return measure(run, tour)
