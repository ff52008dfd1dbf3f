"""What may come of the player's touching a sprite: a bounce, a stomp, or growth."""

from collections.abc import Callable
from typing import Any

import numpy as np

from playbench.agents.mario.bound.flights import ZONE
from playbench.agents.mario.bound.glitches import embed, push_up
from playbench.agents.mario.bound.launches import (
    ALOFT,
    BOUNCE,
    BULLET,
    FLOOR_BOUNCE,
    FROM_AIR,
    GROWN,
    ITEM,
    LATER,
    PLAYER,
    RISING,
    SHELL,
    SHELL_BIRTH,
    STOMPED,
    STUCK,
    TRACED,
    WALKERS,
    see,
    want,
)
from playbench.agents.mario.bound.zones import (
    DOUBTFUL,
    FLOOR,
    HARD,
    IN_PLATFORM,
    LARGE_BANDS,
    PER_CELL,
    PLATFORM,
    SMALL_BANDS,
    STANDING,
    Field,
    column_of,
    floor_band,
    stir,
)
from playbench.envs.mario.codes import CELL, Kind
from playbench.envs.mario.contacts import REACH
from playbench.envs.mario.state import HEIGHT
from playbench.kernels import inlined, subkernel, widen

_WIDEST = int(REACH.max()) // ZONE


def _bodies(wanted: Callable[[int], Any]) -> int:
    """The bits of the sprites of the kinds that are wanted, traced or not."""
    kinds = [kind for kind in (BULLET, ITEM, SHELL, *WALKERS) if wanted(kind)]
    return sum(1 << kind | (kind in WALKERS) << TRACED + kind for kind in kinds)


def _touching(above: int, beside: int) -> int:
    """Those that the player may take or land on from so many zones away."""
    return _bodies(
        lambda kind: (kind == ITEM or above >= 0) and above <= HEIGHT[kind] // ZONE and beside <= REACH[kind] // ZONE
    )


SPRITES, _WALKING = _bodies(lambda _: True), _bodies(WALKERS.__contains__)
_EXACT = _WALKING >> TRACED << TRACED | 1 << BULLET
_BY_HEIGHT = np.array(
    [_bodies(lambda kind: kind != ITEM and HEIGHT[kind] < CELL), _bodies(lambda kind: HEIGHT[kind] > CELL)]
)
_TOUCHING = np.array(
    [[_touching(above, beside) for beside in range(_WIDEST + 1)] for above in range(-SMALL_BANDS, LARGE_BANDS + 1)]
)


@subkernel
def meet_player(field: Field, band: int, zone: int) -> None:
    """Let the sprites of a zone touch the player wherever he may be."""
    for player_band in range(max(band - LARGE_BANDS, 0), min(band + SMALL_BANDS + 1, len(field.zones))):
        for player_zone in range(max(zone - _WIDEST, 0), min(zone + _WIDEST + 1, field.zones.shape[1])):
            if field.seen[player_band, player_zone] >> PLAYER & 1:
                _touch(field, band, zone, player_band, player_zone)


@subkernel
def meet_sprites(field: Field, band: int, zone: int) -> None:
    for sprite_band in range(max(band - SMALL_BANDS, 0), min(band + LARGE_BANDS + 1, len(field.zones))):
        for sprite_zone in range(max(zone - _WIDEST, 0), min(zone + _WIDEST + 1, field.zones.shape[1])):
            if field.weighed[sprite_band, sprite_zone] & SPRITES:
                _touch(field, sprite_band, sprite_zone, band, zone)


@inlined
def _touch(field: Field, band: int, zone: int, player_band: int, player_zone: int) -> None:
    seen, above = field.seen[band, zone], band - player_band
    touched = seen & _TOUCHING[above + SMALL_BANDS, abs(zone - player_zone)]
    if not field.seen[player_band, player_zone] >> LATER & 1:
        touched &= ~(1 << BULLET)
    if touched >> ITEM & 1:
        _grow(field, player_band, player_zone)
    if touched & _WALKING and not seen >> STOMPED & 1:
        see(field, STOMPED, band, zone)
    for high in range(2):
        if touched & _BY_HEIGHT[high]:
            aloft = touched & _BY_HEIGHT[high] & ~(_EXACT if not seen >> ALOFT & 1 else 1 << BULLET) != 0
            if not field.wanted[band, player_zone] >> BOUNCE[high, int(aloft)] & 1:
                _bounce(field, BOUNCE[high, int(aloft)], band, player_zone)
            if field.zones[player_band, player_zone] & (STANDING | IN_PLATFORM):
                _bounce_from_floor(field, player_band, player_zone)


@subkernel
def _bounce(field: Field, launch: int, band: int, zone: int) -> None:
    want(field, launch, band, zone, zone)
    for player_band in range(max(band - LARGE_BANDS - PER_CELL, 0), min(band + PER_CELL, len(field.zones))):
        if field.seen[player_band, zone] >> STUCK & field.seen[player_band, zone] >> RISING & 1:
            push_up(field, player_band, zone)


@subkernel
def _bounce_from_floor(field: Field, band: int, zone: int) -> None:
    """On his way down to the sprite's middle, the player may be stopped."""
    floor = floor_band(field, PLAYER, band, zone)
    if floor >= 0:
        want(field, FLOOR_BOUNCE, floor, zone, zone)
    if field.zones[band, zone] & IN_PLATFORM:
        want(field, FLOOR_BOUNCE, band | 3, zone, zone)


@inlined
def _grow(field: Field, band: int, zone: int) -> None:
    if not field.progress.large:
        field.progress.large = True
        stir(field, 0, field.zones.shape[1], DOUBTFUL)
    if not field.seen[band, zone] >> GROWN & 1:
        see(field, GROWN, band, zone)


@subkernel
def stomp(field: Field, band: int, zone: int) -> None:
    """A walker with wings loses them, and a koopa leaves a shell."""
    walkers = field.seen[band, zone] | field.seen[band, zone] >> TRACED
    for walker in range(Kind.WINGED_GOOMBA, Kind.SPIKY):
        if field.seen[band, zone] >> TRACED + walker & 1:
            embed(field, walker, band, zone, widen(HEIGHT[walker]) // ZONE if walker % 2 == 1 else SMALL_BANDS)
        if walkers >> walker & 1 and walker % 2 == 1:
            want(field, FROM_AIR[walker - 1], band, zone, zone)
        elif walkers >> walker & 1:
            # The new shell hops. Only a ceiling can bring the player back to it before it is down again.
            want(field, SHELL_BIRTH if _has_ceiling(field, band, zone) else FROM_AIR[SHELL], band, zone, zone)


@inlined
def _has_ceiling(field: Field, band: int, zone: int) -> bool:
    """Whether a tile just above may stop the rise of the player, or the fall of a shell."""
    for column in range(column_of(field.tiles, zone - 3 * PER_CELL), column_of(field.tiles, zone + 3 * PER_CELL) + 1):
        for row in range(max(band // PER_CELL - 4, 0), min(band // PER_CELL + 1, len(field.tiles) - 1)):
            flags = field.tiles[row, column]
            if flags & PLATFORM or (flags & FLOOR and not flags & field.tiles[row + 1, column] & HARD):
                return True
    return False
