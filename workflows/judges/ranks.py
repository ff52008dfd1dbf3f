"""How alike two judges order content."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from playbench.optim.arrays import Floats
from playbench.workflows.walking.landscape import Correlation, rank_correlation

_RESAMPLES = 400


@dataclass(frozen=True)
class Agreement:
    """`pairs` has the shares of all pairs that the two order alike or oppositely, and that one or both tie."""

    spearman: Correlation
    kendall: Correlation  # tau-b
    pairs: dict[str, float]

    @classmethod
    def of(cls, judge: Floats, stand_in: Floats, rng: np.random.Generator) -> "Agreement":
        count, both = len(judge), np.column_stack([judge, stand_in])
        spearman, tau, interval = rank_correlation(both, rng), _kendall(both), None
        if spearman.interval:
            draws = [_kendall(both[rng.integers(count, size=count)]) for _ in range(_RESAMPLES)]
            interval = float(np.quantile(draws, 0.025)), float(np.quantile(draws, 0.975))
        by_judge, by_stand_in, by_both = map(_tied, (judge, stand_in, both))
        ordered = 1 - by_judge - by_stand_in + by_both
        lead = tau * ((1 - by_judge) * (1 - by_stand_in)) ** 0.5
        shares = {
            "alike": (ordered + lead) / 2,
            "opposite": (ordered - lead) / 2,
            "tied_by_stand_in": by_stand_in - by_both,
            "tied_by_judge": by_judge - by_both,
            "tied_by_both": by_both,
        }
        kendall = Correlation(None if spearman.value is None else tau, interval, count)
        return cls(spearman, kendall, {name: abs(round(share, 12)) for name, share in shares.items()})

    def summary(self) -> dict[str, Any]:
        correlations = {"spearman": self.spearman, "kendall": self.kendall}
        figures = {name: {"value": it.value, "interval": it.interval} for name, it in correlations.items()}
        return {**figures, "pairs": self.pairs}


def percentiles(values: Floats) -> Floats:
    """The share of the others that lie lower, with half of those that are equal."""
    shares: Floats = (scipy.stats.rankdata(values) - 1) / (len(values) - 1)
    return shares


def furthest_apart(judge: Floats, stand_in: Floats, most: int) -> list[int]:
    """The rows that the judge ranks furthest above the stand-in, and then furthest below."""
    rows = []
    for higher, lower in ((judge, stand_in), (stand_in, judge)):
        # A plateau has a middling rank, though its judge could give no more, or no less.
        at_limit = (lower == lower.max()) | (higher == higher.min())
        agreed = (higher == lower) | (at_limit & (higher < lower))
        lead = np.where(agreed, 0, percentiles(higher) - percentiles(lower))
        rows += [int(row) for row in np.argsort(-lead, kind="stable")[:most] if lead[row] > 0]
    return rows


def _kendall(both: Floats) -> float:
    return float(scipy.stats.kendalltau(*both.T).statistic) if np.ptp(both, axis=0).all() else 0.0


def _tied(values: Floats) -> float:
    counts = np.unique(values, axis=0, return_counts=True)[1]
    return float(counts @ (counts - 1) / (len(values) * (len(values) - 1)))
