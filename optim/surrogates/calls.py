"""Calls of a user's functions that are no evaluations: the cheap function, their own model, and the truth for a log."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from playbench.errors import one_line
from playbench.optim.arrays import Floats, as_floats, describe
from playbench.optim.evaluation import EvaluationError


def call(name: str, function: Callable[..., object], *arguments: Floats) -> Floats:
    """The numbers that `function` returns. It gets copies, so it may change them."""
    try:
        returned = function(*(argument.copy() for argument in arguments))
    except Exception as error:
        raise EvaluationError(f"{name} raised {one_line(error)}") from error
    numbers = as_floats(returned)
    if numbers is None:
        raise EvaluationError(f"{name} must return numbers in a regular shape, not {describe(returned)}")
    return numbers


def call_each(name: str, function: Callable[[Floats], ArrayLike], points: Floats, width: int | None) -> Floats:
    """A row of `width` values for each point. If that is None, the first point decides."""
    rows = [call(name, function, point).ravel() for point in points]
    width = width or len(rows[0]) or 1
    for row in rows:
        if len(row) != width:
            raise EvaluationError(f"{name} returned {len(row)} values for a point, not {width}")
    return np.array(rows)
