"""The results of a check."""

import contextlib
import pickle
import tempfile
import threading
import weakref
import zlib
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, overload

import numpy as np

from playbench.agents.estimates import Interval
from playbench.errors import InputError
from playbench.files import PathLike, writing, writing_all
from playbench.parallel import unlocked_cached_property
from playbench.workflows.checking.diversity import Diversity
from playbench.workflows.checking.failing import checked_measure, words
from playbench.workflows.checking.formats import Csv, JsonLines, Table
from playbench.workflows.checking.judging import Settings
from playbench.workflows.checking.row import CheckedLevel

VERDICTS = ("solved", "unsolvable", "unknown", "error")
FILES = ("results.csv", "results.jsonl", "report.html")
PICTURE = "picture.png"  # of a level that is checked alone
DEFAULT_AXES = ("leniency", "density")
_BYTES_IN_MEMORY = 2_000_000
_ROWS_PRINTED = 40
_FEWEST_FOR_A_SHARE = 10  # in the headline; fewer levels are hardly a sample of anything


class CheckReport(Sequence[CheckedLevel]):
    """A CheckedLevel for each level, in order. Those of a large set wait in a nameless temporary file.

    Attributes:
        counts: The levels with each verdict.
        failures: The levels that fail, by `fail_on` or by an error.
        total: The levels that there will be when the check is done.
        resumed: Those whose results came from the journal.
        files: What `check` has written to its folder `out`.
    """

    def __init__(self, title: str, total: int, settings: Settings, name_width: int) -> None:
        self.title, self.total, self.settings, self.table = title, total, settings, Table(settings, name_width)
        self.counts = Counter(dict.fromkeys(VERDICTS, 0))
        self.failures = self.resumed = 0
        self.files: list[Path] = []
        self._store = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 (it lives as long as the report)
        weakref.finalize(self, _discard, self._store)
        self._ends, self._lock = array("q", [0]), threading.Lock()

    def add(self, row: CheckedLevel) -> None:
        stored = zlib.compress(pickle.dumps(row), 1)
        try:
            with self._lock:
                self._store.seek(self._ends[-1])
                self._ends.append(self._ends[-1] + self._store.write(stored))
        except OSError as error:
            error.filename = tempfile.gettempdir()
            raise
        self.counts[row.verdict] += 1
        self.failures += row.failed

    def __len__(self) -> int:
        return len(self._ends) - 1

    @overload
    def __getitem__(self, index: int) -> CheckedLevel: ...
    @overload
    def __getitem__(self, index: slice) -> list[CheckedLevel]: ...
    def __getitem__(self, index: int | slice) -> CheckedLevel | list[CheckedLevel]:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        index = range(len(self))[index]
        with self._lock:
            self._store.seek(self._ends[index])
            stored = self._store.read(self._ends[index + 1] - self._ends[index])
        row: CheckedLevel = pickle.loads(zlib.decompress(stored))
        return row

    @property
    def judged(self) -> int:
        """The levels that have a verdict other than "error"."""
        return len(self) - self.counts["error"]

    @property
    def shares(self) -> dict[str, float]:
        """Of each verdict, among the levels that could be judged."""
        return {verdict: self.counts[verdict] / max(self.judged, 1) for verdict in VERDICTS[:-1]}

    @property
    def beatable(self) -> Interval | None:
        """The share that was solved, with its 95% interval. None if no level could be judged."""
        return Interval.of((np.arange(self.judged) < self.counts["solved"])[:, np.newaxis]) if self.judged else None

    @unlocked_cached_property
    def diversity(self) -> Diversity:
        """How much the levels differ: the `distinct` ones, the `duplicates`, and the mean `distance` of two."""
        return Diversity.of(lambda: (row.level for row in self if row.level))

    @property
    def exit_status(self) -> int:
        """That of the command: 2 after an error, 1 if a level fails, and else 0."""
        return 2 if self.counts["error"] else 1 if self.failures else 0

    @property
    def headline(self) -> str:
        """The counts in a line, and from 10 levels on the share that is beatable."""
        counts = [f"{count:,} {verdict}" for verdict, count in self.counts.items() if count]
        text = f"{len(self):,} level{'s' * (len(self) != 1)}: {', '.join(counts)}{'s' * (self.counts['error'] > 1)}"
        if self.judged >= _FEWEST_FOR_A_SHARE and (share := self.beatable):
            text += f"; {percent(share.mean)} beatable ({percent(share.low)} to {percent(share.high)})"
        return f"{text}; {self.failures:,} fail{'s' * (self.failures == 1)}" if self.failures else text

    def save(
        self, folder: PathLike, *, axes: Iterable[str] = DEFAULT_AXES, actions: bool = False, overwrite: bool = False
    ) -> list[Path]:
        """Write results.csv, results.jsonl, report.html and for one level picture.png, and return their paths."""
        text, picture = self._page(axes)
        names = FILES if picture is None else (*FILES, PICTURE)
        with writing_all(folder, names, overwrite=overwrite) as (table, lines, page, *images):
            sheet, objects = Csv(self.settings, actions), JsonLines(actions)
            with table.open("w", encoding="utf-8-sig") as cells, lines.open("w", encoding="utf-8") as stream:
                cells.write(sheet.head)
                for row in self:
                    cells.write(sheet.line(row))
                    stream.write(objects.line(row))
            page.write_text(text, encoding="utf-8")
            if picture is not None:
                images[0].write_bytes(picture)
        return [Path(folder, name) for name in names]

    def save_page(self, path: PathLike, *, axes: Iterable[str] = DEFAULT_AXES, overwrite: bool = False) -> None:
        """Write the page alone. `axes` are the two measures of its expressive-range plot."""
        with writing(path, overwrite=overwrite) as scratch:
            scratch.write_text(self._page(axes)[0], encoding="utf-8")

    def _page(self, axes: Iterable[str]) -> tuple[str, bytes | None]:
        # Plots and pictures take a second to import.
        from playbench.workflows.checking.page import page_of

        return page_of(self, checked_axes(axes, self.settings))

    def __str__(self) -> str:
        if len(self) == 1:
            return str(self[0])
        more = f"and {len(self) - _ROWS_PRINTED:,} more\n" if len(self) > _ROWS_PRINTED else ""
        return "".join([self.table.head, *map(self.table.line, self[:_ROWS_PRINTED]), more, self.headline])

    def __repr__(self) -> str:
        return f"<CheckReport of {self.headline}>"


def _discard(store: IO[bytes]) -> None:
    with contextlib.suppress(OSError):  # closing writes what a full disk has refused already
        store.close()


def checked_axes(axes: str | Iterable[str], settings: Settings) -> tuple[str, str]:
    names = [checked_measure(name.strip(), settings) for name in ",".join(words(axes)).split(",")]
    if len(names) != 2:
        raise InputError(f"the plot has two axes, as in {','.join(DEFAULT_AXES)}, not {len(names)}")
    return names[0], names[1]


def percent(share: float) -> str:
    """Never rounded to all or none."""
    return f"{share:.0%}" if share in (0, 1) else f"{share:.1%}" if 0.001 <= share <= 0.999 else f"{share:.3%}"
