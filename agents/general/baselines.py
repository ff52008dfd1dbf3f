"""The agent that plays at random."""

from playbench.agents.general.mind import Imagination, Move, any_legal
from playbench.envs.general.simulator import States


class RandomMind:
    def __init__(self, imagination: Imagination) -> None:
        self._imagination = imagination

    def move(self, state: States) -> Move:
        return Move(int(any_legal(self._imagination.view(state).legal, self._imagination.rng)[0]))
