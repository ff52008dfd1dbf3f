"""Telling what a deck's columns are: which way a category wins, and which hold card numbers or totals."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from playbench.levels.deck import Floats

_LOW = r"low(?:er|est)?|small(?:er|est)?|less|least|fewe(?:r|st)|(?:niedrig|klein|wenig)(?:er|ste[rs]?)?"
_HIGH = r"high(?:er|est)?|(?:bigg|larg|great)e(?:r|st)|more|most|höher|größer|mehr"
_WINS = r"wins?|better|best|gewinnt|besser|sticht"
MARKER = re.compile(
    r"\s?(?:(?P<opened>[(\[\uff08])|[-,;:\u2013])\s*"
    rf"(?:(?P<lower>{_LOW})|{_HIGH})(?: value| number| wert)?(?: is | ist | ?= ?| )(?:{_WINS})!?"
    r"\s*(?P<closed>[)\]\uff09])?$",
    re.I,
)
LOWER_HINT = re.compile(rf"\b(?:{_LOW})\b.{{0,100}}\b(?:{_WINS})\b|[↓▼]", re.I)

_BEYOND_CHANCE = 5  # so many different values follow no pattern by accident
_COUNT = re.compile(r"([0-9]{1,18})(?:[.,]0*)?")
_TELLING = re.compile(
    r"\b(total[es]?|totaal|sum|summe|gesamt\w*|somme|suma|overall|average|avg|mean|\w*schnitt|mittel\w*|moyenne|Σ|Ø)\b",
    re.I,
)
_MOST_ROUNDED = 6  # decimals
_FINE = 20  # a column that scatters over so many times its rounding meets a mean by chance too seldom to matter
_MANY_CARDS = 16


def counts_up(texts: Iterable[str], fewest: int = _BEYOND_CHANCE) -> bool:
    """Whether each cell is one more than the last. Empty ones do not count, as a summary has no number."""
    first = count = 0
    for count, text in enumerate(filter(None, texts), 1):
        if not (match := _COUNT.fullmatch(text)) or (count > 1 and int(match[1]) != first + count - 1):
            return False
        first = int(match[1]) - count + 1
    return count >= fewest


def derived(titles: Sequence[str], values: Floats) -> dict[int, str]:
    """The columns that are the "sum" or the "mean" of others.

    Some rows may disagree, since a total stays as it was when a card is edited.
    """
    telling = [bool(_TELLING.search(title)) for title in titles]
    found: dict[int, str] = {}
    for index, column in enumerate(values.T):
        rounding = _rounding(column)
        slack = rounding + 1e-9 * np.abs(column)
        of_mean = 0.5 if _FINE * rounding <= column.std() else 0.75 if len(column) >= _MANY_CARDS else 1
        for parts in _possible_parts(index, telling):
            total = values[:, parts].sum(axis=1)
            for kind, summary, share, told in (("sum", total, 0.5, 0.25), ("mean", total / len(parts), of_mean, 0.5)):
                agree = np.abs(column - summary) <= slack
                if agree.mean() < (told if telling[index] else share):
                    continue
                # A copy of another column is the mean of such copies, and its sum with zeros.
                copy = (values[agree][:, parts] == column[agree, None]).all(axis=0).any()
                if not copy and len(set(column[agree])) >= (3 if telling[index] and agree.all() else _BEYOND_CHANCE):
                    found.setdefault(index, kind)
    return found


def _possible_parts(index: int, telling: Sequence[bool]) -> Iterator[list[int]]:
    """All other columns, or all that are no summaries. Under a header such as "Total", also any run of those."""
    others = [other for other in range(len(telling)) if other != index]
    plain = [other for other in others if not telling[other]]
    yield from (parts for parts in (others, plain) if len(parts) > 1)
    if telling[index]:
        yield from (plain[first : last + 1] for first, last in combinations(range(len(plain)), 2))


def _rounding(column: Floats) -> float:
    """Half of the last digit that the column has."""
    exact = (places for places in range(_MOST_ROUNDED + 1) if (column.round(places) == column).all())
    return next((0.5 / 10**places for places in exact), 0.0)
