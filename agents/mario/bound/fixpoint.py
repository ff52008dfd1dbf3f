"""Following flights and their consequences until nothing new comes of them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playbench.agents.mario.bound.arrivals import admit, last_column_in_window
from playbench.agents.mario.bound.consequences import weigh
from playbench.agents.mario.bound.flights import ZONE, rounding_a_tick, tables
from playbench.agents.mario.bound.glitches import embed
from playbench.agents.mario.bound.launches import FROM_AIR, LAUNCHES, OPENING, PLAYER, follow, want
from playbench.agents.mario.bound.zones import (
    BLOCKED,
    CHANGED,
    CHUNK,
    DOUBTFUL,
    PER_CELL,
    PIT_ROWS,
    PROGRESS,
    SKY_ROWS,
    STALE,
    Field,
    new_field,
    stir,
    survey,
)
from playbench.envs.mario.batch import start_games
from playbench.envs.mario.codes import SCREEN, Mode
from playbench.envs.mario.player import LARGE_HEIGHT, SMALL_HEIGHT
from playbench.envs.mario.spawning import BOTTOM_MARGIN
from playbench.envs.mario.sprites import SHELL_SPEED
from playbench.envs.mario.state import Records, Words, World, open_world
from playbench.kernels import Bare, kernel, subkernel

MAX_ZONES = 12_000_000  # 17 bytes each
_ROWS_BEFORE_A_SHOT = 64  # the player falls further than this before the first cannon fires
_PASSES_A_CALL = 200  # so that Ctrl-C is heard
_PASSES_A_CHUNK = 1000  # on average, after which the bound is given up


@dataclass(frozen=True)
class Bound:
    """What was found of a level whose exit is out of reach, or of any level if `whole` was asked for."""

    closed: bool  # the exit lies beyond it
    footing: tuple[int, int] | None  # the rightmost column, and its row, in which he may be able to stand
    walled: bool  # a tile stops him there; else it is a gap
    seen: NDArray[np.int32]

    def allows(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.bool_]:
        """Whether the player may be at these places."""
        bands, zones = np.floor_divide(y, ZONE).astype(int) + PER_CELL * SKY_ROWS, np.floor_divide(x, ZONE).astype(int)
        return np.asarray(self.seen[np.minimum(bands, len(self.seen) - 1), zones] >> PLAYER & 1, bool)


def bound(symbols: NDArray[np.uint8], mode: int = 0, camera_width: int = SCREEN, whole: bool = False) -> Bound | None:
    """The bound of a level, or None if it cannot be worked out.

    Unless `whole` is set, it is also None as soon as the exit is within it.
    """
    height, width = symbols.shape
    bands = PER_CELL * (SKY_ROWS + height + PIT_ROWS)
    if bands * PER_CELL * width > MAX_ZONES:
        return None
    states, cells = batch = start_games(symbols[np.newaxis], mode, 0, camera_width)
    ticks = tables(bands)
    progress = np.zeros(1, PROGRESS)
    progress["goal"] = goal = PER_CELL * batch.headers["exit_column"][0]
    progress["bottom"] = PER_CELL * (SKY_ROWS + height) + BOTTOM_MARGIN // ZONE
    progress["influence"] = ticks[1].max() * SHELL_SPEED / ZONE // CHUNK + 1
    progress["rounding"], progress["footing_zone"] = rounding_a_tick(width), -1
    if whole:
        progress["goal"] = PER_CELL * width + 1
    parts = new_field(cells[0]["tile"].reshape(width, height).T, progress, ticks)
    field = Field(progress[0], *parts[1:])

    for call in range(len(field.dirty) * _PASSES_A_CHUNK // _PASSES_A_CALL):
        if _advance(parts, states[0], cells[0], call == 0):
            break
    found = field.progress
    if field.dirty.any() or found.unbounded or found.furthest >= found.goal:
        return None
    footing = int(found.footing_zone - 1) // PER_CELL, int(found.footing_band) // PER_CELL - SKY_ROWS
    standing = (max(footing[0], 0), footing[1]) if found.footing_zone >= 0 else None
    walled = standing is not None and _meets_wall(field)
    return Bound(bool(found.furthest < goal), standing, walled, field.seen)


def _meets_wall(field: Field) -> bool:
    """Whether a tile is what stops the player at the height of his last footing."""
    band = field.progress.footing_band
    beyond = np.flatnonzero(field.seen[band] >> PLAYER & 1).max(initial=field.progress.footing_zone) + 1
    return bool(beyond < field.zones.shape[1] and field.zones[band, beyond] & BLOCKED)


@kernel
def _advance(parts: Bare, state: Words, cells: Records, first_call: bool) -> bool:
    """Work on the leftmost dirty chunks for a while, and say whether the answer is known."""
    field, world = Field(parts[0][0], *parts[1:]), open_world(state, cells)
    progress, game = field.progress, world.game
    if first_call:
        survey(field, 0, len(field.zones), 0, field.zones.shape[1])
        band, zone = PER_CELL * (SKY_ROWS + game.start_row) + 3, PER_CELL * game.start_column + 2
        progress.large, progress.furthest = game.mode != Mode.SMALL, zone
        embed(field, PLAYER, band, zone, (LARGE_HEIGHT if progress.large else SMALL_HEIGHT) // ZONE)
        want(field, OPENING if game.height < _ROWS_BEFORE_A_SHOT else FROM_AIR[PLAYER], band, zone, zone)
        stir(field, 0, PER_CELL * last_column_in_window(field, game), CHANGED)
    for _ in range(_PASSES_A_CALL):
        if progress.furthest >= progress.goal or progress.unbounded or not (_find_news(field) or _refresh(field)):
            return True
        before = progress.furthest
        _work_on(field, world, progress.next_chunk)
        if progress.furthest > before:
            # Marks ahead enter the window, and those behind may leave it and come back facing right.
            stir(
                field,
                before - game.camera_width // (2 * ZONE) - 3 * PER_CELL,
                PER_CELL * last_column_in_window(field, game),
                CHANGED,
            )
    return False


@subkernel
def _find_news(field: Field) -> bool:
    progress = field.progress
    while progress.next_chunk < len(field.dirty) and not field.dirty[progress.next_chunk] & ~STALE:
        progress.next_chunk += 1
    return bool(progress.next_chunk < len(field.dirty))


@subkernel
def _refresh(field: Field) -> bool:
    """Have the stale flights followed again. This waits until all else is done, so that one round serves many tiles."""
    for chunk in range(len(field.dirty)):
        if field.dirty[chunk]:
            field.dirty[chunk] = 0
            field.launched[:, chunk * CHUNK : (chunk + 1) * CHUNK] = 0
            stir(field, chunk * CHUNK, chunk * CHUNK, CHANGED)
    return _find_news(field)


@subkernel
def _work_on(field: Field, world: World, chunk: int) -> None:
    first, end = chunk * CHUNK, min((chunk + 1) * CHUNK, field.zones.shape[1])
    if field.dirty[chunk] & DOUBTFUL:
        field.weighed[:, first:end] = 0
    field.dirty[chunk] &= STALE
    for column in range(first // PER_CELL, min(end // PER_CELL, last_column_in_window(field, world.game) + 1)):
        admit(field, world, column)
    for band in range(len(field.zones)):
        for zone in range(first, end):
            if field.seen[band, zone] != field.weighed[band, zone]:
                weigh(field, band, zone)
    for band in range(len(field.zones)):
        wanted, launched = field.wanted[band], field.launched[band]
        for zone in range(first, end):
            for launch in range(LAUNCHES if wanted[zone] & ~launched[zone] else 0):
                last = zone
                while last < end and (wanted[last] & ~launched[last]) >> launch & 1:
                    launched[last] |= 1 << launch
                    last += 1
                if last > zone:
                    follow(field, launch, band, zone, last - 1)
