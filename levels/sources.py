"""From whatever a user gives as levels to levels with names: files, folders, patterns, lists and mappings."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, cast

import numpy as np

from playbench.errors import InputError
from playbench.files import PathLike
from playbench.levels.corpus import load as load_corpus
from playbench.levels.dialects import dialect_named
from playbench.levels.finding import Fault, level_files
from playbench.levels.level import Level, levels_in

Levels = Level | PathLike | Iterable[Level | PathLike] | Mapping[str, Level]


class Entry(NamedTuple):
    name: str
    level: Level | Fault | None  # None for a file that is still to be read


def load_levels(
    source: Levels | None = None, dialect: str = "framework", unknown_as_empty: bool = False
) -> list[Level]:
    """The levels of a file, a folder, a pattern, or a list of those and of levels. With none, the shipped corpus.

    A folder is searched at any depth for files with a suffix of the dialect, and `**` in a pattern stands for any
    folders. The files of each come in the order of their names, with lvl-2 before lvl-10.
    """
    if source is None:
        return load_corpus()
    return [level for _, level in named_levels(source, dialect, unknown_as_empty)]


def named_levels(
    source: Levels, dialect: str = "framework", unknown_as_empty: bool = False
) -> Iterator[tuple[str, Level]]:
    """Each level, with what to call it: its path, `FILE#1` in a file that holds a list, or `#1` in Python's list."""
    for entry in listed(source, dialect):
        for name, level in opened(entry, dialect, unknown_as_empty):
            if not isinstance(level, Level):
                raise level
            yield name, level


def listed(source: Levels, dialect: str, most_files: int | None = None) -> Iterator[Entry]:
    """At least one entry, and no file is read for it. A folder or pattern gives no more than `most_files`."""
    suffixes = dialect_named(dialect).suffixes
    if isinstance(source, np.ndarray):
        raise InputError("an array is not a path; use Level.from_array(array, dialect)")
    items = source if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    number = 0
    for number, item in enumerate(items, 1):
        if isinstance(source, Mapping):
            if not isinstance(level := source[cast(str, item)], Level):
                raise InputError(f"a mapping must hold Level objects, but {item!r} is {type(level).__name__}")
            yield Entry(str(item), level)
        elif isinstance(item, Level):
            yield Entry(f"#{number}", item)
        elif not isinstance(item, str | os.PathLike):
            raise InputError(f"levels must be Level objects, files, folders or patterns, not {type(item).__name__}")
        elif isinstance(item, str) and "\n" in item and not os.path.lexists(item):
            raise InputError("a level's text is not a path; use Level.parse(text)")
        else:
            yield from map(Entry._make, level_files(os.fspath(item), suffixes, most_files))
    if not number:
        raise InputError("the list of levels is empty")


def opened(entry: Entry, dialect: str, unknown_as_empty: bool) -> Iterator[tuple[str, Level | Fault]]:
    """An entry's levels. A bad one gives its error, so that the caller can carry on."""
    if entry.level is not None:
        yield entry.name, entry.level
        return
    try:
        yield from levels_in(entry.name, dialect, unknown_as_empty)
    except OSError as error:
        yield entry.name, error
