"""Following flights and their consequences until nothing new comes of them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playbench.agents.mario.bound.arrivals import admit, last_column_in_window
from playbench.agents.mario.bound.consequences import weigh
from playbench.agents.mario.bound.flights import ZONE, rounding_a_tick
from playbench.agents.mario.bound.glitches import embed
from playbench.agents.mario.bound.launches import (
    BOUNCES,
    FROM_AIR,
    LAUNCHES,
    OPENING,
    PLAYER,
    Air,
    follow,
    longest_flight,
    new_air,
    want,
)
from playbench.agents.mario.bound.zones import (
    BLOCKED,
    BOUNCY,
    CHANGED,
    CHUNK,
    DOUBTFUL,
    NEARBY,
    PER_CELL,
    PIT_ROWS,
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
from playbench.envs.mario.state import Records, Words, World, open_world
from playbench.kernels import Bare, inlined, kernel, subkernel, widen

MAX_ZONES = 12_000_000  # 17 bytes each
_ROWS_BEFORE_A_SHOT = 64  # the player falls further than this before the first cannon fires
_CHUNKS_AT_THE_FRONT, _CHUNKS_AWAITED = 8, 4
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
    field, air = new_field(cells[0]["tile"].reshape(width, height).T), new_air(bands, PER_CELL * width)
    found, goal = field.progress[0], PER_CELL * batch.headers["exit_column"][0]
    found.goal = PER_CELL * width + 1 if whole else goal
    found.bottom = PER_CELL * (SKY_ROWS + height) + BOTTOM_MARGIN // ZONE
    found.rounding, found.footing_zone = rounding_a_tick(width), -1
    # A trace heeds changed tiles until the player can be at it. By then it has gone under an eighth of the camera.
    found.influence = max(longest_flight(air, found.rounding), camera_width / 8) // ZONE + NEARBY

    for call in range(len(field.dirty) * _PASSES_A_CHUNK // _PASSES_A_CALL):
        if _advance(tuple(field), tuple(air), states[0], cells[0], call == 0):
            break
    if field.dirty.any() or found.unbounded or found.furthest >= found.goal:
        return None
    footing = int(found.footing_zone - 1) // PER_CELL, int(found.footing_band) // PER_CELL - SKY_ROWS
    standing = (max(footing[0], 0), footing[1]) if found.footing_zone >= 0 else None
    walled = standing is not None and _meets_wall(field)
    return Bound(bool(found.furthest < goal), standing, walled, field.seen)


def _meets_wall(field: Field) -> bool:
    """Whether a tile is what stops the player at the height of his last footing."""
    band, zone = field.progress[0][["footing_band", "footing_zone"]].tolist()
    beyond = np.flatnonzero(field.seen[band] >> PLAYER & 1).max(initial=zone) + 1
    return bool(beyond < field.zones.shape[1] and field.zones[band, beyond] & BLOCKED)


@kernel
def _advance(field_parts: Bare, air_parts: Bare, state: Words, cells: Records, first_call: bool) -> bool:
    """Work on the dirty chunks for a while, and say whether the answer is known."""
    field, air, world = Field(field_parts[0][0], *field_parts[1:]), Air(*air_parts), open_world(state, cells)
    progress, game = field.progress, world.game
    if first_call:
        survey(field, 0, len(field.zones), 0, field.zones.shape[1])
        band, zone = PER_CELL * (SKY_ROWS + game.start_row) + 3, PER_CELL * game.start_column + 2
        progress.large, progress.furthest = game.mode != Mode.SMALL, zone
        embed(field, PLAYER, band, zone, (LARGE_HEIGHT if progress.large else SMALL_HEIGHT) // ZONE)
        want(field, OPENING if game.height < _ROWS_BEFORE_A_SHOT else FROM_AIR[PLAYER], band, zone, zone)
        stir(field, 0, PER_CELL * last_column_in_window(field, game), CHANGED)
    for _ in range(_PASSES_A_CALL):
        chunk = _next_chunk(field)
        if progress.furthest >= progress.goal or progress.unbounded or chunk < 0:
            return True
        furthest, last_launch, horizon = progress.furthest, progress.last_launch, progress.horizon
        _work_on(field, air, world, chunk)
        if progress.furthest > furthest or progress.last_launch > last_launch or progress.horizon > horizon:
            # Marks ahead enter the window or last longer, and those behind may leave it and come back facing right.
            behind = min(furthest - game.camera_width // (2 * ZONE) - 3 * PER_CELL, int(last_launch / ZONE))
            stir(field, behind, PER_CELL * last_column_in_window(field, game), CHANGED)
    return False


@subkernel
def _next_chunk(field: Field) -> int:
    """A dirty chunk, or -1.

    Near the player's furthest point they are taken from the right, so that a bound which takes in the exit gets there
    with most of its work undone. The rest are taken from the left, from where bodies are brought along. Stale flights
    and bounces, which are most of the work, wait for the news near them, so that one round serves much.
    """
    dirty, front = field.dirty, max(field.progress.furthest // CHUNK - _CHUNKS_AT_THE_FRONT, 0)
    for first, end, way in ((len(dirty) - 1, front - 1, -1), (0, len(dirty), 1)):
        for chunk in range(first, end, way):
            if dirty[chunk]:
                for near in range(chunk, min(max(chunk + way * _CHUNKS_AWAITED, -1), len(dirty)), way):
                    if dirty[near] & (CHANGED | DOUBTFUL):
                        return near
                return chunk
    return -1


@subkernel
def _work_on(field: Field, air: Air, world: World, chunk: int) -> None:
    first, end, dirt = chunk * CHUNK, min((chunk + 1) * CHUNK, field.zones.shape[1]), field.dirty[chunk]
    refreshing, waiting = dirt & ~BOUNCY == STALE, 0 if dirt == BOUNCY else BOUNCES
    field.dirty[chunk] = 0 if refreshing else dirt & STALE
    for band in range(len(field.zones) if refreshing or dirt & DOUBTFUL else 0):
        forgotten = field.launched[band] if refreshing else field.weighed[band]
        for zone in range(first, end):
            forgotten[zone] = 0
    for column in range(first // PER_CELL, min(end // PER_CELL, last_column_in_window(field, world.game) + 1)):
        admit(field, world, column)
    for band in range(len(field.zones)):
        seen, weighed = field.seen[band, first:end], field.weighed[band, first:end]
        for zone in range(len(seen) if _unmatched(seen, weighed) else 0):
            if seen[zone] != weighed[zone]:
                weigh(field, band, first + zone)
    for band in range(len(field.zones)):
        wanted, launched = field.wanted[band, first:end], field.launched[band, first:end]
        due = _unmatched(wanted, launched)
        if due & waiting:
            stir(field, first, first, BOUNCY)
        for launch in range(LAUNCHES if due & ~waiting else 0):
            for zone in range(len(wanted) if (due & ~waiting) >> launch & 1 else 0):
                last = zone
                while last < len(wanted) and (wanted[last] & ~launched[last]) >> launch & 1:
                    launched[last] |= 1 << launch
                    last += 1
                if last > zone:
                    follow(field, air, launch, band, first + zone, first + last - 1)


@inlined
def _unmatched(bits: NDArray[np.int32], others: NDArray[np.int32]) -> int:
    """The bits that any zone has in the one and not in the other."""
    found = np.int32(0)
    for zone in range(len(bits)):
        found = np.int32(found | bits[zone] & ~others[zone])
    return widen(found)
