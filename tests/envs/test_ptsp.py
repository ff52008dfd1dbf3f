import gzip
import json
import math

import numpy as np
import pytest
from scipy import ndimage, sparse

from playbench.envs.general import Status
from playbench.envs.ptsp import Ptsp
from playbench.levels import PtspMap
from playbench.levels.ptsp_map import MAP_NAMES
from support import SHARED, needs_shared

ONE = np.zeros(1, np.uint64)


def plainly(course, actions):
    """The rules word for word: (x, y, vx, vy, dx, dy), the visited, the timer and whether it hit, after each step."""

    def on_map(x, y):
        return 0 <= x < course.width and 0 <= y < course.height

    def wall(x, y):
        return int(on_map(x, y) and course.walls[y, x])

    (x, y), vx, vy, dx, dy, timer, visited = course.start, 0, 0, 0, -1, 1000, set()
    for action in actions:
        angle, push = (0, -1, 1)[action % 3] * math.pi / 60, 0.025 * (action > 2)
        dx, dy = dx * math.cos(angle) - dy * math.sin(angle), dx * math.sin(angle) + dy * math.cos(angle)
        ux, uy, hit = 0.99 * (vx + push * dx), 0.99 * (vy + push * dy), False
        for probe in range(16 if ux or uy else 0):
            ex, ey = math.sin(probe * math.pi / 8), -math.cos(probe * math.pi / 8)
            i, j = math.floor(x + ux + 4.5 * ex + 0.5), math.floor(y + uy + 4.5 * ey + 0.5)
            if hit := (wall(i, j) or not on_map(i, j)) and (ux * ex + uy * ey) / math.hypot(ux, uy) > 0.5:
                upright = not on_map(i, j) or wall(i, j - 1) + wall(i, j + 1) > wall(i - 1, j) + wall(i + 1, j)
                vx, vy = (-vx / 4, vy / 4) if upright else (vx / 4, -vy / 4)
                break
        else:
            x, y, vx, vy = x + ux, y + uy, ux, uy
        reached = {n for n, place in enumerate(course.waypoints.tolist()) if math.dist(place, (x, y)) < 7}
        timer, visited = (1000 if reached - visited else timer) - 1, visited | reached
        yield (x, y, vx, vy, dx, dy), visited, timer, hit
        if timer == 0 or len(visited) == len(course.waypoints):
            return


def test_the_rules_on_cluttered_maps_without_a_border():
    hits, ends = 0, set()
    for seed in range(16):
        rng = np.random.default_rng(seed)
        walls = ndimage.binary_dilation(rng.random(rng.integers(12, 70, 2)) < 0.002, iterations=1 + seed % 3)
        start, *waypoints = rng.permutation(np.argwhere(~walls))[: 3 + seed % 7, ::-1]
        game = Ptsp(PtspMap(walls, start, waypoints))
        actions = rng.choice([0, 1, 2, 3, 3, 3, 4, 4, 5], 200).repeat(rng.integers(1, 20, 200))
        actions[:2] = 3, 4  # so that the motion is never at exactly 60 degrees to a probe, where rounding decides
        state = game.start(ONE)
        for action, (ship, visited, timer, hit) in zip(actions, plainly(game.map, actions.tolist()), strict=False):
            assert game.step(state, np.array([action]))[0] == 1
            view, hits = game.view(state), hits + hit
            assert max(abs(view.data[0, :6] - ship)) < 1e-9 and view.data[0, -1] == timer
            assert set(np.flatnonzero(view.data[0, 8::3])) == visited and view.scores[0] == len(visited)
        assert view.status[0] == (Status.WON if len(visited) == len(waypoints) else Status.OVER * (timer == 0))
        ends.add(view.status[0])
    assert hits > 1000 and {Status.WON, Status.OVER} <= ends


@needs_shared
def test_the_games_recorded_in_the_competitions_framework():
    folder = SHARED / "general/ptsp"
    traces = json.loads(gzip.decompress((folder / "traces.json.gz").read_bytes()))
    games = {name: Ptsp(folder / f"{name}.map.gz") for name in {trace["map"] for trace in traces}}
    assert len(traces) == 24
    for trace in traces:
        game, count = games[trace["map"]], (trace["first_tie_step"] or len(trace["actions"]) + 1) - 1
        states = game.start(ONE.repeat(count + 1))
        for step, action in enumerate(trace["actions"][:count], 1):
            states[step] = states[step - 1]
            game.step(states[step : step + 1], np.array([int(action)]))
        view = game.view(states)
        assert abs(view.data[1:, :2] - trace["positions"][:count]).max() < 1e-9
        for step, motion in trace["states"].items():
            assert int(step) > count or abs(view.data[int(step), 2:6] - motion).max() < 1e-9
        visits = [
            [step, n] for step, n in zip(trace["visit_steps"], trace["visit_order"], strict=True) if step <= count
        ]
        assert (np.argwhere(np.diff(view.data[:, 8::3], axis=0)) + np.array([1, 0])).tolist() == visits
        assert not np.diff(view.data[:, :2], axis=0)[[s - 1 for s in trace["collision_steps"] if s <= count]].any()
        if not trace["first_tie_step"]:
            assert (view.data[-1, -1], bool(view.status[-1])) == (trace["steps_left"], trace["ended"])


@pytest.mark.parametrize(("waypoints", "timer"), [(10, 1000), (30, 700), (40, 550), (50, 400)])
def test_the_timer_and_the_last_of_many_waypoints(waypoints, timer):
    game = Ptsp(PtspMap(np.zeros((99, 99)), (50, 90), [(50, 80), *((x, 0) for x in range(waypoints - 1))]))
    state = game.start(ONE)
    assert game.view(state).data[0, -1] == timer
    game.step(state, np.array([3]), 30)
    assert game.view(state).data[0, 8::3].tolist() == [0] * (waypoints - 1) + [1]


def route_lengths(course, grain=4):
    """From each waypoint to each cell of a coarser grid, keeping off the walls."""
    free = ndimage.distance_transform_edt(~course.walls)[::grain, ::grain] > 5
    numbers = np.arange(free.size, dtype=np.int32).reshape(free.shape)
    graph = sparse.csr_array((free.size, free.size))
    for shift in ((0, 1), (1, 0), (1, 1), (1, -1)):
        both = free & np.roll(free, shift, (0, 1))
        edges = numbers[both], np.roll(numbers, shift, (0, 1))[both]
        graph += sparse.csr_array((np.full(both.sum(), grain * math.hypot(*shift)), edges), graph.shape)
    x, y = (course.waypoints // grain).T
    return sparse.csgraph.dijkstra(graph, False, numbers[y, x]).reshape(-1, *free.shape)


@pytest.mark.parametrize("name", MAP_NAMES)
def test_a_shipped_map_can_be_finished(name):
    """By a beam search that makes for the nearest open waypoint."""
    game = Ptsp(name)
    assert game.map.walls.shape == (512, 512) and len(game.map.waypoints) == 10
    states, lengths = game.start(ONE), route_lengths(game.map)
    while not ((view := game.view(states)).status == Status.WON).any():
        x, y = np.round(view.data[:, :2] / 4).astype(int).T
        nearest = np.where(view.data[:, 8::3], 5000, np.minimum(lengths[:, y, x].T, 5000)).min(axis=1)
        order = np.argsort(nearest - 10_000 * view.scores, kind="stable")
        order = order[view.status[order] == Status.RUNNING]
        assert len(order), "the time ran out"
        kinds = np.round(view.data[order, :6] * [0.2, 0.2, 2, 2, 2, 2]) @ 200.0 ** np.arange(6)
        states = states[order[np.sort(np.unique(kinds, return_index=True)[1])[:200]]].repeat(6, axis=0)
        game.step(states, np.arange(len(states)) % 6, 15)
