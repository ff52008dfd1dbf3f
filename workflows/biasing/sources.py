"""One table of playthroughs, as columns of numbers or of text."""

import contextlib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.errors import InputError
from playbench.tables import Column, Table, naming
from playbench.tables.columns import MISSING
from playbench.tables.numerals import is_number
from playbench.tables.sheet import check_size
from playbench.workflows.biasing.headers import Choice, key_of

# Floats with NaN for a missing value, or text with "".
Values = NDArray[Any]

_LONGEST = 200  # characters of a text that count
_SUMMARY = re.compile(r"(grand )?totals?:?|sum:?|mean:?|average:?|median:?", re.I)
_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_CATEGORIES = ("none", "unknown")  # among words, these are values


class Source:
    """A table in memory.

    Attributes:
        headers: Each column's header, by its key.
        notes: What the user should know of its reading.
    """

    def __init__(self, name: str, columns: Sequence[tuple[object, Any]], notes: Sequence[str] = ()) -> None:
        self.name, self.notes = name, list(notes)
        headed = [(str(header).strip(), column) for header, column in columns if key_of(header)]
        if len(headed) < len(columns):
            self.notes.append(f"{name} has a column without a header, which is left out.")
        for key, count in Counter(key_of(header) for header, _ in headed).items():
            if count > 1:
                header = next(header for header, _ in headed if key_of(header) == key)
                raise InputError(f"{name} has {count} columns named {header!r}; rename or remove all but one")
        self.headers = {key_of(header): header for header, _ in headed}
        self._columns = {key_of(header): column for header, column in headed}
        self._as_text: dict[str, Values] = {}
        self.rows = self._count_rows()

    def texts(self, key: str) -> Values:
        if key not in self._as_text:
            column = self._columns[key]
            if column.dtype.kind == "f":
                self._as_text[key] = _cleaned([f"{value:.17g}" for value in column.tolist()])
            else:
                self._as_text[key] = _cleaned(["" if it is None else str(it).strip() for it in column.tolist()])
        return self._as_text[key]

    def read(self, key: str) -> Values:
        """As numbers where they are numbers."""
        column = self._columns[key]
        if column.dtype.kind in "biuf":
            values: Values = column.astype(float)
        else:
            texts = self.texts(key)
            try:
                values = np.array([np.nan if MISSING.fullmatch(text) else float(text) for text in texts.tolist()])
            except ValueError:
                return _words(texts)
        if (huge := abs(values) > 1e100).any():
            place = f"{self.name}: row {huge.argmax() + 1}, column {self.headers[key]!r}"
            raise InputError(f"{place} is {values[huge][0]:g}; put a number within ±1e100 or NaN there")
        return values

    def _count_rows(self) -> int:
        rows = max((column.size for column in self._columns.values()), default=0)
        if not rows:
            raise InputError(f"{self.name} has no rows")
        for key, column in self._columns.items():
            if column.shape != (rows,):
                shape = f"the shape {column.shape}, not one value for each of {rows:,} rows"
                raise InputError(f"{self.name}: column {self.headers[key]!r} has {shape}")
        with naming(self.name):
            check_size(rows, len(self._columns))
        return int(rows)


class FileSource(Source):
    """It keeps no cells, which take far more room than their numbers. A column's fault counts only if it is used."""

    def __init__(self, name: str, path: Path, choice: Choice, options: Mapping[str, Any]) -> None:
        with naming(path):
            table = Table(path, **options)
        footer = _footer(table.columns)
        notes = [f"{name}: row {row + 1} is left out, as it is no playthrough." for row in footer]
        super().__init__(name, [(column.header, column.without(set(footer))) for column in table.columns], notes)
        columns, self._columns, self._path = self._columns, {}, path
        self._texts = {key: _tried(_texts, it) for key, it in columns.items() if choice.may_group(it.header)}
        measured = {key: column for key, column in columns.items() if choice.may_measure(column.header)}
        numbers: dict[str, Values] = {}
        with contextlib.suppress(InputError):  # together, one may show the decimal mark of another
            numeric = {key: column for key, column in measured.items() if column.numeric}
            numbers = dict(zip(numeric, table.numbers_with_gaps(list(numeric.values())), strict=True))

        def alone(column: Column) -> Values:
            return table.numbers_with_gaps([column])[0] if column.numeric else _words(_texts(column))

        self._values = {key: numbers[key] if key in numbers else _tried(alone, it) for key, it in measured.items()}

    def texts(self, key: str) -> Values:
        return self._unless_faulty(self._texts[key])

    def read(self, key: str) -> Values:
        return self._unless_faulty(self._values[key])

    def _unless_faulty(self, found: Values | str) -> Values:
        if isinstance(found, str):
            raise InputError(f"{self._path}: {found}")
        return found

    def _count_rows(self) -> int:
        return max((len(column.rows) for column in self._columns.values()), default=0)


def _tried(read: Callable[[Column], Values], column: Column) -> Values | str:
    try:
        return read(column)
    except InputError as error:
        return str(error)


def _texts(column: Column) -> Values:
    return _cleaned(column.texts)


def _footer(columns: Sequence[Column]) -> list[int]:
    """The last rows, if they are totals or lone remarks."""
    rows, end = columns[0].rows, len(columns[0].rows)
    while end > 1 and (filled := [column for column in columns if column.cells[end - 1] != ""]):
        label = filled[0].cells[end - 1]
        lone = len(filled) == 1 and len(columns) > 2 and not is_number(label)
        if not (lone or (_SUMMARY.fullmatch(str(label)) and filled[0].cells.count(label) == 1)):
            break
        end -= 1
    return list(rows[end:])


def _cleaned(texts: Sequence[str]) -> Values:
    # NumPy gives every text the room of the longest.
    cleaned = {text: unicodedata.normalize("NFC", text)[:_LONGEST] for text in set(texts)}
    cleaned |= {text: "" for text in cleaned if MISSING.fullmatch(text) and text.casefold() not in _CATEGORIES}
    return np.array([cleaned[text] for text in texts])


def _words(texts: Values) -> Values:
    """Truths count as numbers."""
    words, places = np.unique(texts, return_inverse=True)
    truths = _TRUTHS | {"": np.nan}
    if all(word.casefold() in truths for word in words.tolist()):
        return np.array([truths[word.casefold()] for word in words.tolist()])[places]
    return texts
