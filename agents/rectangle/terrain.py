"""Path finding over a level: how far the body's centre is from each diamond, by the walls alone.

The paths are hopeful, as they know nothing of speed or tilt. What looks impossible is dear rather than forbidden.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.agents.frontier import index_of, key_of, push, replace_least
from playbench.envs.general.simulator import Floats, Numbers, Simulator
from playbench.envs.rectangle import Rectangle
from playbench.envs.rectangle.state import THINNEST
from playbench.errors import InputError
from playbench.kernels import inlined, kernel, subkernel, widen
from playbench.levels.rectangle_level import HEIGHT, WIDTH

CELL = 8  # pixels
ROWS, COLUMNS = HEIGHT // CELL, WIDTH // CELL
STANDING = 9  # cells from the centre of a flat body up to that of a tall one
_LEAPING = 13
_HALF_TALL, _HALF_DIAMOND = 96.0, 28.0
# The cost of a pixel.
_CLIMB, _LEAP, _FLY, _GLIDE, _FALL, _THROUGH_WALL = 2.0, 12.0, 40.0, 1.6, 0.8, 300.0


def rectangle_of(simulator: Simulator) -> Rectangle:
    if not isinstance(simulator, Rectangle):
        raise InputError(f"this agent plays only the rectangle, and not {simulator.name}")
    return simulator


class Terrain:
    """Its arrays are ready when `survey` has run out.

    Attributes:
        heights: For each cell, the free cells from it down to the ground. 0 where the centre cannot be.
        fields: For each diamond and cell, the cost of the path in pixels.
        ways: For each diamond and cell, the next cell of that path; at its end, the same cell.
        between: The cost from each diamond to each other.
    """

    def __init__(self, game: Rectangle) -> None:
        self._game, count = game, len(game.diamonds)
        self.heights = np.empty(ROWS * COLUMNS, np.int64)
        self.fields, self.ways = np.empty((count, ROWS * COLUMNS)), np.empty((count, ROWS * COLUMNS), np.int64)
        self.between = np.empty((count, count))

    def survey(self) -> Iterator[None]:
        """It pauses after each diamond, so that the work can be spread over moves."""
        walls, heap, shores = self._game.walls, np.empty(9 * ROWS * COLUMNS, np.int64), []
        _find_heights(walls, self.heights)
        for (x, y), field, way in zip(self._game.diamonds, self.fields, self.ways, strict=True):
            _find_shore(walls, self.heights, x, y, field)
            shore = np.flatnonzero(field < np.inf)
            shores.append((shore, field[shore]))
            _flood(self.heights, field, way, heap)
            yield
        for row, (shore, costs) in zip(self.between, shores, strict=True):
            row[:] = (self.fields[:, shore] + 2 * costs).min(axis=1)

    def cell_of(self, diamond: int, x: float, y: float) -> int:
        return _cell_of(self.fields[diamond], x, y)

    def path(self, diamond: int, x: float, y: float) -> list[int]:
        way, cells = self.ways[diamond], [self.cell_of(diamond, x, y)]
        while (cell := way.item(cells[-1])) != cells[-1]:
            cells.append(cell)
        return cells


@inlined
def centre_of(cell: int) -> tuple[float, float]:
    return (cell % COLUMNS + 0.5) * CELL, (cell // COLUMNS + 0.5) * CELL


@inlined
def entry(field: Floats, x: float, y: float) -> tuple[int, float]:
    """The best of the four cells around a point, and the cost by way of it."""
    first, best, least = widen(y / CELL - 0.5) * COLUMNS + widen(x / CELL - 0.5), 0, math.inf
    for cell in (first, first + 1, first + COLUMNS, first + COLUMNS + 1):
        cell_x, cell_y = centre_of(cell)
        cost = field[cell] + abs(cell_x - x) + _FALL * abs(cell_y - y)
        if cost < least:
            best, least = cell, cost
    return best, least


@kernel
def _cell_of(field: Floats, x: float, y: float) -> int:
    return entry(field, x, y)[0]


@kernel
def _find_heights(walls: NDArray[Any], heights: Numbers) -> None:
    heights[:] = 1
    room = THINNEST / 2
    for wall in walls:
        for row in range(_first_after(wall.top - room, ROWS), _first_after(wall.bottom + room, ROWS)):
            for column in range(_first_after(wall.left - room, COLUMNS), _first_after(wall.right + room, COLUMNS)):
                heights[row * COLUMNS + column] = 0
    for cell in range((ROWS - 1) * COLUMNS - 1, -1, -1):
        heights[cell] *= 1 + heights[cell + COLUMNS]


@inlined
def _first_after(edge: float, cells: int) -> int:
    return min(max(math.ceil(edge / CELL - 0.5), 0), cells)


@kernel
def _find_shore(walls: NDArray[Any], heights: Numbers, x: float, y: float, field: Floats) -> None:
    """Give a small cost to the cells from which some shape touches a diamond, and an infinite one to the others."""
    near = THINNEST / 2 + _HALF_DIAMOND
    for cell in range(len(field)):
        cell_x, cell_y = centre_of(cell)
        across, up = abs(x - cell_x), cell_y - y
        tallest = min(THINNEST / 2 + (heights[cell] - 0.5) * CELL, _HALF_TALL)
        upright = across <= near and abs(up) <= tallest + _HALF_DIAMOND
        flat = across <= _HALF_TALL and abs(up) <= near
        reaches = heights[cell] and (upright or flat) and _in_sight(walls, cell_x, cell_y, x, y)
        field[cell] = 0.5 * across + 0.2 * abs(up) if reaches else math.inf
    field[widen(y / CELL) * COLUMNS + widen(x / CELL)] = 0.0


@subkernel
def _in_sight(walls: NDArray[Any], x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether no wall lies between a point and the rim of a diamond."""
    length = math.hypot(to_x - x, to_y - y)
    for step in range(1, widen((length - _HALF_DIAMOND) / CELL) + 1):
        at_x, at_y = x + (to_x - x) * step * CELL / length, y + (to_y - y) * step * CELL / length
        for wall in walls:
            if wall.left < at_x < wall.right and wall.top < at_y < wall.bottom:
                return False
    return True


@kernel
def _flood(heights: Numbers, field: Floats, way: Numbers, heap: Numbers) -> None:
    """Dijkstra's algorithm, backwards from the cells that have a cost."""
    size = 0
    for cell in range(len(field)):
        way[cell] = cell
        if field[cell] < math.inf:
            push(heap, size, key_of(widen(field[cell]), cell))
            size += 1
    while size:
        key, size = heap[0], size - 1
        replace_least(heap, size, heap[size])
        cell = index_of(key)
        if key != key_of(widen(field[cell]), cell):
            continue
        for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1)):
            before = cell - dy * COLUMNS - dx
            if 4 <= before % COLUMNS < COLUMNS - 4 and 4 <= before // COLUMNS < ROWS - 4:
                cost = field[cell] + CELL * _toll(heights[before], heights[cell], dx, dy)
                if cost < field[before] - 1:
                    field[before], way[before] = cost, cell
                    push(heap, size, key_of(widen(cost), before))
                    size += 1


@inlined
def _toll(height: int, next_height: int, dx: int, dy: int) -> float:
    if height == 0 or next_height == 0:
        return _THROUGH_WALL
    if dy < 0:
        return _CLIMB if next_height <= STANDING else _LEAP if next_height <= _LEAPING else _FLY
    if dy > 0:
        return 1.3 if dx else _FALL
    return 1.0 if height <= STANDING else _GLIDE
