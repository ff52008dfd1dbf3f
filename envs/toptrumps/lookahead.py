"""The player that looks ahead: it guesses the hidden cards many times, and plays each guess on with every category."""

import numpy as np

from playbench.chance import STRIDE, below, scramble
from playbench.envs.toptrumps.pack import Pack
from playbench.envs.toptrumps.players import choose_p4
from playbench.envs.toptrumps.rules import Setup
from playbench.envs.toptrumps.table import Cards, Table, is_over, place_in_pile, play_trick, top_card, u64
from playbench.kernels import inlined, subkernel, widen

_GUESSES = 48
_HORIZON = 6  # tricks
_CHOOSING_WORTH = 0.5  # tricks; what it is worth to be the chooser at the horizon


@subkernel
def choose_lookahead(table: Table, guess: Table, hidden: Cards, pack: Pack, setup: Setup, seat: int) -> int:
    """The category that does best over the same guesses, and p4's among equals. `guess` and `hidden` are scratch."""
    table.game.whim += STRIDE
    whim = scramble(table.game.whim)
    count = list_hidden(table, setup, seat, hidden)
    # Each hidden card is the next player's top card equally often, so that card adds no noise.
    guesses = -(-_GUESSES // count) * count if count else _GUESSES

    first = choose_p4(table, pack, setup, seat)
    best, best_worth = first, -np.inf
    for turn in range(setup.categories):
        category, worth = (first + turn) % setup.categories, 0.0
        for number in range(guesses):
            _copy_what_is_known(table, guess, setup)
            _deal_hidden(guess, setup, seat, hidden, number, scramble(whim + u64(number) * STRIDE))
            worth += _play_on(guess, pack, setup, seat, category)
        if worth > best_worth:
            best, best_worth = category, worth
    return best


@inlined
def list_hidden(table: Table, setup: Setup, seat: int, hidden: Cards) -> int:
    """List the cards that may still come up unseen, in the deck's order, which tells nothing of where they lie."""
    count, own = 0, top_card(table, setup, seat)
    if table.game.tricks < setup.cards // setup.players:
        for card in range(setup.cards):
            if card != own and table.sets[card >> 6] >> u64(card & 63) & u64(1):
                hidden[count] = card
                count += 1
    return count


@inlined
def _copy_what_is_known(table: Table, guess: Table, setup: Setup) -> None:
    game, copy = table.game, guess.game
    copy.tricks, copy.chooser, copy.pot, copy.alive = game.tricks, game.chooser, game.pot, game.alive
    for word in range(len(table.sets)):
        guess.sets[word] = table.sets[word]
    for seat in range(setup.players):
        copy.scores[seat], copy.tops[seat] = game.scores[seat], game.tops[seat]
        # `_deal_hidden` then covers all of these that have not been shown.
        for depth in range(min(_HORIZON, game.scores[seat] if setup.keep_cards else setup.rounds - game.tricks)):
            place = place_in_pile(game, setup, seat, depth)
            guess.piles[place] = table.piles[place]
    if setup.keep_cards:
        for at in range(setup.players * setup.cards, setup.players * setup.cards + game.pot):
            guess.piles[at] = table.piles[at]


@inlined
def _deal_hidden(guess: Table, setup: Setup, seat: int, hidden: Cards, number: int, chance: np.uint64) -> None:
    """Draw the hidden cards within the horizon afresh. `hidden` is left as it was."""
    guess.game.luck = scramble(chance)
    depths = min(_HORIZON, setup.cards // setup.players - guess.game.tricks)
    if depths <= 0:
        return
    count = setup.cards - setup.players * guess.game.tricks - 1
    draws = depths * setup.players - 1
    for draw in range(draws):
        _swap(hidden, draw, _drawn_place(draw, count, number, chance))
        # The seat's own top card comes first in this order, and is known.
        depth, offset = divmod(draw + 1, setup.players)
        guess.piles[place_in_pile(guess.game, setup, (seat + offset) % setup.players, depth)] = hidden[draw]
    for draw in range(draws - 1, -1, -1):
        _swap(hidden, draw, _drawn_place(draw, count, number, chance))


@inlined
def _drawn_place(draw: int, count: int, number: int, chance: np.uint64) -> int:
    return draw + below(chance + u64(draw) * STRIDE, count - draw) if draw else number % count


@inlined
def _swap(cards: Cards, first: int, second: int) -> None:
    cards[first], cards[second] = cards[second], cards[first]


@inlined
def _play_on(guess: Table, pack: Pack, setup: Setup, seat: int, category: int) -> float:
    """The seat's lead over the others' mean at the horizon, if all then play as p4."""
    game = guess.game
    for _ in range(_HORIZON):
        play_trick(guess, pack, setup, category)
        if is_over(game, setup):
            break
        category = choose_p4(guess, pack, setup, widen(game.chooser))
    total = 0
    for other in range(setup.players):
        total += game.scores[other]
    lead = game.scores[seat] - (total - game.scores[seat]) / (setup.players - 1)
    trick = setup.players if setup.keep_cards else 1
    return float(lead + _CHOOSING_WORTH * trick * (game.chooser == seat and not is_over(game, setup)))
