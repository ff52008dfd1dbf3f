"""Numbers as people write them: reading one, and writing another in the same style."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import NamedTuple

from playbench.tables.sheet import Cell, Stored

_SPACES = " \u00a0\u2009\u202f"
_GROUPING = f"{_SPACES}'\u2019"
_SIGN = "[-+\u2212\u2013]"
_CURRENCY = "$¢£¥\u20a0-\u20bf"
_NUMERAL = re.compile(
    rf"({_SIGN}?)((?:[A-Z]{{0,2}}[{_CURRENCY}]|CHF|EUR|GBP|JPY|USD|kr\.?|Fr\.)\s*)?({_SIGN}?)"
    rf"([.,]?[0-9]++(?:[.,{_GROUPING}][0-9]++)*+\.?)(?:[eE]([-+]?[0-9]{{1,3}}))?"
    r"((?:(?<=[0-9])[.,][-\u2013\u2014]{1,2})?)"
    rf"(\s*(?:[^\W\d_]|[{_CURRENCY}%‰°/\"'])[\w/.°·^]{{0,15}}(?: [\w/.]{{1,8}})?)?"
)
_FILE_NAME = re.compile(r"[0-9]+\.[a-z]{2,4}[0-9]?|.*\.(png|jpe?g|gif|svg|webp|avif|heic|bmp|tiff?|pdf|psd|eps)", re.I)
_BODIES = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?P<group>[{other}{_GROUPING}])(?:[0-9]{{2,3}}(?P=group))*[0-9]{{3}})"
        rf"(?:[{mark}](?P<fraction>[0-9]*))?"
    )
    for mark, other in (".,", ",.")
}
_BARE = re.compile("-?[0-9.,]+")
_DIGITS_ALIKE = bytes.maketrans(b"0123456789\xff", b"11111111110")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


class Numeral(NamedTuple):
    """A written number in its parts. What `body` means can depend on the decimal mark."""

    outer_sign: str
    prefix: str
    inner_sign: str
    body: str
    exponent: str
    dash: str  # in place of the cents, as in 1.500,-
    suffix: str

    @property
    def unit(self) -> str:
        unit = self.prefix.strip() + self.suffix.strip()
        return unit.removesuffix("s") if len(unit) > 3 and unit.isalpha() else unit  # 1 year, 2 years

    @property
    def marks(self) -> str:
        """The decimal marks under which this is a number."""
        marks = "".join(mark for mark, body in _BODIES.items() if body.fullmatch(self.body + self.dash[:1]))
        return marks.replace("." if self.dash[0] == "," else ",", "") if self.dash else marks

    @property
    def writable(self) -> bool:
        """Whether a `Style` writes numbers in this form. It has none for "007" and "3. Platz"."""
        return not re.match("0[0-9]", self.body) and not (self.body.endswith(".") and self.suffix)


@lru_cache(maxsize=4096)
def parse(text: str) -> Numeral | None:
    match = _NUMERAL.fullmatch(text.translate(_FULL_WIDTH))
    if not match or (match[1] and match[3]) or is_file_name(text):
        return None
    numeral = Numeral(*match.groups(""))
    return numeral if numeral.marks else None


def is_file_name(text: str) -> bool:
    return _FILE_NAME.fullmatch(text) is not None


def is_number(cell: Cell) -> bool:
    return isinstance(cell, Stored) or parse(cell) is not None


def patterns(texts: Sequence[str]) -> Sequence[object]:
    """Equal for texts that are numbers alike and differ in their digits alone, so that one can stand for all."""
    joined = "\0".join(["", *texts]).encode(errors="replace")  # no cell holds a NUL, and no UTF-8 a byte 255
    marked = joined.replace(b"\x000", b"\0\xff").replace(b"\0-0", b"\0-\xff")  # 0,123 is unlike 1,123
    shapes = marked.translate(_DIGITS_ALIKE).split(b"\0")[1:]
    others = {shape for shape in set(shapes) if not _BARE.fullmatch(shape.decode())}
    return [text if shape in others else shape for text, shape in zip(texts, shapes, strict=True)] if others else shapes


def bare_values(texts: Sequence[str], mark: str) -> list[float]:
    """Of numbers that have nothing but digits, marks and a minus, all at once."""
    joined = "\0".join(texts).replace("," if mark == "." else ".", "").replace(",", ".")
    return list(map(float, joined.split("\0")))


def is_bare(cell: Cell) -> bool:
    return isinstance(cell, str) and _BARE.fullmatch(cell) is not None


def value_of(text: str, mark: str) -> float:
    """Of a text that is a number with this decimal mark."""
    numeral = None if is_bare(text) else parse(text)
    if numeral is None:
        return bare_values([text], mark)[0]
    whole, _, fraction = numeral.body.partition(mark)
    sign = "" if numeral.outer_sign + numeral.inner_sign in ("", "+") else "-"
    return float(f"{sign}{re.sub('[^0-9]', '', whole)}.{fraction}e{numeral.exponent or 0}")


@dataclass(frozen=True)
class Style:
    """How a column writes its numbers.

    >>> Style(mark=",", group=".", decimals=2, least_decimals=2, suffix=" €").write(-1234.5)
    '-1.234,50 €'
    """

    mark: str = "."
    group: str = ""
    decimals: int = 0
    least_decimals: int = 0
    prefix: str = ""
    suffix: str = ""
    minus: str = "-"
    plus: str = ""
    sign_inside: bool = False
    dash: str = ""  # ends a whole number
    rounded: bool = False  # a workbook shows fewer digits than it holds

    def show(self, value: float) -> str:
        """As the file's reader sees it."""
        if self.rounded:
            digits = Decimal(f"{value:.15g}").scaleb(self.decimals).to_integral_value(ROUND_HALF_UP)
            value = float(digits.scaleb(-self.decimals))
        return self.write(value)

    def write(self, value: float) -> str:
        """With more decimals than the column has only if the value needs them."""
        whole, _, fraction = f"{Decimal(repr(abs(self.tidy(value)))):,f}".partition(".")
        fraction = fraction.rstrip("0")
        # Beside a dash, cents are written in full.
        fraction = fraction.ljust(self.decimals if self.dash and fraction else self.least_decimals, "0")
        digits = whole.replace(",", self.group) + (self.mark + fraction if fraction else self.dash)
        sign = self.minus if value < 0 else self.plus if value > 0 else ""
        return (self.prefix + sign if self.sign_inside else sign + self.prefix) + digits + self.suffix

    def tidy(self, value: float) -> float:
        """Without the noise that arithmetic leaves, as in 0.1 + 0.2."""
        rounded = round(float(value), self.decimals)
        return rounded if math.isclose(rounded, value, rel_tol=1e-13) else float(value)


def style_of_numerals(numerals: Sequence[Numeral], mark: str) -> Style:
    bodies = [match for numeral in numerals if (match := _BODIES[mark].fullmatch(numeral.body))]
    places = [
        max(0, len(body["fraction"] or "") - int(numeral.exponent or 0))
        for body, numeral in zip(bodies, numerals, strict=True)
    ]
    signs = [numeral.outer_sign + numeral.inner_sign for numeral in numerals]
    return Style(
        mark=mark,
        group=_commonest(body["group"] for body in bodies),
        decimals=max(places),
        least_decimals=min(places),
        prefix=_commonest(numeral.prefix for numeral in numerals),
        suffix=_commonest(numeral.suffix for numeral in numerals),
        minus=_commonest(sign for sign in signs if sign != "+") or "-",
        plus="+" if "+" in signs else "",
        sign_inside=any(numeral.inner_sign for numeral in numerals),
        dash=_commonest(numeral.dash for numeral in numerals),
    )


def _commonest(texts: Iterable[str]) -> str:
    counts = Counter(filter(None, texts))
    return max(counts, key=counts.__getitem__, default="")
