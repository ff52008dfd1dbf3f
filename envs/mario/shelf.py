"""Levels of any sizes, made ready to be played and packed into one array of words."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.devices import Array, Device
from playbench.envs.mario.batch import start_games
from playbench.envs.mario.observation import chart_levels
from playbench.envs.mario.state import HEADER_WORDS, SPRITE_WORDS
from playbench.kernels import record

Bytes = NDArray[np.uint8]

# A level's parts stand end to end: the live words of its game's start, its cells and its chart.
ENTRY = record(start="i8", cells="i8", chart="i8", end="i8", state_words="i8", timer_ms="i8", label="i8")
ENTRY_WORDS = ENTRY.itemsize // 8


class Shelf(NamedTuple):
    words: Array  # an ENTRY for each level, with places counted from the shelf's start, and then the levels
    size: int  # levels
    state_words: int  # the most that a game on one of them needs


def shelve(
    levels: list[Bytes] | Array,
    labels: NDArray[np.integer],
    rules: tuple[int, float | None, int],
    shown: tuple[int, int] | None,
    device: Device,
) -> Shelf:
    """Pack levels' symbols for games with this mode, timer and camera's width, and charts of this grid and detail."""
    entries = np.zeros(len(levels), ENTRY)
    entries["label"] = labels
    end, blocks = len(levels) * ENTRY_WORDS, []
    for indices, group in _by_shape(levels):
        states, cells = batch = start_games(group, *rules, device=device)
        headers = device.get(batch.headers)
        fixed = HEADER_WORDS + headers["change_words"]
        parts = {
            "start": states[:, : int((fixed + headers["sprite_count"] * SPRITE_WORDS).max())],
            "cells": cells.view(np.uint64),
            "chart": chart_levels(states, cells, group.shape[1:], *shown, device) if shown else states[:, :0],
        }
        offsets = np.cumsum([0, *(part.shape[1] for part in parts.values())]).tolist()
        for name, offset in zip([*parts, "end"], offsets, strict=True):
            entries[name][indices] = end + offset + np.arange(len(group)) * offsets[-1]
        entries["state_words"][indices] = fixed + headers["sprite_room"] * SPRITE_WORDS
        entries["timer_ms"][indices] = headers["time_left_ms"]
        blocks.append((slice(end, end := end + len(group) * offsets[-1]), offsets, parts.values()))
    words = device.empty(end, np.uint64)
    words[: len(levels) * ENTRY_WORDS] = device.put(entries.view(np.uint64))
    for place, offsets, block in blocks:
        for offset, part in zip(offsets, block, strict=False):
            words[place].reshape(-1, offsets[-1])[:, offset : offset + part.shape[1]] = part
    return Shelf(words, len(levels), int(entries["state_words"].max()))


def _by_shape(levels: list[Bytes] | Array) -> list[tuple[list[int] | slice, Array]]:
    if not isinstance(levels, list):
        return [(slice(None), levels)]
    groups = defaultdict(list)
    for index, symbols in enumerate(levels):
        groups[symbols.shape].append(index)
    return [(indices, np.array([levels[index] for index in indices])) for indices in groups.values()]
