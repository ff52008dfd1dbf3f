"""Draws the player's path over the picture of a level."""

import math
from itertools import pairwise

import numpy as np
import pygame
from numpy.typing import ArrayLike

from playbench.envs.mario.codes import CELL, EventKind, Status
from playbench.envs.mario.drawing.palette import COLOURS
from playbench.envs.mario.game import Game
from playbench.envs.mario.replay import Actions, replay
from playbench.envs.pictures import Pixels, from_rgb

_LINE = "#d6186e"  # in no tile or creature, and dark enough for greyscale
_HALO = COLOURS["w"]
# Lengths are in the game's pixels.
WAIST = 7  # the path runs this far above the feet
_START_GAP = 7  # left bare at the start, so as not to cover the player
_BADGE = 13  # the width of the mark at the end
_SAMPLES = 4  # the least number of samples across a pixel, for smooth edges
_STRETCH = 16  # points drawn at a time, which keeps the finely sampled surface small

_STOP = (COLOURS["z"], [[(-1.7, -2.4), (-1.7, 2.4)], [(1.7, -2.4), (1.7, 2.4)]])
# The colour of the mark at the end, and the strokes of its sign.
_ENDS: dict[int, tuple[str, list[list[tuple[float, float]]]]] = {
    Status.WIN: (COLOURS["G"], [[(-2.6, 0.2), (-0.8, 2.2), (2.6, -2)]]),
    Status.LOSE: (COLOURS["k"], [[(-2.2, -2.2), (2.2, 2.2)], [(-2.2, 2.2), (2.2, -2.2)]]),
}


def draw_path(image: Pixels, game: Game, actions: Actions, scale: int) -> None:
    """Play the actions on the game, and draw where the player went onto the image of its level."""
    points: list[tuple[float, float]] = []
    take_offs = set()
    for _ in replay(game, actions):
        if any(event.kind == EventKind.JUMP for event in game.events()):
            # The tick of a jump ends in the air; the player left the ground where the one before ended.
            take_offs.add(points[-1])
        here = (float(game.x), float(game.y) - WAIST)
        if not points or here != points[-1]:
            points.append(here)

    pen = Pen(image, scale)
    first = next((index for index, point in enumerate(points) if math.dist(point, points[0]) > _START_GAP), len(points))
    line = _rounded(points[first:])
    pen.stroke(line, _HALO, 3.6)
    pen.stroke(line, _LINE, 2)
    for point in sorted(take_offs):
        pen.stroke([point], _LINE, 6.5)
        pen.stroke([point], _HALO, 3.5)

    # A fall ends below the level, perhaps under the ground, so its mark goes where the path leaves the picture.
    corner = np.array([game.level.width, game.level.height]) * CELL
    last_seen = next((point for point in reversed(points) if point[1] < corner[1]), points[-1])
    end = np.clip(last_seen, _BADGE / 2, corner - _BADGE / 2)
    colour, sign = _ENDS.get(game.status, _STOP)
    pen.stroke([end], _HALO, _BADGE)
    pen.stroke([end], colour, _BADGE - 2)
    for stroke in sign:
        pen.stroke(end + stroke, _HALO, 1.8)


def _rounded(points: list[tuple[float, float]]) -> ArrayLike:
    """The line with its corners cut, by one round of Chaikin's method."""
    if len(points) < 3:
        return points
    line = np.array(points)
    quarters = np.stack([0.75 * line[:-1] + 0.25 * line[1:], 0.25 * line[:-1] + 0.75 * line[1:]], axis=1)
    return np.vstack([line[0], quarters.reshape(-1, 2), line[-1]])


class Pen:
    """Draws wide, smooth lines, which pygame does not: they are drawn large and then shrunk."""

    def __init__(self, image: Pixels, scale: int) -> None:
        self._image = image
        self._scale = scale
        self._zoom = math.ceil(_SAMPLES / scale)

    def stroke(self, points: ArrayLike, colour: str, width: float) -> None:
        """A line with round ends through the (x, y) points. A single point gives a disc."""
        line, radius = np.asarray(points) * self._scale, width * self._scale / 2
        for start in range(0, len(line), _STRETCH):
            stretch = line[start : start + _STRETCH + 1]
            left, top = np.maximum(stretch.min(axis=0) - radius - 1, 0).astype(int)
            right, bottom = np.maximum(stretch.max(axis=0) + radius + 2, 0).astype(int)
            # Drawn on a copy of its surroundings, since SDL cannot reach the far end of a long picture.
            patch = self._image[top:bottom, left:right].copy()
            if not patch.size:
                continue
            target = from_rgb(patch)
            fine = pygame.Surface([side * self._zoom for side in target.get_size()], pygame.SRCALPHA)
            # Transparent, but already of the line's colour, or shrinking would darken its edges.
            fine.fill(f"{colour}00")
            _draw_thick(fine, ((stretch - (left, top)) * self._zoom).tolist(), colour, radius * self._zoom)
            target.blit(pygame.transform.smoothscale(fine, target.get_size()), (0, 0))
            self._image[top:bottom, left:right] = patch


def _draw_thick(surface: pygame.Surface, points: list[list[float]], colour: str, radius: float) -> None:
    ink = pygame.Color(colour)
    for point in points:
        pygame.draw.circle(surface, ink, point, round(radius))
    for start, end in pairwise(map(pygame.Vector2, points)):
        if start != end:
            side = (end - start).normalize().rotate(90) * (round(radius) - 0.5)
            corners = (start + side, end + side, end - side, start - side)
            pygame.draw.polygon(surface, ink, [corner - pygame.Vector2(0.5) for corner in corners])
