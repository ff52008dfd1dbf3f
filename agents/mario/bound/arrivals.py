"""Where the enemies that the player can bounce off come into the game."""

import numpy as np

from playbench.agents.mario.bound.flights import ZONE
from playbench.agents.mario.bound.glitches import embed
from playbench.agents.mario.bound.launches import ALOFT, BULLET, FROM_FLOOR, LAUNCHES, TRACED, see, want
from playbench.agents.mario.bound.zones import (
    GHOST,
    HARD,
    LARGE_BANDS,
    PER_CELL,
    SKY_ROWS,
    Field,
    flags_at,
    is_near_change,
)
from playbench.envs.mario.codes import CELL, SCREEN, Kind, Tile
from playbench.envs.mario.contacts import REACH
from playbench.envs.mario.player import TOP_SPEED
from playbench.envs.mario.spawning import BOTTOM_MARGIN, SIDE_MARGIN
from playbench.envs.mario.sprites import move_newborn
from playbench.envs.mario.state import HEIGHT, Header, World, add_sprite, f32
from playbench.kernels import inlined, subkernel, widen

_TALLEST_FIXED_WINDOW = SCREEN // CELL + 1  # rows; in a taller level, marks also enter it from above and below
_LONGEST_TRACE, _LONGEST_HOP = 4000, 1000  # ticks


@inlined
def last_column_in_window(field: Field, game: Header) -> int:
    camera_x = max(ZONE * (field.progress.furthest + 1) - game.camera_width / 2, 0)
    return int((camera_x + game.camera_width) / CELL) + 1


@subkernel
def admit(field: Field, world: World, column: int) -> None:
    """Let in what the marks and cannons of a column bring forth. `world` is a copy of the game at its start."""
    game = world.game
    for row in range(game.height):
        place, band = world.cells[column * game.height + row], PER_CELL * (SKY_ROWS + row) + 3
        kind, zone = widen(place.mark), PER_CELL * column + 2
        if place.tile == Tile.CANNON_HEAD:
            _fire(field, band, PER_CELL * column)
        if not Kind.GOOMBA <= kind < Kind.SPIKY:
            continue
        for facing in (-1, 1):
            distance, done = _least_distance(field, game, column, facing), 1 << (LAUNCHES + (facing > 0))
            if distance < np.inf and not field.launched[band, zone] & done:
                field.launched[band, zone] |= done * _trace(field, world, kind, column, row, facing, distance)


@inlined
def _entering(game: Header) -> float:
    """How near to the player a mark comes into the window."""
    return float(game.camera_width / 2 + 1.5 * CELL)


@inlined
def _least_distance(field: Field, game: Header, column: int, facing: int) -> float:
    """How near the player can be, a tick before a walker of this column appears and faces him that way."""
    x, start_x, furthest_x = CELL * column + 8, CELL * game.start_column + 8, ZONE * (field.progress.furthest + 1)
    if game.height > _TALLEST_FIXED_WINDOW:
        return 0.0 if facing < 0 or x <= furthest_x + CELL else np.inf
    entering = _entering(game)
    first = game.window_left <= column <= game.window_right
    if facing < 0 or x + entering <= furthest_x or (first and x <= start_x + CELL):
        return float(min(entering, abs(x - start_x)) if first else entering)
    return np.inf


@inlined
def _fire(field: Field, band: int, zone: int) -> None:
    """A bullet flies towards the player, and for as long as he keeps near it."""
    leftwards = zone
    while see(field, BULLET, band, leftwards):
        leftwards -= 1
    if field.progress.furthest >= zone and not field.seen[band, -1] >> BULLET & 1:
        for rightwards in range(zone, field.seen.shape[1]):
            see(field, BULLET, band, rightwards)


@subkernel
def _trace(field: Field, world: World, kind: int, column: int, row: int, facing: int, distance: float) -> bool:
    """Move a walker by the engine until it is gone or repeats itself (Brent, 1980), and note where it can be touched.

    A tick before it appeared, the player was at least `distance` from it. One with no floor is often gone in that time.

    A walker is removed when it is too far ahead of the camera. If that is so wherever the player can begin a flight,
    he brought it forth in mid-air, and it lasts no longer than that flight. The trace then ends early and False is
    returned, as it must be made again when his flights get further.
    """
    game, x = world.game, f32(CELL * column + 8)
    game.sprite_count = 0
    walker, bottom = add_sprite(world, kind, x, f32(CELL * row + 15), facing), CELL * game.height + BOTTOM_MARGIN
    speed, known = TOP_SPEED + field.progress.rounding, (f32(np.inf), f32(0), f32(0), 0, False)
    kept_until = max(field.progress.last_launch - game.camera_width / 2, 0) + game.camera_width + SIDE_MARGIN + 1
    lifetime = (field.progress.horizon + CELL - (x - _entering(game))) / speed
    for tick in range(1, _LONGEST_TRACE + 1):
        if walker.x <= kept_until:
            lifetime = np.inf
        if tick > lifetime:
            return False
        move_newborn(world, walker)
        band, zone = PER_CELL * SKY_ROWS + int(np.floor(walker.y / ZONE)), int(np.floor(walker.x / ZONE))
        zone, walked = min(max(zone, 0), field.zones.shape[1] - 1), abs(walker.x - x)
        gap = distance - speed * (tick + 1) - walked - REACH[kind]
        if gap < 0 or is_near_change(field, band, zone) or (gap < CELL - speed and _is_under_tile(field, band, zone)):
            distance = 0.0
            # A bounce from deeper down would leave the player too deep to live.
            if walker.y - walker.height // 2 <= bottom:
                see(field, TRACED + kind, band, zone)
                if walker.y % ZONE < ZONE - 1:
                    see(field, ALOFT, band, zone)
        state = (walker.x, walker.y, walker.ya, widen(walker.facing), bool(walker.grounded))
        outside = not -SIDE_MARGIN <= walker.x <= max(CELL * game.width, game.camera_width) + SIDE_MARGIN
        if walker.y > bottom or outside or state == known:
            return True
        if tick & (tick - 1) == 0 and distance == 0:
            known = state
        if tick >= _LONGEST_TRACE - _LONGEST_HOP and walker.grounded:
            # From here on it may go anywhere that a walker can.
            embed(field, kind, band, zone, widen(HEIGHT[kind]) // ZONE)
            want(field, FROM_FLOOR[kind], band, zone, zone)
            return True
    field.progress.unbounded = True
    return True


@subkernel
def _is_under_tile(field: Field, band: int, zone: int) -> bool:
    """Whether a player who touches a walker here may have his head in a tile, which can put him a cell further on."""
    for head in range(band - 2 * LARGE_BANDS, band - LARGE_BANDS + 1):
        for other in range(zone - 2 * PER_CELL, zone + 2 * PER_CELL + 1, PER_CELL):
            if flags_at(field.tiles, head, other) & (HARD | GHOST):
                return True
    return False
