"""What the field's symbols and numbers mean. docs/levels.md describes each dialect.

A dialect numbers its tiles. It builds a level of the framework's symbols from such numbers, and finds the numbers that
come nearest to a level.
"""

import importlib.util
from functools import cached_property
from pathlib import Path

import numpy as np

from playbench.errors import InputError, unknown_name
from playbench.levels.grid import (
    RUNWAY,
    Bytes,
    between_runways,
    checked,
    codes,
    from_level,
    in_grid_rows,
    playable,
    spelled_out,
    without_runways,
)
from playbench.levels.grid import SYMBOLS as GRID_SYMBOLS

SYMBOLS = "-X#DSCQ!U?@L12o%|Bb*<>[]tTMFgErkyGRKY"
TEXT_SUFFIXES = (".txt",)
ARRAY_SUFFIXES = (".json", ".npy")
UNKNOWN = 255  # the number of a symbol that a dialect lacks

_VGLC_SYMBOLS = "XS-?QE<>[]oBb"  # in the order of DagstuhlGAN's numbers
# What may stand in for a symbol, best first. Empty space is the last resort.
_STAND_INS = {
    "#": "X", "D": "#X", "%": "X", "C": "S", "U": "S", "L": "S", "!": "Q", "@": "?Q", "?": "Q", "B": "#", "b": "#",
    "<": "t", ">": "t", "[": "t", "]": "t", "T": "t<",
    "E": "g", "g": "E", "G": "gE", "k": "E", "K": "kE", "r": "kE", "R": "kE", "y": "E", "Y": "yE",
}  # fmt: skip


class Dialect:
    """Text in which a symbol is one cell.

    Args:
        tiles: The framework's symbol for each number.
        letters: The dialect's own symbol for each number, if that is another.
    """

    suffixes: tuple[str, ...] = TEXT_SUFFIXES
    dimensions = 2
    margin = 0  # columns that are added at either end
    always_a_list = False  # whether its own readers want even one level in a list

    def __init__(self, name: str, tiles: str, letters: str | None = None) -> None:
        self.name, self._tiles = name, tiles
        self.has_text, self.has_arrays = TEXT_SUFFIXES[0] in self.suffixes, ARRAY_SUFFIXES[0] in self.suffixes
        self.letters = (letters or tiles) if self.has_text else ""
        self.number_of_letter = bytes(self.letters.find(chr(code)) % (UNKNOWN + 1) for code in range(256))
        self._tile_of_number = tiles.encode().ljust(256)

    @property
    def count(self) -> int:
        return len(self._tiles)

    @property
    def empty(self) -> int:
        return self._tiles.index("-")

    def size(self, shape: tuple[int, ...]) -> tuple[int, int]:
        """The width and height of the level for numbers of this shape."""
        return shape[1] + 2 * self.margin, shape[0]

    def build(self, numbers: Bytes) -> Bytes:
        return np.ndarray(numbers.shape, np.uint8, numbers.tobytes().translate(self._tile_of_number))

    def part(self, symbols: Bytes) -> Bytes:
        """The cells of a level that the dialect's numbers stand for."""
        return symbols

    def numbers(self, symbols: Bytes) -> Bytes:
        part = self.part(symbols)
        return self._nearest_number[part if self._tiles == SYMBOLS else spelled_out(part)]

    @cached_property
    def _nearest_number(self) -> Bytes:
        table = np.zeros(256, np.uint8)
        for symbol in SYMBOLS:
            choices = symbol + _STAND_INS.get(symbol, "") + "-"
            table[ord(symbol)] = next(self._tiles.index(choice) for choice in choices if choice in self._tiles)
        return table


class _VglcSmb2(Dialect):
    """The corpus has no legend for this folder; the meanings are read off its levels."""

    @cached_property
    def _nearest_number(self) -> Bytes:
        table = super()._nearest_number
        table[codes(">]")], table[codes("Bb")] = self.letters.index("P"), self.letters.index("c")
        return table


class _Gbea(Dialect):
    suffixes = TEXT_SUFFIXES + ARRAY_SUFFIXES
    margin = RUNWAY
    always_a_list = True

    def build(self, numbers: Bytes) -> Bytes:
        level: Bytes = playable(checked(numbers)[np.newaxis])[0]
        return level

    def part(self, symbols: Bytes) -> Bytes:
        return in_grid_rows(without_runways(symbols))

    def numbers(self, symbols: Bytes) -> Bytes:
        return from_level(symbols)


class _Dagstuhl(Dialect):
    suffixes = ARRAY_SUFFIXES
    margin = RUNWAY
    always_a_list = True

    def build(self, numbers: Bytes) -> Bytes:
        level = between_runways(*numbers.shape)
        level[:, self.margin : -self.margin] = super().build(numbers)
        return level

    def part(self, symbols: Bytes) -> Bytes:
        return without_runways(symbols)


class _PcgTiles(Dialect):
    suffixes = ARRAY_SUFFIXES
    margin = 3

    def build(self, numbers: Bytes) -> Bytes:
        return self._with_margins(super().build(numbers))

    def part(self, symbols: Bytes) -> Bytes:
        middle = symbols[:, self.margin : -self.margin]
        return middle if middle.size and np.array_equal(self._with_margins(middle), symbols) else symbols

    def _with_margins(self, middle: Bytes) -> Bytes:
        level = np.full((len(middle), middle.shape[1] + 2 * self.margin), ord("-"), np.uint8)
        level[-2:] = ord("X")
        level[-3:-2, 1], level[-3:-2, -2] = b"MF"
        level[:, self.margin : -self.margin] = middle
        return level


class _PcgSlices(_PcgTiles):
    """A number is a whole column. The table is cut from Nintendo's levels, so it is read from the user's own copy."""

    dimensions = 1

    @property
    def count(self) -> int:
        return len(self._slices)

    @property
    def empty(self) -> int:
        return int((self._slices == ord("-")).sum(axis=1).argmax())

    def size(self, shape: tuple[int, ...]) -> tuple[int, int]:
        return shape[0] + 2 * self.margin, self._slices.shape[1]

    def build(self, numbers: Bytes) -> Bytes:
        return self._with_margins(self._slices[numbers].T)

    def part(self, symbols: Bytes) -> Bytes:
        part, height = super().part(symbols), self._slices.shape[1]
        return np.pad(part, ((height, 0), (0, 0)), constant_values=ord("-"))[-height:]

    def numbers(self, symbols: Bytes) -> Bytes:
        columns = super().numbers(symbols).T
        errors = [(columns != slice_).sum(axis=1) for slice_ in self._nearest_number[self._slices]]
        return np.asarray(np.argmin(errors, axis=0), np.uint8)

    @cached_property
    def _slices(self) -> Bytes:
        package = importlib.util.find_spec("pcg_benchmark")
        if package is None or package.origin is None:
            raise InputError(f"the {self.name!r} dialect needs the table of slices in pcg_benchmark; install that")
        path = Path(package.origin).parent / "probs/smb/slices.txt"
        slices = path.read_text("utf-8", "replace").split()
        if len(slices) > UNKNOWN or len(set(map(len, slices))) != 1 or set("".join(slices)) - set(SYMBOLS):
            raise InputError(f"{path} is not a table of at most {UNKNOWN} slices of one height")
        return np.stack([codes(text) for text in slices])


_PCG_TILES = "-X#SQtogky"
FRAMEWORK = Dialect("framework", SYMBOLS)
GBEA = _Gbea("gbea", GRID_SYMBOLS)
DIALECTS = {
    dialect.name: dialect
    for dialect in (
        FRAMEWORK,
        Dialect("vglc", _VGLC_SYMBOLS + "-", _VGLC_SYMBOLS + "x"),  # x is a player's path
        _VglcSmb2("vglc_smb2", "-XSQtt*EE", "-#B?pPceg"),
        Dialect("mariogpt", _VGLC_SYMBOLS + "--", _VGLC_SYMBOLS + "xY"),  # Y fills an unfinished column
        GBEA,
        _Dagstuhl("dagstuhl", _VGLC_SYMBOLS),
        _PcgTiles("pcg_benchmark", _PCG_TILES),
        _PcgSlices("pcg_slices", _PCG_TILES + "r"),
    )
}


def dialect_named(name: str) -> Dialect:
    if not isinstance(name, str) or name not in DIALECTS:
        raise unknown_name("dialect", name, DIALECTS)
    return DIALECTS[name]
