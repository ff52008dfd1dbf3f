"""Telling that a table may have a card in each column, and so would load the wrong way round."""

import re
from collections.abc import Sequence

import numpy as np

from playbench.levels.deck_columns import MARKER
from playbench.levels.deck_rows import is_numbered
from playbench.tables import Column, Table
from playbench.tables.columns import text_of
from playbench.tables.numerals import is_number, parse, value_of

_CATEGORY = re.compile(
    r"(top |max\.? )?(speed|weight|height|length|width|size|age|year|price|cost|power|strength|attack|defen[cs]e|"
    r"health|magic|intelligence|agility|stamina|range|(höchst)?geschwindigkeit|gewicht|höhe|länge|größe|leistung|preis)"
    r"( ?[(\[].*)?",
    re.I,
)
_MANY = 7  # columns of numbers; a toy may have fewer, and still more than it has cards
_DECADES, _TIMES = 0.4, 2  # how far the rows' sizes must scatter, and how much further than the columns'


def why_turned(table: Table) -> str | None:
    """What suggests that the cards stand in columns, if anything does."""
    first = next(column for column in table.columns if any(column.cells))
    headers = [column.header for column in table.columns]
    if is_numbered(table.columns) or any(map(MARKER.search, headers)):
        return None
    labels = [text_of(cell) for cell in first.cells]
    worded = list(filter(_CATEGORY.fullmatch, labels))
    if len(worded) < 2 or any(map(_CATEGORY.fullmatch, headers)):
        worded.clear()
    if named := next(filter(MARKER.search, labels), None) or next(iter(worded), None):
        return f"{named[:40]!r} in {first.label} reads like a category"
    if len(labels) > 2 * len(headers) or not (numeric := [it for it in table.columns[1:] if it.numeric]):
        return None
    rows = sum(any(map(is_number, cells)) for cells in zip(*(column.cells for column in numeric), strict=True))
    if len(numeric) <= rows:
        return None
    if len(numeric) >= _MANY:
        return f"it has {len(numeric):,} columns of numbers, and only {rows:,} rows of them"
    sizes = np.array([_sizes(column) for column in numeric]).T
    sizes = sizes[np.isfinite(sizes).any(axis=1)]
    if np.nanmean(sizes, axis=1).std() > max(_DECADES, _TIMES * np.nanmean(sizes, axis=0).std()):
        return "its numbers are of one size along each row, and not down each column"
    return None


def may_look_turned(names: Sequence[str], categories: int) -> bool:
    """Whether `why_turned` could doubt a table of these cards."""
    return categories > len(names) or any(MARKER.search(name) or _CATEGORY.fullmatch(name) for name in names)


def _sizes(column: Column) -> list[float]:
    """About how many digits each number has. Other cells have NaN."""
    texts = list(map(text_of, column.cells))
    values = [value_of(text, numeral.marks[0]) if (numeral := parse(text)) else np.nan for text in texts]
    return list(np.log10(1 + np.abs(values).clip(max=1e300)))
