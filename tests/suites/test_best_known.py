"""The shipped best-known values, against the problems themselves."""

import json

import numpy as np
import pytest

from playbench.errors import InputError, LimitError
from playbench.levels import Generator
from playbench.suites import SUITES, best_known, mario_gan, problem, suite, top_trumps
from playbench.suites.best_known import SHIPPED

PAIRS = mario_gan.FUNCTIONS["mario-gan-biobj"], top_trumps.FUNCTIONS["top-trumps-biobj"]


def sample(name, count):
    problems = suite(name)
    return [problems[index] for index in np.random.default_rng(8).choice(len(problems), count, replace=False)]


def uniform(p, count, seed):
    rng, shape = np.random.default_rng(seed), (count, p.dimension)
    return rng.integers(p.lower, p.upper + 1, shape) if p.integers else rng.uniform(p.lower, p.upper, shape)


@pytest.mark.parametrize("name", SUITES)
def test_every_problem_has_an_entry(name):
    for p in suite(name):
        known = best_known(p)
        assert 1 <= len(known.values) <= (1 if p.objectives == 1 else 50), p
        assert known.values.shape[1] == p.objectives and known.points.shape == (len(known.values), p.dimension)
        assert (p.lower <= known.points).all() and (known.points <= p.upper).all()
        assert (known.values.min(axis=0) <= known.typical).all() and known.evaluations >= 500


@pytest.mark.parametrize(("name", "count"), [*zip(SUITES, [300, 30, 20, 60, 15], strict=True)])
def test_the_vectors_reach_their_values(name, count):
    for p in sample(name, count):
        known = best_known(p)
        values = p.evaluate(known.points).reshape(known.values.shape)
        # A hypervolume or a mean is summed by a library, whose last bit may differ between machines.
        np.testing.assert_allclose(values, known.values, rtol=0, atol=1e-14 * p.integers, err_msg=p.name)


@pytest.mark.parametrize("name", ["mario-gan", "top-trumps"])
def test_random_vectors_are_typical_and_no_better(name):
    for p in sample(name, 25):
        known, values = best_known(p), p.evaluate(uniform(p, 100, seed=99))
        assert values.min() >= known.values[0, 0], p
        assert abs(values.mean() - known.typical[0]) <= 0.5 * values.std() + 0.03, p


@pytest.mark.parametrize(("single", "pairs"), [("mario-gan", PAIRS[0]), ("top-trumps", PAIRS[1])])
def test_fronts_are_sorted_staircases_that_end_in_the_single_bests(single, pairs):
    for p in suite(f"{single}-biobj"):
        front = best_known(p)
        assert (np.diff(front.values, axis=0) * [1, -1] > 1e-13).all(), p
        alone = [best_known(p.record | {"suite": single, "function": number}) for number in pairs[p.function]]
        assert front.values.min(axis=0) == pytest.approx([each.values[0, 0] for each in alone], abs=1e-12), p
        assert front.typical.tolist() == [each.typical[0] for each in alone]


def test_optimal_entries():
    assert all(best_known(p).optimal for p in suite("top-trumps", functions=[1, 2]))
    assert not any(best_known(p).optimal for p in suite("top-trumps", functions=[4, 5]))
    for p in suite("mario-gan"):
        assert not best_known(p).optimal or best_known(p).values[0, 0] == 0


def test_which_problems_get_an_entry():
    p = problem("mario-gan", 34, instance=2, dimension=20)
    known = best_known(p)
    assert best_known(json.loads(json.dumps(p.record))) is known
    assert best_known(problem("mario-gan-offset", 34, 2, 20, noise_seed=3)) is known
    assert best_known(p.record | {"version": p.version + 1}) is None
    assert best_known(p.record | {"weights_sha256": Generator.builtin().sha256}) is None
    assert best_known(p.record | {"suite": "bbob"}) is None
    with pytest.raises(ValueError, match="read-only"):
        known.points[0, 0] = 0
    for wrong in ("mario-gan", {"suite": "mario-gan"}, None):
        with pytest.raises(InputError, match="expected a problem"):
            best_known(wrong)


def rewritten(path, **changes):
    with np.load(SHIPPED) as arrays:
        np.savez(path, **{name: changes.get(name, lambda same: same)(array) for name, array in arrays.items()})
    return path


def with_header(**fields):
    return lambda header: np.frombuffer(json.dumps(json.loads(header.tobytes()) | fields).encode(), np.uint8)


def test_damaged_files_are_refused(tmp_path):
    p, whole = problem("top-trumps", 3), SHIPPED.read_bytes()
    middle = len(whole) // 2
    for number, damaged in enumerate([b"", b"text", whole[:middle], whole[:middle] + bytes(99) + whole[middle + 99 :]]):
        (path := tmp_path / f"{number}.npz").write_bytes(damaged)
        with pytest.raises(InputError, match="cut short or damaged"):
            best_known(p, path)
    changes = [
        {"values": lambda values: values[:-1]},
        {"values": lambda values: values * np.nan},
        {"decks": lambda decks: np.append(decks, 1)},
        {"typical": lambda typical: typical.astype(object)},  # a pickle
        {"problems": lambda problems: problems.reshape(1, -1)},
        {"problems": lambda problems: np.append(problems, np.zeros(1, problems.dtype))},  # an entry with no values
        {"header": with_header(suites_version=[1])},
        {"header": with_header(format="playbench-generator")},
    ]
    for number, change in enumerate(changes):
        with pytest.raises(InputError, match="cut short or damaged"):
            best_known(p, rewritten(tmp_path / f"changed{number}.npz", **change))


def test_files_of_other_versions_or_past_the_limit(tmp_path):
    p = problem("top-trumps", 3)
    assert best_known(p, rewritten(tmp_path / "same.npz")).values == best_known(p).values
    assert best_known(p, rewritten(tmp_path / "old.npz", header=with_header(suites_version=0))) is None
    with pytest.raises(InputError, match="format version 2"):
        best_known(p, rewritten(tmp_path / "new.npz", header=with_header(version=2)))
    np.savez_compressed(tmp_path / "vast.npz", values=np.zeros(8_000_001))
    with pytest.raises(LimitError, match="64,000,000"):
        best_known(p, tmp_path / "vast.npz")
