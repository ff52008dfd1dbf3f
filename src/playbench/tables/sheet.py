"""What every kind of file gives: rows of cells, within limits."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import NamedTuple, Protocol

from playbench.errors import LimitError

MAX_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 250_000_000
MAX_ROWS = 250_000
MAX_COLUMNS = 1000
MAX_CELLS = 10_000_000


class Stored(NamedTuple):
    """A number that a workbook holds as a number, and its format, such as "0.0%"."""

    value: float
    format: str


Cell = str | Stored
Place = tuple[int, int]  # row and column, from 0


class Sheet(Protocol):
    """A file's cells.

    Attributes:
        rows: Of any lengths. Text has no padding, and an empty cell is "".
        formulas: The cells that are computed.
        uncomputed: Those of them whose result the file lacks.
        separator: Of a text file's cells, or else "".
    """

    rows: list[list[Cell]]
    formulas: set[Place]
    uncomputed: set[Place]
    separator: str

    def rewritten(self, changes: Mapping[Place, Cell]) -> bytes:
        """The file with other numbers in these cells."""


class Turned:
    """A sheet with its columns as the rows."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet, self.separator = sheet, sheet.separator
        if len(sheet.rows) > MAX_COLUMNS:
            raise LimitError(f"a table that is read by columns may have {MAX_COLUMNS:,} rows, not {len(sheet.rows):,}")
        self.rows: list[list[Cell]] = list(map(list, zip_longest(*sheet.rows, fillvalue="")))
        self.formulas = {(column, row) for row, column in sheet.formulas}
        self.uncomputed = {(column, row) for row, column in sheet.uncomputed}

    def rewritten(self, changes: Mapping[Place, Cell]) -> bytes:
        return self._sheet.rewritten({(column, row): cell for (row, column), cell in changes.items()})


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise LimitError(
            f"the table reaches row {rows:,} and column {columns:,}; "
            f"the limits are {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells"
        )
