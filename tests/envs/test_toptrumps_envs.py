import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from hypothesis import given, settings
from hypothesis import strategies as st
from pettingzoo.test import api_test, render_test, seed_test

import playbench
from playbench.agents import play_deck
from playbench.envs.toptrumps import Rules
from playbench.errors import InputError
from playbench.levels import Deck
from support import decks_and_rules

ID = "playbench/TopTrumps-v0"
RULES = [Rules(), Rules(4, keep_cards=True, pot=True)]


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setitem(playbench.envs.toptrumps.hosting.METADATA, "render_fps", 1000)


def p4(observation, width=6):
    return observation[..., width : 2 * width].argmax(axis=-1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rules", RULES)
def test_pettingzoos_own_tests(rules):
    def make(**settings):
        return playbench.envs.toptrumps.env(rules=rules, **settings)

    api_test(make(), num_cycles=100)
    seed_test(make)
    render_test(make)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rules", RULES)
def test_gymnasiums_checker(rules):
    check_env(gym.make(ID, rules=rules, opponents="p4").unwrapped)


@pytest.mark.parametrize("rules", RULES)
def test_all_three_interfaces_play_the_same_games(rules):
    match = play_deck(Deck.example(), ["p4"] * rules.players, rules, episodes=60, seed=7)
    best = match.scores == match.scores.max(axis=1, keepdims=True)
    expected = np.where(best, best.sum(axis=1, keepdims=True) == 1, -1)

    single, table = gym.make(ID, rules=rules, opponents="p4"), playbench.envs.toptrumps.env(rules=rules)
    for number, rewards in enumerate(expected.tolist()):
        observation, _ = single.reset(seed=None if number else 7)
        total, terminated = 0, False
        while not terminated:
            observation, reward, terminated, _, _ = single.step(p4(observation))
            total += reward
        table.reset(seed=None if number else 7)
        totals = dict.fromkeys(table.possible_agents, 0)
        for agent in table.agent_iter():
            observation, reward, terminated, _, _ = table.last()
            totals[agent] += reward
            table.step(None if terminated else p4(observation))
        assert (total, list(totals.values())) == (rewards[0], rewards)


@settings(max_examples=18)
@given(decks_and_rules(), st.sampled_from(AutoresetMode), st.sampled_from(["p0", "p4", "random", "lookahead"]))
def test_the_batch_steps_as_single_environments_do(deck_and_rules, mode, opponents):
    options = dict(zip(("deck", "rules"), deck_and_rules, strict=True), opponents=opponents)
    ours = gym.make_vec(ID, num_envs=4, autoreset_mode=mode, **options)
    theirs = SyncVectorEnv([lambda: gym.make(ID, **options)] * 4, autoreset_mode=mode)
    assert not isinstance(ours, SyncVectorEnv) and ours.observation_space == theirs.observation_space
    assert np.array_equal(ours.reset(seed=3)[0], theirs.reset(seed=3)[0])
    ours.action_space.seed(0)
    for number in range(25):
        actions = ours.action_space.sample()
        (*steps, info), (*expected, expected_info) = ours.step(actions), theirs.step(actions)
        assert all(np.array_equal(a, b) and a.dtype == b.dtype for a, b in zip(steps, expected, strict=True))
        assert steps[0] in ours.observation_space and info.keys() == expected_info.keys()
        assert all(map(np.array_equal, info.get("final_obs", []), expected_info.get("final_obs", [])))
        mask = steps[2] if mode == AutoresetMode.DISABLED else np.arange(4) == number - 10
        if mask.any():
            assert np.array_equal(*(env.reset(options={"reset_mask": mask})[0] for env in (ours, theirs)))


def test_a_batch_spread_over_threads_plays_as_a_small_one():
    large, small = gym.make_vec(ID, num_envs=10_000), gym.make_vec(ID, num_envs=10)
    many, few = large.reset(seed=0)[0], small.reset(seed=9_990)[0]
    for _ in range(30):
        many, few = large.step(p4(many))[0], small.step(p4(few))[0]
        assert np.array_equal(many[-10:], few)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_continues_mid_episode(clone):
    env, table = gym.make(ID, opponents="random"), playbench.envs.toptrumps.env().unwrapped
    env.reset(seed=1)
    table.reset(seed=1)
    env_twin, table_twin = clone(env), clone(table)
    assert np.array_equal(env.step(1)[0], env_twin.step(1)[0])
    for each in (table, table_twin):
        each.step(1)
    assert np.array_equal(table.observe("player_0"), table_twin.observe("player_0"))


def test_text_shows_no_hidden_card():
    table = playbench.envs.toptrumps.env(render_mode="ansi")
    table.reset(seed=0)
    game = table.unwrapped.game
    assert [card for card, name in enumerate(game.deck.names) if name in table.render()] == [game.card(game.chooser)]


def test_mistakes_never_reach_a_kernel():
    single, batch = gym.make(ID).unwrapped, gym.make_vec(ID, num_envs=2)
    for env, action in ((single, 0), (batch, [0, 0])):
        with pytest.raises(gym.error.ResetNeeded):
            env.step(action)
        env.reset()
    for env, action in ((single, 6), (single, 0.5), (batch, [0, -1]), (batch, [6, 0]), (batch, [0]), (batch, [0.0, 1])):
        with pytest.raises(InputError, match="action"):
            env.step(action)
    with pytest.raises(gym.error.ResetNeeded):
        gym.make(ID, render_mode="ansi").render()
    table = playbench.envs.toptrumps.env()
    for call in (lambda: table.step(0), lambda: table.observe("player_0"), lambda: next(table.agent_iter())):
        with pytest.raises(AssertionError, match="reset"):
            call()
    table.reset()
    with pytest.raises(InputError, match="must call step"):
        list(table.agent_iter())
    with pytest.raises(InputError, match="use PettingZoo"):
        gym.make(ID, opponents=[p4])
    with pytest.raises(InputError, match="2 opponents"):
        gym.make(ID, rules=Rules(3), opponents=["p0"])
