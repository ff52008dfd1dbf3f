"""Why the thesis's second implementation falls short: one change at a time.

Run this file by itself: `oracles` takes half a minute, and `trainings` six. Each row is the mean of 10,000 games.
"""

import sys
from dataclasses import replace

import numpy as np

from playbench.agents.estimates import Interval
from playbench.agents.general import Imagination
from playbench.agents.general.roster import trained_for
from playbench.agents.general.thesis import DESIGNS, train
from playbench.agents.general.thesis.networks import Network, Node
from playbench.agents.general.thesis.second import Second
from playbench.agents.general.thesis.training import play_batch
from playbench.envs.cards import Cards
from playbench.envs.motif import Motif
from playbench.envs.motif.rules import CELLS
from playbench.workflows.rerunning.exact import CardValues
from playbench.workflows.rerunning.job import GENERATIONS

GAMES = 10_000


class Oracle(Second):
    """`qualities(data)`, by game and sub-objective, stands in the network's place."""

    def plan(self, games, inputs, view):
        self._qualities = self.qualities(view.data)
        super().plan(games, inputs, view)

    def judge(self, games, inputs, strategies):
        return np.take_along_axis(self._qualities, strategies[:, :, 0], axis=1)


class MotifOracle(Oracle):
    def qualities(self, data):
        return 1.0 * (data[:, :CELLS] != data[:, CELLS : 2 * CELLS])


def worths_of_directions(gain, cards):
    """To gain or to heal: the action layer takes any card that does so. Where none does, any at all."""
    gaining, healing = [worth for card, worth in cards if card > 0], [worth for card, worth in cards if card < 0]
    return [sum(own) / len(own) for own in (gaining or healing, healing or gaining)]


class CardsOracle(Oracle):
    """The best play that directions can express. It needs only those of life, which every card changes."""

    values = CardValues(lambda gain, cards: max(worths_of_directions(gain, cards)))

    def qualities(self, data):
        states, rows = np.unique(data.astype(int), axis=0, return_inverse=True)
        goals, qualities = self.sight.senses.goals, []
        for gain, life, *shown, turn in states.tolist():
            cards = [(card, self.values.after(turn, life, gain, card)) for card in shown[::2]]
            worths = self.worths(gain, life, cards)
            qualities.append([worths.get((goal.order, goal.target), -1) if goal.column == 1 else -1 for goal in goals])
        return (np.array(qualities)[rows] + 1) / 22

    def worths(self, gain, life, cards):
        gaining, healing = worths_of_directions(gain, cards)
        signs = {card > 0 for card, _ in cards}
        return {
            ("decrease", None): gaining if True in signs else -1,
            ("increase", None): healing if False in signs else -1,
        }


class CardsOracleOfTargets(CardsOracle):
    values = CardValues()

    def worths(self, gain, life, cards):
        return {("equal", life - card): worth for card, worth in cards}


def with_design(agent, design, **settings):
    DESIGNS["changed"] = type("Changed", (design,), settings)
    return replace(agent, agent="changed")


def built_for_motif(agent):
    """Each hidden node fires for one cell's sub-objective, if its target is on and the cell is off."""
    state, inputs = len(agent.senses.inputs), agent.networks[0].inputs
    nodes = []
    for cell in range(CELLS):
        columns, weights = (cell, CELLS + cell), (-20, 20)
        senses = [agent.senses.inputs[column] for column in columns]
        bias = sum(weight * each.mean for weight, each in zip(weights, senses, strict=True)) - 30
        scaled = [weight * each.spread for weight, each in zip(weights, senses, strict=True)]
        nodes.append(Node(bias, [*columns, state + cell], [*scaled, 20]))
    output = Node(0, list(range(inputs, inputs + CELLS)), [1] * CELLS)
    return replace(agent, networks=[Network(inputs, 1, [*nodes, output])])


def without_hidden_nodes(agent):
    """Such a network only ever ranks the sub-objectives in one order. Here is one with each of them first."""
    inputs = agent.networks[0].inputs
    for favourite in range(len(agent.senses.inputs), inputs):
        yield replace(agent, networks=[Network(inputs, 1, [Node(0, [favourite], [1])])])


def score_of(game, agent):
    rng = np.random.default_rng(1)
    seats = [each._replace(owners=np.zeros(GAMES, np.int64)) for each in agent.seats]
    scores = play_batch(agent, Imagination(game, game.budget, rng), seats, rng.bit_generator.random_raw(GAMES))
    return Interval.of(scores[:, np.newaxis])


def show(game, change, *agents):
    score = max(score_of(game, agent) for agent in agents)
    print(f"| {game.name} | {change} | {score.mean:.2f} ± {score.high - score.mean:.2f} |", flush=True)


def oracles():
    for game, oracle in (Motif(), MotifOracle), (Cards(), CardsOracle):
        shipped = trained_for("thesis-second", game)
        show(game, "None", shipped)
        show(game, "The best network without hidden nodes", *without_hidden_nodes(shipped))
        show(game, "No reward of 0.5", with_design(shipped, Second, IN_SIMULATION=0))
        show(game, "Playouts of one action", with_design(shipped, Second, DEPTH=1))
        show(game, "An oracle", with_design(shipped, oracle))
        show(game, "An oracle, and no reward of 0.5", with_design(shipped, oracle, IN_SIMULATION=0))
        show(game, "An oracle, and playouts of one action", with_design(shipped, oracle, DEPTH=1))
    show(Motif(), "A network built to order", built_for_motif(trained_for("thesis-second", Motif())))
    aiming = train(Cards(), generations=1, targets=True)
    show(Cards(), "An oracle, and targets", with_design(aiming, CardsOracleOfTargets))
    print(f"The best that directions can express on Cards: {CardsOracle.values.at_start():.4f}")


def trainings():
    for game in Motif(), Cards():
        show(game, "Trained with targets", train(game, generations=GENERATIONS, targets=True))
        show(game, "Trained from seed 1", train(game, generations=GENERATIONS, seed=1))
    show(Motif(), "Trained three times as long", train(Motif(), generations=3 * GENERATIONS))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("oracles", "trainings"):
        {"oracles": oracles, "trainings": trainings}[part]()
