"""What a search has evaluated, and the best of it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playbench.errors import InputError, ObjectiveError
from playbench.optim.arrays import Floats, Indices, as_floats, describe
from playbench.optim.front import Front
from playbench.optim.pareto import hypervolume
from playbench.optim.values import squeezed


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A search at one moment. Later evaluations do not change it, and its attributes are read-only.

    Attributes:
        points: Every evaluated point in order, shape (evaluations, variables).
        values: Their values, shape (evaluations,) for one objective and (evaluations, objectives) for several.
        front_rows: The rows that no other dominates, sorted by the first objective. Of equal values only the first
            counts, and none with NaN. For one objective it is the best row alone.
        seed: The seed that repeats the search.
    """

    points: Floats
    values: Floats
    front_rows: Indices
    seed: int

    @property
    def objectives(self) -> int:
        """How many values a point has."""
        return 1 if self.values.ndim == 1 else int(self.values.shape[1])

    @property
    def evaluations(self) -> int:
        """How many points were evaluated."""
        return len(self.values)

    @property
    def best(self) -> int | None:
        """The row of the front that is lowest in the first objective, or None while there is nothing but NaN."""
        return int(self.front_rows[0]) if len(self.front_rows) else None

    @property
    def x(self) -> Floats:
        """The best point evaluated. With several objectives, `front_points`."""
        if self.best is None:
            raise ObjectiveError(f"there is no best point: none of {self.evaluations} evaluations gave a number")
        return self.front_points if self.objectives > 1 else np.array(self.points[self.best])

    @property
    def f(self) -> Any:
        """The value at `x` as a float, or NaN while there is no best point. With several objectives, `front`."""
        if self.objectives > 1:
            return self.front
        return math.nan if self.best is None else float(self.values[self.best])

    @property
    def front(self) -> Floats:
        """The values of the non-dominated points, shape (points, objectives)."""
        return self.values[self.front_rows].reshape(-1, self.objectives)

    @property
    def front_points(self) -> Floats:
        """The non-dominated points, shape (points, variables)."""
        return self.points[self.front_rows]

    def hypervolume(self, reference: ArrayLike | None = None) -> float:
        """The volume between the front and `reference`, which has a number for each objective or one for all.

        The default lies beyond the front's worst finite values by a tenth of their range, or by 1 if they have none.
        It moves with the front, so give a reference to compare two results.
        """
        front = self.front
        if reference is None:
            finite = front[np.isfinite(front).all(axis=1)]
            if not len(finite):
                return 0.0
            # In halves, so that the reference cannot overflow, and far enough out that rounding cannot lose it.
            worst, margin = finite.max(axis=0) / 2, finite.max(axis=0) / 20 - finite.min(axis=0) / 20
            beyond = np.maximum(worst + np.where(margin > 0, margin, 0.5), np.nextafter(worst, np.inf))
            return hypervolume(finite / 2, beyond) * 2.0**self.objectives
        corner = as_floats(reference)
        if corner is None or corner.shape not in ((), (self.objectives,)) or not np.isfinite(corner).all():
            raise InputError(f"reference must be {self.objectives} finite numbers, not {describe(reference)}")
        return hypervolume(front, np.full(self.objectives, corner))

    def __repr__(self) -> str:
        if self.objectives > 1:
            found = f"front of {len(self.front_rows)} points, objectives={self.objectives}"
        else:
            found = f"x={None if self.best is None else self.x!r}, f={self.f}"
        return f"Result({found}, evaluations={self.evaluations}, seed={self.seed})"


class History:
    """Evaluations in order. Rows are only ever added, so a `Result` can be a view instead of a copy."""

    def __init__(self, variables: int, objectives: int, seed: int, budget: int) -> None:
        self._points = np.zeros((0, variables))
        self._values = np.zeros((0, objectives))
        self._seed = seed
        self._budget = budget
        self.front = Front(objectives)
        self.count = 0

    def add(self, points: Floats, table: Floats) -> None:
        """Take values of shape (points, objectives). A first wider table widens the lone failures before it."""
        start, end = self.count, self.count + len(table)
        if table.shape[1] > self._values.shape[1]:
            self._values = self._values.repeat(table.shape[1], axis=1)
            self.front = Front(table.shape[1])
            self.front.add(0, self._values[:start])
        if end > len(self._values):
            self._grow(end)
        self._points[start:end], self._values[start:end] = points, table
        self.front.add(start, self._values[start:end])
        self.count = end

    def result(self) -> Result:
        points, values, rows = self._points[: self.count], squeezed(self._values[: self.count]), self.front.rows[:]
        points.flags.writeable = values.flags.writeable = rows.flags.writeable = False
        return Result(points, values, rows, self._seed)

    def _grow(self, needed: int) -> None:
        # Doubling keeps the time linear. It ends at the budget, so no copy holds more rows than the whole run will.
        rows = self._budget >> ((self._budget // needed).bit_length() - 1)
        points, values = np.zeros((rows, self._points.shape[1])), np.zeros((rows, self._values.shape[1]))
        points[: self.count], values[: self.count] = self._points[: self.count], self._values[: self.count]
        self._points, self._values = points, values
