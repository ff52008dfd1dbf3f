"""Predictions with intervals, their dominance (section 4.2.1), and the criteria made of them (section 4.4.3)."""

import math
from dataclasses import dataclass

import numpy as np

from playbench.optim.arrays import Floats, Indices
from playbench.optim.surrogates.archive import HUGE
from playbench.optim.surrogates.settings import Criterion


@dataclass(frozen=True)
class Prediction:
    """A row for each point and a column for each objective.

    Attributes:
        low, high: The ends of the intervals (equation 4.7).
        validation: For each point, its model's mean standard error (4.11) in the objective where that is highest.
            Infinity where there is no model to speak of.
    """

    mean: Floats
    low: Floats
    high: Floats
    validation: Floats

    @classmethod
    def blank(cls, rows: int, objectives: int) -> "Prediction":
        """Knows nothing."""
        shape = (rows, objectives)
        return cls(np.full(shape, np.nan), np.full(shape, -np.inf), np.full(shape, np.inf), np.full(rows, np.inf))

    @classmethod
    def exact(cls, values: Floats) -> "Prediction":
        return cls(values, values, values, np.zeros(len(values)))

    def take(self, rows: Indices) -> "Prediction":
        return Prediction(self.mean[rows], self.low[rows], self.high[rows], self.validation[rows])

    def put(self, rows: Indices, other: "Prediction") -> None:
        self.mean[rows], self.low[rows], self.high[rows] = other.mean, other.low, other.high
        self.validation[rows] = other.validation

    def front(self, places: int) -> tuple[Indices, Indices]:
        """By the dominance of intervals (4.8): the rows whose fronts fit into `places`, and the front cut there."""
        low, high = (np.where(np.isnan(end), np.inf, end) for end in (self.low, self.high))
        dominates = np.logical_and.reduce([top[:, None] < bottom for top, bottom in zip(high.T, low.T, strict=True)])
        above, placed = dominates.sum(axis=0), np.zeros(len(low), bool)
        while placed.sum() < min(places, len(low)):
            front = ~placed & (above == 0)
            if placed.sum() + front.sum() > places:
                return np.flatnonzero(placed), np.flatnonzero(front)
            placed |= front
            above -= dominates[front].sum(axis=0)
        return np.flatnonzero(placed), np.zeros(0, np.intp)

    def score(self, criterion: Criterion, best: Floats, quantile: float) -> Floats:
        """The criterion for each objective, lower being better.

        Args:
            best: The values to improve on.
            quantile: How many standard deviations an interval reaches. Only its lower side bears on improvement.
        """
        if criterion == "mean":
            return self.mean
        mean = np.clip(self.mean, -HUGE, HUGE)
        deviation = (mean - np.clip(self.low, -HUGE, HUGE)) / quantile
        if criterion == "lb":
            return mean - 2 * deviation
        deviation = np.maximum(deviation, 1 / HUGE)
        gain = np.clip((best - mean) / deviation, -1e100, 1e100)
        # Increasing functions of PoI and ExI, which themselves underflow to a plateau wherever the model is sure.
        score: Floats = -gain if criterion == "poi" else -np.log(deviation) - _log_improvement(gain)
        return score


def _log_improvement(gain: Floats) -> Floats:
    """ln(φ(g) + g Φ(g)): the expected improvement of a standard normal."""
    from scipy.special import ndtr

    near, far = np.maximum(gain, -25), np.minimum(gain, -25)
    direct = np.log(np.exp(-(near**2) / 2) / math.sqrt(2 * math.pi) + near * ndtr(near))
    tail = -(far**2) / 2 - math.log(2 * math.pi) / 2 - np.log(far**2 + 3)
    return np.asarray(np.where(gain > -25, direct, tail))
