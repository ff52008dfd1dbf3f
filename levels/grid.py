"""The generators' grid of 14 rows and 13 tiles, and its conversion to and from playable levels.

A grid marks a pipe by its top left tile and a cannon by its head (Volz, section 4.3.3.2). docs/levels.md has the rules.
"""

import functools
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playbench.devices import CPU, Array, Device
from playbench.errors import InputError
from playbench.kernels import inlined, kernel, subkernel, widen
from playbench.sharing import share

Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]

SYMBOLS = "Xx-qQotpbgkrs"
HEIGHT = 14
SEGMENT_WIDTH = 28
RUNWAY = 15  # columns of bare floor before and after the grid
_START_COLUMN = 2
_EXIT_FROM_END = RUNWAY - 1


class GridTile(IntEnum):
    STONE = 0
    BRICK = 1
    EMPTY = 2
    COIN_BLOCK = 3
    POWER_BLOCK = 4
    COIN = 5
    PIPE = 6
    PLANT_PIPE = 7
    CANNON = 8
    GOOMBA = 9
    GREEN_KOOPA = 10
    RED_KOOPA = 11
    SPINY = 12


def codes(text: str) -> Bytes:
    return np.frombuffer(text.encode(), np.uint8)


def _tile_table(symbols_by_tile: list[str]) -> Bytes:
    table = np.full(256, GridTile.EMPTY, np.uint8)
    for tile, symbols in enumerate(symbols_by_tile):
        table[codes(symbols)] = tile
    return table


_TILE_OF_LEVEL_SYMBOL = _tile_table(["X#D%", "SL", "", "CQ!", "U?@", "o", "<", "", "", "gGE", "kK", "rR", "yY"])
_LEVEL_SYMBOL = codes("XS-!@o<<Bgkry")
_WINGED_LEVEL_SYMBOL = codes("XS-!@o<<BGKRY")
_IS_GROWN = np.isin(np.arange(256), codes("<>[]tTBb*"))  # parts of pipes and cannons
_IS_PLAIN_PIPE = np.isin(np.arange(256), codes("tT"))
_AIR, _GROUND, _START, _EXIT, _CANNON, _CANNON_HEAD, _CANNON_BASE = b"-XMF*Bb"
_TOP_LEFT, _TOP_RIGHT, _SHAFT_LEFT, _SHAFT_RIGHT, _PLANT_LEFT, _PLANT_RIGHT = b"<>[]Tt"


def checked(grid: ArrayLike) -> Bytes:
    """A copy of `grid` as bytes, if it is a grid."""
    try:
        tiles = np.asarray(grid)
    except ValueError:
        raise InputError("a grid's rows must all have the same length") from None
    if tiles.ndim != 2 or tiles.shape[0] != HEIGHT or tiles.shape[1] == 0:
        raise InputError(f"a grid has {HEIGHT} rows and at least one column, but this one's shape is {tiles.shape}")
    if tiles.dtype.kind not in "iu" or tiles.min() < 0 or tiles.max() >= len(SYMBOLS):
        raise InputError(f"a grid holds whole tile numbers from 0 to {len(SYMBOLS) - 1}")
    return tiles.astype(np.uint8, order="C")


def between_runways(height: int, width: int) -> Bytes:
    """A level that is empty for `width` columns between two runways, with the start and the exit."""
    level = np.full((height, width + 2 * RUNWAY), _AIR, np.uint8)
    level[-1, :RUNWAY] = level[-1, -RUNWAY:] = _GROUND
    level[0, _START_COLUMN], level[-2, -_EXIT_FROM_END] = _START, _EXIT
    return level


def playable(grids: Array, device: Device = CPU) -> Array:
    """(n, 14, width) tile numbers -> (n, 14, width + 30) symbols of the Mario AI Framework."""
    blank = between_runways(HEIGHT, grids.shape[2])
    levels = device.empty((len(grids), *blank.shape), np.uint8)
    levels[:] = device.put(blank)
    device.run(_build_levels, len(grids), device.contiguous(grids, np.uint8), levels)
    return levels


def from_level(symbols: Bytes) -> Bytes:
    """The grid that comes nearest to a level in the framework's symbols."""
    return np.asarray(nearest_grids(in_grid_rows(without_runways(symbols))[np.newaxis])[0])


def nearest_grids(levels: Array, device: Device = CPU) -> Array:
    """`from_level` for (n, 14, width) levels that have no runways."""
    count, _, width = levels.shape
    grids = device.empty((count, HEIGHT, width), np.uint8)
    regrown = device.zeros((count, HEIGHT, width + 2 * RUNWAY), np.uint8)
    device.run(_read_levels, count, device.contiguous(levels, np.uint8), grids, regrown)
    return grids


def without_runways(symbols: Bytes) -> Bytes:
    """A level's middle if it has runways, and else all of it."""
    height, width = symbols.shape
    if width <= 2 * RUNWAY:
        return symbols
    return symbols[:, RUNWAY:-RUNWAY] if _ends(symbols) == _runways(height) else symbols


def _ends(symbols: Bytes) -> bytes:
    # A pipe may reach into the column before the exit.
    return symbols[:, :RUNWAY].tobytes() + symbols[:, -_EXIT_FROM_END:].tobytes()


@functools.cache
def _runways(height: int) -> bytes:
    return _ends(between_runways(height, 1))


def in_grid_rows(symbols: Bytes) -> Bytes:
    """A level in 14 rows: less its repeated floor rows and then its top, or with more sky."""
    while len(symbols) > HEIGHT and np.array_equal(*_TILE_OF_LEVEL_SYMBOL[symbols[-2:]]):
        symbols = symbols[:-1]
    sky = np.full((max(HEIGHT - len(symbols), 0), symbols.shape[1]), _AIR, np.uint8)
    return np.vstack([sky, symbols[-HEIGHT:]])


def spelled_out(symbols: Bytes) -> Bytes:
    """A level with <>[] and Bb in place of t, T and *. T stays where it holds a plant."""
    pipe = _IS_PLAIN_PIPE[symbols]
    parts = codes("><][")[2 * _below(pipe) + _left_of_pair(pipe)]
    parts[:, :-1][(symbols[:, :-1] == _PLANT_LEFT) & (parts[:, :-1] == _TOP_LEFT) & pipe[:, 1:]] = _PLANT_LEFT
    spelled = np.where(pipe, parts, symbols)
    cannon = symbols == _CANNON
    spelled[cannon] = np.where(_below(cannon), _CANNON_BASE, _CANNON_HEAD)[cannon]
    return spelled


def _left_of_pair(mask: Mask) -> Mask:
    """Cells side by side pair up from the left."""
    columns = np.arange(mask.shape[-1])
    latest_other = np.maximum.accumulate(np.where(mask, -1, columns), axis=-1)
    return np.asarray(mask & ((columns - latest_other) % 2 == 1))


def _below(mask: Mask) -> Mask:
    below = np.zeros_like(mask)
    below[..., 1:, :] = mask[..., :-1, :]
    return below


@inlined
def is_cannon_head(symbols: Bytes, row: int, column: int) -> bool:
    symbol = symbols[row, column]
    return bool(symbol == _CANNON_HEAD or (symbol == _CANNON and (row == 0 or symbols[row - 1, column] != _CANNON)))


@inlined
def opens_plain_pipe(symbols: Bytes, row: int, column: int, left_opens: bool) -> bool:
    """Whether this is the top left cell of a pipe written with t or T. Cells side by side pair up from the left."""
    covered = row > 0 and _IS_PLAIN_PIPE[symbols[row - 1, column]]
    return bool(_IS_PLAIN_PIPE[symbols[row, column]] and not covered and not left_opens)


@kernel
def _read_levels(levels: Bytes, grids: Bytes, regrown: Bytes) -> None:
    for index in share(0, len(levels)):
        symbols, grid = levels[index], grids[index]
        for row in range(HEIGHT):
            opens = False
            for column in range(grid.shape[1]):
                opens = opens_plain_pipe(symbols, row, column, opens)
                grid[row, column] = _nearest_tile(symbols, row, column, opens)
        _place_terrain(grid, regrown[index])
        for row in range(HEIGHT):
            for column in range(grid.shape[1]):
                if _IS_GROWN[symbols[row, column]] and not _IS_GROWN[regrown[index, row, RUNWAY + column]]:
                    grid[row, column] = GridTile.STONE


@inlined
def _nearest_tile(symbols: Bytes, row: int, column: int, opens_pipe: bool) -> int:
    symbol = symbols[row, column]
    if opens_pipe:
        return GridTile.PLANT_PIPE.value if symbol == _PLANT_LEFT else GridTile.PIPE.value
    if is_cannon_head(symbols, row, column):
        return GridTile.CANNON.value
    # The mouth of a pipe that hangs from the ceiling must not grow down across the way.
    mouth = symbol == _TOP_LEFT and 0 < row < HEIGHT - 1
    if mouth and symbols[row - 1, column] == _SHAFT_LEFT and symbols[row + 1, column] == _AIR:
        return GridTile.EMPTY.value
    return widen(_TILE_OF_LEVEL_SYMBOL[symbol])


@kernel
def _build_levels(grids: Bytes, levels: Bytes) -> None:
    for index in share(0, len(grids)):
        _place_terrain(grids[index], levels[index])
        _place_enemies(grids[index], levels[index])


@subkernel
def _place_terrain(grid: Bytes, level: Bytes) -> None:
    # The order matters: a pipe covers what stands to its right and below it.
    for row in range(HEIGHT - 1, -1, -1):
        for column in range(grid.shape[1] - 1, -1, -1):
            tile = grid[row, column]
            if tile == GridTile.EMPTY or tile >= GridTile.GOOMBA:
                continue
            level[row, RUNWAY + column] = _LEVEL_SYMBOL[tile]
            if tile == GridTile.CANNON:
                _extend_cannon(grid, level, row, column)
            elif tile == GridTile.PIPE or tile == GridTile.PLANT_PIPE:
                _extend_pipe(grid, level, row, column)


@subkernel
def _extend_cannon(grid: Bytes, level: Bytes, top: int, column: int) -> None:
    for row in range(top + 1, HEIGHT):
        if grid[row, column] != GridTile.EMPTY:
            break
        level[row, RUNWAY + column] = _CANNON_BASE


@subkernel
def _extend_pipe(grid: Bytes, level: Bytes, top: int, column: int) -> None:
    level[top, RUNWAY + column + 1] = _TOP_RIGHT
    right = min(column + 1, grid.shape[1] - 1)
    for row in range(top + 1, HEIGHT):
        if grid[row, column] != GridTile.EMPTY and grid[row, right] != GridTile.EMPTY:
            break
        level[row, RUNWAY + column] = _SHAFT_LEFT
        level[row, RUNWAY + column + 1] = _SHAFT_RIGHT


@subkernel
def _place_enemies(grid: Bytes, level: Bytes) -> None:
    for row in range(HEIGHT):
        for column in range(grid.shape[1]):
            tile, at = grid[row, column], RUNWAY + column
            if tile == GridTile.PLANT_PIPE and level[row, at] == _TOP_LEFT and level[row, at + 1] == _TOP_RIGHT:
                level[row, at], level[row, at + 1] = _PLANT_LEFT, _PLANT_RIGHT
            elif tile >= GridTile.GOOMBA and level[row, at] == _AIR:
                winged = row < HEIGHT - 1 and grid[row + 1, column] == GridTile.EMPTY
                level[row, at] = _WINGED_LEVEL_SYMBOL[tile] if winged else _LEVEL_SYMBOL[tile]
