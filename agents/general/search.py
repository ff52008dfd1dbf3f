"""A search for strategies, and for the actions that achieve their sub-objectives, that may be continued at any time."""

from typing import NamedTuple

import numpy as np

from playbench.agents.general import tree
from playbench.agents.general.knowledge import DIRECT, Knowledge, Standing
from playbench.agents.general.mind import Imagination
from playbench.agents.general.tree import NONE, Tree
from playbench.envs.general.simulator import Numbers, States, Status

_MAX_NODES = 200_000
_MAX_BYTES = 128 << 20  # of states
_MOVES_KEPT = 200  # the tree has room for as many moves' budgets
_ROUNDS = 5  # in a move's budget; fewer would choose less wisely, and more would spend the time in Python
_MAX_STEERED = 12
_FEW_NODES = 2048  # so many get a small table of what was seen, as first touching a large one outlasts a short game
_WON = int(Status.WON)


class Line(NamedTuple):
    """States that follow one another. Each but the first was reached by holding its action for `played` steps."""

    states: States
    actions: Numbers
    played: Numbers

    @classmethod
    def at(cls, state: States) -> "Line":
        return cls(state, np.zeros(1, np.int64), np.zeros(1, np.int64))

    def part(self, start: int, stop: int | None = None) -> "Line":
        return Line(self.states[start:stop], self.actions[start:stop], self.played[start:stop])


class Found(NamedTuple):
    """The search's best line.

    Attributes:
        legs: The places at which a sub-objective is achieved, the last among them; None if it only explores.
        is_final: Whether it ends the game, and no better end is to be expected.
    """

    line: Line
    legs: list[int] | None
    is_final: bool = False


class Search:
    """Begin it with `plant`."""

    def __init__(self, knowledge: Knowledge, imagination: Imagination) -> None:
        simulator, self._imagination = imagination.simulator, imagination
        self._standing, self._hold = Standing(knowledge, simulator.data), knowledge.hold
        roles, self._width = knowledge.roles_of(simulator.data), len(simulator.actions)
        self._round = max(imagination.budget // self._hold // _ROUNDS, self._width)
        self._rows, self._actions = np.empty((2, self._round), np.int64)
        self._orders_milestones = any(role.milestone and role.worth for role in roles)
        self._stride = knowledge.stride
        self._sharpness = np.array([1 / role.grain for role in roles])
        steered = [column for column, role in enumerate(roles) if role.control > DIRECT and not role.milestone]
        self._steered = np.array(sorted(steered, key=lambda column: -roles[column].control)[:_MAX_STEERED], np.int64)
        self._milestones = np.flatnonzero([role.milestone for role in roles])
        self._states: States = np.empty(0)
        self._tree: Tree
        self._head: dict[str, tree.Records]
        self._nodes: dict[str, tree.Records]
        self.is_exhausted = False

    def plant(self, line: Line) -> None:
        """Forget the tree, and start another from the line's first state. The rest of it is the strategy to beat."""
        if not len(self._states):
            self._allocate(line.states)
        head = self._head
        head["salt"][0], head["stride"][0] = self._imagination.rng.bit_generator.random_raw(), self._stride
        head["nodes"][0] = head["stages"][0] = 0
        head["best"][0] = head["end"][0] = head["frontier"][0] = NONE
        line = line.part(0, len(self._states) // 2)
        self._insert(np.arange(-1, len(line.states) - 1), line.actions, line.played.copy(), line.states, forced=True)
        self.is_exhausted = False

    def grow(self, reserve: int = 0) -> None:
        """Spend the move's budget, but for `reserve` steps."""
        imagination, hold = self._imagination, self._hold
        while not self.is_exhausted:
            room = min(
                (imagination.left - reserve) // hold, self._round, len(self._states) - int(self._head["nodes"][0])
            )
            if room < self._width or (self._has_won() and not self._orders_milestones):
                return
            count = tree.choose(self._bare, self._rows[:room], self._actions)
            self.is_exhausted = not count
            if count:
                rows, actions = self._rows[:count], self._actions[:count]
                states = imagination.copy(self._states, rows)
                self._insert(rows, actions, imagination.step(states, actions, hold), states, forced=False)

    def found(self) -> Found:
        head, standings = self._head, self._nodes["standing"]
        best, end = head["best"].item(), head["end"].item()
        if self._has_won():
            return self._found(end, is_final=self.is_exhausted or not self._orders_milestones)
        if end != NONE and self._nodes["status"][end] != Status.DEAD:
            # Held actions leave ways untried, so they give no reason to settle for an end.
            is_final = self.is_exhausted and self._hold == 1
            if is_final or standings[end] - standings[max(best, 0)] >= self._stride:
                return self._found(end, is_final=is_final)
        if best > 0:
            return self._found(best)
        return self._found(int(head["frontier"][0]) if head["frontier"][0] > 0 else max(end, 0))._replace(legs=None)

    def _has_won(self) -> bool:
        """A win that leaves points behind does not count."""
        if (end := self._head["end"].item()) == NONE or self._nodes["status"].item(end) != _WON:
            return False
        best, standings = self._head["best"].item(), self._nodes["standing"]
        return bool(best <= 0 or standings[end] >= standings[best])

    def _found(self, last: int, *, is_final: bool = False) -> Found:
        path = self._path[: tree.trace(self._tree.nodes, last, self._path)][::-1]
        times, stages = self._nodes["time"][path], self._nodes["stage"][path].tolist()
        played = times.astype(np.int64)
        played[1:] -= times[:-1]
        line = Line(self._states.take(path, axis=0), self._nodes["action"][path].astype(np.int64), played)
        legs = [place for place in range(1, len(path) - 1) if stages[place] != stages[place - 1]]
        return Found(line, [*legs, len(path) - 1], is_final)

    def _insert(self, parents: Numbers, actions: Numbers, played: Numbers, states: States, *, forced: bool) -> None:
        view, first = self._imagination.view(states), int(self._head["nodes"][0])
        if first > _FEW_NODES and len(self._tree.seen) < len(self._states):
            self._tree = self._tree._replace(seen=np.zeros(2 << len(self._states).bit_length(), tree.SEEN))
            self._bare = tuple(self._tree)
        standings = self._standing(view)
        kept = tree.insert(self._bare, parents, actions, played, view.data, view.legal, standings, view.status, forced)
        states.take(played[:kept], axis=0, out=self._states[first : first + kept], mode="clip")  # "raise" would buffer

    def _allocate(self, like: States) -> None:
        room = max(min(_MOVES_KEPT * _ROUNDS * self._round, _MAX_NODES, _MAX_BYTES // like[:1].nbytes), 4 * self._width)
        self._states, self._path = np.empty((room, *like.shape[1:]), like.dtype), np.empty(room, np.int64)
        self._tree = Tree(
            heads=np.zeros(1, tree.HEAD),
            nodes=np.empty(room, tree.NODE),
            stages=np.empty(tree.MAX_STAGES, tree.STAGE),
            seen=np.zeros(4 * _FEW_NODES, tree.SEEN),
            legal=np.empty((room, self._width), bool),
            sharpness=self._sharpness,
            steered=self._steered,
            milestones=self._milestones,
            atoms=np.empty(len(self._sharpness), np.uint64),
        )
        self._bare = tuple(self._tree)
        # Views, as a record's fields are slow to read.
        self._head = {name: self._tree.heads[name] for name in tree.HEAD.names or ()}
        self._nodes = {name: self._tree.nodes[name] for name in ("status", "standing", "time", "stage", "action")}
