"""One round of search for one problem of TopTrumps."""

from functools import partial

import numpy as np

from playbench.optim.arrays import Floats
from playbench.suites.best_known_file import Key
from playbench.workflows.best_known.deck_model import modelled
from playbench.workflows.best_known.deck_space import CATEGORIES, DeckSpace
from playbench.workflows.best_known.evolution import evolve, widen_front

_EVALUATIONS, _FRONT_EVALUATIONS, _BATCH = 1000, 400, 8
_STARTS, _MODELLED_STARTS = 40, 2
# The weights of p4's chance against p0's that suit each function, or lead along each front.
_WEIGHTS = {("f3",): (0.7, 3), ("f1", "f3"): (0.7, 3), ("f3", "f4"): (-1.5, 1), ("f3", "f5"): (-1.5, 1)}


def search_deck(space: DeckSpace, key: Key, rng: np.random.Generator) -> None:
    """Decks built for the purpose, then small changes to the best so far."""
    goal, vary = space.goals[key], partial(_children, space, rng)
    built = space.storable(_starts(space, goal, rng))
    if len(goal) == 1:
        space.offer(evolve(space, key, np.concatenate([space.entries[key].points, built]), vary, _EVALUATIONS, 2))
    else:
        space.evaluate(built, goal)
        widen_front(space, key, vary, _FRONT_EVALUATIONS)


def _starts(space: DeckSpace, goal: tuple[str, ...], rng: np.random.Generator) -> Floats:
    if goal == ("f1",):  # one card of the highest values dominates the whole box
        return space.problem.upper[np.newaxis]
    if goal == ("f2",):
        return space.corners
    if goal[0] == "f1":
        partner = next(space.entries[key].points for key, own in space.goals.items() if own == goal[1:])
        decks = _with_high_card(space, partner[0], rng)
    else:
        decks = _ordered(space, rng)
    if goal not in _WEIGHTS:
        return decks
    vector, fixed = space.uniform(rng, 1)[0], int(goal[0] == "f1")
    vector[: fixed * CATEGORIES] = space.problem.upper[: fixed * CATEGORIES]
    for weight in rng.uniform(*_WEIGHTS[goal], _MODELLED_STARTS):
        space.check()
        cards = modelled(space.problem.content(vector), weight, fixed, rng).reshape(-1, CATEGORIES)
        # The order of the cards decides who is dealt which, and so how lucky the deck is.
        decks = np.vstack([decks, *(rng.permutation(cards).ravel() for _ in range(_STARTS // _MODELLED_STARTS))])
    return decks


def _ordered(space: DeckSpace, rng: np.random.Generator) -> Floats:
    """Decks whose cards rank alike in all categories, so that choosing gains nothing."""
    lower, upper = space.problem.lower[:CATEGORIES], space.problem.upper[:CATEGORIES]
    cards = space.problem.dimension // CATEGORIES
    ranks = rng.random((_STARTS, cards, 1)).argsort(axis=1) / cards
    grades = rng.choice([*(upper - lower + 1), 2, 3, cards], (_STARTS, 1, 1))
    shares = np.floor(ranks * grades) / np.maximum(grades - 1, 1)
    return np.asarray(lower + shares * (upper - lower)).reshape(_STARTS, -1)


def _with_high_card(space: DeckSpace, vector: Floats, rng: np.random.Generator) -> Floats:
    """The deck, with one card moved towards the upper bounds: each in turn all the way, then each a part of it."""
    cards, upper = vector.reshape(-1, CATEGORIES), space.problem.upper[:CATEGORIES]
    places = np.tile(np.arange(len(cards)), 2)
    parts = np.minimum(rng.uniform(0, 2, (len(places), CATEGORIES)), 1)
    parts[: len(cards)] = 1
    decks = np.tile(cards, (len(places), 1, 1))
    decks[np.arange(len(places)), places] += parts * (upper - cards[places])
    return decks.reshape(len(places), -1)


def _children(space: DeckSpace, rng: np.random.Generator, parents: Floats, _done: float) -> Floats:
    lower, upper = space.problem.lower[:CATEGORIES], space.problem.upper[:CATEGORIES]
    decks, mates = parents[rng.integers(len(parents), size=(2, _BATCH))].reshape(2, _BATCH, -1, CATEGORIES)
    for cards, mate in zip(decks, mates, strict=True):
        before = cards.copy()
        while (cards == before).all():
            _move(cards, mate, lower, upper, rng)
            np.clip(np.rint(cards), lower, upper, out=cards)
    return decks.reshape(_BATCH, -1)


def _move(cards: Floats, mate: Floats, lower: Floats, upper: Floats, rng: np.random.Generator) -> None:
    (one, other), category = rng.integers(len(cards), size=2), rng.integers(CATEGORIES)
    span = upper - lower
    near = np.abs((cards - cards[one]) / (span + 1)).sum(axis=1).argsort(kind="stable")[rng.integers(1, 6)]
    match rng.integers(10):
        case 0:
            cards[one, category] = rng.integers(lower[category], upper[category], endpoint=True)
        case 1 | 2:
            cards[one, category] += rng.normal() * (1 + span[category] / 12)
        case 3:
            cards[[one, other]] = cards[[other, one]]
        case 4:
            cards[[one, near]] = cards[[near, one]]
        case 5:
            cards[one] = cards[other if rng.random() < 0.5 else near]
        case 6:
            cards[one] += rng.normal(0, 0.15) * span
        case 7:
            cards[one, category] = cards[other, category] + rng.integers(-1, 2)
        case 8:
            cards[one] = mate[one]
        case _:  # the card that holds most of the hypervolume
            highest = (cards - lower + 1).prod(axis=1).argmax()
            cards[highest, category] += rng.normal() * (1 + span[category] / 6)
