"""Draws tiles."""

from functools import cache

import numpy as np
import pygame
from numpy.typing import NDArray

from playbench.envs.mario.codes import CELL, Tile
from playbench.envs.mario.drawing.sheets import sheet

_PLATFORMS = (Tile.PLATFORM_SINGLE, Tile.PLATFORM_LEFT, Tile.PLATFORM_RIGHT, Tile.PLATFORM_MIDDLE)
_BACKDROPS = (Tile.COIN, Tile.PLATFORM_BACKDROP, Tile.FLAG_TOP, Tile.FLAG_POLE, Tile.NARROW_PIPE_GHOST)
_SEE_THROUGH = (Tile.EMPTY, Tile.HIDDEN_COIN, Tile.HIDDEN_LIFE, *_PLATFORMS, *_BACKDROPS)
# Tables indexed by a tile's code.
_IS_PLATFORM, _IS_BACKDROP, _IS_SEE_THROUGH = (
    np.isin(np.arange(max(Tile) + 1), group) for group in (_PLATFORMS, _BACKDROPS, _SEE_THROUGH)
)
# The sides on which ground is exposed.
_TOP, _BOTTOM, _LEFT, _RIGHT = 1, 2, 4, 8


def draw_backdrops(canvas: pygame.Surface, tiles: NDArray[np.uint8], x: int, y: int) -> None:
    """Draw the tiles that every sprite passes in front of, with the grid's top left corner at (x, y)."""
    codes = tiles * _IS_BACKDROP[tiles]
    # A platform is thinner than its cell, so the backdrop under it must reach up to meet it.
    codes[:-1][_IS_PLATFORM[tiles[:-1]] & (tiles[1:] == Tile.PLATFORM_BACKDROP)] = Tile.PLATFORM_BACKDROP
    _draw_cells(canvas, codes, np.zeros_like(codes), x, y)


def draw_blocks(canvas: pygame.Surface, tiles: NDArray[np.uint8], x: int, y: int) -> None:
    """Draw all the other tiles. Ground continues past the grid's sides and bottom."""
    clear = _IS_SEE_THROUGH[tiles].astype(np.uint8)
    exposed = np.zeros_like(tiles)
    exposed[0] = _TOP
    exposed[1:] |= clear[:-1] * _TOP
    exposed[:-1] |= clear[1:] * _BOTTOM
    exposed[:, 1:] |= clear[:, :-1] * _LEFT
    exposed[:, :-1] |= clear[:, 1:] * _RIGHT
    _draw_cells(canvas, tiles * ~_IS_BACKDROP[tiles], exposed * (tiles == Tile.GROUND), x, y)


def _draw_cells(canvas: pygame.Surface, codes: NDArray[np.uint8], exposed: NDArray[np.uint8], x: int, y: int) -> None:
    rows, columns = filled = codes.nonzero()
    pictures = map(_picture, codes[filled].tolist(), exposed[filled].tolist())
    corners = zip((x + CELL * columns).tolist(), (y + CELL * rows).tolist(), strict=True)
    canvas.fblits(zip(pictures, corners, strict=True))


@cache
def _picture(code: int, exposed: int) -> pygame.Surface:
    art = sheet("tiles")
    picture = art[Tile(code).name.lower()].copy()
    edges = {
        _BOTTOM: art["ground_bottom"],
        _LEFT: art["ground_side"],
        _RIGHT: pygame.transform.flip(art["ground_side"], flip_x=True, flip_y=False),
        _TOP: art["ground_top"],
    }
    picture.fblits([(edge, (0, 0)) for side, edge in edges.items() if exposed & side])
    return picture
