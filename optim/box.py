"""The user's bounds, and the map onto them from the unit cube in which every algorithm searches."""

from operator import length_hint

import numpy as np
from numpy.typing import ArrayLike

from playbench.errors import InputError, LimitError, whole_number
from playbench.optim.arrays import Floats, Mask, as_floats, describe

MAX_VARIABLES = 100_000
# Doubles in the unit cube still give every whole number up to here a fair share.
MAX_INTEGER = 1e12


class Box:
    """Checked bounds. A variable whose bounds are equal is fixed, and is no axis of the unit cube.

    Attributes:
        lower, upper: The bounds, narrowed to whole numbers for integer variables.
        integers: The indices of the integer variables.
        levels: For each axis of the cube, how many values it has, or 0 if it is continuous.
        directions: The size of the groups of axes of which only the direction from the cube's centre matters, or 0.
    """

    def __init__(
        self, lower: ArrayLike, upper: ArrayLike, integers: ArrayLike | None, directions: int | None = None
    ) -> None:
        low, high = _bound("lower", lower), _bound("upper", upper)
        if low.ndim and high.ndim and len(low) != len(high):
            raise InputError(f"lower has {len(low)} values but upper has {len(high)}")
        size = max(low.size, high.size)
        self.lower, self.upper = np.full(size, low), np.full(size, high)
        if (crossed := np.flatnonzero(self.lower > self.upper)).size:
            i = crossed[0]
            raise InputError(f"lower[{i}] = {self.lower[i]} is above upper[{i}] = {self.upper[i]}")
        self.integers = np.flatnonzero(_integer_mask(integers, size))
        self._narrow()
        self._counts = self.upper[self.integers] - self.lower[self.integers] + 1
        self._free = np.flatnonzero(self.lower < self.upper)
        self.dimension = len(self._free)
        levels = np.zeros(size)
        levels[self.integers] = self._counts
        self.levels = levels[self._free]
        group = 0 if directions is None else whole_number("directions", directions, 0)
        if group and size % group:
            raise InputError(f"directions={group} does not divide the {size} variables into groups")
        # Other boxes hold only some directions, and one variable has only two.
        centred = self.dimension == size and not len(self.integers) and (self.lower == -self.upper).all()
        self.directions = group if centred and group > 1 else 0

    def place(self, unit: Floats) -> Floats:
        """The points of the box for rows of the unit cube."""
        share = np.zeros((len(unit), len(self.lower)))
        share[:, self._free] = unit
        # Unlike upper - lower, this form cannot overflow. Rounding can still step outside.
        points: Floats = np.clip(self.lower * (1 - share) + self.upper * share, self.lower, self.upper)
        if len(self.integers):
            # Cells of equal width: rounding would give the two bounds only half a share each.
            cells = np.minimum(np.floor(share[:, self.integers] * self._counts), self._counts - 1)
            points[:, self.integers] = self.lower[self.integers] + cells
        return points

    def _narrow(self) -> None:
        low, high = np.ceil(self.lower[self.integers]), np.floor(self.upper[self.integers])
        if (empty := self.integers[low > high]).size:
            i = empty[0]
            raise InputError(
                f"variable {i} is an integer, but no whole number lies between {self.lower[i]} and {self.upper[i]}"
            )
        if (huge := self.integers[np.maximum(-low, high) > MAX_INTEGER]).size:
            raise LimitError(f"variable {huge[0]} is an integer, so its bounds must be within ±{MAX_INTEGER:g}")
        self.lower[self.integers], self.upper[self.integers] = low, high


def cell_centres(points: Floats, levels: Floats) -> Floats:
    """The middle of each coordinate's cell, on axes with so many cells. The outermost ones reach to infinity."""
    centres: Floats = (np.clip(np.floor(points * levels), 0, levels - 1) + 0.5) / levels
    return centres


def sized_box(lower: ArrayLike, upper: ArrayLike, dimension: int | None, integers: ArrayLike | None) -> Box:
    """Bounds that are both single numbers need a `dimension`; any others must agree with it."""
    plain = Box(lower, upper, None)
    if dimension is None and not np.ndim(lower) and not np.ndim(upper):
        raise InputError("the bounds are single numbers, so give the number of variables as dimension")
    size = len(plain.lower) if dimension is None else whole_number("dimension", dimension, 1, MAX_VARIABLES)
    if len(plain.lower) not in (1, size):
        raise InputError(f"dimension is {size}, but the bounds have {len(plain.lower)} values")
    return Box(np.resize(plain.lower, size), np.resize(plain.upper, size), integers)


def _bound(name: str, given: ArrayLike) -> Floats:
    if (size := length_hint(given)) > MAX_VARIABLES:
        raise LimitError(f"a search takes at most {MAX_VARIABLES:,} variables, not {size:,}")
    bound = as_floats(given)
    if bound is None or bound.ndim > 1 or bound.size == 0:
        raise InputError(f"{name} must be a number or a flat list of numbers, not {describe(given)}")
    if (unbounded := np.flatnonzero(~np.isfinite(bound))).size:
        raise InputError(f"bounds must be finite, but {name}[{unbounded[0]}] is {bound.flat[unbounded[0]]}")
    return bound


def _integer_mask(given: ArrayLike | None, variables: int) -> Mask:
    """One boolean for each variable, from None, one boolean for all, a boolean mask or a list of indices."""
    wrong = InputError(f"integers must be True, a list of booleans or a list of indices, not {describe(given)}")
    try:
        array = np.asarray(False if given is None else given)
    except (TypeError, ValueError):
        raise wrong from None
    if array.dtype.kind == "b" and array.ndim <= 1:
        if array.ndim and len(array) != variables:
            raise InputError(f"integers has {len(array)} booleans but there are {variables} variables")
        return np.full(variables, array)
    # An empty list has the dtype float.
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise wrong
    # NumPy would read the True of [True, 2] as the index 1.
    if isinstance(given, list | tuple) and any(isinstance(item, bool | np.bool_) for item in given):
        raise wrong
    if (outside := array[(array < 0) | (array >= variables)]).size:
        raise InputError(f"integers has the index {outside[0]}, but the variables are 0 to {variables - 1}")
    counts = np.bincount(array.astype(np.intp), minlength=variables)
    if counts.max() > 1:
        raise InputError(f"integers repeats the index {counts.argmax()}; for a mask, use True and False, not 1 and 0")
    return counts > 0
