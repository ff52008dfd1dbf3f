"""The values for a request, in the release's numbering and with its conventions."""

import functools

import numpy as np

from playbench.errors import InputError, unknown_name
from playbench.files import PathLike
from playbench.levels.generator import MAX_MAGNITUDE
from playbench.suites import RELEASE_SUITES, Problem, from_release, problem
from playbench.suites.vectors import checked_vectors
from playbench.workflows.serving.protocol import Request

PENALTY = 9999999999.0  # the release's value for a deck outside the bounds
_PROBLEMS_KEPT = 4  # each holds its generator in memory, and COCO finishes one before it takes the next


class Evaluator:
    """One for each client."""

    def __init__(self, generators: PathLike | None = None) -> None:
        self._problem = functools.lru_cache(_PROBLEMS_KEPT)(functools.partial(_new_problem, generators))

    def __call__(self, request: Request) -> list[float]:
        x = request.x
        found = self._problem(request.suite, request.function, request.instance, len(x))
        count, kind = (0, "constraints") if request.constraints else (found.objectives, "objectives")
        if request.values != count:
            raise InputError(f"the number of {kind} in {request.suite} is {count}, not {request.values}")
        if request.constraints:
            return []
        # As in the release, a level's bounds are only a region of interest.
        inside = (found.lower <= x) & (x <= found.upper) if found.integers else np.abs(x) <= MAX_MAGNITUDE
        if not inside.all():
            checked_vectors(x, len(x), dimensions=1)  # COCO keeps NaN and infinity to itself
            return [PENALTY] * count
        values = found(x)
        return [values] if isinstance(values, float) else values.tolist()


def _new_problem(generators: PathLike | None, suite: str, function: int, instance: int, dimension: int) -> Problem:
    if suite not in RELEASE_SUITES:
        raise unknown_name("suite", suite, RELEASE_SUITES)
    name = RELEASE_SUITES[suite]
    generators = generators if name.startswith("mario-gan") else None
    return problem(name, from_release(suite, function), instance, dimension, generators=generators, workers=1)
