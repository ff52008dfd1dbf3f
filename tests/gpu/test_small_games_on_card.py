"""The batches of Cards, Motif, PTSP and Rectangle on a GPU against the CPU's, with no tolerance."""

import gymnasium as gym
import numpy as np
import pytest
import torch

from on_card import MODES, assert_same, play_both

# Frames a step, so that episodes end soon.
SKIPS = {"Cards": 1, "Motif": 1, "PTSP": 50, "Rectangle": 100}


@pytest.mark.parametrize("name", SKIPS)
@pytest.mark.parametrize("mode", MODES)
def test_random_play(gpu, name, mode):
    assert play_both(name, gpu, 70, 70, frame_skip=SKIPS[name], autoreset_mode=mode, render_mode="ansi") >= 70


@pytest.mark.parametrize("level", range(1, 9))
def test_every_level_of_rectangle(gpu, level):
    play_both("Rectangle", gpu, 70, 40, level=level, frame_skip=25)


@pytest.mark.parametrize("name", ["caves", "maze", "pillars"])
def test_other_maps_of_ptsp(gpu, name):
    play_both("PTSP", gpu, 70, 100, [0, 3, 3, 4, 5], map=name, frame_skip=10)


@pytest.mark.parametrize("name", SKIPS)
def test_some_games_are_reset_in_the_midst_of_play(gpu, name):
    ours, theirs = (gym.make_vec(f"playbench/{name}-v0", 3, device=it) for it in ("cpu", gpu))
    assert_same(theirs.reset(seed=1), ours.reset(seed=1))
    for step in range(12):
        assert_same(theirs.step([0, 1, 2]), ours.step([0, 1, 2]))
        again = {"seed": [None, step, None], "options": {"reset_mask": np.arange(3) == step % 4}}
        assert_same(theirs.reset(**again), ours.reset(**again))


@pytest.mark.parametrize("name", SKIPS)
@pytest.mark.parametrize("mode", MODES[:2])
def test_steps_and_resets_stay_on_the_card_and_leave_the_actions_alone(pretended, name, mode):
    envs = gym.make_vec(f"playbench/{name}-v0", 5, device="cuda", autoreset_mode=mode, frame_skip=100)
    envs.reset(seed=0)
    actions, card, ended = torch.ones(5, dtype=torch.int64, device="cuda"), pretended.torch, 0
    card.uploads = card.downloads = 0
    for _ in range(70):
        ended = ended + envs.step(actions)[2].sum()
    assert (card.uploads, card.downloads) == (0, 70 * 16)  # the lowest and the highest action
    assert ended >= 5 and actions.tolist() == [1] * 5
