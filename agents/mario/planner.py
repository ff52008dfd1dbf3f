"""The searches behind `solve`, cheapest first. The budget has no say in their order, and only cuts them short."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from playbench.agents.mario.astar import CAREFUL, GREEDY, play_astar
from playbench.agents.mario.explorer import explore
from playbench.agents.playing import default_budget, step_limit
from playbench.envs.mario.batch import Batch
from playbench.envs.mario.codes import CELL
from playbench.envs.mario.state import Records
from playbench.envs.mario.tick import step_games

_GLANCE = 20_000  # nodes for the explorer at one obstacle
_FINE = np.array([*GREEDY, *CAREFUL[CAREFUL["x_grain"] < 8]], GREEDY.dtype)


class Planner:
    """The best route so far from the start of one game, and the ways of extending it."""

    def __init__(self, start: Batch, budget: int) -> None:
        header = start.headers[0]
        self.route: NDArray[np.uint8] = np.empty(0, np.uint8)
        self._explored = self.route  # as far as the explorer has had a part in it
        self.nodes, self.furthest = 0, -math.inf
        self.end = start  # the game after the route
        self._start, self._budget, self._width = start, budget, int(header.width)
        self._room = step_limit(self._width, int(header.time_left_ms))
        self._seeds = itertools.count()

    @property
    def has_ended(self) -> bool:
        """Whether the route ends the game: in a win, unless the clock ran out in the opening tick."""
        return self.furthest == math.inf

    @property
    def done(self) -> bool:
        return self.has_ended or self.nodes >= self._budget

    def hurry(self) -> None:
        """Greedy A*, with a glance by the explorer at each obstacle. That is enough for nearly all levels."""
        self._extend(self.route, GREEDY, self._budget)
        self._glance()

    def persist(self, patience: int) -> None:
        """The agent "astar", whose routes are quick; then at each obstacle A* in fine steps, and the explorer.

        It gives up when the explorer has tried `patience` moves at one obstacle.
        """
        self._extend(self.route[:0], CAREFUL, default_budget(self._width))
        while not self.done:
            self._extend(self._explored, _FINE, self._budget)
            enough = self.nodes + patience
            while not self.done and not self._explore(enough - self.nodes):
                if self.nodes >= enough:
                    return
            self._glance()

    def last_footing(self) -> tuple[int, int] | None:
        """The column and row in which the player last stands on the route."""
        game, place = self._after(self.route[:0]), None
        player = game.headers[0].player
        for action in self.route.tolist():
            step_games(*game, action)
            if player.grounded:
                place = int(player.x // CELL), int(player.y // CELL)
        return place

    def _after(self, route: NDArray[np.uint8]) -> Batch:
        states, cells = self._start.states.copy(), self._start.cells
        for action in route.tolist():
            step_games(states, cells, action)
        return Batch(states, cells)

    def _glance(self) -> None:
        while not self.done and self._explore(_GLANCE):
            pass

    def _extend(self, prefix: NDArray[np.uint8], manners: Records, nodes: int) -> None:
        """Let A* go on from the end of `prefix`, and take that route if it gets further."""
        if self.done:
            return
        game, actions = self._after(prefix), np.empty((1, self._room + len(prefix)), np.uint8)
        plan = play_astar(game, actions, min(nodes, self._budget - self.nodes), manners)[0]
        self.nodes += max(int(plan.nodes), 1)
        furthest = plan.furthest if game.headers[0].status == 0 or plan.steps else math.inf
        if furthest > self.furthest:
            self.route, self.furthest, self.end = np.concatenate([prefix, actions[0, : plan.steps]]), furthest, game

    def _explore(self, nodes: int) -> bool:
        way, tried = explore(
            self._start, self.route, self.furthest + CELL, min(nodes, self._budget - self.nodes), next(self._seeds)
        )
        if way is not None:
            # What was found is kept even if it took the last of the budget.
            self.route, self._explored, self.end = way, way, self._after(way)
            header = self.end.headers[0]
            self.furthest = math.inf if header.status else math.floor(header.player.x)
        self.nodes += max(tried, 1)
        if way is not None:
            self._extend(way, GREEDY, self._budget)
        return way is not None
