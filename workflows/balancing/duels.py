"""Kernels that predict a deck's figures from one trick, without playing a game, and so without noise.

They predict terms: each card's share of its tricks, each category's share of p4's picks, and then the figures of
`Term`. A prediction needs only the right trend, as offsets from real games set its level.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.kernels import Bare, kernel, subkernel

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

FAULT_LOSS = 1e4  # outweighs all other goals
_PROBES = 7  # rungs tried at each zoom
u64 = np.uint64  # an unsigned index spares the test for a negative one


class Term(IntEnum):
    """Skill is predicted as log-odds, and the others up to ROUNDS as logarithms."""

    SKILL = 0
    LEAD_CHANGES = 1
    CHOOSER_CHANGES = 2
    MARGIN = 3
    DRAWS = 4
    ROUNDS = 5
    STRONGEST_CARD = 6
    WEAKEST_CARD = 7
    RAREST_CATEGORY = 8


class Cards(NamedTuple):
    """The deck being edited. Tables are (categories, cards), and in all of them a higher value wins."""

    strengths: Floats
    threats: Ints  # twice the other cards that are better, plus those that are equal
    bounds: Floats  # (categories, 2): the worst and the best
    naive_choice: Ints  # by card
    twins: Ints  # one number: the pairs of equal cards


class Odds(NamedTuple):
    """The rules, and tables by a value's threats."""

    players: int
    keep_cards: bool
    rounds: int
    appeal: Floats  # to p4
    beats_all: Floats  # the chance to beat all other players
    beats_rest: Floats  # and all of them but one


class Terms(NamedTuple):
    """By term."""

    predicted: Floats
    offsets: Floats
    low: Floats
    high: Floats
    weights: Floats
    price: Floats  # one number: the loss that a change across a whole column must remove


class Scratch(NamedTuple):
    """By card."""

    appeal: Floats
    defence: Floats
    calls: Floats  # by half the threats


class Moves(NamedTuple):
    """Where cells may go."""

    ladders: Floats  # (categories, rungs): strengths, rising
    places: Floats  # the same from 0 to 1, which measures the size of a change
    heights: Ints  # by category: the rungs in use
    origins: Floats  # (categories, cards): the designer's own strengths
    origin_places: Floats
    firsts: Ints  # (categories, cards): the rungs that a cell may take, both included
    lasts: Ints


@kernel
def edit(card: int, category: int, strength: float, bare: Bare) -> None:
    _put(Cards(*bare[0]), card, category, strength)


@kernel
def predict(bare: Bare) -> float:
    """Fill in the predictions, and return the loss."""
    return _loss(Cards(*bare[0]), Odds(*bare[1]), Terms(*bare[2]), Scratch(*bare[3]))


@kernel
def scan(cells: Ints, zooms: int, found: Floats, bare: Bare) -> None:
    """For each cell by itself, find its best strength, with the loss and the size of the change there."""
    deck, odds, terms = Cards(*bare[0]), Odds(*bare[1]), Terms(*bare[2])
    scratch, moves = Scratch(*bare[3]), Moves(*bare[4])
    for index in range(len(cells)):
        card, category = divmod(cells[index], len(deck.strengths))
        present, origin = deck.strengths[category, card], moves.origin_places[category, card]
        first, last, least, best = moves.firsts[category, card], moves.lasts[category, card], np.inf, 0
        for _ in range(zooms):
            stride = max((last - first) / (_PROBES - 1), 1.0)
            for probe in range(min(_PROBES, last - first + 1)):
                rung = first + int(probe * stride + 0.5)
                _put(deck, card, category, moves.ladders[category, rung])
                loss, size = _loss(deck, odds, terms, scratch), abs(moves.places[category, rung] - origin)
                if loss + terms.price[0] * size < least:
                    least, best = loss + terms.price[0] * size, rung
                    found[index, 0], found[index, 1], found[index, 2] = moves.ladders[category, rung], loss, size
            if stride == 1:
                break
            first, last = max(best - math.ceil(stride) + 1, first), min(best + math.ceil(stride) - 1, last)
        _put(deck, card, category, present)


@subkernel
def _put(deck: Cards, card: int, category: int, strength: float) -> None:
    column, threats = deck.strengths[category], deck.threats[category]
    old, count = column[card], len(column)
    deck.twins[0] -= _twins_of(deck, card)
    column[card], own = strength, -1
    for other in range(count):
        rival = column[other]
        threats[other] += int(strength > rival) + int(strength >= rival) - int(old > rival) - int(old >= rival)
        own += int(rival > strength) + int(rival >= strength)
    threats[card] = own
    deck.twins[0] += _twins_of(deck, card)

    worst, best = deck.bounds[category, 0], deck.bounds[category, 1]
    if not (worst < old < best and worst <= strength <= best):
        lowest = highest = strength
        for other in range(count):
            lowest, highest = min(lowest, column[other]), max(highest, column[other])
        deck.bounds[category, 0], deck.bounds[category, 1] = lowest, highest
    moved = worst != deck.bounds[category, 0] or best != deck.bounds[category, 1]
    for other in range(0 if moved else card, count if moved else card + 1):
        _choose_naively(deck, other)


@subkernel
def _twins_of(deck: Cards, card: int) -> int:
    twins, (categories, count) = -1, deck.strengths.shape
    for other in range(count):
        category = 0
        while category < categories and deck.strengths[category, other] == deck.strengths[category, card]:
            category += 1
        twins += category == categories
    return twins


@subkernel
def _choose_naively(deck: Cards, card: int) -> None:
    highest = -1.0
    for category in range(len(deck.strengths)):
        worst, best = deck.bounds[category, 0], deck.bounds[category, 1]
        share = (deck.strengths[category, card] - worst) / (best - worst) if best > worst else 0.5
        if share > highest:
            highest, deck.naive_choice[card] = share, category


@subkernel
def _loss(deck: Cards, odds: Odds, terms: Terms, scratch: Scratch) -> float:
    """How far the terms lie beyond their bounds."""
    categories, count = deck.strengths.shape
    predicted, figures = terms.predicted, terms.predicted[count + categories :]
    skilled, naive = _play_trick(deck, odds, predicted, scratch)
    _play_game(odds, count, skilled, naive, figures)
    strongest, weakest, rarest = -np.inf, np.inf, np.inf
    for term in range(count + categories):
        share = predicted[term] + terms.offsets[term]
        if term < count:
            strongest, weakest = max(strongest, share), min(weakest, share)
        else:
            rarest = min(rarest, share)
    figures[Term.STRONGEST_CARD.value], figures[Term.WEAKEST_CARD.value] = strongest, weakest
    figures[Term.RAREST_CATEGORY.value] = rarest

    loss = FAULT_LOSS * (deck.twins[0] + _has_master(deck))
    for term in range(len(predicted)):
        value = predicted[term] + terms.offsets[term]
        gap = max(terms.low[term] - value, value - terms.high[term])
        if gap > 0:
            # The step makes closing the last sliver worth any size of change.
            loss += terms.weights[term] * gap + 2 * terms.price[0]
    return float(loss)


@subkernel
def _has_master(deck: Cards) -> bool:
    """Whether one card beats all others in everything."""
    categories, count = deck.strengths.shape
    for card in range(count):
        category = 0
        while category < categories and deck.threats[category, card] == 0:
            category += 1
        if category == categories:
            return True
    return False


@subkernel
def _play_trick(deck: Cards, odds: Odds, shares: Floats, scratch: Scratch) -> tuple[float, float]:
    """Predict the cards' and categories' shares. Returns p4's and p0's chances to take a trick that they call."""
    categories, count = deck.strengths.shape
    appeal, defence, calls = scratch
    skilled_calls = 1.1 / odds.players
    for card in range(count):
        appeal[card] = defence[card] = shares[card] = 0.0
    for category in range(categories):
        for card in range(count):
            appeal[card] += odds.appeal[u64(deck.threats[category, card])]
    for card in range(count):
        appeal[card] = 1 / appeal[card]

    for category in range(categories):
        threats, picks = deck.threats[category], 0.0
        for place in range(count):
            calls[place] = 0.0
        for card in range(count):
            threat = u64(threats[card])
            pick = odds.appeal[threat] * appeal[card]
            picks += pick
            shares[card] += pick * odds.beats_all[threat]
            calls[threat >> u64(1)] += skilled_calls * pick + (1 - skilled_calls) * (
                deck.naive_choice[card] == category
            )
        shares[count + category] = picks / count
        # From the worst value up, so that `calls` becomes the calls that a value beats; half of those that it ties.
        beaten = 0.0
        for place in range(count - 1, -1, -1):
            beaten, calls[place] = beaten + calls[place], beaten + calls[place] / 2
        for card in range(count):
            threat = u64(threats[card])
            defence[card] += calls[threat >> u64(1)] * odds.beats_rest[threat]

    skilled = naive = 0.0
    for card in range(count):
        naive_attack = odds.beats_all[u64(deck.threats[deck.naive_choice[card], card])]
        skilled, naive = skilled + shares[card], naive + naive_attack
        attack = skilled_calls * shares[card] + (1 - skilled_calls) * naive_attack
        shares[card] = (attack + (odds.players - 1) * defence[card] / count) / odds.players
    return skilled / count, naive / count


@subkernel
def _play_game(odds: Odds, cards: int, skilled: float, naive: float, figures: Floats) -> None:
    """The choice passes between p4 and the others as a Markov chain, so p4's lead is a random walk with drift."""
    rivals = odds.players - 1
    loses, regains = max(1 - skilled, 1e-4), max(1 - naive, 1e-4) / rivals
    held = regains / (regains + loses)
    drift = held - (1 - held) / rivals
    variance = held * (1 - held) * max(2 / (regains + loses) - 1, 0.01) * (odds.players / rivals) ** 2
    tricks = float(odds.rounds)
    if odds.keep_cards:
        # The gambler's ruin.
        hand = cards / odds.players
        edge = max(abs(drift) * hand / variance, 1e-6)
        tricks = min(hand * hand / variance * math.tanh(edge) / edge, tricks)
    spread = math.sqrt(variance * tricks)
    lead = drift * tricks / spread
    figures[Term.SKILL.value] = 1.7 * lead
    figures[Term.LEAD_CHANGES.value] = math.log(spread / variance) - 0.5 * math.log(1 + lead * lead)
    figures[Term.CHOOSER_CHANGES.value] = math.log(tricks * (held * loses + (1 - held) * regains * rivals))
    figures[Term.MARGIN.value] = math.log(spread) + 0.5 * math.log(2 / math.pi + lead * lead)
    figures[Term.DRAWS.value] = -math.log(spread) - 0.5 * lead * lead
    figures[Term.ROUNDS.value] = math.log(tricks)
