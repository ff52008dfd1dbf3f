"""Many games of one deck, which wait whenever the caller has to choose."""

from __future__ import annotations

import copy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.chance import STRIDE, scramble
from playbench.devices import CPU, Array, Device
from playbench.envs.toptrumps.lookahead import choose_lookahead
from playbench.envs.toptrumps.pack import Pack, Words, packs_of
from playbench.envs.toptrumps.players import threats
from playbench.envs.toptrumps.rules import MAX_PLAYERS, Rules, Setup, is_plain, plain
from playbench.envs.toptrumps.seats import Player, Seats, Tally, choose_at_once, count_trick, empty_tally
from playbench.envs.toptrumps.table import (
    HEADER,
    Cards,
    Table,
    is_over,
    is_playing,
    leader,
    pile_room,
    play_trick,
    possible_rivals,
    set_room,
    shuffle,
    start,
    top_card,
    u64,
)
from playbench.errors import InputError
from playbench.kernels import Bare, inlined, kernel, unnamed, widen
from playbench.levels.deck import Deck
from playbench.sharing import count_bits, share, worker

Numbers = NDArray[np.int64]
Observations = NDArray[np.float32]

# In place of a category:
WAIT, DEAL = -1, -2
RUNNING = -2  # in place of a winner
NO_TALLY = empty_tally()


class Tables(NamedTuple):
    """The arrays of a Table for each game, one a row, with the chance from which it deals and its winner."""

    games: NDArray[Any]
    piles: Cards
    sets: Words
    streams: Words
    winners: Numbers  # a seat, NOBODY or RUNNING


def new_tables(setup: Setup, count: int, device: Device = CPU) -> Tables:
    zeros = device.zeros
    piles, sets = zeros((count, pile_room(setup)), np.uint16), zeros((count, set_room(setup)), np.uint64)
    return Tables(zeros(count, HEADER), piles, sets, zeros(count, np.uint64), zeros(count, np.int64) + RUNNING)


def checked(deck: Deck, rules: Rules | None) -> tuple[Deck, Rules]:
    if not isinstance(deck, Deck):
        raise InputError(f"expected a Deck, not a {type(deck).__name__}; use Deck.load(path) or Deck(values)")
    if not isinstance(rules, Rules | None):
        raise InputError(f"expected Rules, not {rules!r}")
    return deck, rules or Rules()


def prepare(deck: Deck, rules: Rules) -> tuple[Pack, Setup]:
    """A deck and rules as the kernels take them."""
    checked(deck, rules)
    packs = packs_of(deck.strengths[np.newaxis], deck.shares[np.newaxis])
    return Pack._make(part[0] for part in packs), rules.setup(*deck.values.shape)


class Batch:
    """`count` games. Set `tables.streams` and play DEAL to begin them."""

    def __init__(self, pack: Pack, setup: Setup, seats: Seats, count: int, device: Device = CPU) -> None:
        self.setup, self.device = setup, device
        self.pack, self.seats, self._no_tally = device.put((pack, seats, NO_TALLY))
        self.tables = new_tables(self.setup, count, device)
        self.observation_size = 2 * self.setup.categories + self.setup.players + 3
        self._workers = device.workers(count, 4 * pile_room(setup) + 16 * set_room(setup) + 2 * HEADER.itemsize)
        self._scratch = new_tables(self.setup, 2 * self._workers, device)

    def part(self, rows: slice) -> Batch:
        """Some of the same games, for another thread to play. Of a GPU's games it is a copy on the CPU."""
        part, get = copy.copy(self), self.device.get
        if self.device.is_gpu:
            part = Batch(Pack._make(map(get, self.pack)), self.setup, get(self.seats), 0)
        part.tables = Tables._make(get(array[rows]) for array in self.tables)
        part._scratch = new_tables(self.setup, 2)
        return part

    def copy(self) -> Batch:
        twin = self.part(slice(None))
        twin.tables = Tables._make(array.copy() for array in self.tables)
        return twin

    def play(self, actions: Numbers, tricks: int | None = None, tally: Tally | None = None) -> None:
        """Carry out each game's action, and let the built-in players go on, for at most so many tricks.

        An action is a category that is known to be in range, WAIT or DEAL.
        """
        tricks = self.setup.rounds if tricks is None else tricks
        bare = unnamed(self.tables, self.pack, self.setup, self._scratch, tally or self._no_tally)
        self.device.run(_play, self._workers, bare, self.seats, actions, tricks)

    def observe(self, seats: Numbers, out: Observations) -> None:
        """What a seat of each game sees. docs/toptrumps.md has the layout."""
        self.device.run(_observe, len(seats), unnamed(self.tables, self.pack, self.setup), seats, out)

    def rewards(self, seat: int) -> Array:
        """By game: 0 while it runs, and then 1 for the highest score, 0 for a share of it, and else -1."""
        rewards = self.device.empty(len(self.tables.winners))
        self.device.run(_reward, len(rewards), self.tables.games, self.tables.winners, seat, rewards)
        return rewards


@kernel
def _reward(games: NDArray[Any], winners: Numbers, seat: int, rewards: NDArray[np.float64]) -> None:
    for index in share(0, len(rewards)):
        scores, beaten = games[index].scores, False
        for other in range(MAX_PLAYERS if winners[index] != RUNNING else 0):
            beaten |= scores[other] > scores[seat]
        rewards[index] = -1 if beaten else 1 if winners[index] == seat else 0


@kernel
def _play(bare: Bare, seats: Seats, actions: Numbers, tricks: int) -> None:
    tables, pack, setup = Tables(*bare[0]), Pack(*bare[1]), Setup(*bare[2])
    scratch, tally = Tables(*bare[3]), Tally(*bare[4])
    if is_plain(setup):
        _play_each(tables, scratch, pack, plain(setup), seats, actions, tricks, tally)
    else:
        _play_each(tables, scratch, pack, setup, seats, actions, tricks, tally)


@inlined
def _play_each(
    tables: Tables,
    scratch: Tables,
    pack: Pack,
    setup: Setup,
    seats: Seats,
    actions: Numbers,
    tricks: int,
    tally: Tally,
) -> None:
    own = 2 * worker()
    guess, hidden = Table(scratch.games[own], scratch.piles[own], scratch.sets[own]), scratch.piles[own + 1]
    for index in share(0, len(actions)):
        table, category = Table(tables.games[index], tables.piles[index], tables.sets[index]), actions[index]
        if category == DEAL:
            tables.streams[index] += STRIDE
            chance = scramble(tables.streams[index])
            shuffle(table.piles, setup.cards, chance)
            start(table, setup, chance)
        for _ in range(tricks):
            if is_over(table.game, setup):
                break
            chooser = widen(table.game.chooser)
            if category < 0:
                if seats[chooser] == Player.OUTSIDE:
                    break
                if seats[chooser] == Player.LOOKAHEAD:
                    category = choose_lookahead(table, guess, hidden, pack, setup, chooser)
                else:
                    category = choose_at_once(table, pack, setup, seats[chooser])
            play_trick(table, pack, setup, category)
            count_trick(tally, table.game, setup)
            category = WAIT
        tables.winners[index] = leader(table.game, setup) if is_over(table.game, setup) else RUNNING


@kernel
def _observe(bare: Bare, seats: Numbers, out: Observations) -> None:
    tables, pack, setup = Tables(*bare[0]), Pack(*bare[1]), Setup(*bare[2])
    if is_plain(setup):
        _observe_each(tables, pack, plain(setup), seats, out)
    else:
        _observe_each(tables, pack, setup, seats, out)


@inlined
def _observe_each(tables: Tables, pack: Pack, setup: Setup, seats: Numbers, out: Observations) -> None:
    width = setup.categories
    a_point, a_round = 1 / (setup.cards if setup.keep_cards else setup.rounds), 1 / setup.rounds
    for index in share(0, len(seats)):
        table, seat, seen = (
            Table(tables.games[index], tables.piles[index], tables.sets[index]),
            seats[index],
            out[index],
        )
        game = table.game
        over = is_over(game, setup)
        if over or not is_playing(game, setup, seat):
            for at in range(2 * width):
                seen[at] = 0
        else:
            card, rivals = top_card(table, setup, seat), 0
            for word in range(setup.words):
                rivals += count_bits(possible_rivals(table, setup, seat, card, word))
            half_a_rival = 0.5 / rivals
            for category in range(width):
                seen[u64(category)] = pack.shares[u64(card * width + category)]
                seen[u64(width + category)] = (
                    2 * rivals - threats(table, pack, setup, seat, card, category)
                ) * half_a_rival
        for offset in range(setup.players):
            other = seat + offset
            seen[u64(2 * width + offset)] = (
                game.scores[u64(other - setup.players if other >= setup.players else other)] * a_point
            )
        at = 2 * width + setup.players
        seen[u64(at)], seen[u64(at + 1)], seen[u64(at + 2)] = (
            game.pot * a_point,
            game.tricks * a_round,
            not over and game.chooser == seat,
        )
