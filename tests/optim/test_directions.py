"""The hint that only directions matter, the genetic algorithm, and what the defaults do with many variables."""

import pickle

import numpy as np
import pytest

from playbench.errors import InputError
from playbench.optim import Log, Optimizer, Sapeo, Surrogate, minimize
from playbench.optim.directions import unit_vectors
from playbench.optim.surrogates.rough_kriging import RoughKriging

GOAL = np.array([[0.6, 0.0, -0.8], [0.0, 1.0, 0.0]])


class Terraces:
    """The angles to two directions, in steps."""

    directions = 3

    def __call__(self, x):
        groups = x.reshape(2, 3)
        cosines = (groups * GOAL).sum(axis=1) / np.linalg.norm(groups, axis=1)
        return np.floor(20 * np.arccos(np.clip(cosines, -1, 1))).sum()


def points(algorithm, lower=-2, budget=60, **options):
    return minimize(Terraces(), [lower] * 6, 2, algorithm=algorithm, budget=budget, seed=1, **options).points


@pytest.mark.parametrize("algorithm", ["auto", "sapeo", "ga", "spherical-cma"])
def test_each_group_stays_on_its_sphere(algorithm):
    np.testing.assert_allclose(np.linalg.norm(points(algorithm).reshape(-1, 3), axis=1), 2)


@pytest.mark.parametrize("algorithm", ["cma", "random", "thesis-sapeo", "thesis-gp-demo", "thesis-prescreening"])
def test_baselines_and_presets_ignore_the_hint(algorithm):
    np.testing.assert_array_equal(points(algorithm), points(algorithm, directions=0))


@pytest.mark.parametrize("algorithm", ["prescreening", "ego", "gp-demo"])
def test_the_rivals_models_use_the_hint(algorithm):
    logs = Log(), Log()
    for log, directions in zip(logs, (3, 0), strict=True):
        points(algorithm, budget=30, directions=directions, log=log)
    assert not np.array_equal(logs[0].predictions[0].mean, logs[1].predictions[0].mean)


def test_the_hint_can_be_declined_and_needs_a_centred_box():
    plain = Sapeo(surrogate=Surrogate(directional=False))
    np.testing.assert_array_equal(points(plain, budget=30), points("sapeo", budget=30, directions=0))
    np.testing.assert_array_equal(points("sapeo", -1, 30), points("sapeo", -1, 30, directions=0))


@pytest.mark.parametrize("directions", [4, -1, 1.5, "3"])
def test_a_wrong_hint_is_refused(directions):
    with pytest.raises(InputError, match="directions"):
        points("auto", directions=directions)


def test_sapeo_beats_its_base_which_beats_chance():
    sapeo, ga, chance = (
        np.mean([minimize(Terraces(), [-1] * 6, 1, algorithm=name, budget=120, seed=seed).f for seed in range(6)])
        for name in ("sapeo", "ga", "random")
    )
    assert sapeo < ga < chance


@pytest.mark.parametrize("algorithm", ["auto", "ga", "spherical-cma"])
def test_a_pickle_continues_identically(algorithm):
    optimizer = Optimizer([-2] * 6, 2, directions=3, algorithm=algorithm, budget=60, seed=1)
    while not optimizer.done:
        optimizer.tell([Terraces()(x) for x in optimizer.ask()])
        optimizer = pickle.loads(pickle.dumps(optimizer))
    np.testing.assert_array_equal(optimizer.result.points, points(algorithm))


@pytest.mark.parametrize("value", [1.0, np.nan, np.inf, 1e308, (1.0, 2.0)])
@pytest.mark.parametrize("algorithm", ["auto", "ga"])
def test_plateaus_and_failures_are_searched_to_the_end(algorithm, value):
    def function(x):
        return np.multiply(value, 1 if x[0] < 0.5 else 0.5) if x[1] < 0.5 else np.zeros(np.shape(value))

    result = minimize(function, [-1] * 4, 1, directions=2, algorithm=algorithm, budget=80, seed=1)
    assert result.evaluations == 80
    assert np.isfinite(result.points).all()


def test_rough_kriging_sees_no_lengths_and_leaves_points_out_exactly():
    rng = np.random.default_rng(1)
    cube, values = rng.random((20, 6)), rng.normal(size=20)
    # With the first at the others' mean, leaving it out does not move the model's offset.
    values[0] = values[1:].mean()
    vectors = unit_vectors(cube, 3)
    shrunk = unit_vectors(0.5 + (cube[:1] - 0.5) * np.repeat([0.1, 0.7], 3), 3)
    predicted, _ = RoughKriging(vectors[1:], values[1:]).predict(shrunk)
    assert RoughKriging(vectors, values).leave_one_out()[0][0] == pytest.approx(values[0] - predicted[0])


def test_with_many_integers_auto_is_sapeo_and_its_batches_grow():
    logs = Log(), Log()
    auto, sapeo = (
        minimize(sum, [0] * 50, 99, integers=True, algorithm=name, budget=80, seed=1, log=log).points
        for name, log in zip(("auto", "sapeo"), logs, strict=True)
    )
    np.testing.assert_array_equal(auto, sapeo)
    assert 2 in {len(batch.points) for batch in logs[1].evaluations[:-1]}
