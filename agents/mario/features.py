"""What the agent "ppo" takes in: yes-or-no answers about the default observation, the same in training and in play."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from playbench.envs.mario.observation import SIZE, Bytes
from playbench.envs.mario.senses import PLAYER_STATE
from playbench.kernels import inlined, kernel

Floats = NDArray[np.float32]

GRID, DETAIL, ACTIONS, FRAME_SKIP = "merged", 1, "simple", 2

_SOLID, _PLATFORM, _CANNON, _STOMPABLE, _SPIKED = (17, 19, 22, 24, 34), 59, 19, 2, 8  # the grid's values
# Columns and rows counted from the player's cell, and the values looked for there. Platforms bear only from above.
_WINDOWS = (
    (range(-3, 8), range(-6, 1), _SOLID),
    (range(-3, 8), range(1, 8), (*_SOLID, _PLATFORM)),
    (range(-3, 8), range(-4, 6), (_STOMPABLE, _SPIKED)),
    (range(-1, 7), range(-2, 6), (_SPIKED,)),
    (range(1, 6), range(1), (_CANNON,)),
)
# Neither the clock nor the completion is among these, so a level's length makes no difference.
_THRESHOLDS: dict[str, Iterable[float]] = {
    "x_in_cell": np.arange(1, 8) / 8,
    "y_in_cell": np.arange(1, 6) / 6,
    "xa": np.arange(-7, 9) / 10 + 0.03,
    "ya": np.arange(-4, 7) / 8 + 0.03,
    "jump_counter": np.arange(0, 8, 2) / 8,
    "invulnerable": [0.1, 0.5],
    **{flag: [0] for flag in ("grounded", "may_jump", "large", "fire", "paused", "facing")},
}

_LOOKS = [
    ((SIZE // 2 + column) * SIZE + SIZE // 2 + row, sum(1 << value for value in values))
    for columns, rows, values in _WINDOWS
    for column in columns
    for row in rows
]
_CELLS, _VALUE_BITS = np.array(_LOOKS, np.uint64).T.copy()
_FIELDS = np.array([PLAYER_STATE.index(name) for name, steps in _THRESHOLDS.items() for _ in steps], np.uint64)
_STEPS = np.array([step for steps in _THRESHOLDS.values() for step in steps], np.float32)
FEATURES = len(_CELLS) + len(_FIELDS)


@inlined
def extract(grid: Bytes, player: Floats, out: Floats) -> None:
    """Fill `out` with FEATURES zeros and ones. The grid is flattened."""
    for index in range(len(_CELLS)):
        out[index] = np.int32(_VALUE_BITS[index] >> np.uint64(grid[_CELLS[index]]) & np.uint64(1))
    for index in range(len(_FIELDS)):
        out[len(_CELLS) + index] = player[_FIELDS[index]] > _STEPS[index]


@kernel
def extract_many(grids: Bytes, players: Floats, out: Floats) -> None:
    for index in range(len(out)):
        extract(grids[index], players[index], out[index])
