"""The page's plots. Each is of all levels, in bins, so it reads the same for ten as for 100,000."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter, StrMethodFormatter
from numpy.typing import NDArray

from playbench.workflows.pages import ACCENT, BAD, GOOD, INK, new_plot, plot_uri

Floats = NDArray[np.float64]

_BINS = 24
_BLUES = LinearSegmentedColormap.from_list("levels", ["#c4dcf2", ACCENT, "#0a2540"])
_SHARES = LinearSegmentedColormap.from_list("solved", [BAD, "#f0d58c", "#a9d3b2"])


def range_plots(names: tuple[str, str], x: Floats, y: Floats, solved: NDArray[np.bool_]) -> list[str]:
    """The expressive range (Smith and Whitehead, 2010), and the share that is solved in each of its cells."""
    known = ~np.isnan(x + y)
    if not known.any():
        return []
    x, y = x[known], y[known]
    edges = [_edges(x), _edges(y)]
    counts, wins = (np.histogram2d(x, y, edges, weights=weights)[0].T for weights in (None, solved[known]))
    counts[counts == 0] = np.nan
    uris = []
    for label, cells in (("Levels", counts), ("Solved", wins / counts)):
        figure, axes = new_plot(4.9, 3.9)
        if cells is counts:
            most = max(np.nanmax(counts), 2)
            mesh = axes.pcolormesh(*edges, cells, cmap=_BLUES, norm=LogNorm(1, most))
            ticks = np.unique(np.geomspace(1, most, 5).round()).tolist()
            bar = figure.colorbar(mesh, label=label, ticks=ticks, format=StrMethodFormatter("{x:,.0f}"))
            bar.ax.yaxis.set_minor_formatter(NullFormatter())
            bar.minorticks_off()
        else:
            mesh = axes.pcolormesh(*edges, cells, cmap=_SHARES, vmin=0, vmax=1)
            figure.colorbar(mesh, label=label, format=PercentFormatter(1))
        axes.set(xlabel=names[0], ylabel=names[1])
        axes.locator_params(nbins=5)
        axes.ticklabel_format(useOffset=False)
        uris.append(plot_uri(figure))
    return uris


def win_rate_plot(rates: dict[str, Floats]) -> str:
    figure, axes = new_plot(4.9, 3.2)
    edges = np.linspace(0, 1, 11) - np.r_[np.full(10, 1e-9), 0]
    axes.hist(list(rates.values()), edges.tolist(), label=list(rates), color=[BAD, ACCENT, GOOD])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False, ncols=len(rates), loc="lower center", bbox_to_anchor=(0.5, 1))
    _label(axes, "Win rate")
    return plot_uri(figure)


def histogram(values: Floats, label: str) -> str:
    figure, axes = new_plot(4.9, 3.2)
    axes.hist(values, _edges(values).tolist(), color=ACCENT, rwidth=0.9)
    if (values % 1 == 0).all():
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _label(axes, label)
    return plot_uri(figure)


def bar_heights(values: Floats) -> list[float]:
    """A histogram that is small enough for a table's cell, as shares of its highest bar."""
    counts = np.histogram(values, _edges(values))[0]
    return list((counts / counts.max()).round(3).tolist())


def _label(axes: Axes, label: str) -> None:
    axes.set_xlabel(label, color=INK)
    axes.set_ylabel("Levels", color=INK)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))


def _edges(values: Floats) -> Floats:
    """Where the values lie on a lattice, each bin has as many of its points, or the plot would have stripes."""
    distinct = np.unique(values.round(9))
    if len(distinct) == 1:
        return np.asarray(distinct[0] + np.array([-0.5, 0.5]))
    span = distinct[-1] - distinct[0]
    step = 1 if (distinct % 1 == 0).all() else min(np.diff(distinct).min(), span / 8)
    size = step * np.ceil(span / step / _BINS)
    return np.asarray(distinct[0] - step / 2 + size * np.arange(np.floor((span + step / 2) / size) + 2))
