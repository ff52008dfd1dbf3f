"""A level made to order."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from playbench import optim
from playbench.agents import Estimate, Rollout, rollout
from playbench.files import PathLike, writing_all
from playbench.levels import Generator, Level
from playbench.optim.algorithms import Algorithm
from playbench.suites import LevelProblem, Objective
from playbench.suites.measures import LevelFunction
from playbench.suites.own_agents import Agents, identity_of_agents
from playbench.suites.scoring import Several, Targets
from playbench.suites.wishes import Floats
from playbench.workflows import ordering
from playbench.workflows.front import (
    FrontPoint,
    along_front,
    front_files,
    front_of,
    front_table,
    pictured,
    remove_surplus,
    save_front,
)
from playbench.workflows.ordering import Progress, WishReport

LEVEL_FILES = ("level.txt", "level.png", "playthrough.gif", "search.png", "result.json")
# Measures of levels are flat almost everywhere, and pycma's small default population stalls on them.
_POPULATION = 32


@dataclass(frozen=True, eq=False)
class LevelDesign:
    """The best level that a search found.

    Attributes:
        wishes: What each wish's measure came to, and whether that meets it.
        playthrough: A* on the level.
        x: The level's vector.
        front: If one was asked for, the levels that no other beats in every goal. `level` is a compromise among them.
        search: Every vector tried, with its score.
    """

    level: Level
    wishes: list[WishReport]
    playthrough: Rollout = field(repr=False)
    x: Floats = field(repr=False)
    front: list[FrontPoint[Level]] = field(repr=False)
    search: optim.Result = field(repr=False)
    problem: LevelProblem = field(repr=False)
    algorithm: Algorithm = field(repr=False)

    @property
    def unmet(self) -> list[str]:
        """The wishes that the level does not meet."""
        return ordering.unmet(self.wishes)

    def summary(self) -> dict[str, Any]:
        """What result.json holds."""
        return ordering.summary(self.wishes, self.search, self.algorithm) | {
            "beatable": self.playthrough.result.won,
            "generator_sha256": self.problem.generator.sha256,
            "segments": self.problem.segments,
            "x": self.x.tolist(),
            "playthrough": dict(self.playthrough.result),
            "actions": self.playthrough.actions,
            "front": [{"values": point.values, "level": point.content.to_text()} for point in self.front],
        }

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        """Write the level's text and picture, a GIF of A* playing it, a plot of the search, and the summary."""
        # These take half a second to import.
        from playbench.envs.mario.drawing import draw_level, save_gif, save_picture
        from playbench.workflows.search_plot import plot_search

        actions = self.playthrough.actions
        names = [*LEVEL_FILES, *front_files(".txt", len(pictured(self.front)))]
        with writing_all(folder, names, overwrite=overwrite) as (text, picture, gif, plot, summary, *others):
            self.level.save(text)
            save_picture(draw_level(self.level, actions, scale=2), picture)
            save_gif(self.level, actions, gif)
            if self.front:
                save_front(
                    self.front, others, plot, lambda level: draw_level(level, rollout(level).actions), "With A*'s path."
                )
            else:
                plot.write_bytes(plot_search(self.problem, self.search, "level"))
            summary.write_text(json.dumps(self.summary()) + "\n")
        if self.front and overwrite:
            remove_surplus(folder, ".txt", len(others))

    def __str__(self) -> str:
        return f"{self.level}\n{ordering.wish_table(self.wishes)}{front_table(self.front)}"


def design_level(
    *,
    maximize: Several = (),
    minimize: Several = (),
    target: Targets = (),
    require: Several = (),
    beatable: bool = True,
    measures: Mapping[str, LevelFunction] | None = None,
    agents: Agents | None = None,
    episodes: int = 1,
    front: bool = False,
    generator: Generator | PathLike | None = None,
    segments: int = 1,
    algorithm: Algorithm | None = None,
    population: int | None = None,
    budget: int = 4000,
    seed: int = 0,
    workers: int | None = None,
    device: str = "cpu",
    checkpoint: PathLike | None = None,
    progress: Progress | None = None,
) -> LevelDesign:
    """Search a generator's latent space for the level that best meets some wishes. With none, it maximizes jumps.

    >>> design_level(require="2 <= enemies <= 3").unmet
    []

    Args:
        maximize, minimize, target, require, beatable, measures, agents, episodes: As for `playbench.suites.Objective`.
        front: Do not sum the goals, but find how they trade against each other.
        generator: A Generator or its file. The default is the built-in one.
        segments: The level's length, in segments of 28 columns.
        algorithm: As for `playbench.optim.minimize`. The default is "cma", and for a front "mo-cma".
        population: Of each generation. The default is 32 for "cma", and else the algorithm's own.
        budget: The most levels to try. With nothing to maximize or minimize, the search ends once it is satisfied.
        workers: Threads. The default is one a core, and the result does not depend on it.
        device: "cuda" measures each generation on a GPU, which takes a population of thousands to fill.
        checkpoint: A file from which the same call resumes after an interruption.
        progress: Called with the number of levels tried and the budget.
    """
    if not (maximize or minimize or target or require):
        maximize = "jumps"
    objective = Objective(
        maximize=maximize,
        minimize=minimize,
        target=target,
        require=require,
        beatable=beatable,
        measures=measures,
        agents=agents,
        episodes=episodes,
        front=front,
    )
    if not isinstance(generator, Generator):
        generator = Generator.builtin() if generator is None else Generator.load(generator)
    problem = LevelProblem(generator, objective, segments, workers, device=device)
    algorithm = ordering.algorithm_for(objective, algorithm)
    population = _POPULATION if population is None and algorithm == "cma" else population
    identity = f"{generator.sha256} {episodes} {identity_of_agents(objective.measures) if checkpoint else ''}"
    search = ordering.search(problem, identity, algorithm, budget, seed, population, checkpoint, progress)

    x, points = search.x, []
    if front:
        rows, compromise = along_front(search.front)
        x, vectors = search.front_points[compromise], search.front_points[rows]
        points = front_of(objective, [problem.content(vector) for vector in vectors], problem.measure(vectors))
    values = [Estimate(value, 0.0) for value in problem.measure(x[np.newaxis])[0].tolist()]
    level, wishes = problem.content(x), ordering.report_wishes(objective, values)
    return LevelDesign(level, wishes, rollout(level), x, points, search, problem, algorithm)
