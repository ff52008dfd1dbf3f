"""A card's picture: a rosette over hills, all decided by the card's name."""

import math
import random
from functools import lru_cache

import pygame

from playbench.envs.toptrumps.drawing.paint import GOLD, PAPER, Colour, canvas, hsl, mix

_FINE = 2  # drawn so many times larger, and shrunk for smooth edges
_Point = tuple[float, float]


def hue_of(name: str) -> float:
    return _chance(name).random() * 360


@lru_cache(maxsize=64)
def emblem(name: str, size: tuple[int, int]) -> pygame.Surface:
    chance, hue = _chance(name), hue_of(name)
    chance.random()  # the hue's
    other = hue + (40 + chance.random() * 50) * (1 if chance.random() < 0.5 else -1)
    art = canvas((size[0] * _FINE, size[1] * _FINE), PAPER)
    points = 5 + int(chance.random() * 6)
    _sky(art, hsl(hue, 55, 48), hsl(other, 65, 80), points)
    for depth in range(3):
        _hill(art, chance, 0.62 + 0.13 * depth, hsl(hue, 42, 42 - 9 * depth))
    _rosette(art, chance, points, [hsl(hue, 55, 20), hsl(other, 62, 66), PAPER, hsl(hue, 55, 48), GOLD])
    return pygame.transform.smoothscale(art, size)


def _chance(name: str) -> random.Random:
    """Python promises that `random()` gives the same numbers for a seed in every release."""
    return random.Random(name.encode(errors="replace"))


def _sky(art: pygame.Surface, high: Colour, low: Colour, points: int) -> None:
    for y in range(0, art.height, _FINE):
        art.fill(mix(high, low, min(y / art.height * 1.3, 1)), (0, y, art.width, _FINE))
    rays, step = canvas(art.size, PAPER, 0), math.pi / (2 * points)
    for ray in range(2 * points):
        edges = [_polar(art, art.width, (2 * ray + side) * step) for side in (-0.5, 0.5)]
        pygame.draw.polygon(rays, (*PAPER, 34), [art.get_rect().center, *edges])
    art.blit(rays, (0, 0))


def _hill(art: pygame.Surface, chance: random.Random, level: float, colour: Colour) -> None:
    waves = [((1 + chance.random()) * pace, chance.random() * math.tau, 0.08 / pace) for pace in (1, 2.5)]
    ridge = [
        (x, art.height * (level + sum(size * math.sin(x / art.height * 1.6 * pace + at) for pace, at, size in waves)))
        for x in range(0, art.width + 8, 8)
    ]
    pygame.draw.polygon(art, colour, [*ridge, art.size, (0, art.height)])


def _rosette(art: pygame.Surface, chance: random.Random, points: int, colours: list[Colour]) -> None:
    """Rings of petals or spikes, each within the last and turned by half a point."""
    radius, centre = art.height * 0.43, art.get_rect().center
    dark, *bright = colours
    pygame.draw.circle(art, PAPER, centre, radius)
    pygame.draw.circle(art, dark, centre, radius * 0.94)
    radius *= 0.88
    bright.sort(key=lambda _: chance.random())
    for ring, colour in enumerate(bright):
        depth, spiked = 0.2 + chance.random() * 0.3, chance.random() < 0.5
        outline = []
        for step in range(points * 12):
            phase = abs(step % 12 - 6) / 6
            dip = 1 - phase if spiked else 1 - math.sin(phase * math.pi / 2)
            outline.append((1 - depth * dip, (step / 12 + ring / 2) * math.tau / points))
        for rim, fill in ((1.5 * _FINE, dark), (0, colour)):
            pygame.draw.polygon(art, fill, [_polar(art, radius * reach + rim, angle) for reach, angle in outline])
        radius *= 0.62 + chance.random() * 0.16
    pygame.draw.circle(art, dark, centre, radius * 0.5)


def _polar(art: pygame.Surface, radius: float, angle: float) -> _Point:
    return art.width / 2 + radius * math.sin(angle), art.height / 2 - radius * math.cos(angle)
