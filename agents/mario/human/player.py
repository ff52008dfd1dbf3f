"""The agent with human limits: it looks at the screen, plans from a delay ahead, and presses a little off time."""

import math

import numpy as np
from numpy.typing import NDArray

from playbench.agents.mario.human.bearings import SKY, blank_bearings, find_bearings
from playbench.agents.mario.human.choosing import GLANCE, choose, expected_slips
from playbench.agents.mario.human.imagining import (
    COPIES,
    NEVER,
    NOW,
    PLAN_TICKS,
    STRIDES,
    THOUGHTS,
    Mind,
    Thoughts,
    imagined_cells,
    is_over,
    keep,
    plan_holds,
    press,
    recall,
)
from playbench.agents.mario.human.skills import Skill
from playbench.chance import STRIDE, scramble
from playbench.devices import CPU, Array, Device
from playbench.envs.mario.batch import Batch
from playbench.envs.mario.codes import CELL, SCREEN, Button
from playbench.envs.mario.spawning import place_camera
from playbench.envs.mario.state import (
    HEADER,
    HEADER_WORDS,
    Records,
    Words,
    World,
    cell,
    copy_words,
    live_words,
    open_world,
)
from playbench.envs.mario.tick import is_running, step
from playbench.kernels import Bare, kernel, subkernel, widen
from playbench.sharing import share, worker

Bytes = NDArray[np.uint8]

PATIENCE = 250  # ticks with no headway, after which it gives up
_PEEK_AFTER, _PEEK = 60, 4  # ticks with no headway, and the columns beyond the screen that it is then told of
_DRIFT = 0.93  # the correlation of the timing errors of two ticks in a row
_BRAKING = 48  # pixels
_BYTES_A_CELL = 68  # of bearings, their queue and boredom
_WORK_A_CALL = 2_000_000  # ticks imagined, so that Ctrl-C is heard


def play_human(
    batch: Batch, skill: Skill, streams: Words, actions: Array, max_steps: int, device: Device = CPU
) -> tuple[Records, NDArray[np.int64]]:
    """Play each game once for each of its (games, episodes) streams of chance. The batch stays as it is.

    Returns the headers at the end and the steps taken. A game's row of `actions` gets those of its last episode, as far
    as it has room.
    """
    ends, steps = device.zeros((*streams.shape, HEADER_WORDS), np.uint64), device.zeros(streams.shape, np.int64)
    for game in device.get(batch.headers[:1]):
        width, height, words = int(game["width"]), int(game["height"]), batch.states.shape[1]
        room = 8 * (words * (2 + COPIES) + math.prod(STRIDES)) + _BYTES_A_CELL * width * (SKY + height)
        workers = device.workers(streams.size, room)
        thoughts, slips = np.zeros(workers, THOUGHTS), expected_slips(skill.jitter)
        thoughts["delay"], thoughts["jitter"] = skill
        thoughts["pace"] = (game["camera_width"] / 2 - _BRAKING) / (skill.delay + GLANCE + 5 * skill.jitter)
        thoughts["studied"], thoughts["margin"], thoughts["slips"][:, 1 : 1 + len(slips)] = -1, len(slips), slips
        minds = (
            device.put(thoughts),
            device.empty((workers, 2 + COPIES, words), np.uint64),
            device.empty((workers, PLAN_TICKS), np.uint8),
            *blank_bearings(workers, width, height, device),
            device.empty((workers, width, SKY + height), np.int32),
            device.empty((workers, *STRIDES), np.uint64),
        )
        games = (*batch, imagined_cells(batch.cells, device), device.put(np.require(streams, requirements="C")))
        device.finish(_play_episodes, workers, streams.size, games, minds, max_steps, (actions, ends, steps))
    return device.get(ends).view(HEADER)[..., 0], device.get(steps)


@kernel
def _play_episodes(first: int, end: int, games: Bare, minds: Bare, max_steps: int, outcome: Bare) -> int:
    """The episodes are numbered game by game."""
    (starts, cells, imagined, streams), (actions, ends, steps), own = games, outcome, worker()
    thoughts, scratch, plan, bearings = minds[0][own], minds[1][own], minds[2][own], minds[3][own]
    state, image, boredom, strides = scratch[0], scratch[1], minds[5][own], minds[6][own]
    thoughts.work = 0
    for number in share(first, end):
        if thoughts.work > _WORK_A_CALL:
            return number
        game, episode = divmod(number, streams.shape[1])
        copy_words(starts[game], 0, state, 0, len(state))
        copy_words(starts[game], 0, image, 0, len(image))
        mind = Mind(thoughts, open_world(image, imagined[game]), image, scratch[2:], plan, bearings, boredom, strides)
        if thoughts.studied != game:
            find_bearings(mind.world, bearings, minds[4][own])
            thoughts.studied = game
            for entry in range(len(strides)):
                for word in range(strides.shape[1]):
                    strides[entry, word] = 0
        _begin(mind, streams[game, episode])
        steps[game, episode] = _play(open_world(state, cells[game]), state, mind, actions[game], max_steps)
        copy_words(state, 0, ends[game, episode], 0, HEADER_WORDS)
    return end


@subkernel
def _begin(mind: Mind, chance: np.uint64) -> None:
    thoughts = mind.thoughts
    thoughts.chance, thoughts.record = chance, -np.inf
    thoughts.record_tick = thoughts.seen = thoughts.move_end = thoughts.plan_end = thoughts.next_look = 0
    for tick in range(PLAN_TICKS):
        mind.plan[tick] = 0
    for column in range(mind.boredom.shape[0]):
        for row in range(mind.boredom.shape[1]):
            mind.boredom[column, row] = 0
    thoughts.reached, thoughts.held, thoughts.haste = -1, 0, _timing_error(thoughts)


@subkernel
def _play(world: World, state: Words, mind: Mind, actions: Bytes, max_steps: int) -> int:
    game, thoughts = world.game, mind.thoughts
    action = 0
    for steps in range(max_steps):
        if not is_running(game) or (game.tick - thoughts.record_tick > PATIENCE and game.player.grounded):
            return steps
        if game.pause == 0:
            due = thoughts.reached + 1 + thoughts.delay >= thoughts.move_end
            if due or game.tick >= thoughts.next_look:
                thoughts.next_look = game.tick + GLANCE
                _look(world, state, mind)
                keep(mind, NOW)
                if not is_over(mind) and (due or not plan_holds(mind)):
                    recall(mind, NOW)
                    choose(mind)
            action = _move_fingers(mind, widen(game.tick))
        if steps < len(actions):
            actions[steps] = action
        step(world, action)
    return max_steps


@subkernel
def _look(world: World, state: Words, mind: Mind) -> None:
    """Imagine the game from what is on the screen, and as it will be when a new choice can take effect."""
    thoughts, game = mind.thoughts, mind.world.game
    copy_words(state, 0, mind.state, 0, live_words(world.game))
    place_camera(game)
    right = game.camera_x + np.float32(game.camera_width)
    for index in range(game.listed):
        sprite = mind.world.sprites[index]
        across = game.camera_x - CELL / 2 < sprite.x < right + CELL / 2
        sprite.removed = not (across and game.camera_y < sprite.y < game.camera_y + SCREEN + CELL)
    peek = _PEEK if game.tick - thoughts.record_tick > _PEEK_AFTER else 0
    thoughts.seen = max(thoughts.seen, cell(right) + 1 + peek)
    # Beyond a level's edge its last column repeats, so the land is expected to go on as it was last seen.
    game.width, game.time_left_ms, thoughts.mode = min(game.width, thoughts.seen), 0, game.mode
    # It feels where in the plan its fingers are, so the errors still to come are those of the delay.
    game.tick = thoughts.reached + 1
    thoughts.landed = game.tick - (NEVER if game.was_grounded else 0)
    for _ in range(thoughts.delay):
        if not game.player.grounded:
            thoughts.landed = game.tick + 1
        if not is_over(mind):
            press(mind, widen(mind.plan[game.tick % PLAN_TICKS]))


@subkernel
def _move_fingers(mind: Mind, tick: int) -> int:
    """The buttons that are held. The fingers follow the plan by a clock that drifts, but leave out no change in it."""
    thoughts = mind.thoughts
    thoughts.haste = _DRIFT * thoughts.haste + math.sqrt(1 - _DRIFT**2) * _timing_error(thoughts)
    while thoughts.reached < tick + widen(round(thoughts.haste)):
        thoughts.reached += 1
        before, thoughts.held = thoughts.held, mind.plan[thoughts.reached % PLAN_TICKS]
        if (before ^ thoughts.held) & ~Button.SPEED.value:
            break
    return widen(thoughts.held)


@subkernel
def _timing_error(thoughts: Thoughts) -> float:
    """Ticks. The sum of four uniform numbers is nearly normal, and ends at 3.5 deviations."""
    thoughts.chance += STRIDE
    bits, total = scramble(thoughts.chance), 0.0
    for part in range(4):
        total += widen(bits >> np.uint64(16 * part) & np.uint64(0xFFFF)) / 0xFFFF - 0.5
    return float(total * math.sqrt(3.0) * thoughts.jitter)
