"""What the statistics of a group return. `dataclasses.asdict` makes each fit for JSON."""

from dataclasses import dataclass

from playbench.workflows.reporting.statistics import ALPHA


@dataclass(frozen=True)
class Score:
    """The share of the targets that an algorithm reached within a share of the budget, with its 95% interval."""

    algorithm: str
    budget_share: float
    mean: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Comparison:
    """The scores of A and B, paired by `unit`: "function", "problem" or "seed".

    Attributes:
        difference, low, high: A's mean score less B's, and its 95% interval.
        p: Of Wilcoxon's two-sided signed-rank test.
        p_holm: Corrected over the comparisons that were made together. For one alone it is `p`.
        effect: The rank-biserial correlation, from -1 (B wins in every unit) to 1.
        wins, ties, losses: A's, in units.
    """

    a: str
    b: str
    budget_share_a: float
    budget_share_b: float
    unit: str
    units: int
    score_a: float
    score_b: float
    difference: float
    low: float | None
    high: float | None
    p: float
    p_holm: float
    effect: float
    wins: int
    ties: int
    losses: int

    @property
    def significant(self) -> bool:
        """Whether `p_holm` is below 0.05."""
        return self.p_holm < ALPHA


@dataclass(frozen=True)
class Ranking:
    """All algorithms of a group at one share of the budget.

    Attributes:
        scores, mean_ranks: By algorithm, from the highest score down.
        friedman_p: None with fewer than three algorithms or two units.
        pairs: Every two algorithms, with the one that scored higher as A.
    """

    unit: str
    units: int
    scores: dict[str, float]
    mean_ranks: dict[str, float]
    friedman_p: float | None
    pairs: list[Comparison]


@dataclass(frozen=True)
class Match:
    """The share of the budget after which A's mean score equals B's final one, to a thousandth. None is never.

    Attributes:
        low, high: Its 95% interval. With one unit both are None.
        share_b: After which B itself had that score. It is below 1 if B has stalled.
        by_unit: The share in each unit, against B's final score there.
    """

    a: str
    b: str
    unit: str
    units: int
    share: float | None
    low: float | None
    high: float | None
    share_b: float | None
    by_unit: dict[str, float | None]
