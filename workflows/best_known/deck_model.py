"""Decks that are good by a model of one trick, which is a thousand times cheaper than their games.

The model has two numbers: how often p4 takes a trick that it chooses, if it counts no cards, and how often p0 does.
"""

import math

import numpy as np
from numpy.typing import NDArray

from playbench.chance import STRIDE, below
from playbench.kernels import kernel, subkernel
from playbench.levels.deck import Deck
from playbench.optim.arrays import Floats

Whole = NDArray[np.int64]

_MOVES_A_CARD = 6000
_FIRST_HEAT, _LAST_HEAT = 0.12, 0.004  # times the number of cards
_RESOLUTION = 1 << 20


def modelled(start: Deck, weight: float, fixed: int, rng: np.random.Generator) -> Floats:
    """A vector for which `weight` times p4's chance, less p0's, is high. The first `fixed` cards stay as they are."""
    spans = (start.upper - start.lower).astype(np.int64)
    steps = np.minimum(np.arange(spans.max() + 1)[:, np.newaxis], spans)
    shares = Deck(start.lower + steps, bounds=(start.lower, start.upper)).shares.copy()
    values = (start.values - start.lower).astype(np.int64)
    scores = np.sign(values[:, np.newaxis] - values).sum(axis=1)
    naive = start.shares.argmax(axis=1)
    _anneal(values, scores, naive, spans, shares, float(weight), fixed, rng.integers(2**63, dtype=np.uint64))
    return np.asarray(start.lower + values).ravel()


@kernel
def _anneal(
    values: Whole,
    scores: Whole,
    naive: Whole,
    spans: Whole,
    shares: Floats,
    weight: float,
    fixed: int,
    chance: np.uint64,
) -> None:
    """`values` count from the lower bounds. A score is the cards that a value beats, less those that beat it."""
    cards, categories = values.shape
    moves = _MOVES_A_CARD * cards
    heat, cooling = _FIRST_HEAT * cards * (1 + abs(weight)) / 2, (_LAST_HEAT / _FIRST_HEAT) ** (1 / moves)
    for _ in range(moves):
        card, category = fixed + below(chance, cards - fixed), below(chance + STRIDE, categories)
        old, new = values[card, category], below(chance + STRIDE + STRIDE, spans[category] + 1)
        chance += STRIDE + STRIDE + STRIDE
        tolerance = -heat * math.log((below(chance, _RESOLUTION) + 1) / _RESOLUTION)
        if _change(values, scores, naive, shares, weight, card, category, new) < -tolerance:
            _change(values, scores, naive, shares, weight, card, category, old)
        chance += STRIDE
        heat *= cooling


@subkernel
def _change(
    values: Whole, scores: Whole, naive: Whole, shares: Floats, weight: float, card: int, category: int, new: int
) -> float:
    """Set one value, and return the gain."""
    old, gain = values[card, category], -_merit(scores, naive, weight, card)
    for other in range(len(values)):
        theirs = values[other, category]
        shift = np.sign(theirs - new) - np.sign(theirs - old)
        if shift and other != card:
            gain -= _merit(scores, naive, weight, other)
            scores[other, category] += shift
            scores[card, category] -= shift
            gain += _merit(scores, naive, weight, other)
    values[card, category], naive[card] = new, 0
    for column in range(1, values.shape[1]):
        if shares[values[card, column], column] > shares[values[card, naive[card]], naive[card]]:
            naive[card] = column
    return float(gain + _merit(scores, naive, weight, card))


@subkernel
def _merit(scores: Whole, naive: Whole, weight: float, card: int) -> float:
    best = scores[card, 0]
    for category in range(1, scores.shape[1]):
        best = max(best, scores[card, category])
    return float(weight * best - scores[card, naive[card]])
