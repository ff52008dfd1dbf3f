"""How long a body can stay in the air, by the engine's constants. Heights are counted in bands of ZONE pixels.

A flight rises to an apex and then falls. The tables give the most sideways moves that it can have made by each band.
"""

import functools
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.envs.mario import player, sprites
from playbench.envs.mario.blocks import JOLT_SPEED
from playbench.envs.mario.codes import CELL
from playbench.envs.mario.contacts import SHELL_BIRTH_SPEED

Ticks = NDArray[np.int16]

ZONE = 4  # pixels. Every probe of the engine crosses into another cell at a multiple of this
MAX_RISE = 18  # bands
MAX_SPAN = 11  # bands
_ROUNDING = 0.05  # pixels; far more than float32 can add up to in one flight


def rounding_a_tick(width: int) -> float:
    """The pixels that float32 may add to one tick's sideways move, in a level of so many columns."""
    return 1e-3 + float(np.spacing(np.float32(CELL * width)))


class Flight(IntEnum):
    JUMP = 0
    PLAYER_DROP = 1
    FLOOR_BOUNCE = 2
    LOW_BOUNCE = 3  # off a sprite 12 pixels high
    HIGH_BOUNCE = 4  # or 24
    LOW_STANDING_BOUNCE = 5  # off one whose feet are in the last pixel of their band
    HIGH_STANDING_BOUNCE = 6
    DROP = 7
    HOP = 8
    GLIDE = 9
    SHELL_BIRTH = 10
    # The rest of any flight of that body, from anywhere around one tile.
    ANY_OF_PLAYER = 11
    ANY_DROP = 12
    ANY_HOP = 13
    ANY_JOLT = 14


class _Shape(NamedTuple):
    gravity: float
    drag: float
    lifts: list[list[float]]  # the choices of ya for the first ticks; after those, gravity and drag take over
    highest: int  # it starts at least so many pixels below the top of its first band
    lowest: int  # and at most so many


def _held(counts: list[int]) -> list[list[float]]:
    return [[count * float(player.LIFT) for count in counts[:ticks]] for ticks in range(1, len(counts) + 1)]


_PLAYER = float(player.GRAVITY), float(player.VERTICAL_DRAG)
_WALKER = float(sprites.SPRITE_GRAVITY), float(sprites.SPRITE_DRAG)
_WINGED = float(sprites.WINGED_GRAVITY), float(sprites.FLYING_DRAG)
_JUMPS = _held([player.JUMP_COUNT, *range(player.JUMP_COUNT, 0, -1)])
_BOUNCES = _held([*range(player.BOUNCE_COUNT, 0, -1)])
_HOPS, _DROPS = [[float(sprites.HOP_SPEED)]], [[0.0]]
_STANDING = 3  # feet on a floor are in the last pixel of their band
_AROUND = ZONE * MAX_SPAN

_SHAPES = {
    Flight.JUMP: _Shape(*_PLAYER, _JUMPS, _STANDING, _STANDING),
    Flight.PLAYER_DROP: _Shape(*_PLAYER, _DROPS, 0, ZONE),
    Flight.FLOOR_BOUNCE: _Shape(*_PLAYER, _BOUNCES, _STANDING, _STANDING),
    # From half the sprite's height above its feet or, under a ceiling, from as low as those.
    Flight.LOW_BOUNCE: _Shape(*_PLAYER, _BOUNCES, 2, 3 * ZONE),
    Flight.HIGH_BOUNCE: _Shape(*_PLAYER, _BOUNCES, 0, 4 * ZONE),
    Flight.LOW_STANDING_BOUNCE: _Shape(*_PLAYER, _BOUNCES, 1, 2 * ZONE),
    Flight.HIGH_STANDING_BOUNCE: _Shape(*_PLAYER, _BOUNCES, 3, 4 * ZONE),
    Flight.DROP: _Shape(*_WALKER, _DROPS, 0, ZONE),
    Flight.HOP: _Shape(*_WINGED, _HOPS, _STANDING, _STANDING),
    Flight.GLIDE: _Shape(*_WINGED, _DROPS, 0, ZONE),
    Flight.SHELL_BIRTH: _Shape(*_WALKER, [[float(SHELL_BIRTH_SPEED)]], 0, ZONE),
    Flight.ANY_OF_PLAYER: _Shape(*_PLAYER, _BOUNCES, 0, _AROUND),
    Flight.ANY_DROP: _Shape(*_WALKER, _DROPS, 0, _AROUND),
    Flight.ANY_HOP: _Shape(*_WINGED, _HOPS, 0, _AROUND),
    Flight.ANY_JOLT: _Shape(*_WALKER, [[float(JOLT_SPEED)]], 0, _AROUND),
}
SPANS = np.array([-(-shape.lowest // ZONE) for shape in _SHAPES.values()])  # the bands from which each may start


@functools.lru_cache(maxsize=8)
def tables(depth: int) -> tuple[Ticks, Ticks, Ticks]:
    """`rising[flight, band]`, `falling[flight, apex, band]` and `sinking[flight, band]`, down to `depth` bands.

    Bands are counted from MAX_RISE above the flight's first. `falling` holds for flights that stay at or below the band
    `apex`, and `rising` for moves that come before the last one upwards. Where a band is out of reach they have -1.
    `sinking` counts the moves of a drop from the lowest start. Between any two bands below that, every other flight is
    faster, and so makes at most one move more.
    """
    tops = ZONE * np.arange(-MAX_RISE, max(depth, MAX_SPAN)) - _ROUNDING
    bottoms = tops + ZONE + 2 * _ROUNDING
    rising = np.full((len(Flight), MAX_RISE + MAX_SPAN), -1, np.int16)
    falling = np.full((len(Flight), MAX_RISE + 1, len(tops)), -1, np.int16)
    sinking = np.zeros((len(Flight), len(tops)), np.int16)
    for flight, shape in _SHAPES.items():
        sinking[flight] = np.searchsorted(shape.lowest + _fall(shape, 0, len(tops)), bottoms)
        leeway = shape.lowest - shape.highest
        after_ceiling = _fall(shape, shape.gravity, len(tops))
        for lifts in shape.lifts:
            *climb, (apex, speed) = _climb(shape, lifts)
            heights = np.array([height for height, _ in climb] + [apex])
            after_apex = _fall(shape, speed, len(tops))
            moves = (heights[:, np.newaxis] + leeway >= tops[: rising.shape[1]]).sum(axis=0)
            reached = (apex if climb else apex + 2 * _ROUNDING) < bottoms[: len(moves)]  # a drop has nothing to round
            rising[flight] = np.maximum(rising[flight], np.where(reached, moves, -1))
            for band, top in enumerate(tops[: MAX_RISE + 1]):
                # A ceiling can end the climb in any tick, between the heights before and after it.
                ends = [(tick, after_ceiling) for tick in range(1, len(heights)) if heights[tick - 1] + leeway >= top]
                ends += [(len(climb), after_apex)] if apex + leeway >= top else []
                for tick, drops in ends:
                    moves = tick + np.searchsorted(max(heights[tick], top) + drops, bottoms)
                    falling[flight, band] = np.maximum(falling[flight, band], moves)
        if flight >= Flight.ANY_OF_PLAYER:
            rising[flight, rising[flight] >= 0] = rising[flight].max()
            falling[flight] = falling[flight].max(axis=0)
    return rising, falling, sinking


def _climb(shape: _Shape, lifts: list[float]) -> Iterator[tuple[float, float]]:
    """The height and the speed before each tick, up to the first in which the body does not rise."""
    height, speed, planned = float(shape.highest), 0.0, iter(lifts)
    while (speed := next(planned, speed)) < 0:
        yield height, speed
        height, speed = height + speed, speed * shape.drag + shape.gravity
    yield height, speed


def _fall(shape: _Shape, speed: float, bands: int) -> NDArray[np.float64]:
    """The distance fallen before each tick, until it is past so many bands."""
    distances = [0.0]
    while distances[-1] <= ZONE * (bands + 1):
        distances.append(distances[-1] + speed)
        speed = speed * shape.drag + shape.gravity
    return np.array(distances)
