"""Where the judge's value lies, given the stand-in's: the lopsided interval of Volz, section 4.2.1.

It is split conformal prediction with each tail calibrated apart, in groups of similar values of the stand-in.
It assumes no distribution, and ties only make it safer.
"""

import itertools
import math
import numbers
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from playbench.agents.estimates import Interval
from playbench.errors import InputError, checked_seed
from playbench.optim.arrays import Floats, as_floats, describe

ALPHA = 0.05
_FEWEST_FOR_TREND = 10
_GROUPS = 6  # or fewer, if each would be too small
_SMALLEST_GROUP = 20
_ROUNDING = 1e-13  # trend + (value - trend) must still hold the value, or a whole plateau is missed


# The low, median and high quantiles of the judge's value less the trend. None stands for one that is not finite.
Errors = tuple[float | None, float | None, float | None]


@dataclass(frozen=True)
class Coverage:
    """How a band fared on pairs that it never saw.

    Attributes:
        held: The share within their intervals, with its own 95% interval.
        below, above: The shares that missed on each side. Each should be at most half of 1 - `promised`.
        unbounded: The share whose interval lacks an end. Those tell nothing.
        width: The other intervals' mean width, as a share of the width that needs no stand-in.
    """

    pairs: int
    promised: float
    held: Interval
    below: float
    above: float
    unbounded: float
    width: float | None

    def __str__(self) -> str:
        held = f"{self.held.mean:.1%} ({self.held.low:.1%} to {self.held.high:.1%})"
        wide = "" if self.width is None else f", and was {self.width:.0%} as wide as with no stand-in"
        return f"the {100 * self.promised:g}% interval held {held} of {self.pairs:,} unseen values{wide}"


@dataclass(frozen=True)
class ErrorBand:
    """`band(stand_in_values)` gives predictions of the judge's values, and the lower and upper ends of intervals.

    >>> cheap = np.linspace(0, 1, 300)
    >>> band = ErrorBand.fit(cheap, 10 * cheap + np.random.default_rng(0).exponential(size=300))
    >>> prediction, low, high = band([0.5])
    >>> bool(high - prediction > prediction - low)
    True

    Attributes:
        knots, trend: A rising or falling line from the stand-in's scale to the judge's.
        edges: The stand-in's values that part the groups. The first and last are the extremes that were seen, and
            beyond them the interval is unbounded. A group includes its upper edge.
        errors: Of each group.
        plain_width: Of the interval that the judge's values give with no stand-in.
    """

    alpha: float
    knots: tuple[float, ...]
    trend: tuple[float, ...]
    edges: tuple[float, ...]
    errors: tuple[Errors, ...]
    plain_width: float | None

    @classmethod
    def fit(cls, stand_in: ArrayLike, judge: ArrayLike, alpha: float = ALPHA, seed: int = 0) -> "ErrorBand":
        """Fit it to both values of independent pieces of content. A third give the trend, and the rest its errors."""
        cheap, dear = _pairs(stand_in, judge)
        order = np.random.default_rng(checked_seed(seed)).permutation(np.flatnonzero(np.isfinite(cheap)))
        if len(order) < fewest_pairs(alpha):
            raise InputError(
                f"an interval with alpha={alpha:g} needs {fewest_pairs(alpha)} finite values of the stand-in,"
                f" not {len(order)}; give more, or raise alpha"
            )
        for_trend = min(max(len(order) // 3, _FEWEST_FOR_TREND), len(order) - _fewest_in_group(alpha))
        first, rest = np.split(order, [for_trend])
        knots, trend = _trend(cheap[first], dear[first])
        rest = rest[np.argsort(cheap[rest], kind="stable")]
        errors, cuts = dear[rest] - np.interp(cheap[rest], knots, trend), _cuts(cheap[rest], alpha)
        edges = (cheap[order].min(), *cheap[rest][np.array(cuts, int) - 1], cheap[order].max())
        low, _, high = _quantiles(dear[order], alpha)
        return cls(
            float(alpha),
            tuple(knots.tolist()),
            tuple(trend.tolist()),
            tuple(map(float, edges)),
            tuple(_quantiles(group, alpha) for group in np.split(errors, cuts)),
            None if low is None or high is None else high - low,
        )

    def __post_init__(self) -> None:
        check_alpha(self.alpha)
        rising = [self.knots, self.edges, *([end for end in group if end is not None] for group in self.errors)]
        fitting = 0 < len(self.knots) == len(self.trend) and 0 < len(self.errors) == len(self.edges) - 1
        if not fitting or any(a > b for values in rising for a, b in itertools.pairwise(values)):
            raise InputError("the parts of this band do not fit together; make one with ErrorBand.fit")

    def __call__(self, stand_in: ArrayLike) -> tuple[Floats, Floats, Floats]:
        cheap = _column("the stand-in", stand_in)
        trend = np.interp(cheap, self.knots, self.trend)
        low, median, high = np.array(self.errors, float)[np.searchsorted(self.edges[1:-1], cheap)].T
        unknown = ~((self.edges[0] <= cheap) & (cheap <= self.edges[-1]))

        def end(error: Floats, side: int) -> Floats:
            padded = trend + error + side * _ROUNDING * np.maximum(abs(trend), abs(error))
            return np.where(unknown | np.isnan(error), side * np.inf, padded)

        return trend + median, end(low, -1), end(high, 1)

    def coverage(self, stand_in: ArrayLike, judge: ArrayLike) -> Coverage:
        """How it fares on pairs that it was not fitted to."""
        cheap, dear = _pairs(stand_in, judge)
        _, low, high = self(cheap)
        below, above, bounded = dear < low, dear > high, np.isfinite(high - low)
        width = float((high - low)[bounded].mean() / self.plain_width) if self.plain_width and bounded.any() else None
        held, missed = Interval.of(~(below | above)[:, np.newaxis]), (float(below.mean()), float(above.mean()))
        return Coverage(len(dear), 1 - self.alpha, held, *missed, float(np.mean(~bounded)), width)


def check_alpha(alpha: object) -> None:
    if not isinstance(alpha, numbers.Real) or not 0.001 <= float(alpha) <= 0.9:
        raise InputError(f"alpha must be a number from 0.001 to 0.9, not {describe(alpha)}")


def fewest_pairs(alpha: float) -> int:
    """With fewer, the interval would have no ends."""
    check_alpha(alpha)
    return _FEWEST_FOR_TREND + _fewest_in_group(alpha)


def _fewest_in_group(alpha: float, beyond: int = 1) -> int:
    """So that each end is the value that is so many from the group's extreme."""
    return math.ceil(round(2 * beyond / alpha, 9)) - 1


def _column(whose: str, values: ArrayLike) -> Floats:
    column = as_floats(values)
    if column is None or column.ndim != 1 or not len(column):
        raise InputError(f"expected one number of {whose} for each piece of content, not {describe(values)}")
    return column


def _pairs(stand_in: ArrayLike, judge: ArrayLike) -> tuple[Floats, Floats]:
    """The judge's NaN counts as infinity, which is where `minimize` ranks it."""
    cheap, dear = _column("the stand-in", stand_in), _column("the judge", judge)
    if len(cheap) != len(dear):
        raise InputError(f"there are {len(cheap)} values of the stand-in, but {len(dear)} of the judge")
    return cheap, np.where(np.isnan(dear), np.inf, dear)


def _trend(cheap: Floats, dear: Floats) -> tuple[Floats, Floats]:
    """The isotonic regression, rising or falling, that fits better."""
    finite = np.isfinite(dear)
    if not finite.any():
        return cheap[:1], np.zeros(1)
    knots, codes, counts = np.unique(cheap[finite], return_inverse=True, return_counts=True)
    means = np.bincount(codes, dear[finite]) / counts
    fits = (scipy.optimize.isotonic_regression(means, weights=counts, increasing=up) for up in (True, False))
    best = min(fits, key=lambda fit: scipy.linalg.norm(np.sqrt(counts) * (fit.x - means)))
    corners = np.union1d(best.blocks[:-1], best.blocks[1:] - 1)
    return knots[corners], best.x[corners]


def _cuts(ordered: Floats, alpha: float) -> list[int]:
    """Where each group but the first begins. Equal values stay together."""
    wanted = max(len(ordered) / _GROUPS, _SMALLEST_GROUP)
    size, cuts = _fewest_in_group(alpha, max(int(wanted * alpha / 2), 1)), [0]
    while cuts[-1] + 2 * size <= len(ordered):
        cuts.append(int(np.searchsorted(ordered, ordered[cuts[-1] + size - 1], side="right")))
    return [cut for cut in cuts[1:] if cut + size <= len(ordered)]


def _quantiles(values: Floats, alpha: float) -> Errors:
    """A further value like these lies beyond each end with a chance of at most alpha / 2."""
    ordered, beyond = np.sort(values), math.floor(round((len(values) + 1) * alpha / 2, 9))
    picked = ordered[[beyond - 1, (len(values) - 1) // 2, -beyond]].tolist()
    low, median, high = (value if math.isfinite(value) else None for value in picked)
    return low, median, high
