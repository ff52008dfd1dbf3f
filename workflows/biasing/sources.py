"""Whatever a user gives as a table, as columns that are read when they are needed."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.agents import Evaluation
from playbench.envs.mario.recording import SUFFIX, Playthrough, Recording
from playbench.errors import InputError, LimitError
from playbench.tables import Column, Table, naming
from playbench.tables.columns import MISSING
from playbench.tables.numerals import is_number
from playbench.tables.sheet import check_size
from playbench.workflows.biasing.playing import of_evaluation, of_recording
from playbench.workflows.playthroughs import Playthroughs
from playbench.workflows.replays.features import BOOKKEEPING
from playbench.workflows.replays.job import Replays, find_replays, read_replays

MAX_TABLES = 8

# Floats with NaN for a missing value, or text with "".
Values = NDArray[Any]
Progress = Callable[[int, int], None]

_LONGEST = 200  # characters of a text that count
_SUMMARY = re.compile(r"(grand )?totals?:?|sum:?|mean:?|average:?|median:?", re.I)
_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_CATEGORIES = ("none", "unknown")  # among words, these are values


def key_of(header: object) -> str:
    """What the headers of one column have in common: "Level ID", "levelId" and "level_id" are the same."""
    return re.sub(r"[\s_]+", "", str(header)).casefold()


class Source:
    """A table in memory.

    Attributes:
        headers: Each column's header, by its key.
        notes: What the user should know of its reading.
    """

    def __init__(self, name: str, columns: Sequence[tuple[object, Any]], notes: Sequence[str] = ()) -> None:
        self.name, self.notes = name, list(notes)
        headed = [(str(header).strip(), column) for header, column in columns if key_of(header)]
        if len(headed) < len(columns):
            self.notes.append(f"{name} has a column without a header, which is left out.")
        for key, count in Counter(key_of(header) for header, _ in headed).items():
            if count > 1:
                header = next(header for header, _ in headed if key_of(header) == key)
                raise InputError(f"{name} has {count} columns named {header!r}; rename or remove all but one")
        self.headers = {key_of(header): header for header, _ in headed}
        self._columns = {key_of(header): column for header, column in headed}
        self.rows = self._count_rows()

    def texts(self, key: str) -> Values:
        column = self._columns[key]
        if column.dtype.kind == "f":
            return _cleaned([f"{value:.17g}" for value in column.tolist()])
        return _cleaned(["" if value is None else str(value).strip() for value in column.tolist()])

    def read(self, keys: Sequence[str]) -> list[Values]:
        """As numbers where they are numbers."""
        return [self._values(key) for key in keys]

    def _values(self, key: str) -> Values:
        column = self._columns[key]
        if column.dtype.kind in "biuf":
            values: Values = column.astype(float)
        else:
            texts = self.texts(key)
            try:
                values = np.array([np.nan if MISSING.fullmatch(text) else float(text) for text in texts.tolist()])
            except ValueError:
                return _words(texts)
        if (huge := abs(values) > 1e100).any():
            place = f"{self.name}: row {huge.argmax() + 1}, column {self.headers[key]!r}"
            raise InputError(f"{place} is {values[huge][0]:g}; put a number within ±1e100 or NaN there")
        return values

    def _count_rows(self) -> int:
        rows = max((column.size for column in self._columns.values()), default=0)
        if not rows:
            raise InputError(f"{self.name} has no rows")
        for key, column in self._columns.items():
            if column.shape != (rows,):
                shape = f"the shape {column.shape}, not one value for each of {rows:,} rows"
                raise InputError(f"{self.name}: column {self.headers[key]!r} has {shape}")
        with naming(self.name):
            check_size(rows, len(self._columns))
        return int(rows)


class FileSource(Source):
    def __init__(self, name: str, path: Path, options: Mapping[str, Any]) -> None:
        with naming(path):
            self._table = Table(path, **options)
        columns = self._table.columns
        footer = _footer(columns)
        notes = [f"{name}: row {row + 1} is left out, as it is no playthrough." for row in footer]
        super().__init__(name, [(column.header, column.without(set(footer))) for column in columns], notes)

    def texts(self, key: str) -> Values:
        with naming(self._table.path):
            return _cleaned(self._columns[key].texts)

    def read(self, keys: Sequence[str]) -> list[Values]:
        with naming(self._table.path):
            numeric = [key for key in keys if self._columns[key].numeric]
            numbers = self._table.numbers_with_gaps([self._columns[key] for key in numeric])
        found = dict(zip(numeric, numbers, strict=True))
        return [found[key] if key in found else _words(self.texts(key)) for key in keys]

    def _count_rows(self) -> int:
        return max((len(column.rows) for column in self._columns.values()), default=0)


def _footer(columns: Sequence[Column]) -> list[int]:
    """The last rows, if they are totals or lone remarks."""
    rows, end = columns[0].rows, len(columns[0].rows)
    while end > 1 and (filled := [column for column in columns if column.cells[end - 1] != ""]):
        label = filled[0].cells[end - 1]
        lone = len(filled) == 1 and len(columns) > 2 and not is_number(label)
        if not (lone or (_SUMMARY.fullmatch(str(label)) and filled[0].cells.count(label) == 1)):
            break
        end -= 1
    return list(rows[end:])


def open_sources(tables: object, progress: Progress, **options: Any) -> list[Source]:
    """Of a list of tables, or a mapping of names to tables. The options are for files."""
    if isinstance(tables, Mapping) and not isinstance(tables, Playthroughs):
        names, items = list(map(str, tables)), list(tables.values())
    elif isinstance(tables, list | tuple) and not isinstance(tables, Recording):
        items = list(tables)
        names = _names(items)
    else:
        names, items = [""], [tables]
    if len(items) < 2:
        raise InputError(f"two tables or more are needed for a comparison, not {len(items)}")
    if len(items) > MAX_TABLES:
        raise LimitError(f"at most {MAX_TABLES} tables can be compared at once, not {len(items)}")
    return [_open(name, item, progress, options) for name, item in zip(names, items, strict=True)]


def _names(items: Sequence[Any]) -> list[str]:
    """As short as tells them apart."""
    paths = {place: Path(item) for place, item in enumerate(items) if isinstance(item, str | os.PathLike)}
    stems = Counter(path.stem for path in paths.values())
    names = []
    for place, item in enumerate(items):
        if path := paths.get(place):
            name = path.stem if stems[path.stem] == 1 else str(path)
        elif isinstance(item, Recording):
            name = item[0].player
        else:
            name = item.agent if isinstance(item, Evaluation) else item.name if isinstance(item, Playthroughs) else ""
        names.append(name or f"table {place + 1}")
    return [f"{name} ({place + 1})" if names.count(name) > 1 else name for place, name in enumerate(names)]


def _open(name: str, table: Any, progress: Progress, options: Mapping[str, Any]) -> Source:
    if isinstance(table, str | os.PathLike):
        path = Path(table)
        if not path.is_dir() and path.suffix.lower() != SUFFIX:
            return FileSource(name, path, options)
        table = _in_folder(path, progress) if path.is_dir() else Recording.load(path)
    if isinstance(table, Replays):
        if not table.games:
            raise InputError(f"{name} has no replay that can be used; {table.left_out[0]}")
        columns = [(header, column) for header, column in table.items() if header not in BOOKKEEPING]
        return Source(name, columns, [f"{name} is without {line}." for line in table.left_out])
    if isinstance(table, Evaluation):
        table = of_evaluation(table)
    elif isinstance(table, list | tuple) and table and all(isinstance(item, Playthrough) for item in table):
        with naming(name):
            table = of_recording(table)
    if not hasattr(table, "items"):
        kinds = "a file, a folder, a DataFrame, a dict of columns, an Evaluation or a Recording"
        raise InputError(f"{name} is a {type(table).__name__}, but a table is {kinds}")
    return Source(name, [(header, _array(column)) for header, column in table.items()])


def _in_folder(folder: Path, progress: Progress) -> Replays | list[Playthrough]:
    if find_replays(folder):
        return read_replays(folder, progress=progress)
    if not (recordings := sorted(folder.rglob(f"*{SUFFIX}"))):
        raise InputError(f"{folder} is a folder, but holds neither .SC2Replay files nor recordings ({SUFFIX})")
    return [playthrough for path in recordings for playthrough in Recording.load(path)]


def _array(column: object) -> Values:
    # NumPy would make text of a list that mixes numbers and words, and refuse one that holds lists.
    return np.array(column, object) if isinstance(column, list | tuple) else np.asarray(column)


def _cleaned(texts: Sequence[str]) -> Values:
    # NumPy gives every text the room of the longest.
    cleaned = {text: unicodedata.normalize("NFC", text)[:_LONGEST] for text in set(texts)}
    cleaned |= {text: "" for text in cleaned if MISSING.fullmatch(text) and text.casefold() not in _CATEGORIES}
    return np.array([cleaned[text] for text in texts])


def _words(texts: Values) -> Values:
    """Truths count as numbers."""
    words, places = np.unique(texts, return_inverse=True)
    truths = _TRUTHS | {"": np.nan}
    if all(word.casefold() in truths for word in words.tolist()):
        return np.array([truths[word.casefold()] for word in words.tolist()])[places]
    return texts
