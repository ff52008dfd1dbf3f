"""The ways in which a body can start a flight, and the zones that the flight can pass.

A flight is a path through zones that are not blocked, first never down and then never up. At each point it is no
further from its start than top speed allows in the time that the tables give. Every real flight is such a path.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.agents.mario.bound.flights import MAX_RISE, SPANS, ZONE, Flight, Ticks, tables
from playbench.agents.mario.bound.zones import BLOCKED, CHANGED, CHUNK, ON_PLATFORM, Field, side, stir
from playbench.envs.mario.codes import CELL, Kind
from playbench.envs.mario.player import TOP_SPEED
from playbench.envs.mario.sprites import SHELL_SPEED, WALKING_SPEED
from playbench.kernels import inlined, subkernel

Small = NDArray[np.int8]
Floats = NDArray[np.float32]

# Bodies go by their Kind, and all power-ups as mushrooms. Spikies, plants and 1-ups can be of no help.
PLAYER, BULLET, ITEM, SHELL = Kind.PLAYER.value, Kind.BULLET.value, Kind.MUSHROOM.value, Kind.SHELL.value
WALKERS = range(Kind.GOOMBA, Kind.SPIKY)
WINGED = WALKERS[1::2]
NONE = -1
TRACED = 16  # added to a walker that is exactly where the engine leads it from its mark
# The other bits of `Field.seen`
RISING = 24  # the player may be on his way up
LATER = 25  # he may be there after his opening fall, and so after a cannon has fired
STUCK = 26  # he may be large, with his head in a solid tile
ALOFT = 27  # a traced walker may be above the last pixel of the band
GROWN = 29  # the player may take a power-up there
STOMPED = 28  # a walker may be stomped there

_launches: list[tuple[int, Flight, int]] = []


def _launch(body: int, flight: Flight, above: int = 0) -> int:
    """The number of a launch whose first band is so far above the one where it is wanted."""
    _launches.append((body, flight, above))
    return len(_launches) - 1


def _by_body(flights: dict[int, Flight]) -> NDArray[np.int64]:
    return np.array([_launch(body, flights[body]) if body in flights else NONE for body in range(len(Kind))])


def _for_all(player: Flight, walker: Flight, winged: Flight, joltable: Flight) -> dict[int, Flight]:
    return (
        {PLAYER: player, ITEM: joltable, SHELL: joltable}
        | dict.fromkeys(WALKERS, walker)
        | dict.fromkeys(WINGED, winged)
    )


FROM_FLOOR = _by_body(_for_all(Flight.JUMP, Flight.DROP, Flight.HOP, Flight.DROP))
FROM_TILE = _by_body(_for_all(Flight.ANY_OF_PLAYER, Flight.ANY_DROP, Flight.ANY_HOP, Flight.ANY_JOLT))
_falling = _by_body({PLAYER: Flight.PLAYER_DROP} | dict.fromkeys(WINGED, Flight.GLIDE))
FROM_AIR = np.where(_falling == NONE, FROM_FLOOR, _falling)
FLOOR_BOUNCE = _launch(PLAYER, Flight.FLOOR_BOUNCE)
# By whether the sprite is 24 pixels high, and whether it may be ALOFT.
BOUNCE = np.array(
    [
        [_launch(PLAYER, Flight.LOW_STANDING_BOUNCE, 1), _launch(PLAYER, Flight.LOW_BOUNCE, 2)],
        [_launch(PLAYER, Flight.HIGH_STANDING_BOUNCE, 3), _launch(PLAYER, Flight.HIGH_BOUNCE, 3)],
    ]
)
BOUNCES = int((1 << BOUNCE).sum())
SHELL_BIRTH = _launch(SHELL, Flight.SHELL_BIRTH)
OPENING = _launch(PLAYER, Flight.PLAYER_DROP)
LAUNCHES = len(_launches)
_BODY, _FLIGHT, _ABOVE = (np.array(column) for column in zip(*_launches, strict=True))
_MARKS = 1 << _BODY | ((_BODY == PLAYER) & (np.arange(LAUNCHES) != OPENING)) << LATER

_SPEED = np.full(len(Kind), float(WALKING_SPEED))
_SPEED[[PLAYER, SHELL]] = TOP_SPEED, SHELL_SPEED
# A red koopa that turns at an edge can be put a whole cell further on.
_HEAD_START = CELL * np.isin(range(len(Kind)), [Kind.RED_KOOPA, Kind.WINGED_RED_KOOPA])
_UNREACHED = 127


class _Run(NamedTuple):
    """The zones that a flight starts from, and what its body can do."""

    first: int
    last: int
    speed: float  # pixels a tick
    ahead: int  # pixels
    blocked: int


class Air(NamedTuple):
    """The tables of flights, and scratch for following one."""

    rising: Ticks
    falling: Ticks
    sinking: Ticks
    risen: Small  # [band of the rise, zone]
    apex: Small  # by zone
    travel: Floats


def new_air(bands: int, zones: int) -> Air:
    rising, falling, sinking = tables(bands)
    risen = np.zeros((rising.shape[1], zones), np.int8)
    return Air(rising, falling, sinking, risen, np.zeros(zones, np.int8), np.zeros(zones, np.float32))


def longest_flight(air: Air, rounding: float) -> float:
    """The most pixels that any body can cover."""
    return float(np.max(air.falling.max(axis=(1, 2))[_FLIGHT] * (_SPEED[_BODY] + rounding) + _HEAD_START[_BODY]))


@subkernel
def follow(field: Field, air: Air, launch: int, band: int, first: int, last: int) -> None:
    """Mark every zone that a flight from the zones `first` to `last` of this band can pass."""
    body, flight, start = _BODY[launch], _FLIGHT[launch], band - _ABOVE[launch]
    speed, ahead = _SPEED[body] + field.progress.rounding, _HEAD_START[body]
    top = start - MAX_RISE  # the band of the tables' first entry
    end = min(start + SPANS[flight], field.progress.bottom if body == PLAYER else len(field.zones))
    if top < 0 and air.rising[flight, -top - 1] >= 0:
        field.progress.unbounded = True
        return
    run, marks = _Run(first, last, speed, ahead, BLOCKED * side(body)), _MARKS[launch]
    progress, width = field.progress, field.zones.shape[1]
    if body == PLAYER:
        x = ZONE * (last + 1)
        progress.last_launch = max(progress.last_launch, x)
        progress.horizon = max(progress.horizon, x + speed * air.falling[flight, 0, progress.bottom - top])

    # Upwards. A zone holds the apex that it takes to get there, which is its own band.
    left, right = _extent(width, run, air.falling[flight, 0, len(field.zones) - 1 - top])
    air.apex[left:right] = _UNREACHED
    highest = end
    while highest > top and air.rising[flight, highest - 1 - top] >= 0:
        highest -= 1
        entry = highest - top
        near, far = _extent(width, run, air.rising[flight, entry])
        if highest >= start:
            air.apex[first : last + 1] = 0
        _climb(air.apex[near:far], field.zones[highest, near:far], run.blocked, min(entry, MAX_RISE))
        air.risen[entry, left:right] = _UNREACHED
        for zone in range(np.uint64(near), np.uint64(far)):
            air.risen[entry, zone] = air.apex[zone]
        if body == PLAYER and flight != Flight.PLAYER_DROP:
            _mark(field, air.apex[near:far], marks | 1 << RISING, highest, near)

    # Downwards. A zone holds the highest apex from which it can be reached, as that gives the most time.
    air.apex[left:right] = _UNREACHED
    air.travel[left:right] = 0
    for band in range(highest, len(field.zones)):
        entry, sinks = band - top, band > end
        left, right = _extent(width, run, air.falling[flight, 0, entry])
        apex, travel, zones = air.apex[left:right], air.travel[left:right], field.zones[band, left:right]
        lost = np.float32((air.sinking[flight, entry - 1] - 1) * speed if sinks else 0)
        _sink(apex, travel, zones, field.zones[band - 1, left:right], run.blocked, lost, sinks)
        if band < end:
            risen = air.risen[entry, left:right]
            for zone in range(len(apex)):
                apex[zone] = min(apex[zone], risen[zone])
        if band < progress.bottom:
            allowed = air.sinking[flight, entry] * speed + ahead + ZONE if sinks else np.inf
            _glide(apex, travel, zones, run, left, air.falling[flight, :, entry], allowed)
        if not _mark(field, apex, marks, band, left) and band >= end:
            return


@inlined
def _extent(width: int, run: _Run, moves: int) -> tuple[int, int]:
    zones = int(np.ceil((moves * run.speed + run.ahead) / ZONE))
    return max(run.first - zones, 0), min(run.last + zones + 1, width)


@inlined
def _climb(apex: Small, zones: Small, blocked: int, here: int) -> None:
    """Carry a rise into a band and along it."""
    for way in (1, -1):
        passed = False
        for count in range(len(apex)):
            zone = np.uint64(count if way > 0 else len(apex) - 1 - count)
            passed = (passed or apex[zone] != _UNREACHED) and not zones[zone] & blocked
            apex[zone] = here if passed else _UNREACHED


@inlined
def _sink(apex: Small, travel: Floats, zones: Small, above: Small, blocked: int, lost: np.float32, sinks: bool) -> None:
    """Carry a fall into a band."""
    for zone in range(len(apex)):
        apex[zone] = _UNREACHED if zones[zone] & blocked | above[zone] & ON_PLATFORM else apex[zone]
        travel[zone] = max(travel[zone], lost) if sinks else lost


@inlined
def _glide(apex: Small, travel: Floats, zones: Small, run: _Run, left: int, moves: Ticks, allowed: float) -> None:
    """Carry a fall along a band, whose zones from `left` on are given.

    `travel` is the distance that the body has made, or could have made had it not been sinking straight down. It may
    not pass `allowed`. So a body cannot save up its time, and spend it all under a ledge.
    """
    for way in (1, -1):
        best, reach, made = _UNREACHED, 0, np.inf
        behind = run.last - left if way > 0 else len(apex) - 1 - (run.first - left)
        for count in range(len(apex)):
            zone = np.uint64(count if way > 0 else len(apex) - 1 - count)
            made += ZONE
            if zones[zone] & run.blocked or made >= allowed or count > reach:
                best, made = _UNREACHED, np.inf
            if apex[zone] != _UNREACHED:
                if travel[zone] <= made:
                    made = travel[zone]
                if apex[zone] < best:
                    best = apex[zone]
                    reach = behind + int(np.ceil((moves[best] * run.speed + run.ahead) / ZONE))
            if best != _UNREACHED:
                apex[zone], travel[zone] = best, made


@inlined
def _mark(field: Field, apex: Small, marks: int, band: int, left: int) -> bool:
    """Note where the body may be in this band, from the zone `left` on, and say whether it may be anywhere."""
    seen = field.seen[band, left:]
    reached = news = np.int32(0)
    for zone in range(len(apex)):
        bits = np.int32(marks if apex[zone] != _UNREACHED else 0)
        reached, news = np.int32(reached | bits), np.int32(news | bits & ~seen[zone])
    for zone in range(len(apex) if news else 0):
        if apex[zone] != _UNREACHED and marks & ~seen[zone]:
            seen[zone] |= marks
            field.dirty[(left + zone) // CHUNK] |= CHANGED
            if marks >> PLAYER & 1:
                field.progress.furthest = max(field.progress.furthest, left + zone)
    return bool(reached)


@subkernel
def see(field: Field, body: int, band: int, zone: int) -> bool:
    """Note that a body may be in a zone, and say whether that is news."""
    if not 0 <= zone < field.seen.shape[1] or field.seen[band, zone] >> body & 1:
        return False
    field.seen[band, zone] |= 1 << body
    stir(field, zone, zone, CHANGED)
    return True


@subkernel
def see_all(field: Field, marks: int, band: int, first: int, last: int) -> None:
    """Note these things of the player in some zones, blocked or not."""
    for zone in range(first, last + 1):
        if marks & ~field.seen[band, zone]:
            field.seen[band, zone] |= marks
            stir(field, zone, zone, CHANGED)
    field.progress.furthest = max(field.progress.furthest, last)


@subkernel
def want(field: Field, launch: int, band: int, first: int, last: int) -> None:
    """Note that a flight may start from these zones."""
    for zone in range(max(first, 0), min(last + 1, field.wanted.shape[1])):
        if not field.wanted[band, zone] >> launch & 1:
            field.wanted[band, zone] |= 1 << launch
            stir(field, zone, zone, CHANGED)
