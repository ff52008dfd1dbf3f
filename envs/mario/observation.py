"""The framework's 16 x 16 grids of tiles and sprites, at three levels of detail."""

import numpy as np
from numpy.typing import NDArray

from playbench.envs.mario.blocks import tile_at
from playbench.envs.mario.codes import SCREEN, Kind, Tile
from playbench.envs.mario.state import Records, Words, World, cell, f32, open_world
from playbench.kernels import kernel, subkernel

Bytes = NDArray[np.uint8]

SIZE = 16
DETAILS = 3
GRIDS = ("scene", "sprites", "merged")
VIEWS = ("player", "screen")
_SCENE, _SPRITES, _MERGED = range(len(GRIDS))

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


@subkernel
def observe(world: World, grid: int, detail: int, screen_view: bool, out: Bytes) -> None:
    """Fill `out[column, row]`. `grid` is an index into GRIDS."""
    game = world.game
    x, y = game.player.x, game.player.y
    if screen_view:
        x, y = game.camera_x + f32(game.camera_width) / f32(2), f32(SCREEN // 2)
    left, top = cell(x) - SIZE // 2, cell(y) - SIZE // 2

    for column in range(SIZE):
        for row in range(SIZE):
            source = min(max(top + row, 0), game.height - 1) if grid == _SCENE else top + row
            out[column, row] = 0 if grid == _SPRITES else _TILE_VALUE[detail, tile_at(world, left + column, source)]
    if grid == _SCENE:
        return
    for index in range(game.listed - 1, -1, -1):
        sprite = world.sprites[index]
        column, row, value = cell(sprite.x), cell(sprite.y), _SPRITE_VALUE[detail, sprite.kind]
        # The framework leaves out the grid's first column and row.
        shown = column >= 0 and row >= 0 and 0 < column - left < SIZE and 0 < row - top < SIZE
        if shown and (value != 0 or grid != _MERGED):
            out[column - left, row - top] = value


@kernel
def observe_game(state: Words, cells: Records, grid: int, detail: int, screen_view: bool, out: Bytes) -> None:
    observe(open_world(state, cells), grid, detail, screen_view, out)


@kernel
def read_tiles(state: Words, cells: Records, first_column: int, out: Bytes) -> None:
    """Fill `out[row, column]` with the tiles' codes."""
    world = open_world(state, cells)
    for row in range(out.shape[0]):
        for column in range(out.shape[1]):
            out[row, column] = tile_at(world, first_column + column, row)
