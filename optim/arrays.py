"""The array types of the optimisers, and the check that what a user gave is numbers."""

import numbers

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def as_floats(given: object) -> Floats | None:
    """A new array of `given`, or None unless it holds only real numbers.

    A plain cast would read None as NaN and "3" as 3, and so hide a forgotten `return`.
    """
    try:
        array = np.asarray(given)
        real = array.dtype.kind in "biuf" or all(isinstance(item, numbers.Real) for item in array.flat)
        return array.astype(np.float64) if real else None
    except (TypeError, ValueError, OverflowError):
        return None


def describe(given: object) -> str:
    """`given` in one short line, for an error message."""
    text = " ".join(repr(given).split())
    return text if len(text) <= 60 else f"{text[:57]}..."
