"""xlsx files.

openpyxl reads them, but would drop charts, pictures and the results of formulas on saving. So changed cells are
spliced into the sheet's XML, and every other part of the file is copied.
"""

import io
import math
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from xml.parsers import expat
from xml.sax.saxutils import escape

from openpyxl import Workbook as NewWorkbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.cell import coordinate_to_tuple

from playbench.errors import InputError, LimitError, unknown_name
from playbench.tables.numerals import is_number
from playbench.tables.sheet import MAX_UNPACKED_BYTES, Cell, Place, Stored, check_size

_FORMULA_TAG = re.compile(rb"<(?:\w+:)?f[\s>/]")


class Workbook:
    """One sheet of an xlsx file, as a `Sheet`."""

    separator = ""

    def __init__(self, data: bytes, sheet: str | None) -> None:
        self._data = data
        self.formulas: set[Place] = set()
        self.uncomputed: set[Place] = set()
        try:
            with warnings.catch_warnings(action="ignore"):  # of features that openpyxl would drop on saving
                self._read(sheet)
        except InputError:
            raise
        except Exception as error:  # openpyxl lets any kind through from a damaged file
            raise InputError(
                "this is not an xlsx workbook, or it is damaged; save it again as .xlsx or .csv"
            ) from error

    def _read(self, sheet: str | None) -> None:
        reader: Any = ExcelReader(io.BytesIO(self._data), read_only=True, data_only=True, keep_links=False)
        if sum(part.file_size for part in reader.archive.infolist()) > MAX_UNPACKED_BYTES:
            raise LimitError(f"a workbook may unpack to at most {MAX_UNPACKED_BYTES:,} bytes")
        if damaged := reader.archive.testzip():
            raise zipfile.BadZipFile(damaged)
        reader.read()
        title, self.rows = _chosen(reader.wb.worksheets, sheet)
        self._book_part = reader.parser.workbook_part_name
        self._part = next(link.target for entry, link in reader.parser.find_sheets() if entry.name == title)
        if _FORMULA_TAG.search(xml := reader.archive.read(self._part)):
            for (row, column), element in _elements(xml).items():
                if element.formula:
                    self.formulas.add((row, column))
                    if self.rows[row][column] == "" and element.attributes.get("t") != "str":
                        self.rows[row][column] = "=…"
                        self.uncomputed.add((row, column))

    def rewritten(self, changes: Mapping[Place, Cell]) -> bytes:
        output = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(self._data)) as old, zipfile.ZipFile(output, "w") as new:
            for part in old.infolist():
                content = old.read(part)
                if changes and part.filename == self._part:
                    content = _spliced(content, changes)
                elif changes and part.filename == self._book_part:
                    content = _recalculating(content)
                new.writestr(part, content)
        return output.getvalue()


def new_file(rows: Sequence[Sequence[str | float]]) -> bytes:
    book = NewWorkbook()
    sheet = book.worksheets[0]
    for row, values in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            if isinstance(value, str) and ILLEGAL_CHARACTERS_RE.search(value):
                raise InputError(f"a workbook cannot hold the control character in {value!r}; remove it")
            # Given as text with its type, a name is no formula and a number keeps its 17th digit.
            sheet.cell(row, column, str(value)).data_type = "s" if isinstance(value, str) else "n"
    book.save(output := io.BytesIO())
    return output.getvalue()


def _chosen(sheets: Sequence[Any], wanted: str | None) -> tuple[str, list[list[Cell]]]:
    """The sheet that was asked for, or else the only visible one that holds a table."""
    if wanted is not None:
        for sheet in sheets:
            if sheet.title.strip().casefold() == str(wanted).strip().casefold():
                return sheet.title, list(_rows(sheet))
        raise unknown_name("sheet", wanted, [sheet.title for sheet in sheets])
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    tables = visible if len(visible) == 1 else [sheet for sheet in visible if _holds_table(sheet)]
    if len(tables) > 1:
        titles = ", ".join(repr(sheet.title) for sheet in tables)
        raise InputError(f"several sheets hold tables ({titles}); choose one with --sheet (in Python, sheet=)")
    sheet = (tables or sheets)[0]
    return sheet.title, list(_rows(sheet))


def _holds_table(sheet: Any) -> bool:
    with_numbers = (row for row in _rows(sheet) if any(map(is_number, row)))
    return next(with_numbers, None) is not None and next(with_numbers, None) is not None


def _rows(sheet: Any) -> Iterator[list[Cell]]:
    sheet.reset_dimensions()  # some programs state them wrongly
    width = 0
    for count, row in enumerate(sheet.iter_rows(), 1):
        width = max(width, len(row))
        check_size(count, width)
        yield [_cell(cell) for cell in row]


def _cell(cell: Any) -> Cell:
    if type(cell.value) in (int, float) and math.isfinite(cell.value):
        return Stored(float(cell.value), cell.number_format)
    return "" if cell.value is None else str(cell.value).strip()


@dataclass
class _Element:
    """A cell in a sheet's XML."""

    tag: str
    attributes: dict[str, str]
    start: int
    closing: int = 0
    formula: bool = False


def _elements(xml: bytes) -> dict[Place, _Element]:
    elements: dict[Place, _Element] = {}
    parser = expat.ParserCreate()
    row = column = -1
    inside: _Element | None = None

    def opened(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, inside
        name = tag.rpartition(":")[2]
        if name == "row":
            row, column = int(attributes.get("r", row + 2)) - 1, -1
        elif name == "c":
            column = coordinate_to_tuple(attributes["r"])[1] - 1 if "r" in attributes else column + 1
            inside = elements[row, column] = _Element(tag, attributes, parser.CurrentByteIndex)
        elif name == "f" and inside:
            inside.formula = True
            if attributes.get("t") == "array" and ":" in attributes.get("ref", ""):
                spills.append(((row, column), coordinate_to_tuple(attributes["ref"].partition(":")[2])))

    def closed(tag: str) -> None:
        nonlocal inside
        if inside and tag == inside.tag:
            inside.closing, inside = parser.CurrentByteIndex, None

    spills: list[tuple[Place, Place]] = []
    parser.StartElementHandler, parser.EndElementHandler = opened, closed
    parser.Parse(xml, True)
    # Only the first cell of an array formula says that it is one.
    for (top, left), (bottom, right) in spills:
        check_size(bottom, right)
        for place in ((down, across) for down in range(top, bottom) for across in range(left, right)):
            if place in elements:
                elements[place].formula = True
    return elements


def _spliced(xml: bytes, changes: Mapping[Place, Cell]) -> bytes:
    elements = _elements(xml)
    pieces, done = [], 0
    for place, new in sorted(changes.items()):
        old = elements[place]
        space = old.tag.removesuffix("c")
        kept = "".join(f' {name}="{old.attributes[name]}"' for name in ("r", "s") if name in old.attributes)
        if isinstance(new, Stored):
            rest = f"><{space}v>{repr(new.value).removesuffix('.0')}</{space}v>"
        else:
            rest = f' t="inlineStr"><{space}is><{space}t>{escape(new)}</{space}t></{space}is>'
        pieces += [xml[done : old.start], f"<{old.tag}{kept}{rest}".encode()]
        done = old.closing
    return b"".join([*pieces, xml[done:]])


def _recalculating(xml: bytes) -> bytes:
    """Ask the spreadsheet program to compute all formulas on opening, since their stored results are out of date."""
    xml = re.sub(rb'\sfullCalcOnLoad="\w*"', b"", xml)
    return re.sub(rb"<(?:\w+:)?calcPr\b", rb'\g<0> fullCalcOnLoad="1"', xml)
