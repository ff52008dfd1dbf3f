"""Players of a batch of games. Training plays thousands at once, and an agent is a batch of one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from playbench.agents.general.mind import Imagination
from playbench.agents.general.thesis.networks import Networks
from playbench.agents.general.thesis.senses import Senses, Sight
from playbench.agents.general.thesis.tally import Tally
from playbench.envs.general.simulator import Floats, Numbers, States, View


class Seats(NamedTuple):
    """For one purpose, the networks, and which of them each game has."""

    networks: Networks
    owners: Numbers

    def __call__(self, games: Numbers, inputs: Floats, strategies: Numbers) -> Floats:
        return self.networks(self.owners[games], inputs, strategies)


class Players(ABC):
    """Methods take the numbers of some running games, and arrays with a row for each of those.

    Args:
        seats: One for each of `PURPOSES`.
        length: Of a strategy.
    """

    PURPOSES: ClassVar[tuple[str, ...]]
    LENGTH: ClassVar[int]  # by default

    def __init__(self, imagination: Imagination, sight: Sight, seats: Sequence[Seats], length: int) -> None:
        self.imagination, self.sight, self.seats, self.length = imagination, sight, seats, length
        self.count = len(seats[0].owners)

    @staticmethod
    @abstractmethod
    def shapes(senses: Senses, actions: int, length: int) -> list[tuple[int, int]]:
        """Each network's inputs and outputs."""

    @abstractmethod
    def choose(self, games: Numbers, states: States, view: View) -> Numbers:
        """The actions, each to be held for the senses' `hold`."""


class Reflexes(Players):
    """Plain NEAT: one network from the state to the action."""

    PURPOSES, LENGTH = ("chooses actions",), 0

    @staticmethod
    def shapes(senses: Senses, actions: int, length: int) -> list[tuple[int, int]]:
        return [(len(senses.inputs), actions)]

    def choose(self, games: Numbers, states: States, view: View) -> Numbers:
        nothing = np.empty((len(games), 1, 0), np.int64)
        return strongest(self.seats[0](games, self.sight.inputs(view.data), nothing), view)


class Strategists(Players):
    """What the two implementations share: a first layer whose strategy the first network judges, and a second."""

    def __init__(self, imagination: Imagination, sight: Sight, seats: Sequence[Seats], length: int) -> None:
        super().__init__(imagination, sight, seats, length)
        self.strategies = np.zeros((self.count, length), np.int64)
        self.places = np.full(self.count, length)  # of the current sub-objective; at the length there is none
        self.goals, self._before = np.zeros(self.count, np.int64), np.zeros(self.count)
        self._begun = self._finished = self._dropped = 0

    @property
    def tally(self) -> Tally:
        return Tally(self._begun, self._finished, self._dropped)

    def choose(self, games: Numbers, states: States, view: View) -> Numbers:
        inputs = self.sight.inputs(view.data)
        self.review(games, view.data)
        self.plan(games, inputs, view)
        self.goals[games] = goals = self.strategies[games, self.places[games]]
        self._before[games] = self.sight.read(goals, view.data)
        return self.act(games, goals, inputs, states, view)

    def review(self, games: Numbers, data: Floats) -> None:
        """Go on to the next sub-objective where the last action has achieved one."""
        goals = self.goals[games]
        achieved = self.sight.achieved(goals, self._before[games], self.sight.read(goals, data))
        advancing = games[achieved & (self.places[games] < self.length)]
        self.places[advancing] += 1
        self._finished += int(np.count_nonzero(self.places[advancing] == self.length))

    def adopt(self, games: Numbers, strategies: Numbers) -> None:
        self._begun += len(games)
        self._dropped += int(np.count_nonzero(self.places[games] < self.length))
        self.strategies[games], self.places[games] = strategies, 0

    def judge(self, games: Numbers, inputs: Floats, strategies: Numbers) -> Floats:
        """Qualities from 0 to 1, by game and strategy."""
        return self.seats[0](games, inputs, strategies).reshape(strategies.shape[:2])

    @abstractmethod
    def plan(self, games: Numbers, inputs: Floats, view: View) -> None:
        """The first layer: `adopt` a strategy, at least where there is none."""

    @abstractmethod
    def act(self, games: Numbers, goals: Numbers, inputs: Floats, states: States, view: View) -> Numbers:
        """The second layer: the actions that serve these sub-objectives."""


def strongest(outputs: Floats, view: View) -> Numbers:
    """The legal action with the highest output."""
    actions: Numbers = np.where(view.legal, outputs[:, 0], -1).argmax(axis=1)
    return actions
