"""A level made to order."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from playbench.agents import Estimate, Rollout, rollout
from playbench.files import PathLike
from playbench.levels import Generator, Level
from playbench.optim.algorithms import Algorithm
from playbench.optim.arrays import Floats
from playbench.progress import Progress
from playbench.suites import LevelProblem, Objective
from playbench.suites.measures import LevelFunction
from playbench.suites.own_agents import Agents
from playbench.suites.scoring import Several, Targets
from playbench.workflows import ordering
from playbench.workflows.front import along_front, front_of

# Measures of levels are flat almost everywhere, and pycma's small default population stalls on them.
_POPULATION = 32


@dataclass(frozen=True, eq=False, kw_only=True)
class LevelDesign(ordering.Design[Level]):
    """The best level that a search found.

    Attributes:
        wishes: What each wish's measure came to, and whether that meets it.
        playthrough: A* on the level.
        x: The level's vector.
        front: If one was asked for, the levels that no other beats in every goal, each a `content` with its `values`.
            `level` is a compromise among them.
        search: Every vector tried, with its score.
    """

    _NOUN = "level"
    _FILES = ("level.txt", "level.png", "playthrough.gif")
    _CAPTION = "With A*'s path."

    level: Level
    playthrough: Rollout = field(repr=False)
    x: Floats = field(repr=False)
    problem: LevelProblem = field(repr=False)

    def __str__(self) -> str:
        return f"{self.level}\n{super().__str__()}"

    def _facts(self) -> dict[str, Any]:
        return {
            "beatable": self.playthrough.result.won,
            "generator_sha256": self.problem.generator.sha256,
            "segments": self.problem.segments,
            "x": self.x.tolist(),
            "playthrough": dict(self.playthrough.result),
            "actions": self.playthrough.actions,
            "front": [{"values": point.values, "level": point.content.to_text()} for point in self.front],
        }

    def _save_content(self, *paths: Path) -> None:
        from playbench.envs.mario.drawing import draw_level, save_gif, save_picture

        text, picture, gif = paths
        self.level.save(text)
        save_picture(draw_level(self.level, self.playthrough.actions, scale=2), picture)
        save_gif(self.level, self.playthrough.actions, gif)

    def _picture(self, content: Level) -> Any:
        from playbench.envs.mario.drawing import draw_level

        return draw_level(content, rollout(content).actions)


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
    progress: Progress = False,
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
        progress: True for a bar on a terminal, or a function of the levels tried and the budget.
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
    identity = f"{generator.sha256} {episodes}"
    search = ordering.search(problem, identity, algorithm, population, budget, seed, checkpoint, progress)

    x, points = search.x, []
    if front:
        rows, compromise = along_front(search.front)
        x, vectors = search.front_points[compromise], search.front_points[rows]
        points = front_of(objective, [problem.content(vector) for vector in vectors], problem.measure(vectors))
    values = [Estimate(value, 0.0) for value in problem.measure(x[np.newaxis])[0].tolist()]
    level = problem.content(x)
    return LevelDesign(
        level=level,
        wishes=ordering.report_wishes(objective, values),
        playthrough=rollout(level),
        x=x,
        front=points,
        search=search,
        problem=problem,
        algorithm=algorithm,
    )
