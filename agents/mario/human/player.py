"""The agent with human limits: it looks at the screen, plans from a delay ahead, and presses a little off time."""

import numpy as np
from numpy.typing import NDArray

from playbench.agents.mario.human.bearings import blank_bearings, find_bearings
from playbench.agents.mario.human.choosing import GLANCE, choose
from playbench.agents.mario.human.imagining import (
    COPIES,
    NEVER,
    NOW,
    PLAN_TICKS,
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
from playbench.kernels import kernel, subkernel, widen

Bytes = NDArray[np.uint8]

PATIENCE = 250  # ticks with no headway, after which it gives up
_PEEK_AFTER, _PEEK = 60, 4  # ticks with no headway, and the columns beyond the screen that it is then told of
_DRIFT = 0.93  # the correlation of the timing errors of two ticks in a row
_BRAKING = 48  # pixels
_WORK_A_CALL = 2_000_000  # ticks imagined, so that Ctrl-C is heard


def play_human(batch: Batch, skill: Skill, streams: Words, actions: Bytes) -> tuple[Records, NDArray[np.int64]]:
    """Play each game once for each of its (games, episodes) streams of chance. The batch stays as it is.

    Returns the headers at the end and the steps taken. A game's row of `actions` gets those of its last episode.
    """
    ends, steps = np.zeros((*streams.shape, HEADER_WORDS), np.uint64), np.zeros(streams.shape, np.int64)
    scratch = np.empty((2 + COPIES, batch.states.shape[1]), np.uint64)
    thoughts, plan = np.zeros(1, THOUGHTS), np.empty(PLAN_TICKS, np.uint8)
    thoughts["delay"], thoughts["jitter"] = skill
    for index, (start, cells, game) in enumerate(zip(batch.states, batch.cells, batch.headers, strict=True)):
        thoughts["pace"] = (game["camera_width"] / 2 - _BRAKING) / (skill.delay + GLANCE + 5 * skill.jitter)
        imagined = imagined_cells(cells)
        bearings, queue = blank_bearings(game["width"], game["height"])
        mind = (thoughts, scratch, imagined, plan, bearings, queue, np.empty(bearings.shape[:2], np.int32))
        outcome = (actions[index], ends[index], steps[index])
        played = 0
        while played < streams.shape[1]:
            played = _play_episodes(start, cells, streams[index], played, *mind, *outcome)
    return ends.view(HEADER)[..., 0], steps


@kernel
def _play_episodes(
    start: Words,
    cells: Records,
    streams: Words,
    first: int,
    thoughts: Records,
    scratch: Words,
    imagined: Records,
    plan: Bytes,
    bearings: Records,
    queue: NDArray[np.int32],
    boredom: NDArray[np.int32],
    actions: Bytes,
    ends: Words,
    steps: NDArray[np.int64],
) -> int:
    """Play the episodes from `first` on for a while, and return how many are then finished."""
    state, image = scratch[0], scratch[1]
    copy_words(start, 0, state, 0, len(start))
    copy_words(start, 0, image, 0, len(start))
    world = open_world(state, cells)
    mind = Mind(thoughts[0], open_world(image, imagined), image, scratch[2:], plan, bearings, boredom)
    if first == 0:
        find_bearings(mind.world, bearings, queue)
    mind.thoughts.work = 0
    for episode in range(first, len(streams)):
        if mind.thoughts.work > _WORK_A_CALL:
            return episode
        copy_words(start, 0, state, 0, len(start))
        _begin(mind, streams[episode])
        steps[episode] = _play(world, state, mind, actions)
        copy_words(state, 0, ends[episode], 0, HEADER_WORDS)
    return len(streams)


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
def _play(world: World, state: Words, mind: Mind, actions: Bytes) -> int:
    game, thoughts = world.game, mind.thoughts
    action = 0
    for steps in range(len(actions)):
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
        actions[steps] = action
        step(world, action)
    return len(actions)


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
    thoughts.haste = _DRIFT * thoughts.haste + np.sqrt(1 - _DRIFT**2) * _timing_error(thoughts)
    while thoughts.reached < tick + widen(np.rint(thoughts.haste)):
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
    return float(total * np.sqrt(3.0) * thoughts.jitter)
