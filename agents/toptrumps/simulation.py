"""Whole games among p0, p4 and random players, on deals that are drawn once and shared by all decks of a size."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.chance import STRIDE, scramble, stream_of
from playbench.devices import CPU, Array, Device
from playbench.envs.toptrumps.pack import Pack, Words
from playbench.envs.toptrumps.players import choose_p0, choose_p4
from playbench.envs.toptrumps.rules import Setup, is_plain, plain
from playbench.envs.toptrumps.seats import Player, Seats, Tally, choose_at_once, count_pick, count_trick
from playbench.envs.toptrumps.table import Cards, Table, is_over, pile_room, play_trick, set_room, shuffle, start, u64
from playbench.kernels import Bare, inlined, kernel, unnamed, widen
from playbench.sharing import share

Records = NDArray[Any]

_CARDS_A_BLOCK = 1 << 18
_WORK_A_BLOCK = 50_000_000  # sets of cards compared, so that Ctrl-C is heard


def block_size(setup: Setup) -> int:
    """How many games to simulate in one call."""
    work = setup.rounds * (setup.categories * setup.words + setup.players)
    return max(min(_CARDS_A_BLOCK // setup.cards, _WORK_A_BLOCK // work), 1)


def simulate(pack: Pack, setup: Setup, seats: Seats, seed: int, first: int, games: Records, tally: Tally) -> None:
    """Play a seed's games from number `first` on, and leave their ends in `games`."""
    deals, chances = _deals(setup.cards, seed, first, len(games))
    piles, sets = np.empty(pile_room(setup), np.uint16), np.empty(set_room(setup), np.uint64)
    _simulate(games, deals, chances, piles, sets, seats, unnamed(pack, setup, tally))


@functools.lru_cache(maxsize=64)
def _deals(cards: int, seed: int, first: int, count: int) -> tuple[Cards, Words]:
    return draw_deals(cards, [seed], first, count)


def draw_deals(cards: int, seeds: Sequence[int], first: int, count: int, device: Device = CPU) -> tuple[Array, Array]:
    """Seed after seed, the shuffled deck and the chance of so many games from number `first` on."""
    streams = device.put(np.array(list(map(stream_of, seeds)), np.uint64))
    deals, chances = device.empty((len(seeds) * count, cards), np.uint16), device.empty(len(seeds) * count, np.uint64)
    device.run(_draw_deals, len(deals), streams, first, count, deals, chances)
    return deals, chances


@kernel
def _draw_deals(streams: Words, first: int, count: int, deals: Cards, chances: Words) -> None:
    for index in share(0, len(deals)):
        chances[index] = scramble(streams[index // count] + u64(first + index % count + 1) * STRIDE)
        shuffle(deals[index], deals.shape[1], chances[index])


@kernel
def _simulate(
    games: Records, deals: Cards, chances: Words, piles: Cards, sets: Words, seats: Seats, bare: Bare
) -> None:
    pack, setup, tally = Pack(*bare[0]), Setup(*bare[1]), Tally(*bare[2])
    if is_plain(setup) and seats[0] == Player.P4 and seats[1] == Player.P0 and len(tally.picks) == 0:
        play_each(games, deals, chances, piles, sets, pack, plain(setup), seats, tally, True)
    elif is_plain(setup):
        play_each(games, deals, chances, piles, sets, pack, plain(setup), seats, tally, False)
    else:
        play_each(games, deals, chances, piles, sets, pack, setup, seats, tally, False)


@inlined
def play_each(
    games: Records,
    deals: Cards,
    chances: Words,
    piles: Cards,
    sets: Words,
    pack: Pack,
    setup: Setup,
    seats: Seats,
    tally: Tally,
    benchmark: bool,
) -> None:
    """`benchmark` is a constant that says: p4 plays p0, and nothing is counted."""
    for index in range(len(games)):
        # Piles change only if cards are kept.
        if setup.keep_cards:
            for card in range(setup.cards):
                piles[card] = deals[index, card]
        table = Table(games[index], piles if setup.keep_cards else deals[index], sets)
        start(table, setup, chances[index])
        while not is_over(table.game, setup):
            chooser = widen(table.game.chooser)
            if benchmark:
                # Working out both choices is faster than a branch that the processor cannot foresee.
                first, second = choose_p4(table, pack, setup, 0), choose_p0(table, pack, setup, 1)
                play_trick(table, pack, setup, first ^ ((first ^ second) & -chooser))
            else:
                category = choose_at_once(table, pack, setup, seats[u64(chooser)])
                count_pick(tally, table, pack, setup, seats[u64(chooser)], category)
                play_trick(table, pack, setup, category)
                count_trick(tally, table.game, setup)
