"""The user's bounds, and the map onto them from the unit cube in which every algorithm searches."""

import numpy as np
from numpy.typing import ArrayLike

from playbench.errors import InputError
from playbench.optim.arrays import Floats, as_floats, describe


class Box:
    """Checked bounds. A variable whose bounds are equal is fixed, and is no axis of the unit cube."""

    def __init__(self, lower: ArrayLike, upper: ArrayLike) -> None:
        low, high = _bound("lower", lower), _bound("upper", upper)
        if low.ndim and high.ndim and len(low) != len(high):
            raise InputError(f"lower has {len(low)} values but upper has {len(high)}")
        size = max(low.size, high.size)
        self.lower, self.upper = np.full(size, low), np.full(size, high)
        if (crossed := np.flatnonzero(self.lower > self.upper)).size:
            i = crossed[0]
            raise InputError(f"lower[{i}] = {self.lower[i]} is above upper[{i}] = {self.upper[i]}")
        self._free = np.flatnonzero(self.lower < self.upper)
        self.dimension = len(self._free)

    def place(self, unit: Floats) -> Floats:
        """The points of the box for rows of the unit cube."""
        share = np.zeros((len(unit), len(self.lower)))
        share[:, self._free] = unit
        # Unlike upper - lower, this form cannot overflow. Rounding can still step outside.
        points: Floats = np.clip(self.lower * (1 - share) + self.upper * share, self.lower, self.upper)
        return points


def _bound(name: str, given: ArrayLike) -> Floats:
    bound = as_floats(given)
    if bound is None or bound.ndim > 1 or bound.size == 0:
        raise InputError(f"{name} must be a number or a flat list of numbers, not {describe(given)}")
    if (unbounded := np.flatnonzero(~np.isfinite(bound))).size:
        raise InputError(f"bounds must be finite, but {name}[{unbounded[0]}] is {bound.flat[unbounded[0]]}")
    return bound
