"""Rank tests and bootstrap intervals, on plain arrays."""

from typing import NamedTuple

import numpy as np
import scipy  # which imports its parts only when they are used
from numpy.typing import ArrayLike

from playbench.optim.arrays import Floats

ALPHA = 0.05
RESAMPLES = 2000
DECIMALS = 12  # means that agree so far are tied, and only the order of their sums has parted them
_MOST_EXACT = 200  # differences


class SignedRank(NamedTuple):
    """`effect` is the rank-biserial correlation: 1 if every difference is above 0, and -1 if every one is below."""

    p: float
    effect: float
    wins: int
    ties: int
    losses: int


def signed_rank(differences: ArrayLike) -> SignedRank:
    """Wilcoxon's two-sided test, without the zeros. Up to 200 differences it is exact, also with tied ranks."""
    rounded = np.round(np.asarray(differences, float), DECIMALS)
    signed = rounded[rounded != 0]
    wins = int(np.count_nonzero(signed > 0))
    counts = wins, len(rounded) - len(signed), len(signed) - wins
    if not len(signed):
        return SignedRank(1.0, 0.0, *counts)
    doubled = (2 * scipy.stats.rankdata(abs(signed))).astype(int)
    above, below = int(doubled[signed > 0].sum()), int(doubled[signed < 0].sum())
    if len(signed) > _MOST_EXACT:
        p = scipy.stats.wilcoxon(signed, method="approx").pvalue
    else:
        # With ties, which scores are full of, SciPy either enumerates all signs or approximates.
        chances = np.zeros(min(above, below) + 1)  # of each sum of ranks, as far as the one seen
        chances[0] = 1
        for rank in doubled.tolist():
            chances[rank:] += chances[:-rank].copy()
            chances /= 2
        p = 2 * chances.sum()
    return SignedRank(min(float(p), 1.0), (above - below) / (above + below), *counts)


def friedman(scores: Floats) -> float | None:
    """The p-value for (units, algorithms) scores. It needs two units and three algorithms."""
    if len(scores) < 2 or scores.shape[1] < 3:
        return None
    rounded = scores.round(DECIMALS)
    return float(scipy.stats.friedmanchisquare(*rounded.T).pvalue) if np.ptp(rounded, axis=1).any() else 1.0


def mean_ranks(scores: Floats) -> Floats:
    """Of each column. The highest score of a row has rank 1."""
    ranks: Floats = scipy.stats.rankdata(-scores.round(DECIMALS), axis=1).mean(axis=0)
    return ranks


def lowest_of_all(gaps: Floats) -> tuple[int, float]:
    """Of (runs, algorithms) gaps, the column with the lowest ranks, and the p-value of its lying below every other.

    That is the largest p-value of its one-sided rank-sum tests, times the number of columns that it was picked from.
    """
    best = int(scipy.stats.rankdata(gaps).reshape(gaps.shape).sum(axis=0).argmin())
    others = np.delete(gaps, best, axis=1)
    if not others.size or (others == gaps[:, [best]]).all(axis=0).any():
        return best, 1.0
    p = scipy.stats.mannwhitneyu(gaps[:, [best]], others, alternative="less", method="asymptotic").pvalue.max()
    return best, min(float(p) * gaps.shape[1], 1.0)


def holm(p_values: ArrayLike) -> Floats:
    """The p-values, corrected for there being so many."""
    p = np.asarray(p_values, float)
    order = np.argsort(p, kind="stable")
    corrected = np.empty(len(p))
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return corrected


def resampled_means(values: Floats, seed: int) -> Floats:
    """(units, columns) -> (RESAMPLES, columns) means of units that are drawn with replacement."""
    rng, units = np.random.default_rng(seed), len(values)
    parts = max(units * RESAMPLES // 2_000_000, 1)
    sizes = map(len, np.array_split(range(RESAMPLES), parts))
    means: Floats = np.vstack([rng.multinomial(units, np.full(units, 1 / units), size) @ values for size in sizes])
    return means / units


def interval(draws: Floats, units: int) -> tuple[float, float] | tuple[None, None]:
    """The 95% interval from a statistic's bootstrap draws. One unit gives none.

    Plain percentiles are too narrow for few units, so these are widened as Student's t widens a normal interval.
    """
    if units < 2:
        return None, None
    tail = scipy.special.ndtr(np.sqrt(units / (units - 1)) * scipy.special.stdtrit(units - 1, ALPHA / 2))
    ordered, place = np.sort(draws), int(tail * len(draws))
    return float(ordered[place]), float(ordered[-1 - place])
