"""Choosing the next move: the first that is good enough, or else the best of them by headway, time and risk."""

import math

import numpy as np

from playbench.agents.mario.human.bearings import SKY, footing, headway
from playbench.agents.mario.human.imagining import (
    LONGEST_RUN,
    NEVER,
    NOW,
    SET_OUT,
    Mind,
    Move,
    escapes,
    has_room_to_stop,
    is_harmed,
    is_over,
    keep,
    make_move,
    press,
    recall,
    stand,
    towards,
)
from playbench.envs.mario.codes import CELL, Status
from playbench.envs.mario.collision import move_sideways
from playbench.envs.mario.player import TOP_SPEED
from playbench.kernels import subkernel, widen

GLANCE = 3  # ticks between two looks at the screen

_CRUISE, _RUN, _WALK = range(3)
_FIRST_WAIT = 2  # among the approaches
_APPROACHES = np.array(
    [
        # ticks of backing up, ticks of waiting, side (1 is the way to the exit), gait, ticks stuck before it is tried
        (0, 0, 1, _CRUISE, 0),
        (0, 0, 1, _RUN, 0),
        (0, 6, 1, _CRUISE, 0),
        (7, 0, 1, _RUN, 12),
        (0, 0, -1, _RUN, 0),
        (0, 18, 1, _CRUISE, 30),
        (14, 0, 1, _RUN, 12),
        (0, 0, 1, _WALK, 60),
        (3, 8, 1, _RUN, 60),
        (24, 0, 1, _RUN, 90),
    ]
)
# Each list begins with what most often serves. A style has the ticks of holding jump, the ticks from and until which it
# steers, and whether it then turns back. An earliness is the ticks before an obstacle at which the run ends.
_JUMPS = [
    (12, 0, NEVER, 0),
    (12, 0, 8, 0),
    (4, 0, NEVER, 0),
    (12, 0, 4, 0),
    (2, 0, NEVER, 0),
    (4, 0, 4, 0),
    (12, 0, 12, 0),
    (12, 0, 1, 0),
    (12, 5, NEVER, 0),
    (NEVER, 0, NEVER, 0),  # to bounce high
    (12, 0, 3, 1),
]
_EARLINESS = [4, 7, 2, 10, 0, NEVER, 1, 3]
_RANKED = [
    (-1, -1, 0, 0, NEVER, 0),  # running on, over the edge
    (2, -1, 0, 0, 3, 0),
    (3, 8, 0, 0, 0, 0),  # stopping short
    (4, -1, 0, 0, 0, 0),
    (8, -1, 0, 0, 1, 1),
    *((one + other, early, *style) for one, early in enumerate(_EARLINESS) for other, style in enumerate(_JUMPS)),
]
_OPTIONS = np.array(sorted(_RANKED))[:, 1:].copy()
# Ticks imagined unless life is at stake, and more for each tick stuck: for an approach, and for all of them.
_EFFORT, _EFFORT_STUCK = 130, 2
_WHOLE_EFFORT, _WHOLE_EFFORT_STUCK = 600, 30
_CLEAR_RUN = 14  # ticks
_PAUSE, _PAUSE_STUCK = 5, 0.4  # ticks, and more for each tick stuck

# Costs, in pixels of headway.
_TICK_COST, _BOREDOM = 1.5, 12
_FUSS = 20.0  # of a jump or a change of course, for each tick of jitter
_LIFE = 1000.0
_TRAP = 600.0  # the most that a move can lose, so that being trapped is better than dying
_SMALL_RISK, _RUSH_RISK = 0.02, 0.08  # the second for each tick of jitter, where a landing leaves no time to stop
_BLIND_RISK = 0.0015  # for each column that it lands beyond what it has seen, and each tick of delay
_ROUNDING = 0.4  # ticks that the fingers' keeping to whole ticks adds to the jitter
_WARINESS = 1.8  # the largest error that it reckons with, in standard deviations
_DOUBT = 2.0  # pixels by which, in the air, it may be elsewhere than it thinks, for each tick of error
_GOOD_PACE = 0.5  # of the cruising speed


def expected_slips(jitter: float) -> list[float]:
    """For each error that it reckons with, from 1 tick up: the chance of one as large. A GPU's erfc has other bits."""
    deviation = jitter + _ROUNDING if jitter else 0.0
    margin = int(_WARINESS * deviation + 0.5)
    return [0.5 * math.erfc((error - 0.5) / (deviation * math.sqrt(2))) for error in range(1, margin + 1)]


@subkernel
def choose(mind: Mind) -> None:
    """Plan on from the imagined game, which is also the copy NOW."""
    thoughts, game = mind.thoughts, mind.world.game
    now, grounded = widen(game.tick), game.player.grounded
    here, way = headway(mind.world, mind.bearings)
    if grounded and here > thoughts.record + 1:
        thoughts.record, thoughts.record_tick = here, now
    if not grounded:
        here, way = thoughts.record, -1 if game.xa < 0 else 1
    stuck = now - thoughts.record_tick
    if grounded and stuck > 0:
        column, row = footing(mind.world)
        mind.boredom[column, SKY + row] += _BOREDOM

    thoughts.afoot, spent = grounded, thoughts.work + _WHOLE_EFFORT + _WHOLE_EFFORT_STUCK * stuck
    best_score, best_approach, settled = -np.inf, -1, False
    best = Move(way, 0.0, 0, 0, 0, 0, 0)
    for approach in range(len(_APPROACHES)):
        backing, waiting, side, gait, patience = _APPROACHES[approach]
        spared = (patience > stuck or thoughts.work > spent) and best_score > -_LIFE
        if settled or spared or (not grounded and backing + waiting > 0):
            continue
        if side < 0 and grounded and best_score > -_LIFE / 10 and stuck < _PAUSE:
            continue
        if not _lead(mind, approach, way):
            continue
        pace = thoughts.pace if gait == _CRUISE else TOP_SPEED if gait == _RUN else -TOP_SPEED
        thoughts.footed = game.tick - thoughts.landed
        limit = LONGEST_RUN if backing else _CLEAR_RUN
        thoughts.free = free = _free_run(mind, way * side, pace, limit, side > 0) if grounded else 0
        if approach == 0 and (free == limit or game.status == Status.WIN):
            thoughts.move_end, thoughts.plan_end = now + GLANCE, game.tick
            return
        tired = thoughts.work + _EFFORT + _EFFORT_STUCK * stuck
        for option in range(len(_OPTIONS)):
            early, hold, steer_from, steer_until, turns_back = _OPTIONS[option]
            if thoughts.work > tired and (best_score > -_LIFE or (grounded and approach < _FIRST_WAIT)):
                break
            if (free < early + (GLANCE if hold == 0 < early else 0) < NEVER) if grounded else (0 <= early < NEVER):
                continue
            run = max(free - early, 0) if grounded else 0
            if grounded and hold and _is_too_soon(mind, run):
                if early < NEVER:
                    continue
                run = 1
            move = Move(way * side, pace, run, hold, steer_from, steer_until, turns_back)
            score, gain, ticks, risk = _weigh(mind, move, here, now, best_score)
            if score > best_score:
                best_score, best_approach, best = score, approach, move
                settled = risk <= _SMALL_RISK * max(thoughts.jitter, 1) and gain > (CELL / 2 if grounded else -CELL)
                if settled and gain > _GOOD_PACE * thoughts.pace * ticks:
                    break

    recall(mind, NOW)
    waits = grounded and not settled and stand(mind, _PAUSE + widen(_PAUSE_STUCK * stuck))
    paused = widen(game.tick)
    score = -_impatience(stuck) - _TICK_COST * _PAUSE - _boredom(mind)
    if waits and score > best_score and escapes(mind, way) >= (2 if best_score > -_LIFE / 2 else 1):
        thoughts.move_end = paused
    else:
        _lead(mind, max(best_approach, 0), way)
        make_move(mind, best, 0)
        if best.hold == best.steer_until == 0:
            stand(mind, 0)
        thoughts.move_end = game.tick
        escapes(mind, best.way)
    thoughts.plan_end = game.tick


@subkernel
def _lead(mind: Mind, approach: int, way: int) -> bool:
    """Imagine the backing up and waiting with which an approach begins, and keep the outcome as SET_OUT."""
    game = mind.world.game
    recall(mind, NOW)
    backing, waiting = _APPROACHES[approach, 0], _APPROACHES[approach, 1]
    if backing:
        # No further than leaves room to turn.
        room = _free_run(mind, -way, TOP_SPEED, backing + backing // 2, False)
        backing = backing if game.player.grounded and not is_harmed(mind) else min(backing, 2 * room // 3)
        recall(mind, NOW)
        for _ in range(backing):
            press(mind, towards(game, -way, TOP_SPEED))
    if waiting:
        stand(mind, waiting)
    keep(mind, SET_OUT)
    return not is_harmed(mind)


@subkernel
def _free_run(mind: Mind, way: int, pace: float, limit: int, to_exit: bool) -> int:
    """The ticks that the player can run before an edge, a wall, harm or, on the way to the exit, a wrong turn."""
    game = mind.world.game
    furthest = -np.inf
    for tick in range(limit):
        keep(mind, SET_OUT + tick)
        x, ahead = game.player.x, game.xa * way >= 0
        press(mind, towards(game, way, pace))
        if is_over(mind) or not game.player.grounded or (ahead and (game.xa == 0 or game.player.x == x)):
            return tick
        if to_exit and ahead:
            here, onward = headway(mind.world, mind.bearings)
            if onward != way or here < furthest - CELL:
                return tick
            furthest = max(furthest, here)
    return limit


@subkernel
def _is_too_soon(mind: Mind, run: int) -> bool:
    """Whether a jump after this run is lost: it takes a tick on the ground first."""
    return bool(mind.thoughts.footed + run < 1)


@subkernel
def _try(mind: Mind, move: Move, off_course: float, unaware: int) -> bool:
    """`make_move` from SET_OUT, sparing the part of the run that has its copies."""
    known = max(min(move.run, mind.thoughts.free) - 1, 0)
    recall(mind, SET_OUT + known)
    move_sideways(mind.world, mind.world.game.player, np.float32(off_course))
    rest = Move(move.way, move.pace, move.run - known, move.hold, move.steer_from, move.steer_until, move.turns_back)
    return make_move(mind, rest, unaware)


@subkernel
def _ways_out(mind: Mind, way: int) -> int:
    return 2 if has_room_to_stop(mind) else escapes(mind, way)


@subkernel
def _impatience(stuck: int) -> float:
    """The cost of getting no further, after so many ticks of it. In the end nearly any risk is worth taking."""
    return min(3 * stuck * (1 + stuck / 20), 0.9 * _LIFE)


@subkernel
def _boredom(mind: Mind) -> int:
    column, row = footing(mind.world)
    return widen(mind.boredom[column, SKY + row])


@subkernel
def _weigh(mind: Mind, move: Move, here: float, now: int, to_beat: float) -> tuple[float, float, int, float]:
    """A move's score, its headway beyond the record, its ticks and its risk. It stops once it cannot beat a score."""
    thoughts, game = mind.thoughts, mind.world.game
    survived = _try(mind, move, 0.0, 0)
    ticks = game.tick - now
    if not survived:
        return -2 * _LIFE + ticks, 0.0, ticks, 1.0
    there = headway(mind.world, mind.bearings)[0] if game.status != Status.WIN else max(here + _LIFE / 4, 0.0)
    unseen = max(game.player.x / CELL + 1 - game.width, 0) if game.status != Status.WIN else 0.0
    gain = there - thoughts.record
    score = min(max(there - here, -_TRAP), _TRAP) - CELL / 2 * unseen - _TICK_COST * ticks - _boredom(mind)
    score -= _FUSS * (0.2 + thoughts.jitter) * ((move.hold > 0) + (0 < move.steer_until < NEVER) + move.turns_back)
    if gain < CELL / 2:
        score -= _impatience(now - thoughts.record_tick)
    score = max(score, -_LIFE)
    if score <= to_beat:
        return score, gain, ticks, 1.0
    ways_out = _ways_out(mind, move.way)
    if ways_out == 0:
        return -1.5 * _LIFE + ticks, gain, ticks, 1.0
    risk = 0.0 if ways_out == 2 else _RUSH_RISK * thoughts.jitter + _SMALL_RISK / 2
    risk += _BLIND_RISK * thoughts.delay * unseen
    for side in (1, -1):
        if score - _LIFE * risk > to_beat:
            risk += _chance_of_slip(mind, move, side, there - _TRAP, ways_out, (score - to_beat) / _LIFE - risk)
    return score - _LIFE * risk, gain, ticks, risk


@subkernel
def _chance_of_slip(mind: Mind, move: Move, side: int, trapped: float, ways_out: int, bearable: float) -> float:
    """How likely a move is to go wrong by coming too late and too long (side 1), or too early and too short (-1).

    It stops once that is more than bearable.
    """
    margin = mind.thoughts.margin
    # A move that bears a large error is taken to bear a small one, so the least that is fatal is found by halving.
    borne, fatal, error, chance = 0, margin + 1, margin, 0.0
    while fatal - borne > 1 and chance <= bearable:
        if _bears(mind, move, side * error, trapped, ways_out):
            borne = error
        else:
            fatal, chance = error, mind.thoughts.slips[error]
        error = (borne + fatal) // 2
    return chance


@subkernel
def _bears(mind: Mind, move: Move, error: int, trapped: float, ways_out: int) -> bool:
    """Whether a move goes as well if it is so many ticks late."""
    game, afoot = mind.world.game, mind.thoughts.afoot
    run, hold, steer_until = move.run, move.hold, move.steer_until
    if afoot and (hold or steer_until == 0):
        run = max(run + error, 0)
    elif steer_until > 0:
        steer_until += error
    if hold:
        hold = 0 if afoot and _is_too_soon(mind, move.run + error) else max(hold + widen(error / 2), 1)
    slipped = Move(move.way, move.pace, run, hold, move.steer_from, steer_until, move.turns_back)
    unaware = mind.thoughts.delay if afoot and move.hold and error < 0 else 0
    _try(mind, slipped, 0.0 if afoot else _DOUBT * error * move.way, unaware)
    for _ in range(error):
        press(mind, towards(game, move.way, move.pace) if move.steer_until == NEVER else 0)
    if is_over(mind):
        return not is_harmed(mind)
    return headway(mind.world, mind.bearings)[0] > trapped and _ways_out(mind, move.way) >= ways_out
