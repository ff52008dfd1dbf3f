"""One batch of `minimize`: its values as they come, from the checkpoint or the function."""

import threading
from collections.abc import Callable

import numpy as np

from playbench.optim.arrays import Floats
from playbench.optim.evaluation import EvaluationError, Function, evaluate
from playbench.optim.journal import Journal
from playbench.optim.result import History, Result
from playbench.optim.values import MAX_OBJECTIVES, is_failure


class Batch:
    """The `points` that follow `before`. If `objectives` is None, the first values to come decide it."""

    def __init__(self, before: Result, points: Floats, objectives: int | None) -> None:
        self._before, self._points, self._objectives = before, points, objectives
        self._first = before.evaluations
        self._known: dict[int, Floats] = {}
        self._deciding = threading.Lock()

    def fill(self, function: Function, workers: int, journal: Journal | None, report: Callable[[int], None]) -> None:
        """Find every value, and `report` the run's count of evaluations as it grows."""
        first, points, known = self._first, self._points, self._known
        if journal:
            for number, values in journal.recall(first, points).items():
                self._accept(number, values)
        report(first + len(known))

        def keep(number: int, values: Floats) -> None:
            self._accept(number, values)
            if journal:
                journal.append(number, points[number - first], values)
            report(first + len(known))

        if missing := [row for row in range(len(points)) if first + row not in known]:
            evaluate(function, points[missing], np.add(missing, first), workers, keep)

    def table(self) -> Floats:
        """The values known, in the order of their points, shape (points, objectives)."""
        table = np.zeros((len(self._known), self._objectives or 1))
        for row, number in enumerate(sorted(self._known)):
            table[row] = self._known[number]
        return table

    def salvage(self) -> Result:
        """`before`, and the finished part of this batch."""
        before, rows = self._before, [number - self._first for number in sorted(self._known)]
        history = History(self._points.shape[1], before.objectives, before.seed, self._first + len(rows))
        history.add(before.points, before.values.reshape(-1, before.objectives))
        history.add(self._points[rows], self.table())
        return history.result()

    def _accept(self, number: int, values: Floats) -> None:
        if len(values) != self._objectives and not is_failure(values):
            with self._deciding:
                if self._objectives is None and len(values) <= MAX_OBJECTIVES:
                    self._objectives = len(values)
            if len(values) != self._objectives:
                raise EvaluationError(
                    f"the number of values at evaluation {number + 1} was {len(values)}, "
                    f"but the objective must return {self._objectives or f'at most {MAX_OBJECTIVES}'}"
                )
        self._known[number] = values
