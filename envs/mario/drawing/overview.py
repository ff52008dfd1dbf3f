"""The picture of a whole level."""

import numpy as np
import pygame
from numpy.typing import NDArray

from playbench.envs.mario.codes import CELL, SCREEN, Kind
from playbench.envs.mario.drawing.canvas import blank, checked_scale, to_rgb
from playbench.envs.mario.drawing.figures import WINGED, draw_hero, draw_sprite
from playbench.envs.mario.drawing.path import draw_path
from playbench.envs.mario.drawing.scenery import draw_scenery
from playbench.envs.mario.drawing.terrain import draw_backdrops, draw_blocks
from playbench.envs.mario.game import Game
from playbench.envs.mario.replay import Actions
from playbench.envs.pictures import Pixels
from playbench.levels import Level

_STRIP = 256  # columns drawn at a time: SDL misplaces whatever is drawn beyond x = 65,535
_PEEK = 3  # pixels between a plant's position and its pipe, when it is fully out


def draw_level(
    level: Level,
    actions: Actions | None = None,
    *,
    mode: int = 0,
    timer: float | None = None,
    camera_width: int = SCREEN,
    scale: int = 1,
) -> Pixels:
    """The whole level before play, as an RGB array of shape (16 rows scale, 16 columns scale, 3).

    It shows what the bricks hold and where the hidden blocks are; `draw_legend` is the key.

    Args:
        actions: If given, they are replayed and the player's path is drawn on top. A ring marks each take-off.
            The path ends in a tick for a win, a cross for a death, and a pause sign wherever else it stopped.
        mode, timer, camera_width: As for `Game`. Give those with which the actions were played.
        scale: The side, in the picture, of one of the game's pixels.

    Raises:
        LimitError: If the picture would have more than MAX_PIXELS pixels.
    """
    game = Game(level, mode=mode, timer=timer, camera_width=camera_width)
    scale = checked_scale(scale, level.width * CELL, level.height * CELL)
    image = _draw_start(game, scale)
    if actions is not None:
        draw_path(image, game, actions, scale)
    return image


def _draw_start(game: Game, scale: int) -> Pixels:
    width, marks = game.level.width, game.marks()
    image = np.empty((game.level.height * CELL * scale, width * CELL * scale, 3), np.uint8)
    for first in range(0, width, _STRIP):
        strip = to_rgb(_draw_strip(game, marks, first, min(first + _STRIP, width)), scale)
        image[:, first * CELL * scale : (first + _STRIP) * CELL * scale] = strip
    return image


def _draw_strip(game: Game, marks: NDArray[np.uint8], first: int, last: int) -> pygame.Surface:
    canvas = blank((last - first) * CELL, game.level.height * CELL)
    # One column more on either side: wings and plants overhang, and ground is drawn according to its neighbours.
    margin = min(first, 1)
    tiles, marks = game.tiles(first - margin, last + 1), marks[:, first - margin : last + 1]
    draw_scenery(canvas, first * CELL, canvas.get_height())
    draw_backdrops(canvas, tiles, -margin * CELL, 0)
    for row, column in np.argwhere(marks == Kind.PLANT).tolist():
        draw_sprite(canvas, Kind.PLANT, CELL * (column - margin + 1), CELL * row - _PEEK)
    draw_blocks(canvas, tiles, -margin * CELL, 0)
    for row, column in np.argwhere(marks).tolist():
        if (kind := int(marks[row, column])) != Kind.PLANT:
            draw_sprite(canvas, kind, *_feet(column - margin, row), winged=kind in WINGED)
    column, row = game.start
    # With no floor to start on, the player drops in from above the level; show it in the top row.
    draw_hero(canvas, game.mode, "stand", *_feet(column - first, max(row, 0)))
    return canvas


def _feet(column: int, row: int) -> tuple[int, int]:
    return CELL * column + CELL // 2, CELL * row + CELL - 1
