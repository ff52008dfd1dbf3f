"""The best-known values of the suites' problems, and the vectors that reach them."""

import functools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from playbench.errors import InputError
from playbench.files import PathLike
from playbench.suites.best_known_file import BestKnown, Key, Table, read
from playbench.suites.suite_problem import SUITES_VERSION, Problem

SHIPPED = Path(__file__).with_name("best_known.npz")
_SAME_PROBLEMS = {"mario-gan-offset": "mario-gan"}


def best_known(problem: Problem | Mapping[str, Any], known: PathLike | None = None) -> BestKnown | None:
    """The best value or front that is known of a problem, or None, as for other weights or another version.

    >>> from playbench.suites import problem
    >>> best_known(problem("top-trumps", function=1)).values.tolist()
    [[0.0]]

    Args:
        problem: A problem or its `record`. A noisy one gets the values of the one without noise.
        known: A file that `playbench best-known --improve` wrote, to read in place of the shipped one.
    """
    record = problem.record if isinstance(problem, Problem) else problem
    key, table = key_of(record), table_at(SHIPPED if known is None else known)
    found = table.entries.get(key)
    if found is None or str(record.get("version")) != str(table.suites_version):
        return None
    return found if found.weights_sha256 in (None, record.get("weights_sha256")) else None


def key_of(record: Mapping[str, Any]) -> Key:
    """Where a table keeps the problem of this record."""
    try:
        suite, *numbers = (record[name] for name in Key._fields)
        return stored_as(Key(suite, *map(int, numbers)))
    except (LookupError, TypeError, ValueError, OverflowError):
        raise InputError(f"expected a problem of the suites or its record, not {record!r:.80}") from None


def stored_as(key: Key) -> Key:
    """Where a table keeps this problem."""
    return key._replace(suite=_SAME_PROBLEMS.get(key.suite, key.suite))


def current_entries(path: PathLike) -> Mapping[Key, BestKnown]:
    """A file's entries, if they are for this version of the suites."""
    table = table_at(path)
    if table.suites_version != SUITES_VERSION:
        raise InputError(f"{path} is for version {table.suites_version} of the suites, but these are {SUITES_VERSION}")
    return table.entries


def table_at(path: PathLike) -> Table:
    """A file's table. It is read again only when the file has changed."""
    status = Path(path).stat()
    return _cached(os.fspath(path), status.st_ino, status.st_mtime_ns, status.st_size)


@functools.lru_cache(maxsize=2)
def _cached(path: str, *_stamp: int) -> Table:
    return read(Path(path))
