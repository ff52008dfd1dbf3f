"""Line walks, against functions whose figures are known and against SciPy, COCO and the problems themselves."""

import json
import re
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from playbench.cli.main import main
from playbench.errors import PlaybenchError
from playbench.suites import best_known, problem
from playbench.workflows import survey, walk
from playbench.workflows.walking.content import tour
from support import full_disk_at

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
SMALL = {"points": 11, "samples": 20, "workers": 1}


def figures(function, **options):
    return walk(function, [0], [1], **options).landscapes[0]


def test_plateaus():
    stairs = figures(lambda x: np.floor(4 * x[0] - 0.5), samples=0)
    assert (stairs.flat_steps, stairs.flat_lines, stairs.commonest_share) == (0.96, 0, None)
    shelf = walk(lambda x: max(x[0], 0.7), [0, 0], [1, 1], samples=4000).landscapes[0]
    assert (shelf.flat_steps, shelf.flat_lines) == (pytest.approx(0.85, abs=0.006), 0.5)
    assert shelf.commonest_share == pytest.approx(0.7, abs=0.03)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1.7e306, 0), (5e-324, 0), (2**-52, 1)])
def test_a_ramp_at_any_scale(scale, offset):
    ramp = figures(lambda x: offset + round(100 * x[0]) * scale)
    assert ramp.autocorrelation == pytest.approx(1 - 3 / 101)
    assert ramp.correlation_length == pytest.approx(0.2176, abs=0.003)  # solves 1 - 3t + 2t³ = 1/e
    assert (ramp.flat_steps, ramp.local_minima) == (0, 0) and ramp.trend > 0.99


def test_a_wave_and_noise():
    wave = figures(lambda x: np.sin(2 * np.pi * 50 * x[0]), points=2001)
    assert wave.autocorrelation == pytest.approx(np.cos(2 * np.pi * 50 / 2000), abs=1e-3)
    assert wave.correlation_length == pytest.approx(np.arccos(1 / np.e) / (2 * np.pi * 50), rel=0.01)
    assert wave.local_minima == 50
    rng = np.random.default_rng(0)
    found = walk(lambda x: rng.random(), [0], [1], points=3001)
    noise, y = found.landscapes[0], stats.zscore(found.lines[0].values[:, 0])
    assert noise.autocorrelation == pytest.approx(y[1:] @ y[:-1] / len(y))
    assert abs(noise.trend) < 0.02 and noise.commonest_share == 0
    assert noise.local_minima == pytest.approx(1000, rel=0.05)


def test_rank_correlation_and_its_interval_are_scipys():
    found = walk(
        lambda x: np.nan if x[1] > 0.9 else np.inf if x[0] > 0.9 else round(5 * x[0]), [0, 0], [1, 1], stand_in=sum
    )
    kept = found.sample[:, 1] <= 0.9
    assert np.array_equal(found.sample_values[:, 1], found.sample.sum(axis=1))
    pair = tuple(found.sample_values[kept].T)
    assert (found.correlation.value, found.correlation.vectors) == (
        pytest.approx(stats.spearmanr(*pair)[0]),
        kept.sum(),
    )
    reference = stats.bootstrap(
        pair, lambda a, b: stats.spearmanr(a, b)[0], paired=True, n_resamples=500, method="percentile", random_state=1
    )
    assert found.correlation.interval == pytest.approx(tuple(reference.confidence_interval), abs=0.01)
    rare = walk(lambda x: (x[0] > 0.995, x[0]), [0], [1]).correlation
    assert rare.value > 0 and rare.interval is None


@pytest.mark.parametrize(("value", "flat"), [(3.0, 1), (np.inf, 1), (-np.inf, 1), (np.nan, None)])
def test_a_constant(value, flat):
    found = walk(lambda x: value, [0, 0], [1, 1], stand_in=sum, **SMALL)
    curve = json.loads(json.dumps(found.summary(), allow_nan=False))["curves"][0]
    assert curve["flat_steps"] == curve["flat_lines"] == curve["commonest_share"] == flat
    assert curve["autocorrelation"] is curve["correlation_length"] is curve["trend"] is found.correlation.value is None
    assert curve["not_finite"] == (value != 3) and "undefined" in str(found)


@pytest.mark.parametrize(
    "function", [lambda x: np.nan, lambda x: np.inf if x[0] > 1e308 else (x[0], 1.7e308)], ids=["nan", "huge"]
)
def test_awkward_values_are_saved(function, tmp_path):
    function.__name__ = "=<b>名"
    found = walk(function, [-1.7e308], [1.7e308], **SMALL)
    page = found.save(tmp_path).read_text("utf-8")
    assert "=&lt;b&gt;名" in page and "<b>名" not in page
    table = pd.read_csv(tmp_path / "values.csv")
    np.testing.assert_allclose(table.f1[table.line == "x[0]"], found.lines[0].values[:, 0])
    assert set(table.name) == {"'=<b>名"}


@pytest.mark.parametrize(
    ("suite", "function"), [("mario-gan-offset", 25), ("mario-gan-biobj", 1), ("top-trumps-biobj", 2)]
)
def test_values_are_the_problems_own(suite, function):
    found, p = walk(suite, function=function, variables=[0, 2], to="best", **SMALL), problem(suite, function)
    assert found.record == p.record and found.lines[-1].vectors[-1].tolist() in best_known(p).points.tolist()
    for line in found.lines:
        expected = [np.append(p(x), p.stand_in(x) if p.stand_in else []) for x in line.vectors]
        assert np.array_equal(line.values, expected) and np.ptp(np.diff(line.positions)) < 1e-12
        assert not p.integers or not (line.vectors % 1).any()
    assert np.array_equal(np.delete(found.lines[1].vectors, 2, 1)[3], np.delete(found.through, 2))


def test_coco():
    cocoex = pytest.importorskip("cocoex")
    for found, number in zip(survey("bbob", "6-7", instance=2, dimension=3, **SMALL).walks, (6, 7), strict=True):
        line, reference = found.lines[2], cocoex.BareProblem("bbob", number, 3, 2)
        assert line.positions.tolist() == pytest.approx(range(-5, 6))
        assert line.values[:, 0].tolist() == [reference(x) for x in line.vectors]
    assert walk("bbob-biobj", **SMALL).labels == ["f1", "f2"]


def test_seeds_variables_and_integers():
    first, again, other = (
        walk(np.sum, 0, 1, dimension=300, points=3, samples=n, seed=s) for n, s in ((2, 1), (5, 1), (2, 2))
    )
    assert len(set(first.variables)) == 256 and first.variables == again.variables != other.variables
    assert first.through.tolist() == again.through.tolist() != other.through.tolist()
    mixed = walk(sum, [0, 5, 0, 0], [3, 5, 25, 1], integers=[0, 2], **SMALL)
    assert mixed.variables == [0, 2, 3]
    assert [line.positions.tolist() for line in mixed.lines[:2]] == [[0, 1, 2, 3], list(range(0, 25, 3))]


def test_progress_counts_each_evaluation():
    told = []
    walk(sum, [0], [1], points=3, samples=2, progress=lambda *both: told.append(both))
    assert told == [(done, 6) for done in range(1, 7)]


def test_pictures_stand_where_the_value_changes():
    p = problem("mario-gan", 51)
    shown = tour(walk(p, variables=7, samples=0))
    values = shown.line.values[:, 0]
    assert len(shown.stops) > 2 and all(values[stop] != values[stop - 1] for stop in shown.stops[1:])
    before, after = (p.content(x).symbols for x in shown.line.vectors[shown.stops[:2]])
    assert np.array_equal(shown.changed[1] + [0, 15 + 28], np.argwhere(before != after))  # the second segment


def test_the_command_writes_its_files(tmp_path, capsys):
    command = ["walk", "top-trumps", "--variables", "0", "--samples", "9", "--json", "--out", str(tmp_path)]
    assert main(command) == 0
    assert capsys.readouterr().out == (tmp_path / "result.jsonl").read_text()
    for stem in ("lines", "content", "sample"):
        assert (tmp_path / f"{stem}.pdf").read_bytes().startswith(b"%PDF")
        assert (tmp_path / f"{stem}.png").read_bytes().startswith(b"\x89PNG")
    assert re.findall(r'(?:src|href)="(.{5})', (tmp_path / "report.html").read_text("utf-8")) == ["data:"] * 3
    table = pd.read_csv(tmp_path / "values.csv")
    assert table.line.value_counts().to_dict() == {"x[0]": 46, "random": 9, "through": 1}
    assert set(zip(table.format_version, table.name, strict=True)) == {(1, "top-trumps_f01_i01_d88")}
    assert main(command) == 2 and "--force" in capsys.readouterr().err
    (tmp_path / "sample.pdf").write_text("mine")
    walk(sum, [0], [1], points=3, samples=0).save(tmp_path, overwrite=True)
    assert {path.name for path in tmp_path.glob("*.p??")} == {"lines.pdf", "lines.png", "sample.pdf"}


FRAIL = """
import os, pathlib
def cost(x):
    with open(pathlib.Path(__file__).with_name("calls"), "a") as calls:
        if calls.tell() == int(os.environ.get("LAST_CALL", -1)):
            os.kill(os.getpid(), 9)
        calls.write(".")
    return x[0] / 3 if x[0] < 0.8 else float("nan")
"""


def test_the_command_goes_on_after_a_kill_and_a_full_disk(tmp_path, capsys, monkeypatch):
    (file := tmp_path / "frail.py").write_text(FRAIL)
    calls, out = tmp_path / "calls", tmp_path / "out"
    command = ["walk", f"{file}:cost", "--lower", "0", "--upper", "1", "--dimension", "1", "--points", "30"]
    command += ["--samples", "0", "--workers", "1", "--json", "--out", str(out)]
    with monkeypatch.context() as patch:
        patch.setenv("LAST_CALL", "9")
        assert subprocess.run([sys.executable, "-m", "playbench", *command]).returncode == -signal.SIGKILL
    with full_disk_at((out / "walk.checkpoint").stat().st_size + 300):
        assert main(command) == 2
    assert "walk.checkpoint" in capsys.readouterr().err.splitlines()[-1]
    assert main(command) == 0 and not (out / "walk.checkpoint").exists()
    assert len(calls.read_text()) == 31 + 1  # one value did not fit
    whole = walk(f"{file}:cost", [0], 1, points=30, samples=0)
    assert json.loads(capsys.readouterr().out) == whole.summary()
    stored = pd.read_csv(out / "values.csv", converters={"f1": lambda text: float(text or "nan")}).f1[1:]
    np.testing.assert_array_equal(stored, whole.lines[0].values[:, 0])


def test_a_checkpoint_recalls_nothing_stale(tmp_path):
    file, options = tmp_path / "mine.py", {"checkpoint": tmp_path / "kept", **SMALL}
    for factor, seed, names in ((1, 0, "fg"), (2, 0, "fg"), (2, 1, "fg"), (2, 1, "gf"), (2, 1, "gg")):
        file.write_text(f"f = lambda x: {factor} * x[0]\ng = lambda x: -x[0]\n")
        found = walk(f"{file}:{names[0]}", [0], 1, stand_in=f"{file}:{names[1]}", seed=seed, **options)
        assert np.array_equal(found.sample_values, found.sample * [{"f": factor, "g": -1}[name] for name in names])


def test_a_noisy_walk_goes_on_with_the_same_noise(tmp_path):
    def stop(done, total):
        if done > 4:
            raise KeyboardInterrupt

    # The point itself lies on each line.
    options = {"function": 3, "noise_seed": 1, "variables": "0-2", "points": 3, "samples": 2}
    options["through"] = problem("top-trumps", 3, 1).lower
    with pytest.raises(KeyboardInterrupt):
        walk("top-trumps", **options, checkpoint=tmp_path / "kept", progress=stop)
    resumed, whole = walk("top-trumps", **options, checkpoint=tmp_path / "kept"), walk("top-trumps", **options)
    assert [line.values.tolist() for line in resumed.lines] == [line.values.tolist() for line in whole.lines]
    assert whole.lines[1].values[0] != whole.lines[2].values[0]
    assert resumed.subject.function.evaluations < whole.subject.function.evaluations


def test_the_command_takes_own_code_and_several_functions(tmp_path, capsys):
    (file := tmp_path / "mine.py").write_text("def up(x):\n    print('!')\n    return x[0]\ndown = lambda x: -x[0]\n")
    own = [f"{file}:up", "--lower", "-1", "--upper", "1,2", "--stand-in", f"{file}:down", "--through", "0.5"]
    assert main(["walk", *own, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["correlation"]["value"], found["through"], found["problem"]["code"]) == (-1, [0.5] * 2, "mine.py:up")
    assert main(["walk", "mario-gan", "--function", "1-2,9", "--points", "3", "--samples", "0"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[2:]] == ["1", "2", "9"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("mario-gam", "did you mean 'mario-gan'"),
        ("mario-gan --function 80-85", "from 1 to 84, not 85"),
        ("mario-gan --through 0,0", "2 values, but there are 10"),
        ("mario-gan --through nan", "outside the bounds"),
        ("mario-gan --to worst", "random or best or numbers"),
        ("mario-gan --through 0 --to 0", "same point"),
        ("mario-gan --variables 10", "from 0 to 9"),
        ("top-trumps --dimension 208 --points 10001", "1,000,000 points"),
        ("mario-gan --known none.npz", 'only if through or to is "best"'),
        ("mario-gan --known none.npz --through best", "none.npz"),
        ("bbob --noise-seed 1", "takes no noise_seed"),
        ("mine.py:f --function 2", "goes with a suite"),
    ],
)
def test_the_commands_refusals(arguments, message, capsys):
    assert main(["walk", *arguments.split()]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (sum, {"lower": None}, "give the bounds"),
        (sum, {"upper": 0}, "no line"),
        (sum, {"through": "best"}, "no best-known"),
        (sum, {"through": 0.5, "integers": True}, "whole number"),
        (sum, {"instance": 2}, "takes no instance"),
        (sum, {"lower": 0, "dimension": 50_000}, "at most 400"),
        (sum, {"checkpoint": "unmade"}, "FILE.py:NAME"),
        (lambda x: None, {}, "instead of numbers"),
        (lambda x: 1 / 0, {}, "ZeroDivisionError"),
        (lambda x: (1, 2, 3), {}, "two objectives"),
        (lambda x: [1] * (1 + (x[0] > 0.5)), {}, "more values for some"),
    ],
)
def test_refusals(function, options, message):
    with pytest.raises(PlaybenchError, match=message):
        walk(function, **{"lower": [0], "upper": 1} | options)
