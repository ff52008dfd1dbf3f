"""Surfaces of palette indices, and the arrays that they become.

Everything is drawn at one byte a pixel and enlarged last. That is quick, and a GIF needs no quantising.
"""

import numpy as np
import pygame

from playbench.envs.mario.drawing.palette import PALETTE, TRANSPARENT
from playbench.envs.pictures import MAX_PIXELS, Pixels, enlarged, from_rgb
from playbench.errors import LimitError, whole_number

MAX_SCALE = 16


def checked_scale(scale: int, width: int, height: int) -> int:
    """`scale` as an int, if a picture of this size may be enlarged by it."""
    scale = whole_number("scale", scale, 1, MAX_SCALE)
    if width * height * scale**2 > MAX_PIXELS:
        raise LimitError(
            f"the picture would be {width * scale:,} x {height * scale:,} pixels, but the limit is {MAX_PIXELS:,} "
            f"in all; {'lower the scale' if width * height <= MAX_PIXELS else 'cut the level into shorter ones'}"
        )
    return scale


def blank(width: int, height: int, colour: int = TRANSPARENT) -> pygame.Surface:
    """A surface of one colour."""
    return from_indices(np.full((height, width), colour, np.uint8))


def from_indices(pixels: Pixels) -> pygame.Surface:
    """A surface that shares its memory with a (height, width) array of palette indices."""
    surface = pygame.image.frombuffer(pixels.data, pixels.shape[::-1], "P")
    surface.set_palette(PALETTE)
    surface.set_colorkey(TRANSPARENT)
    return surface


def to_indices(surface: pygame.Surface) -> Pixels:
    """The palette indices of a surface, as a (height, width) view."""
    return pygame.surfarray.pixels2d(surface).T


def to_rgb(surface: pygame.Surface, scale: int) -> Pixels:
    """The surface, enlarged, as a (height, width, 3) array."""
    pixels = enlarged(to_indices(surface), scale)
    image = np.zeros((*pixels.shape, 3), np.uint8)
    from_rgb(image).blit(from_indices(pixels), (0, 0))
    return image
