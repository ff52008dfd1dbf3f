import json
import shutil
from dataclasses import replace

import moocore
import numpy as np
import pytest

from playbench.cli.main import main
from playbench.errors import InputError
from playbench.suites import best_known, best_known_file, problem
from playbench.suites.best_known import SHIPPED, current_entries
from playbench.workflows import run_study
from playbench.workflows.best_known import improve, improving, offer
from playbench.workflows.best_known.space import best_of

TILES = "mario-gan", [7, 10], [1, 2], 10


def contents(path):
    return {
        key: (entry.values.tolist(), entry.points.tolist(), entry.evaluations, entry.rounds)
        for key, entry in current_entries(path).items()
    }


def assert_true_and_no_worse(path, before):
    after = current_entries(path)
    assert after.keys() >= before.keys()
    for key, old in before.items():
        new = after[key]
        assert (new.values.min(axis=0) <= old.values.min(axis=0) + 1e-12).all() and new.evaluations >= old.evaluations
        if not np.array_equal(new.points, old.points):
            assert problem(*key).evaluate(new.points).ravel().tolist() == new.values.ravel().tolist()


@pytest.fixture(scope="module")
def weak_file(tmp_path_factory):
    """Little more than the typical sample, for a segment, a joined level and a deck."""
    path = tmp_path_factory.mktemp("best") / "weak.npz"
    improve(path, "mario-gan", [19, 61], 1, 10, fresh=True)
    improve(path, "top-trumps", 2, 1, 88)
    return path


@pytest.fixture
def weak(weak_file, tmp_path):
    return shutil.copy(weak_file, tmp_path / "weak.npz")


@pytest.mark.parametrize(
    "numbers",
    [
        ("mario-gan", 7, 1, 10),
        ("mario-gan", 25, 1, 10),
        ("mario-gan", 79, 1, 10),
        ("mario-gan-offset", 37, 1, 10),
        ("mario-gan-biobj", 7, 1, 10),
        ("top-trumps", 3, 1, 88),
        ("top-trumps", 5, 1, 88),
        ("top-trumps-biobj", 2, 1, 88),
        ("top-trumps-biobj", 4, 1, 88),
    ],
)
def test_a_round_finds_better_values_that_are_true(weak, numbers):
    before, p = current_entries(weak), problem(*numbers)
    old = best_known(p, weak)
    gained = improve(weak, *numbers)
    new = best_known(p, weak)
    assert (numbers[0].removesuffix("-offset"), *numbers[1:]) in gained
    assert (new.values.min(axis=0) < old.values.min(axis=0)).any() and new.rounds == old.rounds + 1
    assert new.typical.tolist() == old.typical.tolist() == best_known(p).typical.tolist()
    assert_true_and_no_worse(weak, before)


def test_long_levels_borrow_the_segments_of_short_ones(weak):
    improve(weak, "mario-gan", 49, 1, [10, 20], rounds=2)
    short, long = (best_known(problem("mario-gan", 49, 1, dimension), weak) for dimension in (10, 20))
    assert long.values[0, 0] <= short.values[0, 0]  # a share of tiles, so the level twice over has the same


def test_a_stopped_search_resumes_as_if_unbroken(tmp_path, monkeypatch):
    whole, broken = tmp_path / "whole.npz", tmp_path / "broken.npz"
    improve(whole, *TILES, rounds=2, fresh=True, workers=2)
    search, calls = improving.search_level, []

    def interrupted(*arguments):
        calls.append(search(*arguments))
        if len(calls) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(improving, "search_level", interrupted)
    with pytest.raises(KeyboardInterrupt):
        improve(broken, *TILES, rounds=2, fresh=True, workers=1)
    assert {key.instance for key in current_entries(broken)} == {1}
    improve(broken, *TILES, rounds=2, workers=1)
    assert contents(broken) == contents(whole)


def test_the_seed_decides(weak, tmp_path):
    other = shutil.copy(weak, tmp_path / "other.npz")
    for seed, path in enumerate([weak, other]):
        improve(path, "mario-gan", 7, 1, 10, seed=seed)
    assert contents(weak) != contents(other)


def test_a_new_file_begins_as_the_shipped_one(tmp_path):
    shipped = SHIPPED.read_bytes()
    improve(tmp_path / "mine.npz", "mario-gan", 13, 3, 10)
    assert_true_and_no_worse(tmp_path / "mine.npz", current_entries(SHIPPED))
    assert SHIPPED.read_bytes() == shipped


def test_what_is_offered_during_a_search_is_kept(weak, monkeypatch):
    deck, search = problem("top-trumps", 3), improving.search_level
    monkeypatch.setattr(
        improving, "search_level", lambda *given: (offer(weak, [(deck, best_known(deck).points)]), search(*given))
    )
    improve(weak, "mario-gan", 7, 1, 10)
    assert best_known(deck, weak).values == best_known(deck).values


def test_offer_keeps_only_what_is_better(weak):
    level, deck = problem("mario-gan", 25), problem("top-trumps", 3)
    before, good = current_entries(weak), best_known(level).points
    foreign = [(level.record | {"weights": "published"}, good), (level.record | {"version": 0}, good)]
    assert offer(weak, [*foreign, (level, best_known(level, weak).points), (level, np.empty((0, 10)))]) == []
    gained = offer(weak, [(level.record, good), (deck, best_known(deck).points + 0.3)])
    assert {("mario-gan", 25, 1, 10), ("mario-gan-biobj", 3, 1, 10), ("top-trumps", 3, 1, 88)} <= set(gained)
    assert all(best_known(p, weak).values == best_known(p).values for p in (level, deck))
    assert_true_and_no_worse(weak, before)
    with pytest.raises(InputError, match=r"\(n, 10\)"):
        offer(weak, [(level, np.zeros((1, 11)))])
    with pytest.raises(InputError, match="instance must be"):
        offer(weak, [(level.record | {"instance": 8}, good)])


def test_a_full_front_keeps_its_ends_and_its_hypervolume():
    rng = np.random.default_rng(0)
    ends = np.array([[0.0, 1], [1, 0]])
    entry = best_known_file.BestKnown(ends, ends, np.ones(2), 0)
    for _ in range(60):
        along = 1e-9 + rng.random(30) ** 8  # many lie a hair from one end
        values = np.column_stack([along, 1 - np.sqrt(along) * rng.uniform(0.99, 1, 30)])
        kept, points = best_of(entry, values, values)
        assert len(kept) <= 50 and np.array_equal(kept, points) and np.array_equal(kept[[0, -1]], ends)
        assert moocore.hypervolume(kept, ref=[1, 1]) >= moocore.hypervolume(entry.values, ref=[1, 1])
        entry = replace(entry, values=kept, points=points)


def test_files_of_other_weights_or_suites_are_left_alone(weak, monkeypatch):
    best_known_file.write(weak, {key: replace(it, weights_sha256="0") for key, it in current_entries(weak).items()})
    saved = weak.read_bytes()
    with pytest.raises(InputError, match="other weights"):
        improve(weak, "mario-gan", 7, 1, 10)
    assert weak.read_bytes() == saved
    monkeypatch.setattr(best_known_file, "SUITES_VERSION", 0)
    best_known_file.write(weak, {})
    with pytest.raises(InputError, match="version 0 of the suites"):
        improve(weak, "mario-gan", 7, 1, 10)


def test_the_command_shows_and_improves(weak, capsys):
    chosen, p = ["best-known", "mario-gan", "--function", "7", "--instance", "1"], problem("mario-gan", 7)
    assert main(chosen) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 5 and f"{best_known(p).values[0, 0]:.5f}" in lines[1]
    assert main([*chosen, "--dimension", "10", "--improve", "--known", str(weak), "--json"]) == 0
    (shown,) = (each for each in json.loads(capsys.readouterr().out)["problems"] if each["function"] == 7)
    assert [[p(shown["points"][0])]] == shown["values"] == best_known(p, weak).values.tolist()


def test_the_command_takes_what_a_study_did_better(weak, tmp_path, capsys):
    p, before = problem("top-trumps", 3), dict(current_entries(weak))
    (tmp_path / "mine.py").write_text(
        "import numpy\ndef knowing(function, lower, upper, budget, seed):\n"
        f"    function(numpy.clip({best_known(p).points[0].tolist()}, lower, upper))"
    )
    decks = {"suite": "top-trumps", "functions": 3, "instances": "1-2", "dimensions": 88}
    study = {"budget": 1, "algorithms": {"code": f"{tmp_path / 'mine.py'}:knowing"}, "problems": decks}
    run_study(study, tmp_path / "results", workers=1)

    def gained(file, *chosen):
        assert main(["best-known", *chosen, "--study", str(tmp_path / "results"), "--known", str(file), "--json"]) == 0
        return {(it["suite"], it["function"], it["instance"]) for it in json.loads(capsys.readouterr().out)["problems"]}

    first = "top-trumps", "--function", "1-3", "--instance", "1"
    assert best_known(p, weak).values > best_known(p).values
    assert ("top-trumps", 3, 1) in gained(weak, *first)
    assert best_known(p, weak).values == best_known(p).values
    assert current_entries(weak).keys() == before.keys()
    assert_true_and_no_worse(weak, before)
    assert not gained(weak, *first)
    assert {instance for _, _, instance in gained(tmp_path / "new.npz", "--fresh")} == {1, 2}
    assert len(current_entries(tmp_path / "new.npz")) < 100
    assert main(["best-known", "mario-gan", "--study", str(tmp_path / "results"), "--known", str(weak)]) == 2
    assert "no finished run on these problems" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--improve", "needs --known FILE"),
        ("--rounds 3", "are for --improve"),
        ("--fresh", "is for --improve or --study"),
        ("--study absent --known new.npz", "holds no study's results"),
        ("mario-gan --function 3-1", "--function must be numbers or rising ranges"),
        ("--function 3", "need a suite"),
        ("mario-gun", "did you mean 'mario-gan'"),
        ("top-trumps --dimension 10", "one of 88"),
        ("--known absent.npz", "No such file"),
        ("--improve --known notes.txt", "no file of best-known values"),
        ("--improve --known new.npz --rounds 0", "rounds must be"),
        ("--improve --known new.npz --workers 0", "workers must be"),
    ],
)
def test_mistakes_get_one_line_and_change_no_file(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    assert main(["best-known", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
