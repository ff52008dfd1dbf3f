"""Two-sample tests for rows that come in groups.

The gap between two tables' shares of rows at or below a value (or in a category) is a sum of one term a group. If the
tables do not differ, each term could as well have had the other sign. So the gap is compared with those that random
signs give: a wild cluster bootstrap under the null hypothesis.
"""

from typing import NamedTuple

import numpy as np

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


def _between_groups(bins: Codes, groups: Codes, in_second: Values, text: bool) -> Terms:
    shape = int(groups.max()) + 1, int(bins.max()) + 1
    shares = _counts(bins, np.zeros_like(bins), (1, shape[1]), text)[0] / len(bins)
    sizes = [np.bincount(groups[side], minlength=shape[0]).astype(float) for side in (~in_second, in_second)]
    excess = [
        _counts(bins[side], groups[side], shape, text) - np.outer(size, shares)
        for side, size in zip((~in_second, in_second), sizes, strict=True)
    ]
    rows = [size.sum() for size in sizes]
    starts = np.unique(np.linspace(0, shape[0], _MOST_TERMS, endpoint=False).astype(int))
    parts = np.add.reduceat(excess[0], starts) / rows[0] - np.add.reduceat(excess[1], starts) / rows[1]

    # The variance if the rows of a group are as alike in one table as in the other.
    single = shares * (1 - shares)
    pairs = [size @ (size - 1) for size in sizes]
    alike = (sum(np.einsum("gs,gs->s", each, each) for each in excess) - len(bins) * single) / max(sum(pairs), 1)
    variances = sum(single / count + alike * pair / count**2 for count, pair in zip(rows, pairs, strict=True))
    # That likeness is underrated if one table's few large groups happen to lack a rare value. So the table that rests
    # on it more is given imagined groups whose rows are all the same. Between equals, the signs are fair without them.
    own = [size[(size > 0) & (other == 0)] for size, other in zip(sizes, reversed(sizes), strict=True)]
    reliance = [size @ (size - 1) / count**2 / max(len(size), 1) for size, count in zip(own, rows, strict=True)]
    variances += _IMAGINED * single * abs(reliance[0] - reliance[1])
    variances -= 2 * np.einsum("gs,gs->s", *excess) / rows[0] / rows[1]
    return Terms(parts.sum(axis=0), parts, variances * shape[0] / max(shape[0] - 1, 1))  # the shares are estimates


def _within_levels(bins: Codes, levels: Codes, games: Codes, in_second: Values, text: bool) -> Terms:
    """Levels are weighted as by Cochran, Mantel and Haenszel, so that it does not matter who played which more."""
    shape = int(levels.max()) + 1, int(bins.max()) + 1
    sizes, seconds = np.bincount(levels), np.bincount(levels, in_second)
    shares = _counts(bins, levels, shape, text) / sizes[:, np.newaxis]
    weights = (seconds / sizes)[levels] - in_second
    terms = np.unique((games * shape[0] + levels) * 2 + in_second, return_inverse=True)[1] % _MOST_TERMS
    by_level = _counts(levels, terms, (_MOST_TERMS, shape[0]), True, weights)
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
