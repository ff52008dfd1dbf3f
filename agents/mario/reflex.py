"""The agents that do not look ahead: Scared and random."""

import math
from typing import Any

import numpy as np

from playbench.chance import STRIDE, scramble
from playbench.devices import CPU, Array, Device
from playbench.envs.mario.batch import Batch
from playbench.envs.mario.blocks import FALLING, SOLID, STOPS, tile_at
from playbench.envs.mario.codes import CELL, Button, Kind
from playbench.envs.mario.state import Records, Words, World, open_world
from playbench.envs.mario.tick import is_running, step
from playbench.kernels import inlined, kernel, record, widen
from playbench.sharing import share

Mind = Any

MIND = record(steps="i8", chance="u8", action="u1", fright="u1")

_LONGEST_FRIGHT = 46  # ticks
_WORK_A_CALL = 5_000_000  # bodies moved, so that Ctrl-C is heard
# Out of 256: how often the random agent chooses anew, and how often it then holds each button.
_CHANGE_ODDS = 51
_BUTTON_ODDS = np.array([26, 218, 13, 154, 128])


def play_reflex(batch: Batch, actions: Array, max_steps: int, streams: Words | None, device: Device = CPU) -> Array:
    """Play each game as Scared or, given its stream, at random. Returns each one's `steps`.

    A game's row of `actions` gets as many as it has room for.
    """
    minds = device.zeros(len(actions), MIND)
    if streams is not None:
        minds["chance"] = device.put(streams)
    device.finish(_play_games, len(minds), len(minds), *batch, actions, minds, max_steps, streams is None)
    return minds


@kernel
def _play_games(
    first: int, end: int, states: Words, cells: Records, actions: Array, minds: Records, max_steps: int, scared: bool
) -> int:
    work = 0
    for index in share(first, end):
        world, mind = open_world(states[index], cells[index]), minds[index]
        while is_running(world.game) and mind.steps < max_steps:
            work += 1 + world.game.sprite_count
            if work > _WORK_A_CALL:
                return index
            if scared:
                choose_scared(world, mind)
            else:
                choose_random(mind)
            if mind.steps < actions.shape[1]:
                actions[index, mind.steps] = mind.action
            mind.steps += 1
            step(world, widen(mind.action))
    return end


@inlined
def choose_scared(world: World, mind: Mind) -> None:
    """Walk right, and jump at any sign of danger."""
    jump = False
    if _senses_danger(world) and mind.fright < _LONGEST_FRIGHT:
        mind.fright += 1
        jump = world.game.may_jump or mind.action & Button.JUMP != 0
    else:
        mind.fright = 0
    mind.action = Button.RIGHT + (Button.JUMP.value if jump else 0)


@inlined
def _senses_danger(world: World) -> bool:
    player = world.game.player
    ahead, row = widen(math.floor(player.x / CELL)) + 1, widen(math.floor(player.y / CELL))
    if STOPS[tile_at(world, ahead, row)] & SOLID or not STOPS[tile_at(world, ahead, row + 1)] & FALLING:
        return True
    for index in range(world.game.listed):
        sprite = world.sprites[index]
        if sprite.last_row == row and ahead <= sprite.last_column <= ahead + 1 and sprite.kind != Kind.FIREBALL:
            return True
    return False


@inlined
def choose_random(mind: Mind) -> None:
    """Random buttons that lean to the right and tend to stay held."""
    mind.chance += STRIDE
    bits = scramble(mind.chance)
    if mind.steps == 0 or np.int64(bits >> np.uint64(56)) < _CHANGE_ODDS:
        mind.action = 0
        for button in range(len(_BUTTON_ODDS)):
            if np.int64(bits >> np.uint64(8 * button) & np.uint64(255)) < _BUTTON_ODDS[button]:
                mind.action += 1 << button
