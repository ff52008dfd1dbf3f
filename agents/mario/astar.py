"""The A* agent: short searches that extend one route, each setting out a little behind its furthest point.

The first manner of searching is careful about the route's cost. Where it gets stuck, manners that are greedier, finer
or set out further back take turns, and hand back to it beyond the obstacle. So time grows in step with the level's
length, and memory not at all. The turns do not depend on the budget, which only cuts them short.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.agents.mario.search import MANNER, Space, search, space, write_route
from playbench.envs.mario.batch import Batch
from playbench.envs.mario.codes import CELL, Button
from playbench.envs.mario.state import Records, Words, World, copy_words, live_words, open_world
from playbench.envs.mario.tick import is_running, step
from playbench.kernels import inlined, kernel, record, widen

Bytes = NDArray[np.uint8]
Plan = Any

CAREFUL = np.array(
    [
        # Where the route's speed is given up, jumps cost much: else the player would hop about to pass the time.
        # nodes, retreat, weight, jump cost, margin, holds on the ground and in the air, grains of x, y and xa, thorough
        (4_000, 192, 1.04, 1.2, 0.5, 1, 2, 8, 8, 2, False),  # careful
        (2_000, 160, 1.3, 3, 2, 2, 3, 8, 8, 2, False),
        (3_000, 256, 3, 20, 10, 2, 3, 12, 16, 4, False),  # coarse, to find another way round
        (8_000, 192, 2, 20, 10, 1, 2, 4, 8, 2, False),
        (20_000, 160, 2, 20, 10, 2, 3, 8, 8, 3, True),
        (20_000, 512, 2, 20, 10, 2, 3, 8, 8, 2, False),
        (50_000, 256, 2, 20, 10, 1, 1, 2, 4, 1, False),  # fine, for jumps with no pixel to spare
        (200_000, 4096, 3, 20, 10, 2, 3, 8, 8, 3, False),  # for a wrong turn taken long ago
        (200_000, 512, 3, 20, 10, 2, 3, 8, 8, 3, True),
    ],
    MANNER,
)
# For any route at all, soon.
GREEDY = np.array(
    [(1_500, 160, 4, 2, 10, 2, 4, 12, 16, 4, False), (2_000, 256, 2, 3, 10, 1, 2, 8, 8, 3, False)], MANNER
)
_HANDOVER = 16 * CELL  # pixels beyond an obstacle at which the careful manner takes over again
_TRAIL = 64 * CELL  # pixels behind the furthest point at which a state is kept, to spare replays from the start
_NODES_A_CALL = 50_000  # so that Ctrl-C is heard

PLAN = record(
    steps="i8",  # the route's length
    nodes="i8",  # tried so far
    furthest="f8",
    stuck_at="f8",  # the furthest point when the careful manner last had its turn
    trail_x="f8",
    trail_steps="i8",
    turn="i8",
)


def play_astar(batch: Batch, actions: Bytes, budget: int, manners: Records = CAREFUL) -> Records:
    """Plan a route for each game, write it to `actions` and play it. Returns each game's PLAN."""
    plans = np.zeros(len(actions), PLAN)
    scratch = np.empty((2, batch.states.shape[1]), np.uint64)
    planned = 0
    while planned < len(plans):
        planned = _plan_games(
            batch.states, batch.cells, actions, plans, planned, manners, manners is CAREFUL, budget, scratch, *space()
        )
    return plans


@kernel
def _plan_games(
    states: Words,
    cells: Records,
    actions: Bytes,
    plans: Records,
    first: int,
    manners: Records,
    tidy: bool,
    budget: int,
    scratch: Words,
    nodes: Records,
    heap: NDArray[np.int64],
    visits: Records,
    arena: Words,
) -> int:
    """Work on the games from `first` on for a while, and return how many are then finished."""
    memory = Space(nodes, heap, visits, arena)
    work = 0
    for index in range(first, len(states)):
        start, route, plan = states[index], actions[index], plans[index]
        state, trail = scratch[0], scratch[1]
        played = open_world(start, cells[index])
        if plan.nodes == 0:
            copy_words(start, 0, state, 0, live_words(played.game))
            plan.furthest = plan.stuck_at = np.floor(played.game.player.x)
            plan.trail_x = np.inf
        world = open_world(state, cells[index])

        while is_running(played.game) and plan.furthest < np.inf and plan.nodes < budget and plan.turn < len(manners):
            if work >= _NODES_A_CALL:
                return index
            manner = manners[plan.turn]
            first_step = _retreat(world, state, start, trail, route, plan, float(manner.retreat))
            far_enough = plan.stuck_at + _HANDOVER if plan.turn > 0 else np.inf
            last, tried, x = search(world, state, memory, manner, min(manner.nodes, budget - plan.nodes), far_enough)
            plan.nodes += tried
            work += tried
            if x > plan.furthest:
                steps = write_route(nodes, last, route, first_step)
                if steps >= 0:
                    plan.furthest, plan.steps = x, steps
            plan.turn += 1
            if plan.furthest >= plan.stuck_at + CELL:
                plan.turn, plan.stuck_at = 0, plan.furthest

        for at in range(plan.steps):
            if tidy and route[at] & Button.JUMP and played.game.may_jump:
                copy_words(start, 0, state, 0, live_words(played.game))
                copy_words(start, 0, trail, 0, live_words(played.game))
                _drop_needless_jump(world, open_world(trail, cells[index]), route[at : plan.steps])
            step(played, widen(route[at]))
    return len(states)


@inlined
def _drop_needless_jump(jumping: World, staying: World, route: Bytes) -> None:
    """Take out the jump that begins a route, if the player gets on just the same without it. Both are copies."""
    held = 0
    while held < len(route) and route[held] & Button.JUMP:
        held += 1
    for at in range(len(route)):
        step(jumping, widen(route[at]))
        step(staying, widen(route[at]) - (Button.JUMP.value if at < held else 0))
        one, other = jumping.game, staying.game
        if one.player.x != other.player.x or one.status != other.status or other.overflowed:
            return
    for at in range(held):
        route[at] -= Button.JUMP.value


@inlined
def _follow(world: World, route: Bytes, first: int, end: int, until_x: float) -> tuple[int, int]:
    """Play a route's steps until `until_x`. Returns the steps played by then, and when the player last could jump."""
    footing = first
    for at in range(first, end):
        if world.game.player.x >= until_x:
            return at, footing
        step(world, widen(route[at]))
        if world.game.may_jump:
            footing = at + 1
    return end, footing


@inlined
def _retreat(world: World, state: Words, start: Words, trail: Words, route: Bytes, plan: Plan, distance: float) -> int:
    """Put `state` at the route's last footing that is `distance` behind its furthest point, and return that step."""
    trail_x = plan.furthest - distance - _TRAIL
    if trail_x < plan.trail_x:
        plan.trail_steps = 0
    copy_words(trail if plan.trail_steps else start, 0, state, 0, len(state))
    plan.trail_x = trail_x
    plan.trail_steps, _ = _follow(world, route, plan.trail_steps, plan.steps, trail_x)
    copy_words(state, 0, trail, 0, len(state))

    _, footing = _follow(world, route, plan.trail_steps, plan.steps, plan.furthest - distance)
    copy_words(trail, 0, state, 0, len(state))
    _follow(world, route, plan.trail_steps, footing, np.inf)
    return footing
