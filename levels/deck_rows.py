"""Telling a deck's cards from the totals and averages that a spreadsheet has below them."""

import re
from collections.abc import Sequence

import numpy as np

from playbench.levels.deck import Floats
from playbench.tables import Column
from playbench.tables.numerals import is_number

NUMBERING = "Card number"  # in a table with this column filled, every row is a card

_WORDS = (
    r"(sub)?total[es]?|totaal|sums?|summe|gesamt|somme|suma|Σ|averages?|avg|mean|median|durchschnitt|mittelwert|"
    r"moyenne|promedio|Ø|minimum|maximum|st\.? ?dev|standard deviation"
)
_LABEL = re.compile(rf"(grand )?({_WORDS})[.:]?( \(.*\))?", re.I)
_HINT = re.compile(rf"\b({_WORDS}|min|max|highest|lowest|overall)\b", re.I)
_ROUNDING = 0.05  # how far a rounded or outdated summary may be from the true one


def is_numbered(columns: Sequence[Column]) -> bool:
    return any(column.header.casefold() == NUMBERING.casefold() and all(column.cells) for column in columns)


def count_labelled_cards(columns: Sequence[Column]) -> int:
    """The number of rows, less those at the bottom whose first text says what they are, whatever else they hold."""
    count = len(columns[0].rows)
    for position in range(count - 1, 0, -1):
        first, *others = (column.cells[position] for column in columns)
        label = str(first or next((cell for cell in others if cell and not is_number(cell)), ""))
        if _LABEL.fullmatch(label):
            count = position
        elif label.casefold() not in ("min", "max"):  # which may be names, unless they stand below a summary
            break
    return count


def numberless_rows(numeric: Sequence[Column]) -> list[int]:
    """The sheet's rows that hold units or a heading. Beside a single category, that would be a value left out."""
    if len(numeric) < 2:
        return []
    rows = zip(numeric[0].rows, *(column.cells for column in numeric), strict=True)
    # A card whose values are all written like "ca. 5" deserves an error.
    return [
        row
        for row, *cells in rows
        if not any(map(is_number, cells)) and not all(re.search("[0-9]", cell) for cell in cells)
    ]


def count_valued_cards(names: Column | None, values: Floats) -> int:
    """The number of rows, less those at the bottom whose values give them away."""
    texts = names.texts if names else [""] * len(values)
    count = len(values)
    while _sums_up(texts[count - 1], values[:count]):
        count -= 1
    if names and not texts[count - 1] and all(texts[: count - 1]):
        raise names.error(count - 1, 'the last row has no name; give it one if it is a card, or else call it "Total"')
    if names and (row := _inner_summary(texts[:count], values)) is not None:
        fix = f'remove the row, or if it is a card, number all cards in a column "{NUMBERING}"'
        raise names.error(row, f"{texts[row]!r} seems to sum up other rows; {fix}")
    return count


def mistakable(names: Sequence[str], values: Floats) -> bool:
    """Whether one of these cards could be taken for a summary."""
    return any(map(_HINT.search, names)) or _sums_up(names[-1], values)


def _inner_summary(names: Sequence[str], values: Floats) -> int | None:
    for row, name in enumerate(names):
        if _LABEL.fullmatch(name) and ("total" in name.casefold() or _sums_up(name, values[: row + 1])):
            return row
    return None


def _sums_up(name: str, values: Floats) -> bool:
    """Whether the last row sums up the others. Without a telling name, it takes more than could be chance."""
    above, last = values[:-1], values[-1]
    if len(above) < 2:
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        total, mean = above.sum(axis=0), above.mean(axis=0)
        if _HINT.search(name):
            summaries = total, mean, np.median(above, axis=0), above.min(axis=0), above.max(axis=0)
            return any(np.allclose(last, summary, rtol=_ROUNDING, atol=0) for summary in summaries)
        beyond_chance = len(above) > 2 and len(last) > 1 and bool(last.all())
        exact = [total] if name else [total, mean]
        return beyond_chance and any(np.allclose(last, summary, rtol=1e-9, atol=0) for summary in exact)
