"""Which way the exit lies from each cell, by a rough idea of a jump that knows neither speed nor enemies."""

import math

import numpy as np
from numpy.typing import NDArray

from playbench.devices import Array, Device
from playbench.envs.mario.blocks import FALLING, SOLID, STOPS, tile_at
from playbench.envs.mario.codes import CELL, Mode, Tile
from playbench.envs.mario.state import HALF_WIDTH, World, cell
from playbench.kernels import inlined, subkernel, widen

# By column, row and phase: twice the moves to the exit, and 1 more if they set out to the right.
Bearings = NDArray[np.int32]

# A jump is a move to a neighbouring cell in each phase: the first may rise, the next may stay level, the last falls.
_RISING_PHASES, _FALLING_PHASE = 4, 7
PHASES = _FALLING_PHASE + 1
SKY = 5  # rows above the level through which a jump may pass
_NO_WAY = 1 << 20
_MOST_ROWS = 512  # a power of two, as the queue is quicker to decode so


def blank_bearings(workers: int, width: int, height: int, device: Device) -> tuple[Array, Array]:
    """Each worker's room for `find_bearings`: the bearings by column, row and phase, and a queue."""
    bearings = device.empty((workers, width, SKY + height, PHASES), np.int32)
    return bearings, device.empty((workers, width * (SKY + height) * PHASES), np.int32)


@subkernel
def find_bearings(world: World, bearings: Bearings, queue: NDArray[np.int32]) -> None:
    """Search breadth first, backwards from the exit. Where no way is found, the way is to the right."""
    game = world.game
    count = 0
    for column in range(game.width):
        for row in range(SKY + game.height):
            for phase in range(PHASES):
                bearings[column, row, phase] = 2 * (_NO_WAY + game.width - column) + 1
                if column == game.exit_column and is_open(world, column, row - SKY):
                    bearings[column, row, phase] = 1
                    queue[count] = (column * _MOST_ROWS + row) * PHASES + phase
                    count += 1
    for head in range(len(queue)):
        if head == count:
            return
        place, phase = queue[head] // PHASES, queue[head] % PHASES
        column, row = place // _MOST_ROWS, place % _MOST_ROWS
        moves, onward = bearings[column, row, phase] >> 1, bearings[column, row, phase] & 1
        standing = has_floor(world, column, row - SKY)
        if (phase == 0) != standing:
            continue
        for way in (1, 0, -1):
            for drop in (0, 1, -1):
                from_column, from_row = column - way, row - drop
                if not (0 <= from_column < game.width and 0 <= from_row < SKY + game.height):
                    continue
                if not _can_move(world, from_column, from_row - SKY, way, drop):
                    continue
                first, last = (0, _FALLING_PHASE) if standing else (phase - 1, phase - 1)
                if drop > 0 and phase == _FALLING_PHASE:
                    first, last = 0, _FALLING_PHASE
                elif drop > 0 and not standing:
                    continue
                if drop <= 0:
                    last = min(last, (_RISING_PHASES if drop < 0 else _FALLING_PHASE) - 1)
                for earlier in range(first, last + 1):
                    if bearings[from_column, from_row, earlier] >> 1 > _NO_WAY:
                        bearings[from_column, from_row, earlier] = 2 * (moves + 1) + (max(way, 0) if way else onward)
                        queue[count] = (from_column * _MOST_ROWS + from_row) * PHASES + earlier
                        count += 1


@inlined
def has_floor(world: World, column: int, row: int) -> bool:
    return bool(STOPS[tile_at(world, column, row + 1)] & FALLING)


@inlined
def is_open(world: World, column: int, row: int) -> bool:
    return not STOPS[tile_at(world, column, row)] & SOLID


@inlined
def _can_move(world: World, column: int, row: int, way: int, drop: int) -> bool:
    if not is_open(world, column, row):
        return False
    if drop == 0:
        overhead = tile_at(world, column + way, row - 1)
        return world.game.mode == Mode.SMALL or overhead == Tile.BRICK or not STOPS[overhead] & SOLID
    if drop < 0:
        return is_open(world, column, row - 1)
    return not has_floor(world, column, row) or (
        is_open(world, column + way, row) and not has_floor(world, column + way, row)
    )


@subkernel
def footing(world: World) -> tuple[int, int]:
    """The column and row of the cell in which the player stands, also with only a heel on its floor."""
    player = world.game.player
    column, row = cell(player.x), min(widen(math.floor(player.y / CELL)), world.game.height - 1)
    if player.grounded and not has_floor(world, column, row):
        behind = cell(player.x - HALF_WIDTH)
        column = behind if has_floor(world, behind, row) else cell(player.x + HALF_WIDTH)
    return min(column, world.game.width - 1), max(row, -SKY)


@subkernel
def headway(world: World, bearings: Bearings) -> tuple[float, int]:
    """The pixels from the player to the exit as a negative number, and the way to go."""
    column, row = footing(world)
    bearing = bearings[column, SKY + row, 0 if world.game.player.grounded else _FALLING_PHASE]
    moves, way = bearing >> 1, 1 if bearing & 1 else -1
    return float(way * (world.game.player.x - CELL * (column + 0.5)) - CELL * moves), way
