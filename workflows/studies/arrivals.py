"""The evaluations that improved on all before them."""

import numpy as np

from playbench.optim.arrays import Floats, Indices


def arrivals(values: Floats) -> tuple[Indices, Indices]:
    """Of (n, objectives) values, the rows that no earlier one equals or dominates, and those that no other does.

    NaN and plus infinity mark failures, and are neither.
    """
    rows = np.flatnonzero((values < np.inf).all(axis=1))
    if values.shape[1] == 1:
        best = np.minimum.accumulate(values[rows, 0])
        rows = rows[best < np.append(np.inf, best[:-1])]
        return rows, rows[-1:]
    arrived, front, held = [], rows[:0], values[:0].T
    for row in rows.tolist():
        value = values[row, :, np.newaxis]
        if not (held <= value).all(axis=0).any():
            arrived.append(row)
            kept = (held < value).any(axis=0)
            front, held = np.append(front[kept], row), np.hstack([held[:, kept], value])
    return np.array(arrived, np.intp), front[np.argsort(held[0], kind="stable")]
