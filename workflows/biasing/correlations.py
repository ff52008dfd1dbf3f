"""Rank correlations within each table, and where two tables disagree about them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import scipy

from playbench.optim.arrays import Floats
from playbench.workflows.biasing.grouping import Codes
from playbench.workflows.biasing.outcomes import WIN
from playbench.workflows.biasing.samples import Sample, Samples
from playbench.workflows.reporting.statistics import holm

_PARTS = 40  # of the groups, each left out in turn
_LEAST_PARTS = 5


@dataclass(frozen=True)
class Disagreement:
    """Two features whose correlation differs between two tables."""

    feature: str
    other: str
    first: str
    second: str
    in_first: float
    in_second: float
    p_corrected: float


@dataclass(frozen=True, eq=False)
class Correlations:
    """Spearman's, of the numeric features and of winning. A matrix has NaN where a column is constant."""

    names: list[str]
    matrices: dict[str, Floats]
    differing: list[Disagreement]  # the widest first


def correlate(samples: Samples, alpha: float) -> Correlations:
    names = [name for name in samples.features if name not in samples.categories]
    columns = [[table.features[name] for name in names] for table in samples.tables]
    if samples.outcome and any((table.outcomes == WIN).any() for table in samples.tables):
        names.append(samples.outcome)
        for own, table in zip(columns, samples.tables, strict=True):
            own.append(np.where(table.outcomes == "", np.nan, table.outcomes == WIN))
    if len(names) < 2:
        return Correlations([], {}, [])
    found = {t.name: _jackknife(np.array(own).T, _parts(t)) for t, own in zip(samples.tables, columns, strict=True)}
    cases, p_values = [], []
    for (first, (one, spread, parts)), (second, (two, other_spread, other_parts)) in combinations(found.items(), 2):
        if min(parts, other_parts) >= _LEAST_PARTS:
            freedom = (spread + other_spread) ** 2 / (spread**2 / (parts - 1) + other_spread**2 / (other_parts - 1))
            p = 2 * scipy.special.stdtr(freedom, -abs(_fisher(one) - _fisher(two)) / np.sqrt(spread + other_spread))
            for row, column in np.argwhere(np.triu(np.isfinite(p), 1)).tolist():
                cases.append((names[row], names[column], first, second, one.item(row, column), two.item(row, column)))
                p_values.append(p[row, column])
    differing = [Disagreement(*case, p) for case, p in zip(cases, holm(p_values).tolist(), strict=True) if p <= alpha]
    differing.sort(key=lambda each: -abs(each.in_first - each.in_second))
    return Correlations(names, {name: matrix for name, (matrix, _, _) in found.items()}, differing)


def _parts(table: Sample) -> Codes:
    return np.unique(table.groups.codes, return_inverse=True)[1] % _PARTS


def _jackknife(values: Floats, parts: Codes) -> tuple[Floats, Floats, int]:
    """The correlations, the variances of their Fisher transforms, and the number of parts that those rest on.

    Each column is ranked once, over all the rows that have it.
    """
    present = ~np.isnan(values)
    ranks = np.nan_to_num(scipy.stats.rankdata(values, axis=0, nan_policy="omit") - (present.sum(axis=0) + 1) / 2)
    count = int(parts.max()) + 1
    sums = np.array([_sums(ranks[parts == part], present[parts == part].astype(float)) for part in range(count)])
    whole = sums.sum(axis=0)
    without = _fisher(np.array([_pearson(whole - part) for part in sums]))
    # As in the tests of shifts, rare values can make the estimate far too small.
    return _pearson(whole), np.maximum(without.var(axis=0) * (count - 1), 1.06 / np.maximum(whole[0] - 3, 1e-9)), count


def _sums(ranks: Floats, present: Floats) -> Sequence[Floats]:
    return present.T @ present, ranks.T @ present, np.square(ranks).T @ present, ranks.T @ ranks


def _pearson(sums: Floats) -> Floats:
    rows, totals, squares, products = sums
    spreads = rows * squares - totals**2
    spreads[spreads <= 1e-9 * rows * squares] = np.nan
    return np.asarray(np.clip((rows * products - totals * totals.T) / np.sqrt(spreads * spreads.T), -1, 1))


def _fisher(correlations: Floats) -> Floats:
    return np.arctanh(np.clip(correlations, -0.99, 0.99))
