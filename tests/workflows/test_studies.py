"""Running studies: their results, and what survives kills, failures and changes."""

import contextlib
import json
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playbench.cli.main import main
from playbench.errors import InputError, OverwriteError
from playbench.optim import Log, Sapeo, minimize
from playbench.suites import problem
from playbench.workflows import Results, run_study
from playbench.workflows.studies.arrivals import arrivals
from playbench.workflows.studies.plan import Plan
from support import full_disk_at, run_python

OWN = """\
import os, pathlib, random, sys, time
import numpy as np
from shift import SHIFT

HERE = pathlib.Path(__file__).parent

def sphere(x):
    return (x - SHIFT) @ (x - SHIFT)

def slow(x):
    time.sleep(0.01)
    return x @ x + random.random()

def fragile(x):
    return x @ x if (HERE / "mended").exists() else 1 / 0

def blind(function, lower, upper, budget, seed, width=1):
    print("searching")
    with (HERE / "begun").open("a") as file:
        file.write(f"{seed}\\n")
    while True:
        try:
            function.evaluate(np.random.uniform(lower, upper, (width, len(lower))))
        except Exception:
            raise RuntimeError("no function") from None

def crash(function, lower, upper, budget, seed):
    os._exit(7)

def leave(function, lower, upper, budget, seed):
    sys.exit("enough")

def stray(function, lower, upper, budget, seed):
    function(upper + 1)

def idle(function, lower, upper, budget, seed):
    pass

def stubborn(function, lower, upper, budget, seed, beyond=0):
    for x in (upper + beyond, lower, lower):
        try:
            function(x)
        except Exception:
            pass

def patchy(x):
    return 1 / int(x[0] < 0)
"""
SLOW = """\
budget = 5
seeds = 40
algorithms = [{ code = "mine.py:blind" }]
problems = [{ code = "mine.py:slow", lower = -1, upper = [1, 1] }]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(OWN)
    (tmp_path / "shift.py").write_text("SHIFT = 0.5\n")
    (tmp_path / "slow.toml").write_text(SLOW)
    return tmp_path


def own(name="sphere", **keys):
    return {"code": f"mine.py:{name}", "lower": -2, "upper": 2, "dimension": 3, **keys}


def small(**changes):
    return {"budget": 20, "seeds": 2, "algorithms": [{"code": "mine.py:blind"}], "problems": [own()], **changes}


def tables(out):
    names = ("runs", "progress", "best", "generations")
    read = {name: pd.read_csv(f"{out}/{name}.csv") for name in names}
    return {name: table.drop(columns="seconds", errors="ignore").to_csv() for name, table in read.items()}


def begun(folder):
    return len((folder / "begun").read_text().split()) if (folder / "begun").exists() else 0


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextlib.contextmanager
def started(*arguments, stderr=subprocess.DEVNULL):
    process = subprocess.Popen([sys.executable, "-m", *arguments], stdout=subprocess.PIPE, stderr=stderr)
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


def test_the_tables_hold_what_minimize_finds():
    problems = [
        {"suite": "mario-gan-offset", "functions": 34, "instances": 2, "dimensions": 10},
        {"suite": "top-trumps", "functions": 3, "instances": 1, "dimensions": 88, "noise_seed": 4, "budget": 25},
        {"suite": "mario-gan-biobj", "functions": 1, "instances": 1, "dimensions": 20},
    ]
    algorithms = ["random", {"name": "=careful", "algorithm": "sapeo", "alpha": 0.1}]
    results = run_study({"budget_per_dimension": 3, "algorithms": algorithms, "problems": problems}, "out", workers=1)
    assert results.counts == {"done": 6, "failed": 0, "missing": 0}
    runs, progress, best = (pd.read_csv(f"out/{name}.csv") for name in ("runs", "progress", "best"))
    assert runs.budget.tolist() == runs.evaluations.tolist() == [30, 30, 25, 25, 60, 60]
    assert runs.algorithm[1] == "'=careful"
    assert json.loads(runs.settings[1])["alpha"] == 0.1
    assert runs.run_seed.nunique() == 3
    for row in runs.itertuples():
        noise = None if pd.isna(row.noise_seed) else int(row.noise_seed)
        p = problem(row.suite, row.function, row.instance, row.dimension, noise_seed=noise)
        algorithm = "random" if row.algorithm == "random" else Sapeo(alpha=0.1)
        result = minimize(p, p.lower, p.upper, algorithm=algorithm, budget=row.budget, seed=row.run_seed)
        columns = ["f1", "f2"][: p.objectives]
        steps, front = progress[progress.run == row.run], best[best.run == row.run]
        assert np.array_equal(steps[columns], result.values.reshape(row.budget, -1)[steps.evaluation - 1])
        assert np.array_equal(front[columns], result.front)
        assert np.array_equal([json.loads(x) for x in front.x], result.front_points)
        assert (row.format, row.version, row.problem) == (1, p.version, p.name)
        assert p.weights_sha256 in (None, row.weights_sha256)


def test_bbob_is_cocos_and_a_run_ends_at_the_last_target():
    import cocoex

    problems = {"suite": "bbob", "functions": [1, 8], "instances": 3, "dimensions": 2}
    study = {"budget": 150, "algorithms": ["lq-cma", "pycma", "auto"], "problems": problems}
    runs = list(run_study(study, "out", workers=1))
    for run in runs:
        theirs = cocoex.BareProblem("bbob", run.case.function, 2, 3)
        assert theirs(run.best_points[0]) == run.best_values[0, 0]
        assert (run.evaluations < 150) == (run.best_values[0, 0] - theirs.best_value() < 1e-8)
        assert (abs(run.best_points) <= 5).all()
    assert [run.evaluations < 150 for run in runs[:3]] == [True, False, True]


def test_an_audit_agrees_with_a_log_and_changes_no_run():
    study = small(budget=70, seeds=1, algorithms=["thesis-sapeo", "cma", "ego"], problems=own(dimension=2))
    audited, plain = (list(run_study(study | {"audit": audit}, str(audit), workers=1)) for audit in (True, False))
    assert [run.values.tolist() for run in audited] == [run.values.tolist() for run in plain]
    lazy, exact, ego = audited
    assert not len(exact.generations["pool"])
    assert ego.generations["predictions"].sum() == 70 - 8

    def sphere(x):
        return (x - 0.5) @ (x - 0.5)

    log = Log(truth=sphere)
    seed = pd.read_csv("True/runs.csv").run_seed[0]
    result = minimize(sphere, [-2, -2], 2, algorithm="thesis-sapeo", budget=70, seed=seed, log=log)
    ranked = lazy.generations["pool"] > 0
    assert lazy.generations["selection_errors"][ranked].tolist() == [each.selection_errors for each in log.rankings]
    held = [
        low <= truth <= high
        for entry in log.predictions
        for point, low, truth, high in zip(entry.points, entry.low, entry.truth, entry.high, strict=True)
        if not (result.points[: entry.spent] == point).all(axis=1).any()
    ]
    assert (lazy.generations["predictions"].sum(), lazy.generations["held"].sum()) == (len(held), sum(held))
    assert lazy.generations["promised"][-1] == 0.95
    offers = list(enumerate(result.values, 1))
    for entry in log.rankings:
        owed = [row for row in entry.ranking[: entry.selected] if not entry.evaluated[row]]
        offers += enumerate(entry.truth[owed], entry.spent + 1)
    for spent in range(1, 75):
        assert lazy.potential[lazy.potential_when <= spent].min() == min(value for at, value in offers if at <= spent)


@given(
    st.integers(1, 3).flatmap(
        lambda m: st.lists(st.tuples(*[st.sampled_from([0, 1, 2, 3, np.inf, np.nan])] * m), min_size=1)
    )
)
def test_arrivals_against_their_definition(rows):
    values = np.array(rows, float)
    usable = [row for row in range(len(rows)) if np.isfinite(values[row]).all()]
    improved = [row for row in usable if not any((values[k] <= values[row]).all() for k in usable if k < row)]
    front = [row for row in improved if not any((values[k] <= values[row]).all() for k in improved if k != row)]
    found, best = arrivals(values)
    assert (found.tolist(), sorted(best)) == (improved, front)


def test_a_study_with_no_game_imports_none(folder):
    code = (
        "import sys; from playbench.cli.main import main; main(['run', 'slow.toml', '--dry-run']); print(*sys.modules)"
    )
    assert not {"numba", "matplotlib"} & set(run_python(code, cwd=folder)[0].split())


def test_an_own_optimiser_gets_its_budget_and_no_more():
    algorithms = [{"code": "mine.py:blind", "options": {"width": 7}}]
    (run,) = run_study(small(seeds=1, algorithms=algorithms, problems=own(integers=[1])), "out")
    np.random.seed(pd.read_csv("out/runs.csv").run_seed[0])  # noqa: NPY002
    points = np.random.uniform(-2, 2, (20, 3))  # noqa: NPY002
    points[:, 1] = points[:, 1].round()
    assert run.evaluations == 20
    assert run.best_values[0, 0] == pytest.approx(((points - 0.5) ** 2).sum(axis=1).min())


def test_failures_are_recorded_and_tried_again(folder, capsys):
    names = ("crash", "leave", "stray", "idle")
    study = small(seeds=1, algorithms=[*({"code": f"mine.py:{name}"} for name in names), "cma"])
    results = run_study(study, "theirs", workers=1)
    assert results.counts == {"done": 1, "failed": 4, "missing": 0}
    errors = pd.read_csv("theirs/runs.csv").error.tolist()
    for error, cause in zip(
        errors, ("status 7", "enough (mine.py", "outside the bounds", "evaluated nothing"), strict=False
    ):
        assert cause in error

    (folder / "fragile.toml").write_text(
        SLOW.replace("slow", "fragile").replace("40", "1").replace('{ code = "mine.py:blind" }', '"cma"')
    )
    assert main(["run", "fragile.toml"]) == 1
    assert "ZeroDivisionError: division by zero (mine.py, line 15)" in capsys.readouterr().err
    (folder / "mended").touch()
    assert main(["run", "fragile.toml", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["done"] == 1


def test_an_optimiser_cannot_hide_a_failure_and_each_cause_is_told(folder, capsys):
    (folder / "hidden.toml").write_text("""
budget = 5
seeds = 12
algorithms = [{ code = "mine.py:stubborn" }, { code = "mine.py:stubborn", name = "astray", options = { beyond = 1 } }]
problems = [{ code = "mine.py:patchy", lower = -1, upper = [1, 1] }]
""")
    assert main(["run", "hidden.toml", "--workers", "1"]) == 1
    first, second = (line for line in capsys.readouterr().err.splitlines() if line.startswith("Failed"))
    assert "stubborn on patchy, seed 1, and 11 more: the objective failed with ZeroDivisionError" in first
    assert second.endswith("and 11 more: the optimiser offered a point outside the bounds")


def test_a_dry_run_checks_the_folder_and_an_old_report_is_told_of(folder, unbroken, capsys):
    shutil.copytree(unbroken, "slow-results")
    (folder / "slow-results/report").mkdir()
    (folder / "slow-results/report/index.html").touch()
    assert main(["run", "slow.toml"]) == 0
    assert "earlier results" not in capsys.readouterr().err
    (folder / "slow.toml").write_text(SLOW.replace("40", "39"))
    assert (main(["run", "slow.toml", "--dry-run"]), main(["run", "slow.toml", "--dry-run", "--force"])) == (2, 0)
    assert "it has the seed 40" in capsys.readouterr().err
    assert len(Results("slow-results")) == 40
    assert main(["run", "slow.toml", "--force"]) == 0
    assert "is of earlier results" in capsys.readouterr().err


def test_a_crash_among_brief_runs_costs_only_its_own():
    study = small(seeds=1, algorithms=[{"name": str(number), "algorithm": "random"} for number in range(24)])
    study["algorithms"].insert(12, {"code": "mine.py:crash"})
    assert [run.algorithm for run in run_study(study, "out", workers=1) if run.error] == ["crash"]
    assert Results("out").counts["done"] == 24


def test_a_study_may_grow_but_a_changed_one_never_mixes(folder):
    run_study(small(), "out", workers=1)
    grown = small(seeds=3, problems=[own(name="sphere", upper=3) | {"name": "wide"}, own()])
    assert len(run_study(grown, "out", workers=1)) == begun(folder) == 6
    before = tables("out")
    for changes, cause in [
        ({"budget": 21}, "budget = 20, not 21"),
        ({"seeds": 2}, "it has the seed 3"),
        ({"audit": True}, "its audit was false"),
        ({"problems": [own()]}, "it has the problem 'wide'"),
        ({"algorithms": [{"code": "mine.py:blind", "options": {"width": 2}}]}, "width = None, not 2"),
    ]:
        with pytest.raises(OverwriteError, match=cause):
            run_study(grown | changes, "out")
    (folder / "shift.py").write_text("SHIFT = -1.25\n")
    with pytest.raises(OverwriteError, match="has other code"):
        run_study(grown, "out")
    assert tables("out") == before
    for run in run_study(grown, "out", workers=1, overwrite=True):
        assert run.best_values[0, 0] == pytest.approx(((run.best_points + 1.25) ** 2).sum())
    (folder / "shift.py").write_text("SHIFT = 0.5\n")
    run_study(grown, "out", overwrite=True)
    assert (tables("out"), begun(folder)) == (before, 12)


def test_a_users_table_is_not_replaced_and_a_later_format_is_refused(folder):
    (folder / "runs.csv").write_text("mine")
    with pytest.raises(OverwriteError, match=r"runs\.csv exists already"):
        run_study(small(), folder)
    (folder / "study.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="has format 2"):
        Results(folder)
    (folder / "study.json").write_text("[")
    with pytest.raises(InputError, match="damaged"):
        run_study(small(), folder)


def test_a_plan_that_is_damaged_anywhere_is_refused(unbroken):
    data, rng = (unbroken / "study.json").read_bytes(), np.random.default_rng(0)
    for place in range(len(data)):
        damaged = data[:place] + rng.choice([b"", b"7", b"-", b"[]", b"\xff"]) + data[place + 1 :]
        with contextlib.suppress(InputError):
            assert Plan.from_json(damaged) == Plan.from_json(data)


def test_a_full_disk_gets_one_line_and_the_study_goes_on_afterwards(unbroken, capsys):
    with full_disk_at(2000):
        assert main(["run", "slow.toml", "--workers", "1"]) == 2
    assert capsys.readouterr().err.endswith(".log: File too large\n")
    assert 0 < len(Results("slow-results")) < 40
    run_study("slow.toml", "slow-results", workers=1)
    assert tables("slow-results") == tables(unbroken)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    for name, text in (("mine.py", OWN), ("shift.py", "SHIFT = 0.5\n"), ("slow.toml", SLOW)):
        (folder / name).write_text(text)
    run_study(folder / "slow.toml", folder / "out", workers=1)
    return folder / "out"


def test_a_kill_loses_only_the_runs_under_way(folder, unbroken):
    for stop, runs in ((signal.SIGKILL, 8), (signal.SIGINT, 20)):
        with started("playbench", "run", "slow.toml", "--workers", "2") as process:
            wait_for(lambda runs=runs: begun(folder) >= runs)
            process.send_signal(stop)
            assert process.wait() != 0
    assert 16 <= Results("slow-results").counts["done"] < 40
    run_study("slow.toml", "slow-results")
    assert begun(folder) <= 40 + 4
    assert tables("slow-results") == tables(unbroken)


def test_a_torn_or_damaged_record_is_run_again(folder, unbroken):
    shutil.copytree(unbroken, "out")
    (journal,) = (folder / "out/journals").iterdir()
    journal.write_bytes(journal.read_bytes().replace(b'"evaluations":5', b'"evaluations":6', 1)[:-9])
    run_study("slow.toml", "out", workers=1)
    assert (begun(folder), tables("out")) == (2, tables(unbroken))


def test_batches_at_once_make_the_whole(folder, unbroken):
    assert run_study("slow.toml", "out", batch=(3, 3), workers=1).counts["missing"] == 27
    assert not (folder / "out/runs.csv").exists()
    command = ("playbench", "run", "slow.toml", "--out", "out", "--workers", "1", "--batch")
    with started(*command, "1/3") as first, started(*command, "2/3") as second:
        assert (first.wait(), second.wait()) == (0, 0)
    assert (begun(folder), tables("out")) == (40, tables(unbroken))
    assert main(["run", "slow.toml", "--batch", "0/3"]) == main(["run", "slow.toml", "--batch", "3"]) == 2


def test_a_cluster_that_loses_a_worker_gives_the_same_and_a_lost_scheduler_gets_one_line(folder, unbroken):
    loopback = ("--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", "scheduler.json")
    worker = ("distributed.cli.dask_worker", *loopback, "--no-nanny", "--nthreads", "1", "--local-directory", "dask")
    scheduler = ("distributed.cli.dask_scheduler", *loopback, "--port", "0", "--dashboard-address", "127.0.0.1:0")
    with started(*scheduler) as head, started(*worker) as doomed:
        wait_for(lambda: (folder / "scheduler.json").exists() and (folder / "scheduler.json").stat().st_size)
        address = json.loads((folder / "scheduler.json").read_text())["address"]
        with started("playbench", "run", "slow.toml", "--cluster", address, "--json") as study:
            wait_for(lambda: begun(folder) >= 3)
            with started(*worker):
                doomed.kill()
                assert json.loads(study.communicate(timeout=90)[0])["done"] == 40
        command = ("playbench", "run", "slow.toml", "--cluster", address, "--out", "lost")
        with started(*command, stderr=subprocess.PIPE) as study:
            assert any(b"Waiting for workers" in line for line in study.stderr)
            head.kill()
            (line,) = study.stderr.read().splitlines()
            assert study.wait() == 2 and b"was lost" in line
    assert tables("slow-results") == tables(unbroken)
