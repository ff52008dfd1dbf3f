"""One seat of TopTrumps through the general interface."""

import numpy as np

from playbench.chance import STRIDE, below, scramble
from playbench.envs.general.compiled import one_for_each
from playbench.envs.general.simulator import Numbers, Seeds, Simulator, States, Status, View, objects
from playbench.envs.toptrumps.batch import Batch, checked, prepare
from playbench.envs.toptrumps.lookahead import list_hidden
from playbench.envs.toptrumps.rules import Rules, Setup
from playbench.envs.toptrumps.seats import seats_of
from playbench.envs.toptrumps.stepping import DEAL, RUNNING, WAIT, Tables
from playbench.envs.toptrumps.table import Cards, Table, place_in_pile, u64
from playbench.kernels import Bare, kernel, unnamed
from playbench.levels.deck import Deck


class TopTrumps(Simulator):
    """The first seat, against built-in players. A step is a choice, and all the tricks until the next one.

    The score is the tricks won, or the cards held if cards are kept. The data are those of the Gymnasium environment.
    """

    name, budget = "toptrumps", 300

    def __init__(self, deck: Deck, rules: Rules | None = None, opponent: str = "p4") -> None:
        deck, rules = checked(deck, rules)
        self._batch = Batch(*prepare(deck, rules), seats_of([None] + [opponent] * (rules.players - 1)), 0)
        self.actions = tuple(deck.categories)
        self.data = (
            *objects("value", len(self.actions), share="number"),
            *objects("rank", len(self.actions), share="number"),
            *objects("player", 1, score="number"),
            *objects("opponent", rules.players - 1, score="number"),
            *objects("game", 1, pot="number", tricks="number"),
        )
        self._layout = np.dtype(
            [(name, part.dtype, part.shape[1:]) for name, part in self._batch.tables._asdict().items()]
        )

    def start(self, seeds: Seeds) -> States:
        states = np.zeros(len(seeds), self._layout)
        states["streams"] = seeds
        self._play(states, np.full(len(seeds), DEAL))
        return states

    def copy(self, states: States, rows: Numbers, seeds: Seeds) -> States:
        tables, setup = _tables(states[rows]), self._batch.setup
        tables.streams[:] = seeds
        _redraw(unnamed(tables, setup), np.empty(setup.cards, np.uint16))
        return _stored(tables, np.empty(len(rows), self._layout))

    def step(self, states: States, actions: Numbers, hold: int = 1) -> Numbers:
        played = np.zeros(one_for_each(states, actions), np.int64)
        for _ in range(hold):
            moving = (states["winners"] == RUNNING) & (actions >= 0) & (actions < len(self.actions))
            self._play(states, np.where(moving, actions, WAIT))
            played += moving
        return played

    def view(self, states: States) -> View:
        batch, count = self._batch.at(_tables(states)), len(states)
        seen = np.empty((count, batch.observation_size), np.float32)
        batch.observe(np.zeros(count, np.int64), seen)
        status = np.select(
            [states["winners"] == RUNNING, states["winners"] == 0], [Status.RUNNING, Status.WON], Status.OVER
        )
        scores = states["games"]["scores"][:, 0].astype(float)
        return View(
            seen[:, :-1].astype(float), np.ones((count, len(self.actions)), bool), scores, status.astype(np.uint8)
        )

    def states_of(self, batch: Batch) -> States:
        """A copy of a batch's games, in each of which the first seat is to choose."""
        return _stored(batch.tables, np.empty(len(batch.tables.games), self._layout))

    def _play(self, states: States, actions: Numbers) -> None:
        batch = self._batch.at(_tables(states))
        batch.play(actions)
        _stored(batch.tables, states)


def _tables(states: States) -> Tables:
    return Tables._make(states[name].copy() for name in Tables._fields)


def _stored(tables: Tables, states: States) -> States:
    for name, part in tables._asdict().items():
        states[name] = part
    return states


@kernel
def _redraw(bare: Bare, hidden: Cards) -> None:
    """Deal anew all that the first seat has not seen, from each game's stream."""
    tables, setup = Tables(*bare[0]), Setup(*bare[1])
    for index in range(len(tables.games)):
        if tables.winners[index] != RUNNING:
            continue
        table, chance = Table(tables.games[index], tables.piles[index], tables.sets[index]), tables.streams[index]
        table.game.luck, table.game.whim = scramble(chance), scramble(chance - STRIDE)
        left = list_hidden(table, setup, 0, hidden)
        # The seat's own top card would come first, and is known.
        for turn in range(1, (setup.cards // setup.players - table.game.tricks) * setup.players):
            drawn = below(chance + u64(turn) * STRIDE, left)
            table.piles[place_in_pile(table.game, setup, turn % setup.players, turn // setup.players)] = hidden[drawn]
            left -= 1
            hidden[drawn] = hidden[left]
