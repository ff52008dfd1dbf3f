"""What a learning agent sees of the rectangle track. docs/rectangle.md has the layout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.envs.general.simulator import Floats
from playbench.envs.rectangle.shapes import reach
from playbench.envs.rectangle.state import Body
from playbench.kernels import inlined, subkernel
from playbench.levels.rectangle_level import HEIGHT, WIDTH

_BODY, _RAYS, _SHOWN = 11, 24, 5
SIZE = _BODY + _RAYS + 3 * _SHOWN
_SIGHT, _SPEED, _SPIN = 640.0, 600.0, 6.0  # what counts as 1
_ANGLES = np.arange(_RAYS) * 2 * np.pi / _RAYS + 1e-9  # so that no ray is parallel to a wall
# The share of its sight that a ray uses up for each pixel across, and down.
_PER_X, _PER_Y = (1 / (_SIGHT * np.array([np.cos(_ANGLES), np.sin(_ANGLES)]))).astype(np.float32)


@inlined
def sense(body: Body, walls: NDArray[Any], diamonds: Floats, frames: int, row: NDArray[np.float32]) -> None:
    """Fill `row` with numbers from -1 to 1: of the body, of the walls around it, and of the nearest diamonds."""
    for column in range(_BODY, SIZE):
        row[column] = column < _BODY + _RAYS
    across, down = reach(body)
    row[0], row[1] = 2 * body.x / WIDTH - 1, 2 * body.y / HEIGHT - 1
    row[2], row[3], row[6] = body.vx / _SPEED, body.vy / _SPEED, body.spin / _SPIN
    row[4], row[5] = body.cos**2 - body.sin**2, 2 * body.cos * body.sin  # a half turn changes nothing
    row[7], row[8] = across / 50 - 1.1, down / 50 - 1.1
    row[9], row[10] = _list_diamonds(diamonds, body, row[_BODY + _RAYS :]) / len(diamonds), 1 - body.frame / frames
    _cast(walls, body.x, body.y, row[_BODY : _BODY + _RAYS])
    for column in range(SIZE):
        row[column] = min(max(row[column], np.float32(-1)), np.float32(1))


@subkernel
def _list_diamonds(diamonds: Floats, body: Body, places: NDArray[np.float32]) -> int:
    """Write the nearest diamonds into `places`, and return how many are left in all."""
    left = 0
    for index in range(len(diamonds)):
        if body.taken >> index & 1:
            continue
        left += 1
        dx, dy = diamonds[index, 0] - body.x, diamonds[index, 1] - body.y
        rank = 0
        for other in range(len(diamonds)):
            square = (diamonds[other, 0] - body.x) ** 2 + (diamonds[other, 1] - body.y) ** 2
            rank += not body.taken >> other & 1 and (square, other) < (dx**2 + dy**2, index)
        if rank < _SHOWN:
            places[3 * rank], places[3 * rank + 1], places[3 * rank + 2] = 1.0, dx / WIDTH, dy / HEIGHT
    return left


@subkernel
def _cast(walls: NDArray[Any], x: float, y: float, runs: NDArray[np.float32]) -> None:
    """Cut each ray's run short at the walls. The inner loop has no branch, so the processor takes many rays at once."""
    for index in range(len(walls)):
        wall = walls[index]
        left, right = np.float32(wall.left - x), np.float32(wall.right - x)
        top, bottom = np.float32(wall.top - y), np.float32(wall.bottom - y)
        for ray in range(len(runs)):
            near_x, far_x = _in_order(left * _PER_X[ray], right * _PER_X[ray])
            near_y, far_y = _in_order(top * _PER_Y[ray], bottom * _PER_Y[ray])
            enters, leaves = _in_order(_in_order(near_x, near_y)[1], np.float32(0))[1], _in_order(far_x, far_y)[0]
            runs[ray] = enters if (enters <= leaves) & (enters < runs[ray]) else runs[ray]


@inlined
def _in_order(one: np.float32, other: np.float32) -> tuple[np.float32, np.float32]:
    """Quicker than `min` and `max`, which take care of NaN."""
    return one if one < other else other, one if one > other else other
