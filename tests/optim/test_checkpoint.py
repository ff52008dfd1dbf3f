"""A run resumes from its checkpoint as if never broken, and no other file is harmed."""

import contextlib
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playbench.errors import InputError
from playbench.optim import EvaluationError, minimize


class Counted:
    def __init__(self, limit=None, error=KeyboardInterrupt):
        self.calls, self.limit, self.error = [], limit, error

    def __call__(self, x):
        if len(self.calls) == self.limit:
            raise self.error
        self.calls.append(x)
        return np.nan if x[0] > 0.8 else x @ x


def run(function, checkpoint=None, **options):
    options = {"lower": -1, "upper": [1, 1], "algorithm": "cma", "budget": 100, "seed": 1, **options}
    return minimize(function, checkpoint=checkpoint, **options)


def assert_same(one, other):
    np.testing.assert_array_equal(one.points, other.points)
    np.testing.assert_array_equal(one.values, other.values)
    assert (one.best, one.seed) == (other.best, other.seed)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new folder" / "run.journal"


@settings(max_examples=25)
@given(st.sampled_from(["cma", "random"]), st.integers(0, 99), st.sampled_from([None, 0.02]))
def test_ctrl_c_loses_and_repeats_nothing(tmp_path_factory, algorithm, limit, target):
    path = tmp_path_factory.mktemp("run") / "journal"
    whole = run(Counted(), algorithm=algorithm, target=target)
    limit %= whole.evaluations
    with pytest.raises(KeyboardInterrupt):
        run(Counted(limit), path, algorithm=algorithm, target=target)
    rest = Counted()
    assert_same(run(rest, path, algorithm=algorithm, target=target), whole)
    assert len(rest.calls) == whole.evaluations - limit


def test_a_process_that_dies_at_once_loses_nothing(path):
    script = """
import itertools, os, sys
from playbench.optim import minimize
calls = itertools.count()
function = lambda x: os._exit(9) if next(calls) == 40 else float("nan") if x[0] > 0.8 else x @ x
minimize(function, -1, [1, 1], algorithm="cma", budget=100, seed=1, checkpoint=sys.argv[1])
"""
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == 9
    assert_same(run(Counted(60), path), run(Counted()))


def test_threads_that_finish_after_a_failure_are_kept(path):
    whole, function = run(Counted()), Counted()
    with pytest.raises(EvaluationError) as caught:
        run(lambda x: None if (x == whole.points[19]).all() else function(x), path, workers=4)
    assert caught.value.result.evaluations == len(function.calls)
    assert_same(run(function, path, workers=2), whole)
    assert len(function.calls) == 100


@pytest.mark.parametrize(("cut", "junk"), [(1, b""), (20, b""), (36, b""), (100, b""), (5, bytes(200))])
def test_a_torn_end_is_dropped(path, cut, junk):
    whole = run(Counted(), path)
    data = path.read_bytes()
    path.write_bytes(data[:-cut] + junk)
    assert_same(run(Counted(3), path), whole)
    assert path.read_bytes() == data


def test_another_budget_is_the_same_run(path):
    run(Counted(), path, budget=45)
    assert_same(run(Counted(55), path), run(Counted()))
    assert_same(run(Counted(0), path, budget=20), run(Counted(), budget=20))


def test_a_batch_function_gets_only_what_is_missing(path):
    function = Counted(55)
    function.evaluate = lambda points: [function(x) for x in points]
    run(Counted(), path, budget=45)
    assert_same(run(function, path), run(Counted()))
    assert_same(run(Counted(0), path), run(Counted()))


@pytest.mark.parametrize(
    "change", [{"seed": 2}, {"algorithm": "random"}, {"upper": [1, 2]}, {"population": 8}, {"label": "other"}]
)
def test_other_settings_are_refused(path, change):
    run(Counted(), path)
    data = path.read_bytes()
    with pytest.raises(InputError, match=f"was made with {next(iter(change))}="):
        run(Counted(0), path, **change)
    assert path.read_bytes() == data


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"my notes\n", "is not a playbench checkpoint"),
        (lambda data: data.replace(b"journal 1", b"journal 2"), "has format '2'"),
        (lambda data: data[:40], "damaged header"),
        (lambda data: data.replace(b"{", b"[" * 100_000, 1), "damaged header"),
        (lambda data: data[:-100] + b"oops" + data[-96:], "damaged at record 98"),
        (lambda data: data.replace(b'"seed": 1', b'"seed": 2')[:-1], "holds other points"),
    ],
)
def test_a_file_that_is_not_this_runs_is_left_alone(path, spoil, message):
    run(Counted(), path)
    data = spoil(path.read_bytes())
    path.write_bytes(data)
    with pytest.raises(InputError, match=message):
        run(Counted(0), path, seed=2 if "other points" in message else 1)
    assert path.read_bytes() == data


@given(st.data())
def test_a_mutated_file_gives_the_same_run_or_our_own_error(tmp_path_factory, data):
    path = tmp_path_factory.mktemp("run") / "journal"
    whole, stored = run(Counted(), path, algorithm="random", budget=9), path.read_bytes()
    at, cut = data.draw(st.integers(0, len(stored))), data.draw(st.integers(0, 40))
    path.write_bytes(stored[:at] + data.draw(st.binary(max_size=40)) + stored[at + cut :])
    with contextlib.suppress(InputError):
        assert_same(run(Counted(), path, algorithm="random", budget=9), whole)


def test_a_disk_that_is_full_for_a_moment_spoils_nothing(path):
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)

    def function(x):
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, usual[1]) if path.stat().st_size < 1000 else usual)
        return Counted()(x)

    try:
        with pytest.raises(InputError, match="as a checkpoint: File too large"):
            run(function, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert path.stat().st_size == 1000
    assert_same(run(Counted(), path), run(Counted()))
    assert_same(run(Counted(0), path), run(Counted()))


@pytest.mark.parametrize("removed", [False, True])
def test_another_run_may_share_the_file_and_remove_it(path, removed):
    def other_run(so_far):
        if so_far.evaluations == 12:
            run(Counted(), path)
            if removed:
                path.unlink()

    first = run(Counted(), path, callback=other_run)
    assert_same(run(Counted(100 * removed), path), first)


def test_an_empty_file_will_do_but_not_a_folder(tmp_path):
    (tmp_path / "empty").touch()
    assert run(Counted(), tmp_path / "empty").evaluations == 100
    with pytest.raises(InputError, match=r"folder|cannot use"):
        run(Counted(0), tmp_path)
