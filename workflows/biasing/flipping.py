"""Two-sample tests for rows that come in groups.

The gap between two tables' shares of rows at or below a value (or in a category) is a sum of one term a group. If the
tables do not differ, each term could as well have had the other sign. So the gap is compared with those that random
signs give: a wild cluster bootstrap under the null hypothesis.
"""

from typing import NamedTuple

import numpy as np
import scipy

from playbench.optim.arrays import Floats
from playbench.workflows.biasing.grouping import Codes, Groups
from playbench.workflows.biasing.sources import Values

_MOST_TERMS = 256  # a sum of independent terms is one too, so more groups are added up to so many
_CELLS = 2_000_000  # groups times steps
_IMAGINED = 3  # groups
_DRAWS_AT_ONCE = 500
_ENOUGH = 100  # draws as extreme as the data


class Terms(NamedTuple):
    """`parts` is (terms, steps) and sums to `gaps`. `variances` are the least that the gaps may be given."""

    gaps: Floats
    parts: Floats
    variances: Floats


class Side(NamedTuple):
    values: Values
    groups: Groups


def flip_test(first: Side, second: Side, *, text: bool, within: bool, finest: float, seed: int) -> float:
    """The p-value of the Kolmogorov-Smirnov distance, or for categories of the chi-squared sum.

    Args:
        within: Compare within each level that both have, and take its games as independent.
        finest: The smallest p-value that must be told from 0.
    """
    groups = np.unique(np.concatenate([first.groups.codes, second.groups.codes]), return_inverse=True)[1]
    pooled = np.concatenate([first.values, second.values])
    in_second = np.arange(len(pooled)) >= len(first.values)
    steps = np.unique(pooled)
    most = int(np.clip(_CELLS // (groups.max() + 1), 32, 256))
    if len(steps) > most and not text:
        steps = np.unique(np.quantile(pooled, np.linspace(0, 1, most), method="inverted_cdf"))
    bins = np.searchsorted(steps, pooled)
    if within:
        games = np.concatenate([first.groups.games, second.groups.games])
        terms = _within_levels(bins, groups, games, in_second, text)
    else:
        terms = _between_groups(bins, groups, in_second, text)
    own = np.square(terms.parts).sum(axis=0)
    # A small table that happens to lack a rare value seems not to vary at all, so the variance has a floor.
    variances = np.maximum(own, terms.variances)
    parts = terms.parts * np.sqrt(variances / np.maximum(own, 1e-300))
    weights = 1 / np.sqrt(np.bincount(bins)) if text else np.ones(len(steps))
    return _p_value(terms.gaps * weights, parts * weights, text, finest, seed)


def _counts(bins: Codes, rows: Codes, shape: tuple[int, int], text: bool, weights: Floats | None = None) -> Floats:
    """How many of each row's members are in each category, or at or below each step."""
    counts = np.bincount(rows * shape[1] + bins, weights, shape[0] * shape[1]).reshape(shape).astype(float)
    return counts if text else np.cumsum(counts, axis=1, out=counts)


def _totals(bins: Codes, steps: int, text: bool, weights: Floats | None = None) -> Floats:
    totals: Floats = _counts(bins, np.zeros_like(bins), (1, steps), text, weights)[0]
    return totals


def _squares(bins: Codes, groups: Codes, shares: Floats, text: bool) -> Floats:
    """By step, the sum over groups of (its count - its size * share) ** 2, without a table of groups by steps."""
    keys = np.sort(groups * len(shares) + bins)
    groups, bins = np.divmod(keys, len(shares))
    sizes, places, runs = np.bincount(groups), np.arange(len(keys)), keys if text else groups
    before = places - np.maximum.accumulate(places * (np.diff(runs, prepend=-1) > 0))
    # A row that finds k of its group counted raises their square by 2k + 1.
    squares, weighted = (_totals(bins, len(shares), text, it) for it in (2.0 * before + 1, sizes[groups].astype(float)))
    excess: Floats = squares - 2 * shares * weighted + shares**2 * (sizes @ sizes)
    return excess


def _between_groups(bins: Codes, groups: Codes, in_second: Values, text: bool) -> Terms:
    count, steps, sides = int(groups.max()) + 1, int(bins.max()) + 1, (~in_second, in_second)
    shares = _totals(bins, steps, text) / len(bins)
    sizes = [np.bincount(groups[side], minlength=count).astype(float) for side in sides]
    rows = [size.sum() for size in sizes]
    starts = np.unique(np.linspace(0, count, _MOST_TERMS, endpoint=False).astype(int))
    terms = np.arange(len(starts)).repeat(np.diff(starts, append=count))[groups]
    weights = np.where(in_second, -1 / rows[1], 1 / rows[0])
    parts = _counts(bins, terms, (len(starts), steps), text, weights) - np.outer(np.bincount(terms, weights), shares)

    # The variance if the rows of a group are as alike in one table as in the other.
    single, apart = shares * (1 - shares), sum(_squares(bins[side], groups[side], shares, text) for side in sides)
    pairs = [size @ (size - 1) for size in sizes]
    alike = (apart - len(bins) * single) / max(sum(pairs), 1)
    variances = sum(single / total + alike * pair / total**2 for total, pair in zip(rows, pairs, strict=True))
    # That likeness is underrated if one table's few large groups happen to lack a rare value. So the table that rests
    # on it more is given imagined groups whose rows are all the same. Between equals, the signs are fair without them.
    own = [size[(size > 0) & (other == 0)] for size, other in zip(sizes, reversed(sizes), strict=True)]
    reliance = [size @ (size - 1) / total**2 / max(len(size), 1) for size, total in zip(own, rows, strict=True)]
    variances += _IMAGINED * single * abs(reliance[0] - reliance[1])
    variances -= (_squares(bins, groups, shares, text) - apart) / rows[0] / rows[1]
    return Terms(parts.sum(axis=0), parts, variances * count / max(count - 1, 1))  # the shares are estimates


def _within_levels(bins: Codes, levels: Codes, games: Codes, in_second: Values, text: bool) -> Terms:
    """Levels are weighted as by Cochran, Mantel and Haenszel, so that it does not matter who played which more."""
    shape = int(levels.max()) + 1, int(bins.max()) + 1
    sizes, seconds = np.bincount(levels), np.bincount(levels, in_second)
    shares = _counts(bins, levels, shape, text) / sizes[:, np.newaxis]
    weights = (seconds / sizes)[levels] - in_second
    terms = np.unique((games * shape[0] + levels) * 2 + in_second, return_inverse=True)[1] % _MOST_TERMS
    by_level = scipy.sparse.coo_array((weights, (terms, levels)), (_MOST_TERMS, shape[0]))
    parts = _counts(bins, terms, (_MOST_TERMS, shape[1]), text, weights) - by_level @ shares
    variances = seconds * (sizes - seconds) / np.maximum(sizes - 1, 1) @ (shares * (1 - shares))
    return Terms(parts.sum(axis=0), parts, variances)


def _p_value(gaps: Floats, parts: Floats, text: bool, finest: float, seed: int) -> float:
    """Draws stop once enough are as extreme as the data (Besag and Clifford), or are spared by Hoeffding's bound."""
    total = np.sum if text else np.max
    seen, variances = total(np.square(gaps)), np.square(parts).sum(axis=0)
    if seen < 1e-24 or not variances.any():
        return 1.0
    bound = float(2 * np.exp(-seen / 2 / np.maximum(variances.sum() if text else variances, 1e-30)).sum())
    bound *= len(gaps) if text else 1
    if bound < finest:
        return bound
    rng, extreme, draws = np.random.default_rng(seed), 0, 0
    narrow = (parts / np.sqrt(seen)).astype(np.float32)
    while extreme < _ENOUGH and draws * finest < 1:
        signs = rng.integers(0, 2, (_DRAWS_AT_ONCE, len(parts)), np.int8).astype(np.float32) * 2 - 1
        extreme += int(np.count_nonzero(total(np.square(signs @ narrow), axis=1) > 1 - 1e-4))
        draws += _DRAWS_AT_ONCE
    return min((extreme + 1) / (draws + 1), bound)
