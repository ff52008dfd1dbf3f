"""The plots of a report on bias."""

from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from playbench.optim.arrays import Floats
from playbench.workflows.biasing.predictor import Accuracy
from playbench.workflows.pages import ACCENT, BAD, GOOD, INK, MUTED, new_plot

COLOURS = (ACCENT, BAD, GOOD, "#7c3aad", "#b8860b", "#0e8f9b", "#c2257d", INK)

_BINS = 24
_MOST_CATEGORIES = 8


def plot_distribution(columns: Sequence[Floats], categories: Sequence[str] | None) -> Figure:
    """Shares of each table's rows, so that tables of any sizes compare."""
    figure, axes = new_plot(3.2, 1.9)
    # A fixed layout takes half the time, and a page has dozens of these.
    figure.set_layout_engine("none")
    axes.set_position((0.38, 0.17, 0.56, 0.79) if categories else (0.15, 0.17, 0.79, 0.79))
    axes.tick_params(labelsize=8)
    columns = [values[~np.isnan(values)] for values in columns]
    if categories:
        _draw_bars(axes, columns, categories[:_MOST_CATEGORIES])
    else:
        _draw_histograms(axes, columns)
    shares = axes.xaxis if categories else axes.yaxis
    shares.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    shares.set_major_formatter(PercentFormatter(1, 0))
    return figure


def _draw_histograms(axes: Axes, columns: Sequence[Floats]) -> None:
    """The outer bins also take the farthest hundredth of a table, which would otherwise squeeze the rest."""
    ends = np.array([np.quantile(values, [0, 0.005, 0.995, 1]) for values in columns if len(values)] or [np.zeros(4)])
    low, high = ends[:, 1].min(), ends[:, 2].max()
    if low == high:
        low, high = ends.min(), ends.max()
    whole = all((values % 1 == 0).all() for values in columns) and max(-low, high) < 1e12
    if whole:
        step = (high - low) // _BINS + 1
        edges = np.arange(low - 0.5, high + step, step)
    else:
        margin = max(abs(low), abs(high)) * 1e-9 or 0.5
        edges = np.linspace(low - margin, high + margin, _BINS + 1)
    for values, colour in zip(columns, COLOURS, strict=False):
        shares = np.histogram(values.clip(low, high), edges)[0] / max(len(values), 1)
        axes.stairs(shares, edges, fill=True, facecolor=(colour, 0.4 / len(columns)), edgecolor=colour, linewidth=1.2)
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=bool(whole)))


def _draw_bars(axes: Axes, columns: Sequence[Floats], categories: Sequence[str]) -> None:
    places, height = np.arange(len(categories)), 0.8 / len(columns)
    for number, values in enumerate(columns):
        shares = (values[:, np.newaxis] == places).sum(axis=0) / max(len(values), 1)
        axes.barh(places - 0.4 + number * height, shares, height, align="edge", color=COLOURS[number])
    axes.set_yticks(places, [_short(name, 16) for name in categories], parse_math=False)
    axes.invert_yaxis()


def plot_accuracies(accuracies: Sequence[Accuracy], names: Sequence[str]) -> Figure:
    """By the table that was tested, since only accuracies on one table compare."""
    ordered = sorted(accuracies, key=lambda each: (names.index(each.tested), each.trained != each.tested))
    figure, axes = new_plot(8, 0.7 + 0.3 * len(ordered))
    for place, each in enumerate(ordered):
        colour = COLOURS[names.index(each.trained)]
        axes.plot([each.low, each.high], [place, place], color=colour, linewidth=2, clip_on=False)
        axes.plot(each.accuracy, place, "o", color=colour, clip_on=False)
        axes.plot([each.baseline] * 2, [place - 0.5, place + 0.5], color=MUTED, linewidth=2, zorder=1, clip_on=False)
    labels = [f"{_short(each.trained, 24)} → {_short(each.tested, 24)}" for each in ordered]
    axes.set_yticks(range(len(ordered)), labels, parse_math=False)
    axes.set(xlim=(0, 1), ylim=(len(ordered) - 0.5, -0.5))
    axes.set_xlabel("Accuracy; the grey line is the baseline", fontsize=9, color=INK)
    return figure


def plot_correlations(matrix: Floats, names: Sequence[str]) -> Figure:
    figure, axes = new_plot(5.4, 4.8)
    colours = matplotlib.colormaps["RdBu_r"].with_extremes(bad="#d5d9de")
    image = axes.imshow(matrix, cmap=colours, vmin=-1, vmax=1)
    labels, size = [_short(name, 36) for name in names], min(9, 230 / len(names))
    axes.set_xticks(range(len(names)), labels, rotation=90, fontsize=size, parse_math=False)
    axes.set_yticks(range(len(names)), labels, fontsize=size, parse_math=False)
    axes.tick_params(length=0)
    figure.colorbar(image, shrink=0.6, ticks=[-1, 0, 1]).ax.tick_params(labelsize=8)
    return figure


def _short(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
