"""One pass over a study's runs, which keeps of each only what a report needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playbench.files import PathLike
from playbench.optim.arrays import Floats, Indices
from playbench.progress import Report
from playbench.workflows.studies.cases import OWN, Case
from playbench.workflows.studies.results import Results, Run
from playbench.workflows.studies.targets import Yardstick, yardstick

SHARES = np.linspace(0, 1, 51)  # of the budget, at which a run's gap is kept; 0 stands for the first evaluation
STAGES = 10  # equal parts of the budget, for an audit
ERROR_CLASSES = (1, 2, 3, 6)  # the fewest selection errors of a generation in each class after the first
HUGE_GAP = 1e20  # stands for infinity, as before a run has seen any number
_LEVELS_A_DECADE = 50  # every set of targets lies on this grid
_TIMES_A_DECADE = 20


class Trace(NamedTuple):
    """A gap, which falls, after each of some evaluations."""

    when: Indices
    gaps: Floats

    def at(self, evaluations: Floats | Indices) -> Floats:
        gaps: Floats = np.append(HUGE_GAP, self.gaps)[np.searchsorted(self.when, evaluations, side="right")]
        return gaps

    def thinned(self, evaluations: int) -> "Trace":
        """It is still exact at every target, and at the `logged_times`."""
        levels = np.log10(np.maximum(abs(self.gaps), 1e-30)) * _LEVELS_A_DECADE
        # A gap within rounding of a level is told apart from those on either side.
        marks = np.array([np.sign(self.gaps), np.ceil(levels - 1e-6), np.ceil(levels + 1e-6)])
        kept = np.append(True, np.diff(marks).any(axis=0)) | (abs(levels - levels.round()) <= 1e-6)
        kept[np.searchsorted(self.when, logged_times(evaluations), side="right") - 1] = True
        return Trace(self.when[kept], self.gaps[kept])


def logged_times(evaluations: int) -> Indices:
    """Evenly spread on a log scale, with the last."""
    steps = np.arange(np.log10(evaluations) * _TIMES_A_DECADE)
    return np.unique(np.append(10 ** (steps / _TIMES_A_DECADE), evaluations).astype(np.intp))


class Audited(NamedTuple):
    """Counts from a run's audit. Those of several runs add up.

    Attributes:
        exact: Generations that were wholly evaluated.
        errors: The other generations, in the `ERROR_CLASSES`.
        selected, wrong: The points that were selected, and those selected in error, in each of the `STAGES`.
        predictions, held, promised: Intervals, those that held the truth, and how many should have.
        potential: The share of the targets that the run's potential had reached, at each of the `SHARES`.
    """

    exact: int
    errors: Indices
    selected: Floats
    wrong: Floats
    predictions: float
    held: float
    promised: float
    potential: Floats


class Trial(NamedTuple):
    """A run against its yardstick.

    Attributes:
        run: Its number in the study.
        runtimes: The evaluations until each target, or infinity.
        gaps: At each of the `SHARES`.
    """

    run: int
    evaluations: int
    runtimes: Floats
    gaps: Floats
    audit: Audited | None
    trace: Trace


@dataclass(frozen=True, eq=False)
class Block:
    """A problem and a seed, with the trial of each algorithm that finished them."""

    case: Case
    seed: int
    yardstick: Yardstick
    trials: dict[str, Trial]

    @property
    def suite(self) -> str:
        """Noise and the published weights make other suites of one."""
        published = "-published" if self.case.weights == "published" else ""
        return f"{self.case.suite}{published}{'' if self.case.noise_seed is None else '-noisy'}"

    @property
    def kind(self) -> tuple[str, int]:
        """Of its targets."""
        return self.yardstick.source, self.case.objectives

    @property
    def function(self) -> str:
        return self.case.name if self.case.suite == OWN else f"f{self.case.function}"


def blocks_of(results: Results, known: PathLike | None, report: Report) -> Iterator[Block]:
    """Each problem and seed that some algorithm has finished."""
    for done, (case, runs) in enumerate(results.by_problem()):
        report(done, len(results.plan.problems))
        if not runs:
            continue
        stick = yardstick(case, runs, known)
        seeds: dict[int, dict[str, Trial]] = {}
        for run in runs:
            seeds.setdefault(run.seed, {})[run.algorithm] = _trial(run, stick)
        yield from (Block(case, seed, stick, trials) for seed, trials in seeds.items())


def run_of(results: Results, trial: Trial) -> Run:
    """Read again, with its values and vectors."""
    return results.run(trial.run)


def trace_of(stick: Yardstick, when: Indices, values: Floats) -> Trace:
    if not len(when):
        return Trace(np.ones(1, np.intp), np.full(1, HUGE_GAP))
    with np.errstate(over="ignore", invalid="ignore"):  # minus infinity is a legal value
        gaps = stick.gaps(values)
    return Trace(when, np.clip(np.where(np.isnan(gaps), -np.inf, gaps), -HUGE_GAP, HUGE_GAP))


def evaluations_at(shares: Floats, budget: int) -> Floats:
    return np.maximum(np.floor(shares * budget + 1e-9), 1)


def _trial(run: Run, stick: Yardstick) -> Trial:
    trace = trace_of(stick, run.when, run.values)
    audit = _audited(run, stick) if len(run.generations["spent"]) else None
    gaps = trace.at(evaluations_at(SHARES, run.case.budget))
    return Trial(run.number, run.evaluations, stick.runtimes(*trace), gaps, audit, trace.thinned(run.evaluations))


def _audited(run: Run, stick: Yardstick) -> Audited:
    rows, budget = run.generations, run.case.budget
    predicted = rows["evaluated"] < rows["pool"]
    errors = np.digitize(rows["selection_errors"][predicted], ERROR_CLASSES)
    stages = np.minimum(rows["spent"] * STAGES // budget, STAGES - 1).astype(np.intp)
    runtimes = stick.runtimes(*trace_of(stick, run.potential_when, run.potential))
    return Audited(
        exact=int(np.count_nonzero(~predicted & (rows["pool"] > 0))),
        errors=np.bincount(errors, minlength=len(ERROR_CLASSES) + 1),
        selected=np.bincount(stages, rows["selected"], STAGES).astype(float),
        wrong=np.bincount(stages, rows["selection_errors"], STAGES).astype(float),
        predictions=rows["predictions"].sum(),
        held=rows["held"].sum(),
        promised=float(rows["predictions"] @ rows["promised"]),
        potential=np.searchsorted(runtimes, evaluations_at(SHARES, budget), side="right") / len(runtimes),
    )
