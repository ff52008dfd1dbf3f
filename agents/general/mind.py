"""What a general agent is, and the metered rules on which it plans."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from playbench.envs.general.simulator import Numbers, Simulator, States, View


class Move(NamedTuple):
    action: int
    goal: str | None = None  # the sub-objective that it serves, in words
    emergency: bool = False


class Mind(Protocol):
    """An agent within one game."""

    def move(self, state: States) -> Move:
        """`state` holds one copy of the running game, whose chance to come and hidden parts are not the real ones."""


class Imagination:
    """An agent's access to the rules. It counts the steps that are simulated, and draws all the agent's chance.

    Attributes:
        budget: The steps that may be simulated for each move.
        left: Those not yet spent on this move.
    """

    def __init__(self, simulator: Simulator, budget: int, rng: np.random.Generator) -> None:
        self.simulator, self.budget, self.rng = simulator, budget, rng
        self.left = budget

    def copy(self, states: States, rows: Numbers) -> States:
        return self.simulator.copy(states, rows, self.rng.bit_generator.random_raw(len(rows)))

    def step(self, states: States, actions: Numbers, hold: int = 1) -> Numbers:
        played = self.simulator.step(states, actions, hold)
        self.left -= int(np.add.reduce(played))
        return played

    def view(self, states: States) -> View:
        return self.simulator.view(states)


# It is called at the start of each game.
Agent = Callable[[Imagination], Mind]


def any_legal(legal: NDArray[np.bool_], rng: np.random.Generator) -> Numbers:
    """A legal action for each row, at random."""
    actions: Numbers = (rng.random(legal.shape) + legal).argmax(axis=1)
    return actions
