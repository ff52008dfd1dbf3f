"""Decks in spreadsheets: which rows are cards, and which columns are names and categories."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playbench.errors import InputError, unknown_name
from playbench.files import PathLike, writing
from playbench.levels.deck import Deck, check_size
from playbench.levels.deck_rows import NUMBERING, count_labelled_cards, count_valued_cards, mistakable
from playbench.tables import Column, Numbers, Table, naming, write_table

_MARKER = re.compile(r"\s*[(\[\uff08](lower|higher) (?:wins|is better)[)\]\uff09]$", re.I)
_NAME = re.compile(r"(card[ _]?)?names?|nom|nome|naam|navn|namn|nazwa", re.I)
_LIKELY_NAME = re.compile(r".*\bname|cards?|title|modell?|karte|carte|carta|nombre", re.I)
_ID = re.compile(r"(card[ _]?)?(#|id|no\.?|nr\.?|num\.?|number|n[°º]|№)|index|idx|row|unnamed: 0", re.I)
_PROSE = re.compile(r"descriptions?|notes?|comments?|flavou?r( text)?|images?|pictures?", re.I)


@dataclass(frozen=True, eq=False)
class DeckFile:
    """A deck together with the file that it came from, to write that file again with other values.

    Attributes:
        left_out: The columns and rows that are not in play, in words for the user.
    """

    deck: Deck
    left_out: list[str]
    _table: Table
    _numbers: list[Numbers]

    @classmethod
    def load(
        cls,
        path: PathLike,
        *,
        lower_wins: str | Iterable[str | int] = (),
        ignore: str | Iterable[str] = (),
        bounds: tuple[ArrayLike, ArrayLike] | None = None,
        decimal: str | None = None,
        encoding: str = "utf-8",
        sheet: str | None = None,
    ) -> DeckFile:
        """The arguments are those of `Deck.load`."""
        with naming(path):
            table = Table(path, decimal=decimal, encoding=encoding, sheet=sheet)
            kept = _without(table.columns, [ignore] if isinstance(ignore, str) else ignore)
            all_cards = any(column.header.casefold() == NUMBERING.casefold() and all(column.cells) for column in kept)
            names, numbers = _cards(table, kept, all_cards=all_cards)
            categories = [column.column for column in numbers]
            marked = [index for index, column in enumerate(categories) if _marker(column) == "lower"]
            deck = Deck(
                np.column_stack([column.values for column in numbers]),
                _filled(names.texts) if names else None,
                [_title(column) for column in categories],
                lower_wins=[*marked, *([lower_wins] if isinstance(lower_wins, str) else lower_wins)],
                bounds=bounds,
            )
        used = {column.index for column in (names, *categories) if column}
        left_out = [column.label for column in table.columns if column.index not in used]
        left_out += [f"row {row + 1} (a summary)" for row in kept[0].rows[len(deck) :]]
        return cls(deck, left_out, table, numbers)

    @property
    def path(self) -> Path:
        return self._table.path

    @property
    def decimals(self) -> NDArray[np.int64]:
        """For each category, the most decimal places that its cells show."""
        return np.array([numbers.style.decimals for numbers in self._numbers], np.int64)

    @property
    def fixed(self) -> NDArray[np.bool_]:
        """The cells that cannot be rewritten, being formulas, of shape (cards, categories)."""
        return np.column_stack([numbers.column.computed for numbers in self._numbers])

    def shown(self, category: str | int, value: float) -> str:
        """A value as that category's column writes it."""
        return self._numbers[self.deck.category_index(category)].style.write(value)

    def save(self, values: ArrayLike, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the same kind of file, with only the cells replaced in which `values` differ from the deck's."""
        new = Deck(values, self.deck.names, self.deck.categories).values
        self._table.save(zip(self._numbers, new.T, strict=True), path, overwrite=overwrite)


def save_deck(deck: Deck, path: PathLike, *, overwrite: bool) -> None:
    headers = [_header(name, lower) for name, lower in zip(deck.categories, deck.lower_wins, strict=True)]
    rows: list[list[str | float]] = [["Name", *headers]]
    names = _filled([name.strip() for name in deck.names])
    for name, values in zip(names, deck.values.tolist(), strict=True):
        rows.append([name, *(int(value) if repr(value).endswith(".0") else value for value in values)])
    if mistakable(names, deck.values):
        rows = [[number or NUMBERING, *row] for number, row in enumerate(rows)]
    with writing(path, overwrite=overwrite) as scratch:
        titles = [" ".join(name.split()).casefold() for name in deck.categories]
        if "" in titles or len(set(titles)) < len(titles):
            raise InputError(f"to be saved, each category needs a name of its own, but they are {deck.categories}")
        write_table(rows, scratch)


def _filled(names: Sequence[str]) -> list[str]:
    return [name or f"Card {card}" for card, name in enumerate(names, 1)]


def _header(category: str, lower_wins: bool) -> str:
    if lower_wins:
        return f"{category} (lower wins)"
    misread = _MARKER.search(name := " ".join(category.split())) or _ID.fullmatch(name) or name.casefold() == "card"
    return f"{category} (higher wins)" if misread else category


def _marker(column: Column) -> str | None:
    return match[1].lower() if (match := _MARKER.search(column.header)) else None


def _title(column: Column) -> str:
    return _MARKER.sub("", column.header)


def _without(columns: Sequence[Column], ignore: Iterable[str]) -> list[Column]:
    """The columns that `ignore` does not name, by header or else by letter."""
    kept = list(columns)
    for name in ignore:
        wanted = " ".join(str(name).split()).casefold()
        named = [column for column in columns if wanted in (column.header.casefold(), _title(column).casefold())]
        named = named or [column for column in columns if column.letter.casefold() == wanted]
        if not named:
            raise unknown_name("column", name, [column.header for column in columns])
        kept = [column for column in kept if column not in named]
    if not kept:
        raise InputError("every column is ignored")
    return kept


def _cards(table: Table, columns: Sequence[Column], *, all_cards: bool) -> tuple[Column | None, list[Numbers]]:
    """The names and the categories, without the totals and averages at the bottom."""
    names_first = sorted(columns, key=lambda column: (not _NAME.fullmatch(column.header), _holds_ids(column)))
    count = len(columns[0].rows) if all_cards else count_labelled_cards(names_first)
    names, categories = _roles([column.first(count) for column in columns])
    check_size(count, len(categories))
    numbers = table.numbers(categories)
    if not all_cards:
        count = count_valued_cards(names, np.column_stack([column.values for column in numbers]))
    if count == len(categories[0].rows):
        return names, numbers
    return names and names.first(count), table.numbers([column.first(count) for column in categories])


def _roles(columns: Sequence[Column]) -> tuple[Column | None, list[Column]]:
    """The column of names, if there is one, and the categories."""
    columns = [column for column in columns if any(column.cells) or _marker(column)]
    ids = [column for column in columns if _holds_ids(column)]
    others = [column for column in columns if column not in ids]
    names = _names(others) or next((column for column in ids if not column.numeric), None)
    categories = [column for column in others if column is not names and (_marker(column) or column.numeric)]
    if not categories:
        raise InputError("no column holds numbers; a deck has a card in each row, and a column for each category")
    if names is None and (words := categories[0].words):
        raise categories[0].error_at(
            words[0], 'is not a number; put one there, or head the column "Name" if it has names'
        )
    seen: dict[str, Column] = {}
    for column in categories:
        if not _title(column):
            raise InputError(f"{column.label} holds numbers but has no header; give it one, or ignore it by its letter")
        if (first := seen.setdefault(_title(column).casefold(), column)) is not column:
            raise InputError(f"{column.label} has the same header as column {first.letter}; rename one of them")
    return names, categories


def _holds_ids(column: Column) -> bool:
    nameless = not column.header or column.header.casefold() == "card"
    return bool(_ID.fullmatch(column.header)) or (nameless and _counts_rows(column))


def _counts_rows(column: Column) -> bool:
    texts = [text for text in column.texts if text]  # a summary has no number
    return any(texts == [str(start + row) for row in range(len(texts))] for start in (0, 1))


def _names(columns: Sequence[Column]) -> Column | None:
    columns = [column for column in columns if not _marker(column) and not _PROSE.fullmatch(column.header)]
    for column in columns:
        if _NAME.fullmatch(column.header):
            return column
    for column in columns[:1]:
        # Models such as "205 GTI" and "2CV" look like numbers that each have a unit of their own.
        units = {numeral.unit for numeral in column.numerals.values()}
        if _LIKELY_NAME.fullmatch(column.header) or (len(units) > 2 and 2 * len(units) > len(column.rows)):
            return column
    texts = [column for column in columns if not column.numeric]
    return next((column for column in texts if column.header.casefold().endswith(" name")), next(iter(texts), None))
