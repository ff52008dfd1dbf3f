"""The level as a grid of zones, 4 x 4 pixels each, and what may be true of each zone and tile.

Within a zone, all of a body's probes lie in the same cells. The engine keeps a box 8 wide and 12 high above a body's
feet out of solid tiles, so a body can only be in zones that are not blocked. Where the engine may fail to, the tile is
made a ghost, which blocks nothing: for the player, or for sprites.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.agents.mario.bound.flights import ZONE
from playbench.envs.mario.blocks import FALLING, GIVES, NOTHING, POWER_UP, SOLID, STOPS
from playbench.envs.mario.codes import CELL, Kind, Tile
from playbench.envs.mario.player import LARGE_HEIGHT, SMALL_HEIGHT
from playbench.kernels import inlined, record, subkernel

Progress = Any
Flags = NDArray[np.int16]  # signed, since Numba makes a float of a signed and an unsigned integer

PER_CELL = CELL // ZONE
SMALL_BANDS, LARGE_BANDS = SMALL_HEIGHT // ZONE, LARGE_HEIGHT // ZONE
SKY_ROWS = 12  # above the level; a bounce off an enemy that hops from the top row stays within them
PIT_ROWS = 3  # below it
TOP_ROW = SKY_ROWS - 1  # row 0 is twice as thick, and stands here a second time
CHUNK = 16 * PER_CELL  # zones that are looked at together
NEARBY = 5 * PER_CELL  # zones within which a tile matters to what follows from a body's being there

# Of a tile. What changes, changes one way only: HARD is cleared, and GHOST, BUMPED and ALTERED are set. HARD, GHOST and
# BLOCKED hold for the player, and the bit after each for sprites. ALTERED is a tile that may really have changed.
HARD, GHOST = 1, 4
FLOOR, PLATFORM, BRICK, POWER, BUMPABLE, BUMPED, ALTERED = (16 << bit for bit in range(7))
# Of a zone
BLOCKED, STANDING, ON_PLATFORM, IN_PLATFORM = HARD, 4, 8, 16
FOR_ALL = 3  # times one of those three

FLAGS = np.zeros(max(Tile) + 1, np.int16)
FLAGS[STOPS & SOLID > 0] = FOR_ALL * HARD | FLOOR
FLAGS[STOPS == FALLING] = PLATFORM | FLOOR
FLAGS[[Tile.HIDDEN_COIN, Tile.HIDDEN_LIFE]] = FLOOR | FOR_ALL * GHOST | BUMPED | ALTERED  # may turn solid in a body
FLAGS[GIVES != NOTHING] |= BUMPABLE
FLAGS[GIVES == POWER_UP] |= POWER
FLAGS[Tile.BRICK] |= BRICK | BUMPABLE

PROGRESS = record(
    furthest="i8",  # the player's rightmost zone
    footing_zone="i8",  # and the rightmost one in which he may stand
    footing_band="i8",
    goal="i8",  # the zone in which he may win
    bottom="i8",  # the first band in which bodies are removed
    influence="i8",  # the zones to either side of a tile from which a flight or a trace may get to it
    last_launch="f8",  # the x beyond which the player can begin no flight
    horizon="f8",  # and that which none of his flights would pass, with nothing in its way, before he fell out
    rounding="f8",  # pixels that float32 may add to a tick's move
    large="?",
    unbounded="?",  # a body could not be followed
)


class Field(NamedTuple):
    """Arrays are indexed [row, column] or [band, zone], from SKY_ROWS above the level."""

    progress: Progress
    tiles: Flags
    zones: NDArray[np.int8]
    seen: NDArray[np.int32]  # a bit for each body that may be there
    weighed: NDArray[np.int32]  # `seen` as it was when its consequences were last drawn
    wanted: NDArray[np.int32]  # a bit for each launch that may start there
    launched: NDArray[np.int32]  # and for each that has been followed over the tiles as they now are
    dirty: NDArray[np.int8]  # by chunk


# Of a chunk
CHANGED = 1  # there is news in it
DOUBTFUL = 2  # a tile near it has changed, or the player may have grown
STALE = 4  # its flights may now go further
BOUNCY = 8  # it has bounces that are yet to be followed


def new_field(tiles: NDArray[np.uint8]) -> Field:
    """For a level's tile codes, with `progress` still as an array of one. `survey` fills in the zones."""
    flags = np.pad(np.ascontiguousarray(FLAGS[tiles]), ((SKY_ROWS, PIT_ROWS), (0, 0)))
    flags[TOP_ROW] = flags[SKY_ROWS]
    shape = PER_CELL * flags.shape[0], PER_CELL * flags.shape[1]
    seen, weighed, wanted, launched = np.zeros((4, *shape), np.int32)
    zones, dirty = np.zeros(shape, np.int8), np.zeros(-(-shape[1] // CHUNK), np.int8)
    return Field(np.zeros(1, PROGRESS), flags, zones, seen, weighed, wanted, launched, dirty)


@inlined
def column_of(tiles: Flags, zone: int) -> int:
    """The edge columns repeat outwards."""
    return min(max(zone >> 2, 0), tiles.shape[1] - 1)


@inlined
def flags_at(tiles: Flags, band: int, zone: int) -> int:
    """Those of the tiles in a band's row that a body in this zone spans."""
    if not 0 <= band >> 2 < len(tiles):
        return 0
    return int(tiles[band >> 2, column_of(tiles, zone - 1)] | tiles[band >> 2, column_of(tiles, zone + 1)])


@inlined
def side(body: int) -> int:
    """What to multiply HARD, GHOST or BLOCKED by for this body."""
    return 1 if body == Kind.PLAYER else 2


@inlined
def floor_band(field: Field, body: int, band: int, zone: int) -> int:
    """The band in which a body from here may come to stand, or -1. A platform catches feet that are just in it."""
    if field.zones[band, zone] & STANDING:
        return band
    late = band & 3 == 0 and field.zones[band, zone] & IN_PLATFORM
    return band - 1 if late and not field.zones[band - 1, zone] & BLOCKED * side(body) else -1


@subkernel
def is_near_change(field: Field, band: int, zone: int) -> bool:
    """Whether a walker here may meet a tile that has changed."""
    for column in range(column_of(field.tiles, zone - PER_CELL), column_of(field.tiles, zone + PER_CELL) + 1):
        for row in range(max(band // PER_CELL - 3, 0), min(band // PER_CELL + 2, len(field.tiles))):
            if field.tiles[row, column] & ALTERED:
                return True
    return False


@subkernel
def survey(field: Field, first_band: int, end_band: int, first_zone: int, end_zone: int) -> None:
    for band in range(max(first_band, 0), min(end_band, len(field.zones))):
        for zone in range(max(first_zone, 0), min(end_zone, field.zones.shape[1])):
            feet = flags_at(field.tiles, band, zone)
            below = flags_at(field.tiles, band + 1, zone) if band & 3 == 3 else 0
            field.zones[band, zone] = (
                (feet | flags_at(field.tiles, band - 3, zone)) & FOR_ALL * HARD
                | (STANDING if below & FLOOR else 0)
                | (ON_PLATFORM if below & PLATFORM and band >> 2 > TOP_ROW else 0)
                | (IN_PLATFORM if feet & PLATFORM else 0)
            )


@subkernel
def stir(field: Field, first_zone: int, last_zone: int, news: int) -> None:
    for chunk in range(max(first_zone // CHUNK, 0), min(last_zone // CHUNK + 1, len(field.dirty))):
        field.dirty[chunk] |= news


@subkernel
def open_tile(field: Field, row: int, column: int, sides: int, flags: int) -> None:
    """From now on these bodies may pass the tile, and may still land on it."""
    both = TOP_ROW <= row <= SKY_ROWS
    for each in range(TOP_ROW if both else row, (SKY_ROWS if both else row) + 1):
        old = field.tiles[each, column]
        if old & sides * HARD or flags & ~old:
            field.tiles[each, column] = old & ~(sides * HARD) | flags
            band, zone, reach = PER_CELL * each, PER_CELL * column, field.progress.influence
            survey(field, band, band + 2 * PER_CELL, zone - 1, zone + PER_CELL + 1)
            stir(field, zone - reach, zone + reach, STALE)
            stir(field, zone - NEARBY, zone + NEARBY, DOUBTFUL)
