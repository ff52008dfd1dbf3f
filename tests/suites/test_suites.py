"""The suites as wholes: their numbering, and what every problem offers."""

import csv
import io
import json
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

from playbench.errors import InputError
from playbench.levels import Generator
from playbench.optim import Sapeo, Surrogate, minimize
from playbench.suites import (
    SUITES,
    SUITES_VERSION,
    LevelProblem,
    Objective,
    Problem,
    check_comparable,
    from_release,
    measure,
    problem,
    suite,
    to_release,
)
from support import SHARED, needs_shared

PUBLISHED = SHARED / "gbea/generators"
ONE_OF_EACH = [
    ("mario-gan", 76),
    ("mario-gan-offset", 34),
    ("mario-gan-biobj", 3),
    ("top-trumps", 3),
    ("top-trumps-biobj", 2),
]


def vectors(function, count, seed=0):
    return np.random.default_rng(seed).uniform(function.lower, function.upper, (count, function.dimension))


def test_sizes_and_order():
    assert {name: len(suite(name)) for name in SUITES} == {
        "mario-gan": 84 * 4 * 7,
        "mario-gan-offset": 18 * 4 * 7,
        "mario-gan-biobj": 10 * 4 * 7,
        "top-trumps": 5 * 4 * 15,
        "top-trumps-biobj": 6 * 4 * 15,
    }
    some = suite("mario-gan", functions=[64, 2, 2], dimensions=np.array([40, 10]), instances=range(1, 3))
    assert (some.functions, some.instances, some.dimensions) == ([2, 64], [1, 2], [10, 40])
    expected = [(f, i, d) for d in (10, 40) for f in (2, 64) for i in (1, 2)]
    assert [(each.function, each.instance, each.dimension) for each in some] == list(some.keys) == expected
    assert [each.name for each in some[1::4]] == ["mario-gan_f02_i02_d10", "mario-gan_f02_i02_d40"]
    assert pickle.loads(pickle.dumps(some))[-1].name == "mario-gan_f64_i02_d40"


@pytest.mark.parametrize(
    ("function", "dimension", "level_set", "latent_size", "name", "taxonomy"),
    [
        (3, 20, "overworlds", 20, "enemyDistribution", "CODE-NONE"),
        (17, 40, "underground", 40, "density", "CODE-NONE"),
        (19, 10, "overworld", 10, "astar.progress", "OUT-NONE"),
        (33, 30, "overworlds", 30, "scared.progress", "OUT-NONE"),
        (43, 10, "overworld", 5, "enemyDistribution", "CODE-NONE"),
        (68, 30, "underground", 5, "astar.airTime", "PLAY-NONE"),
        (78, 40, "overworlds", 5, "scared.basicFitness", "PLAY-NONE"),
    ],
)
def test_entries_of_the_thesis_tables(function, dimension, level_set, latent_size, name, taxonomy):
    found, gan = problem("mario-gan", function, 2, dimension), Generator.builtin(level_set, latent_size, 2)
    assert (found.measures, found.taxonomy) == ((name,), (taxonomy,))
    assert (found.weights, found.weights_sha256, found.version) == ("builtin", gan.sha256, SUITES_VERSION)
    assert (found.lower.tolist(), found.upper.tolist()) == ([-1] * dimension, [1] * dimension)
    for x in vectors(found, 5):
        assert found.content(x) == gan.level(x)
        assert found(x) == measure(gan.level(x), name)


def test_the_taxonomy_of_decks():
    inputs = [each.taxonomy for each in suite("top-trumps-biobj", instances=1, dimensions=88)]
    table = ["CODE CODE", "OUT PLAY", "OUT OUT", "CODE OUT", "CODE PLAY", "CODE OUT"]
    assert inputs == [tuple(f"{kind}-NONE" for kind in row.split()) for row in table]


def test_the_releases_numbering():
    table = "1 2 4 5 7 8 10 11 13 14 22 23 64 65 34 35 25 26 67 68 37 38 28 29 70 71 40 41"
    for release, thesis in enumerate(map(int, table.split()), 1):
        assert (from_release("rw-mario-gan", release), to_release("mario-gan", thesis)) == (thesis, release)
    for name, count in (("mario-gan-biobj", 10), ("top-trumps", 5), ("top-trumps-biobj", 3)):
        assert (from_release(name, count), to_release(f"rw-{name}", count)) == (count, count)


def test_pairs_are_those_that_the_release_documents():
    pairs = [(4, 6), (4, 8), (11, 17), (11, 23), (12, 18), (12, 24), (13, 19), (13, 25), (14, 20), (14, 26)]
    for both, pair in zip(suite("mario-gan-biobj", instances=2, dimensions=20), pairs, strict=True):
        X = vectors(both, 4)
        singles = [problem("mario-gan", from_release("mario-gan", number), 2, 20).evaluate(X) for number in pair]
        assert both.evaluate(X).tolist() == np.transpose(singles).tolist() == [both(x).tolist() for x in X]


def test_stand_ins_are_those_of_the_thesis():
    table = {19: 13, 20: 14, 21: 15, 25: 16, 26: 17, 27: 18} | {number: number - 12 for number in range(31, 43)}
    for paired, (objective, stand_in) in zip(suite("mario-gan-offset", None, 2, 30), table.items(), strict=True):
        X = vectors(paired, 3)
        assert paired.stand_in.evaluate(X).tolist() == problem("mario-gan", stand_in, 2, 30).evaluate(X).tolist()
        assert paired.evaluations == 0
        assert paired.evaluate(X).tolist() == problem("mario-gan", objective, 2, 30).evaluate(X).tolist()
    assert problem("mario-gan", 19).stand_in is None


@pytest.mark.parametrize("as_model", [False, True])
def test_an_optimiser_uses_the_stand_in_for_free(as_model):
    paired = problem("mario-gan-offset", 34)

    def shifted(points, known_points, known_values):
        errors = known_values - paired.stand_in.evaluate(known_points)
        return [paired.stand_in.evaluate(points) + shift for shift in np.quantile(errors, [0.5, 0, 1])]

    algorithm = Sapeo(surrogate=Surrogate(model=shifted)) if as_model else Sapeo().with_cheap(paired.stand_in)
    best = minimize(paired, paired.lower, paired.upper, algorithm=algorithm, budget=60, seed=1)
    assert paired.evaluations == best.evaluations == 60 <= paired.stand_in.evaluations


def test_only_evaluations_are_counted():
    function = problem("top-trumps", 3)
    X = vectors(function, 4)
    function(X[0]), function.evaluate(X), function.estimate(X[:2]), function.content(X[0]), function.evaluate(X[:0])
    with pytest.raises(InputError):
        function(function.upper + 1)
    assert function.evaluations == pickle.loads(pickle.dumps(function)).evaluations == 7


@pytest.mark.parametrize(("name", "number"), ONE_OF_EACH)
@pytest.mark.parametrize("noise_seed", [None, 1])
def test_threads_share_a_problem(name, number, noise_seed):
    alone, shared = (problem(name, number, noise_seed=noise_seed, workers=workers) for workers in (1, 3))
    X = vectors(shared, 60)
    with ThreadPoolExecutor(6) as pool:
        assert np.array_equal(list(pool.map(shared, X[::-1]))[::-1], alone.evaluate(X))
        assert np.array_equal(np.concatenate(list(pool.map(shared.evaluate, np.split(X, 12)))), alone.evaluate(X))
    assert shared.evaluations == 120


def test_other_processes_get_the_same_values_from_a_small_pickle():
    functions = [problem(name, number, 2) for name, number in ONE_OF_EACH]
    assert max(len(pickle.dumps(function)) for function in functions) < 600
    batches = [vectors(function, 3) for function in functions]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for function, X, values in zip(functions, batches, pool.map(Problem.evaluate, functions, batches), strict=True):
            assert np.array_equal(values, function.evaluate(X))


def test_a_pickle_of_another_version_is_refused(monkeypatch):
    pickled = pickle.dumps(problem("mario-gan", 1))
    monkeypatch.setattr(Problem, "version", SUITES_VERSION + 1)
    with pytest.raises(InputError, match="another version"):
        pickle.loads(pickled)


@pytest.mark.parametrize(("name", "number"), [("mario-gan", 25), ("mario-gan", 76), ("top-trumps", 3)])
def test_noise_follows_its_seed_and_survives_a_pickle(name, number):
    exact, noisy, again, other = (problem(name, number, noise_seed=seed) for seed in (None, 0, 0, 1))
    repeated = np.repeat(vectors(exact, 4), 20, axis=0)
    values = noisy.evaluate(repeated).tolist()
    assert len(set(values)) > 8 > len(set(exact.evaluate(repeated)))
    assert np.mean(values) == pytest.approx(exact.evaluate(repeated).mean(), abs=0.25)
    begun = [again(x) for x in repeated[:30]]
    assert values == begun + pickle.loads(pickle.dumps(again)).evaluate(repeated[30:]).tolist()
    assert values != other.evaluate(repeated).tolist()
    assert noisy.content(repeated[0]) == exact.content(repeated[0])


@pytest.mark.parametrize(("name", "number"), [("mario-gan", 13), ("top-trumps", 1)])
def test_what_is_not_played_has_no_noise(name, number):
    exact, noisy = problem(name, number), problem(name, number, noise_seed=1)
    assert np.array_equal(noisy.evaluate(vectors(exact, 10)), exact.evaluate(vectors(exact, 10)))


def varies(function):
    """Whether two vectors are found that differ in value: at random, or else by seeking a level that delays A*."""
    seen = set()
    for seed, count in enumerate([4, 16, 64] + [250] * (100 if "scared" in function.measures[0] else 8)):
        seen |= set(function.evaluate(vectors(function, count, seed)))
        if len(seen) > 1:
            return True

    def differs(result):
        return function(result.x) not in seen

    delay = Objective(maximize=["astar.ticks", "1000 * astar.progress"], beatable=False)
    guide = LevelProblem(function.generator, delay, function.segments)
    settings = {"algorithm": "cma", "convergence": "restart", "budget": 10_000, "seed": 1, "callback": differs}
    return differs(minimize(guide, guide.lower, guide.upper, **settings))


def test_no_function_is_constant():
    problems = *suite("mario-gan", instances=1), *suite("top-trumps", instances=1)
    assert [each.name for each in problems if not varies(each)] == []


@needs_shared
def test_weights_of_both_kinds_are_told_apart_and_never_mixed():
    ours, theirs, deck = (
        problem("mario-gan", 1),
        problem("mario-gan", 1, generators=PUBLISHED),
        problem("top-trumps", 1),
    )
    file = PUBLISHED / "overworld-10-5000/netG_epoch_4999_5641.pth"
    assert (theirs.name, theirs.weights) == ("mario-gan_f01_i01_d10_published", "published")
    assert theirs.weights_sha256 == Generator.load(file).sha256 != ours.weights_sha256
    assert pickle.loads(pickle.dumps(theirs)).record == theirs.record
    assert len(pickle.dumps(theirs)) < 1000
    check_comparable([theirs, deck])
    with pytest.raises(InputError, match="built-in and the published"):
        check_comparable([ours, theirs])


def test_stored_records_are_compared_too():
    record = json.loads(json.dumps(problem("mario-gan", 1).record))
    check_comparable([record, problem("mario-gan", 2, 2), problem("top-trumps", 1)])
    for change, message in (
        ({"weights": "published"}, "built-in and the published"),
        ({"version": 0}, "versions 0 and"),
        ({"weights_sha256": "0" * 64}, "f01_i01_d10 from generators with different weights"),
    ):
        with pytest.raises(InputError, match=message):
            check_comparable([record, record | change])


def test_records_may_come_from_a_csv_file():
    records = [problem("mario-gan", 1).record, problem("top-trumps", 1).record]
    csv.DictWriter(text := io.StringIO(), records[0]).writerows(records)
    read = list(csv.DictReader(text.getvalue().splitlines(), list(records[0])))
    check_comparable([*read, *records, records[1] | {"weights": np.nan, "weights_sha256": np.nan}])


def test_whole_suites_are_compared_too():
    suites = [suite(name, 1, 1) for name in ("mario-gan", "top-trumps")]
    check_comparable(suites)
    with pytest.raises(InputError, match="built-in and the published"):
        check_comparable([*suites, suites[0][0].record | {"weights": "published"}])


def test_a_suite_knows_its_problems():
    some = suite("mario-gan", [19, 22], [1, 2], np.array(10))
    assert [(some.index(each), some.count(each)) for each in some] == [(0, 1), (1, 1), (2, 1), (3, 1)]
    others = problem("mario-gan", 20), problem("mario-gan-offset", 19), problem("mario-gan", 19, noise_seed=0), 19
    assert not any(other in some for other in others)
    with pytest.raises(ValueError, match="is not in"):
        some.index(some[0], 1)


@pytest.mark.parametrize("name", ["suite", "function", "instance", "dimension", "noise_seed"])
def test_a_problem_cannot_be_relabelled(name):
    with pytest.raises(AttributeError, match=f"{name} is fixed"):
        setattr(problem("mario-gan", 1), name, 2)


def test_a_pickle_keeps_the_stand_ins_count():
    paired = problem("mario-gan-offset", 19)
    paired.stand_in.evaluate(vectors(paired, 3))
    copy = pickle.loads(pickle.dumps(paired))
    assert (copy.evaluations, copy.stand_in.evaluations) == (0, 3)


def with_one_checkpoint(folder):
    file = folder / "overworld-5-5000/netG_epoch_4999_5641.pth"
    file.parent.mkdir(parents=True)
    file.touch()
    return folder


def test_a_wrong_folder_is_refused_at_once(tmp_path):
    folder = with_one_checkpoint(tmp_path / "GAN")
    for wrong in (tmp_path, folder / "overworld-5-5000"):
        with pytest.raises(InputError, match="holds none of the published checkpoints"):
            suite("mario-gan", generators=wrong)


def test_a_missing_checkpoint_is_never_replaced_by_a_builtin(tmp_path):
    with_one_checkpoint(tmp_path)
    with pytest.raises(InputError, match=r"overworld-10-5000/netG_epoch_4999_5641\.pth is not in"):
        list(suite("mario-gan", generators=tmp_path))


def test_a_download_is_asked_for_by_name(monkeypatch, tmp_path):
    asked = []

    def load_published(*arguments, **options):
        asked.append((arguments, options))
        return Generator.builtin()

    monkeypatch.setattr("playbench.suites.mario_gan.load_published", load_published)
    monkeypatch.chdir(tmp_path)
    with_one_checkpoint(tmp_path / "download")
    problem("mario-gan", 2, 3, generators="download")
    problem("mario-gan", 2, 3, generators="./download")
    key = "underground", 10, 3
    assert asked == [(key, {"download": True}), ((*key, tmp_path.resolve() / "download"), {})]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: suite("mario-gan", functions=[1, 85]), "function must be from 1 to 84, not 85"),
        (lambda: suite("mario-gan", functions="12"), "not '12'"),
        (lambda: suite("mario-gan", instances=1.5), "instance must be a whole number, not 1.5"),
        (lambda: suite("mario-gan", generators=3), "a folder or"),
        (lambda: suite("mario-gan", noise_seed=-1), "noise_seed must be"),
        (lambda: suite("top-trumps", workers=0), "workers must be"),
        (lambda: suite("top-trumps", generators="download"), "uses no generators"),
        (lambda: problem("mario-gan-offset", 1), "one of 19, 20, 21, 25"),
        (lambda: problem("mario-gan", None), "not None"),
        (lambda: from_release("rw-mario-gan", 29), "from 1 to 28"),
        (lambda: from_release("mario-gan-offset", 19), "the release has no suite"),
        (lambda: to_release("mario-gan", 3), "lacks the thesis's function 3"),
        (lambda: to_release("top-trumps-biobj", 4), "lacks"),
        (lambda: suite("mario-gan", generators="published"), '"download", but there is no folder published'),
        (lambda: suite("mario-gan", noise_seed=False), "None for no noise"),
        (lambda: problem("rw-mario-gan", 11), "use 'mario-gan', and from_release"),
        (lambda: check_comparable(problem("mario-gan", 1)), "expected several"),
        (lambda: check_comparable([0.5]), "expected problems"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
