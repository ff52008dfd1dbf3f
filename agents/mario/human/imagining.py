"""What a player expects of a move: the game itself, played on a copy that holds only what has been seen."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.agents.mario.human.bearings import Bearings, has_floor
from playbench.chance import STRIDE
from playbench.devices import CPU, Array, Device
from playbench.envs.mario.codes import CELL, Button, Kind, Mode, Status, Tile
from playbench.envs.mario.contacts import touch_player
from playbench.envs.mario.player import TOP_SPEED, move_player
from playbench.envs.mario.screen import DISGUISE
from playbench.envs.mario.spawning import SIDE_MARGIN, settle_list
from playbench.envs.mario.sprites import SHELL_SPEED, WALKING_SPEED, move_newborn
from playbench.envs.mario.state import (
    HEADER_WORDS,
    SPRITE_WORDS,
    Header,
    Records,
    Words,
    World,
    cell,
    copy_words,
    is_walker,
    live_words,
)
from playbench.envs.mario.tick import is_running, step
from playbench.kernels import inlined, kernel, record, subkernel, widen
from playbench.sharing import share

Thoughts = Any

PLAN_TICKS = 512  # more than a delay and the longest move with its sequel
NEVER = 99  # ticks
_LONGEST_FLIGHT = 60  # ticks
_STANDSTILL = 1.5  # pixels a tick
_SETTLING = 7  # ticks for which a place must stay safe, and 3 more for each tick of jitter
_BRAKING_TICKS, _COASTING = 3.2, 10  # a stop takes no more room than so many ticks at its first speed, and these pixels
_REACH = 20  # pixels within which a sprite may touch the player
MAX_MARGIN = 7  # ticks
LONGEST_RUN = 40  # ticks
_LANDED = 0  # the copy that is kept at a move's end
NOW, SET_OUT = 1, 2  # as the delay ends, and after a move's lead; one for each tick of its run follows
COPIES = SET_OUT + LONGEST_RUN
_STRIDE_BITS = 9
STRIDES = 1 << _STRIDE_BITS, 2 * SPRITE_WORDS  # the shape of their table

# The tiles as they look. Nothing that is imagined brings forth a sprite.
_IMAGINED = DISGUISE.copy()
_IMAGINED[[Tile.CANNON_HEAD, Tile.POWER_BLOCK]] = Tile.STAIR, Tile.COIN_BLOCK

THOUGHTS = record(
    chance="u8",
    jitter="f8",
    slips=("f8", (MAX_MARGIN + 1,)),  # by ticks: how likely it thinks an error of so many or more, to one side
    margin="i8",  # the largest error that it reckons with
    studied="i8",  # the game whose bearings it has
    haste="f8",  # ticks by which the fingers are ahead of the plan
    reached="i8",  # the tick of the plan that they have reached
    held="i8",
    pace="f8",  # the speed, in pixels a tick, at which it can still stop for what comes into view
    record="f8",  # the best headway so far
    record_tick="i8",
    delay="i8",
    seen="i8",  # columns
    mode="i8",  # a lower one means a hurt
    move_end="i8",  # the tick at which the next move is due
    plan_end="i8",
    next_look="i8",
    landed="i8",  # the tick of the latest landing before NOW
    afoot="?",  # on the ground at NOW
    footed="i8",  # ticks from that landing to SET_OUT
    free="i8",  # ticks of the run from SET_OUT that have their copies
    work="i8",  # ticks imagined
)


class Mind(NamedTuple):
    thoughts: Thoughts
    world: World  # a view of `state`
    state: Words
    copies: Words
    plan: NDArray[np.uint8]  # the buttons that it means to hold, by tick, in a ring
    bearings: Bearings
    boredom: NDArray[np.int32]  # pixels by which each cell has lost its appeal
    strides: Words  # a hash table of enemies, each before and after a move


class Move(NamedTuple):
    """A run, a jump and the steering in the air. Times are ticks; those of the steering count from the run's end."""

    way: int
    pace: float
    run: int
    hold: int  # 0 for no jump
    steer_from: int
    steer_until: int  # outside these, it brakes
    turns_back: int  # 1 if it then steers the other way


def imagined_cells(cells: Array, device: Device = CPU) -> Array:
    """Levels' cells with no secrets, and no enemies to come."""
    imagined = device.empty(cells.shape, cells.dtype)
    device.run(_imagine, math.prod(cells.shape), cells.reshape(-1), imagined.reshape(-1))
    return imagined


@kernel
def _imagine(cells: Records, imagined: Records) -> None:
    for at in share(0, len(cells)):
        imagined[at] = cells[at]
        imagined[at].tile, imagined[at].mark = _IMAGINED[cells[at].tile], 0


@inlined
def keep(mind: Mind, copy: int) -> None:
    copy_words(mind.state, 0, mind.copies[copy], 0, live_words(mind.world.game))


@subkernel
def recall(mind: Mind, copy: int) -> None:
    copy_words(mind.copies[copy], 0, mind.state, 0, HEADER_WORDS)
    copy_words(mind.copies[copy], 0, mind.state, 0, live_words(mind.world.game))


@subkernel
def press(mind: Mind, action: int) -> None:
    """Imagine a tick, and note its buttons in the plan. So the plan is whatever was imagined last."""
    game = mind.world.game
    mind.plan[game.tick % PLAN_TICKS] = action
    mind.thoughts.work += 1
    game.pause = 0
    if not _is_calm(mind.world):
        step(mind.world, action)
        return
    # Nothing can appear, vanish or attack, so these are all of a step.
    game.tick += 1
    sprites = mind.world.sprites
    for index in range(game.listed - 1, -1, -1):
        _move_enemy(mind, index)
    move_player(mind.world, action, widen(0))
    for index in range(game.listed - 1, -1, -1):
        if not sprites[index].removed:
            touch_player(mind.world, sprites[index])
    for index in range(game.listed):
        if sprites[index].removed:
            settle_list(mind.world)
            return


@inlined
def _is_calm(world: World) -> bool:
    """Whether the player cannot shoot, and all sprites are enemies that stay in the game for this tick."""
    game = world.game
    kept, floor = game.camera_width // 2 + SIDE_MARGIN - 1, CELL * game.height
    for index in range(game.sprite_count):
        sprite = world.sprites[index]
        inside = 0 < sprite.x < CELL * game.width and max(sprite.y, game.player.y) < floor
        if sprite.kind > Kind.PLANT or sprite.removed or not inside or abs(sprite.x - game.player.x) > kept:
            return False
    return bool(game.mode != Mode.FIRE and is_running(game))


@inlined
def _move_enemy(mind: Mind, index: int) -> None:
    """All moves and episodes meet the same enemies, so their strides are looked up.

    A stride depends only on the enemy, unless it is a plant, a tile has changed, or the edge of what was seen is near.
    """
    game, sprite = mind.world.game, mind.world.sprites[index]
    at = HEADER_WORDS + game.change_words + index * SPRITE_WORDS
    stride = mind.strides[mind.state[np.uint64(at)] * STRIDE >> np.uint64(64 - _STRIDE_BITS)]
    untouched = game.blocks_bumped + game.bricks_broken == 0
    known = usual = untouched and sprite.kind != Kind.PLANT and sprite.x < CELL * (game.width - 1)
    for word in range(SPRITE_WORDS):
        known &= stride[word] == mind.state[np.uint64(at + word)]
    if known:
        copy_words(stride, SPRITE_WORDS, mind.state, at, SPRITE_WORDS)
        return
    copy_words(mind.state, at, stride, 0, SPRITE_WORDS * usual)
    move_newborn(mind.world, sprite)
    copy_words(mind.state, at, stride, SPRITE_WORDS, SPRITE_WORDS * usual)


@inlined
def is_harmed(mind: Mind) -> bool:
    game = mind.world.game
    fallen = game.player.y > CELL * game.height + CELL and game.status != Status.WIN
    return bool(game.status == Status.LOSE or game.mode < mind.thoughts.mode or fallen or game.overflowed)


@inlined
def is_over(mind: Mind) -> bool:
    return mind.world.game.status == Status.WIN or is_harmed(mind)


@inlined
def towards(game: Header, way: int, pace: float) -> int:
    return (Button.RIGHT.value if way > 0 else Button.LEFT.value) + (Button.SPEED.value if game.xa * way < pace else 0)


@inlined
def brake(game: Header) -> int:
    return 0 if abs(game.xa) < _STANDSTILL else towards(game, -1 if game.xa > 0 else 1, TOP_SPEED)


@subkernel
def make_move(mind: Mind, move: Move, unaware: int) -> bool:
    """Imagine a move until it lands, but for more than `unaware` ticks. Returns whether it went well."""
    game = mind.world.game
    for tick in range(-move.run, _LONGEST_FLIGHT):
        if is_over(mind) or (tick > unaware and game.player.grounded):
            break
        if tick < 0 or move.steer_from <= tick < move.steer_until:
            action = towards(game, move.way, move.pace)
        elif move.turns_back:
            action = towards(game, -move.way, TOP_SPEED)
        else:
            action = brake(game)
        press(mind, action + (Button.JUMP.value if 0 <= tick < move.hold else 0))
    return not is_harmed(mind)


@subkernel
def stand(mind: Mind, ticks: int) -> bool:
    """Imagine stopping, and staying until so many ticks have passed. Returns whether it went well."""
    game = mind.world.game
    for tick in range(_LONGEST_FLIGHT):
        if is_over(mind) or (tick >= ticks and game.player.grounded and abs(game.xa) < _STANDSTILL):
            break
        press(mind, brake(game))
    return not is_harmed(mind)


@subkernel
def _settling(mind: Mind) -> int:
    return _SETTLING + widen(3 * mind.thoughts.jitter)


@subkernel
def has_room_to_stop(mind: Mind) -> bool:
    """Whether `escapes` is plainly 2: there is floor enough, and no sprite can get there."""
    game = mind.world.game
    player, slide = (
        game.player,
        game.xa * _BRAKING_TICKS + (_COASTING if game.xa > 0 else -_COASTING if game.xa < 0 else 0),
    )
    for column in range(cell(player.x + min(slide, 0)), cell(player.x + max(slide, 0)) + 1):
        if not has_floor(mind.world, column, cell(player.y)):
            return False
    for index in range(game.sprite_count):
        sprite = mind.world.sprites[index]
        speed = 0 if sprite.kind == Kind.PLANT else WALKING_SPEED if is_walker(sprite.kind) else SHELL_SPEED
        if abs(sprite.x - player.x - slide / 2) < abs(slide) / 2 + _REACH + speed * _settling(mind):
            return False
    return bool(player.grounded)


@subkernel
def escapes(mind: Mind, way: int) -> int:
    """How the player can go on living after a move: 2 by stopping, 1 only by another jump at once, 0 not at all."""
    keep(mind, _LANDED)
    if stand(mind, _settling(mind)):
        return 2
    for hold, steer_until in ((9, NEVER), (9, 0), (3, NEVER), (9, 8)):
        recall(mind, _LANDED)
        if make_move(mind, Move(way, TOP_SPEED, widen(1), hold, widen(0), steer_until, widen(0)), 0):
            return 1
    return 0


@subkernel
def plan_holds(mind: Mind) -> bool:
    """Imagine the rest of the plan."""
    game = mind.world.game
    while game.tick < mind.thoughts.plan_end and not is_over(mind):
        press(mind, widen(mind.plan[game.tick % PLAN_TICKS]))
    return not is_harmed(mind) and bool(game.player.grounded or game.status == Status.WIN)
