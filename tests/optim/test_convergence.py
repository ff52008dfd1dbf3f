"""Online convergence detection."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2

from playbench.errors import InputError
from playbench.optim import Convergence, Optimizer, minimize

pytestmark = pytest.mark.filterwarnings("error")


def pair(x):
    return x @ x, 1e9 * (x - 1) @ (x - 1)


def evaluations(values, convergence, population=1):
    search = Optimizer(0, 1, algorithm="random", budget=len(values), population=population, convergence=convergence)
    while not search.done:
        search.tell(values[search.result.evaluations :][: len(search.ask())])
    return search.result.evaluations


@settings(max_examples=30)
@given(st.integers(0, 99), st.floats(1e-4, 1), st.integers(1, 3), st.integers(1, 20))
def test_it_stops_in_the_batch_where_the_chi_squared_test_first_passes(seed, tolerance, stride, population):
    values = np.random.default_rng(seed).random(300) * 0.9 ** np.arange(300)
    readings = np.minimum.accumulate(values)[stride - 1 :: stride]
    variances = np.lib.stride_tricks.sliding_window_view(readings, 16).var(axis=1, ddof=1)
    first = stride * (16 + np.argmax(chi2.cdf(15 * variances / tolerance**2, 15) <= 0.05))
    convergence = Convergence(tolerance=tolerance, window=16 * stride)
    assert evaluations(values, convergence, population) == math.ceil(first / population) * population


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([math.nan] * 40, 40),
        ([math.inf] * 9 + [1] * 31, 25),
        ([(1, 2)] * 40, 16),
        ([(1, 2, 3, 4, 5, 6), (6, 5, 4, 3, 2, 1)] * 20, 17),
        ([(-i, 2) for i in range(40)], 40),
        ([(-i, i) for i in range(40)], 40),
        ([(-1e308) * (-1) ** i * (1 - 0.9**i) for i in range(40)], 40),
    ],
)
def test_only_steady_numbers_have_converged(values, expected):
    assert evaluations(values, Convergence(window=16)) == expected


def test_a_search_stops_soon_after_it_has_found_the_optimum():
    result = minimize(lambda x: x @ x, [-1] * 4, 2, algorithm="cma", budget=9999, seed=1, convergence="stop")
    assert result.f < 1e-8
    assert result.evaluations < 1200


def test_a_search_stops_once_its_front_is_nearly_whole():
    result = minimize(pair, [-1] * 2, 2, algorithm="sms-emoa", budget=9999, seed=1, convergence="stop")
    assert result.hypervolume([2, 2e9]) > 0.99 * 4e9 * 5 / 6
    assert result.evaluations < 5000


@pytest.mark.parametrize(("function", "algorithm"), [(pair, "mo-cma"), (lambda x: x @ x, "cma")])
def test_a_restart_goes_on_with_new_points_and_resumes(function, algorithm, tmp_path):
    def run(action, budget=900, **options):
        convergence = Convergence(action, tolerance=0.01, window=64)
        return minimize(
            function, [-1] * 2, 2, algorithm=algorithm, budget=budget, seed=1, convergence=convergence, **options
        )

    stopped, whole = run("stop"), run("restart")
    first, later = np.split(whole.points, [stopped.evaluations])
    np.testing.assert_array_equal(first, stopped.points)
    assert later[:6].std(axis=0).max() > 0.3
    assert not np.isin(later[:6], first).all()
    run("restart", 500, checkpoint=tmp_path / "journal")
    np.testing.assert_array_equal(run("restart", checkpoint=tmp_path / "journal").points, whole.points)
    with pytest.raises(InputError, match="was made with convergence="):
        run("stop", checkpoint=tmp_path / "journal")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"action": "halt"}, "restart"), ({"tolerance": 0}, "positive number"), ({"window": 15}, "window must be")],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        Convergence(**options)
