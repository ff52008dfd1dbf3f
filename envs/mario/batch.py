"""Games on levels of one size, started together."""

import math
import numbers
from typing import NamedTuple

import numpy as np

from playbench.devices import CPU, Array, Device
from playbench.envs.mario.codes import CELL, SCREEN, Mode
from playbench.envs.mario.stage import stage_levels
from playbench.envs.mario.state import HEADER, HEADER_WORDS, LEVEL_CELL, MAX_SPRITES, SPRITE_WORDS, Records, Words
from playbench.envs.mario.tick import step_games
from playbench.errors import InputError, LimitError, whole_number

MAX_TIMER = 100_000  # seconds
MAX_CAMERA_WIDTH = 4096  # pixels
_EVENTS_A_SPRITE, _EVENTS_OF_PLAYER = 8, 64


class Batch(NamedTuple):
    """Games as the kernels take them, one a row."""

    states: Words
    cells: Records

    @property
    def headers(self) -> Records:
        return self.states[:, :HEADER_WORDS].view(HEADER)[:, 0]


def default_timer(width: int) -> int:
    """Seconds for a level of so many columns: 30, and more from 200 columns on. Walking takes two thirds of it."""
    return max(30, math.ceil(width * 3 / 20))


def check_settings(mode: int, timer: float | None, camera_width: int) -> None:
    whole_number("mode", mode, Mode.SMALL.value, Mode.FIRE.value)
    if timer is not None and (not isinstance(timer, numbers.Real) or not -math.inf < timer <= MAX_TIMER):
        raise InputError(f"timer must be at most {MAX_TIMER:,} seconds, or 0 for no limit, not {timer!r}")
    whole_number("camera_width", camera_width, CELL, MAX_CAMERA_WIDTH)


def start_games(
    levels: Array,
    mode: int = 0,
    timer: float | None = None,
    camera_width: int = SCREEN,
    *,
    events: bool = False,
    device: Device = CPU,
) -> Batch:
    """Start a game on each of (n, height, width) levels, and play its opening tick. See `Game` for the arguments."""
    count, height, width = levels.shape
    check_settings(mode, timer, camera_width)
    timer = default_timer(width) if timer is None else timer
    headers = device.zeros(count, HEADER)
    headers["mode"], headers["camera_width"] = int(mode), int(camera_width)
    headers["time_left_ms"] = max(round(1000 * timer), 1) if timer > 0 else 0
    cells = device.empty((count, height * width), LEVEL_CELL)
    device.run(stage_levels, count, device.contiguous(levels, np.uint8), cells, headers)

    room = headers["sprite_room"]
    words = HEADER_WORDS + headers["change_words"] + room * SPRITE_WORDS
    if events:
        words += room * _EVENTS_A_SPRITE + _EVENTS_OF_PLAYER
    states = device.zeros((count, int(words.max()) if count else HEADER_WORDS), np.uint64)
    states[:, :HEADER_WORDS] = headers.view(np.uint64).reshape(count, HEADER_WORDS)
    if np.count_nonzero(device.get(device.run(step_games, count, states, cells, 0))):
        raise too_many_sprites()
    return Batch(states, cells)


def too_many_sprites() -> LimitError:
    return LimitError(f"the level has more than {MAX_SPRITES:,} sprites alive at once, which is the engine's limit")
