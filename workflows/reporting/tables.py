"""The numbers behind a report, as CSV, and its aRT tables as LaTeX."""

import csv
import dataclasses
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from playbench.tables.delimited import inert
from playbench.workflows.reporting.chapters import Chapter, Section, Standings
from playbench.workflows.reporting.findings import Comparison, Score
from playbench.workflows.reporting.measuring import SHARES
from playbench.workflows.reporting.plots import target_label
from playbench.workflows.reporting.runtimes import FunctionRuntimes, table_targets
from playbench.workflows.reporting.statistics import ALPHA

Rows = Iterator[Sequence[Any]]

_GREEK = "alpha beta gamma delta epsilon eta theta kappa lambda mu rho sigma tau"  # pdflatex stops at their letters
_LATEX = str.maketrans(
    {symbol: f"\\{symbol}" for symbol in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {letter: rf"$\{name}$" for letter, name in zip("αβγδεηθκλμρστ", _GREEK.split(), strict=True)}
)
_CURVE_STEP = 5  # of the SHARES


def tables_of(chapters: Sequence[Chapter]) -> Iterator[tuple[str, str]]:
    """Each file's name and text."""
    sections = [(chapter, section.dimension, section) for chapter in chapters for section in chapter.sections]
    pooled = [(chapter, "all", chapter.standings) for chapter in chapters if chapter.standings]
    audited = [(chapter, "all", chapter) for chapter in chapters]
    tables: list[tuple[str, Sequence[tuple[Chapter, object, Any]], Any, str]] = [
        ("scores", [*pooled, *sections], _scores, f"unit units {_fields(Score)} mean_rank friedman_p"),
        ("tests", [*pooled, *sections], _tests, _fields(Comparison)),
        ("art", sections, _art, "function algorithm target art successes runs"),
        ("final_gaps", sections, _final_gaps, "function algorithm runs median_gap p p_holm"),
        ("distributions", sections, _distributions, "algorithm evaluations reached"),
        ("convergence", sections, _convergence, "function algorithm budget_share low median high"),
        ("models", audited, _models, "algorithm measure value"),
    ]
    for name, parts, rows_of, columns in tables:
        writer = csv.writer(text := io.StringIO())
        writer.writerow(["suite", "source", "objectives", "dimension", *columns.split()])
        for chapter, dimension, part in parts:
            key = chapter.suite, chapter.group.source, chapter.group.objectives, dimension
            writer.writerows((*key, *map(inert, row)) for row in rows_of(part))
        yield f"tables/{name}.csv", text.getvalue()
    for _, _, section in sections:
        yield f"tables/{section.name}_art.tex", "\n".join(_latex(section)) + "\n"


def art_rows(section: Section, row: FunctionRuntimes) -> Iterator[tuple[str, list[tuple[str, bool]], str, bool]]:
    """For each algorithm: its name, its cells and whether each is the lowest, its final gap, and whether that leads."""
    targets, runs = table_targets(section.group), len(row.group.blocks)
    art, successes = row.art[:, targets], row.successes[:, targets]
    lowest = np.isfinite(art) & (art == art.min(axis=0)) & (len(art) > 1)
    for name in section.order:
        place = row.group.algorithms.index(name)
        texts = (
            "∞" if math.isinf(time) else f"{time:,.{1 if time < 10 else 0}f}" + f" ({count})" * (count < runs)
            for time, count in zip(art[place].tolist(), successes[place].tolist(), strict=True)
        )
        cells = list(zip(texts, lowest[place].tolist(), strict=True))
        yield name, cells, target_label(row.final_gaps[place]), place == row.best and row.p_holm < ALPHA


def target_labels(section: Section) -> list[str]:
    return [target_label(section.group.targets[place]) for place in table_targets(section.group)]


def _latex(section: Section) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    targets = target_labels(section)
    yield r"% Needs \usepackage{booktabs,longtable}. The aRT for each target, the lowest in bold. In brackets are the"
    yield "% runs that reached the target, if not all did. A star marks final gaps significantly below all others."
    yield r"\begingroup\small\setlength{\tabcolsep}{3pt}"
    yield rf"\begin{{longtable}}{{l{'r' * (len(targets) + 1)}}}"
    yield r"\toprule"
    yield line(["Algorithm", *targets, "Final gap"])
    yield r"\endhead"
    for row in section.table:
        title = f"{row.group.blocks[0].function.translate(_LATEX)}, {len(row.group.blocks)} runs"
        yield r"\midrule"
        yield line([rf"\multicolumn{{{len(targets) + 2}}}{{l}}{{\textit{{{title}}}}}"]) + "*"
        for name, cells, gap, leads in art_rows(section, row):
            texts = (rf"\textbf{{{text}}}" if lowest else text for text, lowest in cells)
            # In braces, or the line break before it would take a leading [ or * for its own.
            yield line([f"{{{name.translate(_LATEX)}}}", *texts, gap + r"$^\star$" * leads]).replace("∞", r"$\infty$")
    yield r"\bottomrule"
    yield r"\end{longtable}\endgroup"


def _fields(kind: Any) -> str:
    return " ".join(field.name for field in dataclasses.fields(kind))


def _scores(part: Standings) -> Rows:
    ranking = part.ranking
    for score in part.scores:
        tested = (ranking.mean_ranks[score.algorithm], ranking.friedman_p) if score.budget_share == 1 else (None, None)
        yield ranking.unit, ranking.units, *vars(score).values(), *tested


def _tests(part: Standings) -> Rows:
    return (list(vars(pair).values()) for pair in part.ranking.pairs)


def _art(section: Section) -> Rows:
    targets = section.group.targets.tolist()
    for row in section.table:
        function, runs = row.group.blocks[0].function, len(row.group.blocks)
        for name, times, counts in zip(row.group.algorithms, row.art.tolist(), row.successes.tolist(), strict=True):
            yield from ((function, name, *cell, runs) for cell in zip(targets, times, counts, strict=True))


def _final_gaps(section: Section) -> Rows:
    for row in section.table:
        for place, (name, gap) in enumerate(zip(row.group.algorithms, row.final_gaps.tolist(), strict=True)):
            tested = (row.p, row.p_holm) if place == row.best else (None, None)
            yield row.group.blocks[0].function, name, len(row.group.blocks), gap, *tested


def _distributions(section: Section) -> Rows:
    times, shares = section.distribution
    for name, line in zip(section.group.algorithms, shares.tolist(), strict=True):
        yield from ((name, int(time), share) for time, share in zip(times, line, strict=True))


def _convergence(section: Section) -> Rows:
    shares = SHARES[::_CURVE_STEP].round(2).tolist()
    for row in section.table:
        quartiles = np.percentile(row.group.gaps[:, :, ::_CURVE_STEP], [25, 50, 75], axis=0).transpose(1, 2, 0).tolist()
        for name, line in zip(row.group.algorithms, quartiles, strict=True):
            yield from ((row.group.blocks[0].function, name, at, *it) for at, it in zip(shares, line, strict=True))


def _models(chapter: Chapter) -> Rows:
    return ((model.algorithm, *item) for model in chapter.models for item in model.row.items())
