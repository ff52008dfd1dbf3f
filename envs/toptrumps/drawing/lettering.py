"""Any text, made to fit its place."""

import unicodedata
from functools import cache
from importlib.metadata import distribution

import pygame

from playbench.envs.toptrumps.drawing.paint import Colour

_SMALLEST = 11  # pixels
_MOST_LETTERS = 200  # more than any place holds
_INVISIBLE = {"Cc", "Cs", "Zl", "Zp"}  # Unicode's control characters, surrogates and line breaks


def write(
    surface: pygame.Surface,
    text: str,
    place: pygame.Rect,
    size: int,
    colour: Colour,
    *,
    bold: bool = False,
    align: str = "midleft",
) -> pygame.Rect:
    """Write one line, and return what it covers. Too long a text shrinks by up to a quarter, and then is cut short."""
    text = _printable(text)
    smallest = min(max(size * 3 // 4, _SMALLEST), size)
    while size > smallest and width_of(text, size, bold) > place.width:
        size -= 1
    if width_of(text, size, bold) > place.width:
        while text and width_of(f"{text}…", size, bold) > place.width:
            text = text[:-1].rstrip()
        text += "…"
    # SDL refuses a text of no width.
    line = _font(size, bold).render(text if width_of(text, size, bold) else " ", True, colour)
    covered = line.get_rect(**{align: getattr(place, align)})
    surface.blit(line, covered)
    return covered


def width_of(text: str, size: int, bold: bool = False) -> int:
    return _font(size, bold).size(text)[0]


def _printable(text: str) -> str:
    letters = unicodedata.normalize("NFC", text.strip()[:_MOST_LETTERS])
    return " ".join("".join(" " if unicodedata.category(x) in _INVISIBLE else x for x in letters).split())


def _font(size: int, bold: bool) -> pygame.font.Font:
    try:
        _opened(size, bold).get_height()
    except pygame.error:  # on first use, and after anyone's pygame.quit(), which closes all fonts
        pygame.font.init()
        _opened.cache_clear()
    return _opened(size, bold)


@cache
def _opened(size: int, bold: bool) -> pygame.font.Font:
    # Importing matplotlib would take half a second.
    file = f"matplotlib/mpl-data/fonts/ttf/DejaVuSans{'-Bold' * bold}.ttf"
    return pygame.font.Font(str(distribution("matplotlib").locate_file(file)), size)
