"""Which features are distributed differently."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import scipy

from playbench.parallel import spread
from playbench.workflows.biasing.flipping import Side, flip_test
from playbench.workflows.biasing.grouping import Groups
from playbench.workflows.biasing.samples import Sample
from playbench.workflows.biasing.sources import Values
from playbench.workflows.reporting.statistics import holm

FEW_GROUPS = 12  # with fewer, even a difference in every one of them is not rare enough by chance
PLAIN, BY_GROUP, WITHIN = "rows", "groups", "within levels"

_LEAST_EXPECTED = 5  # rows in a cell of the chi-squared test


@dataclass(frozen=True)
class Shift:
    """One feature in two tables.

    Attributes:
        test: "ks", or "chi-squared" for text.
        unit: What the test takes as independent: "rows", "groups", or the games "within levels".
        distance: Kolmogorov and Smirnov's D, or for text the total variation distance. Both run from 0 to 1.
        superiority: The chance that a row of `second` has a higher value than one of `first`, ties counting half.
        p_rows: The textbook test's p-value, which holds only if all rows are independent.
        p_corrected: `p` by Holm's method, over all features and pairs of tables.
    """

    feature: str
    first: str
    second: str
    test: str
    unit: str
    distance: float
    superiority: float | None
    p_rows: float
    p: float
    p_corrected: float = 1.0
    shifted: bool = False


def find_shifts(
    tables: Sequence[Sample], texts: Sequence[str], alpha: float, seed: int, workers: int, tick: Callable[[], None]
) -> list[Shift]:
    cases = [(name, *pair) for pair in combinations(tables, 2) for name in tables[0].features]
    units = {(first, second): unit_of(first.groups, second.groups) for first, second in combinations(tables, 2)}
    finest = alpha / len(cases) / 10

    def test(case: tuple[str, Sample, Sample]) -> Shift | None:
        name, first, second = case
        tick()
        sides, text = (_present(first, name), _present(second, name)), name in texts
        if not all(rows := [len(side.values) for side in sides]):
            return None
        unit = units[first, second] if rows == [len(first), len(second)] else unit_of(*(it.groups for it in sides))
        distance, superiority, p_rows = (_chi_squared if text else _smirnov)(sides[0].values, sides[1].values)
        p = p_rows if unit == PLAIN else flip_test(*sides, text=text, within=unit == WITHIN, finest=finest, seed=seed)
        return Shift(
            name, first.name, second.name, "chi-squared" if text else "ks", unit, distance, superiority, p_rows, p
        )

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "ks_2samp: Exact calculation unsuccessful")
        shifts = list(filter(None, spread(test, cases, workers)))
    corrected = holm([shift.p for shift in shifts]).tolist()
    return [replace(shift, p_corrected=p, shifted=p <= alpha) for shift, p in zip(shifts, corrected, strict=True)]


def _present(table: Sample, feature: str) -> Side:
    rows = ~np.isnan(table.features[feature])
    return Side(table.features[feature][rows], table.groups[rows])


def unit_of(first: Groups, second: Groups) -> str:
    own = np.unique(first.codes), np.unique(second.codes)
    shared, fewer = len(np.intersect1d(*own, assume_unique=True)), min(map(len, own))
    if not shared and sum(map(len, own)) == len(first.codes) + len(second.codes):
        return PLAIN
    return WITHIN if first.levels and second.levels and fewer < FEW_GROUPS and 2 * shared > fewer else BY_GROUP


def _smirnov(first: Values, second: Values) -> tuple[float, float | None, float]:
    first, second = np.sort(first), np.sort(second)
    found = scipy.stats.ks_2samp(first, second)
    below = sum(np.searchsorted(first, second, side).mean() for side in ("left", "right")) / 2 / len(first)
    return float(found.statistic), float(below), float(found.pvalue)


def _chi_squared(first: Values, second: Values) -> tuple[float, float | None, float]:
    size = int(max(first.max(), second.max())) + 1
    counts = np.array([np.bincount(values.astype(int), minlength=size) for values in (first, second)])
    distance = float(abs(counts[0] / len(first) - counts[1] / len(second)).sum() / 2)
    # The rarest two categories are merged until the approximation holds, or Fisher's exact test can take over.
    cells = sorted((cell for cell in counts.T if cell.any()), key=sum)
    least = _LEAST_EXPECTED * counts.sum() / min(len(first), len(second))
    while len(cells) > 2 and cells[0].sum() < least:
        cells = sorted([cells[0] + cells[1], *cells[2:]], key=sum)
    if len(cells) < 2:
        return distance, None, 1.0
    test = scipy.stats.fisher_exact if len(cells) == 2 else scipy.stats.chi2_contingency
    return distance, None, float(test(cells).pvalue)
