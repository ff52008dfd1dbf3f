"""Plain Monte Carlo tree search: UCT with random playouts, begun afresh at each decision.

The tree is one of action sequences, so it serves with chance too. A batch of playouts descends together, each counting
as a loss until it returns, so that they spread.
"""

import math

import numpy as np
from numpy.typing import NDArray

from playbench.agents.general.mind import Imagination, Move
from playbench.envs.general.simulator import Floats, Numbers, States, Status
from playbench.kernels import kernel

DEPTH = 10  # pushes of a playout, the tree's part included
_BATCHES = 6  # of playouts in a move's budget
_EXPLORATION = math.sqrt(2)
_OUTSIDE = -1


class Mcts:
    """The agent "mcts": UCT with random playouts.

    Args:
        hold: The steps for which each action is held. A decision has the budgets of all the moves of the push before.
    """

    def __init__(self, hold: int = 1) -> None:
        self.hold = hold

    def __call__(self, imagination: Imagination) -> "_Mind":
        imagination.require(self.hold)
        return _Mind(imagination, self.hold)


class _Mind:
    def __init__(self, imagination: Imagination, hold: int) -> None:
        self._imagination, self._hold = imagination, hold
        self._action, self._steps = 0, 0
        self._forget()

    def move(self, state: States) -> Move:
        legal = self._imagination.view(state).legal[0]
        if self._steps and legal[self._action]:
            self._search(state, self._steps)
        else:
            self._search(state, 0)
            children = self._children[0]
            tried = legal & (children > 0)
            means = self._totals[children] / np.maximum(self._visits[children], 1)
            self._action = int(
                np.lexsort([self._imagination.rng.random(len(legal)), means, self._visits[children] * tried, legal])[-1]
            )
            self._steps = self._hold
            self._forget()
        self._steps -= 1
        return Move(self._action)

    def _forget(self) -> None:
        room = min(self._imagination.budget, 1 << 20) + 2
        self._children = np.zeros((room, len(self._imagination.simulator.actions)), np.int32)
        self._visits, self._totals = np.zeros((2, room))
        self._count, self._range = 1, np.array([np.inf, -np.inf])

    def _search(self, state: States, owed: int) -> None:
        """From where the push under way, of which `owed` steps remain, will end."""
        imagination, hold = self._imagination, self._hold
        depth = max(1, min(DEPTH, imagination.budget // hold // len(imagination.simulator.actions) - 1))
        cost = depth * hold + owed
        most = max(imagination.budget // cost // _BATCHES, 2 * len(imagination.simulator.actions))
        while size := min(most, imagination.left // cost):
            states, before = imagination.copy(state, np.zeros(size, np.int64)), imagination.left
            actions, paths = np.full(size, self._action), np.full((depth + 1, size), _OUTSIDE)
            if owed:
                imagination.step(states, actions, owed)
            paths[0] = 0
            for ply in range(depth):
                view = imagination.view(states)
                if view.status.all():
                    break
                whims = imagination.rng.random(view.legal.shape)
                tree = self._children, self._visits, self._totals, self._range
                self._count = _descend(
                    *tree, self._count, paths[ply : ply + 2], not ply, view.legal, view.status, whims, actions
                )
                imagination.step(states, actions, hold)
            view = imagination.view(states)
            worst = min(self._range[0], view.scores.min())  # which is what a death counts as
            scores = np.where(view.status == Status.DEAD, worst, view.scores)
            _return(self._totals, self._visits, self._range, paths, scores)
            if imagination.left == before:
                return


@kernel
def _descend(
    children: NDArray[np.int32],
    visits: Floats,
    totals: Floats,
    span: Floats,
    count: int,
    paths: Numbers,
    at_root: bool,
    legal: NDArray[np.bool_],
    status: NDArray[np.uint8],
    whims: Floats,
    actions: Numbers,
) -> int:
    """Choose each playout's next action, by UCB1 within the tree and at random beyond. Return the count of nodes."""
    scale = 1 / (span[1] - span[0]) if span[1] > span[0] else 0.0
    for row in range(len(actions)):
        node, best = paths[0, row], -np.inf
        visits[0] += at_root
        # A playout adds one node, and leaves the tree there.
        inside = node != _OUTSIDE and status[row] == 0 and (at_root or visits[node] > 1)
        for action in range(legal.shape[1]):
            merit = whims[row, action]
            if inside and children[node, action]:
                child = children[node, action]
                mean = totals[child] / visits[child] * scale
                merit = mean + _EXPLORATION * math.sqrt(math.log(visits[node]) / visits[child]) + 1e-9 * merit
            elif inside:
                merit += 1e9
            if legal[row, action] and merit > best:
                actions[row], best = action, merit
        if inside and (children[node, actions[row]] or count < len(visits)):
            if not children[node, actions[row]]:
                children[node, actions[row]] = count
                count += 1
            paths[1, row] = children[node, actions[row]]
            visits[paths[1, row]] += 1
    return count


@kernel
def _return(totals: Floats, visits: Floats, span: Floats, paths: Numbers, scores: Floats) -> None:
    """Totals count from the lowest score so far, so that a playout under way counts as that."""
    low = span[0]
    for score in scores:
        span[0], span[1] = min(span[0], score), max(span[1], score)
    if span[0] < low < np.inf:
        for ply in range(len(paths)):
            for node in paths[ply]:
                if node != _OUTSIDE:
                    totals[node] -= low - span[0]
        for node in range(len(totals)):
            totals[node] += visits[node] * (low - span[0])
    for ply in range(len(paths)):
        for row in range(len(scores)):
            if paths[ply, row] != _OUTSIDE:
                totals[paths[ply, row]] += scores[row] - span[0]
