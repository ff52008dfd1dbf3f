"""Levels of Geometry Friends' rectangle track, and the reader of that game's XML files."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from playbench.errors import InputError, LimitError, whole_number
from playbench.files import PathLike, read_limited

WIDTH, HEIGHT, BORDER = 1280, 800, 40  # pixels
DEFAULT_SECONDS = 100.0

MAX_BYTES = 4_000_000
MAX_WALLS = 200
MAX_DIAMONDS = 16
MAX_SECONDS = 1000
MAX_COORDINATE = 100_000

BUILTIN = Path(__file__).with_name("rectangles") / "levels.xml"


@dataclass(frozen=True)
class RectangleLevel:
    """A world of 1280 by 800 pixels inside a border of 40, with y pointing down.

    Attributes:
        start: The body's centre.
        diamonds: Their centres.
        walls: Each is left, top, width and height.
        time_limit: In seconds.
    """

    start: tuple[float, float]
    diamonds: tuple[tuple[float, float], ...]
    walls: tuple[tuple[float, float, float, float], ...] = ()
    time_limit: float = DEFAULT_SECONDS
    name: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "start", _numbers("the start", self.start, 2))
        object.__setattr__(self, "diamonds", _rows("diamond", self.diamonds, 2, MAX_DIAMONDS))
        object.__setattr__(self, "walls", _rows("wall", self.walls, 4, MAX_WALLS))
        object.__setattr__(self, "time_limit", _numbers("the time limit", [self.time_limit], 1)[0])
        if not self.diamonds:
            raise InputError("a level needs at least one diamond")
        if not 0.01 <= self.time_limit <= MAX_SECONDS:
            raise LimitError(f"the time limit must be from 0.01 to {MAX_SECONDS} seconds, not {self.time_limit:g}")
        for what, (x, y) in [("the rectangle starts", self.start), *(("a diamond lies", at) for at in self.diamonds)]:
            if not (BORDER <= x <= WIDTH - BORDER and BORDER <= y <= HEIGHT - BORDER):
                raise InputError(f"{what} outside the world, at ({x:g}, {y:g})")
        if any(min(wall[2:]) < 1 for wall in self.walls):
            raise InputError("a wall's width and height must be at least 1")

    @classmethod
    def load(cls, path: PathLike, number: int = 1) -> RectangleLevel:
        """One level of a file. They count from 1, in the file's order."""
        elements = _level_elements(path)
        return _level(path, elements[whole_number(f"the level of {path}", number, 1, len(elements)) - 1])

    @classmethod
    def load_all(cls, path: PathLike) -> list[RectangleLevel]:
        """All levels of a file."""
        return [_level(path, element) for element in _level_elements(path)]

    @classmethod
    def builtin(cls, number: int = 1) -> RectangleLevel:
        """One of the model-written levels that ship with playbench, from 1 to 8."""
        levels = cls.load_all(BUILTIN)
        return levels[whole_number("the built-in level", number, 1, len(levels)) - 1]

    @classmethod
    def named(cls, name: int | PathLike) -> RectangleLevel:
        """A built-in level by its number, or a file's as `FILE#3`. A file alone means its first level."""
        if not isinstance(name, str | os.PathLike):
            return cls.builtin(name)
        if not (parts := re.fullmatch(r"(?:(.+)#)?([0-9]{1,9})", os.fspath(name))):
            return cls.load(name)
        return cls.load(parts[1], int(parts[2])) if parts[1] else cls.builtin(int(parts[2]))


def _rows(what: str, given: Iterable[object], width: int, most: int) -> tuple[tuple[float, ...], ...]:
    rows = tuple(_numbers(f"a {what}", row, width) for row in islice(given, most + 1))
    if len(rows) > most:
        raise LimitError(f"a level may have {most} {what}s, and this has more")
    return rows


def _numbers(what: str, values: object, count: int) -> tuple[float, ...]:
    try:
        numbers = tuple(map(float, values))  # type: ignore[call-overload]
    except (TypeError, ValueError, OverflowError):
        numbers = ()
    if len(numbers) != count or not all(abs(number) <= MAX_COORDINATE for number in numbers):
        amount = "a number" if count == 1 else f"{count} numbers"
        raise InputError(f"{what} must be {amount} within ±{MAX_COORDINATE:,}, not {values!r}")
    return numbers


class _WithoutDoctype(ElementTree.TreeBuilder):
    """Entities can only be declared in a document type."""

    def doctype(self, name: str, pubid: str, system: str) -> None:
        raise ElementTree.ParseError("a DOCTYPE is not allowed")


def _level_elements(path: PathLike) -> list[Element]:
    try:
        content = read_limited(path, MAX_BYTES, f"{path}: a file of rectangle levels")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    try:
        root = ElementTree.fromstring(content, ElementTree.XMLParser(target=_WithoutDoctype()))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} is not an XML file of Geometry Friends: {error}") from error
    elements = [element for element in root if re.fullmatch(r"Level\d+", element.tag)]
    if not elements:
        raise InputError(f"{path} holds no levels: <Level1>, <Level2> and so on must stand inside <Levels>")
    return elements


def _level(path: PathLike, element: Element) -> RectangleLevel:
    try:
        if (start := element.find("SquareStartingPosition")) is None:
            raise InputError("it has no <SquareStartingPosition>")
        limit = element.find("TimeLimit")
        # The rectangle passes through yellow obstacles.
        walls = element.findall("BlackObstacles/Obstacle") + element.findall("GreenObstacles/Obstacle")
        return RectangleLevel(
            _place(start),
            tuple(map(_place, element.findall("Collectibles/Collectible"))),
            tuple(map(_wall, walls)),
            DEFAULT_SECONDS if limit is None else _attribute(limit, "value"),
            " ".join(element.findtext("Description", "").split()) or element.tag.replace("Level", "Level "),
        )
    except InputError as error:
        raise type(error)(f"{path}, {element.tag}: {error}") from error


def _place(element: Element) -> tuple[float, float]:
    return _attribute(element, "X"), _attribute(element, "Y")


def _wall(element: Element) -> tuple[float, float, float, float]:
    (x, y), width, height = _place(element), _attribute(element, "width"), _attribute(element, "height")
    centred = element.get("centered", "false").strip().lower()
    if centred not in ("true", "false"):
        raise InputError(f"centered of <Obstacle> must be true or false, not {centred[:40]!r}")
    return (x - width / 2, y - height / 2, width, height) if centred == "true" else (x, y, width, height)


def _attribute(element: Element, name: str) -> float:
    if (text := element.get(name)) is None:
        raise InputError(f"<{element.tag}> has no {name}")
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{name} of <{element.tag}> must be a number such as 40 or 12.5, not {text[:40]!r}")
    return number
