"""Decks in spreadsheets: which rows are cards, and which columns are names and categories."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playbench.errors import InputError, LimitError, unknown_name
from playbench.files import PathLike, writing
from playbench.levels.deck import MAX_CARDS, Deck, Origin, check_size
from playbench.levels.deck_columns import LOWER_HINT, MARKER, counts_up, derived
from playbench.levels.deck_layout import may_look_turned, why_turned
from playbench.levels.deck_rows import (
    NUMBERING,
    count_labelled_cards,
    count_valued_cards,
    is_numbered,
    mistakable,
    numberless_rows,
)
from playbench.tables import Column, Numbers, Table, naming, write_table
from playbench.tables.columns import text_of
from playbench.tables.numerals import is_file_name, is_number

_Item = TypeVar("_Item")

_NAME = re.compile(r"(card[ _]?)?names?|nom|nome|naam|navn|namn|nazwa", re.I)
_LIKELY_NAME = re.compile(r".*\bname|cards?|title|modell?|karte|carte|carta|nombre", re.I)
_ID = re.compile(
    r"(card[ _]?|karten[- ]?|lfd\.? ?)?(#|id|no\.?|nr\.?|num\.?|number|nummer|n[°º]|№)|index|idx|row|unnamed: 0", re.I
)
_PROSE = re.compile(r"descriptions?|notes?|comments?|flavou?r( text)?|images?|pictures?", re.I)
_CARD = re.compile("card|karte|carte|carta", re.I)
_MEASURED = re.compile(r"(ca\.?|approx\.?|about|\W)?\s*[0-9]", re.I)
_LONGEST_USUAL_NAME = 40
_PLAY_ANYWAY = "to play it, name it with --higher-wins or --lower-wins"


@dataclass(frozen=True, eq=False)
class DeckFile:
    """A deck together with the file that it came from, to write that file again with other values.

    Attributes:
        left_out: The columns and rows that are not in play, each with the reason.
        options: What `load` needs to read a changed copy alike. They ignore totals, which a change may disguise.
    """

    deck: Deck
    left_out: list[str]
    options: dict[str, Any]
    _table: Table
    _numbers: list[Numbers]

    @classmethod
    def load(
        cls,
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
    ) -> DeckFile:
        """The arguments are those of `Deck.load`."""
        if cards_in not in (None, "rows", "columns"):
            raise InputError(f'the cards stand in "rows" or in "columns", not in {cards_in!r}')
        with naming(path):
            table = Table(path, decimal=decimal, encoding=encoding, sheet=sheet, turned=cards_in == "columns")
            if (rows := len(table.columns[0].rows)) > 2 * MAX_CARDS:  # too many, even if headings stand among them
                raise LimitError(f"the table has room for {rows:,} cards, but the limit is {MAX_CARDS:,}")
            if cards_in is None and (doubt := why_turned(table)):
                fix = "say which with --cards-in columns or --cards-in rows (in Python, cards_in=)"
                raise InputError(f"the cards may stand in columns and not in rows, since {doubt}; {fix}")
            lower, higher, ignored = _listed(lower_wins), _listed(higher_wins), _listed(ignore)
            reading = _Reading(table, lower, higher, ignored, names)
            numbers = reading.numbers
            categories = [column.column for column in numbers]
            deck = Deck(
                np.column_stack([column.values for column in numbers]),
                _filled(reading.names.texts) if reading.names else None,
                [_title(column) for column in categories],
                lower_wins=[
                    *(index for index, column in enumerate(categories) if reading.wins.get(column.index) == "lower"),
                    *(category for category in lower if not isinstance(category, str)),
                ],
                bounds=bounds,
                origin=Origin(tuple(map(categories[0].place, categories[0].rows)), tuple(it.style for it in numbers)),
            )
        options = {
            "lower_wins": [name if isinstance(name, str) else deck.categories[name] for name in lower],
            "higher_wins": higher,
            "ignore": ignored + reading.stale,
            "names": names,
            "decimal": decimal,
            "encoding": None if encoding == "utf-8" else encoding,
            "sheet": sheet,
            "cards_in": cards_in,
        }
        return cls(deck, reading.left_out(), {name: it for name, it in options.items() if it}, table, numbers)

    @property
    def path(self) -> Path:
        """Where the deck came from."""
        return self._table.path

    @property
    def decimals(self) -> NDArray[np.int64]:
        """For each category, the most decimal places that its cells show."""
        return np.array([numbers.style.decimals for numbers in self._numbers], np.int64)

    @property
    def fixed(self) -> NDArray[np.bool_]:
        """The cells that cannot be rewritten, of shape (cards, categories): formulas, and the `unwritable` columns."""
        return np.column_stack([np.array(it.column.computed) | bool(it.unwritable) for it in self._numbers])

    @property
    def unwritable(self) -> list[str]:
        """The categories whose way of writing numbers cannot be copied, each with the reason."""
        return [
            f"{it.column.label}: no new value can be written like {it.unwritable!r}"
            for it in self._numbers
            if it.unwritable
        ]

    def shown(self, category: str | int, value: float) -> str:
        """A value as that category's column shows it."""
        return self._numbers[self.deck.category_index(category)].style.show(value)

    def save(self, values: ArrayLike, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the same kind of file, with only the cells replaced in which `values` differ from the deck's."""
        new = Deck(values, self.deck.names, self.deck.categories).values
        self._table.save(zip(self._numbers, new.T, strict=True), path, overwrite=overwrite)


def save_deck(deck: Deck, path: PathLike, *, overwrite: bool) -> None:
    cells = [[int(it) if repr(it).endswith(".0") else it for it in values] for values in deck.values.tolist()]
    totals = derived([" ".join(name.split()) for name in deck.categories], deck.values)
    headers = [
        _header(name, deck.lower_wins[at], doubtful=at in totals or counts_up([str(row[at]) for row in cells]))
        for at, name in enumerate(deck.categories)
    ]
    names = _filled([name.strip() for name in deck.names])
    rows: list[list[str | float]] = [["Name", *headers]]
    rows += [[name, *values] for name, values in zip(names, cells, strict=True)]
    if mistakable(names, deck.values) or may_look_turned(names, len(headers)):
        rows = [[number or NUMBERING, *row] for number, row in enumerate(rows)]
    with writing(path, overwrite=overwrite) as scratch:
        titles = [" ".join(name.split()).casefold() for name in deck.categories]
        if "" in titles or len(set(titles)) < len(titles):
            raise InputError(f"to be saved, each category needs a name of its own, but they are {deck.categories}")
        write_table(rows, scratch)


def _filled(names: Sequence[str]) -> list[str]:
    return [name or f"Card {card}" for card, name in enumerate(names, 1)]


def _listed(given: str | Iterable[_Item]) -> list[str | _Item]:
    return [given] if isinstance(given, str) else list(given)


def _header(category: str, lower_wins: bool, *, doubtful: bool) -> str:
    if lower_wins:
        return f"{category} (lower wins)"
    name = " ".join(category.split())
    misread = MARKER.search(name) or LOWER_HINT.search(name) or _ID.fullmatch(name) or _CARD.fullmatch(name)
    return f"{category} (higher wins)" if doubtful or misread else category


def _title(column: Column) -> str:
    """The header without its marker. "Time (s, lower wins)" keeps its closing bracket."""
    return MARKER.sub(lambda marker: "" if marker["opened"] else marker["closed"] or "", column.header)


def _called(name: object, columns: Sequence[Column]) -> list[Column]:
    """The columns with this header, or else this letter."""
    wanted = " ".join(str(name).split()).casefold()
    named = [column for column in columns if wanted in (column.header.casefold(), _title(column).casefold())]
    named = named or [column for column in columns if column.letter.casefold() == wanted]
    if not named:
        raise unknown_name("column", name, [column.header for column in columns])
    return named


class _Reading:
    """Which of a table's rows are cards, and which columns are names and categories.

    Attributes:
        wins: "lower" or "higher" by column index, where the header or the user says so. Such a column is always played.
        stale: The headers of totals that are no formulas.
    """

    names: Column | None
    numbers: list[Numbers]

    def __init__(
        self, table: Table, lower: Sequence[str | int], higher: Sequence[str], ignore: Sequence[str], names: str | None
    ) -> None:
        self._table = table
        self._ignored = {column.index for name in ignore for column in _called(name, table.columns)}
        self._column_reasons = dict.fromkeys(self._ignored, "ignored")
        self._row_reasons: dict[int, str] = {}
        self.stale: list[str] = []
        self._columns = [column for column in table.columns if column.index not in self._ignored]
        if not self._columns:
            raise InputError("every column is ignored")
        self._named = None if names is None else _called(names, self._columns)[0].index
        markers = ((column, MARKER.search(column.header)) for column in self._columns)
        self.wins = {column.index: "lower" if marker["lower"] else "higher" for column, marker in markers if marker}
        for direction, wanted in (("higher", higher), ("lower", lower)):
            for column in (it for name in wanted if isinstance(name, str) for it in _called(name, self._columns)):
                if self.wins.setdefault(column.index, direction) != direction:
                    raise InputError(f"{column.label} is marked both lower wins and higher wins; remove one of them")
        self._find_cards()
        self._drop_totals()

    def left_out(self) -> list[str]:
        used = {column.index for column in (self.names, *(it.column for it in self.numbers)) if column}
        kept = {column.index: column for column in self._columns}
        columns = [
            f"{column.label}: {self._column_reasons.get(column.index) or self._why_unplayed(kept[column.index])}"
            for column in self._table.columns
            if column.index not in used
        ]
        return columns + [
            f"{self._columns[0].place(row)}: {reason}" for row, reason in sorted(self._row_reasons.items())
        ]

    def _find_cards(self) -> None:
        numbered = is_numbered(self._columns)
        if not numbered:
            names_first = sorted(self._columns, key=lambda it: (not self._headed_name(it), self._holds_ids(it)))
            self._skip(self._columns[0].rows[count_labelled_cards(names_first) :], "a summary")
        values = [it for it in self._columns if not (self._headed_name(it) or self._holds_ids(it)) and it.numeric]
        self._skip(numberless_rows(values), "no number in any category")
        self._assign_roles()
        if not numbered:
            count = count_valued_cards(self.names, np.column_stack([it.values for it in self.numbers]))
            if summaries := self._columns[0].rows[count:]:
                self._skip(summaries, "a summary")
                self._assign_roles()

    def _skip(self, rows: Sequence[int], reason: str) -> None:
        self._row_reasons |= dict.fromkeys(rows, reason)
        self._columns = [column.without(set(rows)) for column in self._columns]

    def _assign_roles(self) -> None:
        columns = [column for column in self._columns if any(column.cells) or column.index in self.wins]
        ids = [column for column in columns if self._holds_ids(column)]
        others = [column for column in columns if column not in ids]
        self.names = (
            next((column for column in self._columns if column.index == self._named), None)
            or _names([column for column in others if column.index not in self.wins])
            or next((column for column in ids if not column.numeric), None)
        )
        categories = [it for it in others if it is not self.names and (it.index in self.wins or it.numeric)]
        if not categories:
            fix = "a deck has a card in each row, and a column for each category"
            if ids:
                fix = f"{ids[0].label} holds {self._why_unplayed(ids[0])}"
            raise InputError(f"no column holds numbers to play with; {fix}")
        if self.names is None and (words := categories[0].words):
            raise categories[0].error_at(
                words[0], 'is not a number; put one there, or head the column "Name" if it has names'
            )
        self._check_headers(categories)
        check_size(len(categories[0].rows), len(categories))
        self.numbers = self._table.numbers(categories)

    def _check_headers(self, categories: Sequence[Column]) -> None:
        seen: dict[str, Column] = {}
        for column in categories:
            if not _title(column):
                raise InputError(
                    f"{column.label} holds numbers but has no header; give it one, or ignore it by its letter"
                )
            if (first := seen.setdefault(_title(column).casefold(), column)) is not column:
                raise InputError(f"{column.label} has the same header as {first.label}; rename one of them")
            if column.index not in self.wins and LOWER_HINT.search(column.header):
                fix = 'end it in "(lower wins)" or "(higher wins)", or name it with --lower-wins or --higher-wins'
                raise InputError(f"the header of {column.label} may mean that the lower value wins; {fix}")

    def _drop_totals(self) -> None:
        ignored = []
        for column in self._table.columns:
            if column.index in self._ignored:
                with suppress(InputError):  # text is no part of a total
                    ignored += self._table.numbers([replace(column, rows=self._columns[0].rows)])
        for pool in [self.numbers, *[self.numbers + ignored] * bool(ignored)]:
            pool = sorted(pool, key=lambda it: it.column.index)
            totals = derived([_title(it.column) for it in pool], np.column_stack([it.values for it in pool]))
            for at, kind in totals.items():
                if (column := pool[at].column).index not in self.wins.keys() | self._column_reasons.keys():
                    stale = "" if all(column.computed) else ", which goes stale when they change"
                    self._column_reasons[column.index] = f"the {kind} of other columns{stale}; {_PLAY_ANYWAY}"
                    self.stale += [column.header] * bool(stale)
        self.numbers = [it for it in self.numbers if it.column.index not in self._column_reasons]
        check_size(len(self._columns[0].rows), len(self.numbers))

    def _headed_name(self, column: Column) -> bool:
        return bool(_NAME.fullmatch(column.header)) if self._named is None else column.index == self._named

    def _holds_ids(self, column: Column) -> bool:
        if column.index in self.wins or self._headed_name(column):
            return False
        texts = map(text_of, column.cells)
        nameless = not column.header or _CARD.fullmatch(column.header)
        return bool(_ID.fullmatch(column.header)) or (counts_up(texts, fewest=2) if nameless else counts_up(texts))

    def _why_unplayed(self, column: Column) -> str:
        filled = [(row, text_of(cell)) for row, cell in zip(column.rows, column.cells, strict=True) if cell]
        if not filled:
            return "empty"
        if self._holds_ids(column):
            return f"card numbers; {_PLAY_ANYWAY}" if column.numeric else "card numbers"
        if all(is_file_name(text) for _, text in filled):
            return "file names"
        if 2 * sum(bool(re.search("[0-9]", text)) for _, text in filled) <= len(filled):
            return "text"
        row, text = next((row, text) for row, text in filled if not is_number(text))
        fix = "to play it, write plain numbers, with one unit at most"
        return f"{text[:40]!r} in {column.place(row)} is not a number; {fix}"


def _names(columns: Sequence[Column]) -> Column | None:
    columns = [column for column in columns if not _PROSE.fullmatch(column.header)]
    for column in columns:
        if _NAME.fullmatch(column.header):
            return column
    likely = []
    for column in columns[:1]:
        # Models such as "205 GTI" and "2CV" look like numbers that each have a unit of their own.
        units = {numeral.unit for numeral in column.numerals.values()}
        if _LIKELY_NAME.fullmatch(column.header) or (len(units) > 2 and 2 * len(units) > len(column.rows)):
            likely.append(column)
    if likely and likely[0].numeric:
        return likely[0]
    texts = [column for column in columns if not column.numeric]
    likely += [column for column in texts if column.header.casefold().endswith(" name")] + texts
    return next(filter(_tells_cards_apart, likely), next(iter(likely), None))


def _tells_cards_apart(column: Column) -> bool:
    """Whether the cells are short words and nearly all different, unlike types, descriptions and "ca. 5 m"."""
    texts = column.texts
    repeats = len(texts) - len(set(texts))
    if repeats > max(len(texts) // 5, 1) or median(map(len, texts)) > _LONGEST_USUAL_NAME:
        return False
    return not all(is_file_name(text) or _MEASURED.match(text) for text in texts)
