"""The agent "planner": beam searches that go on while the start of the plan is played."""

import itertools
import math
from collections.abc import Generator
from typing import NamedTuple, TypeVar

import numpy as np

from playbench.agents.general.mind import Imagination, Move
from playbench.agents.rectangle.beam import Guide, Sieve, guess_first, select
from playbench.agents.rectangle.terrain import Terrain, rectangle_of
from playbench.envs.general.simulator import Numbers, States
from playbench.envs.rectangle import Action
from playbench.envs.rectangle.state import FRAME
from playbench.kernels import Bare
from playbench.optim.tours.exact import fill_rests

Answer = TypeVar("Answer")
Work = Generator[None, None, Answer]  # it yields when it has done a move's share

HOLD = 10  # frames in a slot of a plan, which has one action
_ACTIONS = len(Action)
_WAIT = -1  # in a plan: no action, as no route was known
_NARROWEST, _WIDEST = 24, 1500
_CROWDINGS = (2.0, 0.5, 5.0, 1.0)  # seconds by which a whole beam in one niche makes it look worse; searches take turns
_SHARE = 0.06  # of the rest of a winning plan that is played while a better one is sought
_MEMORY = 0.3  # of the crowds of a search that failed, which drive the next one elsewhere
_SETS = 4096  # of diamonds, whose orders are worked out in one move


class _Route(NamedTuple):
    """Of two routes, the greater is the better."""

    taken: int  # diamonds
    frames_left: int  # after the last of them
    actions: list[int]


class Planner:
    """The agent "planner", for `play_game` on a `Rectangle`.

    It stands still until it has a plan. Each search starts from where the plan will be when the search is over.
    """

    def __init__(self, imagination: Imagination) -> None:
        imagination.require(HOLD)
        self._imagination, self._game = imagination, rectangle_of(imagination.simulator)
        self._speed = (imagination.budget - HOLD) / _ACTIONS  # copies that are surely expanded during a slot
        self._sieve = Sieve(np.zeros(2**18, np.uint32), np.zeros(2**16, np.float32))
        self._guide: Bare = ()
        self._plan: list[int] = []  # from the first move on
        self._best = _Route(0, 0, [])
        self._moves = self._slot = 0  # the slot is the one at which searches start
        self._thoughts: Work[None] | None = None

    def move(self, state: States) -> Move:
        self._thoughts = self._thoughts or self._think(state.copy())
        next(self._thoughts, None)
        slot, self._moves = self._moves // HOLD, self._moves + 1
        if slot >= len(self._plan) or self._plan[slot] == _WAIT:
            return Move(Action.NONE.value, "find a route")
        return Move(self._plan[slot], f"take diamond {guess_first(self._guide, state)[1] + 1}")

    def _think(self, root: States) -> Work[None]:
        yield from self._survey()
        width, patience = _NARROWEST, 2.0
        for crowding in itertools.cycle(_CROWDINGS):
            slots_left = (self._game.frames - int(root["frame"][0])) // HOLD + 1
            if self._best.taken == len(self._game.diamonds):
                layers = len(self._plan) - self._slot
                width = int(max(_SHARE, 2 / layers) * self._speed)
                self._sieve.crowds[:] = 0
            else:
                self._sieve.crowds[:] *= _MEMORY
                layers = min(math.ceil((patience * guess_first(self._guide, root)[0] + 3) / FRAME / HOLD), slots_left)
                width = min(width, int(slots_left / 4 * self._speed / layers))
            width = min(max(width, 1), _WIDEST)
            yield from self._go_on(root, math.ceil((self._moves + 1) / HOLD + layers * (width + 1) / self._speed))
            if root["status"][0]:
                return
            self._consider((yield from self._search(root, width, layers, crowding)))
            width, patience = 2 * width, min(1.2 * patience, 10)
            yield  # near the end, searches are too short for their steps to pay for their set-up

    def _survey(self) -> Work[None]:
        terrain = Terrain(self._game)
        yield from terrain.survey()
        rests = np.zeros((2 ** len(terrain.between), len(terrain.between)))
        for first in range(1, len(rests), _SETS):
            fill_rests(terrain.between, rests, first, min(first + _SETS, len(rests)))
            yield
        self._guide = tuple(Guide(terrain.fields, terrain.ways, rests))

    def _go_on(self, root: States, slot: int) -> Work[None]:
        """Play the plan on `root` up to a slot."""
        self._plan += [_WAIT] * (slot - len(self._plan))
        while self._slot < slot:
            yield from self._step(root, np.array([max(self._plan[self._slot], Action.NONE.value)]))
            self._slot += 1

    def _consider(self, route: _Route) -> None:
        # A route that does not win may leave no way back, so it is taken only when time runs short.
        worthy = route.taken == len(self._game.diamonds) or route.frames_left < HOLD * (len(route.actions) + 10)
        if worthy and route.actions and route[:2] > self._best[:2] and self._moves <= self._slot * HOLD:
            self._best, self._plan[self._slot :] = route, route.actions

    def _search(self, root: States, width: int, layers: int, crowding: float) -> Work[_Route]:
        """The quickest way to the most diamonds. The plan always stays in the beam, so any part of it may improve."""
        self._sieve.seen[:] = 0
        bare, known = (self._guide, tuple(self._sieve)), self._plan[self._slot :]
        heap, ranks = np.empty((2, _ACTIONS * (width + 1)), np.int64)
        actions, history = np.arange(len(heap)) % _ACTIONS, list[Numbers]()
        beam, route = root, _Route(int(np.bitwise_count(root["taken"][0])), 0, [])
        for layer in range(layers):
            children = beam.repeat(_ACTIONS)
            yield from self._step(children, actions[: len(children)])
            taken = np.bitwise_count(children["taken"])
            if (most := int(taken.max())) > route.taken:
                rows = np.flatnonzero(taken == most)
                row = int(rows[children["frame"][rows].argmin()])
                route = _Route(most, self._game.frames - int(children["frame"][row]), _actions_to(row, history))
            if children["status"].any():
                break
            kept, first = np.empty(width + 1, np.int64), len(known[layer : layer + 1])
            kept[:first] = known[layer : layer + 1]
            count = first + select(bare, children, crowding / width, heap, ranks, kept[first : first + width])
            if not count:
                break
            history.append(kept[:count])
            beam = children[history[-1]]
        return route

    def _step(self, states: States, actions: Numbers) -> Work[None]:
        done = 0
        while done < len(states):
            while self._imagination.left < HOLD:
                yield
            rows = slice(done, done + self._imagination.left // HOLD)
            self._imagination.step(states[rows], actions[rows], HOLD)
            done = rows.stop


def _actions_to(row: int, history: list[Numbers]) -> list[int]:
    actions = [row % _ACTIONS]
    for kept in reversed(history):
        row = int(kept[row // _ACTIONS])
        actions.append(row % _ACTIONS)
    return actions[::-1]
