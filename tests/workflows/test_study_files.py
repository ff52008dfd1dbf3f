"""Study files: what they may say, and what is refused before any work starts."""

import contextlib
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playbench.errors import InputError, LimitError, PlaybenchError
from playbench.workflows import Study, run_study
from playbench.workflows.studies.study import find_study, shipped_studies

CLEAN = """\
budget = 30
seeds = 2
algorithms = ["cma", { name = "careful", algorithm = "sapeo", alpha = 0.05, surrogate = { size = 20 } }]

[[problems]]
suite = "mario-gan"
functions = "1-3, 13"
instances = [1, 2]
dimensions = 10
"""
OWN = """\
def sphere(x):
    return x @ x

def blind(function, lower, upper, budget, seed, width=1):
    pass

def short(function):
    pass

class Cost:
    def __call__(self, x):
        return 0

number = 3
"""


@pytest.fixture
def load(tmp_path):
    (tmp_path / "mine.py").write_text(OWN)

    def loaded(text, encoding="utf-8"):
        (tmp_path / "study.toml").write_bytes(text.encode(encoding))
        return Study.load(tmp_path / "study.toml")

    return loaded


def test_a_study_is_the_product_of_its_lists(load):
    plan = load(CLEAN).plan
    assert (len(plan), plan.evaluations, plan.seeds) == (2 * 8 * 2, 32 * 30, [1, 2])
    assert {(case.function, case.instance) for case in plan.problems} == {(f, i) for f in (1, 2, 3, 13) for i in (1, 2)}
    careful = plan.algorithms["careful"]
    assert (careful["alpha"], careful["surrogate"]["size"], careful["cutoff"]) == (0.05, 20, 3)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("budget = 30", "\ufeffbudget = 30"),
        ("budget = 30", "budget = 3e1"),
        ("budget = 30", "budget_per_dimension = 3"),
        ("seeds = 2", 'seeds = "1-2"'),
        ("seeds = 2", "seeds = [2, 1]"),
        ('"1-3, 13"', '[13, "1 \u2013 3"]'),
        ("[[problems]]", "[problems]"),
    ],
)
def test_other_spellings_give_the_same_study(load, old, new):
    assert load(CLEAN.replace(old, new)).plan == load(CLEAN).plan


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds", "seed", "unknown key 'seed'; did you mean 'seeds'"),
        ("algorithms", "algoritms", "did you mean 'algorithms'"),
        ('"cma"', '"cmaes"', "algorithm 1: unknown algorithm 'cmaes'; did you mean 'cma'"),
        ('"cma"', '"SAPEO"', "did you mean 'sapeo'"),
        ("alpha", "alfa", "algorithm 2: unknown key 'alfa'; did you mean 'alpha'"),
        ("size", "sise", "surrogate: unknown key 'sise'; did you mean 'size'"),
        ("size = 20", 'sampling = "clos"', "did you mean 'close'"),
        ("size = 20", 'whiten = "false"', "whiten must be true or false"),
        ("0.05", "5", "alpha must be a number from"),
        ('"cma"', '{ algorithm = "cma", alpha = 0.1 }', "unknown key 'alpha'"),
        ('"cma"', '{ algorithm = "cma", convergence = { windw = 32 } }', "did you mean 'window'"),
        ('"cma"', '{ algorithm = "sapeo", stand_in = "both" }', "mario-gan_f01_i01_d10 has no stand-in"),
        ('"cma"', '"cma", "cma"', "algorithm 2: 'cma' stands twice"),
        ('"cma"', '{ code = "mine.py:blnd" }', "did you mean 'blind'"),
        ('"cma"', '{ code = "mine.py:blind", options = { widht = 2 } }', "did you mean 'width'"),
        ('"cma"', '{ code = "mine.py:short" }', r"must take \(function, lower, upper, budget, seed\)"),
        ('"cma"', '{ code = "mine.py:number" }', "is not a function"),
        ('"cma"', r'{ code = "\u0000.py:blind" }', "code must name a path"),
        ("dimensions = 10", 'generators = "~no such user"', "generators must name a path"),
        ('"cma"', '{ code = "other.py:blind" }', "there is no file"),
        ('"mario-gan"', '"mariogan"', "problem 1: unknown suite 'mariogan'; did you mean 'mario-gan'"),
        ("functions", "function", "did you mean 'functions'"),
        ('"1-3, 13"', '"3-1"', "rising ranges"),
        ('"1-3, 13"', "85", "function must be from 1 to 84, not 85"),
        ('"1-3, 13"', "true", "must be a whole number"),
        ('"1-3, 13"', "[]", "functions is empty"),
        ('"mario-gan"\nfunctions = "1-3, 13"', '"mario-gan-biobj"', "algorithm 'cma': cma takes one objective"),
        ('"mario-gan"\nfunctions = "1-3, 13"', '"bbob"\nfunctions = 25', "function must be from 1 to 24"),
        ("budget = 30", "", "give either budget or budget_per_dimension"),
        ("budget = 30", "budget = 30\nbudget_per_dimension = 3", "give either budget or"),
        ("budget = 30", "budget = 0", "budget must be a whole number from 1"),
        ("dimensions = 10", "dimensions = 10\naudit = true", r"audit stands within \[\[problems\]\]"),
        ("dimensions = 10", 'dimensions = 10\n[[problems]]\nsuite = "mario-gan"\nfunctions = 1', "stands twice"),
        ("dimensions = 10", '[[problems]]\ncode = "mine.py:sphere"', "give the bounds of sphere"),
        ("dimensions = 10", '[[problems]]\ncode = "mine.py:sphere"\nlower = 0\nupper = 1', "number of variables"),
        ("dimensions = 10", '[[problems]]\ncode = "mine.py:Cost"', "Cost is a class; make an instance"),
        ('"cma"', '"mine.py:blind"', 'needs a table, as in { code = "mine.py:blind" }'),
        ('"mario-gan"', '"mine.py:sphere"', "needs a table"),
        ('"cma"', '{ code = "mine.py:short", options = { width = 2 } }', "unknown key 'width'; it takes none"),
        ("seeds = 2", 'seeds = "5"', r"write 5 for so many, or \[5\] for that one"),
        ("seeds = 2", "seeds = 2 2", r"this is not TOML: .*line 2"),
    ],
)
def test_a_mistake_is_named(load, old, new, message):
    assert old in CLEAN
    with pytest.raises(InputError, match=f"study.toml: .*{message}"):
        load(CLEAN.replace(old, new))


def test_all_is_the_default(load):
    assert load(CLEAN.replace("= 10", '= "all"')).plan == load(CLEAN.replace("dimensions = 10", "")).plan


def test_a_mistake_leaves_no_folder(tmp_path):
    with pytest.raises(InputError, match="did you mean"):
        run_study({"budget": 5, "algorithms": "rand", "problems": "top-trumps"}, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_other_encodings_and_sizes_are_refused(load):
    with pytest.raises(InputError, match="save it as UTF-8"):
        load(CLEAN, "utf-16")
    with pytest.raises(InputError, match="not TOML"):
        load("a = " + "[" * 100_000)
    wide = '[[problems]]\ncode = "mine.py:sphere"\nname = "{}"\nlower = 0\nupper = 1\ndimension = 1e5\n'
    for text in (
        CLEAN + "#" * 1_000_000,
        CLEAN.replace("1-3", "1-99999999999"),
        CLEAN.replace("1-3", "1-400000," * 50_000 + "1"),
        CLEAN.replace("s = 2", "s = 1e6"),
        CLEAN.replace('"cma", ', '"cma", ' * 1001),
        CLEAN + "".join(map(wide.format, range(1000))),
    ):
        with pytest.raises(LimitError):
            load(text)


PLAIN = st.one_of(
    st.booleans(), st.integers(-2, 12), st.floats(), st.dates(), st.sampled_from(["", "cma", "bbob", "1-2", "a.py:b"])
)
VALUES = st.recursive(
    PLAIN,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["size", "x"]), inner),
    max_leaves=3,
)
ALGORITHM_KEYS = ("name", "algorithm", "alpha", "base", "rounds", "surrogate", "convergence", "stand_in", "code")
PLACES = [
    *((key,) for key in ("name", "budget", "seeds", "audit", "algorithms")),
    *(("algorithms", 1, key) for key in ALGORITHM_KEYS),
    *(("algorithms", 1, "surrogate", key) for key in ("size", "model", "data")),
    *(("problems", 0, key) for key in ("suite", "functions", "instances", "generators", "noise_seed", "budget")),
]


@pytest.mark.parametrize("place", PLACES, ids=lambda place: "-".join(map(str, place)))
@settings(max_examples=25)
@given(value=VALUES)
def test_any_value_is_taken_or_gets_our_error(place, value):
    study = table = tomllib.loads(CLEAN.replace("1-3, 13", "1").replace("[1, 2]", "1"))
    for step in place[:-1]:
        table = table[step]
    table[place[-1]] = value
    with contextlib.suppress(PlaybenchError):
        plan = Study.load(study).plan
        assert type(plan).from_json(plan.to_json().encode()) == plan


@pytest.mark.parametrize("name", [name for name in shipped_studies() if name != "e2-full"])
def test_the_shipped_studies_load(name):
    assert len(Study.load(name).plan) > 50


def test_the_full_experiments_have_the_thesis_numbers():
    numbers = {}
    for experiment in range(1, 6):
        full, small = (tomllib.loads(find_study(f"e{experiment}{size}").read_text()) for size in ("-full", ""))
        assert full["algorithms"] == small["algorithms"]
        names = [entry["name"] for entry in full["algorithms"] if isinstance(entry, dict)]
        numbers[experiment] = sorted(int(name[:2]) for name in names if name[0].isdigit())
    assert numbers == {
        1: list(range(11)),
        2: list(range(11, 32)),
        3: [32, 33, 36, 39, 40],
        4: [41, 42, 45, 48, 49],
        5: [32, 33, 34, 35, 37, 38],
    }


@pytest.mark.parametrize("batches", [1, 3, 8, 20, 50])
def test_batches_share_out_the_runs(load, batches):
    plan = load(CLEAN.replace("dimensions = 10", "dimensions = [10, 20]")).plan
    parts = [list(plan.batch(number, batches)) for number in range(1, batches + 1)]
    assert sorted(run for part in parts for run in part) == list(range(len(plan)))
    assert max(map(len, parts)) - min(map(len, parts)) <= 2
    if batches == 8:  # one for each function and instance, as in the thesis
        for part in parts:
            cases = [plan.problems[plan.places(run)[0]] for run in part]
            assert len({(case.function, case.instance) for case in cases}) == 1
            assert {case.dimension for case in cases} == {10, 20}
