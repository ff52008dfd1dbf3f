"""From files, folders, patterns, levels and generators to named levels, in a stable order."""

import contextlib
import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from playbench.chance import STRIDE, stream_of
from playbench.errors import InputError, LimitError, whole_number
from playbench.levels.dialects import ARRAY_SUFFIXES, dialect_named
from playbench.levels.level import Level, levels_in
from playbench.levels.reading import content_of_file, is_list
from playbench.levels.sources import GeneratedLevels, Levels

Sources = Levels | Mapping[str, Level] | GeneratedLevels

MAX_LEVELS = 100_000
DEFAULT_COUNT = 100
_SEGMENTS_A_BATCH = 256
_NUMBER = re.compile(r"[0-9]+")


class Entry(NamedTuple):
    name: str
    level: Level | str  # or why there is none


@dataclass
class Catalogue:
    """The levels to check. They are counted at once, but read only as they are needed."""

    items: list[str | Entry]  # a string is a file's path
    total: int
    dialect: str
    unknown_as_empty: bool
    generated: tuple[GeneratedLevels, int] | None = None  # with the seed

    @classmethod
    def of(cls, sources: Sources, dialect: str, unknown_as_empty: bool, count: int | None, seed: int) -> "Catalogue":
        catalogue = cls([], 0, dialect, unknown_as_empty)
        suffixes = dialect_named(dialect).suffixes
        if isinstance(sources, GeneratedLevels):
            catalogue._count(DEFAULT_COUNT if count is None else whole_number("count", count, 1))
            catalogue.generated = sources, seed
            return catalogue
        if count is not None:
            raise InputError("count is for GeneratedLevels; files and lists are checked whole")
        seen = set()
        for items in _groups(sources, suffixes):
            group = []
            for item in items:
                if isinstance(item, str):
                    if (whole := os.path.abspath(item)) in seen:  # noqa: PTH100 (a Path takes five times as long)
                        continue
                    seen.add(whole)
                catalogue._count(catalogue._levels_in(item))
                group.append(item)
            catalogue.items += sorted(group, key=_natural_order)
        causes = [item for item in catalogue.items if isinstance(item, Entry) and isinstance(item.level, str)]
        if len(causes) == len(catalogue.items):
            raise InputError(f"{causes[0].name}: {causes[0].level}" if causes else "the list of levels is empty")
        return catalogue

    @property
    def names(self) -> Iterator[str]:
        return map(_name, self.items)

    @property
    def title(self) -> str:
        """The only name, or the folder that holds all files. It outlasts most changes to them."""
        names = [name for name in self.names if not name.startswith("#")] or [""]
        first, last = min(names), max(names)
        while not (last + os.sep).startswith(first + os.sep) and first:
            first = first.rpartition(os.sep)[0]
        return first

    def __iter__(self) -> Iterator[Entry]:
        if self.generated:
            yield from _generate(*self.generated, self.total)
        for item in self.items:
            if isinstance(item, Entry):
                yield item
                continue
            try:
                for name, level in levels_in(item, self.dialect, self.unknown_as_empty):
                    yield Entry(name, level if isinstance(level, Level) else str(level).removeprefix(f"{name}: "))
            except OSError as error:
                yield Entry(item, str(error.strerror))

    def _levels_in(self, item: str | Entry) -> int:
        dialect = dialect_named(self.dialect)
        if isinstance(item, str) and dialect.has_arrays and item.lower().endswith(ARRAY_SUFFIXES):
            with contextlib.suppress(InputError, OSError):  # it gets its row when it is read
                content = content_of_file(item, dialect)
                return len(content) if is_list(content, dialect) else 1
        return 1

    def _count(self, levels: int) -> None:
        self.total += levels
        if self.total > MAX_LEVELS:
            raise LimitError(f"there are more than {MAX_LEVELS:,} levels, which is the limit; check them in parts")


def _groups(sources: Sources, suffixes: tuple[str, ...]) -> Iterator[Iterable[str | Entry]]:
    """What each source stands for, in any order."""
    if isinstance(sources, np.ndarray):
        raise InputError("an array is not a path; use Level.from_array(array, dialect)")
    if isinstance(sources, Mapping):
        for name, level in sources.items():
            if not isinstance(level, Level):
                raise InputError(f"a mapping must hold Level objects, but {name!r} is {type(level).__name__}")
            yield [Entry(str(name), level)]
        return
    for index, source in enumerate(
        sources if isinstance(sources, Iterable) and not isinstance(sources, str) else [sources]
    ):
        if isinstance(source, Level):
            yield [Entry(f"#{index}", source)]
        elif not isinstance(source, str | os.PathLike):
            raise InputError(f"levels must be Level objects, files, folders or patterns, not {type(source).__name__}")
        elif isinstance(source, str) and "\n" in source and not os.path.lexists(source):
            raise InputError("a level's text is not a path; use Level.parse(text)")
        else:
            yield _found_at(os.fspath(source), suffixes)


def _found_at(path: str, suffixes: tuple[str, ...]) -> Iterator[str | Entry]:
    kinds = " or ".join(suffixes)
    if os.path.isdir(path):  # noqa: PTH112 (a Path takes "" for this folder)
        found, cause = _in_folder(path, suffixes), f"this folder holds no {kinds} files"
    elif os.path.lexists(path) or (
        _NUMBER.fullmatch(path.rpartition("#")[2]) and os.path.lexists(path.rpartition("#")[0])
    ):
        found, cause = iter([path]), ""
    elif glob.escape(path) != path:
        found, cause = _matches(path, suffixes), "no level's file matches this pattern"
    else:
        found, cause = iter([]), "no such file or folder"
    yield next(found, Entry(path, cause))
    yield from found


def _matches(pattern: str, suffixes: tuple[str, ...]) -> Iterator[str | Entry]:
    for path in glob.iglob(os.path.expanduser(pattern), recursive=True):  # noqa: PTH111, PTH207 (it may be absolute)
        if Path(path).is_dir():
            yield from _in_folder(path, suffixes)
        elif not pattern.endswith("*") or path.lower().endswith(suffixes):
            yield path


def _in_folder(folder: str, suffixes: tuple[str, ...]) -> Iterator[str | Entry]:
    """At any depth, but for hidden names and links to folders, which may lead in a circle."""
    waiting = [folder]
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.name.startswith("."):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
                    elif entry.name.lower().endswith(suffixes) and (entry.is_symlink() or entry.is_file()):
                        yield entry.path.removeprefix(f".{os.sep}")
        except OSError as error:
            yield Entry(folder, str(error.strerror))


def _name(item: str | Entry) -> str:
    return item if isinstance(item, str) else item.name


def _natural_order(item: str | Entry) -> str:
    """Folder by folder, and with lvl-2 before lvl-10."""
    name = _name(item)
    return _NUMBER.sub(lambda number: number[0].zfill(12), name).replace(os.sep, "\1") + "\0" + name


def _generate(source: GeneratedLevels, seed: int, count: int) -> Iterator[Entry]:
    """The levels of `source.take(count, seed)`, a few at a time, each named by its number."""
    numbers = source.numbers(np.arange(1, count + 1, dtype=np.uint64) * STRIDE + np.uint64(stream_of(seed)))
    for batch in np.array_split(numbers, -(-count * source.segments // _SEGMENTS_A_BATCH)):
        for number, symbols in zip(batch, source.symbols(batch), strict=True):
            yield Entry(f"#{number}", Level(symbols))
