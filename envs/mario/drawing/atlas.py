"""The game's art, made ready for the kernel that paints small grey frames."""

import functools
import itertools
from collections.abc import Callable

import numpy as np
import pygame
from numpy.lib.stride_tricks import sliding_window_view

from playbench.envs.mario.codes import SCREEN, Kind, Mode, Tile
from playbench.envs.mario.drawing.canvas import blank, to_indices
from playbench.envs.mario.drawing.figures import EMERGING, draw_hero, draw_sprite
from playbench.envs.mario.drawing.palette import PALETTE, TRANSPARENT
from playbench.envs.mario.drawing.terrain import draw_backdrops, draw_blocks
from playbench.envs.mario.pixels import CLEAR, FIRST_HERO, FIRST_SPRITE, PIXELS, POSES, Atlas, Bytes, Places
from playbench.envs.mario.screen import DISGUISE

_ROOM = 32  # pixels that a picture may have each way
_BLUR = 3  # about as many of the camera's pixels lie side by side in one of a frame's
_GREYS = np.array([colour.grayscale().r for colour in PALETTE])


@functools.cache
def atlas(camera_width: int) -> Atlas:
    drawings: dict[int, Callable[[pygame.Surface], None]] = {}
    for tile in Tile:
        drawings[tile] = functools.partial(_draw_tile, tile=tile)
    for kind, winged, left in itertools.product(range(Kind.GOOMBA, len(Kind)), (False, True), (False, True)):
        drawings[FIRST_SPRITE + 4 * kind + 2 * winged + left] = functools.partial(
            draw_sprite, kind=kind, x=_ROOM, y=_ROOM, facing=-1 if left else 1, winged=winged
        )
    for index, (mode, pose, facing) in enumerate(itertools.product(Mode, POSES, (1, -1))):
        shown = "stand" if (mode, pose) == (Mode.SMALL, "duck") else pose
        drawings[FIRST_HERO + index] = functools.partial(
            draw_hero, mode=mode, pose=shown, x=_ROOM, y=_ROOM, facing=facing
        )

    pictures = np.full((max(drawings) + 1, _ROOM, _ROOM), CLEAR, np.uint8)
    boxes = np.zeros((len(pictures), 4), np.int16)
    for index, draw in drawings.items():
        canvas = blank(2 * _ROOM, 2 * _ROOM)
        draw(canvas)
        box = canvas.get_bounding_rect()
        boxes[index] = tuple(box.move(-_ROOM, -_ROOM))
        pictures[index, : box.h, : box.w] = _blurred(to_indices(canvas))[box.top : box.bottom, box.left : box.right]
    (source_x, first_column), (source_y, first_row) = _sampling(camera_width), _sampling(SCREEN)
    return Atlas(pictures, boxes, np.isin(range(len(Kind)), EMERGING), source_x, source_y, first_column, first_row)


def _draw_tile(canvas: pygame.Surface, tile: int) -> None:
    for draw in (draw_backdrops, draw_blocks):
        draw(canvas, DISGUISE[tile].reshape(1, 1), _ROOM, _ROOM)


def _blurred(indices: Bytes) -> Bytes:
    """Each drawn pixel as the mean grey of those drawn around it."""
    drawn = indices != TRANSPARENT
    total, count = (
        sliding_window_view(np.pad(values, _BLUR // 2), (_BLUR, _BLUR)).sum((2, 3))
        for values in (_GREYS[indices] * drawn, drawn)
    )
    return np.where(drawn, total // np.maximum(count, 1), CLEAR).astype(np.uint8)


def _sampling(size: int) -> tuple[Places, Places]:
    sources = (2 * np.arange(PIXELS) + 1) * size // (2 * PIXELS)
    return sources.astype(np.int16), np.searchsorted(sources, np.arange(size + 1)).astype(np.int16)
