"""Whatever a user gives as a table, as a `Source`."""

import functools
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from playbench.agents import Evaluation
from playbench.crew import Crew
from playbench.envs.mario.recording import SUFFIX, Playthrough, Recording
from playbench.errors import InputError, LimitError
from playbench.progress import Report
from playbench.tables import naming
from playbench.tables.sheet import check_size
from playbench.workflows.agent_tables import of_evaluation, of_recording
from playbench.workflows.biasing.headers import Choice
from playbench.workflows.biasing.sources import FileSource, Source, Values
from playbench.workflows.playthroughs import Playthroughs
from playbench.workflows.replays.features import BOOKKEEPING
from playbench.workflows.replays.job import Replays, find_replays, read_replays

MAX_TABLES = 8

_LARGE = 20_000_000  # bytes of a file that is worth a process


def open_sources(tables: object, choice: Choice, workers: int, report: Report, **options: Any) -> list[Source]:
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
    files = {name: Path(item) for name, item in zip(names, items, strict=True) if _is_spreadsheet(item)}
    workers_on_files = max(min(workers, sum(path.stat().st_size > _LARGE for path in files.values())), 1)
    read = functools.partial(_read_file, choice, options)
    with Crew(read, files.items(), workers_on_files, weight=lambda file: 0) as crew:
        opened = {name: source for (name, _), source in crew}
    return [opened.get(name) or _open(name, item, workers, report) for name, item in zip(names, items, strict=True)]


def _is_spreadsheet(table: Any) -> bool:
    return isinstance(table, str | os.PathLike) and not Path(table).is_dir() and Path(table).suffix.lower() != SUFFIX


def _read_file(choice: Choice, options: Mapping[str, Any], file: tuple[str, Path]) -> Source:
    return FileSource(*file, choice, options)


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


def _open(name: str, table: Any, workers: int, report: Report) -> Source:
    if isinstance(table, str | os.PathLike):
        path = Path(table)
        table = _in_folder(path, workers, report) if path.is_dir() else Recording.load(path)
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
    with naming(name):
        columns = [(header, _array(column)) for header, column in table.items()]
    return Source(name, columns)


def _in_folder(folder: Path, workers: int, report: Report) -> Replays | list[Playthrough]:
    if find_replays(folder):
        return read_replays(folder, workers=workers, progress=report)
    if not (recordings := sorted(folder.rglob(f"*{SUFFIX}"))):
        raise InputError(f"{folder} is a folder, but holds neither .SC2Replay files nor recordings ({SUFFIX})")
    return [playthrough for path in recordings for playthrough in Recording.load(path)]


def _array(column: object) -> Values:
    if isinstance(column, Sequence):
        check_size(len(column), 1)  # before a range is written out
    # NumPy would make text of a list that mixes numbers and words, and refuse one that holds lists.
    return np.array(column, object) if isinstance(column, list | tuple) else np.asarray(column)
