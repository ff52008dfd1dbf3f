"""CMA-ES finds optima, and leaves the rest of the process alone."""

import math
import pickle
import subprocess
import sys

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from playbench.optim import Optimizer, minimize

pytestmark = pytest.mark.filterwarnings("error")

TURN = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 6)))[0]

# function, lower, upper, budget; each has the minimum 0
CASES = {
    "turned ellipsoid": (lambda x: (TURN @ (x - 1)) ** 2 @ np.logspace(0, 6, 6), [-5] * 6, 5, 4000),
    "rosenbrock": (lambda x: np.sum(100 * (x[:-1] ** 2 - x[1:]) ** 2 + (x[:-1] - 1) ** 2), [-5] * 5, 5, 8000),
    "rastrigin": (lambda x: np.sum((x - 1) ** 2 + 10 - 10 * np.cos(2 * np.pi * x)), [-5] * 3, 5, 40_000),
    "corner": (lambda x: np.sum(x[:3]) + np.sum(1 - x[3:]), [0] * 6, 1, 2500),
    "steps": (lambda x: np.sum(np.round(x - 2.2) ** 2), [-5] * 10, 5, 2000),
    "terraces": (lambda x: np.linalg.norm(x - 2) // 2, [-5] * 10, 5, 4000),
    "one variable": (lambda x: (x[0] - 0.3) ** 2, -5, 5, 600),
    "unequal bounds": (lambda x: (x[0] * 1e9 - 0.3) ** 2 + (x[1] / 1e9 - 0.7) ** 2, 0, [1e-9, 1e9], 600),
    "a fixed variable": (lambda x: np.sum((x - 0.1) ** 2), [-1, 0.1, -1], [1, 0.1, 1], 600),
    "mostly nan": (lambda x: np.sum((x - 0.9) ** 2) if x.min() > 0.7 else math.nan, [0] * 3, 1, 2000),
    "mostly infinite": (lambda x: np.sum((x - 0.9) ** 2) if x.min() > 0.7 else math.inf, [0] * 3, 1, 2000),
}


@pytest.mark.parametrize("case", CASES)
def test_it_finds_the_optimum(case):
    function, lower, upper, budget = CASES[case]
    assert minimize(function, lower, upper, algorithm="cma", budget=budget, seed=1, target=1e-8).f <= 1e-8


def test_with_many_variables_it_still_learns_their_scales():
    weights = np.geomspace(1, 1e4, 501)
    optimizer = Optimizer([-5] * 501, 5, algorithm="cma", budget=30_000, seed=1)
    while not optimizer.done:
        optimizer.tell((optimizer.ask() - 1) ** 2 @ weights)
    assert optimizer.result.f < 1e-3 * optimizer.result.values[0]


def test_it_samples_what_pycma_does_with_its_own_bounds_and_step_limit():
    import cma

    rng = np.random.default_rng(1)
    # With so large a population, both decompose the covariance in every generation.
    options = {"bounds": [0, 1], "popsize": 64, "seed": math.nan, "verbose": -9}
    plain = cma.CMAEvolutionStrategy([0.5] * 5, 0.25, {**options, "randn": lambda *shape: rng.standard_normal(shape)})
    ours = Optimizer([0] * 5, 1, algorithm="cma", budget=9999, seed=1, population=64)
    widest = 0
    for _ in range(30):
        points = plain.ask()
        np.testing.assert_allclose(ours.ask(), points, atol=1e-8)
        values = [x[0] - abs(x[1] - 0.5) for x in points]
        plain.tell(points, values)
        ours.tell(values)
        widest = max(widest, *plain.stds)
    assert widest == pytest.approx(1 / 3)


def test_only_the_order_of_values_matters_not_their_scale():
    runs = [
        minimize(lambda x, k=k: k * (x @ x), -1, [2, 2], algorithm="cma", budget=1500, seed=1)
        for k in (2.0**-80, 2.0**80)
    ]
    np.testing.assert_array_equal(runs[0].points, runs[1].points)


@pytest.mark.parametrize("value", [0, math.inf, math.nan])
def test_on_a_constant_it_restarts_up_to_the_cap_and_covers_the_box(value):
    optimizer = Optimizer(0, [1, 1], algorithm="cma", budget=20_000, seed=1)
    sizes = []
    while not optimizer.done:
        sizes.append(len(optimizer.ask()))
        optimizer.tell([value] * sizes[-1])
    assert sorted(set(sizes[:-1])) == [6, 12, 24, 48, 96, 192, 384, 512]
    assert np.histogram2d(*optimizer.result.points.T, bins=5, range=[(0, 1)] * 2)[0].min() > 200


@pytest.mark.parametrize("variables", [1, 300, 600])
def test_no_output_no_files_and_no_global_chance(variables, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    minimize(np.sum, [0] * variables, 1, algorithm="cma", budget=300, seed=1)
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002
    assert capfd.readouterr() == ("", "")
    assert not list(tmp_path.iterdir())


def test_blas_threads_change_nothing_and_are_given_back():
    runs = []
    for threads in (1, 2):
        with threadpool_limits(threads, user_api="blas"):
            before = threadpool_info()
            runs.append(minimize(np.sum, [0] * 208, 1, algorithm="cma", budget=600, seed=1).points)
            assert threadpool_info() == before
    np.testing.assert_array_equal(*runs)


def test_a_search_loads_nothing_heavy_and_pycma_stays_whole():
    script = """
import sys
from playbench.optim import minimize
assert "cma" not in sys.modules
minimize(sum, [0, 0], 1, algorithm="cma", budget=30)
assert not {"matplotlib", "scipy", "numba"} & set(sys.modules)

import cma
from cma.s import pprint
assert cma.s.pprint is pprint
x, es = cma.fmin_lq_surr2(cma.ff.sphere, [1, 1], 1, {"verbose": -9, "seed": 1, "ftarget": 1e-9})
assert cma.ff.sphere(x) < 1e-8
"""
    subprocess.run([sys.executable, "-c", script], check=True)
