"""Generated content as a problem for an optimiser, with a judge's value as the objective."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from playbench.agents.policies.finding import Agent
from playbench.errors import InputError, unknown_name, whole_number
from playbench.files import PathLike
from playbench.levels import Deck, Generator, Level
from playbench.levels.generated import MAX_SEGMENTS
from playbench.levels.grid import playable
from playbench.optim.arrays import Floats
from playbench.suites.vectors import checked_vectors
from playbench.workflows.judges.judge import Judge, make_judge

_GOALS = ("maximize", "minimize")
_CARDS, _CATEGORIES, _LOWEST, _HIGHEST = 32, 4, 1, 100


@dataclass(frozen=True)
class JudgedProblem(ABC):
    """Vector -> content -> the judge's value, or its negative if that is to be maximised."""

    integers: ClassVar[bool] = False
    judge: Judge
    goal: str

    @property
    @abstractmethod
    def lower(self) -> Floats: ...

    @property
    @abstractmethod
    def upper(self) -> Floats: ...

    @property
    @abstractmethod
    def source(self) -> str:
        """What makes the content."""

    @abstractmethod
    def contents(self, vectors: Floats) -> list[Any]: ...

    @property
    def name(self) -> str:
        return f"{self.goal} {self.judge.name}.{self.judge.measure} x{self.judge.episodes} on {self.source}"

    def __call__(self, x: ArrayLike) -> float:
        return float(self.evaluate(checked_vectors(x, len(self.lower), dimensions=1)[np.newaxis])[0])

    def evaluate(self, X: ArrayLike) -> Floats:
        values: Floats = self.judge.values(self.contents(checked_vectors(X, len(self.lower), dimensions=2)))[0]
        return -values if self.goal == "maximize" else values

    def content(self, x: ArrayLike) -> Any:
        return self.contents(checked_vectors(x, len(self.lower), dimensions=1)[np.newaxis])[0]

    def drawn(self, count: int, rng: np.random.Generator) -> Floats:
        """Uniform vectors."""
        vectors = rng.uniform(self.lower, self.upper + self.integers, (count, len(self.lower)))
        return np.floor(vectors) if self.integers else vectors


@dataclass(frozen=True)
class JudgedLevels(JudgedProblem):
    generator: Generator
    segments: int

    @property
    def directions(self) -> int:
        return self.generator.latent_size

    @property
    def lower(self) -> Floats:
        return -self.upper

    @property
    def upper(self) -> Floats:
        return np.ones(self.segments * self.generator.latent_size)

    @property
    def source(self) -> str:
        return f"generator {self.generator.sha256[:12]} x{self.segments}"

    def contents(self, vectors: Floats) -> list[Level]:
        return list(map(Level, playable(self.generator.decode(vectors))))


class JudgedDecks(JudgedProblem):
    integers = True
    source = f"decks of {_CARDS} x {_CATEGORIES}"

    @property
    def lower(self) -> Floats:
        return np.full(_CARDS * _CATEGORIES, _LOWEST, float)

    @property
    def upper(self) -> Floats:
        return np.full(_CARDS * _CATEGORIES, _HIGHEST, float)

    def contents(self, vectors: Floats) -> list[Deck]:
        return [Deck(cards, bounds=(_LOWEST, _HIGHEST)) for cards in vectors.reshape(-1, _CARDS, _CATEGORIES)]


def judged_by(
    agent: Agent,
    measure: str | None = None,
    *,
    goal: str | None = None,
    game: str = "mario",
    generator: Generator | PathLike | None = None,
    segments: int = 1,
    episodes: int | None = None,
    workers: int | None = None,
) -> JudgedProblem:
    """The problem of optimising generated content for one agent. The arguments are those of `compare_judges`."""
    judge = make_judge(game, agent, measure, episodes, workers)
    goal = judge.usual_goal if goal is None else goal
    if goal not in _GOALS:
        raise unknown_name("goal", goal, _GOALS)
    if game == "toptrumps":
        if generator is not None or segments != 1:
            raise InputError("a generator and segments are for levels, not for decks")
        return JudgedDecks(judge, goal)
    if not isinstance(generator, Generator):
        generator = Generator.builtin() if generator is None else Generator.load(generator)
    return JudgedLevels(judge, goal, generator, whole_number("segments", segments, 1, MAX_SEGMENTS))
