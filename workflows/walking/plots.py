"""The plots of a walk. The first curve has the left scale, and a second one the right."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import ConnectionPatch, Rectangle
from matplotlib.ticker import MaxNLocator

from playbench.envs.mario.codes import CELL
from playbench.optim.arrays import Floats
from playbench.workflows.pages import ACCENT, BAD, INK, MUTED, new_figure, new_plot
from playbench.workflows.walking.content import Tour
from playbench.workflows.walking.lines import Line
from playbench.workflows.walking.result import Walk

MOST_DRAWN = 12  # variables
_WIDTH = 10  # inches
_COLOURS = ACCENT, BAD
_HUGE = 1e300  # matplotlib's margins overflow near the largest number
_MOST_DOTS = 5000


def drawn_lines(walk: Walk) -> list[Line]:
    """Those of the first variables, and the straight line."""
    return [line for place, line in enumerate(walk.lines) if place < MOST_DRAWN or line.variable is None]


def plot_lines(walk: Walk) -> Figure:
    """A panel a line, all on the same scales."""
    lines = drawn_lines(walk)
    columns = min(len(lines), 5 if len(lines) in (5, 9, 10, 13) else 3 if len(lines) == 6 else 4)
    rows = math.ceil(len(lines) / columns)
    figure = new_figure(_WIDTH, 0.9 + 1.9 * rows)
    grid = figure.add_gridspec(rows, columns)
    every = np.vstack([walk.value, *(line.values for line in lines)])
    for place, line in enumerate(lines):
        scales = _draw_line(figure.add_subplot(grid[divmod(place, columns)]), walk, line, every)
        ends = place % columns == 0, place % columns == columns - 1 or line is lines[-1]
        for axes, at_end in zip(scales, ends, strict=False):
            if not at_end:
                axes.set_ylabel("")
                axes.tick_params(labelleft=False, labelright=False)
                axes.yaxis.get_offset_text().set_visible(False)
    if walk.record["function"]:  # the font may lack the letters of a user's name
        figure.suptitle(walk.name, color=INK, fontsize=10)
    return figure


def plot_content(walk: Walk, tour: Tour) -> Figure:
    """Numbered pictures round the curve, each tied to its point. Wide ones are stacked below it."""
    count, (height, width, _) = len(tour.stops), tour.pictures[0].shape
    shape = height / width
    stacked, small = shape < 0.3, shape > 0.9
    columns = 1 if stacked else max(count, 5) if small else 3
    rows = math.ceil(count / columns)
    curve_row = int(rows == 2 and not stacked)
    heights = [_WIDTH / columns * shape * 0.92 + 0.1] * rows
    heights.insert(curve_row, 2.2)
    figure = new_figure(_WIDTH, sum(heights) + 0.6 + 0.25 * rows)
    grid = figure.add_gridspec(rows + 1, columns, height_ratios=heights)
    line = tour.line
    curve = _draw_line(figure.add_subplot(grid[curve_row, :]), walk, line, np.vstack([walk.value, line.values]))
    xs, ys = (np.asarray(data) for data in curve[0].lines[0].get_data())
    for place, (stop, picture, changed) in enumerate(zip(tour.stops, tour.pictures, tour.changed, strict=True)):
        row, column = divmod(place, columns)
        above = row < curve_row
        axes = figure.add_subplot(grid[row + (not above), column])
        axes.imshow(picture)
        frames = [Rectangle((CELL * x - 0.5, CELL * y - 0.5), CELL, CELL) for y, x in changed]
        axes.add_collection(PatchCollection(frames, facecolor="none", edgecolor="#e6007e", linewidth=0.7))
        axes.set(xticks=[], yticks=[], frame_on=False)
        values = ", ".join(f"{value:.4g}" for value in line.values[stop])
        label = f"{place + 1}.  At {line.positions[stop]:.4g}: {values}"
        (axes.set_title if above else axes.set_xlabel)(label, fontsize=7 if small else 8, color=INK)
        point = xs[stop], ys[stop] if np.isfinite(ys[stop]) else curve[0].get_ylim()[1]
        if not stacked:
            ends = (0.5, float(not above)), point, axes.transAxes, curve[0].transData
            figure.add_artist(ConnectionPatch(*ends, color=MUTED, linestyle=":", shrinkB=7, in_layout=False))
        badge = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": INK}
        curve[-1].text(
            *point, str(place + 1), transform=curve[0].transData, size=8, ha="center", va="center", bbox=badge
        )
    return figure


def plot_sample(walk: Walk) -> Figure:
    """The random vectors' values: one curve against the other, or a single one in rising order."""
    figure, axes = new_plot(6, 3.6)
    values = walk.sample_values[np.isfinite(walk.sample_values).all(axis=1)]
    units = [_unit(column) for column in values.T]
    labels = [_label(label, unit) for label, unit in zip(walk.labels, units, strict=True)]
    values = values / units
    if walk.correlation:
        axes.plot(*values[:_MOST_DOTS, ::-1].T, "o", color=ACCENT, markersize=3, alpha=0.35, markeredgewidth=0)
        axes.set_xlabel(labels[1])
    else:
        axes.plot(np.linspace(0, 100, len(values)), np.sort(values[:, 0]), color=ACCENT)
        axes.set_xlabel("random vectors in order of value, %")
    axes.set_ylabel(labels[0])
    return figure


def _draw_line(first: Axes, walk: Walk, line: Line, every: Floats) -> Sequence[Axes]:
    """On scales that hold `every` value. A ring marks the shared point, and a cross what is not finite."""
    scales = [first, first.twinx()] if len(walk.labels) == 2 else [first]
    across = _unit(line.positions)
    positions, here = line.positions / across, 0 if line.variable is None else walk.through[line.variable] / across
    for curve, (axes, colour) in enumerate(zip(scales, _COLOURS, strict=False)):
        unit, values = _unit(every[:, curve]), line.values[:, curve]
        finite = np.isfinite(values)
        shown = np.where(finite, values / unit, np.nan)
        axes.plot(positions, shown, ".-", color=colour, linewidth=1.1 - 0.3 * curve, markersize=2 - curve)
        axes.plot(here, walk.value[curve] / unit, "o", color=colour, markerfacecolor="white", markersize=5)
        if not finite.all():
            top = np.full((~finite).sum(), 0.98)
            axes.plot(positions[~finite], top, "x", color=colour, markersize=3, transform=axes.get_xaxis_transform())
        axes.update_datalim([(positions[0], end) for end in _ends(every[:, curve] / unit)])
        axes.update_datalim([(end, 0) for end in _ends(positions)], updatey=False)
        axes.margins(y=0.08)
        axes.set_ylabel(_label(walk.labels[curve], unit), color=colour, fontsize=9)
        axes.tick_params(color=MUTED, labelcolor=INK, labelsize=8)
        axes.tick_params(axis="y", labelcolor=colour)
        axes.yaxis.get_offset_text().set_fontsize(8)
        axes.spines[:].set_color(MUTED)
        axes.spines["top"].set_visible(False)
        axes.spines["right"].set_visible(len(scales) == 2)
    first.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], integer=line.variable in line.box.integers))
    first.set_xlabel("share of the straight line" if line.variable is None else _label(line.name, across), fontsize=9)
    return scales


def _ends(values: Floats) -> list[float]:
    finite = values[np.isfinite(values)]
    return [finite.min(), finite.max()] if finite.size else []


def _unit(values: Floats) -> float:
    return _HUGE if any(abs(end) > _HUGE for end in _ends(values)) else 1.0


def _label(name: str, unit: float) -> str:
    return name if unit == 1 else f"{name} / {unit:g}"
