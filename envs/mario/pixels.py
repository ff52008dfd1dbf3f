"""The camera's view as 84 x 84 grey pixels, for agents that learn from pictures."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.envs.mario.blocks import tile_at
from playbench.envs.mario.codes import CELL, SCREEN, Kind, Tile
from playbench.envs.mario.state import World, f32
from playbench.kernels import inlined, subkernel

Bytes = NDArray[np.uint8]
Places = NDArray[np.int16]

PIXELS = 84
SKY, CLEAR = 255, 0
POSES = ("stand", "jump", "duck")
# The atlas holds the tiles by code, then the sprites by kind, wings and facing, then the player by mode, pose, facing.
FIRST_SPRITE = max(Tile) + 1
FIRST_HERO = FIRST_SPRITE + 4 * len(Kind)
_CLOCK_ROWS = 2


class Atlas(NamedTuple):
    """Blurred grey pictures, and which of the camera's pixels a frame shows."""

    pictures: Bytes  # [picture, y, x]
    boxes: Places  # [picture] -> left, top, width and height, from a tile's corner or a body's feet
    behind: NDArray[np.bool_]  # [kind] -> it comes out of a block or pipe, which hides it
    source_x: Places  # a frame's column -> the camera's
    source_y: Places
    first_column: Places  # the camera's column, up to its width -> the first of a frame that is not to the left of it
    first_row: Places


@subkernel
def paint(world: World, atlas: Atlas, time_left: f32, frame: Bytes) -> None:
    """Fill `frame[row, column]`. A bar along the top shows the share of the clock that is left."""
    game, player = world.game, world.game.player
    for row in range(PIXELS):
        for column in range(PIXELS):
            frame[row, column] = SKY
    left, top = int(game.camera_x), min(int(game.camera_y), CELL * game.height - SCREEN)
    _paint_sprites(world, atlas, left, top, True, frame)
    for column in range(left // CELL, (left + game.camera_width - 1) // CELL + 1):
        for row in range(max(top // CELL, 0), (top + SCREEN - 1) // CELL + 1):
            tile = tile_at(world, column, row)
            if tile != Tile.EMPTY:
                _blit(atlas, tile, CELL * column - left, CELL * row - top, frame)
    _paint_sprites(world, atlas, left, top, False, frame)
    pose = 2 if game.ducking else 0 if player.grounded or game.tick == 1 else 1
    hero = FIRST_HERO + 2 * (game.mode * len(POSES) + pose) + (player.facing < 0)
    _blit(atlas, hero, int(player.x) - left, int(player.y) - top, frame)
    filled = time_left * f32(PIXELS)
    for column in range(PIXELS):
        for row in range(_CLOCK_ROWS):
            frame[row, column] = int(f32(SKY) * min(max(f32(column + 1) - filled, f32(0)), f32(1)))


@subkernel
def _paint_sprites(world: World, atlas: Atlas, left: int, top: int, behind: bool, frame: Bytes) -> None:
    for index in range(world.game.listed):
        sprite = world.sprites[index]
        if atlas.behind[sprite.kind] == behind:
            picture = FIRST_SPRITE + 4 * sprite.kind + 2 * sprite.winged + (sprite.facing < 0)
            _blit(atlas, picture, int(sprite.x) - left, int(sprite.y) - top, frame)


@inlined
def _blit(atlas: Atlas, picture: int, x: int, y: int, frame: Bytes) -> None:
    x, y = x + atlas.boxes[picture, 0], y + atlas.boxes[picture, 1]
    first, end = _span(atlas.first_column, x, atlas.boxes[picture, 2])
    first_row, end_row = _span(atlas.first_row, y, atlas.boxes[picture, 3])
    for row in range(first_row, end_row):
        line = atlas.pictures[np.uint64(picture), np.uint64(atlas.source_y[row] - y)]
        for column in range(first, end):
            grey = line[np.uint64(atlas.source_x[column] - x)]
            if grey != CLEAR:
                frame[row, column] = grey


@inlined
def _span(firsts: Places, start: int, length: int) -> tuple[np.uint64, np.uint64]:
    last = len(firsts) - 1
    return np.uint64(firsts[min(max(start, 0), last)]), np.uint64(firsts[min(max(start + length, 0), last)])
