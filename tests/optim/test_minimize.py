"""What `minimize` promises about any function."""

import math
import multiprocessing
import pickle
import threading
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playbench.errors import InputError, ObjectiveError
from playbench.optim import ALGORITHMS, EvaluationError, OnlyNaNError, minimize
from playbench.optim.blas import one_blas_thread

pytestmark = pytest.mark.filterwarnings("error")

finite = st.floats(allow_nan=False, allow_infinity=False)
boxes = st.lists(st.tuples(finite, finite).map(sorted), min_size=1, max_size=5).map(np.transpose)
seeds = st.integers(0, 2**70)


def sphere(x):
    return float(x @ x)


class Problem:
    def __init__(self, evaluate):
        self.evaluate = evaluate

    def __call__(self, x):
        raise AssertionError("batches go to evaluate")


@given(boxes, st.sampled_from(ALGORITHMS), st.integers(1, 80), seeds, st.lists(st.floats(), max_size=7))
def test_budget_bounds_and_history_hold_whatever_the_function_does(box, algorithm, budget, seed, answers):
    lower, upper = box
    answers = [math.inf, *answers]
    calls = []

    def function(x):
        calls.append((x.copy(), answers[len(calls) % len(answers)]))
        x[:] = math.nan
        return calls[-1][1]

    result = minimize(function, lower, upper, algorithm=algorithm, budget=budget, seed=seed)
    points, values = zip(*calls, strict=True)
    assert result.evaluations == len(calls) == (budget if (lower < upper).any() else 1)
    assert ((lower <= points) & (points <= upper)).all()
    np.testing.assert_array_equal(result.points, points)
    np.testing.assert_array_equal(result.values, values)
    assert result.f == np.nanmin(values)
    np.testing.assert_array_equal(result.x, points[values.index(result.f)])


@pytest.mark.parametrize("algorithm", ["cma", "random"])
def test_a_run_depends_on_its_seed_and_not_on_how_it_is_evaluated(algorithm):
    def run(function, **options):
        return minimize(function, -1, [1, 2, 3], algorithm=algorithm, budget=150, **options)

    first = run(sphere)
    batched = Problem(lambda points: [sphere(x) for x in points])
    for other in (run(sphere, seed=0, workers=3), run(batched)):
        np.testing.assert_array_equal(other.points, first.points)
    assert not np.array_equal(run(sphere, seed=1).points, first.points)


def test_threads_are_used_only_on_request():
    threads = set()
    minimize(lambda x: threads.add(threading.get_ident()) or 0, 0, 1, budget=50)
    assert threads == {threading.get_ident()}
    both = threading.Barrier(2, timeout=10)
    minimize(lambda x: both.wait(), 0, 1, algorithm="cma", budget=8, population=4, workers=2)


def test_a_batch_function_may_overwrite_its_argument():
    def evaluate(points):
        points[:] = 9
        return points[:, 0]

    assert minimize(Problem(evaluate), 0, 1, budget=20).points.max() <= 1


def test_bounds_that_are_not_given_are_the_functions():
    problem = Problem(lambda points: points[:, 0])
    problem.lower, problem.upper = [2, 2], [2, 2]
    assert minimize(problem, budget=1).x.tolist() == [2, 2]
    assert minimize(problem, upper=3, budget=1).x.min() > 2


def test_target_stops_after_the_batch_that_reaches_it():
    options = {"algorithm": "cma", "budget": 999, "seed": 1, "population": 10}
    result = minimize(lambda x: round(sphere(x - 3)), [-5] * 3, 5, target=0, **options)
    assert result.f == 0
    assert result.evaluations == (result.best // 10 + 1) * 10


def test_the_callback_sees_unchanging_views_and_stops_with_true():
    seen = []

    def callback(result):
        seen.append(result)
        return result.evaluations == 40 or result.evaluations

    result = minimize(sphere, -1, [1, 1], algorithm="cma", budget=100, population=10, callback=callback)
    assert [each.evaluations for each in seen] == [10, 20, 30, 40]
    assert np.shares_memory(seen[-2].points, result.points)
    for each in seen:
        assert each.f == each.values.min() == result.values[: each.evaluations].min()
    with pytest.raises(ValueError, match="read-only"):
        result.values[0] = 0


def test_nothing_but_nan_is_an_error():
    seen = []
    with pytest.raises(OnlyNaNError, match="NaN at all 30 points") as caught:
        minimize(lambda x: math.nan, 0, 1, budget=30, callback=lambda result: seen.append(result.f))
    assert np.isnan(seen).all()
    with pytest.raises(ObjectiveError, match="no best point"):
        _ = caught.value.result.x


@pytest.mark.parametrize(
    ("cause", "message"),
    [
        (RuntimeError("no\nluck"), "the objective failed at evaluation 14 with RuntimeError: no luck"),
        (InputError("the level is ragged"), "the level is ragged"),
    ],
)
def test_a_failure_keeps_what_was_paid_for(cause, message):
    values = []

    def function(x):
        if len(values) == 13:
            raise cause
        values.append(sphere(x))
        return values[-1]

    with pytest.raises(ObjectiveError) as caught:
        minimize(function, -1, [1, 1], budget=50, population=10)
    assert caught.value.__cause__ is cause
    error = pickle.loads(pickle.dumps(caught.value))
    assert str(error) == message
    assert error.result.values.tolist() == values
    assert sphere(error.result.x) == error.result.f == min(values)


@pytest.mark.parametrize("answer", [None, "3", 1j, [], [[1], []], {}, np.eye(9)])
def test_an_answer_that_is_no_number_is_an_error(answer):
    with pytest.raises(EvaluationError, match=r"^the objective returned .* at evaluation 1, instead of numbers$"):
        minimize(lambda x: answer, 0, 1, budget=5)
    with pytest.raises(EvaluationError, match=r"^the objective returned .* at evaluations 1 to 5, instead of 5 numb"):
        minimize(Problem(lambda points: answer), 0, 1, algorithm="random", budget=5)


@pytest.mark.parametrize("answer", [1, True, np.float32(1), np.array(1), np.array([1.0])])
def test_any_kind_of_number_will_do(answer):
    assert minimize(lambda x: answer, 0, 1, budget=2).f == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"function": 3}, "objective must be a function"),
        ({"lower": [0, 0, 0]}, "lower has 3 values but upper has 2"),
        ({"lower": [0, 2]}, r"lower\[1\] = 2.0 is above upper\[1\] = 1.0"),
        ({"lower": []}, "lower must be a number or a flat list"),
        ({"lower": [[0, 0]]}, "lower must be a number or a flat list"),
        ({"upper": None}, "give the bound upper"),
        ({"algorithm": "lq-cma"}, "only in a study"),
        ({"upper": [1, math.inf]}, r"upper\[1\] is inf"),
        ({"lower": math.nan}, r"lower\[0\] is nan"),
        ({"budget": 0}, "budget must be a whole number"),
        ({"budget": 2.5}, "budget must be a whole number"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"workers": 0}, "workers must be a whole number"),
        ({"population": 3, "algorithm": "cma"}, "population must be a whole number from 4"),
        ({"population": 2001}, "with a model, the population is at most 2,000"),
        ({"population": 100_000, "upper": [1] * 1001, "algorithm": "random"}, "times the variables is at most"),
        ({"target": math.nan}, "target must be a number"),
        ({"target": [1, 2], "objectives": 3}, "target has 2 numbers for 3 objectives"),
        ({"objectives": 0}, "objectives must be a whole number from 1 to 20"),
        ({"convergence": True}, "restart"),
        ({"log": []}, "log must be a Log"),
        ({"algorithm": "cmaes"}, "did you mean 'cma'"),
        ({"callback": True}, "callback must be a function"),
        ({"checkpoint": True}, "checkpoint must be a path"),
        ({"label": 1}, "label must be a string"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        minimize(**{"function": sphere, "lower": 0, "upper": [1, 1], "budget": 10, **arguments})


def test_ctrl_c_in_a_callback_keeps_the_result():
    def callback(result):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        minimize(sphere, 0, 1, algorithm="random", budget=99, population=7, callback=callback)
    assert caught.value.result.evaluations == 7


@pytest.mark.parametrize(("progress", "terminal"), [(True, True), (True, False), (False, True)])
def test_a_bar_shows_on_request_on_a_terminal_and_leaves_printing_alone(progress, terminal, capsys, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    minimize(lambda x: print("called") or 0, 0, 1, algorithm="random", budget=3, progress=progress)
    printed, shown = capsys.readouterr()
    assert printed == "called\n" * 3
    assert ("100%" in shown) == bool(shown) == (progress and terminal)


def test_progress_may_be_a_function():
    seen = []
    minimize(sphere, 0, 1, algorithm="random", budget=3, progress=lambda *done_of: seen.append(done_of))
    assert seen == [(0, 3), (1, 3), (2, 3), (3, 3)]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_another_threads_linear_algebra_holds_up_no_search_and_no_forked_process():
    inside, forked = threading.Event(), threading.Event()

    def fitting():
        with one_blas_thread():
            inside.set()
            forked.wait()

    threading.Thread(target=fitting, daemon=True).start()
    inside.wait()
    child = multiprocessing.get_context("fork").Process(target=minimize, args=(sphere, 0, 1), kwargs={"budget": 9})
    with warnings.catch_warnings(action="ignore"):  # Python 3.12 warns of a fork among threads
        child.start()
    minimize(sphere, 0, 1, budget=9)
    forked.set()
    child.join(60)
    child.kill()
    assert child.exitcode == 0
