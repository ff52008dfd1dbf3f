"""`find_tour`."""

from operator import length_hint
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from playbench.chance import stream_of
from playbench.errors import InputError, LimitError, unknown_name, whole_number
from playbench.optim.arrays import as_floats, describe
from playbench.optim.tours.ants import AntColony
from playbench.optim.tours.exact import MAX_EXACT, held_karp
from playbench.optim.tours.genetic import Genetic
from playbench.optim.tours.method import MAX_ITERATIONS, Criterion, Method
from playbench.optim.tours.run import Cities, Floats, Run
from playbench.optim.tours.swarm import Swarm

MAX_CITIES = 2000
EXACT = "exact"
_METHODS: dict[str, Method] = {"aco": AntColony(), "ga": Genetic(), "dpso": Swarm()}
TOUR_ALGORITHMS = (*(name + suffix for name in _METHODS for suffix in ("", "-ic")), EXACT)
_WORK = 10**8  # of one call of a kernel, in edges looked at


class Tour(NamedTuple):
    order: Cities  # from city 0
    length: float
    iterations: int


def find_tour(
    costs: ArrayLike,
    algorithm: str | Method = "aco-ic",
    *,
    closed: bool = True,
    iterations: int | None = 2000,
    criterion: Criterion | None = None,
    seed: int = 0,
) -> Tour:
    """A short tour from city 0 through all the others.

    Args:
        costs: `costs[a, b]` is the cost from a to b, which need not be that from b to a.
        algorithm: One of TOUR_ALGORITHMS, where "-ic" adds the thesis's criterion; or a method with its settings.
        closed: Whether the tour returns to city 0, or ends anywhere.
        iterations: The most. With None, only the criterion ends the search.

    >>> find_tour([[0, 9, 1], [1, 0, 9], [9, 1, 0]], "exact")
    Tour(order=array([0, 2, 1]), length=3.0, iterations=0)
    """
    matrix, stream = _checked(costs), np.array([stream_of(seed)], np.uint64)
    if not closed:
        matrix[:, 0] = 0
    if not isinstance(algorithm, Method):
        if not isinstance(algorithm, str) or algorithm not in TOUR_ALGORITHMS:
            raise unknown_name("tour algorithm", algorithm, TOUR_ALGORITHMS)
        if algorithm == EXACT:
            if len(matrix) > MAX_EXACT:
                raise LimitError(f"the exact tour is for up to {MAX_EXACT} cities, not {len(matrix)}")
            return _tour(matrix, held_karp(matrix), 0)
        criterion = criterion or (Criterion() if algorithm.endswith("-ic") else None)
        algorithm = _METHODS[algorithm.removesuffix("-ic")]
    if not isinstance(criterion, Criterion | None):
        raise InputError(f"criterion must be a Criterion or None, not {criterion!r}")
    if iterations is None and criterion is None:
        raise InputError("a search without a limit on its iterations needs a criterion")
    limit = MAX_ITERATIONS if iterations is None else whole_number("iterations", iterations, 1, MAX_ITERATIONS)
    order = np.arange(len(matrix))
    if len(matrix) < 3:
        return _tour(matrix, order, 0)

    earlier, rate = (np.full(criterion.patience, np.inf), float(criterion.rate)) if criterion else (np.empty(0), 0.0)
    run = Run(matrix, order, np.array([np.inf]), np.zeros(1, np.int64), earlier, rate, stream)
    advance, stride = algorithm.begin(run), max(_WORK // (algorithm.population * max(matrix.size, 400)), 1)
    for done in range(0, limit, stride):
        if advance(min(done + stride, limit)):
            break
    return _tour(matrix, run.best, int(run.done[0]))


def _tour(costs: Floats, order: Cities, iterations: int) -> Tour:
    return Tour(order, float(costs[order, np.roll(order, -1)].sum()), iterations)


def _checked(costs: ArrayLike) -> Floats:
    if (cities := length_hint(costs)) > MAX_CITIES:
        raise LimitError(f"a tour may have {MAX_CITIES:,} cities, not {cities:,}")
    matrix = as_floats(costs)
    if matrix is None or matrix.ndim != 2 or not 0 < len(matrix) == matrix.shape[1]:
        raise InputError(f"costs must be a square matrix of numbers, not {describe(costs)}")
    matrix = np.array(matrix, order="C")
    np.fill_diagonal(matrix, 0)
    if not ((matrix >= 0) & (matrix <= 1e100)).all():
        raise InputError("costs must be from 0 to 1e100; give an edge that is forbidden a large cost")
    return matrix
