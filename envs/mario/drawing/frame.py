"""The camera's view of a running game."""

import pygame

from playbench.envs.mario.codes import CELL, SCREEN, Kind, Mode, Status
from playbench.envs.mario.drawing.canvas import blank, checked_scale, to_rgb
from playbench.envs.mario.drawing.figures import EMERGING, draw_hero, draw_sprite
from playbench.envs.mario.drawing.font import lettering
from playbench.envs.mario.drawing.palette import GOLD, STEEL, WHITE
from playbench.envs.mario.drawing.scenery import draw_scenery
from playbench.envs.mario.drawing.terrain import draw_backdrops, draw_blocks
from playbench.envs.mario.game import Game
from playbench.envs.mario.screen import ENDINGS, screen_corner, seen_tiles, status_line
from playbench.envs.pictures import Pixels

_PARALLAX = 4  # the scenery moves this many times slower than the level
_TICKS_PER_PICTURE = 6
_STRIDE = 12  # pixels that the player walks in each of its two pictures


def draw_game(game: Game, *, scale: int = 1) -> Pixels:
    """What the camera sees, under a status line, as an RGB array of shape (256 scale, camera_width scale, 3).

    The size does not depend on the level: a low one stands on the bottom edge, and a narrow one in the middle.
    """
    scale = checked_scale(scale, game.camera_width, SCREEN)
    return to_rgb(draw_frame(game), scale)


def draw_frame(game: Game) -> pygame.Surface:
    """The picture of `draw_game`, in palette indices and not enlarged."""
    width, height = game.level.width * CELL, game.level.height * CELL
    left, top = screen_corner(game)
    canvas = blank(game.camera_width, SCREEN, STEEL)
    canvas.set_clip((-left, 0, width, SCREEN))
    draw_scenery(canvas, left // _PARALLAX, SCREEN + (height - SCREEN - top) // _PARALLAX)

    # One cell more than is seen on every side, since ground is drawn according to its neighbours.
    column, row = max(left // CELL - 1, 0), max(top // CELL - 1, 0)
    last = min((left + game.camera_width) // CELL + 2, game.level.width)
    tiles = seen_tiles(game, column, last)[row : (top + SCREEN) // CELL + 2]
    bodies = game.bodies()[["kind", "x", "y", "facing", "winged"]].tolist()
    for draw_tiles, emerging in ((draw_backdrops, True), (draw_blocks, False)):
        draw_tiles(canvas, tiles, column * CELL - left, row * CELL - top)
        for kind, x, y, facing, winged in bodies:
            if (kind in EMERGING) == emerging:
                # A shell turns as it rolls, so one at rest is still.
                phase = int(x // (2 * CELL) if kind == Kind.SHELL else game.tick // _TICKS_PER_PICTURE) % 2
                draw_sprite(canvas, kind, round(x) - left, round(y) - top, facing=facing, winged=winged, phase=phase)
    # The player blinks after damage, but not for the one safe tick that a bounce gives.
    if game.invulnerable % 4 < 2 or game.status != Status.RUNNING:
        draw_hero(canvas, game.mode, _pose(game), round(game.x) - left, round(game.y) - top, facing=game.facing)
    canvas.set_clip(None)
    _draw_status(canvas, game)
    return canvas


def _pose(game: Game) -> str:
    if game.status == Status.LOSE:
        return "defeated"
    if game.ducking and game.mode != Mode.SMALL:
        return "duck"
    # In the opening tick the player has not yet settled on the ground, but is not in the air either.
    if not game.grounded and game.tick > 1:
        return "jump"
    return f"walk_{int(game.x // _STRIDE) % 2}" if game.xa else "stand"


def _draw_status(canvas: pygame.Surface, game: Game) -> None:
    draw_label(canvas, status_line(game), WHITE, 3)
    if game.status in ENDINGS:
        draw_label(canvas, ENDINGS[game.status], GOLD, 18)


def draw_label(canvas: pygame.Surface, text: str, colour: int, y: int, *, right: bool = False) -> None:
    line = lettering(text)
    plate = pygame.Rect(3, y, line.width + 10, line.height + 4)
    if right:
        plate.right = canvas.width - 3
    pygame.draw.rect(canvas, colour, plate, border_radius=4)
    canvas.blit(line, (plate.x + 5, plate.y + 3))
