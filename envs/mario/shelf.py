"""Levels of any sizes, made ready to be played and packed into one array of words."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.envs.mario.batch import start_games
from playbench.envs.mario.observation import chart_levels
from playbench.envs.mario.state import HEADER_WORDS, SPRITE_WORDS, Words
from playbench.kernels import record

Bytes = NDArray[np.uint8]

# A level's parts stand end to end: the live words of its game's start, its cells and its chart.
ENTRY = record(start="i8", cells="i8", chart="i8", end="i8", state_words="i8", timer_ms="i8", label="i8")
ENTRY_WORDS = ENTRY.itemsize // 8


class Shelf(NamedTuple):
    words: Words  # an ENTRY for each level, with places counted from the shelf's start, and then the levels
    size: int  # levels
    state_words: int  # the most that a game on one of them needs


def shelve(
    levels: Sequence[Bytes] | Bytes,
    labels: NDArray[np.integer],
    rules: tuple[int, float | None, int],
    shown: tuple[int, int] | None,
) -> Shelf:
    """Pack levels' symbols for games with this mode, timer and camera's width, and charts of this grid and detail."""
    by_shape = defaultdict(list)
    for index, symbols in enumerate(levels):
        by_shape[symbols.shape].append(index)
    entries = np.zeros(len(levels), ENTRY)
    entries["label"] = labels
    parts = [entries.view(np.uint64)]
    for shape, indices in by_shape.items():
        states, cells = batch = start_games(np.array([levels[index] for index in indices]), *rules)
        headers = batch.headers
        fixed = HEADER_WORDS + headers["change_words"]
        starts = states[:, : (fixed + headers["sprite_count"] * SPRITE_WORDS).max()]
        charts = chart_levels(states, cells, shape, *shown) if shown else states[:, :0]
        blocks = np.hstack([starts, cells.view(np.uint64), charts])
        at = sum(map(len, parts)) + np.arange(len(indices)) * blocks.shape[1]
        for name, part in (("start", starts), ("cells", cells), ("chart", charts)):
            entries[name][indices] = at
            at += part.shape[1]
        entries["end"][indices] = at
        entries["state_words"][indices] = fixed + headers["sprite_room"] * SPRITE_WORDS
        entries["timer_ms"][indices] = headers["time_left_ms"]
        parts.append(blocks.ravel())
    return Shelf(np.concatenate(parts), len(levels), int(entries["state_words"].max()))
