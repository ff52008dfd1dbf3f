"""Policies are held to loops over the Gymnasium environments, written as a user would write them."""

import json
import multiprocessing
import random
import threading

import gymnasium as gym
import numpy as np
import pytest
import torch
from scipy import stats

from playbench.agents import Interval, Policy, evaluate, play_deck, rollout
from playbench.envs.mario import Status
from playbench.envs.toptrumps.seats import ONE_PICK
from playbench.errors import PlaybenchError
from playbench.levels import Deck, Generator
from playbench.levels.generated import GeneratedLevels
from support import level_of, replayed, run_python

UNSEEN = GeneratedLevels(Generator.builtin(), split="test")
FLAT = level_of("M" + "-" * 11, "X" * 12)
LEVELS = [*UNSEEN.take(9), FLAT, *GeneratedLevels(Generator.builtin(), segments=2).take(2)]
QUICK = {"actions": "right", "frame_skip": 3}


def by_hand(level, act, timer=4, **settings):
    env = gym.make("playbench/Mario-v0", level=level, timer=timer, **settings)
    (observation, _), state, over = env.reset(), None, False
    while not over:
        action, state = act(observation, state)
        observation, _, over, _, _ = env.step(action)
    return env.unwrapped.game.result()


def results(evaluation):
    return [[evaluation.result(i, j) for j in range(evaluation.episodes)] for i in range(len(evaluation.levels))]


def wary(observation):
    return 1 + int(observation["grid"][9:11].sum() + 7 * observation["player"][0]) % 4


def counting(observation, count):
    count = (5 if count is None else count) + wary(observation)
    return 1 + count // 5 % 4, count


def counting_batch(batch, state):
    counts = 5 if state is None else state["counts"]
    counts = counts + np.array([wary({"grid": g, "player": p}) for g, p in zip(*batch.values(), strict=True)])
    return 1 + counts // 5 % 4, {"counts": counts}


class Remembering(torch.nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.dropout, self.lstm = torch.nn.Dropout(), torch.nn.LSTM(15, 5, num_layers=2)

    def forward(self, observation, state):
        assert not torch.is_grad_enabled()
        out, state = self.lstm(self.dropout(9 * observation["player"])[None], state)
        return torch.distributions.Categorical(logits=20 * out[0]), state


@pytest.mark.parametrize(
    ("policy", "act"),
    [
        (Policy(wary, **QUICK), lambda observation, _: (wary(observation), None)),
        (Policy(counting, recurrent=True, **QUICK), counting),
        (Policy(counting_batch, recurrent=True, batched=True, **QUICK), counting),
    ],
)
def test_functions_play_as_in_the_environment(policy, act):
    expected = [[by_hand(level, act, **QUICK)] * 2 for level in LEVELS]
    assert results(evaluate(LEVELS, policy, 2, timer=4, batch_size=5)) == expected
    run = rollout(LEVELS[0], policy, timer=4)
    assert run.result == expected[0][0] == replayed(LEVELS[0], run.actions, timer=4).result()
    assert replayed(LEVELS[0], run.actions[:-1], timer=4).status == Status.RUNNING


def test_a_recurrent_module_plays_in_eval_mode_and_gets_its_modes_back():
    module = Remembering()
    module.lstm.eval()
    played = results(evaluate(LEVELS, Policy(module, recurrent=True, **QUICK), timer=4, batch_size=5))
    assert (module.training, module.dropout.training, module.lstm.training) == (True, True, False)

    @torch.no_grad()
    def act(observation, state):
        choice, state = module.eval()({"player": torch.tensor(observation["player"])[None]}, state)
        return choice.mode.item(), state

    assert played == [[by_hand(level, act, **QUICK)] for level in LEVELS]


def test_a_bare_sequential_gets_flat_observations():
    torch.manual_seed(1)
    layers = torch.nn.Sequential(torch.nn.Linear(271, 32))
    space = gym.make("playbench/Mario-v0").observation_space

    def act(observation, _):
        return layers(torch.tensor(gym.spaces.flatten(space, observation))).argmax().item(), None

    assert results(evaluate(LEVELS[:4], layers, timer=2)) == [[by_hand(level, act, 2)] for level in LEVELS[:4]]


def global_states():
    return random.getstate(), str(np.random.get_state()), torch.get_rng_state().tolist()  # noqa: NPY002


@pytest.mark.parametrize(
    "agent",
    [
        "random",
        Policy(Remembering(), recurrent=True, deterministic=False, **QUICK),
        Policy(lambda observation: random.randrange(5), **QUICK),
        Policy(lambda observation: 1 if observation["player"][13] < 0.3 else np.random.randint(5), **QUICK),  # noqa: NPY002
        Policy(lambda batch: torch.randint(5, (len(batch["grid"]),)), batched=True, **QUICK),
    ],
)
def test_chance_depends_on_the_seed_level_and_episode_alone(agent):
    before = global_states()
    first = results(evaluate(LEVELS[:4], agent, 3, seed=1, timer=3))
    assert global_states() == before
    assert results(evaluate(LEVELS[3:0:-1], agent, 2, seed=1, timer=3, batch_size=1)) == [r[:2] for r in first[:0:-1]]
    assert rollout(LEVELS[2], agent, seed=1, timer=3).result == first[2][0]
    assert any(row[0] != row[1] for row in first)
    assert results(evaluate(LEVELS[:4], agent, 3, seed=2, timer=3)) != first


def test_sampling_follows_the_probabilities():
    odds = np.array([0.5, 0.0, 0.3, 0.15, 0.05, 0.0])
    policy = Policy(lambda batch: torch.tensor(odds).log().expand(len(batch), 6) + 3, batched=True, deterministic=False)
    shares = play_deck(Deck.example(), [policy, "p0"], episodes=10_000, detailed=True).category_shares[0]
    assert shares == pytest.approx(odds, abs=0.006) and shares[1] == shares[5] == 0


def test_chance_at_the_card_table_is_by_game_and_counted_once():
    def late(observation):
        return random.randrange(6) if observation[-2] > 0.8 else 0

    many, few = (play_deck(Deck.example(), [late, "p0"], episodes=games, detailed=True) for games in (30, 10))
    assert np.array_equal(many.scores[:10], few.scores)
    assert many._tally.picks.sum() / ONE_PICK == 30 * many.rounds.mean


@pytest.mark.parametrize("agent", ["astar", "scared"])
def test_built_in_agents_play_as_in_rollout_and_repeats_add_nothing(agent):
    once, often = evaluate(LEVELS, agent, mode=1), evaluate(LEVELS * 2, agent, 5, mode=1)
    assert results(once) == [[rollout(level, agent, mode=1).result] for level in LEVELS]
    assert all(once[name] == pytest.approx(often[name]) for name in once)


def test_intervals_are_wilsons_for_independent_trials():
    for evaluation in evaluate(UNSEEN, "scared", count=20), evaluate(LEVELS[0], "random", 20):
        for name in ("won", "timed_out"):
            expected = stats.binomtest(int(evaluation.figures[name].sum()), 20).proportion_ci(method="wilson")
            assert evaluation[name][2:] == pytest.approx(tuple(expected))
    alone = evaluate(FLAT, wary, 50)
    assert alone["won"] == evaluate(FLAT, wary)["won"]
    assert (
        json.loads(json.dumps(alone.summary(playthroughs=True), allow_nan=False))["estimates"]["jumps"]["high"] is None
    )
    assert "timed_out" in str(alone)


@pytest.mark.parametrize("shape", [(0.2, 0.2), (0.3, 3), (20, 5)])
def test_intervals_cover_when_episodes_of_a_level_are_alike(shape):
    rng, truth = np.random.default_rng(0), shape[0] / sum(shape)
    odds = rng.beta(*shape, (1000, 20, 1))
    for samples in rng.random((1000, 20, 10)) < odds, rng.poisson(odds, (1000, 20, 10)):
        assert np.mean([low <= truth <= high for *_, low, high in map(Interval.of, samples)]) > 0.925


@pytest.mark.parametrize("observation", ["merged", "game"])
def test_untimed_games_end(observation):
    evaluation = evaluate(FLAT, Policy(lambda _: 0, observation=observation, frame_skip=50), timer=0)
    assert (evaluation.result().status, evaluation.result().ticks) == (Status.RUNNING, 10_001)


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        *((lambda _, it=it: it, {}, "an action must be") for it in (None, 32, -1, 2**70, 1.0, "a", [0] * 32, [[], 1])),
        (lambda _: (1, None), {}, "recurrent=True"),
        (lambda _: np.full(32, np.nan), {}, "NaN"),
        (lambda _: np.full(32, -np.inf), {}, "ruled out"),
        (lambda _: torch.zeros(5), {}, "or 32 logits"),
        (lambda _: torch.distributions.Normal(0, 1), {}, "returned Normal"),
        (lambda _: np.full(32, 1 / 32), {"deterministic": False}, "probabilities"),
        (lambda _: 1, {"batched": True}, "for each of 2 games"),
        (lambda _, state: 1, {"recurrent": True}, r"\(action, state\)"),
        (lambda _, state: ([1, 1], np.zeros(3)), {"recurrent": True, "batched": True}, "state_axis"),
        (lambda game: game.x, {}, 'observation="game"'),
        (lambda _: 1 / 0, {}, r"ZeroDivisionError.*test_policies.py, line"),
        (wary, {"actions": "rigth"}, "did you mean"),
        (Remembering, {}, "is a class"),
        (3, {}, "an agent is"),
    ],
)
def test_nonsense_is_named(model, settings, message):
    with pytest.raises(PlaybenchError, match=message):
        evaluate(FLAT, Policy(model, **settings), 2)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_process_forked_while_a_policy_plays_can_play_too():
    playing, forked = threading.Event(), threading.Event()

    def waiting(observation):
        playing.set()
        return 2 * forked.wait()

    (thread := threading.Thread(target=evaluate, args=(FLAT, waiting))).start()
    playing.wait()
    (child := multiprocessing.get_context("fork").Process(target=evaluate, args=(FLAT, wary), daemon=True)).start()
    forked.set(), thread.join(), child.join(60)
    assert child.exitcode == 0


def test_progress_counts_episodes():
    told = []
    evaluate([FLAT], "random", 40, workers=1, progress=lambda *counts: told.append(counts))
    assert told == [(32, 40), (40, 40)]


def test_a_function_needs_no_torch():
    run_python(
        "import sys; from playbench.agents import evaluate; evaluate(None, lambda observation: 2, timer=1)\n"
        "assert not {'torch', 'stable_baselines3'} & set(sys.modules)"
    )
