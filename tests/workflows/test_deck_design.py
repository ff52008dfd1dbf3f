import json

import numpy as np
import pytest

from playbench.envs.toptrumps import Rules
from playbench.errors import InputError
from playbench.levels import Deck
from playbench.suites import measure_deck
from playbench.workflows import design_deck


def test_the_saved_deck_is_valid_whole_and_plays_as_reported(tmp_path):
    design = design_deck({"Speed": (10, 99), "Size": (1, 8.5), "Age": (-3, 40)}, cards=20, budget=1500)
    design.save(tmp_path)
    deck, result = Deck.load(tmp_path / "deck.csv"), json.loads((tmp_path / "result.json").read_text())
    assert deck == design.deck and deck.valid and (deck.values % 1 == 0).all()
    assert (deck.lower.tolist(), deck.upper.tolist()) == ([10, 1, -3], [99, 8, 40])
    skill = measure_deck(deck, "skill", episodes=50_000, seed=99)["skill"]
    assert result["wishes"][0]["value"] == pytest.approx(skill.mean, abs=6 * skill.se) and skill.mean > 0.75


def test_bounds_hold_in_games_that_the_search_never_saw():
    rules = Rules(3, pot=True)
    design = design_deck(
        rules=rules, cards=18, maximize="lead_changes", require="skill >= 0.4", budget=1500, episodes=1000
    )
    assert design.unmet == []
    assert measure_deck(design.deck, "skill", rules=rules, episodes=50_000, seed=99)["skill"].mean >= 0.4


def test_a_wish_that_pulls_towards_an_invalid_deck_still_gives_a_valid_one():
    design = design_deck(
        ([1, 1, 1], [3, 3, 3]), cards=20, maximize=lambda deck: deck.values.sum(), budget=3000, episodes=10
    )
    assert len(np.unique(design.deck.values, axis=0)) == 20


def test_an_invalid_deck_is_never_returned():
    with pytest.raises(InputError, match="no valid deck was found"):
        design_deck(([1, 1], [6, 6]), cards=36, budget=20)


def test_a_search_resumes_to_the_same_deck_but_not_under_other_rules(tmp_path):
    design_deck(budget=100, checkpoint=tmp_path / "search")
    assert design_deck(budget=300, checkpoint=tmp_path / "search").deck == design_deck(budget=300, workers=1).deck
    with pytest.raises(InputError, match="was made with"):
        design_deck(budget=300, checkpoint=tmp_path / "search", rules=Rules(pot=True))


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ({"A": (9, 1), "B": (1, 99)}, "category A needs"),
        (([1, 1.2], [99, 1.8]), "category 2 needs"),
        (([1, 1], [9]), "two lists of equal length"),
        ((1, 9), "two lists of equal length"),
        ({"A": (1, 99)}, "2 categories or more"),
    ],
)
def test_bad_bounds(bounds, message):
    with pytest.raises(InputError, match=message):
        design_deck(bounds)
