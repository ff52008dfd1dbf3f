import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playbench.errors import InputError
from playbench.suites import Objective


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("4 <= enemies <= 6", [4, 5, 6]),
        ("4<enemies<6", [5]),
        ("6 >= enemies > 4", [5, 6]),
        ("enemies = 3", [3]),
        ("2 == enemies", [2]),
        ("enemies < 2", [0, 1]),
        ("-1 < enemies < 1e0", [0]),
        ("enemies", [1, 2, 3, 4, 5, 6, 7]),
        ("not enemies", [0]),
    ],
)
def test_requirements(text, allowed):
    scores = Objective(require=text, beatable=False).score(np.arange(8.0)[:, np.newaxis])
    assert np.flatnonzero(scores == 0).tolist() == allowed


@pytest.mark.parametrize(
    ("wishes", "message"),
    [
        ({"require": "6 <= enemies <= 4"}, "no value can meet"),
        ({"require": "enemies < jumps"}, "compare one measure with numbers"),
        ({"require": "enemies <= 0,5"}, "expected a number"),
        ({"require": "enemies >"}, "expected a number"),
        ({"require": "enemies != 0"}, "use =, <"),
        ({"maximize": "jumsp"}, "did you mean 'jumps'"),
        ({"maximize": "-2 * jumps"}, "must be positive"),
        ({"maximize": 3}, "a name or a function"),
        ({"target": "ground"}, "a measure and a value"),
        ({"target": {"ground": float("nan")}}, "expected a number"),
        ({"target": {"ground": 10**400}}, "expected a number"),
        ({"maximize": "1e308 * jumps"}, "within ±1e"),
        ({"beatable": False}, "nothing is wished for"),
    ],
)
def test_mistakes_are_named(wishes, message):
    with pytest.raises(InputError, match=message):
        Objective(**wishes)


@given(st.lists(st.sampled_from(["gaps", "F", "not", "4", "9e99", *"<>=*() .-%\n"]), max_size=7))
def test_any_text_is_a_wish_or_our_own_error(parts):
    for kind in ("maximize", "target", "require"):
        try:
            objective = Objective(**{kind: "".join(parts)})
            assert len(objective.wishes) == 2 and np.isfinite(objective.score(np.full((1, 3), 7.0)))
        except InputError as error:
            assert "\n" not in str(error)


def test_with_no_bounds_the_score_is_the_weighted_sum():
    objective = Objective(maximize="2 * jumps", minimize=["gaps", "0.5*coins"], beatable=False)
    assert objective.score(np.array([[3.0, 4, 10]])).tolist() == [-6 + 4 + 5]


def test_beatable_comes_first_then_bounds_then_goals():
    objective = Objective(maximize="jumps", require="4 <= enemies <= 6")
    # jumps, enemies, won, completion
    best_first = [
        (1e6, 4, 1, 1),
        (9, 6, 1, 1),
        (0, 5, 1, 1),
        (9, 7, 1, 1),
        (8, 7, 1, 1),
        (1e6, 1000, 1, 1),
        (9, 5, 0, 0.9),
        (1e6, 5, 0, 0.2),
    ]
    scores = objective.score(np.array(best_first))
    assert (np.diff(scores) > 0).all()
    assert objective.cost(scores)[1:4] == pytest.approx([-9, 0, np.nan], nan_ok=True)


def test_a_wish_about_beatable_replaces_the_default():
    assert [wish.text for wish in Objective(require="not beatable").wishes] == ["not beatable"]
    assert [wish.text for wish in Objective(require="not scared.won").wishes] == ["not scared.won", "beatable"]
