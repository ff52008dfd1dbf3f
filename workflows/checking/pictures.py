"""The page's pictures of levels, cut to the part that matters."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from playbench.envs.mario.codes import CELL
from playbench.envs.mario.drawing import draw_difficulty, draw_level
from playbench.envs.mario.drawing.path import Pen
from playbench.envs.pictures import Pixels
from playbench.workflows.checking.judging import Settings
from playbench.workflows.checking.row import CheckedLevel
from playbench.workflows.pages import BAD, INK, picture_uri

COLUMNS = 61  # what the page shows unshrunk
MAX_CELLS = 170_000  # a level is drawn whole before it is cut
_STRIPS = 4  # of a level that is alone on its page
_RULER, _NUMBERED = 18, 5  # its height in pixels, and the columns from one number to the next


@dataclass(frozen=True)
class Picture:
    row: CheckedLevel
    strips: list[Pixels]  # none if the level is too large
    columns: range

    @property
    def uris(self) -> list[str]:
        return list(map(picture_uri, self.strips))


def as_png(pictures: list[Picture]) -> bytes | None:
    """All strips, one below the other."""
    if not (strips := [strip for picture in pictures for strip in picture.strips]):
        return None
    width = max(strip.shape[1] for strip in strips)
    padded = [np.pad(strip, ((0, 0), (0, width - strip.shape[1]), (0, 0)), constant_values=255) for strip in strips]
    Image.fromarray(np.vstack(padded)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def route_picture(row: CheckedLevel, settings: Settings, alone: bool = False) -> Picture:
    """With a frame round the place that stops the player."""
    if not row.level or row.level.symbols.size > MAX_CELLS:
        return Picture(row, [], range(0))
    image = draw_level(row.level, list(row.route), mode=settings.mode, timer=settings.timer)
    column, line = row.place or (0, 0)
    if row.place:
        x, y = CELL * (column + 0.5), CELL * (min(max(line, 0.5), row.level.height - 1.5) + 0.5)
        corners = [(x + 13 * right, y + 13 * down) for right, down in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))]
        for colour, width in (("#ffffff", 6), (BAD, 3)):
            Pen(image, 1).stroke(corners, colour, width)
    return _cut(row, image, column, alone)


def heat_picture(row: CheckedLevel, settings: Settings, alone: bool = False) -> Picture:
    """Around the place where most episodes end. They are played again, as results keep only their columns."""
    if not row.level or row.level.symbols.size > MAX_CELLS:
        return Picture(row, [], range(0))
    image = draw_difficulty(row.level, settings.difficulty_of(row.level, list(row.route)))
    worst = max(row.spots("deaths") + row.spots("stuck"), key=lambda spot: spot[2], default=(0, 0, 0))
    height = row.level.height * CELL
    picture = _cut(row, image[:height, : row.level.width * CELL], worst[0], alone)
    key = image[height:, : COLUMNS * CELL].copy()  # a view would keep the whole image alive
    return Picture(row, [*picture.strips, key], picture.columns)


def _cut(row: CheckedLevel, image: Pixels, centre: int, alone: bool) -> Picture:
    width = image.shape[1] // CELL
    shown = min(COLUMNS * (_STRIPS if alone else 1), width)
    first = min(max(centre - shown // 2, 0), width - shown)
    starts = range(first, first + shown, COLUMNS)
    strips = [_below_ruler(image[:, CELL * start : CELL * (start + COLUMNS)], start) for start in starts]
    return Picture(row, strips, range(first, first + shown))


def _below_ruler(strip: Pixels, first: int) -> Pixels:
    """With the numbers of the columns, as messages give them."""
    ruler = Image.new("RGB", (strip.shape[1], _RULER), "white")
    pen = ImageDraw.Draw(ruler)
    for column in range(first + -first % _NUMBERED, first + ruler.width // CELL, _NUMBERED):
        left = CELL * (column - first)
        pen.rectangle((left, _RULER - 2, left + CELL - 1, _RULER), INK)
        width = pen.textlength(str(column))
        pen.text((min(max(left + (CELL - width) / 2, 0), ruler.width - width), 3), str(column), INK)
    return np.vstack([np.asarray(ruler), strip])
