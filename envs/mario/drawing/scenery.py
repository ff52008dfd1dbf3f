"""The sky, clouds and hills behind a level."""

from functools import cache

import numpy as np
import pygame

from playbench.envs.mario.codes import SCREEN
from playbench.envs.mario.drawing.canvas import blank, to_indices
from playbench.envs.mario.drawing.palette import CLOUD, FAR_HILLS, NEAR_HILLS, SKY

_PERIOD = 640  # pixels after which the scenery repeats
_CLOUDS = ((36, 84, 56), (170, 118, 40), (286, 70, 64), (420, 106, 48), (548, 60, 40))  # left, bottom, width
# Colour, mean height, and the waves summed on it: (how many to a period, amplitude, phase).
_HILLS = (
    (FAR_HILLS, 88, ((3, 16, 0.6), (5, 8, 2.0), (8, 3, 0.0))),
    (NEAR_HILLS, 56, ((2, 9, 3.4), (5, 7, 5.0))),
)


def draw_scenery(canvas: pygame.Surface, left: int, floor: int) -> None:
    """Fill the canvas, starting at the scenery's x = `left`, with the foot of the hills at the canvas's y = `floor`."""
    canvas.fill(SKY)
    for x in range(-(left % _PERIOD), canvas.get_width(), _PERIOD):
        canvas.blit(_hills(), (x, floor - SCREEN))
        for y in range(floor % SCREEN - SCREEN, min(floor, canvas.get_height()), SCREEN):
            canvas.blit(_clouds(), (x, y))


@cache
def _hills() -> pygame.Surface:
    strip = blank(_PERIOD, SCREEN)
    angle = np.linspace(0, 2 * np.pi, _PERIOD, endpoint=False)
    altitude = np.arange(SCREEN)[::-1, np.newaxis]
    for colour, mean, waves in _HILLS:
        ridge = mean + sum(amplitude * np.sin(count * angle + phase) for count, amplitude, phase in waves)
        to_indices(strip)[altitude < ridge] = colour
    return strip


@cache
def _clouds() -> pygame.Surface:
    strip = blank(_PERIOD, SCREEN)
    for left, bottom, width in _CLOUDS:
        pygame.draw.rect(strip, CLOUD, (left, bottom - 8, width, 8), border_radius=4)
        for centre, radius in ((0.36, width // 6), (0.62, width // 8)):
            pygame.draw.circle(strip, CLOUD, (left + centre * width, bottom - radius - 2), radius)
    return strip
