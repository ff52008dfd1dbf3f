import copy
import itertools
import math
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

from playbench.envs.general import environments
from playbench.envs.pictures import pygame
from playbench.envs.ptsp.senses import FLAGS, NEAREST, SIGHT, WALLS
from playbench.envs.ptsp.staging import PtspStaging
from playbench.errors import InputError
from playbench.levels import PtspMap
from support import run_python

SMALL = PtspMap(np.zeros((30, 40)), (20, 15), [(20, 4), (6, 20)])
GAMES = {"Cards": {}, "Motif": {}, "PTSP": {"map": SMALL, "frame_skip": 70}, "Rectangle": {"frame_skip": 100}}


def make(name, **settings):
    return gym.make(f"playbench/{name}-v0", **GAMES[name] | settings)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", GAMES)
def test_gymnasiums_checker(name, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr("playbench.envs.window.Window._wait", lambda window, period: None)
    check_env(make(name, render_mode="rgb_array").unwrapped)
    pygame.display.quit()


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("name", GAMES)
def test_the_batch_steps_as_a_sync_vector_env_does(name, mode, monkeypatch):
    monkeypatch.setattr(environments, "_GAMES_A_THREAD", 2)
    ours = gym.make_vec(f"playbench/{name}-v0", 5, autoreset_mode=mode, render_mode="ansi", **GAMES[name])
    theirs = gym.vector.SyncVectorEnv([lambda: make(name, render_mode="ansi")] * 5, autoreset_mode=mode)
    assert isinstance(ours, environments.BatchEnv) and ours.observation_space == theirs.observation_space
    assert data_equivalence(ours.reset(seed=3), theirs.reset(seed=3), exact=True)
    rng, ends = np.random.default_rng(0), 0
    for step in range(120):
        actions = rng.integers(ours.single_action_space.n, size=5)
        played = ours.step(actions)
        assert data_equivalence(played, theirs.step(actions), exact=True) and played[0] in ours.observation_space
        ends += played[2].sum()
        mask = played[2] if mode is AutoresetMode.DISABLED else (rng.random(5) < 0.5) & (step == 30)
        if mask.any():
            both = [envs.reset(options={"reset_mask": mask.copy()}) for envs in (ours, theirs)]
            assert data_equivalence(*both, exact=True)
    assert ends >= 5 and ours.render() == theirs.render()


@pytest.mark.parametrize("name", GAMES)
def test_rewards_add_up_to_the_score_and_a_copy_keeps_the_episode(name):
    env, scores = make(name, render_mode="rgb_array"), []
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)
    for seed in range(6):
        env.reset(seed=seed), env.action_space.seed(seed), env.render()
        twins, total, ended = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))], 0, False
        while not ended:
            _, reward, ended, _, _ = played = env.step(action := env.action_space.sample())
            assert all(data_equivalence(twin.step(action), played, exact=True) for twin in twins)
            total += reward
        scores.append(total)
        assert total == pytest.approx(env.unwrapped.game.view(env.unwrapped.state).scores[0])
    assert any(scores)
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)


def test_mistakes_are_refused():
    env = make("Cards")
    env.reset()
    for mistake in (lambda: env.step(3), lambda: env.step(0.5), lambda: make("Motif", frame_skip=0)):
        with pytest.raises(InputError):
            mistake()


def test_the_ships_sensors():
    walls = np.zeros((300, 260), bool)
    walls[:, 200:] = walls[120, :] = True
    env = gym.make("playbench/PTSP-v0", map=PtspMap(walls, (150, 160), [(180, 200), (150, 155), (5, 5)]))
    env.reset()
    for turns in range(1, 121):
        seen, heading = env.step(2)[0], turns * math.pi / 60  # clockwise from up
        for ray, degrees in enumerate([0, 30, 75, 135, 180, -135, -75, -30]):
            east, north = math.sin(heading + math.radians(degrees)), math.cos(heading + math.radians(degrees))
            run = min(49.5 / max(east, 1e-9), 38.5 / max(north, 1e-9), SIGHT)  # from (150, 159)
            assert (1 - seen[WALLS + ray]) * SIGHT == pytest.approx(run + 0.5, abs=0.51)
        bearing = math.atan2(30, -40) - heading
        assert seen[NEAREST : NEAREST + 3] == pytest.approx([math.cos(bearing), math.sin(bearing), 2 / 3], abs=1e-6)
    assert seen[FLAGS:].tolist() == [0, 1, 0]
    assert env.step(3)[0][:2] == pytest.approx([0.01, 0], abs=1e-6)


def test_wall_sensors_read_the_same_in_a_new_environment_as_after_many_games():
    envs, rng = gym.make_vec("playbench/PTSP-v0", 40, map="pillars", frame_skip=7), np.random.default_rng(0)
    envs.reset()
    for _ in range(60):
        seen = envs.step(rng.choice([3, 3, 4, 5], 40))[0]
    assert np.array_equal(seen, PtspStaging("pillars").observe(envs.states))
    walls, steps = np.pad(envs.game.map.walls, SIGHT + 3, constant_values=True), np.arange(SIGHT)
    for (x, y, _, _, dx, dy, *_), own in zip(envs.states, seen, strict=True):
        for ray, angle in enumerate(math.atan2(dy, dx) + np.radians([0, 30, 75, 135, 180, -135, -75, -30])):
            runs = []
            for nudge in itertools.product((-1e-4, 1e-4), repeat=2):  # a step may end on a pixel's very edge
                start = 3 * np.rint([x / 3, y / 3]) + SIGHT + 3.5 + nudge
                columns, rows = (start + np.outer(steps, [math.cos(angle), math.sin(angle)])).astype(int).T
                runs.append(np.append(walls[rows, columns], True).argmax())
            assert round((1 - own[WALLS + ray]) * SIGHT) in runs


def test_text():
    for name, line in (("Cards", "player: gain 0, life 10"), ("Motif", "flips left: 5"), ("PTSP", "waypoint 2: x 6")):
        env = make(name, render_mode="ansi")
        env.reset(seed=0)
        assert line in env.render()


def test_playing_imports_nothing_that_draws():
    code = "import sys, gymnasium, playbench; gymnasium.make('playbench/Cards-v0').reset(); print(*sys.modules)"
    assert "pygame" not in run_python(code)[0]
