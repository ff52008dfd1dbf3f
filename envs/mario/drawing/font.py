"""Text in our own pixel font."""

from functools import lru_cache

import pygame

from playbench.envs.mario.drawing.canvas import blank
from playbench.envs.mario.drawing.sheets import sheet


@lru_cache(maxsize=64)
def lettering(text: str) -> pygame.Surface:
    """One line of text on a transparent surface that just holds it."""
    glyphs = [sheet("font")["space" if character == " " else character] for character in text]
    line = blank(sum(glyph.get_width() + 1 for glyph in glyphs) - 1, glyphs[0].get_height())
    x = 0
    for glyph in glyphs:
        x = line.blit(glyph, (x, 0)).right + 1
    return line
