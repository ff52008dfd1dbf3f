"""The adapter, against Stable-Baselines3's own batch of single environments."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecMonitor, VecNormalize

from playbench.envs.sb3 import make_vec_env
from playbench.levels import corpus
from support import level_of

MARIO, TOPTRUMPS = "playbench/Mario-v0", "playbench/TopTrumps-v0"
SHORT = level_of("M---g---F", "XXXXXXXXX")


@pytest.mark.parametrize(
    ("name", "options"), [(MARIO, {"level": [SHORT, corpus.load()[0]], "max_episode_steps": 30}), (TOPTRUMPS, {})]
)
def test_it_matches_sb3s_own_batch(name, options):
    ours, theirs = (
        make_vec_env(name, 3, seed=4, **options),
        VecMonitor(DummyVecEnv([lambda: gym.make(name, **options)] * 3)),
    )
    theirs.seed(4)
    if name == MARIO:
        for envs in (ours, theirs):
            envs.set_options([{}, {"level": SHORT}, {}])
    assert data_equivalence(ours.reset(), dict(theirs.reset()) if name == MARIO else theirs.reset())
    cut_short = set()
    for actions in np.random.default_rng(0).choice([10, 26] if name == MARIO else [0, 1], (100, 3)):
        mine, reference = ours.step(actions), theirs.step(actions)
        assert data_equivalence(mine[0], dict(reference[0]) if name == MARIO else reference[0])
        assert data_equivalence(mine[1:3], reference[1:3])
        for info, expected, ended in zip(mine[3], reference[3], mine[2], strict=True):
            if ended:
                assert info.pop("is_success", None) == expected.get("won")
                cut_short.add(info["TimeLimit.truncated"])
                del info["episode"]["t"], expected["episode"]["t"]
            else:
                del expected["TimeLimit.truncated"]
            assert data_equivalence(info, expected)
    assert cut_short == {False, name == MARIO}


@pytest.mark.parametrize(
    ("learner", "policy", "make"),
    [
        (PPO, "MultiInputPolicy", lambda: VecNormalize(make_vec_env(MARIO, 4, level=SHORT, timer=1))),
        (PPO, "CnnPolicy", lambda: VecFrameStack(make_vec_env(MARIO, 2, observation="pixels", timer=0.3), 2)),
        (MaskablePPO, "MlpPolicy", lambda: make_vec_env(TOPTRUMPS, 4)),
    ],
)
def test_sb3_learns_and_logs_episodes(learner, policy, make):
    model = learner(policy, make(), n_steps=40, batch_size=40, n_epochs=1, seed=0).learn(1)
    assert model.ep_info_buffer
    assert np.isfinite(evaluate_policy(model, model.get_env(), n_eval_episodes=4)[0])


def test_it_renders_all_games_in_one_picture():
    envs = make_vec_env(MARIO, 4, render_mode="rgb_array")
    envs.reset()
    assert envs.render().shape == (512, 512, 3)
