"""The agent "thesis-rectangle" (Vallade, section 2.5.2): a particle swarm orders the diamonds, and a script drives.

The thesis gives neither its path finding nor its script, so both are ours. Neither simulates a step.
"""

import math
from collections.abc import Iterator
from typing import cast

import numpy as np

from playbench.agents.general.mind import Imagination, Move
from playbench.agents.rectangle.terrain import CELL, COLUMNS, STANDING, Terrain
from playbench.envs.general.simulator import Numbers, States
from playbench.envs.rectangle import Action, Rectangle
from playbench.envs.rectangle.state import MORPH, THINNEST, Body
from playbench.optim.tours import Swarm, find_tour

_SWARM, _ITERATIONS = Swarm(), 100
_BRAKING = 200.0  # pixels a second squared, with some to spare
_LOOK = 30  # cells ahead
_NARROW = 14  # free cells across a hole that a flat body would bridge
_PATIENCE, _SHAKE = 150, 60  # frames without progress, and of the random action that follows them


class ThesisRectangle:
    def __init__(self, imagination: Imagination) -> None:
        self._rng, self._game = imagination.rng, cast(Rectangle, imagination.simulator)
        self._terrain = Terrain(self._game)
        self._survey: Iterator[None] = self._terrain.survey()
        self._order: list[int] = []
        self._landmark, self._since = (0.0, 0.0), 0
        self._shake = Action.NONE

    def move(self, state: States) -> Move:
        body = state[0]
        if not self._order:
            if next(self._survey, True):
                self._order = self._strategy(body)
            return Move(Action.NONE.value, "order the diamonds")
        diamond = next(diamond for diamond in self._order if not int(body.taken) >> diamond & 1)
        return Move((self._unstick(body) or self._drive(body, diamond)).value, f"take diamond {diamond}")

    def _strategy(self, body: Body) -> list[int]:
        """The first layer. The start is city 0 of an open tour."""
        terrain, count = self._terrain, len(self._game.diamonds)
        costs = np.zeros((count + 1, count + 1))
        costs[0, 1:] = [terrain.fields[diamond, terrain.cell_of(diamond, body.x, body.y)] for diamond in range(count)]
        costs[1:, 1:] = terrain.between
        tour = find_tour(costs, _SWARM, closed=False, iterations=_ITERATIONS, seed=int(self._rng.integers(2**63)))
        return [int(city) - 1 for city in tour.order[1:]]

    def _unstick(self, body: Body) -> Action:
        if math.dist(self._landmark, (body.x, body.y)) > 30 and not self._shake:
            self._landmark, self._since = (body.x, body.y), int(body.frame)
        waited = int(body.frame) - self._since
        if waited == _PATIENCE:
            self._shake = Action(self._rng.integers(1, len(Action)))
        elif waited >= _PATIENCE + _SHAKE:
            self._shake, self._since = Action.NONE, int(body.frame)
        return self._shake

    def _drive(self, body: Body, diamond: int) -> Action:
        """The second layer: travel flat, stand up for a step, a hole or a high diamond, and stop where the path turns."""
        heights, path = self._terrain.heights, self._terrain.path(diamond, body.x, body.y)
        leg = _first_leg(path)
        ground = _ground(heights, path[0])
        for cell in leg:
            if heights[cell] and _ground(heights, cell) < ground - 1 and cell // COLUMNS < ground - 1:
                if abs(cell % COLUMNS - path[0] % COLUMNS) < _LOOK and heights[path[0]] <= STANDING + 1:
                    return _shape(body, Action.MORPH_UP) or _towards(body, _x_of(cell), 200.0)
                break
            if cell // COLUMNS > path[0] // COLUMNS + 2 and (middle := _middle_of_hole(heights, cell)):
                if abs(middle - body.x) < 5 and abs(body.vx) < 12:
                    return _shape(body, Action.MORPH_UP)
                beside = abs(middle - body.x) > 40 and heights[path[0]] <= STANDING + 1
                return (beside and _shape(body, Action.MORPH_DOWN)) or _towards(body, middle)
            if heights[cell] <= STANDING:
                ground = _ground(heights, cell)
        x, y = self._game.diamonds[diamond]
        if len(leg) == len(path) and abs(x - body.x) < 45 and y < body.y:
            return (abs(body.vx) < 60 and _shape(body, Action.MORPH_UP)) or _towards(body, x)
        return _shape(body, Action.MORPH_DOWN) or _towards(body, _x_of(leg[-1]), 0.0 if len(leg) == len(path) else 90.0)


def _first_leg(path: list[int]) -> list[int]:
    """The path until it turns back."""
    heading = 0
    for index in range(1, len(path)):
        step = path[index] % COLUMNS - path[index - 1] % COLUMNS
        if step * heading < 0:
            return path[:index]
        heading = step or heading
    return path


def _ground(heights: Numbers, cell: int) -> int:
    """The row of the ground under a cell."""
    return cell // COLUMNS + int(heights[cell])


def _x_of(cell: int) -> float:
    return (cell % COLUMNS + 0.5) * CELL


def _middle_of_hole(heights: Numbers, cell: int) -> float | None:
    """If the cell lies between two walls that are near each other, and the ground is far below."""
    if heights[cell] < 3:
        return None
    left = right = cell
    while heights[left - 1] and right - left < _NARROW:
        left -= 1
    while heights[right + 1] and right - left < _NARROW:
        right += 1
    return (_x_of(left) + _x_of(right)) / 2 if right - left < _NARROW else None


def _shape(body: Body, morph: Action) -> Action:
    """The morph, if the body is level and it would still change something."""
    upright = abs(body.cos) > 0.5
    thinning = body.width if (morph == Action.MORPH_UP) == upright else body.height
    return morph if abs(body.sin * body.cos) < 0.06 and thinning - MORPH > THINNEST else Action.NONE


def _towards(body: Body, x: float, arrival: float = 0.0) -> Action:
    """Push so as to reach `x` with about the speed `arrival`."""
    wanted = math.copysign(math.sqrt(arrival**2 + 2 * _BRAKING * max(abs(x - body.x) - 2, 0)), x - body.x)
    return Action.NONE if abs(wanted - body.vx) < 2 else Action.RIGHT if wanted > body.vx else Action.LEFT
