"""Integer variables: what the function sees, and that CMA-ES keeps moving on them."""

import math
import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playbench.errors import InputError, LimitError
from playbench.optim import Optimizer, minimize

pytestmark = pytest.mark.filterwarnings("error")

algorithms = st.sampled_from(["cma", "random"])
slack = st.floats(0, 0.9)
variables = st.tuples(
    st.integers(-(10**11), 10**11), st.sampled_from([0, 1, 2, 99, 10**9]), slack, slack, st.booleans()
)


@settings(max_examples=50)
@given(st.lists(variables, min_size=1, max_size=5), algorithms, st.integers(0, 99))
def test_the_function_sees_whole_values_within_the_bounds(rows, algorithm, seed):
    first, width, below, above, mask = map(np.array, zip(*rows, strict=True))
    lower, upper, seen = first - below, first + width + above, []

    def function(x):
        seen.append(x)
        return np.sin(x).sum()

    result = minimize(function, lower, upper, integers=mask, algorithm=algorithm, budget=80, seed=seed)
    np.testing.assert_array_equal(result.points, seen)
    assert ((lower <= result.points) & (result.points <= upper)).all()
    assert (result.points[:, mask] % 1 == 0).all()
    assert function(result.x) == result.f


def test_random_gives_each_value_an_equal_share():
    options = {"algorithm": "random", "budget": 20_000, "population": 20_000, "seed": 1}
    search = Optimizer([0, -1.5, 7], [1, 2.9, 7], integers=True, **options)
    for column, expected in zip(search.ask().T, ([0, 1], [-1, 0, 1, 2], [7]), strict=True):
        values, counts = np.unique(column, return_counts=True)
        assert values.tolist() == expected
        np.testing.assert_allclose(counts, 20_000 / len(expected), rtol=0.1)


@pytest.mark.parametrize(
    ("integers", "whole"),
    [(None, [1]), (False, []), ([], []), (True, [0, 1, 2]), ([True, False, True], [0, 2]), ([2, 0], [0, 2])],
)
def test_the_argument_comes_before_the_functions_attribute(integers, whole):
    def function(x):
        return 0

    function.integers = range(1, 2)
    points = minimize(function, [0] * 3, 9, integers=integers, algorithm="cma", budget=20, seed=1).points
    assert np.flatnonzero((points % 1 == 0).all(axis=0)).tolist() == whole


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(({"integers": bad}, "must be True, a list") for bad in (1, "all", [0.0], [[0]], [[0], []], [True, 2], {0})),
        ({"integers": [True, False]}, "2 booleans but there are 3 variables"),
        ({"integers": [3]}, "index 3, but the variables are 0 to 2"),
        ({"integers": [-1]}, "index -1"),
        ({"integers": [1, 0, 1]}, "repeats the index 1; for a mask, use True and False"),
        ({"lower": [0, 0.2, 0], "upper": 0.8}, "variable 1 .* no whole number lies between 0.2 and 0.8"),
        ({"upper": 1e13}, r"within ±1e\+12"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        Optimizer(**{"lower": [0] * 3, "upper": 5, "integers": True, "budget": 9, **arguments})


@pytest.mark.parametrize(
    ("size", "integers", "values", "condition", "budget"),
    [
        (1, 1, 1000, 1, 500),
        (40, 40, 2, 1, 2000),
        (40, 40, 3, 1, 4000),
        (10, 10, 1000, 1e6, 8000),
        (10, 5, 2, 1, 4000),
        (10, 5, 100, 1e6, 10_000),
        (208, 208, 2, 1, 15_000),
        (208, 208, 100, 1, 30_000),
        (208, 200, 10, 1, 60_000),
    ],
)
def test_cma_finds_the_optimum(size, integers, values, condition, budget):
    rng = np.random.default_rng(0)
    optimum, weights = rng.integers(values, size=size), rng.permutation(np.geomspace(1, condition, size))
    search = Optimizer(
        [0] * size, values - 1, integers=range(integers), algorithm="cma", budget=budget, seed=1, target=1e-8
    )
    while not search.done:
        search.tell((search.ask() - optimum) ** 2 @ weights)
    assert search.result.f <= 1e-8


@pytest.mark.parametrize("optimum", [0, 37, 99])
def test_a_converged_run_tries_neighbours_and_then_restarts(optimum):
    search, batches = Optimizer([0] * 10, 99, integers=True, algorithm="cma", budget=9999, seed=1, population=10), []
    while len(points := search.ask()) == 10:
        batches.append(points)
        search.tell(np.abs(points - optimum).sum(axis=1))
    assert (search.result.f, len(points)) == (0, 20)
    assert 0 < np.mean(np.array(batches[-20:]) != optimum) < 0.3


@settings(max_examples=10)
@given(algorithms, st.sampled_from([3, 600]), st.integers(0, 40), st.integers(0, 99))
def test_a_pickle_continues_identically(algorithm, size, batches, seed):
    options = {"integers": range(1, size), "algorithm": algorithm, "budget": 400, "seed": seed, "population": 6}
    search = Optimizer([0] * size, 4, **options)
    for _ in range(batches):
        search.tell(search.ask().max(axis=1))
    search = pickle.loads(pickle.dumps(search))
    while not search.done:
        search.tell(search.ask().max(axis=1))
    np.testing.assert_array_equal(search.result.points, minimize(np.max, [0] * size, 4, **options).points)


def test_a_checkpoint_knows_its_integers_however_they_are_written(tmp_path):
    options = {"lower": [0, 0], "upper": 9.5, "budget": 50, "checkpoint": tmp_path / "journal"}
    first = minimize(np.sum, integers=[1], **options)
    assert minimize(lambda x: math.nan, integers=[False, True], **options).f == first.f
    for other in (None, True, [0]):
        with pytest.raises(InputError, match=r"was made with integers=\[1\]"):
            minimize(np.sum, integers=other, **options)


def test_memory_is_linear_up_to_the_limit_on_variables():
    tracemalloc.start()
    try:
        minimize(np.sum, np.ones(100_000), 100, integers=True, algorithm="cma", budget=12, population=4, seed=1)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()
    with pytest.raises(LimitError, match="at most 100,000 variables"):
        Optimizer(np.ones(100_001), 100, algorithm="cma", budget=1)
