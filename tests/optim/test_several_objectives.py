"""Several objectives: what `minimize` and `Optimizer` promise, whichever algorithm searches."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playbench.errors import InputError
from playbench.optim import EvaluationError, Interrupted, Optimizer, minimize

pytestmark = pytest.mark.filterwarnings("error")

algorithms = st.sampled_from(["sms-emoa", "mo-cma", "random"])
numbers = st.one_of(st.integers(0, 3).map(float), st.floats())
tables = st.integers(2, 5).flatmap(lambda m: st.lists(st.tuples(*[numbers] * m), min_size=1, max_size=30))


def pair(x):
    return x @ x, (x - 1) @ (x - 1)


def run(function=pair, **options):
    return minimize(
        function, **{"lower": [-1, -1], "upper": 2, "algorithm": "sms-emoa", "budget": 90, "seed": 1, **options}
    )


def told(table):
    search = Optimizer(0, 1, algorithm="random", budget=len(table), population=len(table))
    search.ask()
    search.tell(table)
    return search.result


class Scripted:
    """`pair`, except for what is to be returned or raised at given calls."""

    def __init__(self, script=()):
        self.script, self.calls = dict(script), 0

    def __call__(self, x):
        answer = self.script.get(self.calls, pair(x))
        self.calls += 1
        if isinstance(answer, BaseException):
            raise answer
        return answer


@settings(max_examples=120)
@given(tables, algorithms, st.integers(2, 9), st.integers(1, 60), st.booleans())
def test_the_front_is_right_after_every_batch_whatever_the_values(table, algorithm, population, budget, integers):
    table = np.resize(table, (budget, len(table[0])))
    options = {"algorithm": algorithm, "population": population, "integers": integers}
    search, results = Optimizer([0, 5, -3], [1, 5, 9], budget=budget, seed=1, **options), []
    while not search.done:
        search.tell(table[search.result.evaluations :][: len(search.ask())])
        results.append(search.result)
    np.testing.assert_array_equal(search.result.values, table)
    points = search.result.points
    assert ((points >= [0, 5, -3]) & (points <= [1, 5, 9])).all()
    assert not integers or (points % 1 == 0).all()
    for result in results:
        values = result.values
        covers = (values[:, None] <= values).all(axis=2)
        beaten = (covers & (~covers.T | ~np.tri(len(values), dtype=bool))).any(axis=0)
        assert sorted(result.front_rows) == np.flatnonzero(covers.diagonal() & ~beaten).tolist()
        assert result.front[:, 0].tolist() == sorted(result.front[:, 0])


def test_x_and_f_are_the_front():
    result = run()
    assert (result.objectives, result.values.shape) == (2, (90, 2))
    np.testing.assert_array_equal(result.x, result.front_points)
    np.testing.assert_array_equal(result.f, result.front)
    np.testing.assert_array_equal(result.front, [pair(x) for x in result.x])
    assert f"front of {len(result.f)} points" in repr(result)


def test_hypervolume():
    result = told([(0, 10), (10, 0), (5, 5), (6, 6), (-1, math.inf), (math.nan, -9)])
    assert result.hypervolume([10, 20]) == 5 * 10 + 5 * 15
    assert result.hypervolume() == result.hypervolume(11) == 5 * 1 + 5 * 6 + 11
    assert result.hypervolume(0) == told([(math.nan, 1)]).hypervolume() == 0
    assert told([(3, 4)]).hypervolume() == 1
    assert told([3, 4]).hypervolume(5) == 2
    assert told([(-math.inf, 0)]).hypervolume(1) == math.inf
    assert told([(1,) * 8, (0, *(1.5,) * 7)]).hypervolume(2) == pytest.approx(1 + 0.5**7, rel=0.01)
    for reference in ([1, 2, 3], math.inf, "far"):
        with pytest.raises(InputError, match="reference must be 2 finite numbers"):
            result.hypervolume(reference)


@pytest.mark.parametrize("algorithm", ["sms-emoa", "mo-cma", "random"])
@pytest.mark.parametrize("objectives", [2, 3])
def test_saying_the_number_of_objectives_changes_nothing(algorithm, objectives):
    def function(x):
        return (*pair(x), x[0])[:objectives]

    found = run(function, algorithm=algorithm)
    np.testing.assert_array_equal(run(function, algorithm=algorithm, objectives=objectives).points, found.points)
    function.evaluate = lambda points: [function(x) for x in points]
    np.testing.assert_array_equal(run(function, algorithm=algorithm).points, found.points)


def test_by_default_several_values_get_a_front_and_no_point_is_paid_for_twice():
    function = Scripted()
    result = run(function, algorithm="auto", budget=60)
    assert function.calls == len(np.unique(result.points, axis=0)) == 60
    assert len(result.front) > 3


def test_the_first_batch_joins_the_first_population():
    search = Optimizer([-1, -1], 2, budget=99, seed=1, population=12)
    search.tell([pair(x) for x in search.ask()])
    declared = Optimizer([-1, -1], 2, budget=99, seed=1, population=12, objectives=2)
    assert len(search.ask()) < len(declared.ask())


def test_the_attribute_objectives_is_believed_if_it_is_a_number():
    function = Scripted()
    function.objectives = 3
    with pytest.raises(EvaluationError, match="evaluation 1 was 2, but the objective must return 3"):
        run(function)
    assert run(function, objectives=2).objectives == 2
    function.objectives = ["cost", "weight"]
    assert run(function).objectives == 2


@pytest.mark.parametrize("algorithm", ["auto", "sms-emoa", "random"])
@pytest.mark.parametrize("failures", [3, 45])
@pytest.mark.parametrize("failure", [math.nan, math.inf])
def test_a_lone_failure_stands_for_all_values(algorithm, failures, failure, tmp_path):
    script = dict.fromkeys([*range(failures), 50], failure)
    options = {"algorithm": algorithm, "budget": 55, "checkpoint": tmp_path / "journal"}
    result = run(Scripted(script), **options)
    np.testing.assert_array_equal(result.values[list(script)], np.full((len(script), 2), failure))
    assert np.isfinite(result.front).all()
    np.testing.assert_array_equal(run(Scripted({0: RuntimeError()}), **options).values, result.values)


@pytest.mark.parametrize("at", [1, 40, 47])
@pytest.mark.parametrize("trouble", [KeyboardInterrupt(), RuntimeError(), 1.0, (1, 2, 3), (1, None)])
def test_trouble_loses_nothing_and_a_checkpoint_resumes_identically(at, trouble, tmp_path):
    whole, rest = run(), Scripted()
    with pytest.raises(Interrupted if isinstance(trouble, KeyboardInterrupt) else EvaluationError) as caught:
        run(Scripted({at: trouble}), checkpoint=tmp_path / "journal")
    np.testing.assert_array_equal(caught.value.result.values, whole.values[:at])
    np.testing.assert_array_equal(caught.value.result.front, told(whole.values[:at]).front)
    np.testing.assert_array_equal(run(rest, checkpoint=tmp_path / "journal").points, whole.points)
    assert rest.calls == 90 - at


def test_an_algorithm_for_one_objective_refuses_but_keeps_the_batch():
    with pytest.raises(EvaluationError, match="one objective") as caught:
        run(algorithm="cma", population=5)
    assert caught.value.result.values.shape == (5, 2)
    with pytest.raises(InputError, match="one objective"):
        run(algorithm="cma", objectives=2)


def test_a_forgotten_sum_is_noticed():
    with pytest.raises(EvaluationError, match="evaluation 1 was 30, but the objective must return at most 20"):
        run(np.square, lower=[0] * 30)


@pytest.mark.parametrize("target", [0.6, [0.3, 1]])
def test_a_target_must_be_met_by_one_point_in_every_objective(target):
    result = run(target=target, budget=999, population=4)
    assert np.flatnonzero((result.values <= target).all(axis=1)).tolist() == [result.evaluations - 1]


@settings(max_examples=15)
@given(algorithms, st.integers(0, 8), st.booleans())
def test_a_pickle_continues_identically(algorithm, batches, integers):
    options = {"algorithm": algorithm, "budget": 90, "seed": 1, "population": 8, "integers": integers}
    search = Optimizer([-1, -1], 2, **options)
    while not search.done:
        points = search.ask()
        if (batches := batches - 1) == -1:
            search = pickle.loads(pickle.dumps(search))
        search.tell([pair(x) for x in points])
    np.testing.assert_array_equal(search.result.points, run(**options).points)


def test_tell_refuses_another_number_of_values_and_may_be_called_again():
    search = Optimizer(0, 1, algorithm="random", budget=4, population=2)
    search.ask()
    with pytest.raises(InputError, match="equally many for each point"):
        search.tell([(1, 2), 3])
    assert search.objectives is None
    search.tell([(1, 2), math.nan])
    search.ask()
    with pytest.raises(InputError, match="takes 2 values for each point, not 1"):
        search.tell([1, 2])
    search.tell([(2, 1), (3, 3)])
    assert search.result.front.tolist() == [[1, 2], [2, 1]]


@pytest.mark.parametrize("objectives", [2, 3, 7])
def test_a_hypervolume_overflows_only_if_it_is_too_large(objectives):
    def volume(*rows, reference=None):
        values = iter(np.pad(rows, ((0, 0), (0, objectives - 2))))
        result = minimize(lambda x: next(values), 0, 1, algorithm="random", budget=len(rows))
        return result.hypervolume(reference and [*reference, *[1] * (objectives - 2)])

    assert volume((-1.7e308, 1.7e308), (1.7e308, -1.7e308)) == np.inf
    assert volume((1e300, 0)) > 0
    if objectives < 7:  # else it is an estimate
        assert volume((-1.7e308, 0), reference=(1.7e308, 1e-300)) == pytest.approx(3.4e8)
