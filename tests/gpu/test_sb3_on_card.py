"""The adapter for Stable-Baselines3, over a batch that answers with tensors on a pretended card."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector.utils import concatenate, create_empty_array
from stable_baselines3 import PPO

from playbench.envs.sb3 import Adapter, Planes
from pretend_torch import pretend_cuda
from support import level_of

MARIO = {"id": "playbench/Mario-v0", "level": level_of("M---g---F", "XXXXXXXXX"), "max_episode_steps": 30}
TOPTRUMPS = {"id": "playbench/TopTrumps-v0"}


def batch(options):
    return gym.make_vec(**options, num_envs=3, autoreset_mode="SameStep")


def uploaded(values):
    if isinstance(values, dict):
        return {key: uploaded(part) for key, part in values.items()}
    return torch.tensor(values, device="cuda")


class OnCard(gym.vector.VectorWrapper):
    """The CPU's batch, with its answers in the form that a GPU's have."""

    def reset(self, **options):
        return tuple(map(uploaded, self.env.reset(**options)))

    def step(self, actions):
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        space, ended = self.single_observation_space, terminated | truncated
        rows = [info["final_obs"][game] if over else space.sample() for game, over in enumerate(ended)]
        info["final_obs"] = concatenate(space, rows, create_empty_array(space, len(rows)))
        info = {"final_info": {}, "_final_obs": ended, "_final_info": ended} | info
        return tuple(map(uploaded, (observations, rewards, terminated, truncated, info)))


@pytest.mark.parametrize("options", [MARIO, TOPTRUMPS])
def test_sb3_gets_what_it_gets_from_the_cpu(options):
    with pretend_cuda():
        ours, theirs, endings = Adapter(OnCard(batch(options))), Adapter(batch(options)), 0
        ours.seed(4)
        theirs.seed(4)
        assert data_equivalence(ours.reset(), theirs.reset())
        for actions in np.random.default_rng(0).choice([10, 26] if options is MARIO else [0, 1], (100, 3)):
            mine, reference = ours.step(actions), theirs.step(actions)
            assert data_equivalence((*mine, ours.reset_infos), (*reference, theirs.reset_infos))
            endings += mine[2].sum()
    assert endings > 3


def test_ppo_learns_on_the_card_and_its_file_opens_without_one(tmp_path):
    def learnt(envs, device):
        settings = {"n_steps": 40, "batch_size": 40, "policy_kwargs": {"features_extractor_class": Planes}}
        return PPO("MultiInputPolicy", Adapter(envs), n_epochs=1, seed=0, device=device, **settings).learn(1)

    with pretend_cuda():
        model = learnt(OnCard(batch(MARIO)), "cuda")
        assert model.policy.features_extractor.planes.is_cuda
        model.save(tmp_path / "model.zip")
    loaded = PPO.load(tmp_path / "model.zip", device="cpu")
    torch.testing.assert_close(loaded.policy.state_dict(), learnt(batch(MARIO), "cpu").policy.state_dict())
