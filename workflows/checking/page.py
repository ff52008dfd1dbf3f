"""The page for one level or a set."""

import itertools
from collections import defaultdict
from typing import Any

import numpy as np

from playbench.agents.challenge import DEFAULT_SKILLS
from playbench.workflows.checking import plots
from playbench.workflows.checking.judging import Settings
from playbench.workflows.checking.pictures import as_png, heat_picture, route_picture
from playbench.workflows.checking.report import CheckReport, percent
from playbench.workflows.checking.row import CheckedLevel, printable
from playbench.workflows.pages import render

_FAILURES, _HARDEST, _ROWS, _FOLDERS = 12, 6, 200, 50  # at most
_MODES = ("small", "large", "with fire")


def page_of(report: CheckReport, axes: tuple[str, str]) -> tuple[str, bytes | None]:
    """The page, and for one level also its pictures as one PNG."""
    settings = report.settings
    values = {"report": report, "title": printable(report.title), "rules": _rules(settings), "percent": percent}
    if len(report) == 1:
        row = report[0]
        heat = heat_picture(row, settings, alone=True) if row.difficulty else None
        route = route_picture(row, settings, alone=True)
        page = render("check_level.html", **values, row=row, route=route, heat=heat)
        return page, as_png([heat, route] if heat else [route])
    return _page_of_set(report, axes, values), None


def _page_of_set(report: CheckReport, axes: tuple[str, str], values: dict[str, Any]) -> str:
    settings = report.settings
    survey = _Survey(report)
    figures = {name: column[~np.isnan(column)] for name, column in survey.columns.items()}
    rated = settings.difficulty and report.counts["solved"]
    return render(
        "check_set.html",
        **values,
        kinds={kind: len(indices) for kind, indices in survey.unsolved.items()},
        folders=survey.folders if 1 < len(survey.folders) <= _FOLDERS else {},
        failures=[route_picture(report[index], settings) for index in survey.failures()],
        hardest=[heat_picture(report[index], settings) for index in survey.hardest()] if rated else [],
        win_rates=rated and plots.win_rate_plot({skill: figures[skill] for skill in DEFAULT_SKILLS}),
        jumps=rated
        and len(figures["tightest_jump"])
        and plots.histogram(figures["tightest_jump"], "Window of the tightest jump, in ticks"),
        axes=axes,
        ranges=plots.range_plots(axes, survey.columns[axes[0]], survey.columns[axes[1]], survey.solved),
        spreads={
            name: (np.percentile(column, [0, 25, 50, 75, 100]), plots.bar_heights(column))
            for name, column in figures.items()
            if len(column)
        },
        **_diversity(report, survey),
        skills=DEFAULT_SKILLS if settings.difficulty else (),
        rows=[report[index] for index in np.lexsort((~survey.failed, ~survey.errors))[:_ROWS].tolist()],
    )


class _Survey:
    """What the page needs of every level, from one pass."""

    def __init__(self, report: CheckReport) -> None:
        self.columns = {name: np.full(len(report), np.nan) for name in report.settings.measures}
        self.solved, self.failed, self.errors, self.read = np.zeros((4, len(report)), bool)
        self.unsolved: dict[str, list[int]] = defaultdict(list)
        self.folders: dict[str, list[int]] = defaultdict(lambda: [0, 0])  # solved, judged
        for index, row in enumerate(report):
            for name, value in row.figures.items():
                self.columns[name][index] = value
            self.solved[index] = row.verdict == "solved"
            self.failed[index], self.read[index] = row.failed, bool(row.level)
            if row.verdict == "error":
                self.errors[index] = True
                continue
            if row.verdict != "solved":
                self.unsolved[f"{row.verdict}, {row.reason}" if row.reason else row.verdict].append(index)
            folder = self.folders[_folder(row, report.title)]
            folder[0] += row.verdict == "solved"
            folder[1] += 1

    def failures(self) -> list[int]:
        """The first of each kind in turn, so that a rare kind is seen."""
        turns = itertools.chain.from_iterable(itertools.zip_longest(*self.unsolved.values()))
        return sorted(itertools.islice((index for index in turns if index is not None), _FAILURES))

    def hardest(self) -> list[int]:
        """By the mean win rate of the skills. A level that everybody always wins has no heat to show."""
        rates = np.mean([self.columns[skill] for skill in DEFAULT_SKILLS], axis=0)
        return [index for index in np.argsort(rates, kind="stable")[:_HARDEST].tolist() if rates[index] < 1]


def _folder(row: CheckedLevel, title: str) -> str:
    return row.name.removeprefix(printable(title)).replace("\\", "/").rpartition("/")[0].strip("/") or "."


def _diversity(report: CheckReport, survey: _Survey) -> dict[str, Any]:
    distances, indices = report.diversity.distances, np.flatnonzero(survey.read)
    if not len(distances):
        return {"distances": None}
    return {
        "distances": plots.histogram(distances, "Mean distance to the other levels"),
        "typical": report[indices[distances.argmin()]],
        "unusual": report[indices[distances.argmax()]],
    }


def _rules(settings: Settings) -> str:
    timer = settings.timer
    clock = "a timer that grows with the level" if timer is None else f"{timer:g} seconds" if timer > 0 else "no timer"
    budget = f" The search may try {settings.budget:,} moves." if settings.budget else ""
    tries = f" Each skill plays {settings.episodes:,} times, with seed {settings.seed}." if settings.difficulty else ""
    return f"The player starts {_MODES[settings.mode]}, with {clock}.{budget}{tries}"
