"""The figures that compare algorithms."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from playbench.optim.arrays import Floats
from playbench.optim.pareto import non_dominated
from playbench.workflows.pages import INK, MUTED
from playbench.workflows.reporting.figures import Easel, add_legend, bars, in_percent, in_powers, panels, shortened
from playbench.workflows.reporting.findings import Score
from playbench.workflows.reporting.group import Group
from playbench.workflows.reporting.measuring import HUGE_GAP, SHARES, evaluations_at, run_of
from playbench.workflows.reporting.runtimes import FunctionRuntimes, table_targets
from playbench.workflows.studies.results import Results

_FRONT_POINTS = 60
_ENDLESS = HUGE_GAP / 8  # a quartile may lie a part of the way to the gap that stands for infinity


def score_plot(easel: Easel, order: Sequence[str], scores: Sequence[Score]) -> Figure:
    figure, axes = bars([easel.labels[name] for name in order])
    by_share = {(score.algorithm, score.budget_share): score for score in scores}
    full, half, rows = [by_share[name, 1] for name in order], [by_share[name, 0.5] for name in order], range(len(order))
    lows, highs = np.array([(score.low, score.high) for score in full], float).T
    axes.hlines(rows, lows, highs, INK, linewidth=0.8)
    handles = axes.plot([it.mean for it in full], rows, "o", color=INK, label="All of the budget", clip_on=False)
    handles += axes.plot([it.mean for it in half], rows, "D", color=INK, mfc="none", label="Half of it", clip_on=False)
    axes.set_xlabel("Targets reached")
    in_percent(axes.xaxis)
    add_legend(figure, handles)
    return figure


def distribution_plot(easel: Easel, group: Group, order: Sequence[str], times: Floats, shares: Floats) -> Figure:
    figure, (axes,) = panels()
    lines = dict(zip(group.algorithms, shares, strict=True))
    handles = [axes.plot(np.log10(times), lines[name], **easel.look(name, len(times)))[0] for name in order]
    budgets = [block.case.budget for block in group.blocks]
    low, high = np.log10([min(budgets), max(budgets)])
    axes.axvspan(low, np.log10(times[-1]), color="#f0f2f5", linewidth=0, zorder=0)
    axes.vlines([low, high], 0, 1, INK, linewidth=0.6)
    axes.text(high, 1.02, "budget" if low == high else "budgets", ha="center")
    axes.set(xlabel="Evaluations", ylabel="Targets reached", xlim=(0, np.log10(times[-1])), ylim=(0, 1.005))
    in_powers(axes.xaxis)
    in_percent(axes.yaxis)
    add_legend(figure, handles)
    return figure


def art_plots(easel: Easel, group: Group, order: Sequence[str], table: Sequence[FunctionRuntimes]) -> list[Figure]:
    """On how many functions each algorithm was the fastest to each target, and on how many it never got there."""
    targets = table_targets(group)
    art = np.array([row.art[:, targets] for row in table])
    fastest = np.isfinite(art) & (art == art.min(axis=1, keepdims=True))
    figures = []
    for title, counted in (("Functions on which it was fastest", fastest), ("Functions not reached", np.isinf(art))):
        figure, (axes,) = panels()
        counts = dict(zip(group.algorithms, counted.sum(axis=0), strict=True))
        # Equal counts are common, so each line is shifted a little.
        shifts = (np.arange(len(order)) - (len(order) - 1) / 2) * min(0.06, 0.4 / len(order))
        handles = [
            axes.plot(np.arange(len(targets)) + shift, counts[name], clip_on=False, **easel.look(name))[0]
            for name, shift in zip(order, shifts, strict=True)
        ]
        axes.set_xticks(range(len(targets)), [target_label(group.targets[place]) for place in targets])
        axes.set(xlabel="Target", ylabel=title, ylim=(-0.03 * len(table), 1.03 * len(table)))
        axes.yaxis.set_major_locator(ticker.MaxNLocator(5, integer=True))
        add_legend(figure, handles)
        figures.append(figure)
    return figures


def target_label(target: float) -> str:
    return "∞" if target >= _ENDLESS else f"{target:.2g}".replace("e-0", "e-")


def convergence_plot(easel: Easel, groups: Sequence[Group], names: Sequence[str], *, titled: bool) -> Figure:
    """A panel for each group."""
    figure, all_axes = panels(len(groups), height=1.15 if len(groups) > 1 else 1.9, left=0.52)
    for axes, group in zip(all_axes, groups, strict=True):
        budgets = {block.case.budget for block in group.blocks}
        times = evaluations_at(SHARES, min(budgets)) if len(budgets) == 1 else SHARES
        quartiles = log_gaps(group, np.percentile(group.gaps, [25, 50, 75], axis=0))
        handles = []
        for name in names:
            (low, median, high), look = quartiles[:, group.algorithms.index(name)], easel.look(name, len(times))
            axes.fill_between(times, low, high, color=look["color"], alpha=min(0.5 / len(names), 0.15), linewidth=0)
            handles += axes.plot(times, median, **look)
        axes.set_xlabel("Evaluations" if len(budgets) == 1 else "Share of the budget")
        axes.xaxis.set_major_locator(ticker.MaxNLocator(3 if titled else 5, steps=[1, 2, 2.5, 5, 10]))
        axes.set_title(function_title(group) if titled else "")
        gap_axis(axes)
    add_legend(figure, handles)
    return figure


def log_gaps(group: Group, gaps: Floats) -> Floats:
    """Down to the hardest target above 0. A run that has seen no number yet stands just above all others."""
    hardest, top = group.targets[group.targets > 0][-1], 10 * gaps[gaps < _ENDLESS].max(initial=1)
    logs: Floats = np.log10(np.clip(gaps, hardest, top))
    return logs


def gap_axis(axes: Axes) -> None:
    low, high = axes.dataLim.intervaly
    axes.set(ylabel="Gap", ylim=(np.floor(low + 1e-9) - 0.08, max(high, np.floor(low + 1e-9) + 1) + 0.08))
    in_powers(axes.yaxis)


def function_title(group: Group) -> str:
    return shortened(group.blocks[0].function)


def front_plot(easel: Easel, results: Results, functions: Sequence[Group], names: Sequence[str]) -> Figure:
    """A panel for each function, with each algorithm's median run on its first instance."""
    figure, all_axes = panels(len(functions), columns=3, height=1.5, left=0.62, wide=len(functions) > 1)
    for axes, function in zip(all_axes, functions, strict=True):
        case, stick = function.blocks[0].case, function.blocks[0].yardstick
        blocks = [block for block in function.blocks if block.case is case]
        fronts = {}
        for name in function.algorithms:
            trials = sorted((block.trials[name] for block in blocks), key=lambda trial: trial.gaps[-1])
            fronts[name] = run_of(results, trials[(len(trials) - 1) // 2]).best_values
        both = np.vstack(list(fronts.values()))
        reference = (both if stick.front is None else stick.front)[:, :2]
        reference = reference[non_dominated(reference)]
        reference = reference[reference[:, 0].argsort()]
        label = "Best of these runs" if stick.front is None else "Reference front"
        style: dict[str, Any] = {"color": MUTED, "linewidth": 1.5, "label": label, "ms": 7, "mew": 0}
        handles = axes.plot(*reference.T, drawstyle="steps-post", marker="o" if len(reference) == 1 else "", **style)
        for name in names:
            front = fronts[name][spread_out(len(fronts[name]), _FRONT_POINTS)]
            look = easel.look(name)
            look.update(linestyle="", markerfacecolor="none", markersize=3.2)
            handles += axes.plot(front[:, 0], front[:, 1], **look)
        title = function_title(function) + ("" if case.own else f", instance {case.instance}")
        axes.set(xlabel=case.measures[0], ylabel=case.measures[1])
        axes.set_title(title, loc="right")
        axes.locator_params(nbins=3)
    add_legend(figure, handles)
    return figure


def spread_out(count: int, most: int) -> list[int]:
    """At most so many of the places from 0 to `count`, with even steps."""
    places: list[int] = np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist()
    return places
