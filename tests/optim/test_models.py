"""The models: their samples, transformations and data, and a user's own."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist
from scipy.stats import qmc

from playbench.optim import EvaluationError, Log, Prescreening, Sapeo, Surrogate, minimize
from playbench.optim.surrogates.archive import Archive
from playbench.optim.surrogates.hypercube import improved_hypercube

pytestmark = pytest.mark.filterwarnings("error")


def sphere(x):
    return float((x - 1) @ (x - 1))


def rugged(x):
    return float(np.sin(50 * x).sum())


def predictions(function, surrogate):
    """The mean, the ends and the truth of what is predicted for random points, once there are 40 to learn from."""
    log = Log(truth=function)
    algorithm = Prescreening(base="random", surrogate=surrogate)
    minimize(function, [-2] * 3, 2, algorithm=algorithm, population=40, budget=100, seed=1, log=log)
    return [np.concatenate([getattr(p, name) for p in log.predictions]) for name in ("mean", "low", "high", "truth")]


@given(st.integers(1, 25), st.integers(1, 6), st.integers(0, 99))
def test_an_improved_hypercube_is_latin(count, dimension, seed):
    design = improved_hypercube(count, dimension, np.random.default_rng(seed))
    np.testing.assert_allclose(np.sort(design, axis=0).T * count - 0.5, [range(count)] * dimension, atol=1e-9)


def test_an_improved_hypercube_keeps_its_points_further_apart_than_a_plain_one():
    ours = [pdist(improved_hypercube(30, 3, np.random.default_rng(seed))).min() for seed in range(10)]
    plain = [pdist(qmc.LatinHypercube(3, scramble=False, seed=seed).random(30)).min() for seed in range(10)]
    assert np.mean(ours) > 1.3 * np.mean(plain)


def test_a_full_archive_keeps_the_fittest_and_the_latest():
    archive, values = Archive(50), np.random.default_rng(1).random((5000, 1))
    for first in range(0, 5000, 100):
        archive.add(np.arange(first, first + 100.0)[:, None], values[first : first + 100])
    assert len(archive) <= 1000
    assert {*np.argsort(values[:, 0])[:50], *range(4950, 5000)} <= set(archive.points[:, 0])


@pytest.mark.parametrize("sampling", ["close", "fit", "recent", "random", "all"])
def test_a_model_gets_its_sample_in_the_users_coordinates(sampling):
    evaluated, checked = [], []

    def model(points, known, values):
        every = np.array(evaluated)
        np.testing.assert_array_equal(values, [sphere(x) for x in known])
        rows = set(cdist(known, every).argmin(axis=1))
        expected = {
            "close": cdist(points, every)[0].argsort()[:5],
            "fit": np.argsort([sphere(x) for x in every])[:5],
            "recent": range(len(every) - 5, len(every)),
            "random": list(rows)[:5],
            "all": range(len(every)),
        }
        checked.append(rows == set(expected[sampling]) and len(rows) == len(known) >= 5)
        return np.zeros((3, len(points)))

    algorithm = Prescreening(surrogate=Surrogate(model=model, sampling=sampling, size=5, whiten=False))
    minimize(lambda x: evaluated.append(x) or sphere(x), [-50, -50], 50, algorithm=algorithm, budget=30, seed=1)
    assert checked
    assert all(checked)


def test_krigings_intervals_hold_about_their_share_of_true_values():
    _, low, high, truth = predictions(lambda x: float(np.sin(x).sum()), Surrogate())
    assert ((low <= truth) & (truth <= high)).mean() > 0.85
    assert np.median(high - low) < truth.std()


@pytest.mark.parametrize(
    ("transformation", "function"), [("log", lambda x: math.exp(sphere(x))), ("inverse", lambda x: 1 / (1 + sphere(x)))]
)
def test_the_transformation_that_makes_a_quadratic_predicts_it(transformation, function):
    mean, _, _, truth = predictions(function, Surrogate(transformation=transformation))
    np.testing.assert_allclose(mean, truth, rtol=1e-2)


@pytest.mark.parametrize("transformation", ["log", "inverse"])
def test_a_transformation_takes_negative_values_and_gives_lopsided_intervals(transformation):
    mean, low, high, truth = predictions(lambda x: sphere(x) - 9, Surrogate(transformation=transformation))
    assert (high - mean > mean - low).all()
    assert np.median(np.abs(mean - truth)) < truth.std() / 5


def test_a_cheap_function_predicts_what_the_location_cannot():
    def error(function, **options):
        mean, _, _, truth = predictions(function, Surrogate(**options))
        return np.abs(mean - truth).mean() / truth.std()

    def mixed(x):
        return rugged(x) + x[0]

    assert error(lambda x: 3 * rugged(x) - 1, data="cheap", cheap=rugged) < 0.01
    assert error(mixed, data="both", cheap=rugged) < 0.01
    assert error(mixed, data="cheap", cheap=rugged) > 0.3
    assert error(mixed) > 0.3


def test_a_cheap_function_may_fail_with_nan_or_infinity():
    def cheap(x):
        return [math.nan if x[0] > 1 else sphere(x), -math.inf if x[1] > 0 else 1e308, math.nan]

    algorithm = Sapeo(surrogate=Surrogate(data="both", cheap=cheap))
    assert minimize(sphere, [-5, -5], 5, algorithm=algorithm, budget=50, seed=1).f < 1


def test_a_point_that_a_model_declines_is_evaluated():
    def model(points, known, values):
        return [[math.nan if x[0] > 0 else sphere(x) for x in points]] * 3

    log = Log()
    lazy = Sapeo(base="random", surrogate=Surrogate(model=model), cutoff=math.inf, confirm=False)
    minimize(sphere, [-5, -5], 5, algorithm=lazy, population=8, budget=60, seed=1, log=log)
    assert all((ranked.evaluated == (ranked.points[:, 0] > 0)).all() for ranked in log.rankings[1:-1])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda points, known, values: 1 / 0, "the model raised ZeroDivisionError"),
        (lambda points, known, values: None, "must return numbers"),
        (lambda points, known, values: points[:, 0], r"each of shape \(3,\)"),
        (lambda points, known, values: np.ones((3, len(points))) * [[5], [1], [1]], "not the widths"),
    ],
)
def test_a_faulty_model_loses_no_evaluation(model, message):
    with pytest.raises(EvaluationError, match=message) as caught:
        minimize(sphere, [-5, -5], 5, algorithm=Sapeo(surrogate=Surrogate(model=model)), population=6, budget=50)
    assert caught.value.result.evaluations == 6
