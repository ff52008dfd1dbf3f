"""The levels or decks along a line, at places where the value changes."""

from typing import NamedTuple

import numpy as np

from playbench.envs.mario.codes import CELL
from playbench.envs.mario.drawing import draw_level
from playbench.envs.pictures import Pixels
from playbench.envs.toptrumps.drawing import draw_card
from playbench.levels import Deck, Level
from playbench.levels.grid import RUNWAY, SEGMENT_WIDTH
from playbench.optim.arrays import Floats, Indices
from playbench.suites import DeckProblem, LevelProblem, Problem
from playbench.workflows.walking.lines import Line
from playbench.workflows.walking.result import Walk

MOST_STOPS = 6


class Tour(NamedTuple):
    line: Line
    stops: list[int]  # places on the line
    pictures: list[Pixels]
    changed: list[Indices]  # for each picture, the rows and columns of the tiles that differ from the one before
    caption: str


def tour(walk: Walk) -> Tour | None:
    """Along the straight line, or else the first with most changes. None if the problem has no content."""
    problem = walk.subject.function
    if not isinstance(problem, Problem | LevelProblem | DeckProblem):
        return None
    objectives = len(walk.labels) - (walk.subject.stand_in is not None)
    line = max(
        walk.lines, key=lambda line: (line.variable is None, np.count_nonzero(_jumps(line.values[:, :objectives])))
    )
    jumps = _jumps(line.values[:, :objectives])
    if (changes := np.flatnonzero(jumps)).size:
        # The largest of each stretch, so that they do not crowd.
        stretches = np.array_split(changes, min(len(changes), MOST_STOPS - 1))
        stops = [0, *(int(stretch[jumps[stretch].argmax()]) + 1 for stretch in stretches)]
        where = f"At the line's start, and just after {len(stretches)} of its {len(changes):,} changes of value."
    else:
        stops, where = [0, len(jumps)], "The value never changes along this line. These are its two ends."
    contents = [problem.content(vector) for vector in line.vectors[stops]]
    levels, decks = [it for it in contents if isinstance(it, Level)], [it for it in contents if isinstance(it, Deck)]
    pictures, changed, shown = _levels(levels) if levels else _decks(decks, line.variable)
    return Tour(line, stops, pictures, changed, f"{where} {shown}")


def _jumps(values: Floats) -> Floats:
    """The size of each step, in ranges of its objective."""
    halves = np.nan_to_num(values) / 2
    return np.asarray((np.abs(np.diff(halves, axis=0)) / np.maximum(np.ptp(halves, axis=0), 1e-300)).sum(axis=1))


def _levels(levels: list[Level]) -> tuple[list[Pixels], list[Indices], str]:
    """Cut to the segments that differ."""
    symbols = np.array([level.symbols[:, RUNWAY:-RUNWAY] for level in levels])
    segments = np.flatnonzero((symbols != symbols[0]).any(axis=(0, 1))) // SEGMENT_WIDTH
    first, last = (segments[0], segments[-1]) if segments.size else (0, 0)
    left, right = first * SEGMENT_WIDTH, (last + 1) * SEGMENT_WIDTH
    pictures = [draw_level(level)[:, CELL * (RUNWAY + left) : CELL * (RUNWAY + right)] for level in levels]
    part = symbols[:, :, left:right]
    changed = [np.argwhere(now != before) for now, before in zip(part, [part[0], *part[:-1]], strict=True)]
    cut = f" Only columns {RUNWAY + left} to {RUNWAY + right - 1} are shown." * (part.shape != symbols.shape)
    return pictures, changed, f"Frames mark the tiles that differ from the picture before.{cut}"


def _decks(decks: list[Deck], axis: int | None) -> tuple[list[Pixels], list[Indices], str]:
    unmarked = [np.empty((0, 2), np.intp)] * len(decks)
    if axis is None:
        moved = np.abs(decks[-1].values - decks[0].values).sum(axis=1)
        cards = sorted(np.argsort(-moved, kind="stable")[:2])
        pictures = [np.hstack([draw_card(deck, card) for card in cards]) for deck in decks]
        return pictures, unmarked, "Of the deck, these two cards change most."
    card, category = divmod(axis, len(decks[0].categories))
    pictures = [draw_card(deck, card, highlight=[category]) for deck in decks]
    return pictures, unmarked, "Only the marked value of this card changes."
