"""An agent and a measure, which together give content a value."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from playbench.agents.mario.following import BATCH_SIZE
from playbench.agents.playing import AGENTS, CHANCY
from playbench.agents.policies.finding import Agent, find_agent
from playbench.agents.policies.policy import Policy
from playbench.envs.toptrumps.seats import PLAYERS
from playbench.errors import InputError, unknown_name, whole_number
from playbench.levels import Deck, Level
from playbench.optim.arrays import Floats
from playbench.parallel import spread, worker_count
from playbench.suites.deck_measures import PLAY_FIGURES, deck_names, estimates
from playbench.suites.measures import MAX_EPISODES
from playbench.suites.names import spelling
from playbench.suites.play_measures import PLAY_MEASURES, SUITE_PLAY_MEASURES
from playbench.suites.sample import Repeated, Sample

MAX_GAMES = 100_000
_MINIMISED = (*SUITE_PLAY_MEASURES, "F1", "F2")
_CHANCY_EPISODES, _GAMES = 10, 500
_EPISODES_A_CHUNK = 32  # Ctrl-C waits for the chunks under way


@dataclass(frozen=True)
class Judge(ABC):
    """`episodes` is how often it plays each piece of content. The value is their mean."""

    noun: ClassVar[str]
    agent: str | Policy
    measure: str
    episodes: int
    workers: int

    @property
    def name(self) -> str:
        return self.agent if isinstance(self.agent, str) else self.agent.name

    @property
    def usual_goal(self) -> str:
        return "minimize" if self.measure in _MINIMISED else "maximize"

    @abstractmethod
    def values(self, contents: Sequence[Any], plays: int = 1) -> Floats:
        """(plays, contents) values. Each play has episodes of its own, and the first are those of an objective."""

    def _spread(self, function: Any, jobs: Sequence[Any]) -> list[Any]:
        return spread(function, jobs, 1 if isinstance(self.agent, Policy) else self.workers)


class LevelJudge(Judge):
    noun = "level"

    def values(self, contents: Sequence[Level], plays: int = 1) -> Floats:
        alike = defaultdict(list)
        for index, level in enumerate(contents):
            alike[level.symbols.shape, segments_of(level)].append(index)
        size = max(min(_EPISODES_A_CHUNK // (plays * self.episodes), math.ceil(len(contents) / self.workers)), 1)
        size = BATCH_SIZE if isinstance(self.agent, Policy) else size
        values = np.empty((plays, len(contents)))

        def judge(rows: list[int]) -> None:
            sample = Sample(np.array([contents[row].symbols for row in rows]))
            played = PLAY_MEASURES[self.measure](sample, Repeated(self.agent, plays * self.episodes))
            values[:, rows] = played.reshape(len(rows), plays, self.episodes).mean(axis=2).T

        self._spread(judge, [rows[at : at + size] for rows in alike.values() for at in range(0, len(rows), size)])
        return values


class DeckJudge(Judge):
    """The agent takes p4's place against p0."""

    noun = "deck"

    def values(self, contents: Sequence[Deck], plays: int = 1) -> Floats:
        measure = deck_names({"judge": self.agent}).find(f"judge.{self.measure}")

        def judge(deck: Deck) -> list[float]:
            return [estimates(deck, [measure], None, self.episodes, seed, workers=1)[0].mean for seed in range(plays)]

        return np.array(self._spread(judge, contents)).T


def segments_of(level: Level) -> int:
    """They decide the time that the GBEA's measures allow."""
    return Sample(level.symbols[np.newaxis]).segments


def make_judge(game: str, agent: Agent, measure: str | None, episodes: int | None, workers: int | None) -> Judge:
    workers = worker_count(workers)
    if game == "toptrumps":
        games = whole_number("episodes", _GAMES if episodes is None else episodes, 1, MAX_GAMES)
        return DeckJudge(find_agent(agent, PLAYERS), _measure(measure or "skill", list(PLAY_FIGURES)), games, workers)
    if game != "mario":
        raise unknown_name("game", game, ("mario", "toptrumps"))
    if isinstance(agent, str) and agent in PLAYERS and agent not in AGENTS:
        raise InputError(f"{agent} plays TopTrumps: give decks, or --game toptrumps (in Python, game=)")
    found = find_agent(agent, AGENTS)
    chancy = found in CHANCY if isinstance(found, str) else not found.deterministic
    episodes = (_CHANCY_EPISODES if chancy else 1) if episodes is None else episodes
    episodes = whole_number("episodes", episodes, 1, MAX_EPISODES)
    return LevelJudge(found, _measure(measure or "jumps", list(PLAY_MEASURES)), episodes, workers)


def _measure(name: str, known: list[str]) -> str:
    if found := next((it for it in known if spelling(it) == spelling(str(name))), None):
        return found
    raise unknown_name("measure of a playthrough", name, known)
