import itertools
import json

import numpy as np
import pytest

from playbench.agents import solve
from playbench.cli.main import main
from playbench.errors import InputError
from playbench.levels import Deck, Level
from playbench.optim import ALGORITHMS
from playbench.suites import measure, measure_deck
from playbench.workflows import design_deck, design_level


def test_a_front_of_levels_meets_the_bounds_and_none_beats_another(tmp_path):
    design = design_level(maximize="jumps", minimize="enemies", require="coins >= 2", front=True, budget=600)
    figures = [(measure(point.content, "jumps"), measure(point.content, "enemies")) for point in design.front]
    assert figures == [tuple(point.values.values()) for point in design.front]
    assert all(a[0] > b[0] and a[1] > b[1] for a, b in itertools.pairwise(figures))
    assert all(solve(point.content) and measure(point.content, "coins") >= 2 for point in design.front)
    assert design.level in [point.content for point in design.front] and design.unmet == []


def test_the_pictured_levels_are_saved_and_replace_those_of_an_earlier_front(tmp_path):
    command = ["optimize", "mario", "--out", str(tmp_path), "--front", "--maximize", "coins", "--force"]
    assert main([*command, "--maximize", "enemies", "--minimize", "density", "--budget", "300"]) == 0
    front = json.loads((tmp_path / "result.json").read_text())["front"]
    saved = [Level.load(path).to_text() for path in sorted(tmp_path.glob("front-*.txt"))]
    assert len(saved) == 6 and (saved[0], saved[-1]) == (front[0]["level"], front[-1]["level"])
    assert main([*command, "--maximize", "2*coins", "--budget", "50"]) == 0
    assert [path.name for path in tmp_path.glob("front-*")] == ["front-1.txt"]


def test_a_front_of_decks_trades_skill_against_close_games(tmp_path):
    design = design_deck(cards=16, maximize="skill", minimize="margin", front=True, budget=1000, episodes=500)
    design.save(tmp_path)
    first, last = (Deck.load(path) for path in np.take(sorted(tmp_path.glob("front-*.csv")), [0, -1]))
    skilful, close = (measure_deck(deck, "skill", "margin", episodes=20_000, seed=9) for deck in (first, last))
    assert skilful["skill"].mean > close["skill"].mean and skilful["margin"].mean > close["margin"].mean
    assert design.front[0].values["maximize skill"] == pytest.approx(skilful["skill"].mean, abs=0.03)
    assert all(point.content.valid for point in design.front)


def test_a_front_needs_two_goals():
    with pytest.raises(InputError, match="two goals or more"):
        design_level(maximize="jumps", target="gaps = 2", front=True)


@pytest.mark.parametrize(
    "algorithm", ["random", "cma", "sapeo", "prescreening", "ego", "gp-demo", "sms-emoa", "mo-cma", "auto"]
)
def test_every_algorithm_makes_levels_and_decks(algorithm):
    assert algorithm in ALGORITHMS
    for front in {"cma": [False], "sms-emoa": [True], "mo-cma": [True]}.get(algorithm, [False, True]):
        settings = {"algorithm": algorithm, "front": front, "budget": 60}
        level = design_level(maximize=["jumps", "coins"], **settings)
        deck = design_deck(([1, 1], [9, 9]), cards=6, maximize="skill", minimize="margin", episodes=100, **settings)
        assert solve(level.level) and deck.deck.valid and bool(level.front) == bool(deck.front) == front
