"""The rules of the rectangle track, a frame at a time."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.envs.general.compiled import OVER, RUNNING, WON
from playbench.envs.general.simulator import Floats, Numbers
from playbench.envs.rectangle.motion import SLOP, move
from playbench.envs.rectangle.shapes import find_near, reach, touches_diamond
from playbench.envs.rectangle.state import (
    AREA,
    DIAMOND_POINTS,
    FRAME,
    LINGERING_PUSH,
    MORPH,
    PUSH,
    THINNEST,
    TIME_POINTS,
    Action,
    Body,
    World,
)
from playbench.kernels import Bare, inlined, kernel, subkernel, widen
from playbench.sharing import count_bits

ACTIONS = len(Action)
PLAYER_DATA = 8
_LEVEL, _ON_ITS_SIDE = math.sin(math.radians(4)), math.sin(math.radians(5))


@subkernel
def play(world: World, body: Body, action: int, hold: int) -> int:
    """Play an action for `hold` frames or until the game ends, and return the frames played."""
    direction = 1 if action == Action.RIGHT.value else -1 if action == Action.LEFT.value else 0
    for played in range(hold):
        if body.status != RUNNING:
            return played
        if action >= Action.MORPH_UP.value:
            _morph(world, body, action == Action.MORPH_UP.value)
        move(world, body, PUSH * direction + LINGERING_PUSH * body.pushed)
        body.pushed = direction
        body.frame += 1
        _collect(world, body)
    return hold


@inlined
def _collect(world: World, body: Body) -> None:
    for index in range(len(world.diamonds)):
        if not body.taken >> index & 1 and touches_diamond(body, world.diamonds[index, 0], world.diamonds[index, 1]):
            body.taken |= 1 << index
    if body.taken == (1 << len(world.diamonds)) - 1:
        body.status = WON
    elif body.frame >= world.frames:
        body.status = OVER


@inlined
def _morph(world: World, body: Body, up: bool) -> None:
    if abs(body.sin) <= _LEVEL:
        width, height = body.width, body.height
    elif abs(body.cos) <= _ON_ITS_SIDE:
        width, height = body.height, body.width
    else:
        return
    if (width if up else height) - MORPH <= THINNEST or (up and _touched_above(world, body)):
        return
    if up:
        width -= MORPH
        y, height = body.y - 0.5 * (AREA / width - height), AREA / width
    else:
        height -= MORPH
        y, width = body.y + MORPH, AREA / height
    fits, x, y = _shove(world, body.x, y, 0.5 * width, 0.5 * height)
    if fits:
        body.x, body.y, body.width, body.height = x, y, width, height
        body.angle, body.cos, body.sin, body.spin = 0.0, 1.0, 0.0, 0.0


@inlined
def _touched_above(world: World, body: Body) -> bool:
    across, down = reach(body)
    return find_near(world, body.x, body.y - 0.5 * down, across + SLOP, 0.5 * down + SLOP) > 0


@subkernel
def _shove(world: World, x: float, y: float, across: float, down: float) -> tuple[bool, float, float]:
    """Move an upright box out of the walls by the shortest ways: whether it then fits, and where."""
    for _ in range(4):
        if not find_near(world, x, y, across - 1e-6, down - 1e-6):
            return True, x, y
        wall = world.walls[world.near[0]]
        dx = _smaller(wall.left - across - x, wall.right + across - x)
        dy = _smaller(wall.top - down - y, wall.bottom + down - y)
        if min(abs(dx), abs(dy)) > 0.5 * THINNEST:
            break
        x, y = (x + dx, y) if abs(dx) < abs(dy) else (x, y + dy)
    return False, x, y


@inlined
def _smaller(one: float, other: float) -> float:
    return one if abs(one) < abs(other) else other


@inlined
def score_of(body: Body, frames: int) -> float:
    score = TIME_POINTS * (frames - body.frame) / frames if body.status == WON else 0.0
    for _ in range(count_bits(np.uint64(body.taken))):
        score += DIAMOND_POINTS
    return score


@kernel
def make_room(bare: Bare, bodies: NDArray[Any]) -> bool:
    """Shove the first body out of the walls in which it starts, if that can be done."""
    body = bodies[0]
    fits, body.x, body.y = _shove(World(*bare), body.x, body.y, 0.5 * body.width, 0.5 * body.height)
    return fits


@kernel
def play_all(bare: Bare, bodies: NDArray[Any], actions: Numbers, hold: int, played: Numbers) -> None:
    world = World(*bare)
    for row in range(len(bodies)):
        played[row] = play(world, bodies[row], actions[row], hold) if 0 <= actions[row] < ACTIONS else 0


@kernel
def show_all(
    diamonds: Floats, frames: int, bodies: NDArray[Any], data: Floats, scores: Floats, status: NDArray[np.uint8]
) -> None:
    for row in range(len(bodies)):
        body = bodies[row]
        for column, value in enumerate(
            (body.x, body.y, body.vx, body.vy, body.angle, body.spin, body.width, body.height)
        ):
            data[row, column] = value
        for index in range(len(diamonds)):
            column, taken = PLAYER_DATA + 3 * index, widen(body.taken) >> index & 1
            data[row, column], data[row, column + 1] = diamonds[index, 0], diamonds[index, 1]
            data[row, column + 2] = taken
        data[row, -1], scores[row], status[row] = (frames - body.frame) * FRAME, score_of(body, frames), body.status
