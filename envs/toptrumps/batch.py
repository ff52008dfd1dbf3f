"""Many games of one deck, which wait whenever the caller has to choose."""

from __future__ import annotations

import copy

import numpy as np

from playbench.devices import CPU, Array, Device
from playbench.envs.toptrumps.pack import Pack, packs_of
from playbench.envs.toptrumps.rules import Rules, Setup
from playbench.envs.toptrumps.seats import Seats, Tally, empty_tally
from playbench.envs.toptrumps.stepping import (
    RUNNING,
    Numbers,
    Observations,
    Scratch,
    Tables,
    observe_many,
    play_many,
    step_many,
    step_one,
)
from playbench.envs.toptrumps.table import HEADER, pile_room, set_room
from playbench.errors import InputError
from playbench.kernels import unnamed
from playbench.levels.deck import Deck

NO_TALLY = empty_tally()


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
    """`count` games. Set `tables.streams` and play DEAL to begin them.

    An action is a category that is known to be in range, WAIT or DEAL. After it the built-in players go on.
    """

    def __init__(self, pack: Pack, setup: Setup, seats: Seats, count: int, device: Device = CPU) -> None:
        self.setup, self.device = setup, device
        self.pack, self.seats, self._no_tally = device.put((pack, seats, NO_TALLY))
        self.observation_size = 2 * setup.categories + setup.players + 3
        self._workers = device.workers(count, 4 * pile_room(setup) + 8 * set_room(setup) + HEADER.itemsize)
        self._blank = np.empty(self.observation_size, np.float32)
        streams, winners = device.zeros(count, np.uint64), device.zeros(count, np.int64) + RUNNING
        self._sit(Tables(*self._empty_tables(count), streams, winners))

    def at(self, tables: Tables) -> Batch:
        """The same deck and players at other tables. It shares no scratch, so another thread may play it."""
        other = copy.copy(self)
        other._sit(tables)
        return other

    def part(self, rows: slice) -> Batch:
        """Some of the same games. Of a GPU's games it is a copy on the CPU."""
        get = self.device.get
        here = Batch(Pack._make(map(get, self.pack)), self.setup, get(self.seats), 0) if self.device.is_gpu else self
        return here.at(Tables._make(get(array[rows]) for array in self.tables))

    def copy(self) -> Batch:
        return self.at(Tables._make(array.copy() for array in self.tables))

    def play(self, actions: Numbers, tricks: int | None = None, tally: Tally | None = None) -> None:
        """An action in each game, and at most so many tricks."""
        tricks = self.setup.rounds if tricks is None else tricks
        counts = tuple(tally or self._no_tally)
        self.device.run(play_many, self._workers, self._bare, self.seats, counts, actions, tricks)

    def observe(self, seats: Numbers, out: Observations) -> None:
        """What a seat of each game sees. docs/toptrumps.md has the layout."""
        self.device.run(observe_many, len(seats), self._bare, seats, out)

    def step(self, actions: Array, dealt: Array, observations: Array, rewards: Array, ended: Array) -> None:
        """An action of seat 0 in each game, or a deal where `dealt` says so. The other arrays are filled in."""
        self.device.run(step_many, self._workers, self._bare, self.seats, actions, dealt, observations, rewards, ended)

    def step_one(self, action: int, tricks: int, seat: int = 0) -> tuple[Observations, float, bool, int]:
        """An action in the first game. Returns a seat's observation and reward, whether it is over, and the chooser."""
        observation = self._blank.copy()  # quicker than making an array of a given shape and type
        reward, over, chooser = step_one(self._bare, self.seats, action, tricks, seat, observation)
        return observation, reward, over, chooser

    def _sit(self, tables: Tables) -> None:
        hidden = self.device.zeros((self._workers, self.setup.cards), np.uint16)
        self.tables = tables
        self._bare = unnamed(tables, self.pack, self.setup, Scratch(*self._empty_tables(self._workers), hidden))

    def _empty_tables(self, count: int) -> tuple[Array, Array, Array]:
        zeros, piles, sets = self.device.zeros, pile_room(self.setup), set_room(self.setup)
        return zeros(count, HEADER), zeros((count, piles), np.uint16), zeros((count, sets), np.uint64)
