"""A map of the Physical Travelling Salesman Problem, and the competition's files that hold one."""

from __future__ import annotations

import gzip
import os
import re
import zlib
from operator import length_hint
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from playbench.errors import InputError, LimitError, unknown_name
from playbench.files import PathLike, writing

MAX_SIDE = 2048  # pixels
MAX_WAYPOINTS = 50
MAX_BYTES = 20_000_000  # unpacked
MAP_NAMES = ("meadow", "pillars", "rooms", "crossing", "caves", "comb", "spiral", "maze")  # from easy to hard

_PLANS = Path(__file__).with_name("ptsp_maps")
_PLAN_SCALE, _PLAN_ROUNDING = 16, 7  # pixels
_HEADER = {
    "type octile": r"type\s+\w+",
    "height H": r"height\s+([0-9]{1,9})",
    "width W": r"width\s+([0-9]{1,9})",
    "map": "map",
}


class PtspMap:
    """Walls, a start and waypoints. It never changes. A place is (x, y) in whole pixels, and y points down.

    Attributes:
        walls: Booleans of shape (height, width).
        waypoints: Of shape (n, 2), in reading order.
    """

    def __init__(self, walls: ArrayLike, start: ArrayLike, waypoints: ArrayLike) -> None:
        if (count := length_hint(waypoints)) > MAX_WAYPOINTS:
            raise _wrong_count(count)
        try:
            given, places = np.asarray(walls), np.array([start, *waypoints])  # type: ignore[misc]
        except (TypeError, ValueError):
            raise InputError("a map needs an array of walls, a start (x, y) and a list of waypoints (x, y)") from None
        if given.ndim != 2 or places.shape[1:] != (2,) or places.dtype.kind not in "iu":
            raise InputError("a map's walls have two axes, and each of its places is two whole numbers")
        _check_size(*given.shape)
        self.walls = given.astype(np.bool_)
        if not 1 <= len(places) - 1 <= MAX_WAYPOINTS:
            raise _wrong_count(len(places) - 1)
        for x, y in places.tolist():
            if not (0 <= x < self.width and 0 <= y < self.height) or self.walls[y, x]:
                raise InputError(f"the place ({x}, {y}) lies in a wall or off the map")
        if len(np.unique(places, axis=0)) < len(places):
            raise InputError("the start and the waypoints must all be in different places")
        self.start: tuple[int, int] = tuple(places[0].tolist())
        self.waypoints = places[1:][np.lexsort(places[1:].T)].astype(np.int64)
        self.walls.flags.writeable = self.waypoints.flags.writeable = False

    @property
    def height(self) -> int:
        """In pixels."""
        return int(self.walls.shape[0])

    @property
    def width(self) -> int:
        """In pixels."""
        return int(self.walls.shape[1])

    @classmethod
    def parse(cls, text: str) -> PtspMap:
        """Read a map in the competition's format. Line ends and white space around it make no difference."""
        if not isinstance(text, str):
            raise InputError(f"expected text, not {type(text).__name__}; use PtspMap.load for a file")
        if (count := max(map(text.strip().count, "\r\n")) + 1) > 2 * MAX_SIDE:  # too many to be worth splitting
            raise LimitError(f"a map's sides are from 1 to {MAX_SIDE:,} pixels, but this has {count:,} lines")
        lines = [line.rstrip() for line in text.removeprefix("\ufeff").rstrip().splitlines()]
        first = next((index for index, line in enumerate(lines) if line), 0)
        sizes: list[int] = []
        for index, (form, pattern) in enumerate(_HEADER.items(), first):
            line = lines[index].strip() if index < len(lines) else ""
            if not (match := re.fullmatch(pattern, line, re.IGNORECASE)):
                raise InputError(f"line {index + 1} of a map must be {form!r}, not {line[:40]!r}")
            sizes += map(int, match.groups())
        height, width = sizes
        _check_size(height, width)
        first += len(_HEADER)
        if len(rows := lines[first:]) != height:
            raise InputError(f"line {first - 2} promises {height:,} rows, but {len(rows):,} follow")
        for number, row in enumerate(rows, first + 1):
            if odd := re.search(r"[^.@TESC]", row):
                raise InputError(f"line {number}, column {odd.start() + 1}: {odd[0]!r} is none of . @ T E S C")
            if len(row) != width:
                raise InputError(f"line {number} has {len(row):,} cells, but the width is {width:,}")
        cells = np.frombuffer("".join(rows).encode(), "S1").reshape(height, width)
        starts, waypoints = (np.argwhere(cells == symbol)[:, ::-1] for symbol in (b"S", b"C"))
        if len(starts) != 1:
            raise InputError(f"line {starts[1, 1] + first + 1} has a second start" if len(starts) else "no start (S)")
        return cls(np.isin(cells, [b"@", b"T", b"E"]), starts[0], waypoints)

    @classmethod
    def load(cls, path: PathLike) -> PtspMap:
        """Read a file, which may be gzipped."""
        try:
            with Path(path).open("rb") as file:
                content = (gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file).read(MAX_BYTES + 1)
            if len(content) > MAX_BYTES:
                raise LimitError(f"a map's file holds at most {MAX_BYTES:,} bytes")
            return cls.parse(content.decode())
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
        except InputError as error:
            raise type(error)(f"{path}: {error}") from None

    @classmethod
    def builtin(cls, name: str = MAP_NAMES[0]) -> PtspMap:
        """One of `MAP_NAMES`. Each is kept as a small plan, which is enlarged and has its corners rounded."""
        if name not in MAP_NAMES:
            raise unknown_name("map", name, MAP_NAMES)
        plan = np.array([list(row) for row in (_PLANS / f"{name}.txt").read_text(encoding="ascii").split()])
        walls = np.pad((plan == "#").repeat(_PLAN_SCALE, 0).repeat(_PLAN_SCALE, 1), _PLAN_ROUNDING, "edge")
        side = 2 * _PLAN_ROUNDING + 1
        for _axis in range(2):
            sums = np.pad(walls, ((1, 0), (0, 0))).cumsum(0)
            walls = (sums[side:] - sums[:-side]).T
        starts, waypoints = (np.argwhere(plan == symbol)[:, ::-1] * _PLAN_SCALE + _PLAN_SCALE // 2 for symbol in "SC")
        return cls(2 * walls > side**2, starts[0], waypoints)

    @classmethod
    def of(cls, source: PtspMap | PathLike | None) -> PtspMap:
        """The map itself, the shipped one of that name, or the one in that file. With none, the easiest."""
        if isinstance(source, PtspMap):
            return source
        if source is None or (isinstance(source, str) and source in MAP_NAMES):
            return cls.builtin(source or MAP_NAMES[0])
        if not isinstance(source, str | os.PathLike) or "\n" in str(source):
            raise InputError(f"expected a PtspMap, a file or a shipped map's name, not {source!r:.40}")
        if str(source).isalpha() and not Path(source).exists():
            raise unknown_name("map", str(source), MAP_NAMES)
        return cls.load(source)

    def to_text(self) -> str:
        """The map as `parse` reads it."""
        cells = np.where(self.walls, b"@", b".")
        cells[self.waypoints[:, 1], self.waypoints[:, 0]], cells[self.start[::-1]] = b"C", b"S"
        header = f"type octile\nheight {self.height}\nwidth {self.width}\nmap\n"
        return header + "".join(row.tobytes().decode() + "\n" for row in cells)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a file, gzipped if its name ends in .gz."""
        content = self.to_text().encode()
        with writing(path, overwrite=overwrite) as scratch:
            scratch.write_bytes(gzip.compress(content, mtime=0) if scratch.suffix == ".gz" else content)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PtspMap) and self._places == other._places and np.array_equal(self.walls, other.walls)

    def __hash__(self) -> int:
        return hash(self._places)

    @property
    def _places(self) -> tuple[object, ...]:
        return self.start, self.waypoints.tobytes()

    def __repr__(self) -> str:
        return f"<PtspMap of {self.width} x {self.height} pixels with {len(self.waypoints)} waypoints>"


def _wrong_count(waypoints: int) -> LimitError:
    return LimitError(f"a map has from 1 to {MAX_WAYPOINTS} waypoints (C), not {waypoints:,}")


def _check_size(height: int, width: int) -> None:
    if not (1 <= height <= MAX_SIDE and 1 <= width <= MAX_SIDE):
        raise LimitError(f"a map's sides are from 1 to {MAX_SIDE:,} pixels, not {width:,} x {height:,}")
