"""Each example runs at a small size, and what it leaves behind is checked afresh."""

import json
import runpy
import sys
from contextlib import chdir

import numpy as np
import pytest
from moocore import hypervolume
from PIL import Image

from playbench.agents import evaluate, play_deck, rollout
from playbench.levels import Deck, GeneratedLevels, Generator, Level
from playbench.suites import measure, problem
from support import ROOT, replayed

EXAMPLES = sorted(path.stem for path in (ROOT / "examples").glob("*.py"))


def run(example, **options):
    path = str(ROOT / "examples" / f"{example}.py")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", [path, *(f"--{name.replace('_', '-')}={value}" for name, value in options.items())])
        return runpy.run_path(path, run_name="__main__")


def source_of(example):
    return (ROOT / "examples" / f"{example}.py").read_text()


def result_in(folder):
    return json.loads((folder / "result.json").read_text())


def is_beatable(level):
    return replayed(level, rollout(level, "astar").actions).result().won


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    out = tmp_path_factory.mktemp("mario") / "out"
    run("mario_ppo", out=out, steps=100_000, games=64, segments=1, train_levels=500, test_levels=300)
    return out


@pytest.mark.parametrize("example", EXAMPLES)
def test_each_example_has_a_test_and_is_in_the_manual(example):
    assert f"test_{example}" in globals()
    assert any(f"examples/{example}.py" in page.read_text() for page in (ROOT / "docs").glob("*.md"))


@pytest.mark.parametrize("example", [name for name in EXAMPLES if "--out" in source_of(name)])
def test_a_folder_that_exists_is_refused(example, tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        run(example, out=tmp_path)
    assert "exists already" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_own_measure(tmp_path):
    with chdir(tmp_path):
        random_deaths = run("own_measure")["random_deaths"]
    level = Level.load(tmp_path / "careful/level.txt")
    assert rollout(level, "scared").result.won
    assert random_deaths(level) >= 0.8


def test_mario_ppo(trained):
    won = result_in(trained)["won"]
    assert won["trained"]["low"] > won["untrained"]["high"]
    unseen = GeneratedLevels(Generator.builtin(), split="test").take(300, seed=1)
    assert evaluate(unseen, trained / "model.zip")["won"].mean == won["trained"]["mean"]
    assert evaluate(unseen, "scared")["won"].mean == won["scared"]["mean"]


def test_toptrumps_ppo(tmp_path):
    out = tmp_path / "out"
    run("toptrumps_ppo", out=out, steps=100_000, episodes=3000)
    leads = result_in(out)["against_p0"]
    assert leads["untrained"]["high"] < 0 < leads["trained"]["low"]
    assert leads["p0"]["low"] < 0 < leads["p0"]["high"]
    match = play_deck(Deck.example(), [out / "model.zip", "p0"], episodes=3000, seed=1000)
    mine, theirs = match.win_rate(0), match.win_rate(1)
    assert mine.mean - 2 * mine.se > theirs.mean + 2 * theirs.se


@pytest.mark.parametrize("own_model", [False, True])
def test_find_failures(own_model, trained, tmp_path):
    out, options = tmp_path / "out", {"agent": trained / "model.zip"} if own_model else {}
    run("find_failures", out=out, searches=2, budget=100 if own_model else 1000, **options)
    files = list(out.glob("*.txt"))
    assert len(files) == len(result_in(out)["failures"]) > 0
    for file in files:
        level = Level.load(file)
        assert is_beatable(level)
        assert not rollout(level, options.get("agent", "ppo")).result.won
        with Image.open(out / f"{file.stem}-policy.png") as lost, Image.open(out / f"{file.stem}-astar.png") as won:
            assert lost.tobytes() != won.tobytes()


@pytest.mark.parametrize("agent", ["pop", "missing.zip"])
def test_a_bad_agent_is_refused(agent, tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        run("find_failures", out=tmp_path / "out", agent=agent, budget=5)
    assert agent in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_level_map(tmp_path):
    out = tmp_path / "out"
    run("level_map", out=out, generations=4)
    files = list(out.glob("*.txt"))
    assert len(files) == result_in(out)["cells"] > 40
    for file in files:
        level = Level.load(file)
        assert is_beatable(level)
        assert file.stem == f"jumps-{rollout(level).result.jumps}-enemies-{measure(level, 'enemies'):.0f}"
    with Image.open(out / "map.png") as picture:
        assert len(picture.getcolors(1 << 24)) > 1000


def afresh(used):
    """The same problem, and its values for as many random vectors as the example evaluated."""
    fresh = problem(used.suite, used.function, used.instance, used.dimension)
    X = np.random.default_rng(1).uniform(fresh.lower, fresh.upper, (used.evaluations, fresh.dimension))
    return fresh, fresh.evaluate(X.round() if fresh.integers else X)


def check_best(names, evaluations):
    fresh, by_chance = afresh(names["p"])
    x = np.array(names["x"])
    assert names["p"].evaluations == evaluations
    assert (fresh.lower <= x).all() and (x <= fresh.upper).all()
    assert fresh(x) == names["value"] < by_chance.min()


def test_with_pycma():
    check_best(run("with_pycma"), 500)


def test_with_scipy():
    names = run("with_scipy")
    check_best(names, 21 * 88)
    assert np.array_equal(names["x"], names["x"].round())


def test_with_nevergrad():
    check_best(run("with_nevergrad"), 500)


def test_with_ioh(tmp_path):
    with chdir(tmp_path):
        names = run("with_ioh")
    check_best(names, 500)
    [log] = (tmp_path / "ioh-data").glob("*.json")
    [logged] = json.loads(log.read_text())["scenarios"][0]["runs"]
    assert (logged["evals"], logged["best"]["y"]) == (500, pytest.approx(names["value"]))


def test_with_pymoo():
    names = run("with_pymoo")
    (fresh, by_chance), result = afresh(names["p"]), names["result"]
    assert names["p"].evaluations == 4000
    assert np.array_equal(fresh.evaluate(result.X), result.F)
    assert hypervolume(result.F, ref=1) > hypervolume(by_chance, ref=1)
