"""Blocks with one kind of target, and the statistics that compare algorithms on them."""

import dataclasses
import itertools
import math
import numbers
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np

from playbench.errors import InputError, checked_seed, unknown_name
from playbench.optim.arrays import Floats
from playbench.workflows.reporting import statistics
from playbench.workflows.reporting.findings import Comparison, Match, Ranking, Score
from playbench.workflows.reporting.measuring import Block, evaluations_at

Key = TypeVar("Key", bound=Hashable)

BUDGET_SHARES = (0.1, 0.25, 0.5, 1.0)
FEWEST_UNITS = 6  # with fewer, no two-sided signed-rank test comes below 0.05
_MATCH_SHARES = np.arange(1, 1001) / 1000


def split(blocks: Iterable[Block], key: Callable[[Block], Key]) -> dict[Key, list[Block]]:
    parts: dict[Key, list[Block]] = {}
    for block in blocks:
        parts.setdefault(key(block), []).append(block)
    return parts


class Group:
    """A run's score is the share of the targets that it reached. `Analysis.select` makes a group.

    Attributes:
        algorithms: Those that have finished any run here.
        blocks: The problems and seeds that all of them have finished. Only these are compared.
        all_blocks: Those that any has finished.
        source, objectives: The kind of the targets.
    """

    def __init__(self, blocks: Sequence[Block], algorithms: Iterable[str], seed: int) -> None:
        self.all_blocks, self.seed = blocks, checked_seed(seed)
        present = {name for block in blocks for name in block.trials}
        self.algorithms = [name for name in algorithms if name in present]
        self.blocks = [block for block in blocks if all(name in block.trials for name in self.algorithms)]
        (self.source, self.objectives), self.targets = blocks[0].kind, blocks[0].yardstick.targets

    @property
    def suites(self) -> list[str]:
        """Their names."""
        return list(dict.fromkeys(block.suite for block in self.all_blocks))

    @property
    def dimensions(self) -> list[int]:
        """Of its problems, in rising order."""
        return sorted({block.case.dimension for block in self.all_blocks})

    @property
    def unit(self) -> str:
        """What is paired and resampled: "function", or if there are fewer than six, "problem", or else "seed"."""
        return self._units[0]

    def by_dimension(self) -> list["Group"]:
        """A group for each dimension."""
        parts = split(self.all_blocks, lambda block: block.case.dimension)
        return [Group(parts[dimension], self.algorithms, self.seed) for dimension in sorted(parts)]

    def by_function(self) -> list["Group"]:
        """A group for each function, of the blocks that are compared."""
        parts = split(self.blocks, lambda block: (block.suite, block.case.function))
        return [Group(parts[function], self.algorithms, self.seed) for function in sorted(parts)]

    def only(self, *algorithms: str) -> "Group":
        """Without the others, whose missing runs then leave no block out."""
        for name in algorithms:
            if name not in self.algorithms:
                raise unknown_name("algorithm, or one with no finished run here:", name, self.algorithms)
        return Group(self.all_blocks, dict.fromkeys(algorithms), self.seed)

    def unit_scores(self, budget_share: float = 1.0) -> dict[str, dict[str, float]]:
        """What the tests are given: by algorithm, its mean score in each unit."""
        columns = self._scores([budget_share])[:, :, 0].T.tolist()
        return {
            name: dict(zip(self._units[1], it, strict=True)) for name, it in zip(self.algorithms, columns, strict=True)
        }

    def scores(self, budget_shares: Sequence[float] = BUDGET_SHARES) -> list[Score]:
        """Each algorithm's at each share of the budget."""
        scores = self._scores(budget_shares)
        columns = scores.reshape(len(scores), -1)
        draws = statistics.resampled_means(columns, self.seed)
        return [
            Score(name, share, float(columns[:, index].mean()), *statistics.interval(draws[:, index], len(scores)))
            for index, (name, share) in enumerate(itertools.product(self.algorithms, budget_shares))
        ]

    def ranking(self, budget_share: float = 1.0) -> Ranking:
        """Friedman's test, and Wilcoxon's for every pair with Holm's correction."""
        scores = self._scores([budget_share])[:, :, 0]
        order = np.argsort(-scores.mean(axis=0).round(statistics.DECIMALS), kind="stable")
        names, scores = [self.algorithms[column] for column in order], scores[:, order]
        draws = statistics.resampled_means(scores, self.seed)
        pairs = [
            self._compared(names[a], names[b], (budget_share, budget_share), scores[:, [a, b]], draws[:, [a, b]])
            for a, b in itertools.combinations(range(len(names)), 2)
        ]
        return Ranking(
            self.unit,
            len(scores),
            dict(zip(names, scores.mean(axis=0).tolist(), strict=True)),
            dict(zip(names, statistics.mean_ranks(scores).tolist(), strict=True)),
            statistics.friedman(scores),
            corrected(pairs),
        )

    def compare(self, a: str, b: str, *, budget_share_a: float = 1.0, budget_share_b: float = 1.0) -> Comparison:
        """A and B, each after its share of the budget, on the blocks that both have finished."""
        both, shares = self.only(a, b), (budget_share_a, budget_share_b)
        scores = both._scores(shares)[:, [0, -1], [0, 1]]
        return both._compared(a, b, shares, scores, statistics.resampled_means(scores, self.seed))

    def match(self, a: str, b: str) -> Match:
        """How much of the budget A needs to reach the score that B has after all of it."""
        both = self.only(a, b)
        scores = both._scores(_MATCH_SHARES.tolist())
        leads = scores[:, 0] - scores[:, -1, -1:]
        draws = _first_shares(statistics.resampled_means(leads, self.seed))
        share, share_b = _first_shares(scores.mean(axis=0)[[0, -1]] - scores[:, -1, -1].mean())
        low, high = map(_finite, statistics.interval(draws, len(leads)))
        by_unit = dict(zip(both._units[1], map(_finite, _first_shares(leads)), strict=True))
        return Match(a, b, both.unit, len(leads), _finite(share), low, high, _finite(share_b), by_unit)

    @cached_property
    def runtimes(self) -> Floats:
        """(blocks, algorithms, targets) evaluations, or infinity."""
        return self._stacked("runtimes")

    @cached_property
    def evaluations(self) -> Floats:
        """(blocks, algorithms)"""
        return self._stacked("evaluations")

    @cached_property
    def gaps(self) -> Floats:
        """(blocks, algorithms, SHARES)"""
        return self._stacked("gaps")

    def _stacked(self, field: str) -> Floats:
        return np.array([[getattr(it.trials[name], field) for name in self.algorithms] for it in self.blocks], float)

    @cached_property
    def _units(self) -> tuple[str, dict[str, list[Block]]]:
        if not self.blocks:
            raise InputError(f"no problem and seed has been finished by all of {', '.join(self.algorithms)}")
        for unit, key in (("function", _function), ("problem", _problem)):
            if len(parts := split(self.blocks, key)) >= FEWEST_UNITS:
                return unit, parts
        return "seed", split(self.blocks, lambda block: f"{_problem(block)} seed {block.seed}")

    def _scores(self, budget_shares: Sequence[float]) -> Floats:
        """(units, algorithms, shares) means: over each problem's seeds, and then over the unit's problems."""
        for share in budget_shares:
            if not isinstance(share, numbers.Real) or not 0 < share <= 1:
                raise InputError(f"a share of the budget must be above 0 and at most 1, not {share!r:.40}")
        shares = np.array(budget_shares, float)

        def of_problem(blocks: list[Block]) -> Floats:
            limits = evaluations_at(shares, blocks[0].case.budget)
            runtimes = np.sort(
                [np.concatenate([it.trials[name].runtimes for it in blocks]) for name in self.algorithms]
            )
            return np.array([np.searchsorted(row, limits, side="right") / len(row) for row in runtimes])

        problems = (split(blocks, lambda block: block.case.name).values() for blocks in self._units[1].values())
        return np.array([np.mean([*map(of_problem, unit)], axis=0) for unit in problems])

    def _compared(self, a: str, b: str, shares: tuple[float, float], scores: Floats, draws: Floats) -> Comparison:
        test, (score_a, score_b) = statistics.signed_rank(scores[:, 0] - scores[:, 1]), scores.mean(axis=0).tolist()
        low, high = statistics.interval(draws[:, 0] - draws[:, 1], len(scores))
        difference = round(score_a - score_b, statistics.DECIMALS) + 0.0
        found = self.unit, len(scores), score_a, score_b, difference, low, high
        return Comparison(a, b, shares[0], shares[1], *found, p_holm=test.p, **test._asdict())

    def __repr__(self) -> str:
        return f"<Group {', '.join(self.suites)}: {len(self.algorithms)} algorithms on {len(self.blocks)} blocks>"


def corrected(comparisons: Iterable[Comparison]) -> list[Comparison]:
    """With `p_holm` corrected over them all."""
    comparisons = list(comparisons)
    p_values = statistics.holm([comparison.p for comparison in comparisons]).tolist()
    return [dataclasses.replace(it, p_holm=p) for it, p in zip(comparisons, p_values, strict=True)]


def _function(block: Block) -> str:
    """A function is one unit, also if two suites have it."""
    if not block.case.is_game:
        return f"{block.case.suite} {block.function}"
    from playbench.suites.best_known import key_of

    return f"{key_of(block.case.record).suite} {block.function}"


def _problem(block: Block) -> str:
    return f"{_function(block)} instance {block.case.instance} dimension {block.case.dimension}"


def _first_shares(leads: Floats) -> Floats:
    """In each row, which rises, the first of the shares with a lead of at least 0."""
    behind = np.count_nonzero(leads.round(statistics.DECIMALS) < 0, axis=1)
    shares: Floats = np.append(_MATCH_SHARES, np.inf)[behind]
    return shares


def _finite(value: float | None) -> float | None:
    return None if value is None or math.isinf(value) else float(value)
