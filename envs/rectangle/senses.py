"""What a learning agent sees of the rectangle track. It has the same shape on every level."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.envs.general.simulator import Floats, States
from playbench.envs.rectangle.game import Rectangle
from playbench.envs.rectangle.shapes import reach
from playbench.envs.rectangle.state import Body
from playbench.kernels import kernel, subkernel
from playbench.levels.rectangle_level import HEIGHT, WIDTH
from playbench.sharing import share

_BODY, _RAYS, _SHOWN = 11, 24, 5
SIZE = _BODY + _RAYS + 3 * _SHOWN
_SIGHT, _SPEED, _SPIN = 640.0, 600.0, 6.0  # what counts as 1
_DIRECTIONS = np.array([(math.cos(angle), math.sin(angle)) for angle in np.arange(_RAYS) * math.tau / _RAYS + 1e-9])


def observe(game: Rectangle, states: States) -> NDArray[np.float32]:
    """A row of 50 numbers from -1 to 1 for each copy.

    - 11 of the body: x, y, vx, vy, the cosine and sine of twice its angle (a half turn changes nothing), its spin,
      how far it reaches across and down, the share of diamonds left, and the share of time left.
    - 24 distances from its centre to a wall, clockwise from the right.
    - For the 5 nearest diamonds that are left: 1, and the way to it in x and y. Zeros where there are fewer.
    """
    seen: NDArray[np.float32] = game.device.zeros((len(states), SIZE), np.float32)
    game.device.run(_observe, len(states), game.walls, game.diamonds, game.frames, states, seen)
    return seen


@kernel
def _observe(walls: NDArray[Any], diamonds: Floats, frames: int, bodies: States, seen: NDArray[np.float32]) -> None:
    for index in share(0, len(bodies)):
        body, row = bodies[index], seen[index]
        across, down = reach(body)
        row[0], row[1] = 2 * body.x / WIDTH - 1, 2 * body.y / HEIGHT - 1
        row[2], row[3], row[6] = body.vx / _SPEED, body.vy / _SPEED, body.spin / _SPIN
        row[4], row[5] = body.cos**2 - body.sin**2, 2 * body.cos * body.sin
        row[7], row[8] = across / 50 - 1.1, down / 50 - 1.1
        row[9], row[10] = _list_diamonds(diamonds, body, row[_BODY + _RAYS :]) / len(diamonds), 1 - body.frame / frames
        for ray in range(_RAYS):
            row[_BODY + ray] = _distance(walls, body.x, body.y, _DIRECTIONS[ray, 0], _DIRECTIONS[ray, 1]) / _SIGHT
        for column in range(SIZE):
            row[column] = min(max(row[column], -1.0), 1.0)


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
def _distance(walls: NDArray[Any], x: float, y: float, dx: float, dy: float) -> float:
    nearest, per_x, per_y = _SIGHT, 1 / dx, 1 / dy
    for index in range(len(walls)):
        wall = walls[index]
        left, right = (wall.left - x) * per_x, (wall.right - x) * per_x
        top, bottom = (wall.top - y) * per_y, (wall.bottom - y) * per_y
        enters, leaves = max(min(left, right), min(top, bottom), 0.0), min(max(left, right), max(top, bottom))
        if enters <= leaves:
            nearest = min(nearest, enters)
    return nearest
