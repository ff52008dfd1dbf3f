"""The colours and parts that the pictures of the staged games share."""

from playbench.envs.pictures import pygame
from playbench.envs.toptrumps.drawing.lettering import write
from playbench.envs.toptrumps.drawing.paint import Colour, box

NIGHT = (17, 22, 36)
PANEL = (29, 37, 58)
SLATE = (62, 76, 110)
MIST = (150, 163, 192)
LIGHT = (236, 240, 250)
AMBER = (255, 199, 72)
GREEN = (78, 208, 148)
RED = (240, 78, 88)
SKY = (98, 192, 255)


def gauge(surface: pygame.Surface, place: pygame.Rect, label: str, share: float, colour: Colour) -> None:
    """A label above a bar."""
    write(surface, label, pygame.Rect(place.topleft, (place.width, place.height - 10)), 17, LIGHT, bold=True)
    bar = pygame.Rect(place.left, place.bottom - 8, place.width, 8)
    box(surface, bar, SLATE, 4)
    if (filled := round(bar.width * min(share, 1))) > 1:
        box(surface, pygame.Rect(bar.topleft, (filled, bar.height)), colour, 4)


def disc(surface: pygame.Surface, centre: tuple[int, int] | pygame.Vector2, radius: int, colour: Colour) -> None:
    box(surface, pygame.Rect(0, 0, 2 * radius, 2 * radius).move_to(center=centre), colour, radius)
