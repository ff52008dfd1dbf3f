"""The rules of the Physical Travelling Salesman Problem, as in the competition of 2012. Units are pixels and steps."""

import math

import numpy as np
from numpy.typing import NDArray

from playbench.envs.general.compiled import OVER, RUNNING, WON, blank_view, one_for_each
from playbench.envs.general.simulator import Floats, Numbers, Seeds, Simulator, States, View, objects
from playbench.envs.ptsp.chart import (
    ANY_PROBE,
    MARGIN,
    NEAR_WAYPOINT,
    PROBE_LENGTH,
    PROBES,
    REACH,
    UPRIGHT,
    WALL,
    Chart,
    chart_of,
)
from playbench.files import PathLike
from playbench.kernels import inlined, kernel, widen
from playbench.levels.ptsp_map import PtspMap
from playbench.sharing import count_bits

THRUST, FRICTION, BOUNCE, TURN = 0.025, 0.99, 0.25, math.pi / 60
TOP_SPEED = THRUST * FRICTION / (1 - FRICTION)

_TIMERS = {30: 700, 40: 550, 50: 400}  # by the number of waypoints; otherwise 1000
_TURNS = np.array([(math.cos(side * TURN), math.sin(side * TURN)) for side in (0, -1, 1)])
# VISITED has a bit for each waypoint; a float holds 53.
_COLUMNS = X, Y, VX, VY, DX, DY, STEPS_LEFT, VISITED = range(8)


class Ptsp(Simulator):
    """The score is the number of waypoints visited so far.

    Args:
        map: A PtspMap, its file, or the name of a shipped one.

    Attributes:
        timer: The steps allowed from one waypoint to the next.
    """

    name = "ptsp"
    actions = ("coast", "left", "right", "thrust", "thrust left", "thrust right")
    budget = 100_000

    def __init__(self, map: PtspMap | PathLike | None = None) -> None:
        self.map = PtspMap.of(map)
        self.chart, self.waypoints = chart_of(self.map), self.map.waypoints.astype(np.float64)
        self.timer = _TIMERS.get(len(self.waypoints), 1000)
        self.data = (
            *objects("ship", 1, x="number", y="number", vx="number", vy="number", dx="number", dy="number"),
            *objects("waypoint", len(self.waypoints), x="number", y="number", visited="flag"),
            *objects("game", 1, steps_left="number"),
        )
        self.first = np.zeros((1, len(_COLUMNS)))
        self.first[0, [X, Y, DY, STEPS_LEFT]] = *self.map.start, -1, self.timer

    def start(self, seeds: Seeds) -> States:
        return self.first.repeat(len(seeds), axis=0)

    def step(self, states: States, actions: Numbers, hold: int = 1) -> Numbers:
        played = np.empty(one_for_each(states, actions), np.int64)
        _step(states, actions, hold, played, self.chart, self.waypoints, self.timer)
        return played

    def view(self, states: States) -> View:
        view = blank_view(self, len(states))
        _view(states, self.waypoints, *view)
        return view


@inlined
def cell_at(chart: Chart, x: float, y: float) -> int:
    # Unsigned indices spare the test for negative ones.
    return widen(chart[np.uint64(math.floor(y) + MARGIN), np.uint64(math.floor(x) + MARGIN)])


@inlined
def _wall_hit(chart: Chart, probes: int, x: float, y: float, vx: float, vy: float) -> int:
    """The cell of the first of these probes that the ship drives into a wall, or 0."""
    speed, probe = math.sqrt(vx * vx + vy * vy), 0
    while probes:
        if probes & 1:
            ex, ey = PROBES[probe, 0], PROBES[probe, 1]
            ahead = vx * ex + vy * ey
            if ahead > 0.5 * speed:
                cell = cell_at(chart, x + PROBE_LENGTH * ex + 0.5, y + PROBE_LENGTH * ey + 0.5)
                if cell & WALL:
                    return cell
        probes >>= 1
        probe += 1
    return 0


@inlined
def _within_reach(waypoints: Floats, x: float, y: float) -> int:
    reached = 0
    for index in range(len(waypoints)):
        if (waypoints[index, 0] - x) ** 2 + (waypoints[index, 1] - y) ** 2 < REACH**2:
            reached |= 1 << index
    return reached


@inlined
def score_of(state: Floats) -> int:
    return count_bits(np.uint64(widen(state[VISITED])))


@inlined
def status_of(state: Floats, waypoints: Floats) -> int:
    return WON if score_of(state) == len(waypoints) else RUNNING if state[STEPS_LEFT] > 0 else OVER


@inlined
def play(state: Floats, action: int, hold: int, chart: Chart, waypoints: Floats, timer: int) -> int:
    if not 0 <= action < 2 * len(_TURNS):
        return 0
    every, count = (1 << len(waypoints)) - 1, 0
    x, y, vx, vy, dx, dy = state[X], state[Y], state[VX], state[VY], state[DX], state[DY]
    steps_left, visited = widen(state[STEPS_LEFT]), widen(state[VISITED])
    cos, sin = _TURNS[action % len(_TURNS), 0], _TURNS[action % len(_TURNS), 1]
    thrust = THRUST * (action // len(_TURNS))
    while count < hold and steps_left > 0 and visited != every:
        dx, dy = dx * cos - dy * sin, dx * sin + dy * cos
        ux, uy = FRICTION * (vx + thrust * dx), FRICTION * (vy + thrust * dy)
        cell = cell_at(chart, x + ux, y + uy)
        wall = _wall_hit(chart, cell & ANY_PROBE, x + ux, y + uy, ux, uy) if cell & ANY_PROBE else 0
        if wall:
            vx, vy = (-BOUNCE * vx, BOUNCE * vy) if wall & UPRIGHT else (BOUNCE * vx, -BOUNCE * vy)
            cell = cell_at(chart, x, y)
        else:
            x, y, vx, vy = x + ux, y + uy, ux, uy
        if cell & NEAR_WAYPOINT:
            reached = _within_reach(waypoints, x, y)
            if reached & ~visited:
                visited, steps_left = visited | reached, timer
        steps_left -= 1
        count += 1
    state[X], state[Y], state[VX], state[VY], state[DX], state[DY] = x, y, vx, vy, dx, dy
    state[STEPS_LEFT], state[VISITED] = steps_left, visited
    return count


@kernel
def _step(
    states: States, actions: Numbers, hold: int, played: Numbers, chart: Chart, waypoints: Floats, timer: int
) -> None:
    for row in range(len(states)):
        played[row] = play(states[row], actions[row], hold, chart, waypoints, timer)


@kernel
def _view(
    states: States, waypoints: Floats, data: Floats, legal: NDArray[np.bool_], scores: Floats, status: NDArray[np.uint8]
) -> None:
    for row in range(len(states)):
        state, shown = states[row], data[row]
        for column in range(STEPS_LEFT):
            shown[column] = state[column]
        for index in range(len(waypoints)):
            first, visited = STEPS_LEFT + 3 * index, widen(state[VISITED]) >> index & 1
            shown[first], shown[first + 1], shown[first + 2] = waypoints[index, 0], waypoints[index, 1], visited
        shown[-1], scores[row], status[row] = state[STEPS_LEFT], score_of(state), status_of(state, waypoints)
        for action in range(2 * len(_TURNS)):
            legal[row, action] = status[row] == RUNNING
