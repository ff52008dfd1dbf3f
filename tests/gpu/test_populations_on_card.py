"""Decoding, rollouts and measures on a GPU against the CPU's."""

import itertools
import json
import logging
import pickle

import numpy as np
import pytest
import torch
from stable_baselines3 import PPO
from typer.testing import CliRunner

from playbench.agents import Policy, evaluate, evaluation
from playbench.agents.toptrumps import populations
from playbench.envs.sb3 import make_vec_env
from playbench.envs.toptrumps import Rules
from playbench.errors import InputError
from playbench.levels import Deck, Generator
from playbench.levels.decoder import Layer
from playbench.suites import LevelProblem, Objective, problem
from playbench.suites.deck_measures import DeckMeasure
from playbench.suites.deck_problem import DeckProblem
from playbench.suites.tile_measures import TILE_MEASURES
from playbench.workflows import design_deck, design_level
from support import rough_level


def vectors(function, count):
    return np.random.default_rng(0).uniform(function.lower, function.upper, (count, len(function.lower)))


def rough_levels(count):
    rng = np.random.default_rng(1)
    return [rough_level(rng) for _ in range(count)]


def square_generator():
    """Like the published ones it convolves both ways, and it is wide enough for weights in several blocks."""
    rng, sizes, layers = np.random.default_rng(0), [5, 70, 66, 8, 13], []
    for inputs, outputs in itertools.pairwise(sizes):
        weight, shift, scale = (
            rng.standard_normal(shape, "f4") for shape in [(inputs, outputs, 4, 4), outputs, outputs]
        )
        layers.append(Layer(weight, shift, scale if outputs != 13 else None))
    return Generator(layers, {})


@pytest.mark.parametrize("make", [Generator.builtin, square_generator])
def test_a_vector_gives_the_same_level(gpu, make):
    generator = make()
    X = np.random.default_rng(0).uniform(-1, 1, (6, 2 * generator.latent_size))
    grids = generator.decode(X, gpu)
    assert grids.is_cuda and np.array_equal(grids.cpu(), generator.decode(X))


@pytest.mark.parametrize("make", [Generator.builtin, square_generator])
def test_a_team_decodes_alike_in_either_order_of_its_threads(pretended, monkeypatch, make):
    monkeypatch.setattr("playbench.levels.decoder._MOST_TEAMS", 2)
    generator, pretended.driver.backwards = make(), True
    X = np.random.default_rng(1).uniform(-1, 1, (5, generator.latent_size))
    assert np.array_equal(generator.decode(X, "cuda").cpu(), generator.decode(X))


@pytest.mark.parametrize(("agent", "count"), [("scared", 100), ("random", 100), ("novice", 25), ("flawless", 25)])
def test_built_in_agents_play_the_same_games(gpu, agent, count):
    levels = rough_levels(count)
    ours, theirs = (evaluate(levels, agent, 3, seed=2, mode=count % 3, device=device) for device in ("cpu", gpu))
    assert theirs.summary(playthroughs=True) == ours.summary(playthroughs=True)
    assert 0 < ours["won"].mean < 1


def test_more_games_than_there_is_scratch_for(gpu, monkeypatch):
    from playbench.devices import find_device

    monkeypatch.setattr(find_device(gpu), "_scratch", 1)
    levels = [Generator.builtin().level(x) for x in np.eye(10)[:5]]
    ours, theirs = (evaluate(levels, "average", 15, device=device) for device in ("cpu", gpu))
    assert theirs.summary(playthroughs=True) == ours.summary(playthroughs=True)


class Counting(torch.nn.Module):
    """Its sums are of whole numbers, so every device gives the same."""

    def __init__(self):
        super().__init__()
        self.weights = torch.nn.Parameter(torch.arange(5.0))

    def forward(self, seen, state=None):
        total = seen[:, :256].sum(1) + (0 if state is None else state)
        return (total[:, None] * self.weights) % 7, total % 5


@pytest.mark.parametrize("options", [{}, {"deterministic": False, "frame_stack": 2}])
def test_a_torch_policy_plays_the_same_games_and_is_put_back(gpu, options):
    policy = Policy(Counting(), recurrent=True, flatten=True, actions="right", frame_skip=4, **options)
    ours, theirs = (evaluate(rough_levels(12), policy, 2, timer=2, batch_size=16, device=it) for it in ("cpu", gpu))
    assert theirs.summary(playthroughs=True) == ours.summary(playthroughs=True)
    assert not policy.model.weights.is_cuda


@pytest.mark.parametrize(("kind", "observation"), [("MultiInputPolicy", "merged"), ("CnnPolicy", "pixels")])
def test_a_model_plays_the_same_games(pretended, kind, observation):
    envs = make_vec_env("playbench/Mario-v0", 1, observation=observation, actions="right", frame_skip=8)
    model = PPO(kind, envs, n_steps=2, batch_size=2, seed=0, device="cpu")
    ours, theirs = (evaluate(rough_levels(5), model, timer=2, device=device) for device in ("cpu", "cuda"))
    assert theirs.summary(playthroughs=True) == ours.summary(playthroughs=True)


@pytest.mark.parametrize("agent", ["astar", "ppo", lambda seen: 0, Policy(Counting(), transform=abs)])
def test_agents_of_the_cpu_are_refused(gpu, agent):
    with pytest.raises(InputError, match="plays only on the CPU"):
        evaluate(rough_levels(1), agent, device=gpu)


def test_every_kind_of_measure_of_a_level(gpu, monkeypatch, caplog):
    monkeypatch.setattr(evaluation, "_CELLS_ON_GPU", 4 * 14 * 58)
    names = [*TILE_MEASURES, "scared.jumps", "scared.airTime", "random.ticks", "expert.won", "astar.ticks", "wide"]
    objective = Objective(minimize=names, measures={"wide": lambda level: level.width})
    with caplog.at_level(logging.WARNING, "playbench"):
        ours, theirs = (LevelProblem(Generator.builtin(), objective, device=device) for device in ("cpu", gpu))
    assert caplog.messages[-1].endswith("the CPU takes them: astar.ticks, wide, astar.won, astar.completion")
    assert np.array_equal(theirs.measure(vectors(ours, 6)), ours.measure(vectors(ours, 6)))
    assert theirs.evaluate(np.empty((0, 10))).shape == (0,)


@pytest.mark.parametrize(
    ("suite", "function", "noise"),
    [("mario-gan", 14, None), ("mario-gan", 76, 3), ("top-trumps", 3, 3), ("top-trumps-biobj", 6, None)],
)
def test_the_suites_values(gpu, suite, function, noise):
    ours, theirs = (problem(suite, function, noise_seed=noise, device=device) for device in ("cpu", gpu))
    theirs, X = pickle.loads(pickle.dumps(theirs)), vectors(ours, 4)
    assert np.array_equal(theirs.evaluate(X), ours.evaluate(X))
    assert np.array_equal(theirs(X[0]), ours(X[0]))


@pytest.mark.parametrize(
    ("cards", "rules"), [(22, Rules()), (70, Rules()), (11, Rules(3, pot=True)), (9, Rules(4, True, True, 25))]
)
def test_every_figure_of_a_deck_with_its_error(gpu, monkeypatch, cards, rules):
    monkeypatch.setattr(populations, "_BYTES_A_LAUNCH", 30_000)
    template = Deck(np.ones((cards, 3)), lower_wins=[1], bounds=([1, 1, 1], [9, 5, 1]))
    names = ["skill", "draws", "chooser_changes", "margin", "rounds", "f3", "f5", "fD", "f4"]
    ours, theirs = (
        DeckProblem(template, list(map(DeckMeasure, names)), rules, 77, 5, device=it) for it in ("cpu", gpu)
    )
    X = vectors(ours, 9).round()
    found, expected = np.array(theirs.estimate(X)), np.array(ours.estimate(X))
    assert np.array_equal(found[..., :-1], expected[..., :-1])
    np.testing.assert_allclose(found[..., -1], expected[..., -1], rtol=1e-13)
    X[5, 4] = 6
    with pytest.raises(InputError, match="Card 2 has 6 in category B"):
        theirs.evaluate(X)


def test_searches_take_the_same_course(gpu):
    wishes = {"maximize": "scared.jumps", "require": "enemies >= 1", "population": 6, "budget": 12}
    ours, theirs = (design_level(**wishes, device=device) for device in ("cpu", gpu))
    assert theirs.summary() == ours.summary()
    ours, theirs = (design_deck(cards=8, episodes=50, population=20, budget=60, device=it) for it in ("cpu", gpu))
    assert theirs.summary() == ours.summary()


def test_the_command_evaluates_a_generation_in_one_go(pretended, tmp_path):
    from playbench.cli.main import app

    pretended.driver.launches.clear()
    options = f"--device cuda --cards 8 --episodes 40 --population 50 --budget 100 --json --out {tmp_path}"
    done = CliRunner().invoke(app, ["optimize", "toptrumps", *options.split()], catch_exceptions=False)
    assert json.loads(done.stdout)["evaluations"] == 100
    assert len(pretended.driver.launches) == 4 * 3  # two generations, the final and the front: deals, packs and games
