"""Reading the argument `integers`."""

import numpy as np
from numpy.typing import ArrayLike

from playbench.errors import InputError
from playbench.optim.arrays import Mask, describe


def integer_mask(given: ArrayLike | None, variables: int) -> Mask:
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
