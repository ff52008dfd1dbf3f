"""A problem as an outside optimiser gets it: every evaluation is kept, and none is made past the budget."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playbench.errors import InputError, PlaybenchError
from playbench.optim.arrays import Floats, as_floats, describe
from playbench.optim.box import Box
from playbench.optim.evaluation import evaluate
from playbench.optim.values import is_failure, squeezed


class Finished(BaseException):
    """The run has ended, well or not. An optimiser's `except Exception` must not swallow it."""


class Counted:
    """Call it with a vector, or give `evaluate` one a row. Integer variables are rounded.

    Attributes:
        integers: The indices of the integer variables.
        stand_in: A cheap function whose calls are free, or None.
        error: Why the run has failed, or None. The optimiser never sees it, as it might hide it or go on for ever.
    """

    def __init__(self, problem: Any, budget: int, target: float | None) -> None:
        self._problem, self._budget, self._target = problem, budget, target
        self._box = Box(problem.lower, problem.upper, problem.integers)
        self.integers, self.objectives, self.stand_in = self._box.integers, problem.objectives, problem.stand_in
        self.points: list[Floats] = []
        self.values: list[Floats] = []
        self.error: PlaybenchError | None = None

    def __call__(self, x: ArrayLike) -> Any:
        values = self._or_finish(lambda: self._evaluate(self._checked(x, 1)[np.newaxis]))[0]
        return float(values) if self.objectives == 1 else values

    def evaluate(self, X: ArrayLike) -> Floats:
        return self._or_finish(lambda: self._evaluate(self._checked(X, 2)))

    def _or_finish(self, evaluation: Callable[[], Floats]) -> Floats:
        if self.error is None:
            try:
                return evaluation()
            except PlaybenchError as error:
                self.error = error
        raise Finished

    def _checked(self, given: ArrayLike, dimensions: int) -> Floats:
        box, points = self._box, as_floats(given)
        if points is None or points.ndim != dimensions or points.shape[-1] != len(box.lower):
            raise InputError(f"the optimiser must offer vectors of {len(box.lower)} numbers, not {describe(given)}")
        points = points.copy()
        points[..., box.integers] = points[..., box.integers].round()
        if not ((box.lower <= points) & (points <= box.upper)).all():
            raise InputError("the optimiser offered a point outside the bounds")
        return points

    def _evaluate(self, points: Floats) -> Floats:
        first = len(self.values)
        paid = points[: self._budget - first]

        def keep(number: int, values: Floats) -> None:
            if len(values) != self.objectives and not is_failure(values):
                raise InputError(f"the objective returned {len(values)} values, but must return {self.objectives}")
            self.points.append(paid[number - first])
            self.values.append(np.resize(values, self.objectives))

        if len(paid):
            evaluate(self._problem, paid, np.arange(first, first + len(paid)), 1, keep)
        table = np.reshape(self.values[first:], (len(paid), self.objectives))
        if self._target is not None and (table <= self._target).any():
            self._budget = len(self.values)
        if len(self.values) == self._budget:
            raise Finished
        return squeezed(table)
