import pickle
import threading

import numpy as np
import pytest

from playbench.errors import InputError, ObjectiveError
from playbench.levels import Generator
from playbench.suites import LevelProblem, Objective, measure, problem
from support import SHARED, needs_shared

VECTORS = np.random.default_rng(0).uniform(-1, 1, (40, 10))
TILES = ["enemyDistribution", "positionDistribution", "decorationFrequency", "negativeSpace", "leniency", "density"]
PLAYED = ["progress", "basicFitness", "airTime", "timeTaken"]


@pytest.mark.parametrize(("index", "name"), list(enumerate(TILES + PLAYED + [f"scared.{name}" for name in PLAYED])))
def test_a_function_is_its_measure_however_it_is_called(index, name):
    function = problem("mario-gan", function=1 + 3 * index, instance=1, dimension=10)
    values = function.evaluate(VECTORS).tolist()
    assert values == [function(x) for x in VECTORS] == [measure(function.content(x), name) for x in VECTORS]
    assert values == pickle.loads(pickle.dumps(function)).evaluate(VECTORS).tolist()
    assert values == problem("mario-gan", 1 + 3 * index, workers=5).evaluate(VECTORS).tolist()


@needs_shared
def test_published_generators_and_joined_segments():
    folder = SHARED / "gbea/generators"
    joined = problem("mario-gan", function=64, instance=1, dimension=20, generators=folder)
    assert joined.content(np.ones(20)).grid.shape == (14, 4 * 28)
    with pytest.raises(InputError, match=r"underground-40-5000/netG_epoch_4999_2517\.pth"):
        problem("mario-gan", function=2, instance=7, dimension=40, generators=folder)


def test_an_own_measure_gets_each_level_once_in_the_callers_thread():
    seen = []

    def coins(level):
        seen.append((level, threading.current_thread()))
        return level.to_text().count("o")

    objective = Objective(maximize=coins, minimize="0.5 * mine", measures={"mine": coins}, beatable=False)
    function = LevelProblem(Generator.builtin(), objective, workers=4)
    levels = [function.content(x) for x in VECTORS]
    assert function.evaluate(VECTORS).tolist() == [-0.5 * measure(level, "coins") for level in levels]
    assert seen == [(level, threading.current_thread()) for level in levels]


@pytest.mark.parametrize(
    ("function", "message"),
    [(lambda level: 1 / 0, "ZeroDivisionError"), (lambda level: None, "returned None"), (lambda level: np.nan, "nan")],
)
def test_an_own_measure_that_fails(function, message):
    with pytest.raises(ObjectiveError, match=message):
        LevelProblem(Generator.builtin(), Objective(minimize=function))(VECTORS[0])


def test_an_empty_batch():
    assert problem("mario-gan", 22).evaluate(np.zeros((0, 10))).shape == (0,)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: problem("mario", 1), "did you mean 'mario-gan'"),
        (lambda: problem("mario-gan", 85), "from 1 to 84"),
        (lambda: problem("mario-gan", 1, instance=0), "from 1 to 7"),
        (lambda: problem("mario-gan", 1, dimension=11), "10, 20, 30, 40"),
        (lambda: problem("mario-gan", 1)(np.zeros(20)), r"shape \(10,\), not \(20,\)"),
        (lambda: problem("mario-gan", 1)([0] * 9 + [np.nan]), r"index \[9\] there is nan"),
        (lambda: problem("mario-gan", 1).evaluate(["a"]), "real numbers"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
