"""What came of comparing two judges."""

import dataclasses
import json
import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from playbench.errors import InputError
from playbench.files import PathLike, writing_all
from playbench.optim.arrays import Floats
from playbench.workflows.judges.band import Coverage, ErrorBand, fewest_pairs
from playbench.workflows.judges.losses import ROLES, Loss
from playbench.workflows.judges.model import StandInModel
from playbench.workflows.judges.problem import JudgedProblem
from playbench.workflows.judges.ranks import Agreement, furthest_apart, percentiles
from playbench.workflows.sheets import versioned_csv
from playbench.workflows.wording import aligned

FORMAT = 1
FILES = ("report.html", "result.json", "values.csv", "model.json")
UNSEEN_SHARE = 0.3
_SHOWN = 3  # disagreements each way


@dataclass(frozen=True)
class Disagreement:
    """The values and the percentiles are the judge's and then the stand-in's."""

    row: int
    name: str
    values: tuple[float, float]
    percentiles: tuple[float, float]


@dataclass(frozen=True, eq=False, repr=False)
class JudgeComparison:
    """What `compare_judges` found: how far one agent can stand in for another. `print` sums it up.

    Attributes:
        problem, stand_in: For `minimize`: generated content, as each agent judges it.
        vectors: Of the content, if that was generated.
        values: (2, 2, contents): the judge's and the stand-in's, each from its first episodes and from further ones.
        band: The judge's value given the stand-in's, or None if there was too little content.
        unseen: Which content the band was not fitted to.
    """

    problem: JudgedProblem
    stand_in: JudgedProblem
    names: list[str]
    contents: list[Any]
    vectors: Floats | None
    values: Floats
    agreement: Agreement
    losses: list[Loss]
    alpha: float
    band: ErrorBand | None
    unseen: NDArray[np.bool_]
    seed: int

    @cached_property
    def coverage(self) -> Coverage | None:
        """How the band fared on the content that it was not fitted to."""
        dear, cheap = self.values[:, 0, self.unseen]
        return self.band.coverage(cheap, dear) if self.band else None

    @property
    def model(self) -> StandInModel:
        """The band as a model for `Surrogate(model=...)`, in a search of `problem`."""
        if self.vectors is None:
            raise InputError("a model for a search must be fitted to generated content; for given content, use band")
        if self.band is None:
            raise InputError(f"there is no model: {self.why_no_band}")
        return StandInModel(self.stand_in, self.band, negated=self.problem.goal == "maximize")

    @cached_property
    def disagreements(self) -> list[Disagreement]:
        """Where their ranks lie furthest apart, each way."""
        values = self.values[:, 0]
        ranks = np.array([percentiles(own) for own in values])
        return [
            Disagreement(row, self.names[row], tuple(values[:, row].tolist()), tuple(ranks[:, row].tolist()))
            for row in furthest_apart(values[0], values[1], _SHOWN)
        ]

    @cached_property
    def judges(self) -> dict[str, dict[str, Any]]:
        """By role: the agent, its mean, its commonest value, and its rank correlation with its own further episodes."""
        facts = {}
        for role, problem, (first, again) in zip(ROLES, (self.problem, self.stand_in), self.values, strict=True):
            distinct, counts = np.unique(first, return_counts=True)
            varied = np.ptp(first) and np.ptp(again)
            facts[role] = {
                "agent": problem.judge.name,
                "episodes": problem.judge.episodes,
                "mean": float(first.mean()),
                "commonest": float(distinct[counts.argmax()]),
                "commonest_share": float(counts.max() / len(first)),
                "with_itself": round(float(scipy.stats.spearmanr(first, again).statistic), 12) if varied else None,
            }
        return facts

    @property
    def title(self) -> str:
        judge, stand_in = self.problem.judge, self.stand_in.judge
        return f"{stand_in.name} in place of {judge.name}: {judge.measure} on {len(self.names):,} {judge.noun}s"

    @property
    def why_no_band(self) -> str:
        needed, noun = math.ceil(round(fewest_pairs(self.alpha) / (1 - UNSEEN_SHARE), 9)), self.problem.judge.noun
        return f"an interval with alpha={self.alpha:g} needs {needed} {noun}s"

    @property
    def remarks(self) -> list[str]:
        """On judges that tell little content apart."""
        noun = self.problem.judge.noun
        return [
            f"{it['agent']} gives every {noun} the value {it['commonest']:.4g}, so it ranks nothing."
            if it["commonest_share"] == 1
            else f"{it['agent']} gives {it['commonest_share']:.1%} of the {noun}s the value {it['commonest']:.4g}."
            for it in self.judges.values()
            if it["commonest_share"] > 0.5
        ]

    def loss_table(self) -> list[list[str]]:
        table = [["Chosen as", "Under", "Its own", "The other's", "Loss (95% interval)", "Of the gain"]]
        for it in self.losses:
            way = {
                "all": f"best of all {it.among:,}",
                "lots": f"best of {it.among:,}, {it.trials} times",
                "search": f"search of {it.among:,}, {it.trials} run{'s' * (it.trials > 1)}",
            }[it.way]
            loss = f"{it.loss:.3g}" + (" ({:.3g} to {:.3g})".format(*it.interval) if it.interval else "")
            share = "no gain" if it.share is None else f"{it.share:.0%}"
            table.append([way, self.judges[it.under]["agent"], f"{it.own:.4g}", f"{it.other:.4g}", loss, share])
        return table

    def summary(self) -> dict[str, Any]:
        """What result.json holds."""
        coverage = self.coverage and dataclasses.asdict(self.coverage) | {"held": self.coverage.held._asdict()}
        return {
            "format": FORMAT,
            "measure": self.problem.judge.measure,
            "goal": self.problem.goal,
            "content": len(self.names),
            "source": None if self.vectors is None else self.problem.source,
            "seed": self.seed,
            **self.judges,
            **self.agreement.summary(),
            "disagreements": list(map(dataclasses.asdict, self.disagreements)),
            "losses": list(map(dataclasses.asdict, self.losses)),
            "band": self.band and dataclasses.asdict(self.band),
            "coverage": coverage,
        }

    def save(self, folder: PathLike, *, overwrite: bool = False) -> Path:
        """Write the page, the summary, the values and any model. Return the page's path."""
        from playbench.workflows.judges.page import page_of  # drawing is slow to import

        has_model = self.vectors is not None and self.band is not None
        header = ["name", "judge", "judge_again", "stand_in", "stand_in_again", "unseen"]
        cells = zip(self.names, self.values.reshape(4, -1).T.tolist(), self.unseen.tolist(), strict=True)
        rows = [dict(zip(header, [name, *values, int(unseen)], strict=True)) for name, values, unseen in cells]
        with writing_all(folder, FILES if has_model else FILES[:-1], overwrite=overwrite) as paths:
            paths[0].write_text(page_of(self), "utf-8")
            paths[1].write_text(json.dumps(self.summary()) + "\n", "utf-8")
            paths[2].write_bytes(versioned_csv(rows, FORMAT))
            if has_model:
                self.model.save(paths[3])
        if overwrite and not has_model:  # it would pass for this comparison's
            Path(folder, FILES[-1]).unlink(missing_ok=True)
        return Path(folder, FILES[0])

    def __str__(self) -> str:
        pairs = self.agreement.pairs
        tied = 1 - pairs["alike"] - pairs["opposite"]
        apart = "  {}: {:.4g} against {:.4g}"
        lines = [
            self.title,
            f"Rank correlation: Spearman's {self.agreement.spearman}, Kendall's {self.agreement.kendall}",
            f"Pairs: {pairs['alike']:.0%} in the same order, {pairs['opposite']:.0%} opposite, {abs(tied):.0%} tied",
            *self.remarks,
            *[f"\nFurthest apart, {self.problem.judge.name} first:"] * bool(self.disagreements),
            *(apart.format(it.name, *it.values) for it in self.disagreements),
            f"\nWith the goal to {self.problem.goal} {self.problem.judge.measure}:",
            *(f"  {line}" for line in aligned(self.loss_table()).splitlines()),
            f"\nThe stand-in's error: {self.coverage or self.why_no_band}.",
        ]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<JudgeComparison of {self.title}; Spearman's {self.agreement.spearman}>"
