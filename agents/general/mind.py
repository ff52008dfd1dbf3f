"""What a general agent is, and the metered rules on which it plans."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from playbench.envs.general.simulator import Numbers, Simulator, States, View
from playbench.errors import InputError

EMERGENCY = "emergency"


class Move(NamedTuple):
    """An action's index, the sub-objective that it serves in words, and whether it only flees from death."""

    action: int
    goal: str | None = None
    emergency: bool = False

    @property
    def aim(self) -> str:
        return EMERGENCY if self.emergency else self.goal or "no sub-objective"


class Mind(Protocol):
    """An agent within one game."""

    def move(self, state: States) -> Move:
        """`state` holds one copy of the running game, whose chance to come and hidden parts are not the real ones."""


class Imagination:
    """An agent's access to the rules. It counts the steps that are simulated, and draws all the agent's chance.

    Attributes:
        budget: The steps that may be simulated for each move.
        spent: All that were simulated.
    """

    def __init__(self, simulator: Simulator, budget: int, rng: np.random.Generator) -> None:
        self.simulator, self.budget, self.rng = simulator, budget, rng
        self.spent, self._limit = 0, budget

    @property
    def left(self) -> int:
        """The steps not yet spent on this move."""
        return self._limit - self.spent

    def refill(self) -> None:
        """Begin another move."""
        self._limit = self.spent + self.budget

    def require(self, hold: int) -> None:
        """Refuse a budget that cannot try each action, held for so many steps, twice."""
        if self.budget < (least := 2 * hold * len(self.simulator.actions)):
            raise InputError(
                f"on {self.simulator.name} this agent needs a budget of {least:,} steps, not {self.budget:,}"
            )

    def copy(self, states: States, rows: Numbers) -> States:
        """A copy of each of these rows, with chance of its own."""
        return self.simulator.copy(states, rows, self.rng.bit_generator.random_raw(len(rows)))

    def step(self, states: States, actions: Numbers, hold: int = 1) -> Numbers:
        """Play each copy's action `hold` times in place, and return how often each was played."""
        played = self.simulator.step(states, actions, hold)
        self.spent += int(np.add.reduce(played))
        return played

    def view(self, states: States) -> View:
        """What the player sees of each copy. It costs no steps."""
        return self.simulator.view(states)


# It is called at the start of each game.
Agent = Callable[[Imagination], Mind]


def any_legal(legal: NDArray[np.bool_], rng: np.random.Generator) -> Numbers:
    """A legal action for each row, at random."""
    actions: Numbers = (rng.random(legal.shape) + legal).argmax(axis=1)
    return actions
