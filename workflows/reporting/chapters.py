"""The numbers of a report: a chapter for each suite and kind of target, with a section for each dimension."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np

from playbench.optim.arrays import Floats
from playbench.workflows.reporting.analysis import Analysis
from playbench.workflows.reporting.audits import Model, models_of
from playbench.workflows.reporting.findings import Comparison
from playbench.workflows.reporting.group import FEWEST_UNITS, Group
from playbench.workflows.reporting.measuring import HUGE_GAP, Block
from playbench.workflows.reporting.runtimes import FunctionRuntimes, art_table, runtime_distribution
from playbench.workflows.reporting.statistics import ALPHA
from playbench.workflows.studies.targets import SLACK
from playbench.workflows.wording import aligned, counted

_BUDGETS_SHOWN = 10  # by a runtime distribution


class Standings:
    """Of a group that has blocks to compare.

    Attributes:
        name: Fit for a file, as it has none of a user's words.
        order: The algorithms, from the highest score down.
    """

    def __init__(self, group: Group, name: str) -> None:
        self.group, self.name = group, name
        self.scores, self.ranking = group.scores(), group.ranking()
        self.order = list(self.ranking.scores)
        self.pairs: dict[tuple[str, str], Comparison] = {(pair.a, pair.b): pair for pair in self.ranking.pairs}

    @property
    def too_few_units(self) -> bool:
        """Whether even a win in every unit would not be significant."""
        return bool(2 * 0.5**self.ranking.units * len(self.pairs) >= ALPHA)

    def score_table(self) -> str:
        """At the full budget."""
        full = {score.algorithm: score for score in self.scores if score.budget_share == 1}
        rows = [
            ["", name, f"{it.mean:.1%}", "" if it.low is None else f"({it.low:.1%} to {it.high:.1%})"]
            for name, it in ((name, full[name]) for name in self.order)
        ]
        return aligned(rows, 2)

    def summary(self) -> dict[str, Any]:
        return {**asdict(self.ranking), "blocks": len(self.group.blocks), "by_budget": list(map(asdict, self.scores))}


class Section(Standings):
    """One dimension."""

    def __init__(self, group: Group, chapter: str) -> None:
        (self.dimension,) = group.dimensions
        super().__init__(group, f"{chapter}_d{self.dimension}")
        self.table: list[FunctionRuntimes] = art_table(group)

    @cached_property
    def distribution(self) -> tuple[Floats, Floats]:
        """Some numbers of evaluations, and each algorithm's share of the targets at them."""
        budget = max(block.case.budget for block in self.group.blocks)
        times = np.unique(np.append(np.geomspace(1, _BUDGETS_SHOWN * budget, 80).round(), budget))
        return times, runtime_distribution(self.group, times)


class Chapter:
    """`standings` pool the dimensions. They are None if no block was finished by all algorithms."""

    def __init__(self, group: Group, analysis: Analysis) -> None:
        self.group, (self.suite,) = group, group.suites
        self.name = self.title = self.suite
        if sum(other.suites == group.suites for other in analysis.groups) > 1:
            several = f", {group.objectives} objectives" if group.objectives > 1 else ""
            self.title += f" ({group.source}{several})"
            self.name += f"-{group.source.replace(' ', '-')}{f'-{group.objectives}' if several else ''}"
        self.standings = Standings(group, self.name) if group.blocks else None
        self.sections = [Section(part, self.name) for part in group.by_dimension() if part.blocks]
        self.models: list[Model] = models_of(group)
        self.absent = [name for name in analysis.results.plan.algorithms if name not in group.algorithms]
        self.beaten = _beaten(group)

    @property
    def answer(self) -> str:
        """Who is ahead, by how much, and whether that is significant."""
        if not self.standings:
            return "No problem and seed has been finished by all algorithms yet."
        ranking = self.standings.ranking
        leader, *others = self.standings.order
        reaches = f"{leader} reaches {ranking.scores[leader]:.1%} of the targets"
        if not others:
            return f"{reaches}. There is no other algorithm to compare it with."
        pair = self.standings.pairs[leader, others[0]]
        lead = f"{100 * pair.difference:.2g} points ahead of" if pair.difference else "level with"
        verdict = "significant" if pair.significant and pair.effect > 0 else "not significant"
        units = counted(pair.units, "run" if pair.unit == "seed" else pair.unit)
        answer = f"{reaches}, {lead} {pair.b}. That is {verdict}"
        if self.standings.too_few_units:
            return f"{answer}, and with only {units} it cannot be."
        answer += f" (p = {pair.p_holm:.2g} over {units})"
        if len(others) == 1:
            return f"{answer}."
        behind = sum(it.significant and it.effect > 0 for it in ranking.pairs if it.a == leader)
        count = "none" if not behind else "each" if behind == len(others) else behind
        return f"{answer}. It is significantly ahead of {count} of the {len(others)} others."

    @property
    def caveats(self) -> list[str]:
        """What the `answer` should not be read without."""
        caveats, compared, begun = [], len(self.group.blocks), len(self.group.all_blocks)
        if self.beaten:
            doubt = " So that is wrong or the values are noisy, and the scores mislead." * (
                self.group.source == "optimum"
            )
            source = self.group.source.removeprefix("COCO's ")
            caveats.append(f"{len(self.beaten):,} of the runs beat the {source}.{doubt}")
        if barren := sum(it.gaps[-1] == HUGE_GAP for block in self.group.blocks for it in block.trials.values()):
            caveats.append(f"{barren:,} of the runs saw only NaN or infinity, and reached no target.")
        if self.absent:
            caveats.append(f"Left out, with no finished run here: {', '.join(self.absent)}.")
        if 0 < compared < begun:
            caveats.append(f"Only {compared:,} of {begun:,} pairs of a problem and a seed are compared.")
        return caveats

    @property
    def unit_note(self) -> str:
        return {
            "function": "The unit is the function: seeds, instances and dimensions are averaged first.",
            "problem": f"With fewer than {FEWEST_UNITS} functions the unit is the problem, averaged over its seeds. "
            "So the tests speak of these functions alone.",
            "seed": f"With fewer than {FEWEST_UNITS} problems the unit is a run: one seed on one problem. "
            "So the tests speak of these problems alone.",
        }[self.group.unit]

    def summary(self) -> dict[str, Any]:
        return {
            "suite": self.suite,
            "source": self.group.source,
            "objectives": self.group.objectives,
            "answer": self.answer,
            "blocks_left_out": len(self.group.all_blocks) - len(self.group.blocks),
            "algorithms_left_out": self.absent,
            "beat_the_best": [
                {"problem": block.case.name, "seed": block.seed, "algorithm": name, "gap": gap}
                for gap, name, block in self.beaten
            ],
            "pooled": self.standings and self.standings.summary(),
            "dimensions": {section.dimension: section.summary() for section in self.sections},
            "models": {model.algorithm: model.row for model in self.models},
        }


def _beaten(group: Group) -> list[tuple[float, str, Block]]:
    """The runs that ended beyond their yardstick, the furthest first."""
    ends = ((float(it.gaps[-1]), name, block) for block in group.all_blocks for name, it in block.trials.items())
    return sorted((end for end in ends if end[0] < -SLACK), key=lambda end: end[0])
