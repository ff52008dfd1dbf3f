"""Where a walk goes: its points, and the lines through them."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from playbench.errors import InputError
from playbench.files import PathLike
from playbench.optim.arrays import Floats, as_floats, describe
from playbench.optim.box import Box
from playbench.suites import Problem, best_known
from playbench.workflows.walking.subject import Subject

Point = str | ArrayLike


@dataclass(frozen=True, eq=False)
class Line:
    """Equidistant points.

    Attributes:
        variable: The index of the one that changes. None is the straight line from `through` to `to`.
        positions: That variable's values, or shares of the way.
        values: (points, curves): each objective, and then the stand-in.
    """

    variable: int | None
    positions: Floats
    box: Box = field(repr=False)
    through: Floats = field(repr=False)
    to: Floats | None = field(default=None, repr=False)
    values: Floats = field(default_factory=lambda: np.empty((0, 0)), repr=False)

    @property
    def name(self) -> str:
        """Such as "x[3]", or "straight"."""
        return "straight" if self.variable is None else f"x[{self.variable}]"

    @property
    def vectors(self) -> Floats:
        """The points, one a row."""
        if self.to is None:
            vectors = np.tile(self.through, (len(self.positions), 1))
            vectors[:, self.variable] = self.positions
            return vectors
        vectors = _between(self.through, self.to, self.positions[:, np.newaxis])
        vectors[:, self.box.integers] = vectors[:, self.box.integers].round()
        return vectors


def axis_line(box: Box, through: Floats, axis: int, points: int) -> Line:
    """From bound to bound. An integer takes the shortest whole stride that gives no more than `points`."""
    low, high = box.lower[axis], box.upper[axis]
    if axis in box.integers:
        return Line(axis, np.arange(low, high + 1, math.ceil((high - low) / (points - 1))), box, through)
    return Line(axis, _between(low, high, np.linspace(0, 1, points)), box, through)


def straight_line(box: Box, through: Floats, to: Floats, points: int) -> Line:
    if np.array_equal(through, to):
        raise InputError("through and to are the same point, so no line joins them")
    return Line(None, np.linspace(0, 1, points), box, through, to)


def point_of(name: str, given: Point, subject: Subject, known: PathLike | None, rng: np.random.Generator) -> Floats:
    box = subject.box
    if isinstance(given, str) and given == "random":
        return np.array(box.place(rng.random((1, box.dimension)))[0])
    if isinstance(given, str) and given == "best":
        best = best_known(subject.function, known) if isinstance(subject.function, Problem) else None
        if best is None:
            raise InputError(f"no best-known vector is stored for {subject.record['name']}")
        given = best.points[len(best.points) // 2]  # the middle of a front
    point = as_floats(given)
    if point is None or point.ndim > 1:
        raise InputError(f'{name} must be "random", "best" or a vector, not {describe(given)}')
    if point.size not in (1, len(box.lower)):
        raise InputError(f"{name} has {point.size} values, but there are {len(box.lower)} variables")
    point = np.resize(point, len(box.lower))
    if (outside := np.flatnonzero(~((box.lower <= point) & (point <= box.upper)))).size:
        i = outside[0]
        raise InputError(f"{name}[{i}] = {point[i]:g} is outside the bounds {box.lower[i]:g} and {box.upper[i]:g}")
    if (broken := box.integers[point[box.integers] % 1 != 0]).size:
        raise InputError(f"{name}[{broken[0]}] = {point[broken[0]]:g} must be a whole number")
    return point


def _between(start: Floats, end: Floats, shares: Floats) -> Floats:
    # This form cannot overflow, but its rounding can step outside.
    between: Floats = np.clip(start * (1 - shares) + end * shares, np.minimum(start, end), np.maximum(start, end))
    return between
