"""A workbook's number formats, such as `#,##0.0 "kg"`: what they show of a stored number."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache

from playbench.tables.numerals import Style
from playbench.tables.sheet import Stored

# A quoted text, an escaped character, a currency, something invisible, the digits, or any other character.
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*]|\[[^]]*]|[_*].|(?P<digits>General|[#0?][#0?,.]*)|(.)', re.I)
_GENERAL_DIGITS = 10


def shown_value(cell: Stored) -> float:
    """A cell that shows 45% holds 0.45, and is read as 45, as it is from a CSV file."""
    return float(f"{cell.value * 100:.15g}") if is_percentage(cell) else cell.value


def stored_like(cell: Stored, shown: float) -> Stored:
    return Stored(float(f"{shown / 100:.15g}") if is_percentage(cell) else shown, cell.format)


def is_percentage(cell: Stored) -> bool:
    return "%" in cell.format and "%" in re.sub(r'"[^"]*"|\\.', "", cell.format)


def style_of_stored(cells: Sequence[Stored]) -> Style:
    places = [_places(cell) for cell in cells]
    usual, _ = _parsed(Counter(cell.format for cell in cells).most_common(1)[0][0])
    return replace(usual, decimals=max(places), least_decimals=min(places), rounded=True)


def _places(cell: Stored) -> int:
    style, general = _parsed(cell.format)
    if not general:
        return style.decimals
    value = shown_value(cell)
    digits = Decimal(f"{value:.{_GENERAL_DIGITS}g}").normalize()
    return len(f"{digits:f}".partition(".")[2])


@lru_cache(maxsize=256)
def _parsed(number_format: str) -> tuple[Style, bool]:
    """The style, and whether the number of decimals is left to the value."""
    prefix = suffix = digits = ""
    for token in _TOKEN.finditer(number_format):
        if token[0] == ";":
            break
        text = token[token.lastindex] if token.lastindex else ""
        if token["digits"] and not digits:
            digits = text
        elif digits:
            suffix += text
        else:
            prefix += text
    if not digits or re.match(r"[eE][-+]|\s*\?+/", suffix):
        return Style(), True
    whole, _, fraction = digits.partition(".")
    style = Style(group="," * ("," in whole), decimals=len(fraction.rstrip(",")), prefix=prefix, suffix=suffix)
    return style, digits.casefold() == "general"
