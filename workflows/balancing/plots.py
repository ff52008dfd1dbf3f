"""The plots of a deck before and after. Each takes one report, or those two."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from playbench.workflows.balancing.goals import Limits
from playbench.workflows.balancing.report import DeckReport
from playbench.workflows.pages import ACCENT, BAD, MUTED, new_plot

_MOST_NAMED = 64
_LONGEST_NAME = 22
_MOST_BARS = 30


def plot_cards(reports: list[DeckReport], limits: Limits) -> Figure:
    shares = np.array([[card.mean for card in report.cards] for report in reports])
    order = np.argsort(-shares[0], kind="stable")
    named, places = len(order) <= _MOST_NAMED, np.arange(1, len(order) + 1)
    figure, axes = new_plot(10, 4.6 if named else 4)
    axes.vlines(places, shares[0, order], shares[-1, order], color=MUTED, linewidth=1 if named else 0.3)
    for row, (label, colour) in zip(shares, _series(reports), strict=True):
        axes.plot(places, row[order], "o", color=colour, markersize=6 if named else 2.5, label=label)
    axes.set_ylim(0, min(1.02, 1.15 * max(shares.max(), min(limits.strongest, 1), 0.1)))
    across = axes.get_yaxis_transform()
    if 0 < limits.strongest < 1:
        axes.axhspan(limits.strongest, 1.02, color=BAD, alpha=0.08, linewidth=0)
        axes.text(0.99, limits.strongest + 0.01, "too strong", transform=across, color=BAD, ha="right", va="bottom")
    if 0 < limits.weakest < 1:
        axes.axhspan(0, limits.weakest, color=BAD, alpha=0.08, linewidth=0)
        axes.text(0.01, 0.01, "nearly useless", transform=across, color=BAD, va="bottom")
    if named:
        deck = reports[0].deck
        labels = [_short(name) + label.removeprefix(name) for name, label in zip(deck.names, deck.labels, strict=True)]
        names = [labels[card] for card in order]
        axes.set_xticks(places, names, rotation=50, ha="right", rotation_mode="anchor", parse_math=False, fontsize=8)
    else:
        axes.set_xlabel("cards, from the strongest to the weakest" + (" before the changes" if reports[1:] else ""))
    axes.set_ylabel("share of its tricks that a card takes")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _legend(axes)
    return figure


def plot_categories(reports: list[DeckReport], limits: Limits) -> Figure:
    names = reports[0].deck.categories
    figure, axes = new_plot(5, max(3.2, 1 + 0.22 * len(names)))
    places, thickness = np.arange(len(names)), 0.8 / len(reports)
    for index, (report, (label, colour)) in enumerate(zip(reports, _series(reports), strict=True)):
        shares = [category.mean for category in report.categories]
        axes.barh(places - 0.4 + index * thickness, shares, thickness, align="edge", color=colour, label=label)
    if 0 < limits.rarest < 1:
        axes.axvline(limits.rarest, color=BAD, linewidth=1, linestyle="--", label="goal")
    axes.set_yticks(places, [_short(name) for name in names], parse_math=False)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.set_xlabel("share of the skilled player's picks")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    _legend(axes)
    return figure


def plot_margins(reports: list[DeckReport]) -> Figure:
    figure, axes = new_plot(5, 3.2)
    seen = np.concatenate([np.flatnonzero(report.margins) for report in reports])
    # Between two players, a margin is always even or always odd.
    unit = int(np.gcd.reduce(seen - seen.min())) or 1
    width = unit * -(-(np.ptp(seen) // unit + 1) // _MOST_BARS)
    thickness = 0.8 * width / len(reports)
    for index, (report, (label, colour)) in enumerate(zip(reports, _series(reports), strict=True)):
        margins = np.flatnonzero(report.margins)
        shares = np.bincount((margins - seen.min()) // width, report.margins[margins])
        lefts = seen.min() + width * np.arange(len(shares)) + (width - unit) / 2 - 0.4 * width + index * thickness
        axes.bar(lefts, shares, thickness, align="edge", color=colour, label=label)
    axes.set_xlabel("winning margin; 0 is a draw")
    axes.set_ylabel("share of games")
    axes.xaxis.set_major_locator(MaxNLocator(9, integer=True, steps=[1, 2, 4, 5, 10], min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    _legend(axes)
    return figure


def _series(reports: list[DeckReport]) -> list[tuple[str, str]]:
    return [("before", MUTED), ("after", ACCENT)] if len(reports) > 1 else [("_unlabelled", ACCENT)]


def _legend(axes: Axes) -> None:
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, frameon=False, fontsize=9, borderaxespad=0)


def _short(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
