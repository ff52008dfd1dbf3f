"""A Mario level, and the text files that hold one."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playbench.errors import InputError, LimitError, unknown_name
from playbench.files import PathLike, writing
from playbench.levels import grid as grids

SYMBOLS = "-X#DSCQ!U?@L12o%|Bb*<>[]tTMFgErkyGRKY"
DIALECTS = {"framework": SYMBOLS, "gbea": grids.SYMBOLS}
MAX_WIDTH = 50_000
MAX_HEIGHT = 256
MAX_CELLS = 2_000_000
_MAX_FILE_BYTES = 4 * MAX_CELLS


class Level:
    """A rectangle of Mario AI Framework symbols. It never changes.

    >>> level = Level.parse("M----F\\nXXX-XX")
    >>> level.width, level.height
    (6, 2)

    Attributes:
        symbols: The characters' codes, of shape (height, width), top row first. Read-only.
    """

    def __init__(self, symbols: NDArray[np.uint8]) -> None:
        """Wrap symbols that are known to be valid. Users call `parse`, `load` or `from_grid`."""
        if not isinstance(symbols, np.ndarray):
            raise InputError("use Level.parse(text), Level.load(path) or Level.from_grid(grid) to make a level")
        self.symbols = np.array(symbols, dtype=np.uint8, order="C")
        self.symbols.flags.writeable = False

    @classmethod
    def parse(cls, text: str, dialect: str = "framework", *, unknown_as_empty: bool = False) -> Level:
        """Read a level from text, one line a row.

        Line ends, a byte-order mark, trailing spaces and empty lines around the level make no difference.

        Args:
            dialect: "framework" for the Mario AI Framework's symbols, or "gbea" for the generators' 13 tiles.
            unknown_as_empty: Read unknown symbols as empty space, as the framework does, instead of refusing them.
        """
        known = _symbols_of(dialect)
        first_line, rows = _rectangle(text, spaces_count=unknown_as_empty)
        points = np.array(rows).view(np.uint32).reshape(len(rows), -1)
        unknown = ~np.isin(points, np.frombuffer(known.encode(), np.uint8))
        if unknown.any() and not unknown_as_empty:
            row, column = np.argwhere(unknown)[0]
            raise InputError(f"line {first_line + row}, column {column + 1}: {_explain(rows[row][column], dialect)}")
        symbols = np.where(unknown, ord("-"), points).astype(np.uint8)
        return cls(symbols) if dialect == "framework" else cls.from_grid(grids.from_symbols(symbols))

    @classmethod
    def load(cls, path: PathLike, dialect: str = "framework", *, unknown_as_empty: bool = False) -> Level:
        """Read a level from a UTF-8 text file. The arguments are those of `parse`."""
        _symbols_of(dialect)
        with Path(path).open("rb") as file:
            data = file.read(_MAX_FILE_BYTES + 1)
        try:
            if len(data) > _MAX_FILE_BYTES:
                raise LimitError(f"a level's file may have at most {_MAX_FILE_BYTES:,} bytes")
            return cls.parse(data.decode(), dialect, unknown_as_empty=unknown_as_empty)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            column = error.start - data.rfind(b"\n", 0, error.start)
            raise InputError(
                f"{path}: line {line}, column {column}: this is not UTF-8 text; save the file as UTF-8"
            ) from None
        except InputError as error:
            raise type(error)(f"{path}: {error}") from None

    @classmethod
    def from_grid(cls, grid: ArrayLike) -> Level:
        """The playable level for a (14, width) grid of tile numbers, with a runway at either end."""
        tiles = grids.checked(grid)
        _check_size(tiles.shape[1] + 2 * grids.RUNWAY, grids.HEIGHT)
        level = cls(grids.playable(tiles[np.newaxis])[0])
        tiles.flags.writeable = False
        level.grid = tiles
        return level

    @cached_property
    def grid(self) -> NDArray[np.uint8]:
        """The level as a (14, width) grid of the generators' 13 tiles. docs/levels.md says what that loses."""
        grid = grids.from_level(self.symbols)
        grid.flags.writeable = False
        return grid

    @property
    def height(self) -> int:
        return int(self.symbols.shape[0])

    @property
    def width(self) -> int:
        return int(self.symbols.shape[1])

    def to_text(self, dialect: str = "framework") -> str:
        _symbols_of(dialect)
        symbols = self.symbols if dialect == "framework" else grids.to_symbols(self.grid)
        return "".join(row.tobytes().decode() + "\n" for row in symbols)

    def save(self, path: PathLike, dialect: str = "framework", *, overwrite: bool = False) -> None:
        with writing(path, overwrite=overwrite) as scratch:
            scratch.write_bytes(self.to_text(dialect).encode())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Level) and np.array_equal(self.symbols, other.symbols)

    def __hash__(self) -> int:
        return hash(self.symbols.tobytes())

    def __repr__(self) -> str:
        return f"<Level of {self.width} x {self.height} cells>"

    def __str__(self) -> str:
        return self.to_text()


def _symbols_of(dialect: str) -> str:
    if dialect not in DIALECTS:
        raise unknown_name("dialect", dialect, DIALECTS)
    return DIALECTS[dialect]


def _rectangle(text: str, *, spaces_count: bool) -> tuple[int, list[str]]:
    """The rows of a level, and the number of the line on which the first stands."""
    lines = text.removeprefix("\ufeff").splitlines()
    filled = [index for index, line in enumerate(lines) if line.strip()]
    if not filled:
        raise InputError("the level is empty")
    if spaces_count:
        # Spaces are then empty cells, and whole rows of them are sky, provided that they make a rectangle.
        spanned = [index for index, line in enumerate(lines) if line]
        spaces_count = len({len(line) for line in lines[spanned[0] : spanned[-1] + 1]}) == 1
        filled = spanned if spaces_count else filled
    first_line = filled[0] + 1
    rows = [line if spaces_count else line.rstrip() for line in lines[filled[0] : filled[-1] + 1]]
    _check_size(max(map(len, rows)), len(rows))
    widths = [len(row) for row in rows]
    usual = max(widths, key=widths.count)
    for line, width in enumerate(widths, first_line):
        if width != usual:
            raise InputError(
                f"line {line}, column {min(width, usual) + 1}: this row has {width} symbols, but line "
                f"{first_line + widths.index(usual)} has {usual}; a level must be a rectangle"
            )
    if len(rows) < 2:
        raise InputError(f"line {first_line}: a level needs at least 2 rows, and this is the only one")
    return first_line, rows


def _check_size(width: int, height: int) -> None:
    if width > MAX_WIDTH or height > MAX_HEIGHT or width * height > MAX_CELLS:
        raise LimitError(
            f"the level has {width:,} columns and {height:,} rows; "
            f"the limits are {MAX_WIDTH:,} columns, {MAX_HEIGHT} rows and {MAX_CELLS:,} cells"
        )


def _explain(symbol: str, dialect: str) -> str:
    others = [f"the {name!r} dialect has it, or " for name, known in DIALECTS.items() if symbol in known]
    return (
        f"{symbol!r} is not a symbol of the {dialect!r} dialect; {''.join(others)}"
        "--unknown-as-empty (in Python, unknown_as_empty=True) reads it as empty space"
    )
