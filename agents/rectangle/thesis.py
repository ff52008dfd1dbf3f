"""The agent "thesis-rectangle" (Vallade, section 2.5.2): a particle swarm orders the diamonds, and a script drives.

The thesis gives neither its path finding nor its script, so both are ours. Neither simulates a step.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from playbench.agents.general.mind import Imagination, Move
from playbench.agents.rectangle.terrain import CELL, COLUMNS, STANDING, Terrain, rectangle_of
from playbench.envs.general.simulator import Numbers, States
from playbench.envs.rectangle import Action
from playbench.envs.rectangle.state import BODY, MORPH, THINNEST, Body
from playbench.levels.rectangle_level import BORDER, WIDTH
from playbench.optim.tours import Swarm, find_tour

_SWARM, _ITERATIONS = Swarm(), 100
_BRAKING = 200.0  # pixels a second squared, with some to spare
_RUN_UP = 240.0
_CLEAR = BORDER + 110.0  # nearer the world's edge, a flat body would touch the border and could not stand up
_GLANCE = 4  # frames from one look at the path to the next
_NARROW = 14  # free cells across a hole that a flat body would bridge
_PATIENCE = 350  # frames without progress, after which it acts at random for a moment


class ThesisRectangle:
    """The agent "thesis-rectangle", for `play_game` on a `Rectangle`."""

    def __init__(self, imagination: Imagination) -> None:
        self._rng, self._game = imagination.rng, rectangle_of(imagination.simulator)
        self._terrain = Terrain(self._game)
        self._survey: Iterator[None] = self._terrain.survey()
        self._order: list[int] = []
        self._landmark, self._since = (0.0, 0.0), 0
        self._now = np.zeros(1, BODY)
        self._target: int | None = None
        self._actions: Iterator[Action] = iter(())

    def move(self, state: States) -> Move:
        self._now[:] = state
        body = self._now[0]
        if not self._order:
            if next(self._survey, True):
                self._order = self._strategy(body)
            return Move(Action.NONE.value, "order the diamonds")
        diamond = next(diamond for diamond in self._order if not int(body.taken) >> diamond & 1)
        if diamond != self._target:
            self._target, self._actions = diamond, self._script(body, diamond)
        elif self._is_stuck(body):
            self._since, self._actions = int(body.frame), itertools.chain(self._shake(), self._script(body, diamond))
        return Move(next(self._actions).value, f"take diamond {diamond + 1}")

    def _strategy(self, body: Body) -> list[int]:
        """The first layer. The start is city 0 of an open tour."""
        terrain, count = self._terrain, len(self._game.diamonds)
        costs = np.zeros((count + 1, count + 1))
        costs[0, 1:] = [terrain.fields[diamond, terrain.cell_of(diamond, body.x, body.y)] for diamond in range(count)]
        costs[1:, 1:] = terrain.between
        tour = find_tour(costs, _SWARM, closed=False, iterations=_ITERATIONS, seed=int(self._rng.integers(2**63)))
        return [int(city) - 1 for city in tour.order[1:]]

    def _script(self, body: Body, diamond: int) -> Iterator[Action]:
        """The second layer. Travel flat, and stand up for a step, a hole or a high diamond. `body` is kept current."""
        while True:
            path = self._terrain.path(diamond, body.x, body.y)
            leg, (x, y) = _first_leg(path), self._game.diamonds[diamond]
            step, hole = _obstacles(self._terrain.heights, leg)
            below = min(max(x, _CLEAR), WIDTH - _CLEAR)
            if step is not None and abs(step - body.x) < _RUN_UP:
                yield from _climb(body, step)
            elif hole is not None and abs(hole[0] - body.x) < 5 and abs(body.vx) < 12:
                yield from _drop(body, *hole)
            elif len(leg) == len(path) and abs(below - body.x) < 30 and abs(body.vx) < 90 and y < body.y:
                yield from _morph(body, Action.MORPH_UP)
                for _ in range(_PATIENCE // 3):
                    yield _towards(body, x)
            else:
                if hole is None or abs(hole[0] - body.x) > 40:
                    yield from _morph(body, Action.MORPH_DOWN)
                aim = (hole[0], 0) if hole else (below, 0) if len(leg) == len(path) else (_x_of(leg[-1]), 90)
                for _ in range(_GLANCE):
                    yield _towards(body, *aim)

    def _is_stuck(self, body: Body) -> bool:
        if math.dist(self._landmark, (body.x, body.y)) > 80:
            self._landmark, self._since = (body.x, body.y), int(body.frame)
        return int(body.frame) - self._since > _PATIENCE

    def _shake(self) -> Iterator[Action]:
        for action in (
            self._rng.integers(Action.MORPH_UP, len(Action)),
            self._rng.integers(Action.LEFT, Action.MORPH_UP),
        ):
            yield from [Action(int(action))] * int(self._rng.integers(30, 120))


def _morph(body: Body, morph: Action) -> Iterator[Action]:
    """For as long as it changes the shape."""
    before = None
    while before != (shape := (body.width, body.height)) and abs(body.sin * body.cos) < 0.06:
        thinning = body.width if (morph == Action.MORPH_UP) == (abs(body.cos) > 0.5) else body.height
        if thinning - MORPH <= THINNEST:
            return
        before = shape
        yield morph


def _climb(body: Body, step: float) -> Iterator[Action]:
    """Stand up, and run at the step to topple onto it."""
    heading = math.copysign(1, step - body.x)
    yield from _morph(body, Action.MORPH_UP)
    while (step - body.x) * heading > -60:
        yield Action.RIGHT if heading > 0 else Action.LEFT


def _drop(body: Body, x: float, y: float) -> Iterator[Action]:
    yield from _morph(body, Action.MORPH_UP)
    while body.y < y + 40:
        yield _towards(body, x)


def _obstacles(heights: Numbers, leg: list[int]) -> tuple[float | None, tuple[float, float] | None]:
    """Whichever comes first: the x of a step up, or the middle of a narrow hole."""
    ground = None
    for cell in leg:
        row = cell // COLUMNS
        if row > leg[0] // COLUMNS + 2 and (middle := _middle_of_hole(heights, cell)):
            return None, (middle, row * CELL)
        if 0 < heights[cell] <= STANDING + 1:
            if ground is not None and row + heights[cell] < ground - 1:
                return _x_of(cell), None
            ground = row + heights[cell]
    return None, None


def _first_leg(path: list[int]) -> list[int]:
    """The path until it turns back."""
    heading = 0
    for index in range(1, len(path)):
        step = path[index] % COLUMNS - path[index - 1] % COLUMNS
        if step * heading < 0:
            return path[:index]
        heading = step or heading
    return path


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


def _towards(body: Body, x: float, arrival: float = 0.0) -> Action:
    """Push so as to reach `x` with about the speed `arrival`."""
    wanted = math.copysign(math.sqrt(arrival**2 + 2 * _BRAKING * max(abs(x - body.x) - 2, 0)), x - body.x)
    return Action.NONE if abs(wanted - body.vx) < 2 else Action.RIGHT if wanted > body.vx else Action.LEFT
