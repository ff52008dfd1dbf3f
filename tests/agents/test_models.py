"""Stable-Baselines3 models are held to their own `predict`, behind the wrappers that they learnt with."""

import base64
import json
import pickle
import zipfile

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.torch_layers import CombinedExtractor
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

from playbench.agents import Policy, evaluate, play_deck
from playbench.agents.policies.finding import find_agent
from playbench.envs.sb3 import Planes, make_vec_env
from playbench.errors import InputError, ObjectiveError
from playbench.levels import Deck, Generator
from playbench.levels.generated import GeneratedLevels

LEVELS = GeneratedLevels(Generator.builtin()).take(3)


class Ends(gym.Wrapper):
    def step(self, action):
        step = super().step(action)
        step[-1]["result"] = self.unwrapped.game.result()
        return step


def envs_of(*wrappers, flat=False, **settings):
    env = Ends(gym.make("playbench/Mario-v0", **{"timer": 3, "actions": "right", "frame_skip": 4} | settings))
    envs = DummyVecEnv([lambda: gym.wrappers.FlattenObservation(env) if flat else env])
    for wrap in wrappers:
        envs = wrap(envs)
    return envs


def stack(envs):
    return VecFrameStack(envs, 3)


def lively(model):
    """Without biases, what a new network chooses depends on what it sees."""
    for name, weight in model.policy.named_parameters():
        weight.data *= 0 if "bias" in name else 3
    return model


def by_hand(model):
    envs, ends = model.get_env(), []
    for level in LEVELS:
        envs.set_options({"level": level})
        observation, state, over = envs.reset(), None, [False]
        while not over[0]:
            action, state = model.predict(observation, state, deterministic=True)
            observation, _, over, infos = envs.step(action)
        ends.append(infos[0]["result"])
    return ends


def played(agent):
    evaluation = evaluate(LEVELS, agent, timer=3, batch_size=2)
    return [evaluation.result(level) for level in range(len(LEVELS))]


RELU = {"policy_kwargs": {"activation_fn": torch.nn.ReLU, "net_arch": [16]}}
PLAIN_START = {"policy_kwargs": {"ortho_init": False}}  # to make its weights orthogonal takes seconds


def planes(**settings):
    return {"policy_kwargs": {"features_extractor_class": Planes, "features_extractor_kwargs": settings}}


@pytest.mark.parametrize(
    ("algorithm", "kind", "envs", "settings"),
    [
        (PPO, "MultiInputPolicy", lambda: envs_of(observation="scene", detail=2, view="screen"), RELU),
        (PPO, "MultiInputPolicy", lambda: envs_of(stack, actions=[2, 18, 26]), {}),
        (PPO, "MultiInputPolicy", lambda: envs_of(stack), planes(width=8, kinds=[[17], [2, 8]], rows=(7, 12))),
        (DQN, "MultiInputPolicy", envs_of, {"buffer_size": 10} | planes()),
        (PPO, "MlpPolicy", lambda: envs_of(flat=True), {}),
        (PPO, "CnnPolicy", lambda: envs_of(stack, observation="pixels"), {"n_steps": 64} | PLAIN_START),
        (DQN, "MultiInputPolicy", envs_of, {"buffer_size": 10}),
        (RecurrentPPO, "MultiInputLstmPolicy", envs_of, {"policy_kwargs": {"lstm_hidden_size": 16}}),
        (MaskablePPO, "MultiInputPolicy", envs_of, {}),
    ],
)
def test_a_model_plays_as_it_predicts_whether_live_loaded_or_a_file(algorithm, kind, envs, settings, tmp_path):
    model = lively(algorithm(kind, envs(), seed=1, **settings))
    model.save(file := tmp_path / "model.zip")
    loaded, chance = algorithm.load(file), torch.get_rng_state()
    assert by_hand(model) == played(model) == played(loaded) == played(file)
    assert torch.equal(chance, torch.get_rng_state())


@pytest.mark.parametrize(
    "wrappers",
    [
        [VecNormalize],
        [lambda envs: VecNormalize(envs, norm_obs_keys=["player"])],
        [VecNormalize, stack],
        [stack, VecNormalize],
    ],
)
def test_normalisation_is_followed_or_asked_for(wrappers, tmp_path):
    model = lively(PPO("MultiInputPolicy", envs_of(*wrappers), n_steps=64, n_epochs=1, seed=1).learn(64))
    normalizer = model.get_vec_normalize_env()
    normalizer.training = False
    model.save(file := tmp_path / "model.zip")
    assert by_hand(model) == played(model) == played(Policy(PPO.load(file), normalize=normalizer))
    assert played(Policy(model, normalize=False)) != played(model)
    with pytest.raises(InputError, match="normalize=VecNormalize"):
        played(PPO.load(file))
    with pytest.raises(InputError, match=r"PPO.load.*normalize=VecNormalize"):
        played(file)


def test_normalised_rewards_can_be_stated_to_be_all(tmp_path):
    model = PPO("MultiInputPolicy", VecNormalize(envs_of(), norm_obs=False), n_steps=64, n_epochs=1, seed=1).learn(64)
    model.save(file := tmp_path / "model.zip")
    assert played(model) == played(Policy(PPO.load(file), normalize=False)) == played(f"{file}:normalize=false")


def test_an_off_policy_model_is_judged_by_its_last_observations(tmp_path):
    raw, normalised = tmp_path / "raw.zip", tmp_path / "normalised.zip"
    for file, envs in (raw, envs_of()), (normalised, envs_of(VecNormalize)):
        DQN("MultiInputPolicy", envs, buffer_size=100, seed=1).learn(64).save(file)
    assert played(DQN.load(raw)) == played(raw)
    for agent in normalised, DQN.load(normalised):
        with pytest.raises(InputError, match="VecNormalize"):
            played(agent)


def test_what_a_model_does_not_tell_must_be_stated(tmp_path):
    envs = envs_of(detail=2)
    envs.action_space = gym.spaces.Discrete(5)
    model = lively(PPO("MultiInputPolicy", envs, seed=1))
    model.save(file := tmp_path / "model.zip")
    assert by_hand(model) == played(f"{file}:actions=right,frame_skip=4")
    for agent, message in [
        (model, "actions='right', frame_skip=1"),
        (f"{file}:actions=all,frame_skip=4", "has 5 actions, but the game has 32"),
        (f"{file}:actions=right,frame_skip=4,detail=1", "takes grid .16, 16. from 0 to 100"),
        (f"{file}:frameskip=4", "did you mean 'frame_skip'"),
        (f"{file}:frame_skip=x", "cannot read"),
        (PPO("MlpPolicy", envs_of(stack, flat=True)), "frame_stack=3"),
        (PPO("MultiInputPolicy", gym.wrappers.FrameStackObservation(envs_of().envs[0], 3)), "FrameStackObservation"),
    ]:
        with pytest.raises(InputError, match=message):
            played(agent)


def test_a_model_in_another_environment_is_not_played_with_its_old_settings_in_silence(tmp_path):
    lively(PPO("MultiInputPolicy", envs_of(), seed=1)).save(file := tmp_path / "model.zip")
    assert played(PPO.load(file, envs_of(actions=[0, 2, 18, 10, 26]))) == played(file)
    moved = PPO.load(file, envs := envs_of(frame_skip=1))
    with pytest.raises(InputError, match=r"made with frame_skip=4, but was later given .* frame_skip=1"):
        played(moved)
    moved.save(tuned := tmp_path / "tuned.zip")
    for agent in tuned, PPO.load(tuned):
        with pytest.raises(InputError, match=r"made with frame_skip=4, .* or MODEL.zip:frame_skip=1"):
            played(agent)
    PPO.load(file, envs, custom_objects={"action_space": envs.action_space}).save(anew := tmp_path / "anew.zip")
    assert by_hand(moved) == played(f"{tuned}:frame_skip=1") == played(anew) != played(file)
    (turned := PPO.load(file, envs_of())).set_env(envs_of(actions=[0, 1, 17, 9, 25]))
    with pytest.raises(InputError, match=r"Policy\(model, actions=\[0, 1, 17, 9, 25\]\)$"):
        played(turned)


def test_a_model_knows_its_frame_skip_in_the_small_games_too(tmp_path):
    PPO("MlpPolicy", gym.make("playbench/Motif-v0", frame_skip=2)).save(file := tmp_path / "model.zip")
    assert [find_agent(f"{file}{stated}", []).frame_skip for stated in ("", ":frame_skip=3")] == [2, 3]


def test_planes_show_each_kind_in_its_place_in_each_frame():
    extractor = Planes(envs_of(stack).observation_space, kinds=[[17, 22], [2]], columns=(7, 10), rows=(8, 10))
    extractor.layer = torch.nn.Identity()
    frames = np.random.default_rng(1).choice([0, 2, 17, 22], (3, 16, 16))
    features = extractor({"grid": torch.tensor(np.hstack(frames))[None], "player": torch.zeros(1, 45)})
    near = frames[:, 7:10, 8:10].transpose(1, 0, 2)
    assert features[0, :-45].tolist() == np.stack([near >= 17, near == 2], axis=-1).ravel().tolist()
    for options in {"detail": 0}, {"detail": 2}, {"observation": "pixels"}:
        with pytest.raises(InputError, match="at detail 1"):
            Planes(make_vec_env("playbench/Mario-v0", env_kwargs=options).observation_space)


def test_torchs_own_layers_get_flat_observations_and_errors_name_the_users_line():
    class Own(torch.nn.Module):
        def forward(self, observations):
            return observations.get("player")

    nested, layer = torch.nn.Sequential(torch.nn.Sequential(Own()), torch.nn.Linear(15, 32)), torch.nn.Linear(271, 32)
    assert played(nested) == played(Policy(nested, flatten=False))
    assert played(layer) == played(Policy(layer, flatten=True))
    with pytest.raises(ObjectiveError, match=r"\(test_models.py, line \d+\)"):
        played(Policy(Own(), flatten=True))


def test_masks_forbid_actions():
    model = MaskablePPO("MlpPolicy", gym.make("playbench/TopTrumps-v0"))
    policy = Policy(model, deterministic=False, masks=lambda batch: np.tile(np.arange(6) > 3, (len(batch), 1)))
    shares = play_deck(Deck.example(), [policy, "p0"], episodes=50, detailed=True).category_shares[0]
    assert (shares > 0).tolist() == [False] * 4 + [True] * 2


def test_a_recurrent_model_takes_a_seat_at_the_card_table(tmp_path):
    env = gym.make("playbench/TopTrumps-v0")
    model = lively(RecurrentPPO("MlpLstmPolicy", env, seed=1, policy_kwargs={"lstm_hidden_size": 16}))
    model.save(file := tmp_path / "cards.zip")
    scores = []
    for game in range(12):
        (observation, _), state, over = env.reset(seed=None if game else 5), None, False
        while not over:
            action, state = model.predict(observation, state, deterministic=True)
            observation, _, over, _, _ = env.step(action)
        scores.append(round(observation[12] * (len(Deck.example()) // 2)))
    assert play_deck(Deck.example(), [file, "p0"], episodes=12, seed=5).scores[:, 0].tolist() == scores
    with pytest.raises(InputError, match="has 6 actions"):
        play_deck(Deck(np.eye(4)), [file, "p0"])


@pytest.mark.parametrize("settings", [{"net_arch": [10**6, 10**6]}, {"net_arch": [1] * 10**5}, {"net_arch": [-1]}, 7])
def test_a_file_with_damaged_sizes_is_refused_before_they_take_memory(settings, tmp_path):
    PPO("MultiInputPolicy", envs_of(), policy_kwargs={"net_arch": [1]}).save(tmp_path / "model.zip")
    with zipfile.ZipFile(tmp_path / "model.zip") as whole, zipfile.ZipFile(tmp_path / "damaged.zip", "w") as damaged:
        damaged.writestr("data", json.dumps(json.loads(whole.read("data")) | {"policy_kwargs": settings}))
        damaged.writestr("policy.pth", whole.read("policy.pth"))
    with pytest.raises(InputError, match="is not a Stable-Baselines3 model"):
        played(tmp_path / "damaged.zip")


@pytest.mark.parametrize("name", ["~nobody9/a.py:f", "a\0.zip", "a.zip\n", "\ud800.py:f", ":", ""])
def test_odd_names_are_refused(name):
    with pytest.raises(InputError):
        find_agent(name, ["astar"])


class Marker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_file_is_never_unpickled(tmp_path):
    PPO("MultiInputPolicy", envs_of()).save(tmp_path / "model.zip")
    with zipfile.ZipFile(tmp_path / "model.zip") as archive:
        data, weights = json.loads(archive.read("data")), archive.read("policy.pth")
    payload = pickle.dumps(Marker(tmp_path / "unpickled"), protocol=2)
    for value in data.values():
        if isinstance(value, dict) and ":serialized:" in value:
            value[":serialized:"] = base64.b64encode(payload).decode()
    for name, content in {"data.zip": weights, "weights.zip": payload}.items():
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.writestr("data", json.dumps(data))
            archive.writestr("policy.pth", content)
    assert played(tmp_path / "data.zip") == played(tmp_path / "model.zip")
    with pytest.raises(InputError, match="is not a Stable-Baselines3 model"):
        played(tmp_path / "weights.zip")
    assert not (tmp_path / "unpickled").exists()

    class Own(CombinedExtractor):
        pass

    PPO("MultiInputPolicy", envs_of(), policy_kwargs={"features_extractor_class": Own}).save(tmp_path / "own.zip")
    with pytest.raises(InputError, match=r"its own features_extractor_class.*mine.py:policy"):
        played(tmp_path / "own.zip")
