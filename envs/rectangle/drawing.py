"""Pictures of the rectangle track, drawn from shapes."""

import functools
import math
from typing import Any

import numpy as np

from playbench.envs.general.simulator import States, Status
from playbench.envs.general.staging import Scene
from playbench.envs.pictures import Pixels, from_rgb, pygame
from playbench.envs.rectangle.game import Rectangle
from playbench.envs.rectangle.state import DIAMOND_ANGLE, DIAMOND_HALF, Body, walls_of
from playbench.envs.toptrumps.drawing.lettering import write
from playbench.levels.rectangle_level import BORDER, HEIGHT, WIDTH, RectangleLevel

SCALE = 0.75
SIZE = round(WIDTH * SCALE), round(HEIGHT * SCALE)

_SKY, _HAZE = (205, 228, 246), (250, 243, 228)
_WALL, _LEDGE, _TEXT = (38, 48, 72), (104, 126, 168), (232, 238, 248)
_BODY, _RIM, _WHITE = (72, 190, 120), (26, 104, 68), (255, 255, 255)
_FACETS = (196, 132, 250), (150, 78, 226), (116, 52, 190), (172, 102, 240)
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_FINE = 3  # sprites are drawn so many times too large, to smooth their edges


class RectangleScene(Scene):
    def __init__(self, game: Rectangle) -> None:
        self._game = game

    def draw(self, state: States, action: int | None = None) -> Pixels:
        return draw(self._game, state)


def draw(game: Rectangle, states: States) -> Pixels:
    """The first copy in `states`, as a (600, 960, 3) array."""
    body, level = states[0], game.level
    image = _scenery(level).copy()
    surface = from_rgb(image)
    left = [place for index, place in enumerate(level.diamonds) if not int(body.taken) >> index & 1]
    for sprite, (x, y) in [*((_diamond(), place) for place in left), (_rectangle(body), (body.x, body.y))]:
        surface.blit(sprite, sprite.get_rect(center=(round(x * SCALE), round(y * SCALE))))
    view = game.view(states[:1])
    ending = {Status.WON: "Finished   ", Status.OVER: "Out of time   "}.get(Status(view.status[0]), "")
    taken = f"{len(level.diamonds) - len(left)} of {len(level.diamonds)} diamonds"
    bar = pygame.Rect(BORDER * SCALE, 0, (WIDTH / 2 - BORDER) * SCALE, BORDER * SCALE)
    write(surface, level.name, bar, 16, _TEXT, bold=True)
    facts = f"{ending}{taken}   {view.data[0, -1]:.1f} s   score {view.scores[0]:.0f}"
    write(surface, facts, bar.move(bar.width, 0), 16, _TEXT, align="midright")
    return image


@functools.lru_cache(maxsize=8)
def _scenery(level: RectangleLevel) -> Pixels:
    image = np.linspace(_SKY, _HAZE, SIZE[1]).astype(np.uint8)[:, None].repeat(SIZE[0], axis=1)
    grid = round(BORDER * SCALE)
    image[::grid] -= 7
    image[:, ::grid] -= 7
    solid = np.zeros(SIZE[::-1], np.bool_)
    for wall in walls_of(level):
        left, top, right, bottom = (max(round(edge * SCALE), 0) for edge in wall.item()[:4])
        solid[top:bottom, left:right] = True
    shade = np.roll(solid, (5, 4), axis=(0, 1))
    image[shade] = image[shade] * 0.88
    image[solid] = _WALL
    image[solid & ~np.roll(solid, 3, axis=0)] = _LEDGE
    return image


def _turned(points: Any, angle: float) -> Any:
    return points @ np.array([(math.cos(angle), math.sin(angle)), (-math.sin(angle), math.cos(angle))])


def _sprite(polygons: list[tuple[tuple[int, int, int], Any]]) -> pygame.Surface:
    """Coloured polygons around the origin."""
    half = math.ceil(max(np.abs(points).max() for _, points in polygons) * SCALE) + 1
    surface = pygame.Surface((2 * half * _FINE,) * 2, pygame.SRCALPHA)
    surface.fill((*polygons[0][0], 0))
    for colour, points in polygons:
        pygame.draw.polygon(surface, colour, ((points * SCALE + half) * _FINE).tolist())
    return pygame.transform.smoothscale(surface, (2 * half,) * 2)


@functools.cache
def _diamond() -> pygame.Surface:
    corners = _turned(_CORNERS * DIAMOND_HALF, DIAMOND_ANGLE)
    facets = [(colour, np.array([(0, 0), corners[side - 1], corners[side]])) for side, colour in enumerate(_FACETS)]
    return _sprite([*facets, ((226, 196, 255), corners * 0.42)])


def _rectangle(body: Body) -> pygame.Surface:
    half = np.array([body.width, body.height]) / 2
    polygons = [(_RIM, _turned(_CORNERS * half, body.angle)), (_BODY, _turned(_CORNERS * (half - 4), body.angle))]
    # The face stays on the upper side, and looks where the body is going.
    quarters = round(body.angle / (math.pi / 2))
    tilt, (across, down) = body.angle - quarters * math.pi / 2, np.roll(half, quarters)
    circle = np.array([(math.cos(angle), math.sin(angle)) for angle in np.arange(20) * math.tau / 20])
    look = 3.5 * np.tanh(np.array([body.vx, body.vy]) / 120)
    for side in (-1, 1):
        eye = _turned(np.array([side * (6 + 0.22 * across), -0.5 * (down - 20)]), tilt)
        polygons += [(_WHITE, eye + 9 * circle), (_WALL, eye + look + 4.5 * circle)]
    return _sprite(polygons)
