"""A category's values as a card prints them."""

import math

import numpy as np

from playbench.levels.deck import Floats
from playbench.tables.numerals import Style

_PLAIN = 1e-4, 1e12  # beyond these, a column is written with exponents
_EXACT_DIGITS = 12
_ROUNDED_DIGITS = range(3, 7)
_SEPARATED = 10_000  # a column of four digits may be years


def column_figures(values: Floats, style: Style | None) -> list[str]:
    """As the deck's file shows them, if it has one, but with fewer digits where a card has no room for all."""
    if style:
        shown = [style.show(value) for value in values.tolist()]
        if max(sum(map(str.isdigit, text)) for text in shown) <= _EXACT_DIGITS:
            return shown
    spec, style = column_format(values), style or Style(group=",")
    marks = str.maketrans({".": style.mark, ",": style.group})
    return [style.prefix + figure(value, spec).translate(marks) + style.suffix for value in values.tolist()]


def column_format(values: Floats) -> str:
    """The format for all of a column: with the decimals that its author gave, or enough to tell its values apart."""
    values = np.unique(values)
    largest = float(np.abs(values).max())
    if largest == 0 or _PLAIN[0] <= largest < _PLAIN[1]:
        whole = math.floor(math.log10(largest or 1)) + 1
        comma = "," * (largest >= _SEPARATED)
        for decimals in range(_EXACT_DIGITS - max(whole, 0) + 1):
            if decimals <= 6 and np.allclose(values.round(decimals), values, rtol=1e-14, atol=0):
                return f"z{comma}.{decimals}f"
        formats = [f"z{comma}.{max(digits - whole, 0)}f" for digits in _ROUNDED_DIGITS]
    else:
        formats = [f".{digits - 1}e" for digits in _ROUNDED_DIGITS]
    distinct = (spec for spec in formats if len({format(value, spec) for value in values.tolist()}) == len(values))
    return next(distinct, formats[-1])


def figure(value: float, spec: str) -> str:
    return format(value, spec).replace("-", "\N{MINUS SIGN}").replace("+", "")
