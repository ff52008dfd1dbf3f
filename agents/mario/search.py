"""One weighted A* search from one state towards the exit (Hart, Nilsson and Raphael, 1968; Pohl, 1970).

A route costs its ticks, and a little more for each jump. States that are nearly alike are merged, so a search that
runs dry proves nothing. A move is played only when its turn comes, as its promise is known beforehand.
"""

import threading
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.agents.frontier import NOWHERE, VISIT, Keys, index_of, key_of, mix, push, replace_least, visit
from playbench.envs.mario.codes import CELL, Button, Mode, Status
from playbench.envs.mario.player import COASTING_TICKS, TOP_SPEED
from playbench.envs.mario.state import Header, Records, Words, World, copy_words, f32, live_words
from playbench.envs.mario.tick import is_running, step
from playbench.kernels import inlined, record

Manner = Any
Node = Any

MANNER = record(
    nodes="i4",  # the most moves to try
    retreat="i4",  # pixels behind the furthest point from which to set out
    weight="f4",  # of the estimate; 1 would give the cheapest route
    jump_cost="f4",  # ticks
    margin="f4",  # ticks by which a route must be cheaper to enter a place again
    ground_hold="i4",  # ticks for which a move's buttons are held
    air_hold="i4",
    x_grain="f4",  # pixels within which states are merged
    y_grain="f4",
    speed_grain="f4",  # pixels a tick
    thorough="?",  # it also walks, ducks and waits, and tells apart states that differ in time or in blocks hit
)

NODE = record(
    state="i4",  # where it begins in the arena
    words="i4",
    parent="i4",
    cost="f4",
    promise="f4",  # the cost so far and the weighted estimate of the rest
    action="u1",
    steps="u1",
    next_move="u1",
    on_ground="?",
)

_RUN_RIGHT, _RUN_LEFT = Button.RIGHT | Button.SPEED, Button.LEFT | Button.SPEED
# In order of promise. Each has its buttons, its push as a share of a run to the right, and who tries it.
_ANYONE, _THOROUGH, _DUCKER, _WAITER = range(4)
_MOVES = [
    (_RUN_RIGHT, 1, _ANYONE),
    (_RUN_RIGHT | Button.JUMP, 1, _ANYONE),
    (Button.RIGHT, 0.5, _THOROUGH),
    (0, 0, _ANYONE),
    (Button.JUMP, 0, _ANYONE),
    (Button.DOWN, 0, _DUCKER),
    (Button.DOWN | Button.JUMP, 0, _DUCKER),
    (_RUN_LEFT, -1, _ANYONE),
    (_RUN_LEFT | Button.JUMP, -1, _ANYONE),
    (0, 0, _WAITER),
]
_BUTTONS, _PUSH, _TRIED_BY = (np.array(column) for column in zip(*_MOVES, strict=True))
_NO_MOVE = len(_MOVES)
_WAIT_TICKS = 12

MAX_NODES = 1 << 18
_KEYS_A_TICK = 1024
_ARENA_WORDS = 1 << 23

_per_thread = threading.local()


class Space(NamedTuple):
    """The memory of a search."""

    nodes: Records
    heap: Keys
    visits: Records
    arena: Words  # the nodes' states, end to end


def space() -> tuple[Records, Keys, Records, Words]:
    """This thread's Space, as a plain tuple. Only the pages that a search touches take up memory."""
    if not hasattr(_per_thread, "space"):
        _per_thread.space = (
            np.empty(MAX_NODES + 1, NODE),
            np.empty(MAX_NODES + 1, np.int64),
            np.empty(4 * MAX_NODES, VISIT),
            np.empty(_ARENA_WORDS, np.uint64),
        )
    return _per_thread.space  # type: ignore[no-any-return]


@inlined
def search(
    world: World, state: Words, space: Space, manner: Manner, budget: int, far_enough: float
) -> tuple[int, int, float]:
    """Search on from the game in `state`, of which `world` is the view, until it is won or `far_enough` to the right.

    Returns the node that got furthest, the number of moves tried, and that node's x (infinite for a win).
    """
    game, nodes, heap = world.game, space.nodes, space.heap
    table_size = 2
    while table_size < 2 * budget + 2:
        table_size *= 2
    visits = space.visits[:table_size]
    for index in range(table_size):
        visits[index].place = NOWHERE
    visit(visits, _digest(game, manner), f32(0), f32(0))

    root = nodes[0]
    root.parent, root.cost, root.steps, root.state = -1, 0, 0, 0
    _keep(game, state, space, root, manner)
    heap[0] = _key(root, 0, manner)
    node_count = heap_size = 1
    best, furthest = 0, float(np.floor(game.player.x))
    tried = 0

    while heap_size > 0 and tried < budget and furthest < far_enough:
        newest = nodes[node_count - 1]
        free = newest.state + newest.words
        if free + len(state) > len(space.arena):
            break
        index = index_of(heap[0])
        parent, child = nodes[index], nodes[node_count]
        copy_words(space.arena, parent.state, state, 0, parent.words)
        move = int(parent.next_move)
        parent.next_move = _next_move(game, manner, move + 1)
        if parent.next_move == _NO_MOVE:
            heap_size -= 1
        replace_least(heap, heap_size, heap[heap_size] if parent.next_move == _NO_MOVE else _key(parent, index, manner))

        tried += 1
        child.parent, child.state, child.action = index, free, _BUTTONS[move]
        child.cost = parent.cost + _play(world, manner, move, child)
        if game.status == Status.WIN or game.overflowed:
            return node_count, tried, np.inf
        if game.status != Status.RUNNING:
            continue
        # Less than a pixel is no progress, or the player would fidget against a wall; nor is a fall out of the level.
        x = float(np.floor(game.player.x))
        further = x > furthest or (x == furthest and child.cost < nodes[best].cost)
        leads = further and game.player.y < CELL * game.height
        if visit(visits, _digest(game, manner), child.cost, manner.margin) or leads:
            if leads:
                best, furthest = node_count, x
            _keep(game, state, space, child, manner)
            push(heap, heap_size, _key(child, node_count, manner))
            heap_size += 1
            node_count += 1
    return best, tried, furthest


@inlined
def write_route(nodes: Records, last: int, actions: NDArray[np.uint8], first_step: int) -> int:
    """Write the actions that lead to a node from `first_step` on, and return the route's new length.

    With no time limit it may not fit. Then nothing is written, and the length is -1.
    """
    length, index = first_step, last
    while index >= 0:
        length += nodes[index].steps
        index = nodes[index].parent
    if length > len(actions):
        return -1
    end, index = length, last
    while index >= 0:
        for _ in range(nodes[index].steps):
            end -= 1
            actions[end] = nodes[index].action
        index = nodes[index].parent
    return length


@inlined
def _ticks_left(game: Header) -> float:
    """The ticks to the exit with nothing in the way, but for a constant.

    It measures from where the player would coast to. A tick of running right brings that point one tick nearer at any
    speed, a tick of coasting leaves it where it is, and a tick of running left takes it one tick away.
    """
    return float(CELL * game.exit_column - (game.player.x + game.xa * COASTING_TICKS)) / TOP_SPEED


@inlined
def _keep(game: Header, state: Words, space: Space, node: Node, manner: Manner) -> None:
    node.words = live_words(game)
    copy_words(state, 0, space.arena, node.state, node.words)
    node.promise = node.cost + manner.weight * _ticks_left(game)
    node.next_move = 0
    node.on_ground = game.may_jump


@inlined
def _hold(manner: Manner, move: int, on_ground: bool) -> int:
    if _TRIED_BY[move] == _WAITER:
        return _WAIT_TICKS
    return int(manner.ground_hold if on_ground and not _BUTTONS[move] & Button.JUMP else manner.air_hold)


@inlined
def _key(node: Node, index: int, manner: Manner) -> int:
    """Orders nodes by the promise of their next move, and the youngest first among equals."""
    move = int(node.next_move)
    promise = node.promise + _hold(manner, move, node.on_ground) * (1 - manner.weight * _PUSH[move])
    if node.on_ground and _BUTTONS[move] & Button.JUMP:
        promise += manner.jump_cost
    return key_of(int(promise * _KEYS_A_TICK), index)


@inlined
def _next_move(game: Header, manner: Manner, first: int) -> int:
    """The first move from `first` on that can do something which the earlier ones cannot."""
    for move in range(first, _NO_MOVE):
        tried_by = _TRIED_BY[move]
        if _BUTTONS[move] & Button.JUMP and not (game.jump_counter > 0 or (game.may_jump and game.player.grounded)):
            continue
        if tried_by == _DUCKER and not (game.mode != Mode.SMALL and game.player.grounded):
            continue
        if tried_by == _WAITER and not (game.xa == 0 and game.player.grounded):
            continue
        if tried_by == _ANYONE or manner.thorough:
            return move
    return _NO_MOVE


@inlined
def _play(world: World, manner: Manner, move: int, child: Node) -> float:
    """Hold a move's buttons, note the steps in `child`, and return the cost."""
    game, action = world.game, int(_BUTTONS[move])
    on_ground = game.may_jump
    first_tick = game.tick
    last_tick = first_tick + _hold(manner, move, on_ground)
    child.steps = 0
    while game.tick < last_tick and is_running(game):
        step(world, action)
        child.steps += 1
        # On a narrow landing, the first tick in which the player may jump again can be the only one.
        if game.may_jump and not on_ground:
            break
    return float(game.tick - first_tick + (manner.jump_cost if on_ground and action & Button.JUMP else 0))


@inlined
def _digest(game: Header, manner: Manner) -> np.uint64:
    """Equal for the states that are to be merged."""
    player = game.player
    rising = min(int(player.ya) // 4, 0) if not player.grounded else 1
    stance = game.jump_counter + 16 * (game.may_jump + 2 * game.ducking + 4 * game.mode + 16 * rising)
    digest = mix(np.uint64(0), int(player.x / manner.x_grain))
    digest = mix(digest, int(np.floor(player.y / manner.y_grain)) + (int(np.rint(game.xa / manner.speed_grain)) << 16))
    digest = mix(digest, stance)
    if manner.thorough:
        digest = mix(digest, game.blocks_bumped + game.bricks_broken)
        if game.has_sprites:
            digest = mix(digest, game.tick // _WAIT_TICKS)
    return digest
