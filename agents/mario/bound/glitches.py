"""The ways in which the engine lets a body get into a solid tile."""

from playbench.agents.mario.bound.launches import (
    BOUNCES,
    FROM_AIR,
    FROM_TILE,
    LATER,
    PLAYER,
    RISING,
    STUCK,
    see_all,
    want,
)
from playbench.agents.mario.bound.zones import (
    BRICK,
    GHOST,
    HARD,
    LARGE_BANDS,
    PER_CELL,
    TOP_ROW,
    Field,
    column_of,
    flags_at,
    open_tile,
    side,
)
from playbench.kernels import inlined, subkernel


@subkernel
def embed(field: Field, body: int, band: int, zone: int, tall: int) -> None:
    """A body of so many bands may appear here, whatever is in the way. Those tiles then stop it no longer."""
    for column in (column_of(field.tiles, zone - 1), column_of(field.tiles, zone + 1)):
        for row in range(max((band - tall) >> 2, 0), (band >> 2) + 1):
            if field.tiles[row, column] & (HARD * side(body) | BRICK):
                open_tile(field, row, column, side(body), GHOST * side(body))


@subkernel
def stand_up(field: Field, band: int, zone: int) -> None:
    """The player may grow or stop ducking here, whatever is above him."""
    head = band - LARGE_BANDS
    if flags_at(field.tiles, head, zone) & (HARD | BRICK):
        if head >> 2 == TOP_ROW:
            embed(field, PLAYER, band, zone, LARGE_BANDS)
        # Until he has dropped clear of the tile, it may put him anywhere below it, or lift his head to its top.
        first, last = _under_tiles(field, head, zone)
        for each in range((head & ~3) + LARGE_BANDS, min((head | 3) + LARGE_BANDS + 1, len(field.zones))):
            want(field, FROM_AIR[PLAYER], each, first - 3, last + 3)
            see_all(field, 1 << PLAYER | 1 << LATER | 1 << STUCK, each, first, last)


@subkernel
def push_up(field: Field, band: int, zone: int) -> None:
    """The player rises with his head in a tile. He feels only the tile above that one."""
    head = band - LARGE_BANDS
    if not flags_at(field.tiles, head, zone) & (HARD | BRICK):
        return
    if not flags_at(field.tiles, head - PER_CELL, zone) & HARD:
        embed(field, PLAYER, band, zone, LARGE_BANDS)
    elif _may_bounce(field, (head & ~3) + LARGE_BANDS, zone):
        # If he shrinks and bounces at once, all of him gets into the tile, and may leave it by a side.
        first, last = _under_tiles(field, head, zone)
        want(field, FROM_TILE[PLAYER], head | 3, first - 3, last + 3)
        for each in range((head | 3) - 1, (head | 3) + PER_CELL):
            see_all(field, 1 << PLAYER | 1 << LATER | 1 << RISING, each, first, last)


@inlined
def _under_tiles(field: Field, head: int, zone: int) -> tuple[int, int]:
    """The first and last zone to which the player can get from here while his head stays in a tile."""
    left, right = column_of(field.tiles, zone - 1), column_of(field.tiles, zone + 1)
    first, last = PER_CELL * left + 1, PER_CELL * right + 2
    if not field.tiles[head >> 2, max(left - 1, 0)] & HARD:
        first -= 2
    if not field.tiles[head >> 2, column_of(field.tiles, last + 2)] & HARD:
        last += 2
    return max(min(first, zone), 0), min(max(last, zone), field.zones.shape[1] - 1)


@subkernel
def _may_bounce(field: Field, band: int, zone: int) -> bool:
    for sprite_band in range(band, min(band + LARGE_BANDS + PER_CELL, len(field.zones))):
        if field.wanted[sprite_band, zone] & BOUNCES:
            return True
    return False
