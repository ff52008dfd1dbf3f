"""The kernels for games that wait whenever the caller has to choose: their turns, observations and rewards."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.chance import STRIDE, scramble
from playbench.envs.toptrumps.lookahead import choose_lookahead
from playbench.envs.toptrumps.pack import Floats, Pack, Words
from playbench.envs.toptrumps.players import threats
from playbench.envs.toptrumps.rules import Setup, is_plain, plain
from playbench.envs.toptrumps.seats import Player, Seats, Tally, choose_at_once, count_pick, count_trick
from playbench.envs.toptrumps.table import (
    Cards,
    Header,
    Table,
    is_over,
    is_playing,
    leader,
    play_trick,
    possible_rivals,
    shuffle,
    start,
    top_card,
    u64,
)
from playbench.kernels import Bare, inlined, kernel, widen
from playbench.sharing import count_bits, share, worker

Numbers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Observations = NDArray[np.float32]

WAIT, DEAL = -1, -2  # in place of a category
RUNNING = -2  # in place of a winner


class Tables(NamedTuple):
    """The arrays of a Table for each game, one a row, with the chance from which it deals and its winner."""

    games: NDArray[Any]
    piles: Cards
    sets: Words
    streams: Words
    winners: Numbers  # a seat, NOBODY or RUNNING


class Scratch(NamedTuple):
    """For the player that looks ahead, a row for each worker: a Table, and a list of cards."""

    games: NDArray[Any]
    piles: Cards
    sets: Words
    hidden: Cards


@kernel
def play_many(bare: Bare, seats: Seats, tally: Bare, actions: Numbers, tricks: int) -> None:
    tables, pack, setup, scratch = Tables(*bare[0]), Pack(*bare[1]), Setup(*bare[2]), Scratch(*bare[3])
    for index in share(0, len(actions)):
        if is_plain(setup):
            _play(tables, pack, plain(setup), scratch, seats, Tally(*tally), index, actions[index], tricks)
        else:
            _play(tables, pack, setup, scratch, seats, Tally(*tally), index, actions[index], tricks)


@kernel
def observe_many(bare: Bare, seats: Numbers, out: Observations) -> None:
    tables, pack, setup = Tables(*bare[0]), Pack(*bare[1]), Setup(*bare[2])
    for index in share(0, len(seats)):
        if is_plain(setup):
            _observe(tables, pack, plain(setup), index, seats[index], out[index])
        else:
            _observe(tables, pack, setup, index, seats[index], out[index])


@kernel
def step_many(
    bare: Bare, seats: Seats, actions: Numbers, dealt: Mask, out: Observations, rewards: Floats, ended: Mask
) -> None:
    """A whole step of seat 0 in each game, or a deal where `dealt` says so. Each game's memory is fetched once."""
    tables, pack, setup, scratch = Tables(*bare[0]), Pack(*bare[1]), Setup(*bare[2]), Scratch(*bare[3])
    tally = Tally(tables.winners[:0], tables.winners[:0], tables.winners[:0])
    for index in share(0, len(actions)):
        action = DEAL if dealt[index] else actions[index]
        if is_plain(setup):
            _play(tables, pack, plain(setup), scratch, seats, tally, index, action, setup.rounds)
            _observe(tables, pack, plain(setup), index, 0, out[index])
        else:
            _play(tables, pack, setup, scratch, seats, tally, index, action, setup.rounds)
            _observe(tables, pack, setup, index, 0, out[index])
        # A game can be over as soon as it is dealt, and is then reported a step later.
        ended[index] = tables.winners[index] != RUNNING and not dealt[index]
        rewards[index] = _reward(tables.games[index], setup, 0) if ended[index] else 0.0


@kernel
def step_one(
    bare: Bare, seats: Seats, action: int, tricks: int, seat: int, out: Observations
) -> tuple[float, bool, int]:
    """The same for the first game and any seat. Returns that seat's reward, whether it is over, and the chooser."""
    tables, pack, setup, scratch = Tables(*bare[0]), Pack(*bare[1]), Setup(*bare[2]), Scratch(*bare[3])
    tally = Tally(tables.winners[:0], tables.winners[:0], tables.winners[:0])
    _play(tables, pack, setup, scratch, seats, tally, 0, action, tricks)
    _observe(tables, pack, setup, 0, seat, out)
    game, over = tables.games[0], tables.winners[0] != RUNNING
    return _reward(game, setup, seat) if over else 0.0, over, widen(game.chooser)


@inlined
def _play(
    tables: Tables,
    pack: Pack,
    setup: Setup,
    scratch: Scratch,
    seats: Seats,
    tally: Tally,
    index: int,
    category: int,
    tricks: int,
) -> None:
    table = Table(tables.games[index], tables.piles[index], tables.sets[index])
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
                guess = Table(scratch.games[worker()], scratch.piles[worker()], scratch.sets[worker()])
                category = choose_lookahead(table, guess, scratch.hidden[worker()], pack, setup, chooser)
            else:
                category = choose_at_once(table, pack, setup, seats[chooser])
        count_pick(tally, table, pack, setup, seats[chooser], category)
        play_trick(table, pack, setup, category)
        count_trick(tally, table.game, setup)
        category = WAIT
    tables.winners[index] = leader(table.game, setup) if is_over(table.game, setup) else RUNNING


@inlined
def _observe(tables: Tables, pack: Pack, setup: Setup, index: int, seat: int, seen: Observations) -> None:
    table, width = Table(tables.games[index], tables.piles[index], tables.sets[index]), setup.categories
    game, over = table.game, is_over(table.game, setup)
    if over or not is_playing(game, setup, seat):
        for at in range(2 * width):
            seen[at] = 0
    else:
        card, rivals = top_card(table, setup, seat), 0
        for word in range(setup.words):
            rivals += count_bits(possible_rivals(table, setup, seat, card, word))
        half_a_rival = 0.5 / rivals
        for category in range(width):
            beaten = 2 * rivals - threats(table, pack, setup, seat, card, category)
            seen[u64(category)] = pack.shares[u64(card * width + category)]
            seen[u64(width + category)] = beaten * half_a_rival
    a_point = 1 / (setup.cards if setup.keep_cards else setup.rounds)
    for offset in range(setup.players):
        other = seat + offset - (setup.players if seat + offset >= setup.players else 0)
        seen[u64(2 * width + offset)] = game.scores[u64(other)] * a_point
    at = 2 * width + setup.players
    seen[u64(at)] = game.pot * a_point
    seen[u64(at + 1)] = game.tricks * (1 / setup.rounds)
    seen[u64(at + 2)] = not over and game.chooser == seat


@inlined
def _reward(game: Header, setup: Setup, seat: int) -> float:
    """At the end: 1 for the highest score, 0 for a share of it, and else -1."""
    best = 0
    for other in range(setup.players):
        best = max(best, game.scores[other] if other != seat else 0)
    return 1.0 if game.scores[seat] > best else 0.0 if game.scores[seat] == best else -1.0
