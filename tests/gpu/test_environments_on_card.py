"""The batch environments on a GPU against the CPU's, with no tolerance."""

import itertools

import gymnasium as gym
import numpy as np
import pytest
import torch

from on_card import MODES, play_both
from playbench.devices import find_device
from playbench.envs.mario.arena import Arena
from playbench.envs.mario.episodes import RESTART, WAIT
from playbench.envs.mario.interface import Interface
from playbench.envs.toptrumps import Rules
from playbench.errors import InputError, LimitError
from playbench.levels import Deck, Generator, Level
from support import SHARED, episodes, level_of, needs_shared, rough_level


def check_traces(recorded, device):
    def rules(episode):
        return episode["mode"], episode["timer"]

    for (mode, timer), group in itertools.groupby(sorted(recorded, key=rules), rules):
        group = list(group)
        levels = [Level.parse(episode["level"], unknown_as_empty=True) for episode in group]
        ours, theirs = (Arena(len(group), Interface(), mode, timer, device=find_device(it)) for it in ("cpu", device))
        for arena in (ours, theirs):
            arena.assign(arena.everyone, levels, arena.everyone)
        routes = [[RESTART, *episode["actions"][: len(episode["ticks"]) - 1]] for episode in group]
        for tick, commands in enumerate(itertools.zip_longest(*routes, fillvalue=WAIT)):
            for arena in (ours, theirs):
                arena.play(arena.everyone, np.array(commands))
            assert np.array_equal(theirs.device.get(theirs.rows), ours.rows), (mode, timer, tick)
        ends = theirs.device.get(theirs.headers["player"]["x"])
        assert ends.tolist() == [np.float32(episode["ticks"][-1][0]) for episode in group]


def test_every_synthetic_trace(gpu):
    check_traces(episodes(), gpu)


@needs_shared
def test_every_trace_on_the_frameworks_levels(gpu):
    check_traces(episodes(SHARED / "mario/traces/corpus.jsonl.gz"), gpu)


@pytest.mark.parametrize("mode", range(3))
def test_random_play_in_mario(gpu, mode):
    rng = np.random.default_rng(mode)
    options = {
        "level": [rough_level(rng) for _ in range(100)],
        "observation": ["merged", "scene", "sprites"][mode],
        "view": ["player", "screen"][mode % 2],
    }
    choose = [*range(32), *[2, 10, 18, 26] * 10]
    settings = {"mode": mode, "detail": mode, "frame_skip": 1 + mode, "autoreset_mode": MODES[mode], "timer": 4}
    assert (
        play_both("Mario", gpu, 150, 150, choose, max_episode_steps=90, render_mode="ansi", **options, **settings) > 150
    )


def test_pixels(gpu):
    assert play_both("Mario", gpu, 5, 30, [10, 26], observation="pixels", frame_skip=8)


@pytest.mark.parametrize("mode", MODES[:2])
def test_levels_that_are_generated_at_each_reset(gpu, mode):
    assert play_both("Mario", gpu, 3, 14, level=Generator.builtin(), autoreset_mode=mode, max_episode_steps=3) >= 9


def test_denormal_speeds_are_kept(gpu):
    envs = gym.make_vec("playbench/Mario-v0", 1, level=level_of("M---F", "XXXXX"), frame_skip=50, timer=0, device=gpu)
    envs.reset()
    envs.step([16])
    speeds = [(envs.step([0]), envs.unwrapped.game(0).ya)[1] for _ in range(14)]
    assert any(0 < speed < np.finfo(np.float32).tiny for speed in speeds)


def test_too_many_sprites_are_reported(gpu):
    crowd = level_of("M" + "g" * 269, *["g" * 270] * 16, "X" * 270)
    with pytest.raises(LimitError, match="sprites"):
        gym.make_vec("playbench/Mario-v0", 1, level=crowd, camera_width=4096, device=gpu).reset()


@pytest.mark.parametrize(
    ("mode", "rules", "opponents"),
    [
        ("NextStep", Rules(), "p4"),
        ("SameStep", Rules(3, True, True, 12), ["random", "p0"]),
        ("Disabled", Rules(2, pot=True), "lookahead"),
    ],
)
def test_random_play_in_toptrumps(gpu, mode, rules, opponents):
    deck = Deck(np.random.default_rng(0).integers(0, 9, (70 if rules.keep_cards else 14, 4)))
    options = {"deck": deck, "rules": rules, "opponents": opponents, "autoreset_mode": mode, "render_mode": "ansi"}
    assert play_both("TopTrumps", gpu, 70, 20, **options) > 70


@pytest.mark.parametrize("actions", [[0, 32], [-1, 0], [0.0, 1.0], [0, 1, 2], [True, False]])
def test_bad_actions_change_nothing(gpu, actions):
    envs = gym.make_vec("playbench/Mario-v0", 2, device=gpu)
    envs.reset()
    with pytest.raises(InputError, match="action"):
        envs.step(torch.tensor(actions, device=gpu))
    assert envs.unwrapped.game(0).tick == 1


def test_actions_of_a_type_that_numpy_lacks(gpu):
    envs = gym.make_vec("playbench/Cards-v0", 2, device=gpu)
    envs.reset()
    with pytest.raises(InputError, match="integers"):
        envs.step(torch.zeros(2, dtype=torch.bfloat16, device=gpu))


@pytest.mark.parametrize("name", ["Mario", "TopTrumps", "Cards", "Motif", "PTSP", "Rectangle"])
def test_a_batch_outlives_inference_mode(gpu, name):
    with torch.inference_mode():
        envs = gym.make_vec(f"playbench/{name}-v0", 2, device=gpu)
        envs.reset()
        envs.step([0, 0])
    envs.step([0, 0])
    envs.reset()


@pytest.mark.parametrize("name", ["Mario", "TopTrumps"])
@pytest.mark.parametrize("mode", MODES[:2])
def test_steps_and_resets_stay_on_the_card_and_on_torchs_stream(pretended, name, mode):
    short = {"max_episode_steps": 3} if name == "Mario" else {}
    envs = gym.make_vec(f"playbench/{name}-v0", 100, device="cuda", autoreset_mode=mode, **short)
    envs.reset(seed=0)
    actions, card, ended = torch.ones(100, dtype=torch.int32, device="cuda"), pretended.torch, 0
    card.uploads = card.downloads = 0
    pretended.driver.launches.clear()
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        for _ in range(10):
            _, _, terminated, truncated, _ = envs.step(actions)
            ended = ended + (terminated | truncated).sum()
    assert (card.uploads, card.downloads) == (0, 10 * 8)  # the lowest and the highest action
    assert set(pretended.driver.launches) == {stream.cuda_stream}
    assert ended > 10
