"""Where in a sheet the table stands: below titles, above notes, among empty rows."""

from collections.abc import Sequence

from playbench.errors import InputError
from playbench.tables.numerals import is_number
from playbench.tables.sheet import Cell

_SAMPLE_ROWS = 60


def locate(rows: Sequence[Sequence[Cell]]) -> tuple[int, list[int]]:
    """The header's row, and the rows of data."""
    filled = [index for index, row in enumerate(rows) if any(row)]
    if not filled:
        raise InputError("the table is empty")
    header = _header(rows, filled[:_SAMPLE_ROWS])
    body = [index for index in filled if index > header]
    if not body:
        raise InputError(f"there is nothing below the header in row {header + 1}")
    return header, _without_notes(rows, body)


def _header(rows: Sequence[Sequence[Cell]], sample: list[int]) -> int:
    """Of the rows above the first full row of numbers, the one with words above most of those numbers."""
    numbers = {index: {column for column, cell in enumerate(rows[index]) if is_number(cell)} for index in sample}
    typical = [found for found in numbers.values() if found]
    typical = typical[len(typical) // 2 :]
    numeric = {column for column in set().union(*typical) if 2 * sum(column in row for row in typical) > len(typical)}
    if not numeric:
        return max(sample, key=lambda index: sum(map(bool, rows[index])))

    def merit(index: int) -> tuple[int, int, bool]:
        words = sum(bool(cell) for column, cell in enumerate(rows[index]) if column in numeric - numbers[index])
        return words, sum(map(bool, rows[index])), index + 1 in numbers

    full = [index for index in sample if numeric <= numbers[index]] or sample[-1:]
    for first in full:
        above = max((index for index in sample if index < first), key=merit, default=None)
        if above is not None and merit(above)[0]:
            return above
        # Headers may be numbers, such as years, if they stand beside "Name".
        if any(str(cell).casefold() == "name" for cell in rows[first]):
            return first
        # A title such as "Version, 2" is not the start of the data if an empty row follows it.
        if first + 1 in numbers:
            break
    raise InputError(f"row {full[0] + 1} has numbers, but no row above it names the columns; add a header row")


def _without_notes(rows: Sequence[Sequence[Cell]], body: list[int]) -> list[int]:
    """Notes are the last rows, if they follow an empty one and hold one piece of text each."""
    end = len(body)
    for position in range(len(body) - 1, 0, -1):
        cells = [cell for cell in rows[body[position]] if cell]
        if len(cells) > 1 or is_number(cells[0]):
            break
        if body[position] > body[position - 1] + 1:
            end = position
    return body[:end]
