"""Text files whose cells are parted by commas, semicolons or tabs.

The csv module cannot say where in the text a cell stands, which changing that cell alone needs.
"""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from playbench.errors import InputError
from playbench.tables.numerals import is_number
from playbench.tables.sheet import MAX_COLUMNS, Cell, Place, check_size

_SEPARATORS = "\t;|,"  # the less likely to be part of a cell, the earlier
_SAMPLE_ROWS = 60
_SAMPLE_CHARACTERS = 200_000
_PREAMBLE = re.compile(r'\ufeff*(?:"?sep=([^\w\r\n"])"?[,;\t]*(?:\r\n?|\n))?', re.I)
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n)?")
_QUOTED = re.compile(r' *"((?:[^"]++|"")*+)"')
# Spreadsheets take text that starts like this for a formula, unless an apostrophe stands before it.
_FORMULA = re.compile(r"'*[-=+@]")


class Delimited:
    """A CSV or TSV file, as a `Sheet`."""

    def __init__(self, data: bytes, encoding: str) -> None:
        self._data, self._encoding = data, encoding
        self._text = _decoded(data, encoding)
        preamble = next(_PREAMBLE.finditer(self._text))  # it may be empty, so it is always there
        self.separator: str = preamble[1] or _separator(self._text[preamble.end() : _SAMPLE_CHARACTERS])
        self.formulas: set[Place] = set()
        self.uncomputed: set[Place] = set()
        self.rows: list[list[Cell]] = []
        self._starts: list[int] = []
        width = 0
        for start, cells in _records(self._text, preamble.end(), self.separator):
            self.rows.append(cells)
            self._starts.append(start)
            width = max(width, len(cells))
            check_size(len(self.rows), width)

    def rewritten(self, changes: Mapping[Place, Cell]) -> bytes:
        pieces, done = [], 0
        for (row, column), new in sorted(changes.items()):
            start, end = next(islice(_spans(self._text, self._starts[row], self.separator), column, None))
            pieces += [self._text[done:start], _replaced(self._text[start:end], str(new), self.separator)]
            done = end
        try:
            return self._encoded("".join([*pieces, self._text[done:]]))
        except UnicodeError:
            raise InputError(f'the new file cannot be written as {self._encoding}; save it as "CSV UTF-8"') from None

    def _encoded(self, text: str) -> bytes:
        """Codecs that write a byte-order mark by themselves must write the one that the file had."""
        codec = codecs.lookup(self._encoding).name
        if codec in ("utf-8-sig", "utf-16", "utf-32"):
            for plain in ["utf-8"] if codec == "utf-8-sig" else [f"{codec}-le", f"{codec}-be"]:
                if self._data.startswith(mark := "\ufeff".encode(plain)):
                    return mark + text.encode(plain)
        return text.encode(codec.removesuffix("-sig"))


def new_file(rows: Sequence[Sequence[str | float]]) -> bytes:
    """With a byte-order mark, without which Excel garbles accents."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(inert, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def inert(cell: object) -> object:
    """A cell as it is written, so that no spreadsheet takes text for a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _decoded(data: bytes, encoding: str) -> str:
    fix = 'save it as "CSV UTF-8", or name its encoding with --encoding (in Python, encoding=), as cp1252 or utf-16'
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"line {line} is not {encoding} text; {fix}") from None
    except (LookupError, ValueError):
        usual = 'what Windows calls "ANSI" is cp1252 in Western countries, and other usual ones are utf-8 and utf-16'
        raise InputError(f"unknown encoding {encoding!r}; {usual}") from None
    if "\0" in text:
        raise InputError(f"this is not {encoding} text; {fix}")
    return text


def _separator(text: str) -> str:
    """The one that sets numbers apart in most rows, or else the one that splits most rows."""
    # What stands in quotes is one cell under any separator.
    quoted = rf"(?<![^{_SEPARATORS}\r\n]){_QUOTED.pattern}"
    text = re.sub(quoted, lambda cell: "0" if is_number(cell[1].strip()) else "text", text)
    with_numbers, split = dict.fromkeys(_SEPARATORS, 0), dict.fromkeys(_SEPARATORS, 0)
    for separator in _SEPARATORS:
        with suppress(InputError):  # reading reports an unclosed quote, with its line
            for _, cells in islice(_records(text, 0, separator), _SAMPLE_ROWS):
                if len(cells) > 1:
                    split[separator] += 1
                    with_numbers[separator] += any(map(is_number, cells))
    scores = with_numbers if any(with_numbers.values()) else split
    # Decimal commas split every row too, so a comma must win clearly.
    return next((separator for separator, score in scores.items() if 2 * score > max(scores.values())), "\t")


def _records(text: str, start: int, separator: str) -> Iterator[tuple[int, list[Cell]]]:
    """Each row's offset and cells."""
    inner = rf'[^"{re.escape(separator)}]*+'
    needless_quotes = re.compile(rf'(?:(?:"{inner}"|{inner})(?:{re.escape(separator)}|$))*+')
    while line := start < len(text) and _LINE.match(text, start):
        cells: list[Cell]
        if "'" in line[1] or ('"' in line[1] and not needless_quotes.fullmatch(line[1])):
            spans = list(islice(_spans(text, start, separator), MAX_COLUMNS + 1))
            cells = [_content(text[first:last]) for first, last in spans]
            line = _LINE.match(text, spans[-1][1]) or line
        else:
            cells = list(map(str.strip, line[1].replace('"', "").split(separator, MAX_COLUMNS)))
        yield start, cells
        start = line.end()


def _spans(text: str, start: int, separator: str) -> Iterator[tuple[int, int]]:
    """Where each cell of the row at `start` begins and ends."""
    field = re.compile(rf'(?:{_QUOTED.pattern}|( *"))?([^{re.escape(separator)}\r\n]*)')
    while match := field.match(text, start):
        quoted, unclosed, rest = match.groups("")
        if unclosed or (rest.strip() and ("\n" in quoted or "\r" in quoted)):
            line = len(re.findall(r"\r\n?|\n", text[:start])) + 1
            raise InputError(f"line {line}: the quote that opens {match[0][:20]!r} is not closed; close or remove it")
        yield match.span()
        if not text.startswith(separator, match.end()):
            return
        start = match.end() + 1


def _content(field: str) -> str:
    if (quoted := _QUOTED.match(field)) and not field[quoted.end() :].strip():
        field = quoted[1].replace('""', '"')
    field = field.strip()
    return field[1:] if field.startswith("'") and _FORMULA.match(field) else field


def _replaced(field: str, number: str, separator: str) -> str:
    """`field` with another number in it, and the same padding and quotes."""
    old = field.strip()
    if old.startswith('"'):
        inside = old[1:-1]
        number = '"' + inside.replace(inside.strip(), number.replace('"', '""'), 1) + '"'
    elif separator in number:
        number = '"' + number.replace('"', '""') + '"'
    return field.replace(old, number, 1)
