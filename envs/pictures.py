"""What the pictures of all games share. Import this before pygame."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from playbench.errors import InputError
from playbench.files import PathLike, writing

# Imported without this, pygame prints a greeting among the results on standard output.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame as pygame

MAX_PIXELS = 64_000_000

Pixels = NDArray[np.uint8]


def from_rgb(image: Pixels) -> pygame.Surface:
    """A surface that shares its memory with a (height, width, 3) array."""
    return pygame.image.frombuffer(image.data, image.shape[1::-1], "RGB")


def enlarged(pixels: Pixels, scale: int) -> Pixels:
    """Each pixel as a square of `scale` pixels a side."""
    return pixels if scale == 1 else pixels.repeat(scale, axis=1).repeat(scale, axis=0)


def save_picture(image: Pixels, path: PathLike, *, overwrite: bool = False) -> None:
    """Write an RGB array, such as `draw_level` or `draw_card` returns, as a PNG file."""
    check_suffix(path, ".png")
    image = np.asarray(image)
    if image.dtype != np.uint8 or image.shape[2:] != (3,) or image.size == 0:
        raise InputError(f"a picture must be uint8 of shape (height, width, 3), not {image.dtype} of {image.shape}")
    with writing(path, overwrite=overwrite) as scratch:
        Image.fromarray(image).save(scratch)


def check_suffix(path: PathLike, suffix: str) -> None:
    if Path(path).suffix.lower() != suffix:
        raise InputError(f"{path}: this file's name must end in {suffix}")
