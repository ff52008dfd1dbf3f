"""From a study's results to its report."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from playbench.files import PathLike
from playbench.parallel import worker_count
from playbench.progress import Progress, progress_bar
from playbench.workflows.folders import OutputFolder
from playbench.workflows.reporting.analysis import Analysis
from playbench.workflows.studies.plan import FORMAT

if TYPE_CHECKING:
    from playbench.workflows.reporting.chapters import Chapter

FOLDER = "report"  # by default, among the results
PAGE = "index.html"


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
        lines = [] if self.chapters else ["No run is done."]
        for chapter in self.chapters:
            lines.append(" ".join([f"{chapter.title}: {chapter.answer}", *chapter.caveats]))
            if chapter.standings and chapter.standings.pairs:
                lines.append(chapter.standings.score_table())
        counts = self.analysis.results.counts
        if counts["failed"] or counts["missing"]:
            lines.append(f"Failed runs: {counts['failed']:,}. Missing runs: {counts['missing']:,}.")
        return "\n".join(lines)


def report_study(
    folder: PathLike,
    out: PathLike | None = None,
    *,
    known: PathLike | None = None,
    coco: bool = False,
    seed: int = 0,
    workers: int | None = None,
    overwrite: bool = False,
    progress: Progress = False,
) -> StudyReport:
    """Write a page, figures and tables for the results in a study's `folder`, which may be unfinished.

    Args:
        out: The default is `report` in that folder. An earlier report there is replaced.
        known: A file of best-known values, to use in place of the shipped one.
        coco: Also write logs for cocopp.
        seed: Of the bootstrap and the simulated restarts.
        workers: Cores that draw the figures. The default is all.
        overwrite: Also replace files that no report wrote, or that were changed since.
        progress: True for a bar, or a function(done, total), which counts the problems and then the figures.
    """
    # These import matplotlib, which other workflows should not wait for.
    from playbench.workflows.reporting.chapters import Chapter
    from playbench.workflows.reporting.coco import logs_of
    from playbench.workflows.reporting.page import page_of
    from playbench.workflows.reporting.tables import tables_of

    workers, out = worker_count(workers), Path(folder, FOLDER) if out is None else Path(out)
    output = OutputFolder(out, "report", overwrite)
    output.check_free(PAGE)
    analysis = Analysis(folder, known=known, seed=seed, progress=progress)
    with progress_bar("Drawing", wanted=progress) as report:
        chapters = [Chapter(group, analysis) for group in analysis.groups]
        page, figures = page_of(analysis, chapters, workers, report)
    logs = logs_of(chapters, list(analysis.results.plan.algorithms)) if coco else ()
    texts = [(PAGE, page), *tables_of(chapters), *logs]
    output.replace({name: text.encode() for name, text in texts} | figures)
    return StudyReport(out / PAGE, analysis, chapters)
