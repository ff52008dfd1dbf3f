"""p4 against p0 on many decks at once, on a GPU. Only the sums of each deck's games are kept."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from playbench.agents.estimates import Estimate
from playbench.agents.toptrumps.simulation import draw_deals, play_each
from playbench.devices import Array, Device
from playbench.envs.toptrumps.batch import NO_TALLY
from playbench.envs.toptrumps.pack import Floats, Pack, Words, packs_of
from playbench.envs.toptrumps.rules import Setup, is_plain, plain
from playbench.envs.toptrumps.seats import Seats, Tally, seats_of
from playbench.envs.toptrumps.table import HEADER, NOBODY, Cards, leader, pile_room, set_room
from playbench.kernels import Bare, inlined, kernel, unnamed
from playbench.levels.deck import Deck
from playbench.sharing import private, share, worker

_FIGURES, _SUMS = 6, 12  # each is summed, and so is its square
_PARTS = 32  # of a deck's games; so the threads that run in step read the same pack
_TRICKS_A_LAUNCH, _BYTES_A_LAUNCH = 1 << 32, 1 << 29


class Matches:
    """The figures of a Match that need no detail, for many decks: each Estimate holds two arrays."""

    def __init__(self, sums: Floats, games: int) -> None:
        self._wins, self.draw_rate, self.margin, self.chooser_changes, self.change_share, self.rounds = (
            Estimate.of_moments(mean, square, games) for mean, square in np.moveaxis(sums / games, 0, 2)
        )

    def win_rate(self) -> Estimate:
        return self._wins


def play_decks(
    template: Deck, values: Floats, setup: Setup, games: int, seeds: Sequence[int], device: Device
) -> Matches:
    """The games of `play_deck` on (decks, cards, categories) values within the template's bounds.

    Args:
        seeds: One for all decks, or one for each.
    """
    shared = draw_deals(setup.cards, seeds, 0, games, device) if len(seeds) == 1 else None
    room = 16 * (values[0].size * (2 + setup.words) + _PARTS * _FIGURES) + (
        0 if shared else games * (2 * setup.cards + 8)
    )
    size = max(min(_TRICKS_A_LAUNCH // (games * setup.rounds * setup.words), _BYTES_A_LAUNCH // room), 1)
    workers = device.workers(min(size, len(values)) * _PARTS, 2 * pile_room(setup) + 8 * set_room(setup))
    scratch = device.empty((workers, pile_room(setup)), np.uint16), device.empty((workers, set_room(setup)), np.uint64)
    seats, tally = device.put((seats_of(["p4"] + ["p0"] * (setup.players - 1)), NO_TALLY))

    def play_block(rows: slice) -> Array:
        decks = device.put(values[rows])
        packs = packs_of(template.strengths_of(decks, device), template.shares_of(decks, device), device)
        dealt = shared or draw_deals(setup.cards, seeds[rows], 0, games, device)
        sums = device.empty((len(decks), _PARTS, _FIGURES, 2))
        device.run(_play_parts, workers, unnamed(packs, setup, tally), seats, games, *dealt, *scratch, sums)
        return device.get(sums.sum(1))

    return Matches(np.concatenate([play_block(slice(at, at + size)) for at in range(0, len(values), size)]), games)


@kernel
def _play_parts(
    bare: Bare, seats: Seats, games: int, deals: Cards, chances: Words, piles: Cards, sets: Words, sums: Floats
) -> None:
    packs, setup, tally = Pack(*bare[0]), Setup(*bare[1]), Tally(*bare[2])
    for number in share(0, len(sums) * _PARTS):
        deck, part = divmod(number, _PARTS)
        pack = Pack(packs.ranks[deck], packs.rivals[deck], packs.shares[deck], packs.naive_choice[deck])
        first = deck * games % len(deals)
        rows, out = range(first + part, first + games, _PARTS), sums[deck, part]
        if is_plain(setup):
            one_set = private(1, np.uint64)
            _play_part(rows, deals, chances, piles[worker()], one_set, pack, plain(setup), seats, tally, out, True)
        else:
            _play_part(rows, deals, chances, piles[worker()], sets[worker()], pack, setup, seats, tally, out, False)


@inlined
def _play_part(
    rows: range,
    deals: Cards,
    chances: Words,
    piles: Cards,
    sets: Words,
    pack: Pack,
    setup: Setup,
    seats: Seats,
    tally: Tally,
    out: Floats,
    benchmark: bool,
) -> None:
    played, sums = private(1, HEADER), private(_SUMS, np.float64)
    for at in range(_SUMS):
        sums[at] = 0
    for row in rows:
        play_each(played, deals[row:], chances[row:], piles, sets, pack, setup, seats, tally, benchmark)
        game, best, second = played[0], 0, 0
        for seat in range(setup.players):
            best, second = max(best, game.scores[seat]), max(second, min(best, game.scores[seat]))
        _add(sums, 0, leader(game, setup) == 0)
        _add(sums, 1, leader(game, setup) == NOBODY)
        _add(sums, 2, best - second)
        _add(sums, 3, game.changes)
        _add(sums, 4, game.changes / game.tricks)
        _add(sums, 5, game.tricks)
    for at in range(_SUMS):
        out[at // 2, at % 2] = sums[at]


@inlined
def _add(sums: NDArray[np.float64], figure: int, value: float) -> None:
    sums[2 * figure] += np.float64(value)
    sums[2 * figure + 1] += np.float64(value) * np.float64(value)
