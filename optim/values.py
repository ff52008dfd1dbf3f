"""What an objective returns: one number or several, where a lone NaN or infinity stands for all of them."""

import numpy as np

from playbench.optim.arrays import Floats, as_floats

_PENALTY_GAP = 30  # times the range of the other values
MAX_OBJECTIVES = 20


def as_row(given: object) -> Floats | None:
    """One point's values as a flat array, or None if they are no such thing."""
    row = as_floats(given)
    return row.ravel() if row is not None and row.size and row.size == max(row.shape, default=1) else None


def as_table(given: object) -> Floats | None:
    """A batch's values with shape (points, values), or None if they are no such thing."""
    if (table := as_floats(given)) is not None:
        return table.reshape(len(table), -1) if table.ndim in (1, 2) and table.size else None
    if not isinstance(given, list | tuple):
        return None
    rows = [row for item in given if (row := as_row(item)) is not None]
    width = max(map(len, rows), default=0)
    if len(rows) < len(given) or any(len(row) < width and not is_failure(row) for row in rows):
        return None
    return np.array([np.broadcast_to(row, width) for row in rows])


def is_failure(values: Floats) -> bool:
    """Whether a row or a table has only lone NaNs and infinities, which do not tell the number of objectives."""
    return values.shape[-1] == 1 and not (values < np.inf).any()


def squeezed(table: Floats) -> Floats:
    """A table as users and strategies see it: flat for one objective."""
    return table[:, 0] if table.shape[1] == 1 else table


def penalties_as_infinity(values: Floats) -> Floats:
    """Where one objective's highest number recurs, far above all its others, it marks failure and has no shape."""
    numbers = values[np.isfinite(values)]
    highest = numbers.max(initial=-np.inf)
    others = numbers[numbers < highest] / 2  # halves, so that no difference overflows
    if len(numbers) - len(others) < 2 or len(others) < 2 or others.max() == others.min():
        return values
    far = (highest / 2 - others.max()) / _PENALTY_GAP > others.max() - others.min()
    return np.where(values == highest, np.inf, values) if far else values
