"""The layered agent's search tree, as kernels that see only numbers.

Nodes that have achieved the same milestones and the same gain of score share a *stage*: a point in a strategy. `choose`
shares the effort out among the stages. Within one, nodes wait in order of time, the novel ones first. A node is novel
if it is the earliest of its stage to show some pair of values (Lipovetzky and Geffner's width).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.chance import STRIDE, scramble
from playbench.envs.general.simulator import Floats, Numbers, Status
from playbench.kernels import Bare, inlined, kernel, record, subkernel, widen

Records = NDArray[Any]
Record = Any

NONE = -1
MAX_STAGES = 1024
_MAX_FAMILIAR = 2000  # nodes that wait in a stage though they are not novel
_FAMILIAR = 1 << 40  # added to such a node's priority
_SLACK = 1e-6  # of a stride, for rounding

NODE = record(
    standing="f8", priority="i8", parent="i4", time="i4", stage="i4", left="i4", right="i4", action="i2", status="u1"
)
STAGE = record(key="u8", level="i8", spent="i8", arrival="i4", queue="i4", familiar="i4", rank="i4")
SEEN = record(check="u4", time="u4")
HEAD = record(
    salt="u8",  # apart from which `seen` holds what earlier trees saw
    stride="f8",
    nodes="i8",
    stages="i8",
    best="i8",  # the running node with the most strides gained, and of those the earliest
    end="i8",  # the best node at which the game has ended
    frontier="i8",  # the latest novel node, in the game's time
)


class Tree(NamedTuple):
    heads: Records  # one
    nodes: Records
    stages: Records
    seen: Records  # a hash table that forgets on collision, so that a node may only seem too novel
    legal: NDArray[np.bool_]  # by node
    sharpness: Floats  # by column: 1 / grain
    steered: Numbers  # the columns whose pairs make a node novel
    milestones: Numbers  # columns
    atoms: NDArray[np.uint64]  # scratch, by column


@kernel
def choose(bare: Bare, rows: Numbers, actions: Numbers) -> int:
    """Take waiting nodes, list each with each of its legal actions, and return the list's length."""
    tree, count = Tree(*bare), 0
    width = tree.legal.shape[1]
    chosen = _neediest(tree, len(rows))
    if chosen == NONE:
        return 0
    stage = tree.stages[chosen]
    while stage.queue != NONE and count + width <= len(rows):
        index = widen(stage.queue)
        node = tree.nodes[index]
        # A few familiar nodes fill up a round, but no more: they would crowd out the novel ones' children.
        if node.priority >= _FAMILIAR and count and 2 * count >= len(rows):
            break
        stage.queue = _merge(tree.nodes, widen(node.left), widen(node.right))
        stage.familiar -= node.priority >= _FAMILIAR
        for action in range(width):
            if tree.legal[index, action]:
                rows[count], actions[count] = index, action
                count += 1
    stage.spent += count
    return count


@subkernel
def _neediest(tree: Tree, round_size: int) -> int:
    """The stage with the least effort for its promise: its level, and how early it was reached among that level's."""
    head, top = tree.heads[0], -(1 << 62)
    for index in range(head.stages):
        if tree.stages[index].queue != NONE:
            top = max(top, tree.stages[index].level)
    # With a win in hand, a better order is as likely to begin early as late.
    has_won = head.end != NONE and tree.nodes[head.end].status == Status.WON
    chosen, least = NONE, np.inf
    for index in range(head.stages):
        stage = tree.stages[index]
        if stage.queue != NONE:
            doubt = (1.0 + stage.rank) * (1.0 if has_won else 1.0 + top - stage.level)
            cost = (stage.spent + round_size) * doubt * doubt
            if cost <= least:
                chosen, least = index, cost
    return chosen


@kernel
def insert(
    bare: Bare,
    parents: Numbers,
    actions: Numbers,
    played: Numbers,
    data: Floats,
    legal: NDArray[np.bool_],
    standings: Floats,
    status: NDArray[np.uint8],
    forced: bool,
) -> int:
    """Add the children that are worth keeping, or all if `forced`. Return how many, and list their rows in `played`."""
    tree, kept = Tree(*bare), 0
    head = tree.heads[0]
    for row in range(len(parents)):
        node = tree.nodes[head.nodes]
        node.parent, node.action, node.standing, node.status = parents[row], actions[row], standings[row], status[row]
        node.time, node.stage = 0, NONE
        if node.parent != NONE:
            node.time, node.stage = tree.nodes[node.parent].time + played[row], tree.nodes[node.parent].stage
        if _note_end(tree, node) if node.status else _enqueue(tree, node, data[row], forced):
            for action in range(legal.shape[1]):
                tree.legal[head.nodes, action] = legal[row, action]
        elif not forced:
            continue
        played[kept] = row
        kept += 1
        head.nodes += 1
    return kept


@inlined
def _note_end(tree: Tree, node: Record) -> bool:
    head = tree.heads[0]
    if head.end != NONE and _merit(node) <= _merit(tree.nodes[head.end]):
        return False
    head.end = head.nodes
    return True


@inlined
def _merit(node: Record) -> tuple[bool, float, bool, int]:
    time = widen(node.time) if node.status == Status.DEAD else -widen(node.time)
    return node.status != Status.DEAD, node.standing, node.status == Status.WON, time


@inlined
def level_of(tree: Tree, node: Record) -> int:
    """The strides that a node has gained on the root."""
    return int(
        np.floor(min(max((node.standing - tree.nodes[0].standing) / tree.heads[0].stride, -1e15), 1e15) + _SLACK)
    )


@subkernel
def _enqueue(tree: Tree, node: Record, values: Floats, forced: bool) -> bool:
    head, atoms = tree.heads[0], tree.atoms
    whole = np.uint64(0)
    for column in range(len(values)):
        cell = np.rint(values[column] * tree.sharpness[column])
        bits = np.uint64(widen(cell)) if abs(cell) < 1e18 else STRIDE  # the latter for NaN too
        atoms[column] = scramble(bits + np.uint64(column + 1) * STRIDE)
        whole += atoms[column]
    level = level_of(tree, node)
    _place(tree, node, level)
    stage = tree.stages[node.stage]
    salt, time = scramble(head.salt + stage.key), widen(node.time)
    if not _is_first(tree, salt ^ whole, time) and not forced:
        return False
    novel = forced
    for first in range(len(tree.steered)):
        key = salt + atoms[tree.steered[first]]
        for second in range(first + (len(tree.steered) > 1), len(tree.steered)):
            novel |= _is_first(tree, key + atoms[tree.steered[second]], time)
    best = tree.nodes[max(head.best, 0)]
    if head.best == NONE or (level, -time) > (level_of(tree, best), -widen(best.time)):
        head.best, novel = head.nodes, True
    if not novel and stage.familiar >= _MAX_FAMILIAR:
        return False
    if novel and (head.frontier == NONE or time > tree.nodes[head.frontier].time):
        head.frontier = head.nodes
    stage.familiar += not novel
    node.priority, node.left, node.right = time + _FAMILIAR * (not novel), NONE, NONE
    stage.queue = _merge(tree.nodes, widen(stage.queue), widen(head.nodes))
    return True


@inlined
def _is_first(tree: Tree, key: np.uint64, time: int) -> bool:
    slot, check = tree.seen[key & np.uint64(len(tree.seen) - 1)], np.uint32(key >> np.uint64(32))
    if slot.check == check and slot.time <= time:
        return False
    slot.check, slot.time = check, time
    return True


@inlined
def _place(tree: Tree, node: Record, level: int) -> None:
    """Move a node from its parent's stage to its own. A level once reached is kept, so that a run-up is no setback."""
    head, stages = tree.heads[0], tree.stages
    if node.stage != NONE:
        level = max(level, stages[node.stage].level)
    key = scramble(np.uint64(level))
    for column in tree.milestones:
        key += tree.atoms[column]
    if node.stage != NONE and key == stages[node.stage].key:
        return
    index = head.stages - 1
    while index >= 0 and stages[index].key != key:
        index -= 1
    if index == NONE:
        if head.stages == len(stages):
            return
        index, stage = head.stages, stages[head.stages]
        stage.key, stage.level, stage.spent, stage.queue, stage.familiar = key, level, 0, NONE, 0
        stage.arrival, stage.rank = np.iinfo(np.int32).max, 0
        head.stages += 1
    node.stage = index
    if node.time < stages[index].arrival:
        _arrive(tree, index, widen(node.time))


@subkernel
def _arrive(tree: Tree, index: int, time: int) -> None:
    stage = tree.stages[index]
    stage.rank = 0
    for other in range(tree.heads[0].stages):
        rival = tree.stages[other]
        if other != index and rival.level == stage.level:
            stage.rank += rival.arrival <= time
            rival.rank += time < rival.arrival <= stage.arrival
    stage.arrival = time


@subkernel
def _merge(nodes: Records, first: int, second: int) -> int:
    """The root of two skew heaps made one."""
    root = last = NONE
    while first != NONE or second != NONE:
        if first == NONE or (second != NONE and nodes[second].priority < nodes[first].priority):
            first, second = second, first
        if last == NONE:
            root = first
        else:
            nodes[last].left = first
        if second == NONE:
            break
        last, first = first, widen(nodes[first].right)
        nodes[last].right = nodes[last].left
    return root


@kernel
def trace(nodes: Records, last: int, path: Numbers) -> int:
    """Write the nodes from `last` back to the root, and return how many."""
    count = 0
    while last != NONE:
        path[count], last = last, widen(nodes[last].parent)
        count += 1
    return count
