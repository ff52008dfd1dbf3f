"""A TopTrumps deck."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playbench.devices import CPU, Array, Device
from playbench.errors import InputError, LimitError, unknown_name
from playbench.files import PathLike
from playbench.tables.columns import letters
from playbench.tables.numerals import Style

Floats = NDArray[np.float64]

MAX_CARDS = 2000
MAX_CATEGORIES = 50
MAX_MAGNITUDE = 1e100
EXAMPLE_PATH = Path(__file__).parent / "decks" / "example.csv"


class Origin(NamedTuple):
    """How a deck looks in its file: each card's place, such as "row 7", and each category's way of writing numbers."""

    places: tuple[str, ...]
    styles: tuple[Style, ...]


class Deck:
    """Cards that each have a value in every category. It never changes.

    >>> deck = Deck([[3, 10], [5, 12], [4, 8]], ["Ant", "Bee", "Cat"], ["Speed", "Weight"], lower_wins=["Weight"])
    >>> deck.faults()
    []

    Args:
        values: Of shape (cards, categories).
        names, categories: By default "Card 1", "Card 2", ... and "A", "B", ...
        lower_wins: The categories, by name or index, in which the lower value takes the trick.
        bounds: The lowest and highest values that a card could have, which are all that the agent p0 knows. By default,
            the least and the greatest in each category.
        origin: Set by `load`. It affects only how the deck is shown, so equality leaves it out.

    Attributes:
        lower_wins: One boolean for each category.
        lower, upper: The bounds, one for each category.
    """

    def __init__(
        self,
        values: ArrayLike,
        names: Sequence[str] | None = None,
        categories: Sequence[str] | None = None,
        *,
        lower_wins: str | Iterable[str | int] = (),
        bounds: tuple[ArrayLike, ArrayLike] | None = None,
        origin: Origin | None = None,
    ) -> None:
        self.origin = origin
        self.values = _checked_values(values)
        cards, width = self.values.shape
        self.names = _labels("names", names, [f"Card {card + 1}" for card in range(cards)])
        self.categories = _labels("categories", categories, [letters(index) for index in range(width)])
        self.lower_wins = np.zeros(width, bool)
        for category in [lower_wins] if isinstance(lower_wins, str) else lower_wins:
            self.lower_wins[self.category_index(category)] = True
        self.lower, self.upper = self._checked_bounds(bounds)
        for array in (self.values, self.lower_wins, self.lower, self.upper):
            array.flags.writeable = False

    @staticmethod
    def load(
        path: PathLike,
        *,
        lower_wins: str | Iterable[str | int] = (),
        higher_wins: str | Iterable[str] = (),
        ignore: str | Iterable[str] = (),
        names: str | None = None,
        bounds: tuple[ArrayLike, ArrayLike] | None = None,
        decimal: str | None = None,
        encoding: str = "utf-8",
        sheet: str | None = None,
        cards_in: str | None = None,
    ) -> Deck:
        """Read a CSV, TSV or xlsx file with a card in each row. docs/decks.md says what it may hold.

        Args:
            lower_wins: Categories in which the lower value wins, beside those headed "... (lower wins)".
            higher_wins: Columns to play although they look like card numbers or totals. So does `lower_wins`.
            ignore: Columns to keep out of play, by header or letter.
            names: The column of the cards' names, by header or letter.
            decimal: "." or ",", for files whose numbers do not show which they use.
            encoding: Of a text file.
            sheet: The name of a workbook's sheet, if several hold tables.
            cards_in: "rows" or "columns". By default rows, unless the table looks turned, which is then an error.
        """
        from playbench.levels.deck_files import DeckFile

        return DeckFile.load(
            path,
            lower_wins=lower_wins,
            higher_wins=higher_wins,
            ignore=ignore,
            names=names,
            bounds=bounds,
            decimal=decimal,
            encoding=encoding,
            sheet=sheet,
            cards_in=cards_in,
        ).deck

    @staticmethod
    def example() -> Deck:
        """The model-written deck that ships with playbench: 32 creatures, with the flaws of a first draft."""
        return Deck.load(EXAMPLE_PATH)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a new .csv or .xlsx file. It holds everything but the bounds."""
        from playbench.levels.deck_files import save_deck

        save_deck(self, path, overwrite=overwrite)

    def with_values(self, values: ArrayLike) -> Deck:
        """The same cards, categories and bounds with other values."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), values=_checked_values(values))
        if twin.values.shape != self.values.shape:
            raise InputError(f"this deck's values have the shape {self.values.shape}, not {twin.values.shape}")
        twin._check_within(self.lower, self.upper)
        twin.values.flags.writeable = False
        return twin

    def category_index(self, category: str | int) -> int:
        """Where a category stands, given its name in any letter case, or its index."""
        if isinstance(category, int | np.integer) and not isinstance(category, bool):
            if 0 <= category < len(self.categories):
                return int(category)
        elif category in self.categories:
            return self.categories.index(category)
        elif (folded := str(category).strip().casefold()) in (known := [name.casefold() for name in self.categories]):
            return known.index(folded)
        raise unknown_name("category", category, self.categories)

    @property
    def labels(self) -> list[str]:
        """The names, with the place in the file or the card's number beside those that repeat."""
        counts = Counter(self.names)
        places = self.origin.places if self.origin else [f"card {card + 1}" for card in range(len(self))]
        named = zip(self.names, places, strict=True)
        return [f"{name} ({place})" if counts[name] > 1 else name for name, place in named]

    @property
    def strengths(self) -> Floats:
        """The values, negated where the lower one wins."""
        return np.asarray(self.strengths_of(self.values))

    @property
    def shares(self) -> Floats:
        """Each value between its category's worst bound, 0, and its best, 1. With equal bounds it is 0.5."""
        return np.asarray(self.shares_of(self.values))

    def strengths_of(self, values: Array, device: Device = CPU) -> Array:
        # For other values, of shape (..., categories), and likewise below.
        return device.xp.where(device.put(self.lower_wins), -values, values)

    def shares_of(self, values: Array, device: Device = CPU) -> Array:
        lower_wins, lower, upper = device.put((self.lower_wins, self.lower, self.upper))
        where, span = device.xp.where, upper - lower
        return where(span > 0, where(lower_wins, upper - values, values - lower) / where(span > 0, span, 1), 0.5)

    def faults(self) -> list[str]:
        """What makes the deck invalid by Volz, section 2.4.1.2: equal cards, or one that beats all in everything."""
        faults = []
        labels: list[str] = []  # made on demand, as searches ask this of every deck
        first_alike: dict[bytes, int] = {}
        for card, row in enumerate(self.values):
            if (first := first_alike.setdefault(row.tobytes(), card)) != card:
                labels = labels or self.labels
                faults.append(f"{labels[card]} has the same values as {labels[first]}")
        strengths = self.strengths
        best = int(strengths[:, 0].argmax())
        if (strengths[best] > np.delete(strengths, best, axis=0)).all():
            faults.append(f"{self.labels[best]} beats every other card in every category")
        return faults

    @property
    def valid(self) -> bool:
        """Whether it has no `faults`."""
        return not self.faults()

    def _checked_bounds(self, bounds: tuple[ArrayLike, ArrayLike] | None) -> tuple[Floats, Floats]:
        if bounds is None:
            return self.values.min(axis=0), self.values.max(axis=0)
        try:
            lower, upper = (np.broadcast_to(bound, len(self.categories)).astype(float) for bound in bounds)
        except (TypeError, ValueError):
            raise InputError(f"bounds are a lowest and a highest value for {len(self.categories)} categories") from None
        if not (np.abs([lower, upper]) <= MAX_MAGNITUDE).all():
            raise InputError(f"bounds must be finite and within ±{MAX_MAGNITUDE:g}")
        self._check_within(lower, upper)
        return lower, upper

    def _check_within(self, lower: Floats, upper: Floats) -> None:
        if (outside := (self.values < lower) | (self.values > upper)).any():
            card, category = np.argwhere(outside)[0]
            raise InputError(
                f"{self.names[card]} has {self.values[card, category]:g} in category {self.categories[category]}, "
                f"outside its bounds {lower[category]:g} to {upper[category]:g}"
            )

    def __len__(self) -> int:
        return len(self.values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Deck) and self._content() == other._content()

    def __hash__(self) -> int:
        return hash(self._content())

    def _content(self) -> tuple[Any, ...]:
        arrays = self.values, self.lower_wins, self.lower, self.upper
        return *self.names, *self.categories, *(array.tobytes() for array in arrays)

    def __repr__(self) -> str:
        return f"<Deck of {len(self)} cards in {len(self.categories)} categories>"


def check_size(cards: int, categories: int) -> None:
    if cards < 2 or categories < 1:
        raise InputError(f"a deck needs at least 2 cards and 1 category, but this has {cards} and {categories}")
    if cards > MAX_CARDS or categories > MAX_CATEGORIES:
        raise LimitError(
            f"the deck has {cards:,} cards and {categories:,} categories; "
            f"the limits are {MAX_CARDS:,} and {MAX_CATEGORIES}"
        )


def _checked_values(values: ArrayLike) -> Floats:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError("every card must have the same number of values") from None
    if array.ndim != 2 or array.dtype.kind not in "fiub":
        raise InputError(f"a deck's values are numbers of shape (cards, categories), not {array.dtype} {array.shape}")
    check_size(*array.shape)
    # Adding zero copies the array, and turns -0.0 into 0.0.
    array = np.ascontiguousarray(array, np.float64) + 0.0
    if not (usable := np.abs(array) <= MAX_MAGNITUDE).all():
        card, category = np.argwhere(~usable)[0]
        raise InputError(
            f"values must be finite and within ±{MAX_MAGNITUDE:g}, "
            f"but card {card + 1} has {array[card, category]} in category {category + 1}"
        )
    return array


def _labels(what: str, given: Sequence[str] | None, default: list[str]) -> list[str]:
    labels = default if given is None else [str(label) for label in given]
    if len(labels) != len(default):
        raise InputError(f"the values call for {len(default)} {what}, but there are {len(labels)}")
    return labels
