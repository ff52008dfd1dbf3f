"""Reads the pixel maps in art/.

A sheet opens with a comment. Then come blocks, with an empty line between them: a line of names, and under each name
its picture, one character of palette.py a pixel.
"""

from functools import cache
from importlib.resources import files

import numpy as np
import pygame

from playbench.envs.mario.drawing.canvas import from_indices
from playbench.envs.mario.drawing.palette import INDEX


@cache
def sheet(name: str) -> dict[str, pygame.Surface]:
    """The pictures of art/<name>.txt, by name. They are shared, so copy one before drawing on it."""
    text = files("playbench.envs.mario.drawing").joinpath(f"art/{name}.txt").read_text(encoding="ascii")
    pictures = {}
    for block in text.split("\n\n")[1:]:
        for title, *rows in zip(*map(str.split, block.splitlines()), strict=True):
            pictures[title] = from_indices(np.array([[INDEX[pixel] for pixel in row] for row in rows], np.uint8))
    return pictures
