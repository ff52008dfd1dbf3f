"""Who sits at a table, and the tricks that the built-in players choose for."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.envs.toptrumps.pack import Pack
from playbench.envs.toptrumps.players import choose_p0, choose_p4, choose_random
from playbench.envs.toptrumps.rules import Setup
from playbench.envs.toptrumps.table import NO_CARD, NOBODY, Header, Table, leader, u64
from playbench.errors import unknown_name
from playbench.kernels import inlined, widen

Seats = NDArray[np.uint8]


class Player(IntEnum):
    P0 = 0
    P4 = 1
    RANDOM = 2
    LOOKAHEAD = 3
    OUTSIDE = 4  # the caller chooses


PLAYERS = tuple(player.name.lower() for player in Player if player != Player.OUTSIDE)


class Tally(NamedTuple):
    """Counts over many games. They are empty when nobody reads them."""

    shown: NDArray[np.int64]  # by card
    taken: NDArray[np.int64]  # by card: the tricks that it won
    picks: NDArray[np.int64]  # by seat x categories + category


def empty_tally(setup: Setup | None = None) -> Tally:
    sizes = (setup.cards, setup.cards, setup.players * setup.categories) if setup else (0, 0, 0)
    return Tally(*(np.zeros(size, np.int64) for size in sizes))


def seats_of(names: Sequence[str | None]) -> Seats:
    """None is a seat for which the caller chooses."""
    for name in names:
        if name is not None and name not in PLAYERS:
            raise unknown_name("agent", name, PLAYERS)
    return np.array([Player.OUTSIDE if name is None else PLAYERS.index(name) for name in names], np.uint8)


@inlined
def choose_at_once(table: Table, pack: Pack, setup: Setup, player: int) -> int:
    """The choice of p0, p4 or the random player in the chooser's seat."""
    seat = widen(table.game.chooser)
    if player == Player.P4:
        return choose_p4(table, pack, setup, seat)
    return choose_p0(table, pack, setup, seat) if player == Player.P0 else choose_random(table, setup)


@inlined
def count_trick(tally: Tally, game: Header, setup: Setup) -> None:
    if len(tally.picks):
        ahead = leader(game, setup)
        game.lead_changes += (ahead != game.leader) & (ahead != NOBODY) & (game.leader != NOBODY)
        game.leader = game.leader if ahead == NOBODY else ahead
        tally.picks[u64(game.caller * setup.categories + game.category)] += 1
        for seat in range(setup.players):
            if game.shown[seat] != NO_CARD:
                tally.shown[u64(game.shown[seat])] += 1
                tally.taken[u64(game.shown[seat])] += seat == game.taker
