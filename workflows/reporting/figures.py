"""The sizes and the style of figures for a paper."""

import functools
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.textpath import text_to_path

from playbench.workflows.pages import INK

COLUMN, PAGE_WIDTH = 3.4, 7.0  # inches
_FONT_SIZE = 7  # points
_LONGEST_LABEL = 24
_PAPER = {
    "font.size": _FONT_SIZE,
    "axes.titlesize": _FONT_SIZE,
    "axes.titley": 1.0,
    "axes.titlepad": 3,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.formatter.limits": (-3, 4),
    "figure.dpi": 200,
    "hatch.linewidth": 0.4,
    "legend.frameon": False,
    "lines.linewidth": 1.0,
    "lines.markersize": 3.8,
    "lines.markeredgewidth": 0.7,
    "text.color": INK,
    "text.parse_math": False,
}
STYLES = "default", _PAPER  # whatever the user's own settings of matplotlib are
# The lengths of these share no factor, so the combinations repeat late.
_COLOURS = ("#1668b3", "#c2410c", "#2b7a3d", "#1f2933", "#9b3fb5", "#b58500", "#0e9aa7", "#d6417f", "#6b7785")
_MARKERS = "os^Dv<P>X*h"
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.2, 1, 1.2)))
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Shown(NamedTuple):
    """A figure on the page."""

    uri: str
    stem: str  # of its files
    caption: str
    wide: bool


class Easel:
    """Gives each algorithm the same look in all figures."""

    def __init__(self, algorithms: Iterable[str]) -> None:
        self._places = {name: place for place, name in enumerate(algorithms)}
        short = list(map(shortened, self._places))
        self.labels = {
            name: label if short.count(label) == 1 else f"{label} ({self._places[name] + 1})"
            for name, label in zip(self._places, short, strict=True)
        }

    def look(self, algorithm: str, points: int = 0) -> dict[str, Any]:
        """For `Axes.plot`. A line of so many points gets a few markers, at other places than its neighbours'."""
        place, step = self._places[algorithm], max(points // 5, 1)
        return {
            "color": _COLOURS[place % len(_COLOURS)],
            "marker": _MARKERS[place % len(_MARKERS)],
            "linestyle": _DASHES[place % len(_DASHES)],
            "markerfacecolor": "white" if place // len(_MARKERS) % 2 else None,
            "markevery": (place * 3 % step, step),
            "label": self.labels[algorithm],
        }


def panels(
    count: int = 1, *, columns: int = 4, height: float = 1.9, left: float = 0.55, wide: bool = False
) -> tuple[Figure, list[Axes]]:
    """Axes of this height in inches, with `left` for each one's labels. Up to two fit a column.

    The layout is fixed, as matplotlib's own would take as long again as the drawing.
    """
    columns = min(columns, count)
    rows, width = math.ceil(count / columns), PAGE_WIDTH if wide or columns > 2 else COLUMN
    above, below, right = 0.2, 0.36, 0.12
    figure = Figure(figsize=(width, rows * (above + height + below)))
    cell, total = width / columns, figure.get_figheight()
    places = (divmod(index, columns) for index in range(count))
    boxes = ((column * cell + left, total - row * total / rows - above - height) for row, column in places)
    return figure, [
        figure.add_axes((x / width, y / total, (cell - left - right) / width, height / total)) for x, y in boxes
    ]


def bars(labels: Sequence[str], *, wide: bool = False) -> tuple[Figure, Axes]:
    """With a row for each label, from the top down."""
    figure, (axes,) = panels(height=0.16 * len(labels) + 0.2, left=_widest(labels) + 0.18, wide=wide)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    return figure, axes


def add_legend(figure: Figure, handles: Sequence[Any]) -> None:
    """Below the axes. The figure grows by its height."""
    labels = [handle.get_label() for handle in handles]
    width, height = figure.get_size_inches()
    widths = np.array([_widest([label]) for label in labels]) + 0.37
    counts = range(min(len(labels), 8), 1, -1)
    columns = next((count for count in counts if sum(map(max, np.array_split(widths, count))) < width), 1)
    room = 0.128 * math.ceil(len(labels) / columns) + 0.08
    figure.set_size_inches(width, height + room)
    for axes in figure.axes:
        x, y, across, up = axes.get_position().bounds
        axes.set_position((x, (y * height + room) / (height + room), across, up * height / (height + room)))
    spacing = {"columnspacing": 0.8, "labelspacing": 0.3, "handlelength": 2.6, "handletextpad": 0.4, "borderaxespad": 0}
    figure.legend(handles, labels, loc="lower center", ncols=columns, **spacing)


def in_powers(axis: Axis) -> None:
    """For an axis whose data are logarithms, which is drawn much faster than a log scale."""
    axis.set_major_locator(ticker.MaxNLocator(5, integer=True, min_n_ticks=1))
    axis.set_major_formatter(_power)


def in_percent(axis: Axis) -> None:
    axis.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(_percent)


def shortened(name: str) -> str:
    """With "?" for what the font cannot draw. The page's tables have the whole names."""
    drawable = _symbols()
    name, half = "".join(symbol if ord(symbol) in drawable else "?" for symbol in name), _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[:half]}…{name[1 - half :]}"


# No lambdas, as figures are pickled.
def _power(power: float, _: float) -> str:
    return "10" + f"{round(power)}".translate(_RAISED)


def _percent(share: float, _: float) -> str:
    return f"{100 * share:.3g}%"


@functools.cache
def _symbols() -> frozenset[int]:
    return frozenset(get_font(findfont("DejaVu Sans")).get_charmap())


def _widest(labels: Iterable[str]) -> float:
    """In inches."""
    font = FontProperties(size=_FONT_SIZE)
    return min(max(text_to_path.get_text_width_height_descent(it, font, False)[0] for it in labels) / 72, 2.2)
