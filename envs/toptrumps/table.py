"""The rules of TopTrumps, as kernels. Every agent, simulation and environment runs these very functions."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.chance import STRIDE, below, scramble
from playbench.envs.toptrumps.pack import Pack, Words
from playbench.envs.toptrumps.rules import MAX_PLAYERS, Setup
from playbench.kernels import inlined, record, widen

Header = Any  # record fields are opaque to mypy
Cards = NDArray[np.uint16]
u64 = np.uint64  # an unsigned index spares the test for a negative one

NOBODY = -1
NO_CARD = -1

HEADER = record(
    luck="u8",  # settles ties
    whim="u8",  # the agents' own chance, apart from the game's
    tricks="i4",  # played so far
    chooser="i4",
    changes="i4",  # tricks that the chooser lost
    pot="i4",  # tied tricks that wait for a winner, or their cards if cards are kept
    scores=("i4", (MAX_PLAYERS,)),  # tricks won, or cards held if cards are kept
    # Only if cards are kept:
    tops=("i4", (MAX_PLAYERS,)),  # where each pile begins in its ring
    alive="i4",
    # Only if tricks are counted:
    leader="i4",  # the latest seat to have had the highest score alone
    lead_changes="i4",
    # The latest trick.
    shown=("i2", (MAX_PLAYERS,)),
    caller="i2",
    category="i2",
    taker="i2",
)

_TIE_MULTIPLIERS = np.array(
    [
        0x9E3779B97F4A7C15,
        0xBF58476D1CE4E5B9,
        0x94D049BB133111EB,
        0xD6E8FEB86659FD93,
        0xCA5A826395121157,
        0xFF51AFD7ED558CCD,
    ],
    np.uint64,
)


class Table(NamedTuple):
    """One game's state."""

    game: Header
    # As dealt, seat after seat. If cards are kept, a ring as long as the deck for each seat, and then the pot.
    piles: Cards
    # Sets of cards: those never shown yet, and if cards are kept, the shown ones that each seat holds.
    sets: Words


def pile_room(setup: Setup) -> int:
    return setup.cards * (setup.players + 1 if setup.keep_cards else 1)


def set_room(setup: Setup) -> int:
    return setup.words * (setup.players + 1 if setup.keep_cards else 1)


@inlined
def shuffle(cards: Cards, count: int, chance: np.uint64) -> None:
    """Put the numbers below `count` in random order (Fisher and Yates, inside out)."""
    for card in range(count):
        chance += STRIDE
        place = u64(below(chance, card + 1))
        cards[u64(card)] = cards[place]
        cards[place] = card


@inlined
def start(table: Table, setup: Setup, chance: np.uint64) -> None:
    """Begin a game whose piles hold the shuffled deck."""
    game, hand = table.game, setup.cards // setup.players
    game.chooser = below(chance - STRIDE, setup.players)
    game.luck, game.whim = scramble(chance - STRIDE - STRIDE), scramble(chance)
    game.tricks = game.changes = game.lead_changes = game.pot = 0
    game.alive, game.leader = setup.players, NOBODY
    for word in range(setup.words):
        table.sets[u64(word)] = ~u64(0) >> u64(max(64 * (word + 1) - setup.cards, 0))
    for seat in range(setup.players - 1, -1, -1):
        game.scores[seat], game.tops[seat] = hand if setup.keep_cards else 0, 0
        if setup.keep_cards:
            for place in range(hand):
                table.piles[seat * setup.cards + place] = table.piles[seat * hand + place]
            for word in range(setup.words):
                table.sets[(seat + 1) * setup.words + word] = 0


@inlined
def is_over(game: Header, setup: Setup) -> bool:
    return bool(game.tricks >= setup.rounds or (setup.keep_cards and game.alive < 2))


@inlined
def is_playing(game: Header, setup: Setup, seat: int) -> bool:
    return bool(not setup.keep_cards or game.scores[seat] > 0)


@inlined
def place_in_pile(game: Header, setup: Setup, seat: int, depth: int) -> np.uint64:
    """Where the card lies that is `depth` below a seat's top card."""
    if not setup.keep_cards:
        return u64(seat * (setup.cards // setup.players) + game.tricks + depth)
    place = game.tops[seat] + depth
    return u64(seat * setup.cards + (place - setup.cards if place >= setup.cards else place))


@inlined
def top_card(table: Table, setup: Setup, seat: int) -> int:
    return widen(table.piles[place_in_pile(table.game, setup, seat, 0)])


@inlined
def leader(game: Header, setup: Setup) -> int:
    """The seat with the highest score, or NOBODY if several share it. At the end, this is the winner."""
    best, seat = game.scores[0], 0
    for other in range(1, setup.players):
        seat = other if game.scores[other] > best else NOBODY if game.scores[other] == best else seat
        best = max(best, game.scores[other])
    return seat


@inlined
def play_trick(table: Table, pack: Pack, setup: Setup, category: int) -> None:
    game = table.game
    taker = _show_cards(table, pack, setup, category)
    game.caller, game.category, game.taker = game.chooser, category, taker
    game.tricks += 1
    if setup.keep_cards:
        _move_cards(table, setup, taker)
    elif taker == NOBODY:
        game.pot += 1
    else:
        for seat in range(setup.players):  # faster than an index that the processor cannot foresee
            game.scores[seat] += (seat == taker) * (1 + (game.pot if setup.pot else 0))
        game.pot = 0
    if taker != NOBODY:
        game.changes += taker != game.chooser
        game.chooser = taker
    while not is_playing(game, setup, game.chooser) and game.alive > 0:
        game.chooser = (game.chooser + 1) % setup.players


@inlined
def _show_cards(table: Table, pack: Pack, setup: Setup, category: int) -> int:
    """Turn up the top cards, and return the seat that takes the trick."""
    game = table.game
    luck = game.luck = game.luck * u64(6364136223846793005) + STRIDE
    best, second, taker = -1, -1, 0
    for seat in range(setup.players):
        card = game.shown[seat] = top_card(table, setup, seat) if is_playing(game, setup, seat) else NO_CARD
        if card != NO_CARD:
            _mark(table.sets, setup, 0, card, False)
            # The rank decides, and below it lie 32 random bits.
            rank = widen(pack.ranks[u64(card * setup.categories + category)])
            claim = (rank << 32) + widen(luck * _TIE_MULTIPLIERS[seat] >> u64(32))
            taker = seat if claim > best else taker
            best, second = max(best, claim), max(second, min(best, claim))
    return NOBODY if setup.pot and best >> 32 == second >> 32 else taker


@inlined
def _move_cards(table: Table, setup: Setup, taker: int) -> None:
    """The shown cards join the pot in the order of the seats, and the taker puts the pot under its pile."""
    game, pot_at = table.game, setup.players * setup.cards
    for seat in range(setup.players):
        if game.shown[seat] != NO_CARD:
            _mark(table.sets, setup, seat + 1, game.shown[seat], False)
            game.tops[seat] = game.tops[seat] + 1 if game.tops[seat] + 1 < setup.cards else 0
            game.scores[seat] -= 1
            table.piles[u64(pot_at + game.pot)] = game.shown[seat]
            game.pot += 1
    if taker != NOBODY:
        for depth in range(game.pot):
            card = table.piles[u64(pot_at + depth)]
            table.piles[place_in_pile(game, setup, taker, game.scores[taker])] = card
            _mark(table.sets, setup, taker + 1, card, True)
            game.scores[taker] += 1
        game.pot = 0
    game.alive = 0
    for seat in range(setup.players):
        game.alive += game.scores[seat] > 0


@inlined
def _mark(sets: Words, setup: Setup, which: int, card: int, member: bool) -> None:
    at, bit = u64(which * setup.words + (card >> 6 if setup.words > 1 else 0)), u64(1) << u64(card & 63)
    sets[at] = sets[at] | bit if member else sets[at] & ~bit


@inlined
def possible_rivals(table: Table, setup: Setup, seat: int, card: int, word: int) -> np.uint64:
    """One word of the set of cards that the others might turn up against a seat's card, by what has been shown."""
    cards = u64(0)
    if not setup.keep_cards or table.game.tricks < setup.cards // setup.players:
        cards = table.sets[u64(word)]
        if setup.words == 1 or word == card >> 6:
            cards &= ~(u64(1) << u64(card & 63))
    else:
        for other in range(setup.players):
            if other != seat:
                cards |= table.sets[u64((other + 1) * setup.words + word)]
    return cards
