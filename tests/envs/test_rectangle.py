import gzip
import json

import numpy as np
import pytest

from playbench.envs.general import Status
from playbench.envs.rectangle import Action, Rectangle
from playbench.envs.rectangle.drawing import draw
from playbench.envs.rectangle.staging import RectangleStaging
from playbench.errors import InputError
from playbench.levels import RectangleLevel
from support import SHARED, needs_shared, run_python

FAR = (1240, 40)  # a diamond that keeps the game running


def room(start=(200, 710), walls=(), diamonds=(), **more):
    return Rectangle(RectangleLevel(start, (*diamonds, FAR), walls, **more))


def run(game, actions, state=None):
    """After each frame: x, y, vx, vy, angle, width, height and the diamonds taken."""
    state, rows = game.start([0]) if state is None else state, []
    for letter in actions:
        game.step(state, np.array([".LRUD".index(letter)]))
        data = game.view(state).data[0]
        rows.append([*data[[0, 1, 2, 3, 4, 6, 7]], data[10:-1:3].sum()])
    return np.array(rows)


def test_accelerations_are_the_games():
    ground, air = run(room(), "R" * 200 + "." * 100 + "L" * 50), run(room((200, 100)), "R" * 101)
    assert ground[[199, 299, 349], 2] - ground[[99, 249, 309], 2] == pytest.approx([150, -60 / 2, -270 * 0.4])
    assert air[100, 2:4] - air[0, 2:4] == pytest.approx([210, 300])


def test_a_flat_fall_bounces_with_the_games_restitution():
    vy = run(room((640, 110)), "." * 220)[:, 3]
    assert -vy.min() / vy.max() == pytest.approx(0.35, abs=0.01)


def test_morphs_keep_the_area_and_stop_at_their_extremes():
    tall, flat = run(room(), "U" * 20), run(room(), "D" * 20)
    assert tall[15:, 5] == pytest.approx(52) and flat[15:, 6] == pytest.approx(52)
    for states in tall, flat:
        assert states[:, 5] * states[:, 6] == pytest.approx(10_000)
        assert states[:, 1] + states[:, 6] / 2 == pytest.approx(760, abs=0.05)


def test_a_morph_needs_room_and_a_level_body():
    assert 115 < run(room(walls=[(40, 600, 600, 40)]), "U" * 20)[-1, 6] <= 120
    assert 115 < run(room(walls=[(100, 600, 40, 160), (260, 600, 40, 160)]), "D" * 20)[-1, 5] <= 120
    leaning = run(room(walls=[(326, 680, 914, 80)]), "U" * 20 + "R" * 400 + "D" * 5)
    assert leaning[-1, 4] > 0.5 and leaning[-1, 5] == pytest.approx(52)
    toppled = run(room(walls=[(326, 712, 914, 48)]), "U" * 20 + "R" * 400 + "U")
    assert toppled[-2:, 4:7] == pytest.approx(np.array([[np.pi / 2, 52, 192.3], [0, 189.3, 52.8]]), abs=0.05)


@pytest.mark.parametrize(
    ("morph", "highest"), [(Action.MORPH_UP, [64] * 3), (Action.NONE, [0, 16, 32]), (Action.MORPH_DOWN, [0] * 3)]
)
def test_the_step_climbing_table(morph, highest):
    shaped = room().start([0])
    room().step(shaped, np.array([morph]), 20)
    for run_up, expected in zip((20, 100, 300), highest, strict=True):
        edge = 200 + shaped["width"][0] / 2 + run_up
        for height in range(16, 129, 16):
            game, state, farthest = room((100, 100), [(edge, 760 - height, 1240 - edge, height)]), shaped.copy(), 0
            for _ in range(40):
                game.step(state, np.array([Action.RIGHT]), 40)
                farthest = max(farthest, state["x"][0])
            assert (farthest > edge + 100) == (height <= expected), (run_up, height)


# For each trace in the file's order, the frames before its first impact.
CALM = [198, 450, 150, 160, 220, 381, 125, 145, 145, 30, 30, 30]


@needs_shared
@pytest.mark.parametrize("number", range(12))
def test_the_games_own_traces(number):
    with gzip.open(SHARED / "general/geometry-friends/traces.json.gz") as file:
        trace = json.load(file)[number]
    theirs = np.array(trace["states"])
    ours = run(room(trace["start"], trace["obstacles"], trace["diamonds"]), trace["actions"])
    assert np.abs(ours - theirs)[: CALM[number], [0, 1, 5, 6]].max() < 0.6
    assert ours[-1, 7] == theirs[-1, 7]

    def outcome(states):
        """The floor under the end of the run, and whether the middle of each obstacle was passed."""
        x, y = states[-1, :2]
        floors = [top for left, top, width, _ in trace["obstacles"] if left <= x <= left + width and top > y]
        passed = [states[:, 0].max() > left + width / 2 for left, _, width, _ in trace["obstacles"]]
        return min(floors, default=760), passed

    assert outcome(ours) == outcome(theirs)
    if np.abs(theirs[-1, 2:4]).max() < 1:  # it has come to rest
        assert ours[-1, :2] == pytest.approx(theirs[-1, :2], abs=3)
        assert np.cos(ours[-1, 4] - theirs[-1, 4]) > np.cos(0.05)


def overlaps(walls, states):
    """By projecting the corners of both boxes on the four axes."""
    turn, signs = np.exp(1j * states["angle"])[:, None], np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]).T
    body = (signs[0] * states["width"][:, None] + 1j * signs[1] * states["height"][:, None]) / 2 * turn
    body += (states["x"] + 1j * states["y"])[:, None]
    wall = np.array([[complex(w[x], w[y]) for x in ("left", "right") for y in ("top", "bottom")] for w in walls])
    depths = []
    for axis in (turn**0, 1j * turn**0, turn, 1j * turn):
        one, other = (body / axis).real[:, None], (wall / axis[:, None]).real
        depths.append(np.minimum(one.max(2) - other.min(2), other.max(2) - one.min(2)))
    return np.min(depths, axis=0)


def energy(states):
    turning = states["spin"] ** 2 * (states["width"] ** 2 + states["height"] ** 2) / 12
    return (states["vx"] ** 2 + states["vy"] ** 2 + turning) / 2 - 300 * states["y"]


@pytest.mark.parametrize("seed", range(3))
def test_random_play_neither_enters_walls_nor_gains_energy(seed):
    rng = np.random.default_rng(seed)
    walls = [(*rng.uniform((40, 200), (1200, 750)), *rng.choice([1, 8, 32, 100, 300], 2)) for _ in range(12)]
    game = room((640, 100), walls)
    states, actions, gained = game.start(np.zeros(40)), np.zeros(40, np.int64), np.zeros(40)
    for frame in range(1000):
        actions = np.where(rng.random(40) < 0.025, rng.integers(5, size=40), actions)
        before = states.copy()
        game.step(states, actions)
        push = 200.0 * np.array([0, -1, 1, 0, 0])[actions] + 10.0 * before["pushed"]
        surplus = energy(states) - energy(before) - push * (states["x"] - before["x"])
        gained = np.maximum(gained + surplus, 0) * (actions < Action.MORPH_UP)  # a morph does work
        assert gained.max() < 300 * 0.2  # a lift of 0.2 pixels
        assert frame % 5 or overlaps(game.walls, states).max() < 1
    assert (np.abs(np.sin(2 * states["angle"])) > 0.1).any()


def test_the_thinnest_wall_stops_the_fastest_body():
    game = room((100, 100), [(1000, 40, 1, 720)])
    state = game.start([0])
    state["vx"] = 5000
    assert run(game, "R" * 60, state)[:, 0].max() < 950.1


@pytest.mark.parametrize("angle", [0, 0.5])
def test_a_seam_in_the_floor_changes_nothing(angle):
    ends = []
    for floor in [(40, 600, 1200, 40)], [(40, 600, 460, 40), (500, 600, 740, 80)]:
        game = room((400, 550), floor)
        states = game.start(np.zeros(30))
        states["angle"], states["cos"], states["sin"] = angle, np.cos(angle), np.sin(angle)
        states["y"], states["vx"] = 600 - 50 * (np.cos(angle) + np.sin(angle)), np.linspace(200, 400, 30)
        game.step(states, np.full(30, Action.RIGHT), 45)
        ends.append(states["x"])
    assert ends[0] == pytest.approx(ends[1], abs=0.5)


def test_the_score_and_both_ends():
    game = Rectangle(RectangleLevel((100, 710), [(400, 700), (800, 700)], time_limit=10))
    states = game.start(np.zeros(4))
    game.step(states, np.array([2, 2, 0, 0]), 200)
    assert game.view(states).scores.tolist() == [100, 100, 0, 0]
    played = game.step(states, np.array([2, 1, 5, -1]), 5000)
    view = game.view(states)
    assert view.status.tolist() == [Status.WON, Status.OVER, Status.RUNNING, Status.RUNNING]
    assert played[1:].tolist() == [800, 0, 0]
    assert view.scores[:2] == pytest.approx([200 + 1000 * (800 - played[0]) / 1000, 100])
    assert view.data[:, -1] == pytest.approx([8 - played[0] / 100, 0, 8, 8])


def test_a_start_inside_a_wall_is_refused():
    assert room((88, 216)).start([0])["x"] == 90
    with pytest.raises(InputError, match="inside a wall"):
        room(walls=[(100, 600, 300, 160)])


def test_interpreted_rules_agree_with_compiled_ones():
    code = (
        "import numpy as np; from playbench.envs.rectangle import Rectangle; game = Rectangle(3); s = game.start([0])\n"
        "for action, hold in (3, 16), (2, 300), (4, 9): game.step(s, np.array([action]), hold)\n"
        "print(game.view(s).data.round(4).tolist())"
    )
    assert run_python(code, NUMBA_DISABLE_JIT="1")[0] == run_python(code)[0]


def test_the_observation_shows_walls_and_the_nearest_diamonds():
    game = room(diamonds=[(840, 710), (200, 510), (200, 700)])
    state = game.start([0])
    game.step(state, np.array([0]))
    seen = RectangleStaging(game.level).observe(state)[0]
    assert seen[9] == 0.75 and seen[11:35:6] * 640 == pytest.approx([640, 50, 160, 640])
    assert seen[35:] == pytest.approx([1, 0, -0.25, 1, 0.5, 0, 1, 1040 / 1280, -670 / 800, *[0] * 6])


def test_the_picture_shows_the_body_and_the_diamonds_that_are_left():
    game = room(diamonds=[(400, 700)])
    state = game.start([0])
    before = draw(game, state).astype(int)
    game.step(state, np.array([Action.RIGHT]), 250)
    after = draw(game, state).astype(int)
    green, purple = (lambda pixel: pixel[1] > pixel[2] + 50), (lambda pixel: pixel[2] > pixel[1] + 50)
    assert green(before[550, 150]) and purple(before[540, 302]) and not purple(after[540, 302])
    assert green(after[550, round(state["x"][0] * 0.75)]) and not green(after[550, 150])
