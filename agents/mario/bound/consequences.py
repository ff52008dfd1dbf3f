"""What may follow from a body's being in a zone."""

from playbench.agents.mario.bound.contacts import SPRITES, meet_player, meet_sprites, stomp
from playbench.agents.mario.bound.flights import ZONE
from playbench.agents.mario.bound.glitches import embed, push_up, stand_up
from playbench.agents.mario.bound.launches import (
    ALOFT,
    BULLET,
    FROM_AIR,
    FROM_FLOOR,
    FROM_TILE,
    GROWN,
    ITEM,
    LATER,
    PLAYER,
    RISING,
    SHELL,
    STOMPED,
    STUCK,
    TRACED,
    see,
    want,
)
from playbench.agents.mario.bound.zones import (
    ALTERED,
    BLOCKED,
    BRICK,
    BUMPABLE,
    BUMPED,
    DOUBTFUL,
    FLOOR,
    FOR_ALL,
    GHOST,
    HARD,
    IN_PLATFORM,
    LARGE_BANDS,
    PER_CELL,
    POWER,
    SKY_ROWS,
    SMALL_BANDS,
    STANDING,
    TOP_ROW,
    Field,
    column_of,
    flags_at,
    floor_band,
    is_near_change,
    open_tile,
    side,
    stir,
)
from playbench.envs.mario.codes import Kind
from playbench.envs.mario.state import HEIGHT, is_walker
from playbench.kernels import inlined, subkernel, widen


@subkernel
def weigh(field: Field, band: int, zone: int) -> None:
    """Draw the consequences of what is new in a zone."""
    seen = field.seen[band, zone]
    news, field.weighed[band, zone] = seen & ~field.weighed[band, zone], seen
    if news & (1 << PLAYER | 1 << LATER):
        meet_sprites(field, band, zone)
    if seen & SPRITES and news & (SPRITES | 1 << ALOFT):
        meet_player(field, band, zone)
    if seen >> STOMPED & 1 and news & (SPRITES | 1 << STOMPED):
        stomp(field, band, zone)
    if news >> GROWN & 1:
        stand_up(field, band, zone)
    if seen >> STUCK & seen >> RISING & 1:
        push_up(field, band, zone)
        for column in (column_of(field.tiles, zone - 1), column_of(field.tiles, zone + 1)):
            if flags_at(field.tiles, band - LARGE_BANDS, zone) & (HARD | BRICK):
                _bump(field, ((band - LARGE_BANDS) >> 2) - 1, column, True)
    for body in range(TRACED + Kind.SPIKY if news & (SPRITES | 1 << PLAYER) else 0):
        if news >> body & 1 and body > TRACED:
            _stray(field, body - TRACED, band, zone)
        elif news >> body & 1 and body != BULLET and not field.zones[band, zone] & BLOCKED * side(body):
            _meet_tiles(field, body, band, zone)


@inlined
def _meet_tiles(field: Field, body: int, band: int, zone: int) -> None:
    _land(field, body, band, zone)
    large = field.progress.large
    tall = LARGE_BANDS if body == PLAYER and large else widen(HEIGHT[body]) // ZONE
    for column in (column_of(field.tiles, zone - 1), column_of(field.tiles, zone + 1)):
        for row in range(max((band - tall) >> 2, 0), (band >> 2) + 1):
            if field.tiles[row, column] & GHOST * side(body):
                _leave_tile(field, body, row, column)
                if row == TOP_ROW and tall == LARGE_BANDS:
                    # A head that is stopped in the top row is put at y = 0, even if that presses the feet into a floor.
                    embed(field, body, PER_CELL * SKY_ROWS + LARGE_BANDS, zone, 0)
                if body == PLAYER and large and band & 3 == 3:
                    stand_up(field, band, zone)
        if band >> 2 == TOP_ROW - 1 and band & 3 == 3 and field.tiles[TOP_ROW, column] & FLOOR:
            # A body that lands on the top row is put inside it.
            open_tile(field, TOP_ROW, column, side(body), GHOST * side(body))
        if body == PLAYER:
            for row in range(max((band - tall - 1) >> 2, 0), ((band - SMALL_BANDS - 1) >> 2) + 1):
                _bump(field, row, column, large)
        elif body in (SHELL, ITEM) and band + PER_CELL < len(field.zones):
            for row in ((band - 1) >> 2, band >> 2):
                if field.tiles[row + 1, column] & BUMPED:
                    _leave_tile(field, body, row, column)  # it may be jolted
    if body == SHELL:
        for column in (column_of(field.tiles, zone - 2), column_of(field.tiles, zone + 2)):
            for row in (max((band - SMALL_BANDS) >> 2, 0), band >> 2):
                _bump(field, row, column, True)


@inlined
def _leave_tile(field: Field, body: int, row: int, column: int) -> None:
    """In a ghost, a body may be stopped, stood, or put a cell further on. A launch from all around covers that."""
    want(field, FROM_TILE[body], PER_CELL * row - 1, PER_CELL * column - 1, PER_CELL * (column + 1))


@inlined
def _stray(field: Field, body: int, band: int, zone: int) -> None:
    """Near a tile that may have changed, a walker may leave its trace."""
    if not is_near_change(field, band, zone):
        return
    embed(field, body, band, zone, widen(HEIGHT[body]) // ZONE)
    for column in range(column_of(field.tiles, zone - 2), column_of(field.tiles, zone + 2) + 1):
        for row in range(max((band - LARGE_BANDS - 1) >> 2, 0), min(((band + 1) >> 2) + 1, len(field.tiles))):
            if field.tiles[row, column] & ALTERED:
                _leave_tile(field, body, row, column)


@inlined
def _land(field: Field, body: int, band: int, zone: int) -> None:
    if field.zones[band, zone] & IN_PLATFORM:
        # It may be stopped at the foot of the platform's cell, for one tick. That is too short for the player to jump.
        want(field, FROM_AIR[body] if body == PLAYER else FROM_FLOOR[body], band | 3, zone, zone)
        if body == PLAYER and field.progress.large:
            stand_up(field, band | 3, zone)
    floor = floor_band(field, body, band, zone)
    if floor < 0:
        return
    want(field, FROM_FLOOR[body], floor, zone, zone)
    if body == PLAYER:
        progress = field.progress
        if (zone, -floor) > (progress.footing_zone, -progress.footing_band):
            progress.footing_zone, progress.footing_band = zone, floor
        if progress.large:
            stand_up(field, floor, zone)
    elif not (is_walker(body) and body % 2 == 1):
        # Flights would cover the walk too, but slowly.
        for way in (1, -1):
            next_zone = zone + way
            while (
                abs(next_zone - zone) < 64
                and 0 <= next_zone < field.zones.shape[1]
                and field.zones[floor, next_zone] & (BLOCKED * side(body) | STANDING) == STANDING
                and see(field, body, floor, next_zone)
            ):
                next_zone += way


@subkernel
def _bump(field: Field, row: int, column: int, forceful: bool) -> None:
    row = max(row, SKY_ROWS) if row >= TOP_ROW else row
    flags, band, zone = field.tiles[row, column], PER_CELL * row - 1, PER_CELL * column + 2
    if flags & BRICK and forceful:
        open_tile(field, row, column, FOR_ALL, ALTERED)
    if flags & (BUMPABLE | BUMPED) == BUMPABLE:
        field.tiles[row, column] |= BUMPED
        stir(field, zone - PER_CELL, zone + PER_CELL, DOUBTFUL)
        if flags & POWER:
            for emerging in range(band, band + 4):
                see(field, ITEM, emerging, zone)
            embed(field, ITEM, band, zone, SMALL_BANDS)
