"""A check from its sources to its report."""

import functools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from playbench.crew import Crew
from playbench.files import PathLike, check_free
from playbench.levels.generated import GeneratedLevels
from playbench.levels.level import Level
from playbench.levels.sources import Levels
from playbench.levels.starts import with_sensible_ends
from playbench.parallel import worker_count
from playbench.progress import Progress, progress_bar
from playbench.workflows.checking.catalogue import Catalogue
from playbench.workflows.checking.failing import Failing
from playbench.workflows.checking.journal import NAME, Journal, journal_at, passing_journal
from playbench.workflows.checking.judging import Findings, Settings, judge, unjudged
from playbench.workflows.checking.report import DEFAULT_AXES, FILES, PICTURE, CheckReport, checked_axes
from playbench.workflows.checking.row import CheckedLevel

_PATIENCE = 0.3  # seconds; a check that is over sooner starts no process
_CELLS_AHEAD = 16_000_000  # of levels that wait behind a slow one
_CELLS_A_JOB = 4_000  # what its findings weigh
# Verdicts are so quick that levels travel to a process in batches, unless that could leave a core idle at the end.
_LEVELS_A_BATCH, _CELLS_A_BATCH, _BATCHES_A_WORKER = 16, 100_000, 64
_WON_AT_ONCE = "it is won at once, as the start is not to the left of the exit"


class _Job(NamedTuple):
    name: str
    level: Level | None
    note: str | None
    findings: Findings | None  # None while they are to be found


class _Batch(list[_Job]):
    """Jobs that one worker does in a row."""

    @property
    def open_levels(self) -> list[Level]:
        return [job.level for job in self if job.level and job.findings is None]

    @property
    def cells(self) -> int:
        return sum(_CELLS_A_JOB + (job.level.symbols.size if job.level else 0) for job in self)


def check(
    levels: Levels | GeneratedLevels,
    *,
    mode: int = 0,
    timer: float | None = None,
    budget: int | None = None,
    difficulty: bool = True,
    episodes: int = 50,
    seed: int = 0,
    dialect: str = "framework",
    unknown_as_empty: bool = False,
    sensible_ends: bool = True,
    count: int | None = None,
    fail_on: str | Iterable[str] = (),
    workers: int | None = None,
    out: PathLike | None = None,
    axes: Iterable[str] = DEFAULT_AXES,
    actions: bool = False,
    overwrite: bool = False,
    progress: Progress = False,
    each: Callable[[CheckedLevel, CheckReport], None] | None = None,
) -> CheckReport:
    """Find whether each level can be beaten, and how hard it is. A stopped check resumes.

    >>> from playbench.levels import Level
    >>> check([Level.parse("M------F\\nXXX--XXX")], difficulty=False).shares["solved"]
    1.0

    Args:
        levels: A file, folder, pattern or Level, a list of those, a mapping from names to levels, or GeneratedLevels.
        mode, timer, budget: As for `solve`.
        difficulty: Whether players with human limits try each solved level, `episodes` times for each skill.
        dialect, unknown_as_empty: How files are read, as for `Level.parse`.
        sensible_ends: Mark a start and an exit where the file has none and the defaults make no sense.
        count: How many GeneratedLevels to draw with `seed`. The default is 100.
        fail_on: What counts as a failure: "unknown" (or worse; the default), "unsolvable", "none", and bounds such as
            "novice<0.2".
        workers: By default one a core. The results do not depend on them.
        out: A folder for the journal, and for what `CheckReport.save` writes with `axes`, `actions` and `overwrite`.
        progress: True for a bar on a terminal, or a function of the levels done and their total.
        each: Called with each level's result, in order, and the report so far.
    """
    settings = Settings.checked(mode, timer, budget, difficulty, episodes, seed)
    fails, axes = Failing(fail_on, settings), checked_axes(axes, settings)
    workers = worker_count(workers)
    catalogue = Catalogue(levels, dialect, unknown_as_empty, count, settings.seed)
    if out is not None:
        for name in (*FILES, PICTURE) if catalogue.total == 1 else FILES:
            check_free(Path(out, name), overwrite=overwrite)
    report = CheckReport(catalogue.title, catalogue.total, settings, catalogue.name_width)
    opened = (
        passing_journal(report.title, report.total, settings) if out is None else journal_at(Path(out, NAME), settings)
    )
    size = 1 if difficulty else min(_LEVELS_A_BATCH, report.total // (_BATCHES_A_WORKER * workers))
    with (
        opened as journal,
        progress_bar("Checking", wanted=progress) as advance,
        Crew(
            functools.partial(_judge, settings),
            _batches(_jobs(catalogue, sensible_ends, journal, report), size),
            min(workers, report.total),
            patience=_PATIENCE,
            known=lambda batch: None if batch.open_levels else [],
            finished=lambda batch, found: journal.record(batch.open_levels, found),
            weight=lambda batch: batch.cells / _CELLS_AHEAD,
        ) as crew,
    ):
        for batch, found in crew:
            new = iter(found)
            for job in batch:
                row = _row(job, job.findings or next(new))
                report.add(row := replace(row, failed=True) if fails(row) else row)
                advance(len(report), report.total)
                if each:
                    each(row, report)
    if out is not None:
        report.files = report.save(out, axes=axes, actions=actions, overwrite=overwrite)
    return report


def _jobs(catalogue: Catalogue, sensible_ends: bool, journal: Journal, report: CheckReport) -> Iterator[_Job]:
    for name, found in catalogue:
        if isinstance(found, str):
            yield _Job(name, None, None, unjudged(found))
            continue
        level, note = with_sensible_ends(found) if sensible_ends else (found, None)
        findings = journal.recall(level)
        report.resumed += findings is not None
        yield _Job(name, level, note, findings)


def _batches(jobs: Iterable[_Job], size: int) -> Iterator[_Batch]:
    batch = _Batch()
    for job in jobs:
        batch.append(job)
        if len(batch) >= size or batch.cells > _CELLS_A_BATCH:
            yield batch
            batch = _Batch()
    if batch:
        yield batch


def _judge(settings: Settings, batch: _Batch) -> list[Findings]:
    return judge(batch.open_levels, settings)


def _row(job: _Job, findings: Findings) -> CheckedLevel:
    decoded: Findings = {
        "place": findings["place"] and tuple(findings["place"]),
        "route": bytes.fromhex(findings["route"]),
    }
    is_instant = findings["verdict"] == "solved" and not findings["route"]
    note = "; ".join(filter(None, [job.note, _WON_AT_ONCE * is_instant])) or None
    return CheckedLevel(path=job.name, note=note, level=job.level, **findings | decoded)
