"""What a learner sees of the ship and its map. Directions are the ship's own: ahead, and to its right."""

import math

import numpy as np
from numpy.typing import NDArray

from playbench.envs.general.simulator import Floats
from playbench.envs.ptsp.chart import MARGIN, WALL, Chart
from playbench.envs.ptsp.rules import DX, DY, STEPS_LEFT, TOP_SPEED, TURN, VISITED, VX, VY, X, Y
from playbench.kernels import inlined, subkernel, widen

# For each square of a chart and each direction, 1 + the distance from its centre to a wall, or 0 until a ship looks.
Ranges = NDArray[np.uint8]

SIGHT = 100  # pixels
SQUARE = 3  # pixels a side

_DIRECTIONS = round(2 * math.pi / TURN)  # all that a ship can head in, clockwise from the x axis
_RAYS = np.rint(np.radians([0, 30, 75, 135, 180, -135, -75, -30]) / TURN).astype(np.int64)
_RAY_COUNT = len(_RAYS)
_AIMS = ((np.arange(_DIRECTIONS)[:, np.newaxis] + _RAYS) % _DIRECTIONS).astype(np.uint8)  # by heading and ray
_BITS = 20  # of a pixel's fractions
_ANGLES = TURN * np.arange(_DIRECTIONS)
_STRIDES = np.rint(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) * (1 << _BITS)).astype(np.int64)
# The heading by dy and dx, on a grid so fine that no cell's centre is nearer to another. An arctangent takes longer.
_GRID = 32
_CENTRES = (np.arange(2 * _GRID + 1) - _GRID) / _GRID
_HEADINGS = (np.rint(np.arctan2(_CENTRES[:, np.newaxis], _CENTRES) / TURN) % _DIRECTIONS).astype(np.uint8)
# Where each part of an observation begins.
VELOCITY, WALLS, NEAREST, PLACE, HEADING, TIMER, FLAGS = np.cumsum([0, 2, _RAY_COUNT, 3, 2, 2, 1]).tolist()


def blank_ranges(chart: Chart) -> Ranges:
    """Threads may share it: an entry is a single byte, and whoever fills it in finds the same."""
    return np.zeros((len(chart) // SQUARE + 1, chart.shape[1] // SQUARE + 1, _DIRECTIONS), np.uint8)


@subkernel
def _march(chart: Chart, row: int, column: int, direction: int) -> int:
    """How many steps of a pixel lead from a square's centre into a wall."""
    left, top = (2 * column + 1) * SQUARE << _BITS - 1, (2 * row + 1) * SQUARE << _BITS - 1
    run = 0
    while run < SIGHT and not chart[np.uint64(top >> _BITS), np.uint64(left >> _BITS)] & WALL:
        left, top, run = left + _STRIDES[direction, 0], top + _STRIDES[direction, 1], run + 1
    return run


@inlined
def _look(state: Floats, chart: Chart, ranges: Ranges, own: NDArray[np.float32]) -> None:
    row, column = widen(state[Y] + (MARGIN + 0.5)) // SQUARE, widen(state[X] + (MARGIN + 0.5)) // SQUARE
    heading = _HEADINGS[widen(state[DY] * _GRID + (_GRID + 0.5)), widen(state[DX] * _GRID + (_GRID + 0.5))]
    known = ranges[row, column]
    for ray in range(_RAY_COUNT):
        direction = _AIMS[heading, ray]
        found = widen(known[direction])
        if not found:
            found = 1 + _march(chart, row, column, widen(direction))
            known[direction] = found
        own[WALLS + ray] = (SIGHT + 1 - found) * (1 / SIGHT)


@inlined
def sense(state: Floats, chart: Chart, ranges: Ranges, waypoints: Floats, timer: int, own: NDArray[np.float32]) -> None:
    """Fill `own` with a ship's observation."""
    height, width = chart.shape[0] - 2 * MARGIN, chart.shape[1] - 2 * MARGIN
    x, y, dx, dy = state[X], state[Y], state[DX], state[DY]
    own[VELOCITY] = (state[VX] * dx + state[VY] * dy) / TOP_SPEED
    own[VELOCITY + 1] = (state[VY] * dx - state[VX] * dy) / TOP_SPEED
    _look(state, chart, ranges, own)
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
