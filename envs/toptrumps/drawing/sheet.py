"""All of a deck's cards in one picture."""

import math

import numpy as np
import pygame

from playbench.envs.pictures import MAX_PIXELS, Pixels, from_rgb
from playbench.envs.toptrumps.drawing.card import faces_of
from playbench.errors import LimitError
from playbench.levels.deck import Deck

_GAP = 12
_SHAPE = 1.4  # width over height
_SCALES = (1, 0.8, 0.65, 0.5)  # any smaller could not be read


def draw_deck(deck: Deck) -> Pixels:
    """The cards in rows, on white. Those of a large deck shrink, down to half their size.

    Raises:
        LimitError: If the picture would still have more than MAX_PIXELS.
    """
    faces = faces_of(deck)
    rows = max(round(math.sqrt(len(deck) * faces.size[0] / faces.size[1] / _SHAPE)), 1)
    columns = math.ceil(len(deck) / rows)
    rows = math.ceil(len(deck) / columns)
    for scale in _SCALES:
        width, height, gap = (round(length * scale) for length in (*faces.size, _GAP))
        shape = rows * (height + gap) + gap, columns * (width + gap) + gap
        if math.prod(shape) <= MAX_PIXELS:
            break
    else:
        raise LimitError(
            f"a picture of {len(deck):,} cards with {len(deck.categories)} categories would have "
            f"{math.prod(shape):,} pixels, but the limit is {MAX_PIXELS:,}; draw a part of the deck"
        )
    image = np.full((*shape, 3), 255, np.uint8)
    sheet = from_rgb(image)
    for card in range(len(deck)):
        row, column = divmod(card, columns)
        face = pygame.transform.smoothscale(faces.full(card), (width, height))
        sheet.blit(face, (gap + column * (width + gap), gap + row * (height + gap)))
    return image
