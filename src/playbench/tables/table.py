"""A user's table and its file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playbench.errors import InputError
from playbench.files import PathLike, read_limited, writing
from playbench.tables import delimited
from playbench.tables.columns import Column, Numbers, read_numbers, read_with_gaps, text_of
from playbench.tables.layout import locate
from playbench.tables.sheet import MAX_BYTES, Cell, Place, Sheet, Turned

WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")


class Table:
    """A header and the rows below it, from a CSV, TSV or xlsx file. docs/decks.md lists what such files may hold.

    Args:
        decimal: "." or ",", for files whose numbers do not show which they use.
        encoding: Of a text file.
        sheet: The name of a workbook's sheet, if several hold tables.
        turned: The headers stand in the file's first column, and what is called a column here is a row there.

    Attributes:
        columns: Those with a header or a value, from left to right.
    """

    def __init__(
        self,
        path: PathLike,
        *,
        decimal: str | None = None,
        encoding: str = "utf-8",
        sheet: str | None = None,
        turned: bool = False,
    ) -> None:
        if decimal not in (None, ".", ","):
            raise InputError(f"the decimal mark is '.' or ',', not {decimal!r}")
        self.path = Path(path)
        self._decimal = decimal
        opened = _open(self.path, encoding, sheet)
        self._sheet = Turned(opened) if turned else opened
        rows = self._sheet.rows
        header, body = locate(rows)
        headers = [" ".join(text_of(cell).split()) for cell in rows[header]]
        headers += [""] * (max(len(rows[row]) for row in body) - len(headers))
        columns = (Column(self._sheet, name, index, body) for index, name in enumerate(headers))
        self.columns = [column for column in columns if column.header or any(column.cells)]
        if self._sheet.separator:
            _check_overflow(self.columns, len(rows[header]))

    def numbers(self, columns: Sequence[Column]) -> list[Numbers]:
        """Read these columns as numbers, or name the first cell that is none."""
        return read_numbers(columns, self._decimal)

    def numbers_with_gaps(self, columns: Sequence[Column]) -> list[NDArray[np.float64]]:
        """Likewise, but a missing value is allowed, and becomes NaN."""
        return read_with_gaps(columns, self._decimal)

    def save(self, changes: Iterable[tuple[Numbers, ArrayLike]], path: PathLike, *, overwrite: bool = False) -> None:
        """Write the file again with other values in some columns. Only the cells whose values differ are touched."""
        if (Path(path).suffix.lower() in WORKBOOKS) == bool(self._sheet.separator):
            kind = "a text file" if self._sheet.separator else "a workbook"
            raise InputError(f"{self.path.name} is {kind}, so its changed copy cannot be called {Path(path).name}")
        cells: dict[Place, Cell] = {}
        for numbers, new in changes:
            values, column = np.asarray(new, float), numbers.column
            for position in np.flatnonzero(values != numbers.values).tolist():
                if numbers.style.tidy(values[position]) == numbers.values[position]:
                    continue
                place = column.rows[position], column.index
                if place in self._sheet.formulas:
                    raise column.error(position, "a formula cannot be given another value")
                if unlike := numbers.unwritable:
                    raise column.error_at(
                        unlike, "has a form that no new value can be given; write it as a plain number"
                    )
                cells[place] = numbers.cell_for(position, values[position])
        with writing(path, overwrite=overwrite) as scratch:
            scratch.write_bytes(self._sheet.rewritten(cells))


def write_table(rows: Sequence[Sequence[str | float]], path: Path) -> None:
    """Write a new file, in which no text is taken for a formula."""
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        from playbench.tables import workbook

        path.write_bytes(workbook.new_file(rows))
    elif suffix == ".csv":
        path.write_bytes(delimited.new_file(rows))
    else:
        raise InputError(f"a table's file name ends in .csv or .xlsx, not {suffix!r}")


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Put the file's name before any complaint about its content."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{path}: {error}") from error.__cause__


def _open(path: Path, encoding: str, sheet: str | None) -> Sheet:
    suffix = path.suffix.lower()
    if suffix in _OTHER_SPREADSHEETS:
        raise InputError(f"{suffix} files cannot be read; save it as .xlsx or .csv")
    data = read_limited(path, MAX_BYTES, "a table's file")
    if data.startswith(b"PK\x03\x04") or suffix in WORKBOOKS:
        from playbench.tables.workbook import Workbook  # openpyxl is slow to import

        return Workbook(data, sheet)
    if sheet is not None:
        raise InputError(f"a text file has no sheets, so it has no sheet {sheet!r}")
    return delimited.Delimited(data, encoding)


def _check_overflow(columns: Sequence[Column], width: int) -> None:
    """A separator inside a cell moves the rest of its row to the right, beyond the header."""
    for column in columns:
        if column.index >= width:
            position = next(position for position, cell in enumerate(column.cells) if cell)
            fix = f"put cells that contain {column.sheet.separator!r} in quotes, or give the column a header"
            raise column.error(position, f"the row has more cells than the header; {fix}")
