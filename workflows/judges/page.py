"""The page of a comparison, with its plot and its pictures."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from playbench.agents import play_deck, rollout
from playbench.envs.mario.codes import CELL
from playbench.envs.mario.drawing import draw_level
from playbench.envs.toptrumps.drawing import draw_deck
from playbench.levels import Deck, Level
from playbench.suites.play_measures import SUITE_PLAY_MEASURES
from playbench.suites.sample import SUITE_CAMERA_WIDTH, suite_timer
from playbench.workflows import pages
from playbench.workflows.checking.pictures import COLUMNS, MAX_CELLS
from playbench.workflows.judges.judge import Judge, segments_of
from playbench.workflows.judges.result import JudgeComparison

_DECK_SIZE = (1000, 1000)  # pixels
_MOST_DOTS = 400  # times the area of one


@dataclass(frozen=True)
class Exhibit:
    """A remark for each judge, and a picture for each, one for both, or none."""

    remarks: list[str]
    pictures: list[str]
    note: str = ""


def page_of(found: JudgeComparison) -> str:
    judges = [found.problem.judge, found.stand_in.judge]
    contents = [found.contents[it.row] for it in found.disagreements]
    exhibits = [_deck(it, judges) if isinstance(it, Deck) else _level(it, judges) for it in contents]
    return pages.render("judges.html", found=found, judges=judges, plot=_plot(found), exhibits=exhibits)


def _plot(found: JudgeComparison) -> str:
    figure, axes = pages.new_plot(6.8, 4)
    dear, cheap = found.values[:, 0]
    kinds = {"": (np.ones(len(dear), bool), pages.ACCENT)}
    if found.band:
        grid = np.union1d(np.linspace(found.band.edges[0], found.band.edges[-1], 600), found.band.edges)
        prediction, low, high = found.band(grid)
        label = f"{100 * (1 - found.alpha):g}% interval"
        if len(grid) > 1:
            axes.fill_between(grid, low, high, color=pages.ACCENT, alpha=0.13, linewidth=0, label=label)
            axes.plot(grid, prediction, color=pages.INK, linewidth=1, label="prediction")
        else:
            axes.vlines(grid, low, high, color=pages.ACCENT, alpha=0.13, linewidth=30, label=label)
        _, low, high = found.band(cheap)
        held = (low <= dear) & (dear <= high)
        kinds = {
            "fitted to": (~found.unseen, pages.MUTED),
            "unseen, held": (found.unseen & held, pages.ACCENT),
            "unseen, missed": (found.unseen & ~held, pages.BAD),
        }
    for label, (rows, colour) in kinds.items():
        places, counts = np.unique(np.column_stack([cheap, dear])[rows], axis=0, return_counts=True)
        sizes = 12 * np.minimum(counts, _MOST_DOTS) ** 0.7
        axes.scatter(places[:, 0], places[:, 1], s=sizes, color=colour, alpha=0.7, linewidths=0)
        axes.plot([], [], "o", color=colour, markersize=5, label=label)
    if found.band:
        figure.legend(loc="outside upper center", ncols=5, frameon=False, fontsize=8)
    for name_axis, judge in ((axes.set_xlabel, found.stand_in.judge), (axes.set_ylabel, found.problem.judge)):
        name_axis(f"{judge.measure} by {judge.name[:40]}", parse_math=False)
    return pages.plot_uri(figure)


def _level(level: Level, judges: list[Judge]) -> Exhibit:
    rules: dict[str, Any] = {}
    if judges[0].measure in SUITE_PLAY_MEASURES:
        rules = {"timer": suite_timer(segments_of(level)), "camera_width": SUITE_CAMERA_WIDTH}
    played = [rollout(level, judge.agent, **rules) for judge in judges]
    remarks = [
        f"{f'In the first of {judge.episodes} episodes it' if judge.episodes > 1 else 'It'} "
        f"{'wins' if it.result.won else f'gets {it.result.completion:.0%} of the way'} in {it.result.ticks} ticks."
        for judge, it in zip(judges, played, strict=True)
    ]
    if level.symbols.size > MAX_CELLS:
        return Exhibit(remarks, [], "The level is too large to draw.")
    shown = min(2 * COLUMNS, level.width)
    parting = int(min(it.result.completion for it in played) * level.width)
    first = min(max(parting - shown * 3 // 4, 0), level.width - shown)
    images = (draw_level(level, it.actions, **rules)[:, CELL * first : CELL * (first + shown)] for it in played)
    note = f"Columns {first + 1} to {first + shown} of {level.width}." if shown < level.width else ""
    return Exhibit(remarks, list(map(pages.picture_uri, images)), note)


def _deck(deck: Deck, judges: list[Judge]) -> Exhibit:
    remarks = []
    for judge in judges:
        match = play_deck(deck, [judge.agent, "p0"], episodes=judge.episodes, detailed=True, workers=judge.workers)
        shares = zip(deck.categories, match.category_shares[0], strict=True)
        choices = ", ".join(f"{name} {share:.0%}" for name, share in shares)
        remarks.append(f"It wins {match.win_rate().mean:.0%} of its games against p0, and chooses {choices}.")
    picture = Image.fromarray(draw_deck(deck))
    picture.thumbnail(_DECK_SIZE)
    return Exhibit(remarks, [pages.picture_uri(np.asarray(picture))])
