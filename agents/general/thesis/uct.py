"""Plain UCT (Kocsis and Szepesvári, 2006) on many trees at once, over actions or sub-objectives alike.

A tree is one of sequences of choices, so it serves with chance too. Playouts go in waves of one for each choice. One
that is under way counts as a visit, so that a wave spreads as single playouts would.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.chance import STRIDE, below
from playbench.envs.general.simulator import Floats, Numbers
from playbench.kernels import kernel, record

Flags = NDArray[np.bool_]
Nodes = NDArray[Any]  # by tree; the root is node 0, which as a child or a sibling means none

_NODE = record(
    total=np.float64, visits=np.int32, returns=np.int32, choice=np.int32, parent=np.int32, child=np.int32, next=np.int32
)
_EXPLORATION = math.sqrt(2)


class Forest:
    """Playout p of a wave belongs to tree p // width.

    Attributes:
        inside: Whether each playout's next choice is the tree policy's, and not the simulation's.
    """

    def __init__(self, trees: int, width: int, waves: int, rng: np.random.Generator) -> None:
        self._nodes, self._counts = np.zeros((trees, waves * width + 1), _NODE), np.ones(trees, np.int64)
        self._stream, self._untried = rng.bit_generator.random_raw(1), np.empty(width, np.int64)
        self._places, self.inside = np.zeros(trees * width, np.int64), np.ones(trees * width, np.bool_)

    def choose(self, playouts: Numbers, legal: Flags) -> Numbers:
        """The next choice of each of these playouts. One leaves its tree where it adds a node."""
        choices = np.empty(len(playouts), np.int64)
        walk = self._places, self.inside, self._stream, self._untried
        _choose(self._nodes, self._counts, *walk, playouts, legal, choices)
        return choices

    def reward(self, rewards: Floats) -> None:
        """End the wave, and begin the next."""
        _reward(self._nodes, self._places, rewards)
        self._places[:], self.inside[:] = 0, True

    def totals(self) -> Floats:
        """Each first choice's rewards, by tree; minus infinity if it was never made."""
        totals = np.full((len(self._nodes), len(self._untried)), -np.inf)
        _totals(self._nodes, totals)
        return totals


@kernel
def _choose(
    nodes: Nodes,
    counts: Numbers,
    places: Numbers,
    inside: Flags,
    stream: NDArray[np.uint64],
    untried: Numbers,
    playouts: Numbers,
    legal: Flags,
    choices: Numbers,
) -> None:
    width = len(untried)
    for row, playout in enumerate(playouts):
        number, place = playout // width, places[playout]
        tree, best, most, count = nodes[number], 0, -1.0, 0
        for choice in range(width):
            untried[choice] = legal[row, choice]
        if inside[playout]:
            tree[0].visits += place == 0
            child, boldness = tree[place].child, _EXPLORATION * math.sqrt(math.log(tree[place].visits))
            while child:
                node = tree[child]
                bound = node.total / max(node.returns, 1) + boldness / math.sqrt(node.visits)  # UCB1
                if untried[node.choice] and bound > most:
                    best, most = child, bound
                untried[node.choice], child = 0, node.next
        for choice in range(width):
            if untried[choice]:
                untried[count] = choice
                count += 1
        stream[0] += STRIDE
        choices[row] = untried[below(stream[0], count)] if count else tree[best].choice
        if inside[playout]:
            if count:
                best, inside[playout] = counts[number], False
                tree[best].choice, tree[best].parent, tree[best].next = choices[row], place, tree[place].child
                tree[place].child, counts[number] = best, best + 1
            tree[best].visits += 1
            places[playout] = best


@kernel
def _reward(nodes: Nodes, places: Numbers, rewards: Floats) -> None:
    width = len(places) // len(nodes)
    for playout, place in enumerate(places):
        while place:
            node = nodes[playout // width, place]
            node.total += rewards[playout]
            node.returns += 1
            place = node.parent


@kernel
def _totals(nodes: Nodes, totals: Floats) -> None:
    for number, tree in enumerate(nodes):
        child = tree[0].child
        while child:
            totals[number, tree[child].choice], child = tree[child].total, tree[child].next
