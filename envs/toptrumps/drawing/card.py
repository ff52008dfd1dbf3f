"""The faces and the back of a deck's cards."""

import math
from collections.abc import Collection, Iterable
from functools import lru_cache

import pygame

from playbench.envs.pictures import Pixels
from playbench.envs.toptrumps.drawing.emblem import emblem, hue_of
from playbench.envs.toptrumps.drawing.figures import column_figures
from playbench.envs.toptrumps.drawing.lettering import width_of, write, write_title
from playbench.envs.toptrumps.drawing.paint import (
    GOLD,
    GREY,
    INK,
    PAPER,
    WHITE,
    box,
    canvas,
    hsl,
    mix,
    pixels_of,
    round_off,
)
from playbench.errors import whole_number
from playbench.levels.deck import MAX_CATEGORIES, Deck, Origin

RADIUS = 14
_LOWER_WINS = "▼"

_EDGE = 8  # the coloured frame
_TITLE = 42  # heights
_ART = 128
_FOOT = 22
_ROWS = ((10, 264, 34), (15, 264, 27), (30, 240, 27), (MAX_CATEGORIES, 228, 24))  # most categories, width, height
_TALLEST = 410  # a column of rows


def draw_card(deck: Deck, card: int, *, highlight: Iterable[int] = ()) -> Pixels:
    """The card with this index, on white. `highlight` has the indices of categories to mark."""
    card = whole_number("a card", card, 0, len(deck) - 1)
    return pixels_of(faces_of(deck).full(card, {deck.category_index(index) for index in highlight}), WHITE)


class Faces:
    """A deck's cards, all of one size.

    Attributes:
        rows: Where each category stands on a card.
    """

    def __init__(self, deck: Deck) -> None:
        self._deck, self._shares = deck, deck.shares
        count = len(deck.categories)
        styles = deck.origin.styles if deck.origin else [None] * count
        self._figures = [column_figures(column, style) for column, style in zip(deck.values.T, styles, strict=True)]
        width, height = next((width, height) for most, width, height in _ROWS if count <= most)
        self.columns = math.ceil(count / (_TALLEST // height))
        tall = math.ceil(count / self.columns)
        top = _TITLE + _ART + 4
        self.rows = [
            pygame.Rect(_EDGE + index // tall * width, top + index % tall * height, width, height)
            for index in range(count)
        ]
        self.size = 2 * _EDGE + self.columns * width, top + tall * height + 6 + _FOOT

    def full(self, card: int, highlight: Collection[int] = (), *, numbered: bool = False) -> pygame.Surface:
        face = self._blank(card, self.size, _TITLE, _ART, _FOOT)
        for category, row in enumerate(self.rows):
            if category in highlight:
                box(face, row.inflate(-6, 0), mix(GOLD, PAPER, 0.35), 6)
            self._row(face, row.inflate(-20, 0), card, category, numbered)
        foot = pygame.Rect(_EDGE + 6, face.height - _FOOT, face.width - 2 * _EDGE - 12, _FOOT - 2)
        write(face, f"{card + 1} / {len(self._deck)}", foot, 11, PAPER, align="midright")
        if self._deck.lower_wins.any():
            write(face, f"{_LOWER_WINS} lower wins", foot, 11, PAPER)
        return face

    def brief(self, card: int, category: int, size: tuple[int, int]) -> pygame.Surface:
        """A small card with one category."""
        title, lines = 30, 56
        face = self._blank(card, size, title, size[1] - title - lines - _EDGE, _EDGE)
        line = pygame.Rect(_EDGE + 8, size[1] - lines - _EDGE + 4, size[0] - 2 * _EDGE - 16, 18)
        write(face, self.label(category), line, 12, GREY, align="center")
        write(face, self._figures[category][card], line.move(0, 23), 20, INK, bold=True, align="center")
        return face

    def label(self, category: int) -> str:
        return f"{_LOWER_WINS} " * bool(self._deck.lower_wins[category]) + self._deck.categories[category]

    def _blank(self, card: int, size: tuple[int, int], title: int, art: int, foot: int) -> pygame.Surface:
        name = self._deck.names[card]
        face = canvas(size, hsl(hue_of(name), 48, 24))
        inside = canvas((size[0] - 2 * _EDGE, size[1] - title - foot), PAPER)
        inside.blit(emblem(name, (inside.width, art)), (0, 0))
        round_off(inside, RADIUS - 6)
        face.blit(inside, (_EDGE, title))
        place = pygame.Rect(_EDGE + 4, 2, inside.width - 8, title - 2)
        write_title(face, name, place, title * 10 // 21, WHITE)
        round_off(face, RADIUS)
        return face

    def _row(self, face: pygame.Surface, row: pygame.Rect, card: int, category: int, numbered: bool) -> None:
        hue, roomy = hue_of(self._deck.names[card]), row.height > 30
        size, thickness = (15, 5) if roomy else (13, 3)
        if numbered:
            key = pygame.Rect(row.left - 2, row.centery - 10, 22, 20)
            box(face, key, hsl(hue, 48, 24), 5)
            write(face, str(category + 1), key, 12, WHITE, bold=True, align="center")
            row = pygame.Rect(row.left + 27, row.top, row.width - 27, row.height)
        bar = pygame.Rect(row.left, row.bottom - thickness - (4 if roomy else 3), row.width, thickness)
        box(face, bar, hsl(hue, 22, 87), 2)
        bar.width = max(round(bar.width * self._shares[card, category]), thickness)
        box(face, bar, hsl(hue, 58, 42), 2)
        line = pygame.Rect(row.left, row.top + 2, row.width, bar.top - row.top - 2)
        text = self._figures[category][card]
        # The label gives way to the value.
        size -= 2 * (width_of(text, size, True) > line.width * 0.6)
        line.width -= write(face, text, line, size, INK, bold=True, align="midright").width + 6
        write(face, self.label(category), line, 14 if roomy else 12, INK)


def faces_of(deck: Deck) -> Faces:
    return _faces(deck, deck.origin)


@lru_cache(maxsize=8)
def _faces(deck: Deck, origin: Origin | None) -> Faces:
    """The origin is part of the key, since equal decks may be written differently."""
    return Faces(deck)


@lru_cache(maxsize=8)
def back(size: tuple[int, int]) -> pygame.Surface:
    """The same for every card."""
    edge = max(size[0] // 35, 2)
    face = canvas(size, PAPER)
    weave, step = canvas((2 * (size[0] - 2 * edge), 2 * (size[1] - 2 * edge)), (140, 36, 52)), 8 + 4 * edge
    for start in range(-weave.height, weave.width, step):
        for top, bottom in ((start, start + weave.height), (start + weave.height, start)):
            pygame.draw.line(weave, (190, 92, 88), (top, 0), (bottom, weave.height), 3)
    weave = pygame.transform.smoothscale_by(weave, 0.5)
    round_off(weave, edge)
    face.blit(weave, (edge, edge))
    round_off(face, min(2 * edge, RADIUS))
    return face
