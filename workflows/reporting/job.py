"""From a study's results to its report."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from playbench.files import PathLike
from playbench.progress import progress_bar
from playbench.workflows.reporting.analysis import Analysis
from playbench.workflows.reporting.output import FOLDER, FORMAT, PAGE, replacing

if TYPE_CHECKING:
    from playbench.workflows.reporting.chapters import Chapter


@dataclass(frozen=True)
class StudyReport:
    """A report that has been written. Its `analysis` serves for further comparisons."""

    page: Path
    analysis: Analysis = field(repr=False)
    chapters: list["Chapter"] = field(repr=False)

    def summary(self) -> dict[str, Any]:
        """The main numbers, fit for JSON."""
        results = self.analysis.results
        about = {"format": FORMAT, "name": results.plan.name, **results.counts, "page": str(self.page)}
        return {**about, "seed": self.analysis.seed, "suites": [chapter.summary() for chapter in self.chapters]}

    def __str__(self) -> str:
        lines = [" ".join([f"{it.title}: {it.answer}", *it.caveats]) for it in self.chapters] or ["No run is done."]
        counts = self.analysis.results.counts
        if counts["failed"] or counts["missing"]:
            lines.append(f"{counts['failed']:,} runs have failed, and {counts['missing']:,} are missing.")
        return "\n".join(lines)


def report_study(
    folder: PathLike,
    out: PathLike | None = None,
    *,
    known: PathLike | None = None,
    coco: bool = False,
    seed: int = 0,
    overwrite: bool = False,
    progress: bool = False,
) -> StudyReport:
    """Write a page, figures and tables for the results in a study's `folder`, which may be unfinished.

    Args:
        out: The default is `report` in that folder. An earlier report there is replaced.
        known: A file of best-known values, to use in place of the shipped one.
        coco: Also write logs for cocopp.
        seed: Of the bootstrap and the simulated restarts.
        overwrite: Also replace files that no report wrote, or that were changed since.
    """
    # These import matplotlib and pygame, which other workflows should not wait for.
    from playbench.workflows.reporting.chapters import Chapter
    from playbench.workflows.reporting.coco import write_logs
    from playbench.workflows.reporting.page import page_of
    from playbench.workflows.reporting.tables import write_tables

    analysis = Analysis(folder, known=known, seed=seed, progress=progress)
    out = Path(folder, FOLDER) if out is None else Path(out)
    with replacing(out, overwrite=overwrite) as scratch:
        chapters = [Chapter(group, analysis) for group in analysis.groups]
        with progress_bar("Drawing", wanted=progress) as report:
            (scratch / PAGE).write_text(page_of(analysis, chapters, scratch, report), "utf-8", "replace")
        write_tables(scratch, chapters)
        if coco:
            write_logs(scratch, chapters, list(analysis.results.plan.algorithms))
    return StudyReport(out / PAGE, analysis, chapters)
