"""The evaluations that models learn from, and the ways to sample them (section 4.4.3)."""

import numpy as np

from playbench.optim.arrays import Floats, Indices
from playbench.optim.blas import one_blas_thread
from playbench.optim.pareto import pareto_order
from playbench.optim.surrogates.settings import MAX_SAMPLE

# Values are clipped to this for modelling, so that their squares are finite.
HUGE = 1e150


class Archive:
    """Evaluated points in their order, with values of shape (rows, objectives).

    When full it keeps the fittest and the latest, so that a step takes no longer as the run goes on.

    Attributes:
        added: How many it was ever given.
    """

    def __init__(self, sample: int) -> None:
        self.points = self.values = np.zeros((0, 0))
        self.added = 0
        self._keep = max(sample, MAX_SAMPLE // 3)

    def __len__(self) -> int:
        return len(self.points)

    def add(self, points: Floats, values: Floats) -> None:
        self.points = np.concatenate([self.points, points]) if self.added else points
        self.values = np.concatenate([self.values, values]) if self.added else values
        self.added += len(points)
        if len(self) > 3 * self._keep:
            kept = np.union1d(fittest(self.values, self._keep), np.arange(len(self) - self._keep, len(self)))
            self.points, self.values = self.points[kept], self.values[kept]


def fittest(values: Floats, count: int) -> Indices:
    """The best rows, best first: with several objectives, by front and then by hypervolume."""
    order = np.argsort(values[:, 0], kind="stable") if values.shape[1] == 1 else pareto_order(values, count)
    return order[:count]


def nearest(points: Floats, targets: Floats, count: int) -> Indices:
    """The rows of `points` that are nearest to any of the `targets`."""
    # Measured from a target, or rounding would swamp the distances within a converged population.
    points, targets = points - targets[0], targets - targets[0]
    with one_blas_thread():
        squares = (points**2).sum(axis=1) + ((targets**2).sum(axis=1) - 2 * points @ targets.T).min(axis=1)
    return np.argsort(squares, kind="stable")[:count]


def finite(values: Floats) -> Floats:
    """`values` with NaN and infinity as their column's highest number, and minus infinity as its lowest."""
    usable = np.isfinite(values)
    if not usable.all():
        lowest = np.where(usable.any(axis=0), np.where(usable, values, np.inf).min(axis=0), 0)
        highest = np.where(usable, values, lowest).max(axis=0)
        values = np.where(usable, values, np.where(values < 0, lowest, highest))
    return np.clip(values, -HUGE, HUGE)
