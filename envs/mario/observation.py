"""The framework's 16 x 16 grids of tiles and sprites, at three levels of detail."""

import numpy as np
from numpy.typing import NDArray

from playbench.devices import Array, Device
from playbench.envs.mario.blocks import tile_at
from playbench.envs.mario.codes import SCREEN, Kind, Tile
from playbench.envs.mario.state import Header, Records, Words, World, cell, f32, open_world
from playbench.errors import unknown_name, whole_number
from playbench.kernels import inlined, kernel, subkernel, widen
from playbench.sharing import share

Bytes = NDArray[np.uint8]

SIZE = 16
DETAILS = 3
GRIDS = ("scene", "sprites", "merged")
VIEWS = ("player", "screen")
_SCENE, _SPRITES, _MERGED = range(len(GRIDS))
_SPARE_WORDS = 6  # in a chart's column: its first word, its margins, and what rounding and a shifted read need

# [detail, code] -> the value shown
_TILE_VALUE = np.zeros((DETAILS, max(Tile) + 1), np.uint8)
_TILE_VALUE[0] = np.arange(max(Tile) + 1) + 16
_TILE_VALUE[:2, [Tile.BRICK, Tile.COIN_BRICK, Tile.POWER_BRICK, Tile.LIFE_BRICK]] = 22
_TILE_VALUE[:2, [Tile.POWER_BLOCK, Tile.COIN_BLOCK]] = 24
_TILE_VALUE[1, Tile.COIN] = 31
_TILE_VALUE[1, [Tile.GROUND, Tile.STAIR, Tile.USED_BLOCK]] = 17
_TILE_VALUE[1, Tile.CANNON_HEAD : Tile.CANNON_BASE + 1] = 19
_TILE_VALUE[1, Tile.PIPE_TOP_LEFT : Tile.PIPE_RIGHT + 1] = 34
_TILE_VALUE[1, Tile.PLATFORM_LEFT : Tile.PLATFORM_MIDDLE + 1] = 59
_TILE_VALUE[2] = 100
_TILE_VALUE[2, Tile.PLATFORM_BACKDROP] = 0
_TILE_VALUE[:, [Tile.EMPTY, Tile.HIDDEN_LIFE, Tile.HIDDEN_COIN]] = 0

_SPRITE_VALUE = np.array([range(len(Kind)), [2] * len(Kind), [1] * len(Kind)], np.uint8)
_SPRITE_VALUE[1, [Kind.SPIKY, Kind.WINGED_SPIKY, Kind.PLANT]] = 8
_SPRITE_VALUE[1:, [Kind.MUSHROOM, Kind.FLOWER, Kind.ONE_UP, Kind.FIREBALL]] = [[12, 12, 12, 16], [0, 0, 0, 0]]


def checked_grid(grid: str, detail: int, view: str) -> tuple[int, int, bool]:
    """The arguments that `observe` takes for these."""
    if grid not in GRIDS:
        raise unknown_name("grid", grid, GRIDS)
    if view not in VIEWS:
        raise unknown_name("view", view, VIEWS)
    return GRIDS.index(grid), whole_number("detail", detail, 0, DETAILS - 1), view == "screen"


def highest_value(detail: int) -> int:
    return int(max(_TILE_VALUE[detail].max(), _SPRITE_VALUE[detail].max()))


@inlined
def observe(world: World, chart: Words, grid: int, detail: int, screen_view: bool, out: Bytes) -> None:
    """Fill `out[column, row]`, which must be contiguous. `grid` is an index into GRIDS, and `chart` may be empty."""
    game = world.game
    x, y = game.player.x, game.player.y
    if screen_view:
        x, y = game.camera_x + f32(game.camera_width) / f32(2), f32(SCREEN // 2)
    left, top = cell(x) - SIZE // 2, cell(y) - SIZE // 2

    if len(chart):
        _copy_chart(game, chart, left, top, out.view(np.uint64))
    if _is_stale(world, chart, left, left + SIZE - 1):
        for column in range(SIZE):
            if _is_stale(world, chart, left + column, left + column):
                _read_column(world, grid, detail, left + column, top, out[column])
    if grid == _SCENE:
        return
    for index in range(game.listed - 1, -1, -1):
        sprite = world.sprites[index]
        column, row, value = cell(sprite.x), cell(sprite.y), _SPRITE_VALUE[detail, sprite.kind]
        # The framework leaves out the grid's first column and row.
        shown = column >= 0 and row >= 0 and 0 < column - left < SIZE and 0 < row - top < SIZE
        if shown and (value != 0 or grid != _MERGED):
            out[column - left, row - top] = value


@subkernel
def _read_column(world: World, grid: int, detail: int, column: int, top: int, out: Bytes) -> None:
    for row in range(len(out)):
        source = min(max(top + row, 0), world.game.height - 1) if grid == _SCENE else top + row
        out[row] = 0 if grid == _SPRITES else _TILE_VALUE[detail, tile_at(world, column, source)]


@inlined
def _column_at(game: Header, column: int) -> np.uint64:
    """Where a column begins in the chart."""
    return np.uint64(min(max(column, 0), game.width - 1) * (game.height // 8 + _SPARE_WORDS))


@inlined
def _copy_chart(game: Header, chart: Words, left: int, top: int, out: Words) -> None:
    byte = np.uint64(8 + min(max(top + SIZE, 0), game.height + SIZE))
    word, shift, one = byte >> np.uint64(3), (byte & np.uint64(7)) << np.uint64(3), np.uint64(1)
    for column in range(SIZE):
        at = _column_at(game, left + column) + word
        first, second, third = chart[at], chart[at + one], chart[at + one + one]
        # In two steps, since a shift by 64 is undefined.
        out[column, 0] = first >> shift | second << one << (np.uint64(63) - shift)
        out[column, 1] = second >> shift | third << one << (np.uint64(63) - shift)


@inlined
def _is_stale(world: World, chart: Words, first_column: int, last_column: int) -> bool:
    """Whether these columns may differ from the chart."""
    if not len(chart):
        return True
    first = widen(chart[_column_at(world.game, first_column)]) & 0xFFFFFFFF
    end = widen(chart[_column_at(world.game, last_column)]) >> 32
    while first < end:
        count = min(end - first, 64 - (first & 63))
        if world.changed[first >> 6] >> np.uint64(first & 63) << np.uint64(64 - count):
            return True
        first += count
    return False


def chart_levels(states: Array, cells: Array, shape: tuple[int, ...], grid: int, detail: int, device: Device) -> Array:
    """A chart for each game's level of this (height, width): its tiles as a grid shows them, ready to be copied.

    Each column has a word with the range of its bits in `World.changed`, and then its tiles, with a margin of SIZE.
    """
    height, width = shape
    charts = device.empty((len(states), width, height // 8 + _SPARE_WORDS), np.uint64)
    device.run(_fill_charts, len(states), states, cells, grid, detail, charts)
    return charts.reshape(len(states), -1)


@kernel
def _fill_charts(states: Words, cells: Records, grid: int, detail: int, charts: Words) -> None:
    for index in share(0, len(states)):
        world = open_world(states[index], cells[index])
        height, end = world.game.height, 0
        for column in range(world.game.width):
            first = end
            for row in range(height):
                end += world.cells[column * height + row].slot >= 0
            charts[index, column, 0] = first | end << 32
            _read_column(world, grid, detail, column, -SIZE, charts[index, column, 1:].view(np.uint8))


@kernel
def observe_game(state: Words, cells: Records, grid: int, detail: int, screen_view: bool, out: Bytes) -> None:
    observe(open_world(state, cells), state[:0], grid, detail, screen_view, out)


@kernel
def read_tiles(state: Words, cells: Records, first_column: int, out: Bytes) -> None:
    """Fill `out[row, column]` with the tiles' codes."""
    world = open_world(state, cells)
    for row in range(out.shape[0]):
        for column in range(out.shape[1]):
            out[row, column] = tile_at(world, first_column + column, row)
