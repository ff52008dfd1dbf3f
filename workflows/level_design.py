"""A level made to order."""

import json
import marshal
import zlib
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import playbench
from playbench import optim
from playbench.agents import Rollout, rollout
from playbench.files import PathLike, check_free, writing
from playbench.levels import Generator, Level
from playbench.suites import LevelProblem, Objective
from playbench.suites.measures import LevelFunction
from playbench.suites.names import OwnMeasure
from playbench.suites.scoring import Several, Targets

FILES = ("level.txt", "level.png", "playthrough.gif", "search.png", "result.json")
RESULT_FORMAT = 1
DEFAULT_BUDGET = 4000
# Measures of levels are flat almost everywhere, and pycma's small default population stalls on them.
_POPULATION = 32


@dataclass(frozen=True)
class WishReport:
    wish: str
    value: float
    met: bool  # always true of something to maximize or minimize


@dataclass(frozen=True, eq=False)
class LevelDesign:
    """The best level that a search found.

    Attributes:
        wishes: What each wish's measure came to, and whether that meets it.
        playthrough: A* on the level.
        search: Every vector tried, with its score. `search.x` is the level's.
    """

    level: Level
    wishes: list[WishReport]
    playthrough: Rollout = field(repr=False)
    search: optim.Result = field(repr=False)
    problem: LevelProblem = field(repr=False)
    algorithm: str = field(repr=False)

    @property
    def unmet(self) -> list[str]:
        """The wishes that the level does not meet."""
        return [report.wish for report in self.wishes if not report.met]

    def summary(self) -> dict[str, Any]:
        """What result.json holds."""
        return {
            "format": RESULT_FORMAT,
            "playbench": playbench.__version__,
            "met": not self.unmet,
            "unmet": self.unmet,
            "wishes": [asdict(report) for report in self.wishes],
            "beatable": self.playthrough.result.won,
            "algorithm": self.algorithm,
            "seed": self.search.seed,
            "evaluations": self.search.evaluations,
            "generator_sha256": self.problem.generator.sha256,
            "segments": self.problem.segments,
            "x": self.search.x.tolist(),
            "score": self.search.f,
            "playthrough": dict(self.playthrough.result),
            "actions": self.playthrough.actions,
        }

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        """Write the level's text and picture, a GIF of A* playing it, a plot of the search, and the summary."""
        # These take half a second to import.
        from playbench.envs.mario.drawing import draw_level, save_gif, save_picture
        from playbench.workflows.search_plot import plot_search

        actions = self.playthrough.actions
        # No file takes its place before all are made, so a folder never mixes two designs.
        with ExitStack() as stack:
            text, picture, gif, plot, summary = (
                stack.enter_context(writing(path, overwrite=overwrite)) for path in output_files(folder, overwrite)
            )
            self.level.save(text)
            save_picture(draw_level(self.level, actions, scale=2), picture)
            save_gif(self.level, actions, gif)
            plot_search(self.problem, self.search).savefig(plot)
            summary.write_text(json.dumps(self.summary()) + "\n")

    def __str__(self) -> str:
        width = max(len(report.wish) for report in self.wishes)
        lines = [f"{r.wish:<{width}}  {r.value:.6g}{'' if r.met else '  NOT MET'}" for r in self.wishes]
        return self.level.to_text() + "\n" + "\n".join(lines)


def output_files(folder: PathLike, overwrite: bool) -> list[Path]:
    """The files that `save` writes, if none is in the way."""
    return [check_free(Path(folder, name), overwrite=overwrite) for name in FILES]


def design_level(
    *,
    maximize: Several = (),
    minimize: Several = (),
    target: Targets = (),
    require: Several = (),
    beatable: bool = True,
    measures: Mapping[str, LevelFunction] | None = None,
    generator: Generator | PathLike | None = None,
    segments: int = 1,
    algorithm: str = "auto",
    budget: int = DEFAULT_BUDGET,
    seed: int = 0,
    workers: int | None = None,
    checkpoint: PathLike | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> LevelDesign:
    """Search a generator's latent space for the level that best meets some wishes. With none, it maximizes jumps.

    >>> design_level(require="2 <= enemies <= 3").unmet
    []

    Args:
        maximize, minimize, target, require, beatable, measures: The wishes, as for `playbench.suites.Objective`.
        generator: A Generator or its file. The default is the built-in one.
        segments: The level's length, in segments of 28 columns.
        budget: The most levels to try. With nothing to maximize or minimize, the search ends once it is satisfied.
        workers: Threads. The default is one a core, and the result does not depend on it.
        checkpoint: A file from which the same call resumes after an interruption.
        progress: Called with the number of levels tried and the budget.
    """
    if not (maximize or minimize or target or require):
        maximize = "jumps"
    objective = Objective(
        maximize=maximize, minimize=minimize, target=target, require=require, beatable=beatable, measures=measures
    )
    if not isinstance(generator, Generator):
        generator = Generator.builtin() if generator is None else Generator.load(generator)
    problem = LevelProblem(generator, objective, segments, workers)

    def report(search: optim.Result) -> None:
        if progress:
            progress(search.evaluations, budget)

    search = optim.minimize(
        problem,
        problem.lower,
        problem.upper,
        algorithm=algorithm,
        budget=budget,
        seed=seed,
        target=objective.best_possible,
        population=_POPULATION,
        callback=report,
        checkpoint=checkpoint,
        label=_label(problem),
    )
    values = problem.measure(search.x[np.newaxis])[0]
    reports = [
        WishReport(wish.text, float(value), bool(wish.low <= value <= wish.high))
        for wish, value in zip(objective.wishes, values, strict=False)
    ]
    level = problem.content(search.x)
    return LevelDesign(level, reports, rollout(level, "astar"), search, problem, algorithm)


def _label(problem: LevelProblem) -> str:
    """Tells this search from others, so that it never resumes from one of theirs."""
    code = [
        getattr(own.function, "__code__", None) for own in problem.objective.measures if isinstance(own, OwnMeasure)
    ]
    wishes = "; ".join(wish.text for wish in problem.objective.wishes)
    # Later versions of marshal give the same code different bytes from one call to the next.
    return (
        f"{wishes} ({playbench.__version__}, {problem.generator.sha256[:16]}, {zlib.crc32(marshal.dumps(code, 2)):x})"
    )
