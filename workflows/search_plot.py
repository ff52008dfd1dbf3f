"""A plot of how a search for a level or a deck went."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from playbench.optim import Result
from playbench.suites.scoring import UNMET, UNUSABLE
from playbench.suites.wishes import TRUE
from playbench.workflows.ordering import Order
from playbench.workflows.pages import new_figure, plot_bytes

_BEST, _TRIED, _WANTED = "#c2185b", "#5b8db8", "#43a047"
_BINS = 50
_MAX_DOTS = 5000


def plot_search(problem: Order, search: Result, noun: str) -> bytes:
    """A PNG. Each wish about a number has a panel with the best so far, as has the share that met the bounds."""
    objective, scores = problem.objective, search.values
    records = np.flatnonzero(scores < np.minimum.accumulate(np.r_[np.inf, scores[:-1]]))
    values = problem.measure(search.points[records])
    shown = [
        (index, wish)
        for index, wish in enumerate(objective.wishes)
        if wish.low != TRUE and not wish.low == wish.high == 0
    ]
    goals = [wish for wish in objective.wishes if wish.weight]

    rows = len(shown) + objective.bounded
    figure = new_figure(8, 0.8 + 2 * rows)
    panels = figure.subplots(rows, sharex=True, squeeze=False)[:, 0]
    for panel, (index, wish) in zip(panels, shown, strict=False):
        if goals == [wish] and wish.aim is None:
            tried = np.arange(0, len(scores), -(-len(scores) // _MAX_DOTS))
            label = f"{noun}s that met the bounds" if objective.bounded else f"{noun}s tried"
            goal_values = objective.cost(scores[tried]) / wish.weight
            panel.plot(tried + 1, goal_values, ".", color=_TRIED, alpha=0.3, markersize=4, label=label)
        steps = np.r_[records + 1, len(scores)], np.r_[values[:, index], values[-1, index]]
        panel.step(*steps, where="post", color=_BEST, linewidth=2, label=f"best {noun} so far")
        panel.plot(steps[0][-2], steps[1][-2], "o", color=_BEST)
        if wish.bounded:
            _shade(panel, wish.low, wish.high)
        if np.all(values[:, index] % 1 == 0):
            panel.yaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        panel.set_title(wish.text, loc="left", fontsize=11, parse_math=False)
    if objective.bounded:
        if objective.essential is not None:
            _plot_share(panels[-1], scores < UNUSABLE, _TRIED, objective.wishes[objective.essential].text)
        if any(wish.bounded and index != objective.essential for index, wish in enumerate(objective.wishes)):
            _plot_share(panels[-1], scores < UNMET, _WANTED, "met every bound")
        panels[-1].set_title(f"share of the {noun}s tried", loc="left", fontsize=11)

    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
        panel.legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncols=3, frameon=False, fontsize=8)
    panels[-1].set_xlabel(f"{noun}s tried")
    return plot_bytes(figure)


def _shade(panel: Axes, low: float, high: float) -> None:
    for bound in (low, high):
        if np.isfinite(bound):
            panel.axhline(bound, color=_WANTED, linewidth=1, linestyle="--")
            panel.update_datalim([(1, bound)])
    panel.autoscale_view()
    bottom, top = panel.get_ylim()
    panel.axhspan(max(low, bottom), min(high, top), color=_WANTED, alpha=0.12, linewidth=0, label="wanted")
    panel.set_ylim(bottom, top)


def _plot_share(panel: Axes, passed: NDArray[np.bool_], colour: str, label: str) -> None:
    edges = np.unique(np.linspace(0, len(passed), min(_BINS, len(passed) // 16 + 1) + 1).astype(int))
    shares = np.add.reduceat(passed.astype(float), edges[:-1]) / np.diff(edges)
    panel.stairs(shares, edges, baseline=None, color=colour, linewidth=1.5, label=label)
    panel.set_ylim(-0.05, 1.05)
    panel.yaxis.set_major_formatter(PercentFormatter(1))
