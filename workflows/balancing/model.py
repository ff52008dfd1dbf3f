"""A deck under edit, whose distance from the goals is known at once. Cells are numbered card by card."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.envs.toptrumps.rules import Rules
from playbench.kernels import unnamed
from playbench.levels.deck import Deck
from playbench.workflows.balancing import duels
from playbench.workflows.balancing.duels import Cards, Floats, Ints, Moves, Odds, Scratch, Term, Terms

# Once cards have been played, p4 often prefers a category that began with slightly more threats.
_P4_SHARPNESS = 3.0
_FIGURE_WEIGHT = 0.25  # beside a card's, so that a goal out of reach does not spoil the cards
_WORK_A_CALL = 1_000_000  # cells scanned times the deck's cells, so that Ctrl-C is heard
_TINY = 1e-4


class Option(NamedTuple):
    """The best that one cell can do."""

    strength: float
    loss: float
    size: float


class Model:
    """`ladders` has the values that each category may take.

    Attributes:
        movable: By card and category, whether a rung is within reach.
        changes: The strength of each cell that differs from the original.
        terms: The caller sets their bounds.
    """

    def __init__(self, deck: Deck, ladders: list[Floats], rules: Rules, max_move: float | None) -> None:
        self.cards, self.categories = deck.values.shape
        self.changes: dict[int, float] = {}
        self._signs = np.where(deck.lower_wins, -1.0, 1.0)
        self._deck = _cards_of(deck)
        self._moves = _moves_of(deck, ladders, max_move)
        self.movable = (self._moves.firsts <= self._moves.lasts).T & (self._moves.heights > 1)
        weights = [rules.players / 2] * self.cards + [self.categories / 2] * self.categories
        weights += [_FIGURE_WEIGHT] * len(Term)
        predicted, offsets, low, high = np.zeros((4, len(weights)))
        self.terms = Terms(predicted, offsets, low, high, np.array(weights), np.zeros(1))
        self.price = self.least_price = 0.01 / self.cards
        scratch = Scratch(*np.zeros((3, self.cards)))
        self._bare = unnamed(self._deck, _odds_of(deck, rules), self.terms, scratch, self._moves)

    @property
    def values(self) -> Floats:
        return np.asarray(self._deck.strengths.T * self._signs)

    @property
    def price(self) -> float:
        """The loss that a change across a whole column must remove. At the least price, size only breaks ties."""
        return float(self.terms.price[0])

    @price.setter
    def price(self, price: float) -> None:
        self.terms.price[0] = price

    def put(self, cell: int, strength: float) -> None:
        duels.edit(cell // self.categories, cell % self.categories, strength, self._bare)
        self.changes[cell] = strength
        if strength == self._origin(cell):
            del self.changes[cell]

    def revert(self, cell: int) -> None:
        self.put(cell, self._origin(cell))

    def restore(self, changes: dict[int, float]) -> None:
        for cell in self.changes.keys() - changes.keys():
            self.revert(cell)
        for cell, strength in changes.items() - self.changes.items():
            self.put(cell, strength)

    def size(self, cell: int) -> float:
        """Of a cell's change, from 0 to 1."""
        if cell not in self.changes:
            return 0
        card, category = divmod(cell, self.categories)
        moves = self._moves
        rung = moves.ladders[category, : moves.heights[category]].searchsorted(self.changes[cell])
        return float(abs(moves.places[category, rung] - moves.origin_places[category, card]))

    def total_size(self) -> float:
        return sum(map(self.size, sorted(self.changes)))

    def loss(self) -> float:
        return duels.predict(self._bare)

    def gaps(self) -> Floats:
        """By term: how far it lies beyond its bounds."""
        self.loss()
        values = self.terms.predicted + self.terms.offsets
        return np.asarray(np.maximum(self.terms.low - values, values - self.terms.high).clip(0))

    def faulty_cards(self) -> NDArray[np.bool_]:
        """Those that beat all others in everything, or have a twin."""
        faulty = np.asarray(~self._deck.threats.any(axis=0))
        if self._deck.twins[0]:
            _, kinds, alike = np.unique(self.values, axis=0, return_inverse=True, return_counts=True)
            faulty |= alike[kinds.ravel()] > 1
        return faulty

    def options(self, cells: Ints, zooms: int) -> Floats:
        """A row for each cell, with the fields of Option. Each zoom narrows the ladder to a third."""
        found, size = np.empty((len(cells), 3)), max(_WORK_A_CALL // self._deck.strengths.size, 1)
        for first in range(0, len(cells), size):
            duels.scan(cells[first : first + size], zooms, found[first : first + size], self._bare)
        return found

    def option(self, cell: int) -> Option:
        return Option(*self.options(np.array([cell]), zooms=12)[0].tolist())

    def calibrate(self, measured: Floats) -> None:
        """Shift the predictions to agree with games of the present deck."""
        # Twice, since the extremes are predicted from the shifted cards and categories.
        for _ in range(2):
            self.loss()
            self.terms.offsets[:] = self.scaled(measured) - self.terms.predicted

    def scaled(self, values: Floats) -> Floats:
        """Values of the terms, on the scales on which they are predicted. Infinities stay."""
        scaled = values.copy()
        figures = scaled[-len(Term) :]
        skill = np.clip(figures[Term.SKILL], _TINY, 1 - _TINY)
        figures[: Term.ROUNDS + 1] = np.log(np.maximum(figures[: Term.ROUNDS + 1], _TINY))
        figures[Term.SKILL] = np.log(skill / (1 - skill))
        return np.where(np.isfinite(values), scaled, values)

    def _origin(self, cell: int) -> float:
        return float(self._moves.origins.T[divmod(cell, self.categories)])


def _cards_of(deck: Deck) -> Cards:
    strengths = deck.strengths.T.copy()
    threats = np.array([2 * len(deck) - 1 - _twice_below(column, column) for column in strengths])
    alike = np.unique(deck.values, axis=0, return_counts=True)[1]
    bounds = np.column_stack([strengths.min(axis=1), strengths.max(axis=1)])
    return Cards(strengths, threats, bounds, deck.shares.argmax(axis=1), np.array([(alike * (alike - 1)).sum() // 2]))


def _odds_of(deck: Deck, rules: Rules) -> Odds:
    threats = np.arange(2 * len(deck) - 1)
    beats_one = 1 - threats / threats[-1]
    return Odds(
        int(rules.players),
        bool(rules.keep_cards),
        rules.setup(*deck.values.shape).rounds,
        np.exp(-_P4_SHARPNESS * np.sqrt(threats / 2)),
        beats_one ** (rules.players - 1),
        beats_one ** (rules.players - 2),
    )


def _moves_of(deck: Deck, ladders: list[Floats], max_move: float | None) -> Moves:
    origins, heights = deck.strengths.T.copy(), np.array([len(ladder) for ladder in ladders])
    rungs, places = np.zeros((2, len(ladders), max(heights.max(), 1)))
    firsts, lasts = np.zeros((2, *origins.shape), np.int64)
    reach = np.inf if max_move is None else max_move * np.abs(origins) * (1 + 1e-12)
    lowest, highest = origins - reach, origins + reach
    for category, ladder in enumerate(ladders):
        rising = -ladder[::-1] if deck.lower_wins[category] else ladder
        rungs[category, : len(ladder)] = rising
        places[category, : len(ladder)] = _places(origins[category], rising)
        firsts[category] = rising.searchsorted(lowest[category])
        lasts[category] = rising.searchsorted(highest[category], "right") - 1
    return Moves(rungs, places, heights, origins, np.array([_places(it, it) for it in origins]), firsts, lasts)


def _places(column: Floats, values: Floats) -> Floats:
    """Half by value and half by rank: among weights up to 6,000, going from 2 to 200 is no small change."""
    by_value = (values - column.min()) / (np.ptp(column) or 1)
    return np.asarray(by_value / 2 + _twice_below(column, values) / (4 * len(column)))


def _twice_below(column: Floats, values: Floats) -> NDArray[np.intp]:
    """Twice the entries of `column` below each value, plus those equal to it."""
    rising = np.sort(column)
    return rising.searchsorted(values, "left") + rising.searchsorted(values, "right")
