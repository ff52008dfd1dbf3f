"""The single environment, against Game, which the recorded traces hold to the framework."""

import copy
import pickle
import sys
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st

from playbench.agents import solve
from playbench.envs.mario import Button, Game, Status
from playbench.envs.mario.drawing import draw_game
from playbench.envs.mario.senses import PLAYER_STATE
from playbench.errors import InputError
from playbench.levels import GeneratedLevels, Generator, corpus
from support import level_of, levels, run_python

RUN = Button.RIGHT + Button.SPEED
FLAT, PIT = level_of("M--------F", "XXXXXXXXXX"), level_of("M-----------F", "XX----------X")


def make(**options):
    return gym.make("playbench/Mario-v0", **options)


def to_the_end(env, action):
    steps = [env.step(action)]
    while not (steps[-1][2] or steps[-1][3]):
        steps.append(env.step(action))
    return steps


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"observation": "pixels", "render_mode": "rgb_array"},
        {"observation": "scene", "detail": 0, "view": "screen", "actions": "jump", "render_mode": "ansi"},
        {"level": Generator.builtin(), "frame_skip": 4},
    ],
)
def test_gymnasiums_checker_has_no_warning(options, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    with warnings.catch_warnings(action="error"):
        check_env(make(**options).unwrapped)


@pytest.mark.skipif(sys.platform != "linux", reason="others always have a display")
@pytest.mark.parametrize("name", ["playbench/Mario-v0", "playbench/TopTrumps-v0"])
def test_the_checker_needs_no_display(name, monkeypatch, caplog):
    for variable in ("SDL_VIDEODRIVER", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(variable, raising=False)
    with warnings.catch_warnings(action="error"):
        check_env(gym.make(name).unwrapped)
    assert caplog.text.count("shows nothing (no display was found)") == 1


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    levels(),
    st.sampled_from(["merged", "scene", "sprites"]),
    st.integers(0, 2),
    st.sampled_from(["player", "screen"]),
    st.integers(0, 2),
    st.integers(1, 3),
    st.integers(0, 2**32),
)
def test_it_shows_what_the_game_shows(level, grid, detail, view, mode, skip, seed):
    env = make(level=level, observation=grid, detail=detail, view=view, mode=mode, frame_skip=skip, timer=4)
    game, (observation, _) = Game(level, mode, 4), env.reset()
    for action in np.random.default_rng(seed).choice([2, 10, 18, 26, 26, 16, 0, 9, 25, 4], 60).repeat(3):
        assert np.array_equal(observation["grid"], game.observe(grid, detail, view))
        assert observation in env.observation_space
        x, tick = game.x, game.tick
        observation, reward, terminated, truncated, info = env.step(action)
        for _ in range(skip):
            game.step(action)
        ending = {Status.RUNNING: 0, Status.WIN: 1}.get(game.status, -1)
        assert reward == pytest.approx((game.x - x) / 160 - (game.tick - tick) / 1000 + ending)
        assert reward == info["progress_reward"] + info["time_reward"] + info["ending_reward"]
        assert (terminated, truncated, info["status"]) == (game.status != 0, False, game.status)
        assert info["completion"] == game.result().completion
        if terminated:
            break
    assert env.unwrapped.game.result() == game.result()


def test_a_column_with_more_changing_tiles_than_a_word_has_bits():
    level = level_of(*["-Mo-F"], *["-oo--"] * 150, "XXXXX")
    env, game = make(level=level), Game(level)
    env.reset()
    for action in [0] * 130 + [2] * 6:
        game.step(action)
        assert np.array_equal(env.step(action)[0]["grid"], game.observe())
    assert game.coins > 128


def test_the_players_state_is_named_in_order():
    env, game = make(level=FLAT, mode=2, timer=3), Game(FLAT, 2, 3)
    env.reset()
    for action in (RUN, RUN, RUN + Button.JUMP):
        player = env.step(action)[0]["player"]
        game.step(action)
    assert dict(zip(PLAYER_STATE, player.tolist(), strict=True)) == pytest.approx(
        dict.fromkeys(PLAYER_STATE, 0)
        | {"x_in_cell": game.x / 16 % 1, "y_in_cell": game.y / 16, "xa": game.xa / 10, "ya": game.ya / 21}
        | {"facing": 1, "jump_counter": 7 / 8, "large": 1, "fire": 1}
        | {"completion": game.x / 144, "time_left": 1 - 3 / 99}
    )


def test_the_actions_of_a_solution_win():
    level = corpus.load()[3]
    env = make(level=level)
    env.reset()
    steps = [env.step(action) for action in solve(level).actions]
    assert [step[2] for step in steps] == [False] * (len(steps) - 1) + [True]
    assert steps[-1][4]["won"]


def test_the_clock_terminates_and_a_step_limit_truncates():
    env = make(level=FLAT, timer=0.3)
    env.reset()
    observation, _, terminated, truncated, info = to_the_end(env, 0)[-1]
    assert (terminated, truncated, info["status"], observation["player"][-1]) == (True, False, Status.TIMEOUT, 0)
    env = make(level=FLAT, timer=0, max_episode_steps=2000)
    env.reset()
    steps = to_the_end(env, 0)
    assert (len(steps), *steps[-1][2:4], steps[-1][4]["ending_reward"]) == (2000, False, True, 0)


@pytest.mark.parametrize(("actions", "index", "buttons"), [("jump", 1, 18), ("right", 3, 10), ([0, 26], 1, 26)])
def test_sets_of_actions(actions, index, buttons):
    env, game = make(level=FLAT, actions=actions), Game(FLAT)
    env.reset()
    for _ in range(5):
        env.step(index)
        game.step(buttons)
    assert (env.unwrapped.game.x, env.unwrapped.game.y) == (game.x, game.y)


def test_levels_come_from_files_folders_and_lists(tmp_path):
    FLAT.save(tmp_path / "a.txt")
    PIT.save(tmp_path / "b.txt")
    for source, expected in [
        (tmp_path, [FLAT, PIT]),
        (str(tmp_path / "b.txt"), [PIT]),
        ([PIT, tmp_path / "a.txt"], [PIT, FLAT]),
        (None, corpus.load()),
    ]:
        env = make(level=source)
        env.reset(seed=1)
        assert {env.reset()[1]["level"]: env.unwrapped.game.level for _ in range(200)} == dict(enumerate(expected))


def test_a_reset_changes_the_level_for_good_and_a_bad_one_changes_nothing():
    env = make(level=FLAT)
    env.reset(options={"level": PIT})
    env.reset()
    with pytest.raises(InputError, match="empty"):
        env.reset(options={"level": []})
    with pytest.raises(InputError, match="did you mean 'level'"):
        env.reset(options={"levels": FLAT})
    assert to_the_end(env, RUN)[-1][4]["status"] == Status.LOSE


def test_generated_levels_are_fresh_repeatable_and_split():
    def played(source, seed):
        env = make(level=source)
        numbers = [env.reset(seed=seed)[1]["level"], *(env.reset()[1]["level"] for _ in range(29))]
        return numbers, env.unwrapped.game.level

    train, test = GeneratedLevels(Generator.builtin()), GeneratedLevels(Generator.builtin(), split="test")
    numbers, last = played(Generator.builtin(), 5)
    assert played(train, 5) == (numbers, last)
    assert train.take(30, seed=5) == [train.level(number) for number in numbers]
    assert last == train.level(numbers[-1])
    assert len({*train.take(30, 5), *train.take(30, 6), *test.take(30, 5)}) == 90


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("options", [{}, {"level": Generator.builtin(), "observation": "pixels"}])
def test_a_copy_goes_on_in_mid_episode(clone, options):
    def go_on(env):
        return pickle.dumps([to_the_end(env, RUN), env.reset(), to_the_end(env, RUN)])

    env = make(**options)
    env.reset(seed=2)
    for _ in range(10):
        env.step(RUN)
    twin = clone(env)
    assert go_on(env) == go_on(twin)


def test_observations_are_not_overwritten():
    env = make()
    first, _ = env.reset(seed=0)
    kept = copy.deepcopy(first)
    last = to_the_end(env, RUN)[-1][0]
    assert all(np.array_equal(first[key], kept[key]) and not np.array_equal(first[key], last[key]) for key in kept)


def test_pixels_resemble_the_full_picture_and_show_the_clock():
    level = corpus.load()[2]
    env = make(level=level, observation="pixels", timer=10)
    env.reset()
    for step, action in enumerate(solve(level).actions[:200], 1):
        frame = env.step(action)[0][..., 0]
        if step % 20 == 0:
            centres = (np.arange(84) * 2 + 1) * 256 // 168
            full = draw_game(env.unwrapped.game).mean(axis=2)[np.ix_(centres, centres)]
            assert np.corrcoef(full[10:].ravel(), frame[10:].ravel())[0, 1] > 0.85
            assert 1 - frame[0].mean() / 255 == pytest.approx(1 - step * 30 / 9970, abs=0.001)


def test_pixels_hide_what_a_player_cannot_see():
    first, hidden, shown = (
        make(level=level_of(row, "-----", "M---F", "XXXXX"), observation="pixels").reset()[0]
        for row in ("-S---", "-U-2-", "-S-Q-")
    )
    assert np.array_equal(first, hidden)
    assert not np.array_equal(first, shown)


@pytest.mark.parametrize("action", [-1, 32, 1.0, "1", None, [1], np.array([1, 2]), float("nan"), 2**70])
def test_a_bad_action_is_refused(action):
    env = make(level=FLAT)
    env.reset()
    with pytest.raises(InputError, match="from 0 to 31"):
        env.step(action)


def test_a_step_needs_a_running_game():
    env = make(level=FLAT)
    for call in (lambda: env.step(0), env.render):
        with pytest.raises(gym.error.ResetNeeded):
            call()
    env.reset()
    to_the_end(env, RUN)
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observation": "pixel"}, "did you mean 'pixels'"),
        ({"actions": "left"}, "set of actions"),
        ({"actions": [32]}, "from 0 to 31"),
        ({"frame_skip": 0}, "frame_skip"),
        ({"detail": 3}, "detail"),
        ({"level": 3}, "not int"),
        ({"level": "M-F\nXXX"}, "Level.parse"),
        ({"mode": 3, "level": Generator.builtin()}, "mode"),
        ({"timer": "long"}, "timer"),
    ],
)
def test_bad_options_are_refused_at_once(options, message):
    with pytest.raises(InputError, match=message):
        make(**options)


def test_record_video_needs_no_display(tmp_path):
    run_python(
        "import gymnasium as gym, playbench\n"
        "env = gym.wrappers.RecordVideo(gym.make('playbench/Mario-v0', render_mode='rgb_array'), 'videos')\n"
        "env.reset(seed=0)\n"
        "for _ in range(10): env.step(10)\n"
        "env.close()",
        tmp_path,
        DISPLAY="",
    )
    assert (tmp_path / "videos/rl-video-episode-0.mp4").stat().st_size > 1000
