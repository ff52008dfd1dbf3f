"""Means of many games, and how sure they are."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_Z = 1.959963984540054  # 95% of a normal distribution lies within so many deviations


class Estimate(NamedTuple):
    """A mean over games and its standard error, which is 0 for an exact figure."""

    mean: float
    se: float

    @classmethod
    def of(cls, samples: NDArray[Any]) -> "Estimate":
        count = len(samples)
        if samples.dtype == bool:
            mean = mean_square = int(np.count_nonzero(samples)) / count
        else:
            mean, mean_square = float(samples.sum()) / count, float(np.square(samples, dtype=float).sum()) / count
        return cls(mean, float(cls.of_moments(mean, mean_square, count).se))

    @classmethod
    def of_moments(cls, mean: Any, mean_square: Any, count: int) -> "Estimate":
        """Of numbers, or of arrays of them."""
        variance = np.maximum(mean_square - mean * mean, 0)
        return cls(mean, np.sqrt(variance / (count - 1)) if count > 1 else variance + math.inf)

    @classmethod
    def of_share(cls, count: float, total: float) -> "Estimate":
        """Of `total` trials, taken as independent."""
        share = count / max(total, 1)
        return cls(share, math.sqrt(share * (1 - share) / max(total, 1)))

    def scaled(self, factor: float, offset: float = 0) -> "Estimate":
        return Estimate(offset + factor * self.mean, abs(factor) * self.se)

    def __str__(self) -> str:
        return f"{self.mean:.4g} ± {self.se:.2g}" if self.se else f"{self.mean:.6g}"


class Interval(NamedTuple):
    """A mean, its standard error, and the ends of its 95% confidence interval."""

    mean: float
    se: float
    low: float
    high: float

    @classmethod
    def of(cls, samples: NDArray[Any], highest: float = math.inf) -> "Interval":
        """Of (groups, repeats) samples from 0 to `highest`. Only the groups need be independent."""
        groups = len(samples)
        mean, se = Estimate.of(samples.mean(axis=1, dtype=float))
        spread = _student(groups) * se
        if samples.dtype == bool:
            # Wilson's interval, for as many independent trials as would vary this much (Korn and Graubard, 1998).
            trials = _Z**2 * mean * (1 - mean) / spread**2 if spread else groups
            trials = min(max(trials, groups), samples.size)
            pull = _Z**2 / (trials + _Z**2)
            centre = mean + pull * (0.5 - mean)
            half = math.sqrt(pull * (1 - pull) * mean * (1 - mean) + pull**2 / 4)
            return cls(mean, se, centre - half if mean > 0 else 0.0, centre + half if mean < 1 else 1.0)
        # Samples that all agree do not rule out a share of groups, as large as Wilson's, that differ by a unit.
        half = math.hypot(spread, _Z**2 / (groups + _Z**2))
        lowest, highest = min(float(samples.min()), 0), max(float(samples.max()), highest)
        return cls(mean, se, max(mean - half, lowest), min(mean + half, highest))

    def rounded(self) -> list[str]:
        """The mean and the ends as text, with the decimals that show two digits of the interval's width."""
        width = self.high - self.low
        decimals = max(1 - math.floor(math.log10(width)), 0) if 0 < width < math.inf else 2
        return [f"{value:.{decimals}f}" for value in (self.mean, self.low, self.high)]

    def __str__(self) -> str:
        return "{} ({} to {})".format(*self.rounded())


def _student(samples: int) -> float:
    from scipy.special import stdtrit  # slow to import

    return float(stdtrit(max(samples - 1, 1), 0.975))
