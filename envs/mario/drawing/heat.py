"""The picture of a level's difficulty: where players died, where they got stuck, and the tightest jump."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pygame

from playbench.envs.mario.codes import CELL
from playbench.envs.mario.drawing.canvas import blank, checked_scale, to_rgb
from playbench.envs.mario.drawing.font import lettering
from playbench.envs.mario.drawing.overview import draw_level
from playbench.envs.mario.drawing.palette import COLOURS, WHITE
from playbench.envs.mario.drawing.path import WAIST, Pen
from playbench.envs.mario.game import checked_level
from playbench.envs.pictures import Pixels, enlarged
from playbench.levels import Level

Places = Sequence[tuple[float, float]]

# From few deaths to many. It darkens all the way, so it reads in greyscale too.
_RAMP = np.array([pygame.Color(colour)[:3] for colour in ("#ffd23f", "#f7801e", "#e0242f", "#6e0a35")], float)
_HOTTEST = 0.25  # the share of the episodes that end in one spot for the darkest colour
_SPREAD = 9  # pixels; the deviation of the bell around each death
_VEIL = 0.35  # the white over the level, so that the heat stands out
_JUMP, _STUCK = COLOURS["B"], COLOURS["z"]
_LINE, _MARGIN, _BAR = 14, 4, 40  # pixels of the key


def draw_difficulty(level: Level, difficulty: Any, skill: str | None = None, *, scale: int = 1) -> Pixels:
    """The level with a heat map of deaths, its tightest jump, and a key below, as an RGB array.

    The colours mean the same in every picture.

    Args:
        difficulty: What `playbench.agents.difficulty` found for the level.
        skill: Whose deaths to show. By default those of all skills together.
        scale: As for `draw_level`.
    """
    shown = dict(difficulty.skills) if skill is None else {skill: difficulty[skill]}
    width, height = checked_level(level).width * CELL, level.height * CELL
    key = _key(width, [f"{name} wins {round(100 * it.win_rate.mean)} in 100" for name, it in shown.items()])
    scale = checked_scale(scale, key.shape[1], height + len(key))
    image = draw_level(level, scale=scale)
    image[:] = image * np.float32(1 - _VEIL) + 255 * _VEIL

    def inside(places: Places) -> list[tuple[float, float]]:
        # A fall ends below the level, but must be seen.
        return [(min(max(x, 0), width - 1), min(max(y - WAIST, WAIST), height - WAIST)) for x, y in places]

    deaths = inside([place for it in shown.values() for place in it.deaths])
    _draw_heat(image, deaths, difficulty.episodes * len(shown), scale)
    stuck = inside([place for it in shown.values() for place in it.gave_up + it.timed_out])
    for column, row in {(x // CELL, y // CELL) for x, y in stuck}:
        _draw_stuck(Pen(image, scale), CELL * (column + 0.5), CELL * (row + 0.5))
    if jump := difficulty.tightest_jump:
        x, y = inside([jump.place])[0]
        _draw_jump(Pen(image, scale), x, y)
        label = _text(f"{jump.window} tick{'s' * (jump.window > 1)}")
        left = min(max(round(x) - label.shape[1] // 2, 0), max(width - label.shape[1], 0))
        top = round(y) - 12 - len(label)
        _paste(image, enlarged(label, scale), left * scale, (top if top >= 0 else round(y) + 8) * scale)
    image = np.pad(image, ((0, 0), (0, (key.shape[1] - width) * scale), (0, 0)), constant_values=255)
    return np.vstack([image, enlarged(key, scale)])


def _colours(shares: Any) -> Any:
    """For shares of the episodes. The square root keeps a lone death in sight."""
    heat = np.sqrt(np.asarray(shares) / _HOTTEST)
    return np.stack([np.interp(heat, np.linspace(0, 1, len(_RAMP)), part) for part in _RAMP.T], axis=-1)


def _draw_heat(image: Pixels, deaths: Places, episodes: int, scale: int) -> None:
    reach = 3 * _SPREAD
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / _SPREAD) ** 2)
    spot = np.outer(bell, bell)
    counts = np.zeros([side // scale + 2 * reach for side in image.shape[:2]], np.float32)
    for x, y in deaths:
        counts[int(y) : int(y) + len(spot), int(x) : int(x) + len(spot)] += spot
    counts = counts[reach:-reach, reach:-reach].repeat(scale, axis=0).repeat(scale, axis=1)
    hot = counts > 0.2
    cover = np.minimum(2 * (counts[hot] - 0.2), 0.85)[:, np.newaxis]
    image[hot] = (1 - cover) * image[hot] + cover * _colours(counts[hot] / max(episodes, 1))


def _draw_stuck(pen: Pen, x: float, y: float) -> None:
    pen.stroke([(x, y)], COLOURS["w"], 11)
    pen.stroke([(x, y)], _STUCK, 9)
    for side in (-1.5, 1.5):
        pen.stroke([(x + side, y - 1.8), (x + side, y + 1.8)], COLOURS["w"], 1.4)


def _draw_jump(pen: Pen, x: float, y: float) -> None:
    for colour, width in ((COLOURS["w"], 5), (_JUMP, 2.6)):
        pen.stroke([(x, y + 5), (x, y - 5)], colour, width)
        pen.stroke([(x - 4, y - 1), (x, y - 5), (x + 4, y - 1)], colour, width)


def _text(text: str) -> Pixels:
    letters = lettering(text)
    card = blank(letters.get_width() + 4, letters.get_height() + 2, WHITE)
    card.blit(letters, (2, 1))
    return to_rgb(card, 1)


def _paste(image: Pixels, part: Pixels, left: int, top: int) -> None:
    target = image[top : top + len(part), left : left + part.shape[1]]
    target[:] = part[: len(target), : target.shape[1]]


def _key(width: int, win_rates: list[str]) -> Pixels:
    """Its entries flow into lines. It is wider than a level only if an entry is."""
    paper = pygame.Color(COLOURS["w"])[:3]
    marks = [np.full((_LINE, _LINE, 3), paper, np.uint8) for _ in range(2)]
    for mark, draw in zip(marks, (_draw_jump, _draw_stuck), strict=True):
        draw(Pen(mark, 1), _LINE / 2, _LINE / 2)
    bar = np.tile(_colours(_HOTTEST * np.linspace(0, 1, _BAR) ** 2).astype(np.uint8), (_LINE // 2, 1, 1))
    entries = [
        [_text("deaths in 100 tries 0"), bar, _text(f"{100 * _HOTTEST:.0f} or more")],
        [marks[0], _text("tightest jump")],
        [marks[1], _text("gave up or out of time")],
        *([_text(text)] for text in win_rates),
    ]
    lengths = [sum(part.shape[1] for part in entry) for entry in entries]
    width = max(width, max(lengths) + 2 * _MARGIN)
    key = np.full((len(entries) * _LINE + 2 * _MARGIN, width, 3), paper, np.uint8)
    x = y = _MARGIN
    for entry, length in zip(entries, lengths, strict=True):
        if x + length + _MARGIN > width:
            x, y = _MARGIN, y + _LINE
        for part in entry:
            _paste(key, part, x, y + (_LINE - len(part)) // 2)
            x += part.shape[1]
        x += _LINE
    return key[: y + _LINE + _MARGIN]
