"""A plot of a front, with pictures of the content along it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.ticker import MaxNLocator
from PIL import Image

from playbench.levels import Deck
from playbench.workflows.pages import new_figure, plot_bytes

_FRONT, _PICTURED = "#5b8db8", "#c2185b"
_PICTURE_INCHES = 8
_CHART_PIXELS = 600, 2400


def deck_chart(deck: Deck) -> Any:
    """A deck at a glance: a row for each category and a column for each card, darker for a better value."""
    shares = deck.shares[np.argsort(-deck.shares.mean(axis=1), kind="stable")].T
    rows, columns = (np.arange(size) * count // size for size, count in zip(_CHART_PIXELS, shares.shape, strict=True))
    return colormaps["Blues"](shares[np.ix_(rows, columns)], bytes=True)


def plot_front(values: Sequence[Mapping[str, float]], pictures: Mapping[int, Any], caption: str) -> bytes:
    """A PNG of the first goal against each other one, and below, numbered pictures of some points by their index."""
    goals = list(values[0])
    table = np.array([list(point.values()) for point in values])
    height, width, _ = next(iter(pictures.values())).shape
    columns = 1 if width > 5 * height else 2
    rows = -(-len(pictures) // columns)
    strip = rows * (_PICTURE_INCHES / columns * height / width + 0.35)
    figure = new_figure(_PICTURE_INCHES + 0.4, 3.4 + strip)
    top, bottom = figure.subfigures(2, squeeze=False, height_ratios=[3.4, strip])[:, 0]

    for goal, panel in enumerate(top.subplots(1, len(goals) - 1, squeeze=False)[0], 1):
        panel.plot(table[:, 0], table[:, goal], "o", color=_FRONT, markersize=4)
        for number, index in enumerate(pictures, 1):
            badge = {"boxstyle": "circle,pad=0.25", "color": _PICTURED}
            panel.text(*table[index, [0, goal]], str(number), color="white", ha="center", va="center", bbox=badge)
        panel.set_xlabel(goals[0], parse_math=False)
        panel.set_ylabel(goals[goal], parse_math=False)
        panel.margins(0.08)
        panel.spines[["top", "right"]].set_visible(False)
        for axis, column in ((panel.xaxis, 0), (panel.yaxis, goal)):
            axis.set_major_locator(MaxNLocator(6, integer=bool(np.all(table[:, column] % 1 == 0)), min_n_ticks=1))

    bottom.supxlabel(caption, fontsize=9)
    panels = bottom.subplots(rows, columns, squeeze=False).ravel()
    for panel in panels:
        panel.set_axis_off()
    for number, (panel, (index, picture)) in enumerate(zip(panels, pictures.items(), strict=False), 1):
        figures = ", ".join(f"{goal.partition(' ')[2]} {value:.4g}" for goal, value in values[index].items())
        # matplotlib would resample a long level as floats, at sixteen bytes a pixel.
        panel.imshow(Image.fromarray(picture).reduce(max(1, width // _CHART_PIXELS[1])))
        panel.set_title(f"{number}:  {figures}", loc="left", fontsize=9, parse_math=False)
    return plot_bytes(figure)
