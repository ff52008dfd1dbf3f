"""What a learner sees of the ship and its map. Directions are the ship's own: ahead, and to its right."""

import math

import numpy as np
from numpy.typing import NDArray

from playbench.envs.general.simulator import Floats
from playbench.envs.ptsp.chart import MARGIN, WALL, Chart
from playbench.envs.ptsp.rules import DX, DY, STEPS_LEFT, TOP_SPEED, VISITED, VX, VY, X, Y
from playbench.kernels import inlined, widen

SIGHT = 100  # pixels

_RAYS = np.radians([0, 30, 75, 135, 180, -135, -75, -30])
_TURNS = np.column_stack([np.cos(_RAYS), np.sin(_RAYS)])
_RAY_COUNT = len(_RAYS)
_ACROSS, _DOWN, _RUN = range(3)  # of a ray
RAYS_SHAPE = _RAY_COUNT, 3
_BITS = 20  # of a pixel's fractions
_UNIT = 1 << _BITS
# Where each part of an observation begins.
VELOCITY, WALLS, NEAREST, PLACE, HEADING, TIMER, FLAGS = np.cumsum([0, 2, _RAY_COUNT, 3, 2, 2, 1]).tolist()


def clearances(chart: Chart) -> NDArray[np.uint8]:
    """How far a ray may go from anywhere in each cell without passing a wall. It is 0 in walls alone."""
    from scipy.ndimage import distance_transform_edt  # slow to import

    free = chart & WALL == 0
    return np.where(free, np.clip(distance_transform_edt(free) - 0.5, 1, SIGHT), 0).astype(np.uint8)


@inlined
def _cast(clear: NDArray[np.uint8], x: float, y: float, dx: float, dy: float, rays: NDArray[np.int64]) -> None:
    """All rays advance in turn, and in whole numbers, so that the processor overlaps their waits for memory."""
    for ray in range(_RAY_COUNT):
        cos, sin = _TURNS[ray, 0], _TURNS[ray, 1]
        rays[ray, _ACROSS], rays[ray, _DOWN] = (dx * cos - dy * sin) * _UNIT, (dx * sin + dy * cos) * _UNIT
        rays[ray, _RUN] = 0
    left, top, moved = widen((x + MARGIN + 0.5) * _UNIT), widen((y + MARGIN + 0.5) * _UNIT), 1
    while moved:
        moved = 0
        for ray in range(_RAY_COUNT):
            run = rays[ray, _RUN]
            row, column = (top + run * rays[ray, _DOWN]) >> _BITS, (left + run * rays[ray, _ACROSS]) >> _BITS
            stride = min(widen(clear[np.uint64(row), np.uint64(column)]), SIGHT - run)
            rays[ray, _RUN] = run + stride
            moved |= stride


@inlined
def sense(
    state: Floats,
    clear: NDArray[np.uint8],
    waypoints: Floats,
    timer: int,
    rays: NDArray[np.int64],
    own: NDArray[np.float32],
) -> None:
    """Fill `own` with a ship's observation. `rays` is scratch."""
    height, width = clear.shape[0] - 2 * MARGIN, clear.shape[1] - 2 * MARGIN
    x, y, dx, dy = state[X], state[Y], state[DX], state[DY]
    own[VELOCITY] = (state[VX] * dx + state[VY] * dy) / TOP_SPEED
    own[VELOCITY + 1] = (state[VY] * dx - state[VX] * dy) / TOP_SPEED
    _cast(clear, x, y, dx, dy, rays)
    for ray in range(_RAY_COUNT):
        own[WALLS + ray] = (SIGHT - rays[ray, _RUN]) * (1 / SIGHT)
    across, down, least = 0.0, 0.0, math.inf
    for index in range(len(waypoints)):
        visited = widen(state[VISITED]) >> index & 1
        own[FLAGS + index] = visited
        square = (waypoints[index, 0] - x) ** 2 + (waypoints[index, 1] - y) ** 2
        if not visited and square < least:
            across, down, least = waypoints[index, 0] - x, waypoints[index, 1] - y, square
    distance = math.sqrt(least)
    own[NEAREST], own[NEAREST + 1] = (across * dx + down * dy) / distance, (down * dx - across * dy) / distance
    own[NEAREST + 2] = SIGHT / (SIGHT + distance)
    own[PLACE], own[PLACE + 1] = (2 * x + 1) / width - 1, (2 * y + 1) / height - 1
    own[HEADING], own[HEADING + 1], own[TIMER] = dx, dy, state[STEPS_LEFT] / timer
