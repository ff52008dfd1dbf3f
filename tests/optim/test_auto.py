"""`auto` for one objective: few evaluations, awkward objectives, and runs that repeat."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import lsq_linear
from scipy.stats import spearmanr
from threadpoolctl import threadpool_limits

from playbench.optim import Optimizer, minimize
from playbench.optim.auto.descent import descend
from playbench.optim.auto.local_model import LocalModel, rank_correlation
from playbench.optim.auto.steered import SteeredCMA
from playbench.optim.surrogates.log import Log

pytestmark = pytest.mark.filterwarnings("error")


def run(function, dimension, budget, seed=1, **options):
    return minimize(function, [-5] * dimension, 5, algorithm="auto", budget=budget, seed=seed, **options)


def sphere(x):
    return ((x - 1.2) ** 2).sum()


def rosenbrock(x):
    return (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()


def ellipsoid(x):
    rotation = np.linalg.qr(np.random.default_rng(0).standard_normal((len(x), len(x))))[0]
    return np.geomspace(1, 1e6, len(x)) @ (rotation @ (x - 1.2)) ** 2


@pytest.mark.parametrize(
    ("function", "dimension", "budget"),
    [
        (sphere, 1, 20),
        (sphere, 5, 60),
        (ellipsoid, 5, 150),
        (rosenbrock, 3, 400),
        (lambda x: x.sum() + 25, 5, 40),
        (lambda x: np.expm1(sphere(x)), 3, 250),
    ],
)
def test_smooth_functions_take_few_evaluations(function, dimension, budget):
    assert run(function, dimension, budget, target=1e-8).f <= 1e-8


@pytest.mark.parametrize("failure", [np.nan, np.inf, 1e300])
def test_a_region_of_failures_is_avoided(failure):
    assert run(lambda x: failure if x[0] < 0.5 else sphere(x), 3, 300, target=1e-6).f <= 1e-6


def test_a_plateau_is_left():
    assert run(lambda x: min(sphere(x - 2), 2), 2, 400, target=1e-6).f <= 1e-6


def test_restarts_find_the_deeper_valley():
    assert run(lambda x: min(x @ x + 1, ((x - 3.5) ** 2).sum()), 2, 500, target=1e-6).f <= 1e-6


def test_noise_is_averaged_out():
    rng = np.random.default_rng(0)
    assert sphere(run(lambda x: sphere(x) + 0.1 * rng.standard_normal(), 4, 200).x) < 0.2


def test_integers_are_whole_and_found():
    result = run(sphere, 6, 200, integers=[0, 1, 2], target=0.12 + 1e-8)
    assert result.f <= 0.12 + 1e-8
    assert not (result.points[:, :3] % 1).any()


def test_a_search_goes_on_after_every_point_is_known():
    assert minimize(sphere, [0, 0], 1, integers=True, algorithm="auto", budget=100, seed=1).evaluations == 100


@pytest.mark.parametrize("integers", [False, True])
def test_many_variables_do_better_than_with_cma(integers):
    plain = minimize(sphere, [-5] * 120, 5, integers=integers, algorithm="cma", budget=500, seed=1)
    assert run(sphere, 120, 500, integers=integers).f < plain.f


def test_very_many_variables_are_left_to_cma():
    plain = minimize(sphere, [-5] * 600, 5, algorithm="cma", budget=50, seed=1)
    assert np.array_equal(run(sphere, 600, 50).points, plain.points)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.floats(), min_size=1, max_size=12), st.integers(1, 4), st.booleans(), st.integers(0, 99))
def test_any_values_give_points_in_the_box(values, dimension, integers, seed):
    rng = np.random.default_rng(seed)
    optimizer = Optimizer([-5] * dimension, 5, integers=integers, algorithm="auto", budget=60, seed=seed)
    while not optimizer.done:
        points = optimizer.ask()
        assert len(points)
        assert (np.abs(points) <= 5).all()
        optimizer.tell(rng.choice(values, len(points)))


def test_pickles_checkpoints_and_logs_change_nothing(tmp_path):
    whole = run(rosenbrock, 3, 100).points
    optimizer = Optimizer([-5] * 3, 5, algorithm="auto", budget=100, seed=1)
    while not optimizer.done:
        points = optimizer.ask()
        optimizer = pickle.loads(pickle.dumps(optimizer))
        optimizer.tell([rosenbrock(x) for x in points])
        optimizer = pickle.loads(pickle.dumps(optimizer))
    assert np.array_equal(optimizer.result.points, whole)

    run(rosenbrock, 3, 41, checkpoint=tmp_path / "run")
    assert np.array_equal(run(rosenbrock, 3, 100, checkpoint=tmp_path / "run").points, whole)

    log = Log(truth=rosenbrock)
    assert np.array_equal(run(rosenbrock, 3, 100, log=log).points, whole)
    assert np.median([spearmanr(batch.mean, batch.truth)[0] for batch in log.predictions]) > 0.5
    for batch in log.rankings:
        assert batch.values[batch.evaluated].tolist() == [rosenbrock(x) for x in batch.points[batch.evaluated]]


def test_blas_threads_change_nothing():
    runs = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            runs.append(run(rosenbrock, 15, 250).points)
    assert np.array_equal(*runs)


def test_rank_correlation_is_spearmans():
    first, second = np.random.default_rng(0).standard_normal((2, 30))
    assert rank_correlation(first, first + second) == pytest.approx(spearmanr(first, first + second)[0])


def test_descent_finds_a_minimum_on_a_face():
    rng = np.random.default_rng(0)
    matrix = np.eye(3) + 0.3 * rng.standard_normal((3, 3))
    wanted, points = matrix @ [0.4, 1.3, 0.6], rng.random((40, 3))
    model = LocalModel()
    model.fit(points, ((points @ matrix.T - wanted) ** 2).sum(axis=1), np.full(3, 0.5), 4 * matrix, tune=True)
    found = descend(model, np.full(3, 0.5), 10, np.ones(3, bool))
    np.testing.assert_allclose(found, lsq_linear(matrix, wanted, (0, 1)).x, atol=1e-5)


def test_bending_leads_to_the_inverse_hessian_and_keeps_the_volume():
    base = SteeredCMA(np.zeros(2), None, np.random.default_rng(0))
    hessian, volume = np.array([[50.0, 7], [7, 1]]), np.linalg.det(base.frame())
    for _ in range(80):
        inverse = np.linalg.inv(base.frame())
        base.bend(inverse.T @ hessian @ inverse, base.frame())
    np.testing.assert_allclose(base.frame().T @ base.frame(), hessian * volume, rtol=1e-4)
