"""The second implementation: UCT over sub-objectives, judged by a network, and over actions (Vallade, 4.3.2)."""

import numpy as np

from playbench.agents.general.mind import any_legal
from playbench.agents.general.thesis.players import Strategists
from playbench.agents.general.thesis.senses import Senses
from playbench.agents.general.thesis.uct import Forest
from playbench.envs.general.simulator import Floats, Numbers, States, View


class Second(Strategists):
    PURPOSES, LENGTH = ("judges strategies",), 1
    WAVES = 6  # of each search; a wave has a playout for each choice
    DEPTH = 10  # pushes of a playout, at most
    IN_TREE, IN_SIMULATION = 1.0, 0.5  # the rewards for achieving the sub-objective there

    @staticmethod
    def shapes(senses: Senses, actions: int, length: int) -> list[tuple[int, int]]:
        return [(len(senses.inputs) + length * len(senses.goals), 1)]

    def plan(self, games: Numbers, inputs: Floats, view: View) -> None:
        """Figure 27: a better strategy replaces what remains of the current one."""
        rng, length, rows = self.imagination.rng, self.length, np.arange(len(games))
        available = self.sight.available(view.data)
        width = available.shape[1]
        waves = 1 if length == 1 else self.WAVES  # one wave tries every strategy of one sub-objective
        forest, playouts = Forest(len(games), width, waves, rng), np.arange(len(games) * width)
        legal = available.repeat(width, axis=0)
        best, most = np.empty((len(games), length), np.int64), np.full(len(games), -np.inf)
        for _ in range(waves):
            tried = np.column_stack([forest.choose(playouts, legal) for _ in range(length)]).reshape(-1, width, length)
            qualities = self.judge(games, inputs, tried)
            forest.reward(qualities.ravel())
            leaders = qualities.argmax(axis=1)
            better = qualities[rows, leaders] > most
            best[better], most[better] = tried[rows, leaders][better], qualities[rows, leaders][better]

        # What remains is filled up at random, as any strategy that is too short for the network.
        places = self.places[games]
        padded = np.column_stack([self.strategies[games], *(any_legal(available, rng) for _ in range(length))])
        remains = padded[rows[:, np.newaxis], places[:, np.newaxis] + np.arange(length)]
        is_kept = (places < length) & available[rows, remains[:, 0]]
        is_kept &= self.judge(games, inputs, remains.reshape(-1, 1, length))[:, 0] >= most
        self.adopt(games[~is_kept], best[~is_kept])

    def act(self, games: Numbers, goals: Numbers, inputs: Floats, states: States, view: View) -> Numbers:
        """The most rewarded first action; among equals, any."""
        imagination, hold, width = self.imagination, self.sight.senses.hold, view.legal.shape[1]
        imagination.require(hold)
        pushes = imagination.budget // (hold * width)
        waves = min(self.WAVES, pushes // 2)
        forest, rows = Forest(len(games), width, waves, imagination.rng), np.arange(len(games)).repeat(width)
        start = np.arange(len(rows)), goals[rows], self.sight.read(goals, view.data)[rows], view.legal[rows]
        for _ in range(waves):
            copies, rewards = imagination.copy(states, rows), np.zeros(len(rows))
            playouts, aims, before, legal = start
            for _ in range(min(self.DEPTH, pushes // waves)):
                prizes = np.where(forest.inside[playouts], self.IN_TREE, self.IN_SIMULATION)
                imagination.step(copies, forest.choose(playouts, legal), hold)
                seen = imagination.view(copies)
                after = self.sight.read(aims, seen.data)
                achieved = self.sight.achieved(aims, before, after)
                rewards[playouts] = prizes * achieved
                if not len(going := (~achieved & (seen.status == 0)).nonzero()[0]):
                    break
                playouts, aims, before = playouts[going], aims[going], after[going]
                copies, legal = copies.take(going, axis=0), seen.legal.take(going, axis=0)
            forest.reward(rewards)
        totals = forest.totals()
        return any_legal(totals == totals.max(axis=1, keepdims=True), imagination.rng)
