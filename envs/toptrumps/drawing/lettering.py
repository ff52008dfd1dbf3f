"""Any text, made to fit its place."""

import re
import unicodedata
from functools import cache
from importlib.metadata import distribution

import pygame

from playbench.envs.toptrumps.drawing.paint import Colour

_SMALLEST = 11  # pixels
_MOST_LETTERS = 200  # more than any place holds
_INVISIBLE = {"Cc", "Cs", "Zl", "Zp"}  # Unicode's control characters, surrogates and line breaks
_LEFTWARD = {"Hebr": "\u0590-\u05ff", "Arab": "\u0600-\u065f\u066e-\u06ef"}  # without digits, which run rightward
_LEFTWARD_RUN = re.compile("|".join(f"(?P<{script}>[{span}][ {span}]*)" for script, span in _LEFTWARD.items()))
_RIGHTWARD = "Zyyy"  # the code for no script in particular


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
    """Write a line, and return what it covers. Too long a text shrinks by up to a quarter, and then is cut short."""
    text = _printable(text)
    smallest = _shrunk(size)
    while size > smallest and width_of(text, size, bold) > place.width:
        size -= 1
    if width_of(text, size, bold) > place.width:
        while text and width_of(f"{text}…", size, bold) > place.width:
            text = text[:-1].rstrip()
        text += "…"
    covered = pygame.Rect(0, 0, width_of(text, size, bold), _font(size, bold, _RIGHTWARD).get_height())
    setattr(covered, align, getattr(place, align))
    left = covered.left
    for run, script in _runs(text):
        font = _font(size, bold, script)
        if width := font.size(run)[0]:  # SDL refuses a text of no width
            surface.blit(font.render(run, True, colour), (left, covered.top))
        left += width
    return covered


def write_title(surface: pygame.Surface, text: str, place: pygame.Rect, size: int, colour: Colour) -> None:
    """Bold and centred, and in two smaller lines if one is too short."""
    words = _printable(text).split()
    if len(words) < 2 or width_of(" ".join(words), _shrunk(size), True) <= place.width:
        write(surface, text, place, size, colour, bold=True, align="center")
        return
    size = max(size * 2 // 3, _SMALLEST)
    splits = [(" ".join(words[:count]), " ".join(words[count:])) for count in range(1, len(words))]
    widths = [max(width_of(line, size, True) for line in lines) for lines in splits]
    for side, line in zip((-1, 1), splits[widths.index(min(widths))], strict=True):
        write(surface, line, place.move(0, side * (size // 2 + 1)), size, colour, bold=True, align="center")


def width_of(text: str, size: int, bold: bool) -> int:
    return sum(_font(size, bold, script).size(run)[0] for run, script in _runs(text))


def _shrunk(size: int) -> int:
    return max(size * 3 // 4, _SMALLEST)


def _printable(text: str) -> str:
    letters = unicodedata.normalize("NFC", text.strip()[:_MOST_LETTERS])
    return "".join(" " if unicodedata.category(letter) in _INVISIBLE else letter for letter in letters)


def _runs(text: str) -> list[tuple[str, str]]:
    """A text's parts and their scripts, from left to right: SDL writes in one direction at a time."""
    runs, start = [], 0
    for found in _LEFTWARD_RUN.finditer(text):
        end = found.start() + len(found[0].rstrip())
        runs += [(text[start : found.start()], _RIGHTWARD), (text[found.start() : end], str(found.lastgroup))]
        start = end
    runs.append((text[start:], _RIGHTWARD))
    if len(runs) == 1 or any(map(str.isalpha, runs[0][0])):
        return runs
    # The text as a whole runs leftward, so the spaces around each part change sides too.
    return [("".join(run.partition(run.strip() or " ")[::-1]), script) for run, script in reversed(runs)]


def _font(size: int, bold: bool, script: str) -> pygame.font.Font:
    try:
        _opened(size, bold, script).get_height()
    except pygame.error:  # on first use, and after anyone's pygame.quit(), which closes all fonts
        pygame.font.init()
        _opened.cache_clear()
    return _opened(size, bold, script)


@cache
def _opened(size: int, bold: bool, script: str) -> pygame.font.Font:
    # Found without importing matplotlib, which is slow.
    file = f"matplotlib/mpl-data/fonts/ttf/DejaVuSans{'-Bold' * bold}.ttf"
    font = pygame.font.Font(str(distribution("matplotlib").locate_file(file)), size)
    if script in _LEFTWARD:
        font.set_script(script)
        font.set_direction(pygame.DIRECTION_RTL)
    return font
