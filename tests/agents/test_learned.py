"""The agent "ppo", and the script that trains it."""

import dataclasses
import json
import runpy

import gymnasium as gym
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from playbench.agents import rollout
from playbench.agents.mario import features, learned
from playbench.agents.playing import play
from playbench.envs.mario.codes import Status
from playbench.levels import Generator
from playbench.levels.generated import GeneratedLevels
from playbench.suites import measure
from support import ROOT, level_of, levels, replayed


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(ROOT / "tools/train_ppo.py"))


def unseen(count, segments):
    return GeneratedLevels(Generator.builtin(), segments, "test").take(count, seed=5)


def wins(symbols, agent, mode=0):
    return play(symbols, agent, mode=mode).headers["status"] == Status.WIN


@pytest.mark.parametrize(("segments", "mode"), [(1, 0), (1, 1), (1, 2), (3, 0), (5, 0)])
def test_it_wins_most_unseen_levels_and_far_more_than_scared(segments, mode):
    symbols = np.array([level.symbols for level in unseen(150, segments)])
    beatable = symbols[wins(symbols, "astar", mode)]
    assert len(beatable) > 75
    ours, scared = wins(beatable, "ppo", mode).mean(), wins(beatable, "scared", mode).mean()
    assert ours >= 0.8 and ours > scared + 0.15


@pytest.mark.parametrize("mode", [0, 1, 2])
def test_the_kernel_chooses_as_torch_does_in_the_environment(script, mode):
    model = script["new_model"]().requires_grad_(False)
    for linear, layer in zip(model[::2], learned.shipped(), strict=True):
        linear.weight.data, linear.bias.data = torch.tensor(layer[:-1].T), torch.tensor(layer[-1])
    inputs, compared = np.empty((1, features.FEATURES), np.float32), 0
    for level in unseen(8, 2):
        env = gym.make("playbench/Mario-v0", level=level, mode=mode, actions="simple", frame_skip=2)
        (seen, info), furthest, waited = env.reset(seed=0), -1, 0
        for buttons in rollout(level, "ppo", mode=mode).actions[::2]:
            furthest, waited = max(furthest, info["completion"]), 0 if info["completion"] > furthest else waited + 2
            features.extract_many(seen["grid"].reshape(1, -1), seen["player"][np.newaxis], inputs)
            scores, action = model(torch.from_numpy(inputs))[0], learned.BUTTONS.tolist().index(buttons)
            if waited <= learned.PATIENCE:
                assert scores[action] >= scores.max() - 1e-4
                compared += 1
            seen, *_, info = env.step(action)
    assert compared > 300


@given(levels(), st.integers(0, 2))
def test_its_actions_replay_on_any_level(level, mode):
    run = rollout(level, "ppo", mode=mode, timer=4)
    assert replayed(level, run.actions, mode=mode, timer=4).result() == run.result
    assert run.result.status != Status.RUNNING


def test_it_minds_neither_the_clock_nor_the_batch():
    chosen = unseen(40, 2)
    together = play(np.array([level.symbols for level in chosen]), "ppo")
    for level, actions, steps in zip(chosen, together.actions, together.steps, strict=True):
        assert rollout(level, "ppo", timer=0).actions[:steps] == actions[:steps].tolist()


def test_it_keeps_trying_at_a_wall_and_gives_up_an_endless_game():
    wall = level_of(*["-------X---"] * 12, "-M-----X--F", "X" * 11)
    run = rollout(wall, "ppo", timer=0)
    assert run.result.status == Status.RUNNING and len(set(run.actions[-400:])) >= 4


def test_its_playthrough_is_measured():
    level = unseen(1, 2)[0]
    assert measure(level, "ppo.jumps") == rollout(level, "ppo").result.jumps


def test_the_shipped_weights_are_small_and_come_from_the_scripts_defaults(script):
    with np.load(learned.WEIGHTS) as arrays:
        origin = json.loads(arrays["header"].tobytes())["origin"]
    assert origin.items() >= dataclasses.asdict(script["Settings"]()).items()
    assert origin["rounds_done"] == origin["rounds"] and learned.WEIGHTS.stat().st_size < 150_000


def test_training_learns_to_go_right_and_resumes_exactly(script, tmp_path):
    pytest.importorskip("torch", minversion="2.9", reason="the script uses Muon")
    settings = script["Settings"](rounds=2, segments=160, updates=3, games=128, steps=16)
    assert len(list(script["train"](settings, tmp_path / "whole"))) == 2
    next(script["train"](settings, tmp_path / "broken"))
    assert len(list(script["train"](settings, tmp_path / "broken"))) == 1
    with np.load(tmp_path / "whole/ppo.npz") as whole, np.load(tmp_path / "broken/ppo.npz") as broken:
        assert all(np.array_equal(whole[name], broken[name]) for name in whole)
        network = learned.Network(*(whole[name].astype(np.float32) for name in learned.Network._fields))
    batch = script["start_games"](level_of("M" + "-" * 20 + "F", "X" * 22).symbols[np.newaxis])
    learned.play_learned(batch, np.empty((1, 100), np.uint8), 100, network)
    assert batch.headers["status"][0] == Status.WIN
    with pytest.raises(SystemExit, match="other settings"):
        next(script["train"](dataclasses.replace(settings, seed=2), tmp_path / "whole"))
    assert len(list(script["train"](dataclasses.replace(settings, rounds=3), tmp_path / "whole"))) == 1
