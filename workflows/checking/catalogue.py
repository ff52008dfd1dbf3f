"""The levels of a check. They are counted at once, but read only as they are needed."""

import contextlib
import os
from collections.abc import Iterator

import numpy as np

from playbench.errors import InputError, LimitError, whole_number
from playbench.levels.dialects import ARRAY_SUFFIXES, dialect_named
from playbench.levels.finding import Fault
from playbench.levels.generated import GeneratedLevels
from playbench.levels.level import Level
from playbench.levels.reading import content_of_file, is_list
from playbench.levels.sources import Entry, Levels, listed, opened

MAX_LEVELS = 100_000
DEFAULT_COUNT = 100
_SEGMENTS_A_BATCH = 256
_WIDEST_NAME = 60  # a longer one pushes its own line aside
_NUMBER_WIDTH = 17  # of a generated level's name


class Catalogue:
    def __init__(
        self, source: Levels | GeneratedLevels, dialect: str, unknown_as_empty: bool, count: int | None, seed: int
    ) -> None:
        self._source, self._seed = source, seed
        self._dialect, self._unknown_as_empty = dialect_named(dialect), unknown_as_empty
        self._entries: list[Entry] = []
        self.total = 0
        if isinstance(source, GeneratedLevels):
            self._count(DEFAULT_COUNT if count is None else whole_number("count", count, 1))
            return
        if count is not None:
            raise InputError("count is for GeneratedLevels; files and lists are checked whole")
        seen = set()
        for entry in listed(source, dialect, MAX_LEVELS + 1):
            if entry.level is None:
                if (whole := os.path.abspath(entry.name)) in seen:  # noqa: PTH100 (a Path takes five times as long)
                    continue
                seen.add(whole)
            self._count(self._levels_in(entry))
            self._entries.append(entry)
        name, first = self._entries[0]
        if isinstance(first, Fault) and all(isinstance(entry.level, Fault) for entry in self._entries):
            raise InputError(f"{name}: {_cause(name, first)}")

    @property
    def title(self) -> str:
        """The only name, or the folder that holds all files. It outlasts most changes to them."""
        names = [name for name, _ in self._entries if not name.startswith("#")] or [""]
        first, last = min(names), max(names)
        while not (last + os.sep).startswith(first + os.sep) and first:
            first = first.rpartition(os.sep)[0]
        return first

    @property
    def name_width(self) -> int:
        if not self._entries:
            return _NUMBER_WIDTH
        number = len(f"#{self.total}") if self.total > len(self._entries) else 0
        return min(max(len(name) for name, _ in self._entries) + number, _WIDEST_NAME)

    def __iter__(self) -> Iterator[tuple[str, Level | str]]:
        """Each name with its level, or with why there is none."""
        if isinstance(source := self._source, GeneratedLevels):
            batches = -(-self.total * source.segments // _SEGMENTS_A_BATCH)
            for batch in np.array_split(source.first_numbers(self.total, self._seed), batches):
                for number, symbols in zip(batch, source.symbols(batch, workers=1), strict=True):
                    yield f"#{number}", Level(symbols)
        for entry in self._entries:
            for name, level in opened(entry, self._dialect.name, self._unknown_as_empty):
                yield name, level if isinstance(level, Level) else _cause(name, level)

    def _levels_in(self, entry: Entry) -> int:
        if entry.level is None and self._dialect.has_arrays and entry.name.lower().endswith(ARRAY_SUFFIXES):
            with contextlib.suppress(InputError, OSError):  # it gets its row when it is read
                content = content_of_file(entry.name, self._dialect)
                return len(content) if is_list(content, self._dialect) else 1
        return 1

    def _count(self, levels: int) -> None:
        self.total += levels
        if self.total > MAX_LEVELS:
            raise LimitError(f"there are more than {MAX_LEVELS:,} levels, which is the limit; check them in parts")


def _cause(name: str, fault: Fault) -> str:
    return str(fault.strerror) if isinstance(fault, OSError) else str(fault).removeprefix(f"{name}: ")
