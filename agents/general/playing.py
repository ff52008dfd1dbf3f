"""Games played through the general interface."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playbench.agents.general.mind import Agent, Imagination, Move
from playbench.envs.general.simulator import MAX_BUDGET, Simulator, States, Status, View
from playbench.errors import ObjectiveError, checked_seed, whole_number

_FIRST = np.zeros(1, np.int64)


class Turn(NamedTuple):
    """A move, and the real game after it. The next turn changes `state` in place."""

    move: Move
    state: States
    view: View
    simulated: int  # steps
    seconds: float


@dataclass(frozen=True)
class Playthrough:
    """A whole game of a general agent.

    Attributes:
        score, status: At the end.
        simulated, seconds: For each move, the steps that the agent simulated and the time that it took.
    """

    score: float
    status: Status
    moves: list[Move]
    simulated: list[int]
    seconds: list[float]

    @property
    def actions(self) -> list[int]:
        """Each move's action."""
        return [move.action for move in self.moves]

    def story(self) -> str:
        """A line for each change of sub-objective and each emergency."""
        aims = [move.aim for move in self.moves]
        lines = [f"{step + 1:>6}  {aim}" for step, aim in enumerate(aims) if not step or aim != aims[step - 1]]
        return "\n".join([*lines, f"{len(aims):>6}  {self.status.name.lower()}, with a score of {self.score:g}"])


def start_of(simulator: Simulator, seed: int = 0, episode: int = 0) -> States:
    """The game that every agent gets with these numbers."""
    return simulator.start(_chance(seed, episode, 0).generate_state(1, np.uint64).astype(np.uint64))


def turns(
    simulator: Simulator, agent: Agent, state: States, *, seed: int = 0, episode: int = 0, budget: int | None = None
) -> Iterator[Turn]:
    """Play the game in `state` to its end. The agent gets only copies, with chance that is not the game's."""
    budget = simulator.budget if budget is None else whole_number("budget", budget, 1, MAX_BUDGET)
    imagination = Imagination(simulator, budget, np.random.default_rng(_chance(seed, episode, 1)))
    mind, view = agent(imagination), simulator.view(state)
    while not view.status[0]:
        imagination.refill()
        start = time.perf_counter()
        move = mind.move(imagination.copy(state, _FIRST))
        seconds = time.perf_counter() - start
        if not simulator.step(state, np.array([move.action], np.int64))[0]:
            raise ObjectiveError(f"the agent chose the action {move.action!r}, which is not legal")
        view = simulator.view(state)
        yield Turn(move, state, view, budget - imagination.left, seconds)


def play_out(
    simulator: Simulator, agent: Agent, *, seed: int = 0, episode: int = 0, budget: int | None = None
) -> Playthrough:
    state = start_of(simulator, seed, episode)
    played = [
        (turn.move, turn.simulated, turn.seconds)
        for turn in turns(simulator, agent, state, seed=seed, episode=episode, budget=budget)
    ]
    moves, simulated, seconds = map(list, zip(*played, strict=True)) if played else ([], [], [])
    end = simulator.view(state)
    return Playthrough(float(end.scores[0]), Status(end.status[0]), moves, simulated, seconds)


def _chance(seed: int, episode: int, use: int) -> np.random.SeedSequence:
    return np.random.SeedSequence(checked_seed(seed), spawn_key=(checked_seed(episode, "episode"), use))
