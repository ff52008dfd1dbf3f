"""From text, JSON, .npy files and Python's arrays to a dialect's tile numbers, with the place of any mistake."""

import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from playbench.errors import InputError, LimitError, error_text
from playbench.files import read_limited
from playbench.levels.dialects import ARRAY_SUFFIXES, DIALECTS, UNKNOWN, Dialect
from playbench.levels.grid import Bytes

MAX_WIDTH = 50_000
MAX_HEIGHT = 256
MAX_CELLS = 2_000_000
MAX_TEXT_BYTES = 4 * MAX_CELLS
MAX_JSON_BYTES = 200_000_000
MAX_JSON_LEVELS = 1_000_000

_MARKS = ",:[{"  # JSON has one before each value
_MOST_MARKS = MAX_CELLS * 5 // 4  # of one level, with room for what pcg_benchmark saves beside it
_STRIDE = 1 << 16  # characters
_TOO_LARGE = f"a level in this JSON is past the limit of {MAX_CELLS:,} cells"

_SPACE = r"[ \t\r\n]*+"
_OPENING, _COMMA, _CLOSING = (re.compile(_SPACE + mark + _SPACE) for mark in (r"\[", ",", r"\]"))
_DECODER = json.JSONDecoder()

Content = Any  # one level as text, nested lists or an array, or a list or stack of them; not checked yet


class _JsonLevels:
    """A list that is parsed a level at a time. All at once takes several times the memory, and is deaf to Ctrl-C."""

    def __init__(self, text: str) -> None:
        self._text, end = text, 0
        self._starts: list[int] = []
        self._offset, self._piece = -1, ""
        while mark := (_COMMA if self._starts else _OPENING).match(text, end):
            if len(self._starts) == MAX_JSON_LEVELS:
                raise LimitError(f"a JSON file may hold at most {MAX_JSON_LEVELS:,} levels; .npy has no limit")
            self._starts.append(mark.end())
            end = self._end_of_level(mark.end())
        if not _CLOSING.fullmatch(text, end):
            raise json.JSONDecodeError("Expecting ',' or the end of the list and of the file", text, end)

    def _end_of_level(self, start: int) -> int:
        """The parser cannot be stopped, so it sees only a piece of the text. That moves on when a level outruns it."""
        try:
            return self._offset + _DECODER.raw_decode(self._piece, start - self._offset)[1]
        except json.JSONDecodeError as error:
            ran_out = error.pos >= len(self._piece) or error.msg.startswith("Unterminated")
            if not ran_out or self._offset + len(self._piece) == len(self._text):
                raise json.JSONDecodeError(error.msg, self._text, self._offset + error.pos) from None
        if start == self._offset:
            raise LimitError(_TOO_LARGE)
        self._offset, self._piece = start, self._text[start : _reach(self._text, start)]
        return self._end_of_level(start)

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, index: int) -> Content:
        return _DECODER.raw_decode(self._text, self._starts[index])[0]


def _reach(text: str, start: int) -> int:
    """Where the largest level that begins at `start` must have ended: after a mark, or at the end of the text."""
    marks = 0
    for end in range(start + _STRIDE, len(text), _STRIDE):
        marks += sum(text.count(mark, end - _STRIDE, end) for mark in _MARKS)
        if marks > _MOST_MARKS:
            return max(text.rfind(mark, end - _STRIDE, end) for mark in _MARKS) + 1
    return len(text)


def content_of_file(path: str, dialect: Dialect) -> Content:
    if dialect.has_arrays and path.lower().endswith(".npy"):
        return _stored_array(path)
    limit = MAX_JSON_BYTES if dialect.has_arrays else MAX_TEXT_BYTES
    data = read_limited(path, limit, f"a file in the {dialect.name!r} dialect")
    if not dialect.has_arrays and path.lower().endswith(ARRAY_SUFFIXES) and b"," in data:
        names = ", ".join(name for name, other in DIALECTS.items() if other.has_arrays)
        raise InputError(f"the {dialect.name!r} dialect is text; for a file of numbers, name one of {names}")
    try:
        return content_of_text(data.decode(), dialect)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        column = error.start - data.rfind(b"\n", 0, error.start)
        raise InputError(f"line {line}, column {column}: this is not UTF-8 text; save the file as UTF-8") from None


def content_of_text(text: str, dialect: Dialect) -> Content:
    text = text.removeprefix("\ufeff")
    start = text.lstrip()[:1] if dialect.has_arrays else ""
    if not start or (dialect.has_text and start not in "[{"):
        return text
    try:
        listed = re.match(rf"{_OPENING.pattern}(\{{|({_OPENING.pattern}){{{dialect.dimensions}}})", text)
        if not listed and _reach(text, 0) < len(text):
            raise LimitError(_TOO_LARGE)
        return _JsonLevels(text) if listed else json.loads(text)
    except LimitError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno}: this is not JSON ({error.msg})") from None
    except (RecursionError, ValueError):
        raise InputError("this JSON is nested too deeply, or has a number that is too long") from None


def is_list(content: Content, dialect: Dialect) -> bool:
    """Whether `content` is a list of levels."""
    if isinstance(content, _JsonLevels):
        return True
    for _ in range(dialect.dimensions):
        if not _is_sequence(content) or len(content) == 0:
            return False
        content = content[0]
        if isinstance(content, dict):
            return True
    return _is_sequence(content)


def numbers_of(content: Content, dialect: Dialect, unknown_as_empty: bool) -> Bytes:
    """The tile numbers of one level."""
    if isinstance(content, dict) and "content" in content:  # as pcg_benchmark's generators save a level
        content = content["content"]
    if isinstance(content, str) and (dialect.has_text or not content.strip()):
        if len(content) > MAX_TEXT_BYTES:
            raise LimitError(f"a level's text may have at most {MAX_TEXT_BYTES:,} characters")
        return _numbers_of_lines(content.splitlines(), dialect, unknown_as_empty)
    if not _is_sequence(content):
        raise InputError(f"expected a level's rows, not {type(content).__name__}")
    if len(content) > MAX_HEIGHT and (_is_sequence(content[0]) or isinstance(content[0], str)):
        check_size(len(content[0]), len(content))  # before anything passes over the rows
    if dialect.has_text and all(isinstance(row, str) for row in content):
        return _numbers_of_lines([row.rstrip("\r\n") for row in content], dialect, unknown_as_empty)
    if not dialect.has_arrays:
        raise InputError(f"the {dialect.name!r} dialect has no numbers; its rows are strings")
    return _numbers_of_array(content, dialect, unknown_as_empty)


def check_size(width: int, height: int) -> None:
    if width > MAX_WIDTH or height > MAX_HEIGHT or width * height > MAX_CELLS:
        raise LimitError(
            f"the level has {width:,} columns and {height:,} rows; "
            f"the limits are {MAX_WIDTH:,} columns, {MAX_HEIGHT} rows and {MAX_CELLS:,} cells"
        )


def _stored_array(path: str) -> Content:
    try:
        # A map never unpickles, and never allocates what a damaged header claims.
        array = np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except OSError:
        raise
    except Exception as error:  # NumPy lets through whatever parsing the header raises
        raise InputError(f"this is not a .npy file of numbers ({error_text(error):.100})") from None
    if not array.nbytes:  # its other axes may be of any length
        raise InputError("the array is empty")
    return array


def _is_sequence(content: Content) -> bool:
    return isinstance(content, list | tuple) or (isinstance(content, np.ndarray) and content.ndim > 0)


def _numbers_of_lines(lines: list[str], dialect: Dialect, unknown_as_empty: bool) -> Bytes:
    first_line, rows = _filled(list(map(str.rstrip, lines)))
    if not rows:
        raise InputError("the level is empty")
    if unknown_as_empty:
        # Spaces are then empty cells, and whole rows of them are sky, provided that they make a rectangle.
        spanned = _filled(lines)
        first_line, rows = spanned if len(set(map(len, spanned[1]))) == 1 else (first_line, rows)
    width = _width(rows, "line", first_line)
    check_size(*dialect.size((len(rows), width)))
    cells = "".join(rows)
    letters = cells.encode() if cells.isascii() else bytes(min(ord(cell), UNKNOWN) for cell in cells)
    numbers = letters.translate(dialect.number_of_letter)
    if (place := numbers.find(UNKNOWN)) >= 0:
        if not unknown_as_empty:
            (row, column), symbol = divmod(place, width), cells[place]
            others = [name for name, other in DIALECTS.items() if symbol in other.letters]
            raise _unknown(f"line {first_line + row}, column {column + 1}: {symbol!r} is not a symbol", dialect, others)
        numbers = numbers.replace(bytes([UNKNOWN]), bytes([dialect.empty]))
    return np.ndarray((len(rows), width), np.uint8, numbers)


def _filled(lines: list[str]) -> tuple[int, list[str]]:
    """The lines less the empty ones around them, and the number of the first."""
    first, end = 0, len(lines)
    while end > 0 and not lines[end - 1]:
        end -= 1
    while first < end and not lines[first]:
        first += 1
    return first + 1, lines[first:end]


def _width(rows: Sequence[Content], unit: str, first: int) -> int:
    """The width of rows that make a rectangle."""
    widths = list(map(len, rows))
    check_size(max(widths), len(rows))
    if widths.count(widths[0]) < len(widths):
        usual = max(widths, key=widths.count)
        number, width = next((number, width) for number, width in enumerate(widths, first) if width != usual)
        remedy = ", so fill short rows with - for empty space" if unit == "line" else ""
        raise InputError(
            f"{unit} {number}, column {min(width, usual) + 1}: this row has {width} symbols, but {unit} "
            f"{first + widths.index(usual)} has {usual}; a level must be a rectangle{remedy}"
        )
    if len(rows) < 2:
        raise InputError(f"{unit} {first}: a level needs at least 2 rows, and this is the only one")
    return widths[0]


def _numbers_of_array(content: Content, dialect: Dialect, unknown_as_empty: bool) -> Bytes:
    if dialect.dimensions == 2 and len(content) > 0:
        if not _is_sequence(content[0]):
            raise InputError("expected rows of numbers; one number a column is the 'pcg_slices' dialect")
        if all(map(_is_sequence, content)):
            _width(content, "row", 1)
    try:
        array = np.asarray(content)
    except ValueError:
        array = np.array(None)
    if array.ndim != dialect.dimensions or array.dtype.kind not in "iuf":
        shape = "a list of rows" if dialect.dimensions == 2 else "a list"
        raise InputError(f"a level in the {dialect.name!r} dialect is {shape} of whole numbers, and this is not")
    if array.size == 0:
        raise InputError("the level is empty")
    check_size(*dialect.size(array.shape))
    known = (array >= 0) & (array < dialect.count)
    if array.dtype.kind == "f":
        known &= array == np.floor(array)
    if not known.all():
        if not unknown_as_empty:
            place = np.argwhere(~known)[0]
            number = array[tuple(place)].item()
            where = ", ".join(
                f"{unit} {at + 1}" for unit, at in zip(("row", "column")[-len(place) :], place, strict=True)
            )
            grids = [other for other in DIALECTS.values() if other.has_arrays and other.dimensions == 2]
            others = [other.name for other in grids if number in range(other.count)]
            raise _unknown(f"{where}: {number} is not a number", dialect, others)
        array = np.where(known, array, dialect.empty)
    return array.astype(np.uint8, order="C")


def _unknown(what: str, dialect: Dialect, others: list[str]) -> InputError:
    names = " and ".join(filter(None, [", ".join(map(repr, others[:-1])), *map(repr, others[-1:])]))
    elsewhere = f"the {names} {'dialects have' if len(others) > 1 else 'dialect has'} it, or " if others else ""
    return InputError(
        f"{what} of the {dialect.name!r} dialect; {elsewhere}"
        "--unknown-as-empty (in Python, unknown_as_empty=True) reads it as empty space"
    )
