"""What a problem takes and gives."""

import numpy as np
from numpy.typing import ArrayLike

from playbench.errors import InputError
from playbench.optim.arrays import Floats, as_floats, describe


def checked_vectors(vectors: ArrayLike, length: int, dimensions: int) -> Floats:
    array = as_floats(vectors)
    if array is None:
        raise InputError(f"expected vectors of {length} real numbers, not {describe(vectors)}")
    if array.ndim != dimensions or array.shape[-1] != length:
        wanted = f"({length},)" if dimensions == 1 else f"(n, {length})"
        raise InputError(f"this problem takes numbers in the shape {wanted}, not {array.shape}")
    if not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(array))[0].tolist()
        raise InputError(f"a vector must hold finite numbers, but at index {index} there is {array[tuple(index)]}")
    return array


def only_row(scores: Floats) -> float | Floats:
    """One vector's score, or its several, from a batch of one."""
    return float(scores[0]) if scores.ndim == 1 else scores[0]
