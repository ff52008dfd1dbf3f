"""A report's page, and which of its figures there is room for."""

import itertools
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from playbench.progress import Report
from playbench.workflows.pages import compact_uri, plot_files, render, styled
from playbench.workflows.reporting import audits, plots
from playbench.workflows.reporting.analysis import Analysis
from playbench.workflows.reporting.chapters import Chapter, Section
from playbench.workflows.reporting.figures import COLUMN, STYLES, Easel, Shown
from playbench.workflows.reporting.group import BUDGET_SHARES, split
from playbench.workflows.reporting.tables import art_rows, target_labels
from playbench.workflows.studies.results import Results

# At most, in the whole page. The tables have the numbers of the rest.
_SECTIONS, _CONVERGENCE_PANELS, _FRONT_PANELS, _EXHIBITS, _ART_ROWS, _CAUSES = 16, 48, 24, 8, 8000, 20
# At most, in a figure.
_LEADERS, _PANELS, _FRONTS, _POTENTIALS = 8, 24, 6, 4

Plots = dict[str, tuple[Figure, str]]  # each with its caption


def page_of(
    analysis: Analysis, chapters: Sequence[Chapter], workers: int, report: Report
) -> tuple[str, dict[str, bytes]]:
    """The page, and the figures' files to which it links."""
    results, plan = analysis.results, analysis.results.plan
    # Each chapter's first dimension in turn, so that no suite goes without.
    turns = itertools.chain.from_iterable(itertools.zip_longest(*(chapter.sections for chapter in chapters)))
    sections = list(itertools.islice(filter(None, turns), _SECTIONS))
    paired = sum(section.group.objectives > 1 for section in sections)
    easel = Easel(plan.algorithms)
    room = _CONVERGENCE_PANELS // max(len(sections), 1), _FRONT_PANELS // max(paired, 1)
    with styled(*STYLES):
        made = {section.name: _section_plots(easel, results, section, *room) for section in sections}
        made |= {chapter.name: _chapter_plots(easel, results, chapter) for chapter in chapters}
    figures, files = _drawn(made, workers, report)
    rows = itertools.accumulate(len(section.table) * len(section.order) for section in sections)
    problems = split(analysis.blocks, lambda block: block.suite)
    page = render(
        "report.html",
        plan=plan,
        counts=results.counts,
        seed=analysis.seed,
        known=analysis.known and Path(analysis.known).name,
        chapters=chapters,
        figures=figures,
        tabled=[section for section, total in zip(sections, rows, strict=True) if total <= _ART_ROWS],
        exhibits=_exhibits(results, chapters),
        shares=BUDGET_SHARES[::-1],
        art_rows=art_rows,
        target_labels=target_labels,
        settings={name: json.dumps(settings, ensure_ascii=False) for name, settings in plan.algorithms.items()},
        problems={suite: list({it.case.name: it.case for it in blocks}.values()) for suite, blocks in problems.items()},
        span=_span,
        **_troubles(results),
    )
    return page, files


def _drawn(made: dict[str, Plots], workers: int, report: Report) -> tuple[dict[str, Any], dict[str, bytes]]:
    """It empties `made`, as a figure that has been drawn holds all its pixels."""
    places = {f"figures/{part}_{key}": (part, key) for part, own in made.items() for key in own}
    notes = {
        stem: (made[part][key][1], made[part][key][0].get_figwidth() > COLUMN) for stem, (part, key) in places.items()
    }
    figures = ((stem, made[part].pop(key)[0]) for stem, (part, key) in places.items())
    drawn = plot_files(figures, len(places), workers, report, STYLES)
    shown: dict[str, dict[str, Shown]] = {part: {} for part in made}
    files = {}
    for stem, (part, key) in places.items():
        files[f"{stem}.png"], files[f"{stem}.pdf"] = drawn[stem]
        shown[part][key] = Shown(compact_uri(drawn[stem][0]), stem, *notes[stem])
    return shown, files


def _exhibits(results: Results, chapters: Sequence[Chapter]) -> dict[str, Any]:
    if not (games := [chapter for chapter in chapters if chapter.group.all_blocks[0].case.is_game]):
        return {}
    from playbench.workflows.reporting.content import exhibits  # the games are slow to import

    return {it.name: exhibits(results, it.group, max(_EXHIBITS // len(games), 1)) for it in games}


def _section_plots(easel: Easel, results: Results, section: Section, panels: int, fronts: int) -> Plots:
    group, order, leaders = section.group, section.order, section.order[:_LEADERS]
    whose = f" Only the {_LEADERS} algorithms with the highest scores are drawn." if len(order) > _LEADERS else ""
    functions = [row.group for row in section.table]

    def some(most: int) -> tuple[list[Any], str]:
        picked = [functions[place] for place in plots.spread_out(len(functions), most)]
        return picked, f" These are {len(picked)} of {len(functions)} functions." * (len(picked) < len(functions))

    fastest, unreached = plots.art_plots(easel, group, order, section.table)
    made = {
        "runtimes": (
            plots.distribution_plot(easel, group, order, *section.distribution),
            "Runtime distribution. A run that misses a target is restarted with one of the function's runs, drawn "
            "at random. Past the budget, all is simulated.",
        ),
        "convergence": (
            plots.convergence_plot(easel, [group], leaders, titled=False),
            f"The median gap of all runs, with quartiles, down to the hardest target.{whose}",
        ),
        "fastest": (fastest, "The functions on which an algorithm has the lowest aRT. A tie counts for each."),
        "unreached": (unreached, "The functions on which none of its runs reached the target."),
    }
    if len(functions) > 1:
        picked, which = some(min(panels, _PANELS))
        made["functions"] = (
            plots.convergence_plot(easel, picked, leaders, titled=True),
            f"The median gap by function, with quartiles.{which}{whose}",
        )
    if group.objectives > 1:
        picked, which = some(min(fronts, _FRONTS))
        unknown = " COCO gives only its front's volume, so the line is the best of these runs."
        made["fronts"] = (
            plots.front_plot(easel, results, picked, leaders),
            f"The front of each algorithm's median run{' in the first two objectives' * (group.objectives > 2)}."
            f"{unknown * (group.blocks[0].yardstick.front is None)}{which}{whose}",
        )
    return made


def _chapter_plots(easel: Easel, results: Results, chapter: Chapter) -> Plots:
    made, models = {}, chapter.models
    if standings := chapter.standings:
        made["scores"] = (
            plots.score_plot(easel, standings.order, standings.scores),
            "Mean scores. The line is the 95% interval at the full budget.",
        )
    if models:
        made["intervals"] = (
            audits.interval_plot(easel, models),
            "How often the model's interval held the true value, at points that had not been evaluated.",
        )
    if selecting := [model for model in models if model.selects]:
        made["errors"] = (
            audits.frequency_plot(easel, selecting),
            "Generations by their selection errors: points that the true values would not have selected.",
        )
        made["errors-over-time"] = audits.course_plot(easel, selecting), "The selected points that truly were the best."
        made["errors-by-function"] = audits.overview_plot(easel, selecting), "The share selected in error, by function."
        sapeos = [name for name, it in results.plan.algorithms.items() if "sapeo" in it.get("algorithm", "")]
        selecting.sort(key=lambda model: (model.algorithm not in sapeos, (model.reached - model.potential).sum()))
        lazy = selecting[:_POTENTIALS]
        made["potential"] = (
            audits.potential_plot(easel, results, chapter.group, lazy),
            "A lazy algorithm puts off evaluating its best points. Its potential is the best that it could have had, "
            "if stopped at any generation so far with its selected points evaluated. Above are all runs, and below the "
            "run in which that matters most."
            + " SAPEO comes first, and then those that it helps most."
            * (len(lazy) < len(selecting)),
        )
    return made


def _troubles(results: Results) -> dict[str, Any]:
    causes: dict[tuple[str, str | None], list[Any]] = {}
    failed: Counter[str] = Counter()
    for run in results.failures():
        causes.setdefault((run.algorithm, run.error), [0, f"{run.case.name}, seed {run.seed}"])[0] += 1
        failed[run.algorithm] += 1
    names = list(results.plan.algorithms)
    counts = np.bincount(results.undone(np.arange(len(results.plan))) % len(names), minlength=len(names))
    undone = {name: count for name, count in zip(names, counts.tolist(), strict=True) if count}
    commonest = sorted(causes.items(), key=lambda item: -item[1][0])[:_CAUSES]
    return {"causes": commonest, "more_causes": len(causes) - len(commonest), "failed": failed, "undone": undone}


def _span(numbers: Sequence[int]) -> str:
    """Such as "1-3, 7"."""
    runs = [list(run) for _, run in itertools.groupby(enumerate(sorted(set(numbers))), lambda it: it[1] - it[0])]
    return ", ".join(f"{run[0][1]}-{run[-1][1]}" if len(run) > 1 else f"{run[0][1]}" for run in runs)
