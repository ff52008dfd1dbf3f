"""Colours, and shapes with smooth edges."""

from functools import lru_cache

import numpy as np
import pygame

from playbench.envs.pictures import Pixels, from_rgb

Colour = tuple[int, int, int]

WHITE = (255, 255, 255)
PAPER = (252, 249, 242)
INK = (33, 37, 48)
GREY = (104, 108, 120)
GOLD = (255, 203, 71)

_FINE = 3  # pygame's shapes are jagged, so they are drawn so many times larger and then shrunk


def hsl(hue: float, saturation: float, lightness: float) -> Colour:
    """From degrees and two percentages."""
    colour = pygame.Color.from_hsla(hue % 360, saturation, lightness, 100)
    return colour.r, colour.g, colour.b


def mix(first: Colour, second: Colour, share: float) -> Colour:
    colour = pygame.Color(first).lerp(second, share)
    return colour.r, colour.g, colour.b


def canvas(size: tuple[int, int], colour: Colour, opacity: int = 255) -> pygame.Surface:
    surface = pygame.Surface(size, pygame.SRCALPHA)
    surface.fill((*colour, opacity))
    return surface


def box(surface: pygame.Surface, rect: pygame.Rect, colour: Colour, radius: int) -> None:
    """Fill a rectangle with round corners."""
    surface.blit(_box(rect.size, colour, radius), rect)


def round_off(surface: pygame.Surface, radius: int) -> None:
    """Make the corners transparent."""
    surface.blit(_box(surface.get_size(), WHITE, radius), (0, 0), special_flags=pygame.BLEND_RGBA_MIN)


def pixels_of(surface: pygame.Surface, background: Colour) -> Pixels:
    image = np.empty((surface.height, surface.width, 3), np.uint8)
    target = from_rgb(image)
    target.fill(background)
    target.blit(surface, (0, 0))
    return image


def _box(size: tuple[int, int], colour: Colour, radius: int) -> pygame.Surface:
    surface = canvas(size, colour)
    radius = min(radius, size[0] // 2, size[1] // 2)
    for right in (0, 1):
        for low in (0, 1):
            corner = right * (size[0] - radius), low * (size[1] - radius)
            surface.blit(_disc(radius), corner, (right * radius, low * radius, radius, radius), pygame.BLEND_RGBA_MIN)
    return surface


@lru_cache
def _disc(radius: int) -> pygame.Surface:
    disc = canvas((2 * radius * _FINE,) * 2, WHITE, 0)
    pygame.draw.ellipse(disc, WHITE, disc.get_rect())
    return pygame.transform.smoothscale(disc, (2 * radius,) * 2)
