"""Who sits at a table, and the tricks that the built-in players choose for."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.envs.toptrumps.pack import Pack
from playbench.envs.toptrumps.players import choose_p0, choose_p4, choose_random, threats
from playbench.envs.toptrumps.rules import Setup
from playbench.envs.toptrumps.table import NO_CARD, NOBODY, Header, Table, leader, top_card, u64
from playbench.errors import unknown_name
from playbench.kernels import inlined, subkernel, widen
from playbench.sharing import count_bits

Seats = NDArray[np.uint8]

ONE_PICK = 720_720  # which up to 16 categories can share evenly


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
    picks: NDArray[np.int64]  # by seat x categories + category, in parts of ONE_PICK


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
def count_pick(tally: Tally, table: Table, pack: Pack, setup: Setup, player: int, category: int) -> None:
    """Before the trick is played."""
    if len(tally.picks):
        seat = widen(table.game.chooser)
        if player == Player.P4:
            _share_pick(tally.picks[seat * setup.categories :], table, pack, setup, category)
        else:
            tally.picks[u64(seat * setup.categories + category)] += ONE_PICK


@subkernel
def _share_pick(picks: NDArray[np.int64], table: Table, pack: Pack, setup: Setup, first: int) -> None:
    """p4 takes the first of equally good categories. They share the pick, or the order of the columns would decide."""
    seat = widen(table.game.chooser)
    card, tied = top_card(table, setup, seat), u64(1) << u64(first)
    least = threats(table, pack, setup, seat, card, first)
    for category in range(first + 1, setup.categories):
        tied |= u64(threats(table, pack, setup, seat, card, category) == least) << u64(category)
    for category in range(first, setup.categories):
        picks[category] += widen(tied >> u64(category) & u64(1)) * (ONE_PICK // count_bits(tied))


@inlined
def count_trick(tally: Tally, game: Header, setup: Setup) -> None:
    if len(tally.picks):
        ahead = leader(game, setup)
        game.lead_changes += (ahead != game.leader) & (ahead != NOBODY) & (game.leader != NOBODY)
        game.leader = game.leader if ahead == NOBODY else ahead
        for seat in range(setup.players):
            if game.shown[seat] != NO_CARD:
                tally.shown[u64(game.shown[seat])] += 1
                tally.taken[u64(game.shown[seat])] += seat == game.taker
