"""A Mario level, and the files that hold one or more."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playbench.errors import InputError
from playbench.files import PathLike, writing
from playbench.levels.dialects import GBEA, Dialect, dialect_named
from playbench.levels.grid import HEIGHT, checked, from_level, playable
from playbench.levels.reading import Content, check_size, content_of_file, content_of_text, is_list, numbers_of
from playbench.levels.writing import LossWarning, file_bytes, losses
from playbench.parallel import unlocked_cached_property

_ONE_OF_A_LIST = re.compile(r"(.+)#([0-9]{1,12})")


class Level:
    """A rectangle of Mario AI Framework symbols. It never changes.

    >>> level = Level.parse("M----F\\nXXX-XX")
    >>> level.width, level.height
    (6, 2)

    Attributes:
        symbols: The characters' codes, of shape (height, width), top row first. Read-only.
    """

    def __init__(self, symbols: NDArray[np.uint8]) -> None:
        """Wrap symbols that are known to be valid. Users call `parse`, `load`, `from_array` or `from_grid`."""
        if not isinstance(symbols, np.ndarray):
            raise InputError("use Level.parse(text), Level.load(path) or Level.from_grid(grid) to make a level")
        self.symbols = np.array(symbols, dtype=np.uint8, order="C")
        self.symbols.flags.writeable = False

    @classmethod
    def parse(cls, text: str, dialect: str = "framework", *, unknown_as_empty: bool = False) -> Level:
        """Read a level from text: one line a row, or JSON in the dialects that have numbers.

        Line ends, a byte-order mark, trailing spaces and empty lines around the level make no difference.

        Args:
            dialect: "framework", which also reads the VGLC's levels, "vglc", "vglc_smb2", "mariogpt", "gbea",
                "dagstuhl", "pcg_benchmark" or "pcg_slices".
            unknown_as_empty: Read unknown symbols as empty space, as the framework does, instead of refusing them.
        """
        if not isinstance(text, str):
            raise InputError(f"expected text, not {type(text).__name__}; use Level.from_array or Level.load")
        known = dialect_named(dialect)
        return _only(content_of_text(text, known), known, unknown_as_empty)

    @classmethod
    def load(cls, path: PathLike, dialect: str = "framework", *, unknown_as_empty: bool = False) -> Level:
        """Read a level from a file, or as `FILE#3` the third of a list in one. The arguments are those of `parse`."""
        found = levels_in(path, dialect, unknown_as_empty)
        name, level = next(found)
        if next(found, None):
            raise InputError(f"{path} holds several levels; name one, as in {name}, or use load_levels")
        if isinstance(level, InputError):
            raise level
        return level

    @classmethod
    def from_array(cls, array: ArrayLike, dialect: str, *, unknown_as_empty: bool = False) -> Level:
        """Read a level from an array or nested lists of a dialect's numbers, or from a list of its rows as strings.

        >>> print(Level.from_array([[0, 0], [0, 7], [1, 1], [1, 1]], "pcg_benchmark"), end="")
        --------
        -M--g-F-
        XXXXXXXX
        XXXXXXXX
        """
        content = np.asarray(array) if hasattr(array, "__array__") else array
        return _only(content, dialect_named(dialect), unknown_as_empty)

    @classmethod
    def from_grid(cls, grid: ArrayLike) -> Level:
        """The playable level for a (14, width) grid of tile numbers, with a runway at either end."""
        if isinstance(grid, np.ndarray) and grid.ndim == 2:
            check_size(*GBEA.size((HEIGHT, grid.shape[1])))  # before anything passes over the tiles
        tiles = checked(grid)
        check_size(*GBEA.size(tiles.shape))
        level = cls(playable(tiles[np.newaxis])[0])
        tiles.flags.writeable = False
        level.grid = tiles
        return level

    @unlocked_cached_property
    def grid(self) -> NDArray[np.uint8]:
        """The level as a (14, width) grid of the generators' 13 tiles. docs/levels.md says what that loses."""
        grid = from_level(self.symbols)
        grid.flags.writeable = False
        return grid

    @property
    def height(self) -> int:
        """The number of rows."""
        return int(self.symbols.shape[0])

    @property
    def width(self) -> int:
        """The number of columns."""
        return int(self.symbols.shape[1])

    def to_text(self, dialect: str = "framework") -> str:
        """The level as `parse` reads it. A `LossWarning` says what the dialect cannot hold."""
        known = dialect_named(dialect)
        return file_bytes([self._numbers(known)], known, "").decode()

    def to_array(self, dialect: str) -> NDArray[np.uint8]:
        """The level as a dialect's numbers. A `LossWarning` says what the dialect cannot hold."""
        known = dialect_named(dialect)
        if not known.has_arrays:
            raise InputError(f"the {dialect!r} dialect has no numbers; use to_text")
        return self._numbers(known).copy()

    def save(self, path: PathLike, dialect: str = "framework", *, overwrite: bool = False) -> None:
        """Write the level. In a dialect that has numbers, the suffix .json or .npy chooses the kind of file."""
        known = dialect_named(dialect)
        with writing(path, overwrite=overwrite) as scratch:
            scratch.write_bytes(file_bytes([self._numbers(known)], known, Path(path).suffix))

    def _numbers(self, dialect: Dialect) -> NDArray[np.uint8]:
        numbers, lost = exported(self, dialect)
        if lost:
            warnings.warn(f"the {dialect.name!r} dialect loses: {', '.join(lost)}", LossWarning, stacklevel=3)
        return numbers

    def __setstate__(self, state: dict[str, NDArray[np.uint8]]) -> None:
        for array in state.values():
            array.flags.writeable = False  # pickling and copying forget this
        vars(self).update(state)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Level) and np.array_equal(self.symbols, other.symbols)

    def __hash__(self) -> int:
        return hash(self.symbols.tobytes())

    def __repr__(self) -> str:
        return f"<Level of {self.width} x {self.height} cells>"

    def __str__(self) -> str:
        return self.to_text()


def levels_in(
    path: PathLike, dialect: str = "framework", unknown_as_empty: bool = False
) -> Iterator[tuple[str, Level | InputError]]:
    """Each level of a file with its name. A bad level or file gives its error, so that the caller can carry on.

    A file that cannot be opened raises OSError.
    """
    known, name = dialect_named(dialect), os.fspath(path)
    chosen = _ONE_OF_A_LIST.fullmatch(name) if known.has_arrays and not os.path.lexists(name) else None
    file = chosen[1] if chosen else name
    try:
        content = content_of_file(file, known)
        listed = is_list(content, known)
        if chosen and not (listed and 1 <= int(chosen[2]) <= len(content)):
            raise InputError(f"its levels are #1 to #{len(content)}" if listed else "the file holds no list")
    except InputError as error:
        yield name, _of(name, error)
        return
    for number in [int(chosen[2])] if chosen else range(1, len(content) + 1) if listed else [1]:
        name = f"{file}#{number}" if listed else name
        try:
            yield name, _built(content[number - 1] if listed else content, known, unknown_as_empty)
        except InputError as error:
            yield name, _of(name, error)


def exported(level: Level, dialect: Dialect) -> tuple[NDArray[np.uint8], list[str]]:
    """A level's numbers in a dialect, and what they lose."""
    numbers = level.grid if dialect is GBEA else dialect.numbers(level.symbols)
    return numbers, losses(level.symbols, numbers, dialect)


def _only(content: Content, dialect: Dialect, unknown_as_empty: bool) -> Level:
    if is_list(content, dialect):
        if len(content) > 1:
            raise InputError(f"this is a list of {len(content):,} levels; read them one by one")
        content = content[0]
    return _built(content, dialect, unknown_as_empty)


def _built(content: Content, dialect: Dialect, unknown_as_empty: bool) -> Level:
    numbers = numbers_of(content, dialect, unknown_as_empty)
    return Level.from_grid(numbers) if dialect is GBEA else Level(dialect.build(numbers))


def _of(name: str, error: InputError) -> InputError:
    return type(error)(f"{name}: {error}")
