"""The picture of the Physical Travelling Salesman Problem."""

import functools

import numpy as np
from PIL import Image, ImageFilter

from playbench.envs.general.look import AMBER, GREEN, LIGHT, NIGHT, PANEL, RED, SKY, SLATE, disc, gauge
from playbench.envs.general.simulator import States
from playbench.envs.general.staging import Scene
from playbench.envs.pictures import Pixels, from_rgb, pygame
from playbench.envs.ptsp.rules import DX, DY, STEPS_LEFT, VISITED, Ptsp, X, Y
from playbench.envs.toptrumps.drawing.lettering import write
from playbench.envs.toptrumps.drawing.paint import canvas, mix
from playbench.levels.ptsp_map import PtspMap

_SIDE, _TOP = 768, 60  # pixels: the longer side of the map, and the gauges above it
_GRID = 48
_HURRY = 0.2  # of the timer
# Outlines around the ship's centre, which points along x.
_HULL = ((9, 0), (-6, 6), (-3, 0), (-6, -6))
_FLAME = ((-4, 3), (-15, 0), (-4, -3))
_SPRITE, _FINE = 32, 4


class PtspScene(Scene):
    def __init__(self, game: Ptsp) -> None:
        self._game, self._scale = game, _SIDE / max(game.map.walls.shape)
        self._ground = _ground(game.map).copy()  # with the way so far
        self._latest = self._point(*game.map.start)

    def follow(self, state: States, emergency: bool) -> None:
        point, surface = self._point(state[0, X], state[0, Y]), from_rgb(self._ground)
        if emergency:
            disc(surface, point, 3, RED)
        elif (point - self._latest).length() < 2:  # shorter lines would pile up
            return
        pygame.draw.aaline(surface, RED if emergency else SKY, self._latest, point)
        self._latest = point

    def draw(self, state: States, action: int | None = None) -> Pixels:
        image, ship = self._ground.copy(), state[0]
        surface, visited, count = from_rgb(image), int(ship[VISITED]), len(self._game.waypoints)
        for index, (x, y) in enumerate(self._game.waypoints):
            point, done = self._point(x, y), visited >> index & 1
            disc(surface, point, 14, mix(NIGHT, GREEN if done else AMBER, 0.22))
            disc(surface, point, 10, mix(NIGHT, GREEN, 0.45) if done else AMBER)
            place = pygame.Rect(0, 0, 20, 20).move_to(center=point)
            write(surface, str(index + 1), place, 12, LIGHT if done else NIGHT, bold=True, align="center")
        thrusts = action is not None and "thrust" in self._game.actions[action]
        sprite = _ship(pygame.Vector2(ship[DX], ship[DY]), thrusts)
        surface.blit(sprite, sprite.get_rect(center=self._point(ship[X], ship[Y])))
        half, left = pygame.Rect(16, 8, _SIDE // 2 - 32, 38), ship[STEPS_LEFT] / self._game.timer
        gauge(surface, half, f"Waypoints {visited.bit_count()} of {count}", visited.bit_count() / count, GREEN)
        gauge(
            surface, half.move(_SIDE // 2, 0), f"Steps left {ship[STEPS_LEFT]:.0f}", left, SKY if left > _HURRY else RED
        )
        return image

    def _point(self, x: float, y: float) -> pygame.Vector2:
        margin = (_SIDE - self._game.map.width * self._scale) // 2
        return pygame.Vector2(margin + (x + 0.5) * self._scale, _TOP + (y + 0.5) * self._scale)


@functools.lru_cache(maxsize=4)
def _ground(course: PtspMap) -> Pixels:
    width, height = (max(round(side * _SIDE / max(course.walls.shape)), 1) for side in (course.width, course.height))
    walls = Image.fromarray(course.walls * np.uint8(255)).resize((width, height), Image.Resampling.BILINEAR)
    floor = np.full((height, width, 3), NIGHT, np.uint8)
    floor[::_GRID] = floor[:, ::_GRID] = mix(NIGHT, PANEL, 0.6)
    field = Image.fromarray(floor)
    field.paste(mix(NIGHT, SLATE, 0.55), mask=walls.filter(ImageFilter.GaussianBlur(7)))
    field.paste(mix(SLATE, SKY, 0.4), mask=walls)
    field.paste(mix(PANEL, SLATE, 0.6), mask=walls.filter(ImageFilter.MinFilter(5)))
    whole = Image.new("RGB", (_SIDE, _TOP + height), PANEL)
    whole.paste(field, ((_SIDE - width) // 2, _TOP))
    return np.asarray(whole)


def _ship(heading: pygame.Vector2, thrusts: bool) -> pygame.Surface:
    fine, centre = canvas((_SPRITE * _FINE,) * 2, LIGHT, 0), pygame.Vector2(_SPRITE * _FINE / 2)
    for outline, colour in [(_FLAME, AMBER)] * thrusts + [(_HULL, LIGHT)]:
        pygame.draw.polygon(fine, colour, [centre + _FINE * (x * heading + y * heading.rotate(90)) for x, y in outline])
    return pygame.transform.smoothscale(fine, (_SPRITE, _SPRITE))
