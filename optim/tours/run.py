"""What the searches for tours share: the best tour so far, the rule to stop, and chance. Tours begin at city 0."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.chance import STRIDE, below, scramble
from playbench.kernels import inlined, subkernel, widen

Floats = NDArray[np.float64]
Cities = NDArray[np.int64]


class Run(NamedTuple):
    """A search under way. Kernels change its arrays, some of which hold one number."""

    costs: Floats
    best: Cities
    shortest: Floats
    done: NDArray[np.int64]  # iterations
    earlier: Floats  # a ring of the shortest lengths after the latest iterations; empty without a criterion
    rate: float
    stream: NDArray[np.uint64]


@inlined
def any_below(stream: NDArray[np.uint64], count: int) -> int:
    stream[0] += STRIDE
    return below(stream[0], count)


@inlined
def uniform(stream: NDArray[np.uint64]) -> float:
    stream[0] += STRIDE
    return widen(scramble(stream[0]) >> np.uint64(11)) * 2.0**-53


@inlined
def copy(source: Cities, target: Cities) -> None:
    for place in range(len(source)):
        target[place] = source[place]


@subkernel
def measure(run: Run, tour: Cities) -> float:
    """A tour's length. It is kept if it is the shortest yet."""
    length = 0.0
    for place in range(len(tour)):
        length += run.costs[tour[place - 1], tour[place]]
    if length < run.shortest[0]:
        run.shortest[0] = length
        copy(tour, run.best)
    return length


@subkernel
def scatter(run: Run, tour: Cities) -> float:
    """Make a random tour, and return its length."""
    tour[0] = 0
    for city in range(1, len(tour)):
        place = 1 + any_below(run.stream, city)
        tour[city] = tour[place]
        tour[place] = city
    return measure(run, tour)


@subkernel
def has_stalled(run: Run) -> bool:
    """Count an iteration, and say whether the improvement criterion ends the search."""
    run.done[0] += 1
    if not len(run.earlier):
        return False
    slot = run.done[0] % len(run.earlier)
    before, run.earlier[slot] = run.earlier[slot], run.shortest[0]
    return bool(run.shortest[0] >= (1 - run.rate) * before)
