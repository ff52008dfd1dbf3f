"""The first implementation: a genetic algorithm and two networks (Vallade, section 4.2.3)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from playbench.agents.general.mind import Imagination
from playbench.agents.general.thesis.breeding import breed
from playbench.agents.general.thesis.players import Seats, Strategists, strongest
from playbench.agents.general.thesis.senses import Senses, Sight
from playbench.envs.general.simulator import Floats, Numbers, States, View

_POPULATION, _MAX_GENERATIONS = 20, 100
_PATIENCE, _IMPROVEMENT = 10, 0.01  # the improvement criterion
_MAX_BACKLOG = 32  # moves


class First(Strategists):
    """A strategy is never dropped. Meanwhile the population is improved for each state that comes.

    Until a strategy is wanted that changes no action, so a batch puts the work off, and most games end first.
    """

    PURPOSES, LENGTH = ("judges strategies", "chooses actions"), 10

    def __init__(self, imagination: Imagination, sight: Sight, seats: Sequence[Seats], length: int) -> None:
        super().__init__(imagination, sight, seats, length)
        self._populations = imagination.rng.integers(len(sight.senses.goals), size=(self.count, _POPULATION, length))
        self._qualities = np.zeros((self.count, _POPULATION))
        self._streams = imagination.rng.bit_generator.random_raw(self.count)
        self._backlog: list[tuple[Numbers, Floats, NDArray[np.bool_]]] = []

    @staticmethod
    def shapes(senses: Senses, actions: int, length: int) -> list[tuple[int, int]]:
        state, goals = len(senses.inputs), len(senses.goals)
        return [(state + length * goals, 1), (state + goals, actions)]

    def plan(self, games: Numbers, inputs: Floats, view: View) -> None:
        self._backlog.append((games, inputs, self.sight.available(view.data)))
        idle = games[self.places[games] == self.length]
        if len(idle) or self.count == 1 or len(self._backlog) == _MAX_BACKLOG:
            while self._backlog:
                self._improve(*self._backlog.pop(0))
            self.adopt(idle, self._populations[idle, self._qualities[idle].argmax(axis=1)])

    def act(self, games: Numbers, goals: Numbers, inputs: Floats, states: States, view: View) -> Numbers:
        return strongest(self.seats[1](games, inputs, goals.reshape(-1, 1, 1)), view)

    def _improve(self, games: Numbers, inputs: Floats, available: NDArray[np.bool_]) -> None:
        members = self._populations[games]
        qualities = self.judge(games, inputs, members)
        bests = np.empty((_MAX_GENERATIONS + 1, self.count))
        bests[0, games] = qualities.max(axis=1)
        for generation in range(1, _MAX_GENERATIONS + 1):
            parents, members = members, np.empty_like(members)
            breed(parents, qualities, available, self._streams, games, members)
            qualities = self.judge(games, inputs, members)
            bests[generation, games] = best = qualities.max(axis=1)
            if generation >= _PATIENCE:
                self._populations[games], self._qualities[games] = members, qualities
                going = best >= (1 + _IMPROVEMENT) * bests[generation - _PATIENCE, games]
                if not going.any():
                    return
                games, inputs, available = games[going], inputs[going], available[going]
                members, qualities = members[going], qualities[going]
