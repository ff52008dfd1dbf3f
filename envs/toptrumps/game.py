"""One game of TopTrumps, a trick at a time."""

from __future__ import annotations

from typing import Any, NamedTuple, cast

import numpy as np

from playbench.chance import stream_of
from playbench.envs.toptrumps.batch import Batch, prepare
from playbench.envs.toptrumps.rules import Rules
from playbench.envs.toptrumps.seats import seats_of
from playbench.envs.toptrumps.stepping import DEAL, RUNNING, WAIT, Observations
from playbench.envs.toptrumps.table import NO_CARD, NOBODY, Header
from playbench.errors import InputError, whole_number
from playbench.levels.deck import Deck


class Trick(NamedTuple):
    """A trick that has been played."""

    chooser: int
    category: int
    cards: list[int | None]  # by seat; None for a player who is out
    taker: int | None  # None if it went to the pot


class Game:
    """A shuffled and dealt game. Seats, cards and categories count from 0.

    >>> game = Game(Deck([[1, 9], [2, 8], [3, 7], [4, 6]]), seed=1)
    >>> while not game.over:
    ...     trick = game.step("p4" if game.chooser == 0 else 1)
    >>> sum(game.scores)
    2
    """

    def __init__(self, deck: Deck, rules: Rules | None = None, seed: int | None = None) -> None:
        self.deck, self.rules = deck, rules or Rules()
        self._batch = Batch(*prepare(deck, self.rules), seats_of([None] * self.rules.players), 1)
        self.deal(int(np.random.default_rng().integers(2**63)) if seed is None else seed)

    def deal(self, seed: int | None = None) -> None:
        """Begin anew, with a seed's first game, or else with the next game of the latest seed."""
        if seed is not None:
            self._batch.tables.streams[0] = stream_of(whole_number("seed", seed, 0))
        self._batch.step_one(DEAL, 0)

    def step(self, choice: int | str) -> Trick:
        """Play a trick in the category with this index, or in the one that an agent of this name picks."""
        if self.over:
            raise InputError("the game is over; deal another")
        if isinstance(choice, str):
            self._batch.seats, action = seats_of([choice] * self.rules.players), WAIT
        else:
            action = whole_number("a category", choice, 0, len(self.deck.categories) - 1)
        self._batch.step_one(action, 1)
        return cast(Trick, self.trick)

    @property
    def trick(self) -> Trick | None:
        """The latest trick."""
        if self.round == 0:
            return None
        game = self._header
        cards = [None if card == NO_CARD else card for card in game["shown"][: self.rules.players].tolist()]
        taker = None if game["taker"] == NOBODY else int(game["taker"])
        return Trick(int(game["caller"]), int(game["category"]), cards, taker)

    def card(self, seat: int) -> int | None:
        """A seat's top card, which only that seat may see; None if it has none or the game is over."""
        seat = self._checked_seat(seat)
        if self.over or self.pile_sizes[seat] == 0:
            return None
        hand, cards = len(self.deck) // self.rules.players, len(self.deck)
        place = seat * cards + self._header["tops"][seat] if self.rules.keep_cards else seat * hand + self.round
        return int(self._batch.tables.piles[0, place])

    def observe(self, seat: int) -> Observations:
        """What a seat knows, as numbers from 0 to 1. docs/toptrumps.md has the layout."""
        return self._batch.step_one(WAIT, 0, self._checked_seat(seat))[0]

    @property
    def over(self) -> bool:
        """Whether the last trick has been played."""
        return bool(self._batch.tables.winners[0] != RUNNING)

    @property
    def winner(self) -> int | None:
        """The seat with the highest score at the end. None until then, and after a draw."""
        winner = int(self._batch.tables.winners[0])
        return winner if winner >= 0 else None

    @property
    def chooser(self) -> int:
        """The seat that names the next category."""
        return int(self._header["chooser"])

    @property
    def round(self) -> int:
        """The number of tricks played."""
        return int(self._header["tricks"])

    @property
    def max_rounds(self) -> int:
        """The tricks after which the game is over at the latest."""
        return self._batch.setup.rounds

    @property
    def scores(self) -> list[int]:
        """By seat: the tricks won, or the cards held if cards are kept."""
        return list(self._header["scores"][: self.rules.players].tolist())

    @property
    def pile_sizes(self) -> list[int]:
        """By seat: the cards that it has left."""
        unplayed = len(self.deck) // self.rules.players - self.round
        return self.scores if self.rules.keep_cards else [unplayed] * self.rules.players

    @property
    def pot(self) -> int:
        """The tied tricks that wait for a winner, or their cards if cards are kept."""
        return int(self._header["pot"])

    def copy(self) -> Game:
        """An exact copy, hidden cards and coming chance included."""
        return self.of_batch(self.deck, self.rules, self._batch.copy())

    @classmethod
    def of_batch(cls, deck: Deck, rules: Rules, batch: Batch) -> Game:
        game = object.__new__(cls)
        game.deck, game.rules, game._batch = deck, rules, batch
        return game

    @property
    def _header(self) -> Header:
        return self._batch.tables.games[0]

    def _checked_seat(self, seat: Any) -> int:
        return whole_number("a seat", seat, 0, self.rules.players - 1)
