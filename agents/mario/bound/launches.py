"""The ways in which a body can start a flight, and the zones that the flight can pass.

A flight is a path through zones that are not blocked, first never down and then never up. At each point it is no
further from its start than top speed allows in the time that the tables give. Every real flight is such a path.
"""

import numpy as np
from numpy.typing import NDArray

from playbench.agents.mario.bound.flights import MAX_RISE, SPANS, ZONE, Flight, Ticks
from playbench.agents.mario.bound.zones import BLOCKED, CHANGED, ON_PLATFORM, Field, stir
from playbench.envs.mario.codes import CELL, Kind
from playbench.envs.mario.player import TOP_SPEED
from playbench.envs.mario.sprites import SHELL_SPEED, WALKING_SPEED
from playbench.kernels import inlined, subkernel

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
_CONTACT_ZONES = 5  # news may matter so far away


@subkernel
def follow(field: Field, launch: int, band: int, first: int, last: int) -> None:
    """Mark every zone that a flight from the zones `first` to `last` of this band can pass."""
    body, flight, start = _BODY[launch], _FLIGHT[launch], band - _ABOVE[launch]
    speed, ahead = _SPEED[body] + field.progress.rounding, _HEAD_START[body]
    top = start - MAX_RISE  # the band of the tables' first entry
    end = min(start + SPANS[flight], field.progress.bottom if body == PLAYER else len(field.zones))
    if top < 0 and field.rising[flight, -top - 1] >= 0:
        field.progress.unbounded = True
        return
    apex, travel, marks = field.apex, field.travel, _MARKS[launch]

    # Upwards. A zone holds the apex that it takes to get there, which is its own band.
    left, right = _extent(field, first, last, field.falling[flight, 0, len(field.zones) - 1 - top] * speed + ahead)
    apex[left:right] = _UNREACHED
    highest = end
    while highest > top and field.rising[flight, highest - 1 - top] >= 0:
        highest -= 1
        reach = field.rising[flight, highest - top] * speed + ahead
        _climb(field, highest, left, right, first, last, highest >= start, reach, min(highest - top, MAX_RISE))
        for zone in range(left, right):
            field.risen[highest - top, zone] = apex[zone]
        if body == PLAYER and flight != Flight.PLAYER_DROP:
            _mark(field, marks | 1 << RISING, highest, left, right)

    # Downwards. A zone holds the highest apex from which it can be reached, as that gives the most time.
    apex[left:right] = _UNREACHED
    travel[left:right] = 0
    for band in range(highest, len(field.zones)):
        entry, zones = band - top, field.zones[band]
        left, right = _extent(field, first, last, field.falling[flight, 0, entry] * speed + ahead)
        lost = (field.sinking[flight, entry - 1] - 1) * speed if band > end else 0.0
        for zone in range(left, right):
            if zones[zone] & BLOCKED or field.zones[band - 1, zone] & ON_PLATFORM:
                apex[zone] = _UNREACHED
            if band < end:
                apex[zone] = min(apex[zone], field.risen[entry, zone])
            travel[zone] = max(travel[zone], lost) if band > end else 0.0
        if band < field.progress.bottom:
            allowed = field.sinking[flight, entry] * speed + ahead + ZONE if band > end else np.inf
            _glide(field, zones, left, right, first, last, field.falling[flight, :, entry], speed, ahead, allowed)
        if not _mark(field, marks, band, left, right) and band >= end:
            return


@inlined
def _extent(field: Field, first: int, last: int, reach: float) -> tuple[int, int]:
    zones = int(np.ceil(reach / ZONE))
    return max(first - zones, 0), min(last + zones + 1, field.zones.shape[1])


@inlined
def _climb(
    field: Field, band: int, left: int, right: int, first: int, last: int, starts: bool, reach: float, here: int
) -> None:
    """Carry a rise into this band and along it."""
    apex, zones = field.apex, field.zones[band]
    for zone in range(left, right):
        passed = apex[zone] != _UNREACHED or (starts and first <= zone <= last)
        apex[zone] = here if passed and not zones[zone] & BLOCKED else _UNREACHED
    left, right = _extent(field, first, last, reach)
    for way in (1, -1):
        passed = False
        for zone in range(left if way > 0 else right - 1, right if way > 0 else left - 1, way):
            passed = (passed or apex[zone] != _UNREACHED) and not zones[zone] & BLOCKED
            if passed:
                apex[zone] = here


@inlined
def _glide(
    field: Field,
    zones: NDArray[np.int8],
    left: int,
    right: int,
    first: int,
    last: int,
    moves: Ticks,
    speed: float,
    ahead: int,
    allowed: float,
) -> None:
    """Carry a fall along a band.

    `travel` is the distance that the body has made, or could have made had it not been sinking straight down. It may
    not pass `allowed`. So a body cannot save up its time, and spend it all under a ledge.
    """
    apex, travel = field.apex, field.travel
    for way in (1, -1):
        best, reach, made = _UNREACHED, 0.0, np.inf
        for zone in range(left if way > 0 else right - 1, right if way > 0 else left - 1, way):
            made += ZONE
            if zones[zone] & BLOCKED or made >= allowed or ZONE * (max(zone - last, first - zone) - 1) >= reach:
                best, made = _UNREACHED, np.inf
            if apex[zone] != _UNREACHED:
                made = min(made, travel[zone])
                if apex[zone] < best:
                    best, reach = apex[zone], moves[apex[zone]] * speed + ahead
            if best != _UNREACHED:
                apex[zone], travel[zone] = best, made


@inlined
def _mark(field: Field, marks: int, band: int, left: int, right: int) -> bool:
    """Note where the body may be in this band, and say whether it may be anywhere."""
    apex, seen = field.apex, field.seen[band]
    first_news, last_news, anywhere = right, -1, False
    for zone in range(left, right):
        if apex[zone] != _UNREACHED:
            anywhere = True
            if marks & ~seen[zone]:
                seen[zone] |= marks
                first_news, last_news = min(first_news, zone), zone
    if last_news >= 0:
        stir(field, first_news - _CONTACT_ZONES, last_news + _CONTACT_ZONES, CHANGED)
        if marks >> PLAYER & 1:
            field.progress.furthest = max(field.progress.furthest, last_news)
    return anywhere


@subkernel
def see(field: Field, body: int, band: int, zone: int) -> bool:
    """Note that a body may be in a zone, and say whether that is news."""
    if not 0 <= zone < field.seen.shape[1] or field.seen[band, zone] >> body & 1:
        return False
    field.seen[band, zone] |= 1 << body
    stir(field, zone - _CONTACT_ZONES, zone + _CONTACT_ZONES, CHANGED)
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
