"""A file of best-known values while it is being improved."""

import threading
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from playbench.files import PathLike, check_free
from playbench.suites.best_known import SHIPPED, current_entries, table_at
from playbench.suites.best_known_file import BestKnown, Key, write
from playbench.suites.suite_problem import SUITES_VERSION
from playbench.workflows.best_known.space import best_of


class Ledger:
    """Threads may share it. A new file begins as the shipped one, unless it is to be `fresh` or that is out of date."""

    def __init__(self, path: PathLike, *, fresh: bool = False) -> None:
        self._path, self._lock = check_free(Path(path).resolve(), overwrite=True), threading.Lock()
        self.entries = self._on_disk()
        if not fresh and not self._path.exists() and (shipped := table_at(SHIPPED)).suites_version == SUITES_VERSION:
            self.entries = dict(shipped.entries)
        self._first = self._saved = dict(self.entries)
        self._unsaved = not self._path.exists()
        self.saved_at = time.monotonic()

    @property
    def improved(self) -> list[Key]:
        first = {key: entry.values.tolist() for key, entry in self._first.items()}
        return sorted(key for key, entry in self.entries.items() if entry.values.tolist() != first.get(key))

    def take(self, entries: Mapping[Key, BestKnown]) -> None:
        with self._lock:
            self.entries.update(entries)
            self._unsaved = True

    def save(self) -> None:
        """What another process has put in the file meanwhile is kept."""
        with self._lock:
            if self._unsaved:
                for key, theirs in self._on_disk().items():
                    if key not in self._saved or not np.array_equal(theirs.values, self._saved[key].values):
                        self.entries[key] = _merged(self.entries.get(key, theirs), theirs)
                write(self._path, self.entries)
                self._saved = dict(self.entries)
            self._unsaved, self.saved_at = False, time.monotonic()

    def _on_disk(self) -> dict[Key, BestKnown]:
        return dict(current_entries(self._path)) if self._path.exists() else {}


def _merged(ours: BestKnown, theirs: BestKnown) -> BestKnown:
    values, points = best_of(ours, theirs.values, theirs.points)
    return replace(ours, values=values, points=points, optimal=ours.optimal or theirs.optimal)
