"""The compiled batch, against Gymnasium's own batch of single environments."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

from playbench.errors import InputError
from playbench.levels import GeneratedLevels, Generator, corpus
from support import level_of

MARIO = "playbench/Mario-v0"
MIXED = [
    level_of("M--------F", "XXXXXXXXXX"),
    level_of("--Q-U--o----", "------------", "M--o---g-k-F", "XXXXX--XXXXX"),
    level_of("-F-M", "XXXX"),  # won in its opening tick
    corpus.load()[0],
]


def pair(count, mode, **options):
    ours = gym.make_vec(MARIO, count, autoreset_mode=mode, **options)
    return ours, gym.make_vec(MARIO, count, "sync", vector_kwargs={"autoreset_mode": mode}, **options)


def actions_for(count, steps):
    return np.random.default_rng(0).choice([10, 10, 26, 2, 18, 9], (steps // 3, count)).repeat(3, axis=0)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    "options",
    [
        {"level": MIXED, "timer": 2},
        {"level": MIXED, "observation": "pixels", "max_episode_steps": 11, "frame_skip": 2},
        {"level": GeneratedLevels(Generator.builtin(), split="test"), "frame_skip": 3},
    ],
)
def test_it_matches_gymnasiums_batch(mode, options):
    ours, theirs = pair(5, mode, **options)
    assert type(ours).__name__ == "MarioVectorEnv"
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert data_equivalence(ours.reset(seed=3), theirs.reset(seed=3), exact=True)
    endings, changes = 0, {40: MIXED[1], 70: Generator.builtin(), 100: MIXED}
    for step, actions in enumerate(actions_for(5, 150)):
        outcome = ours.step(actions)
        assert data_equivalence(outcome, theirs.step(actions), exact=True)
        ended = outcome[2] | outcome[3]
        endings += ended.sum()
        resets = [{"reset_mask": ended}] if mode == AutoresetMode.DISABLED and ended.any() else []
        if step in changes:
            resets.append({"reset_mask": np.arange(5) % 3 == step // 30 % 3, "level": changes[step]})
        for reset in resets:
            assert data_equivalence(ours.reset(options=reset), theirs.reset(options=dict(reset)), exact=True)
    assert endings > 10


def test_a_large_batch_on_all_cores_plays_as_a_small_one():
    large, small = gym.make_vec(MARIO, 4001, level=MIXED), gym.make_vec(MARIO, 7, level=MIXED)
    large.reset(seed=0), small.reset(seed=3994)
    for actions in actions_for(4001, 60):
        many, few = large.step(actions), small.step(actions[-7:])
        assert np.array_equal(many[0]["grid"][-7:], few[0]["grid"])
        assert np.array_equal(many[1][-7:], few[1])


def test_nothing_handed_out_is_overwritten():
    envs = gym.make_vec(MARIO, 4, level=MIXED, autoreset_mode="SameStep")
    envs.reset(seed=0)
    handed = [(outcome, copy.deepcopy(outcome)) for outcome in map(envs.step, actions_for(4, 60))]
    assert all(data_equivalence(*both, exact=True) for both in handed)


def test_a_pickle_goes_on_and_does_not_grow_with_the_levels_played():
    envs, sizes = gym.make_vec(MARIO, 8, level=Generator.builtin(), max_episode_steps=2), []
    envs.reset(seed=0)
    for step, actions in enumerate(actions_for(8, 600)):
        envs.step(actions)
        if step % 50 == 0:
            sizes.append(len(pickle.dumps(envs)))
    assert max(sizes[6:]) < 1.2 * max(sizes[:6])
    twin = pickle.loads(pickle.dumps(envs))
    assert all(data_equivalence(envs.step(row), twin.step(row), exact=True) for row in actions_for(8, 9))


def test_a_long_game_keeps_only_its_own_generated_level():
    envs = gym.make_vec(MARIO, 12, level=Generator.builtin())
    envs.reset(seed=0)
    first = len(pickle.dumps(envs._arena.stock))
    for lasting in range(1, 12):
        envs.reset(options={"reset_mask": np.arange(12) >= lasting})
    assert len(pickle.dumps(envs._arena.stock)) < 2.5 * first


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_gymnasiums_wrappers(mode):
    def wrapped(envs):
        envs = wrappers.RecordEpisodeStatistics(envs)
        return wrappers.ClipReward(wrappers.FlattenObservation(envs) if mode == AutoresetMode.NEXT_STEP else envs, 0, 1)

    ours, theirs = map(wrapped, pair(3, mode, level=MIXED[:2]))
    ours.reset(seed=1), theirs.reset(seed=1)
    for actions in actions_for(3, 90):
        assert data_equivalence(ours.step(actions)[:4], theirs.step(actions)[:4])
    assert list(ours.env.return_queue if mode == AutoresetMode.SAME_STEP else ours.env.env.return_queue)


def test_it_renders_each_game():
    envs = gym.make_vec(MARIO, 3, render_mode="rgb_array")
    _, info = envs.reset(seed=0)
    assert [frame.shape for frame in envs.render()] == [(256, 256, 3)] * 3
    assert [envs.game(index).level for index in range(3)] == [corpus.load()[index] for index in info["level"]]


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([0, 32], "game 1 got 32"),
        ([-1, 0], "game 0 got -1"),
        (np.array([2**63, 0], np.uint64), "game 0"),
        ([0.0, 1.0], "2 integers"),
        ([[0], [1]], "shape"),
        ([[0], [1, 2]], "2 integers"),
        (0, "shape"),
        (None, "2 integers"),
    ],
)
def test_bad_actions_are_refused(actions, message):
    envs = gym.make_vec(MARIO, 2)
    with pytest.raises(gym.error.ResetNeeded):
        envs.step([0, 0])
    envs.reset()
    with pytest.raises(InputError, match=message):
        envs.step(actions)
