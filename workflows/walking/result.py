"""What a walk found."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from playbench.files import PathLike
from playbench.optim.arrays import Floats
from playbench.parallel import worker_count
from playbench.progress import Progress, progress_bar
from playbench.workflows.walking.headings import HEADINGS, Heading
from playbench.workflows.walking.landscape import Correlation, Landscape
from playbench.workflows.walking.lines import Line
from playbench.workflows.walking.subject import Subject
from playbench.workflows.wording import aligned, counted

FORMAT, VERSION = "playbench-walk", 1
FILES = ("report.html", "values.csv", "result.jsonl")  # besides the plots


@dataclass(frozen=True, eq=False, repr=False)
class Walk:
    """What `walk` found. Each array of values has a column for each of `labels`.

    Attributes:
        labels: The curves: each objective, and then the stand-in.
        through, value: The point that all lines share, and its values.
        lines: One for each variable that was walked, and last the straight one, if any.
        sample, sample_values: The random vectors.
        landscapes: The figures of each curve. The straight line has no part in them.
        correlation: Between the curves, or None if there is only one.
    """

    subject: Subject
    labels: list[str]
    seed: int
    through: Floats
    value: Floats
    lines: list[Line]
    sample: Floats
    sample_values: Floats
    landscapes: list[Landscape]
    correlation: Correlation | None

    @property
    def record(self) -> dict[str, Any]:
        """The problem's name, numbers and version."""
        return self.subject.record

    @property
    def name(self) -> str:
        return str(self.record["name"])

    @property
    def variables(self) -> list[int]:
        """The indices of those that were walked."""
        return [line.variable for line in self.lines if line.variable is not None]

    @property
    def effort(self) -> str:
        sizes = sorted({len(line.positions) for line in self.lines if line.variable is not None})
        points = f"{sizes[0]:,} to {sizes[-1]:,}" if sizes[1:] else f"{sizes[0]:,}"
        return (
            f"{len(self.variables):,} of {counted(len(self.through), 'variable')} with {points} points each, "
            f"and {counted(len(self.sample), 'random vector')}; seed {self.seed}"
        )

    def summary(self) -> dict[str, Any]:
        """Fit for JSON. What is undefined or not finite is None."""
        curves = zip(self.labels, self.value.tolist(), self.landscapes, strict=True)
        return {
            "format": FORMAT,
            "version": VERSION,
            "problem": self.record,
            "seed": self.seed,
            "variables": self.variables,
            "points": max(len(line.positions) for line in self.lines),
            "samples": len(self.sample),
            "through": self.through.tolist(),
            "to": None if (to := self.lines[-1].to) is None else to.tolist(),
            "curves": [
                {"label": label, "value": value if math.isfinite(value) else None, **asdict(figures)}
                for label, value, figures in curves
            ],
            "correlation": asdict(self.correlation) if self.correlation else None,
        }

    def save(self, folder: PathLike, *, overwrite: bool = False) -> Path:
        """Write the page, the plots as PDF and PNG, values.csv and result.jsonl. Return the page's path."""
        return Survey([self]).save(folder, overwrite=overwrite)

    def __str__(self) -> str:
        rows = [[it.title, *map(it.cell, self.landscapes), "  " + it.meaning] for it in Survey([self]).headings]
        figures = aligned([["", *self.labels], *(row[:-1] for row in rows)], 1).splitlines()
        lines = [f"{self.name}: {self.effort}", figures[0]]
        lines += [text + row[-1] for text, row in zip(figures[1:], rows, strict=True)]
        return "\n".join(
            lines + [f"Rank correlation, with its 95% interval: {self.correlation}"] * bool(self.correlation)
        )

    def __repr__(self) -> str:
        return f"<Walk of {self.name}>"


@dataclass(frozen=True)
class Survey:
    """The walks of several functions of a suite."""

    walks: list[Walk]

    @property
    def name(self) -> str:
        first = self.walks[0]
        return (
            "{suite}, instance {instance}, dimension {dimension}".format(**first.record)
            if self.walks[1:]
            else first.name
        )

    @property
    def headings(self) -> tuple[Heading, ...]:
        failed = any(figures.not_finite for walk in self.walks for figures in walk.landscapes)
        return tuple(heading for heading in HEADINGS if failed or heading.key != "not_finite")

    def table(self) -> list[list[str]]:
        """A head, and a row for each curve."""
        headings, paired = self.headings, any(walk.correlation for walk in self.walks)
        rows = [["Function", "Curve", *(heading.title for heading in headings), *["Rank correlation"] * paired]]
        for walk in self.walks:
            number, correlation = str(walk.record["function"] or walk.name), str(walk.correlation or "")
            for label, figures in zip(walk.labels, walk.landscapes, strict=True):
                rows.append([number, label, *(heading.cell(figures) for heading in headings), *[correlation] * paired])
                number = correlation = ""
        return rows

    def save(
        self, folder: PathLike, *, overwrite: bool = False, workers: int | None = None, progress: Progress = False
    ) -> Path:
        """Write the files as a `Walk` does, but of several walks only the plots of the lines."""
        from playbench.workflows.walking.saving import save  # drawing is slow to import

        with progress_bar("Drawing", wanted=progress) as report:
            return save(self, folder, overwrite, worker_count(workers), report)

    def __str__(self) -> str:
        return f"{self.name}: {self.walks[0].effort}\n{aligned(self.table(), 2)}"
