"""A table's columns, and reading them as numbers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import NDArray

from playbench.errors import InputError
from playbench.tables import formats, numerals
from playbench.tables.numerals import Numeral, Style
from playbench.tables.sheet import Cell, Sheet, Stored, Turned

MISSING = re.compile(r"[-.?\u2013\u2014]*|#?n[/.]?a\.?|<na>|nan|nat|none|null|tbd|unknown|#[a-z/0]+[!?]", re.I)
_NO_WORD = re.compile(rf"[\W\d]*|{MISSING.pattern}", re.I)
_IGNORE = "leave the column out with --ignore (in Python, ignore=)"
_DECIMAL = "give the decimal mark with --decimal . or --decimal , (in Python, decimal=)"


@dataclass(frozen=True, eq=False)
class Column:
    """The cells below one header.

    Attributes:
        index, rows: Where the cells stand in the sheet, from 0.
    """

    sheet: Sheet
    header: str
    index: int
    rows: Sequence[int]

    @cached_property
    def cells(self) -> list[Cell]:
        rows = (self.sheet.rows[row] for row in self.rows)
        return [row[self.index] if self.index < len(row) else "" for row in rows]

    @property
    def texts(self) -> list[str]:
        self.check_computed()
        return [text_of(cell).replace("\u00a0", " ") for cell in self.cells]

    @cached_property
    def samples(self) -> list[Cell]:
        """For each cell, the first that is written in the same pattern. Only these few need parsing."""
        first: dict[object, Cell] = {}
        cells = self.cells
        shapes = numerals.patterns(cast(list[str], cells)) if self.sheet.separator else cells
        return list(map(first.setdefault, shapes, cells))

    @cached_property
    def counts(self) -> Counter[Cell]:
        """How many cells each sample stands for, in their order."""
        return Counter(self.samples)

    @cached_property
    def numerals(self) -> dict[str, Numeral]:
        """The samples that are written numbers."""
        texts = (cell for cell in self.counts if isinstance(cell, str))
        return {text: numeral for text in texts if (numeral := numerals.parse(text))}

    @property
    def words(self) -> list[str]:
        """The different texts that neither are numbers nor stand in for one, as "n/a", "~5" and "#DIV/0!" do."""
        others = (cell for cell in self.counts if isinstance(cell, str) and cell not in self.numerals)
        return [text for text in others if not _NO_WORD.fullmatch(text)]

    @cached_property
    def numeric(self) -> bool:
        """Whether there are numbers, and no more words than numbers."""
        self.check_computed()
        numbers = sum(count for cell, count in self.counts.items() if isinstance(cell, Stored) or cell in self.numerals)
        return numbers >= max(sum(self.counts[word] for word in self.words), 1)

    @cached_property
    def gaps(self) -> NDArray[np.bool_]:
        """For each cell, whether it is empty or says that the value is missing, as "n/a" and "-" do."""
        missing = {cell for cell in self.counts if isinstance(cell, str) and MISSING.fullmatch(cell)}
        return np.fromiter(map(missing.__contains__, self.samples), bool, len(self.rows))

    @property
    def computed(self) -> list[bool]:
        """For each cell, whether it holds a formula."""
        return [(row, self.index) in self.sheet.formulas for row in self.rows]

    @property
    def letter(self) -> str:
        """Or the row's number, if the sheet is turned."""
        return str(self.index + 1) if isinstance(self.sheet, Turned) else letters(self.index)

    @property
    def label(self) -> str:
        line = "row" if isinstance(self.sheet, Turned) else "column"
        return f"{line} {self.letter}" + (f" ({self.header[:40]!r})" if self.header else "")

    def place(self, row: int) -> str:
        """One of the sheet's rows, as the user sees it in the file."""
        return f"column {letters(row)}" if isinstance(self.sheet, Turned) else f"row {row + 1}"

    def without(self, rows: Collection[int]) -> Column:
        return replace(self, rows=[row for row in self.rows if row not in rows]) if rows else self

    def error(self, position: int, problem: str) -> InputError:
        return InputError(f"{self.place(self.rows[position])}, {self.label}: {problem}")

    def error_at(self, text: str, problem: str) -> InputError:
        return self.error(self.cells.index(text), f"{text[:40]!r} {problem}")

    def check_computed(self) -> None:
        for position, row in enumerate(self.rows if self.sheet.uncomputed else ()):
            if (row, self.index) in self.sheet.uncomputed:
                fix = f"open the file in a spreadsheet program and save it, or {_IGNORE}"
                raise self.error(position, f"the file lacks the result of this formula; {fix}")


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column read as numbers, with the style in which it writes them."""

    column: Column
    values: NDArray[np.float64]
    style: Style

    @property
    def unwritable(self) -> str | None:
        """A cell that the style would not reproduce. If there is one, no cell of the column may be rewritten."""
        return next((text for text, numeral in self.column.numerals.items() if not numeral.writable), None)

    def cell_for(self, position: int, value: float) -> Cell:
        """What stands in this cell if it is to have `value`."""
        old = self.column.cells[position]
        return formats.stored_like(old, self.style.tidy(value)) if isinstance(old, Stored) else self.style.write(value)


def read_numbers(columns: Sequence[Column], decimal: str | None) -> list[Numbers]:
    """A column that does not show which decimal mark it uses takes that of the others."""
    for column in columns:
        _check_cells(column)
    marks = [_own_mark(column, decimal) for column in columns]
    shown = set(filter(None, marks))
    shared = decimal or (shown.pop() if len(shown) == 1 else None)
    return [
        _numbers(column, mark or shared or _unshown_mark(column)) for column, mark in zip(columns, marks, strict=True)
    ]


def read_with_gaps(columns: Sequence[Column], decimal: str | None) -> list[NDArray[np.float64]]:
    """The values of `read_numbers`, with NaN for those that are missing. Each column needs one that is not."""
    filled = [column.without({column.rows[gap] for gap in np.flatnonzero(column.gaps).tolist()}) for column in columns]
    arrays = [np.full(len(column.rows), np.nan) for column in columns]
    for array, column, numbers in zip(arrays, columns, read_numbers(filled, decimal), strict=True):
        array[~column.gaps] = numbers.values
    return arrays


def text_of(cell: Cell) -> str:
    return f"{cell.value:.15g}" if isinstance(cell, Stored) else cell


def letters(index: int) -> str:
    """A to Z, then AA, as in a spreadsheet."""
    return (letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _check_cells(column: Column) -> None:
    column.check_computed()
    units: dict[Cell, str] = {}
    shares: Counter[str] = Counter()
    for cell, count in column.counts.items():
        if isinstance(cell, Stored):
            units[cell] = "%" * formats.is_percentage(cell)
        elif cell in column.numerals:
            units[cell] = column.numerals[cell].unit
        else:
            problem = f"{cell[:40]!r} is not a number" if cell else "the cell is empty"
            raise column.error(column.cells.index(cell), f"{problem}; put a number there, or {_IGNORE}")
        shares[units[cell]] += count
    if len(shares) > 1:
        usual = shares.most_common(1)[0][0]
        odd, other = (next(cell for cell, unit in units.items() if (unit == usual) is like) for like in (False, True))
        problem = f"{text_of(odd)[:40]!r} has another unit than {text_of(other)[:40]!r}"
        raise column.error(column.cells.index(odd), f"{problem}; write the whole column in one unit, or {_IGNORE}")


def _own_mark(column: Column, decimal: str | None) -> str | None:
    """The decimal mark that the column's cells prove."""
    proofs: dict[str, str] = {}
    for text, numeral in column.numerals.items():
        if len(marks := numeral.marks) == 1:
            proofs.setdefault(marks, text)
            if decimal not in (None, marks):
                raise column.error_at(text, f"is not a number with the decimal mark {decimal!r}; retype it")
    if len(proofs) > 1:
        first, second = proofs.values()
        raise column.error_at(second, f"has another decimal mark than {first[:40]!r}; use one in the whole column")
    return next(iter(proofs), None)


def _unshown_mark(column: Column) -> str:
    """The decimal mark of a file in which no cell proves one, if that is safe."""
    separator = column.sheet.separator
    for text, numeral in column.numerals.items():
        # Between commas, 1.234 is what every program writes for a fraction.
        if "," in numeral.body or ("." in numeral.body and separator != ","):
            small, large = sorted(numerals.value_of(text, mark) for mark in ".,")
            raise column.error_at(text, f"could be {small:g} or {large:g}; {_DECIMAL}")
    return "," if separator == ";" else "."


def _numbers(column: Column, mark: str) -> Numbers:
    cells = column.cells
    if all(map(numerals.is_bare, column.counts)):
        values = np.array(numerals.bare_values(cast(list[str], cells), mark))
    else:
        values = np.array(
            [numerals.value_of(it, mark) if isinstance(it, str) else formats.shown_value(it) for it in cells]
        )
    if not np.isfinite(values).all():
        raise column.error(int(np.isfinite(values).argmin()), "the number is too large; put a smaller one there")
    styles = [numerals.style_of_numerals(list(column.numerals.values()), mark)] if column.numerals else []
    if stored := [cell for cell in ([] if column.sheet.separator else cells) if isinstance(cell, Stored)]:
        styles.append(formats.style_of_stored(stored))
    return Numbers(column, values, replace(styles[0], decimals=max(style.decimals for style in styles)))
