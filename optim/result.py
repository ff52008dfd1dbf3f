"""What a search has evaluated, and the best of it."""

import math
from dataclasses import dataclass

import numpy as np

from playbench.errors import ObjectiveError
from playbench.optim.arrays import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A search at one moment. Later evaluations do not change it.

    Attributes:
        points: Every evaluated point in order, shape (evaluations, variables), read-only.
        values: Their values, shape (evaluations,), read-only.
        best: The first row with the lowest value, or None while there is nothing but NaN.
        seed: The seed that repeats the search.
    """

    points: Floats
    values: Floats
    best: int | None
    seed: int

    @property
    def x(self) -> Floats:
        """The best point evaluated."""
        if self.best is None:
            raise ObjectiveError(f"there is no best point: none of {self.evaluations} evaluations gave a number")
        return np.array(self.points[self.best])

    @property
    def f(self) -> float:
        """The value at `x`, or NaN while there is no best point."""
        return math.nan if self.best is None else float(self.values[self.best])

    @property
    def evaluations(self) -> int:
        """How many points were evaluated."""
        return len(self.values)

    def __repr__(self) -> str:
        x = None if self.best is None else self.x
        return f"Result(x={x!r}, f={self.f}, evaluations={self.evaluations}, seed={self.seed})"


class History:
    """Evaluations in order. Rows are only ever added, so a `Result` can be a view instead of a copy."""

    def __init__(self, variables: int, seed: int, budget: int) -> None:
        self._points = np.zeros((0, variables))
        self._values = np.zeros(0)
        self._best: int | None = None
        self._seed = seed
        self._budget = budget
        self.count = 0

    def add(self, points: Floats, values: Floats) -> None:
        start, end = self.count, self.count + len(values)
        if end > len(self._values):
            self._grow(end)
        self._points[start:end], self._values[start:end] = points, values
        self.count = end
        better = ~np.isnan(values) if self._best is None else values < self._values[self._best]
        if better.any():
            self._best = start + int(np.flatnonzero(better)[values[better].argmin()])

    def result(self) -> Result:
        points, values = self._points[: self.count], self._values[: self.count]
        points.flags.writeable = values.flags.writeable = False
        return Result(points, values, self._best, self._seed)

    def _grow(self, needed: int) -> None:
        # Doubling keeps the time linear. It ends at the budget, so no copy holds more rows than the whole run will.
        rows = self._budget >> ((self._budget // needed).bit_length() - 1)
        points, values = np.zeros((rows, self._points.shape[1])), np.zeros(rows)
        points[: self.count], values[: self.count] = self._points[: self.count], self._values[: self.count]
        self._points, self._values = points, values
