"""The best of a growing list of values: one row for one objective, the non-dominated rows for several."""

import numpy as np

from playbench.optim.arrays import Floats, Indices, Mask
from playbench.optim.pareto import non_dominated

# New rows compared with the front at once. It bounds the memory.
CHUNK = 256


class Front:
    """`rows` and their `values`, sorted by the first objective. Of equal values the first stays, and NaN never enters.

    Both arrays are replaced and never changed, so a reader may keep them.
    """

    def __init__(self, objectives: int) -> None:
        self.rows: Indices = np.zeros(0, np.intp)
        self.values: Floats = np.zeros((0, objectives))

    def add(self, first: int, table: Floats) -> None:
        """Take values of shape (n, objectives), whose rows are numbered from `first`."""
        if table.shape[1] == 1:
            better = np.flatnonzero(table < self.values if len(self.rows) else ~np.isnan(table))
            if len(better):
                best = better[[table[better].argmin()]]
                self.rows, self.values = first + best, table[best]
            return
        rows = np.flatnonzero(~np.isnan(table).any(axis=1))
        for start in range(0, len(rows), CHUNK):
            chunk = rows[start : start + CHUNK]
            chunk = chunk[~_covers(self.values, table[chunk]).any(axis=0)]
            if len(chunk) > 1:
                chunk = chunk[non_dominated(table[chunk])]
            if len(chunk):
                self._merge(first + chunk, table[chunk])

    def _merge(self, rows: Indices, values: Floats) -> None:
        kept = np.flatnonzero(~_covers(values, self.values).any(axis=0))
        rows, values = np.concatenate([self.rows[kept], rows]), np.concatenate([self.values.take(kept, axis=0), values])
        order = np.argsort(values[:, 0], kind="stable")
        self.rows, self.values = rows[order], values.take(order, axis=0)


def _covers(these: Floats, those: Floats) -> Mask:
    """For each pair of rows, whether the one of `these` is nowhere worse than the one of `those`."""
    # NumPy is fast only along the last axis, so the longer list goes there.
    if len(these) > len(those):
        return _covers(-those, -these).T
    covers = np.ones((len(these), len(those)), bool)
    for ours, theirs in zip(these.T, np.ascontiguousarray(those.T), strict=True):
        covers &= ours[:, None] <= theirs
    return covers
