"""The picture in the window: the game, a plan over it, and the keys below."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

import pygame

from playbench.envs.mario.codes import SCREEN
from playbench.envs.mario.drawing.canvas import blank, to_rgb
from playbench.envs.mario.drawing.font import lettering
from playbench.envs.mario.drawing.frame import draw_frame, draw_label
from playbench.envs.mario.drawing.palette import GOLD, INDEX, STEEL, WHITE
from playbench.envs.mario.drawing.path import WAIST
from playbench.envs.mario.game import Game
from playbench.envs.mario.replay import Actions, replay
from playbench.envs.mario.screen import screen_corner
from playbench.envs.pictures import Pixels

PLAN_STEPS = 40  # that are drawn

_DOT = INDEX["R"]
_LINE = 14  # pixels, of a line of keys
_NOTE_Y = 33


def draw_console(game: Game, plan: Actions, caption: str, note: str, keys: tuple[str, ...]) -> Pixels:
    """The plan's steps are dots. In the lines of `keys`, a word in [brackets] is drawn as a key."""
    frame, panel = draw_frame(game), _draw_keys(keys, game.camera_width)
    _draw_plan(frame, game, plan)
    draw_label(frame, caption, WHITE, 3, right=True)
    if note:
        draw_label(frame, note, GOLD, _NOTE_Y if game.status else _NOTE_Y - 15)
    canvas = blank(game.camera_width, SCREEN + panel.height)
    canvas.blits([(frame, (0, 0)), (panel, (0, SCREEN))])
    return to_rgb(canvas, 1)


def _draw_plan(frame: pygame.Surface, game: Game, plan: Actions) -> None:
    left, top = screen_corner(game)
    # The first dot would lie on the player.
    for future in islice(replay(game.copy(), plan), 2, PLAN_STEPS + 1):
        place = round(future.x) - left, round(future.y) - WAIST - top
        pygame.draw.circle(frame, WHITE, place, 3)
        pygame.draw.circle(frame, _DOT, place, 2)


@lru_cache(maxsize=4)
def _draw_keys(lines: Sequence[str], width: int) -> pygame.Surface:
    panel = blank(width, _LINE * len(lines) + 2, STEEL)
    for index, line in enumerate(lines):
        x, y = 3, 2 + _LINE * index
        for word in line.split():
            text = lettering(word.strip("[]"))
            if word.startswith("["):
                pygame.draw.rect(panel, WHITE, (x, y, text.width + 4, _LINE - 2), border_radius=2)
                panel.blit(text, (x + 2, y + 2))
                x += text.width + 6
            else:
                x = panel.blit(text, (x, y + 2)).right + 6
    return panel
