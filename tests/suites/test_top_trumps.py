import itertools
import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playbench.envs.toptrumps import Game
from playbench.errors import InputError, LimitError
from playbench.levels import Deck
from playbench.optim import minimize
from playbench.suites import DeckFitness, measure_deck, problem
from support import SHARED, needs_shared


def random_vectors(function, count, seed=0):
    return np.random.default_rng(seed).integers(function.lower, function.upper + 1, (count, function.dimension))


@needs_shared
def test_every_reference_deck():
    data = json.loads((SHARED / "gbea/toptrumps.json").read_text())
    assert len(data["records"]) == 64
    for record in data["records"]:
        x, ties = record["x"], record["thesis_half_ties"]
        functions = [problem("top-trumps", number, record["instance"], len(x)) for number in range(1, 6)]
        for number, function in enumerate(functions, 1):
            name = f"f{number}"
            if number <= 2:
                assert function(x) == pytest.approx(record["thesis"][name], abs=1e-9), (record["id"], name)
            else:
                tolerance = 4.5 * ties["se"][name] * (1 + 200_000 / 2000) ** 0.5
                assert function(x) == pytest.approx(ties["mean"][name], abs=tolerance), (record["id"], name)

        deck = functions[0].content(x)
        match = DeckFitness(deck, episodes=200_000).match
        ours = {"win_rate": match.win_rate(), "draw_rate": match.draw_rate, "p4_tricks": match.score()}
        for name, (mean, se) in (
            ours | {"chooser_changes": match.chooser_changes, "trick_difference": match.margin}
        ).items():
            assert mean == pytest.approx(ties["mean"][name], abs=4.5 * 2**0.5 * ties["se"][name]), (record["id"], name)
            assert se == pytest.approx(ties["se"][name], rel=0.1, abs=2e-5)

        game = Game(deck, seed=0)
        while not game.over:
            trick = game.step("p0")
            assert trick.category == record["thesis"]["p0_category"][trick.cards[trick.chooser]]


@given(st.integers(0, 2**32), st.integers(2, 8), st.integers(1, 3))
def test_exact_functions_by_counting(seed, cards, categories):
    values = np.random.default_rng(seed).integers(2, 7, (cards, categories))
    fitness = DeckFitness(Deck(values, bounds=(2, 6)))
    covered = sum((values >= point).all(axis=1).any() for point in itertools.product(range(2, 7), repeat=categories))
    beaten = sum((card < other).all() for card in values for other in values)
    assert fitness.f1 == pytest.approx(1 - covered / 5**categories)
    assert fitness.fS == pytest.approx((-covered, -values.mean(axis=0).std(ddof=1) if categories > 1 else 0))
    assert fitness.fD == pytest.approx(-(cards**2 - beaten) / cards)
    mirrored = DeckFitness(Deck(8 - values, bounds=(2, 6), lower_wins=range(categories)))
    assert (mirrored.f1, mirrored.fD, mirrored.fB) == (fitness.f1, fitness.fD, fitness.fB)


def test_f2_is_0_at_the_widest_spread():
    assert DeckFitness(Deck([[1, 9, 1, 9]] * 2, bounds=(1, 9))).f2 == pytest.approx(0)


def test_identical_cards_make_a_game_of_coin_tosses():
    fitness = DeckFitness(Deck(np.ones((32, 4))), episodes=100_000)
    draw, tricks = 12870 / 2**16, 16
    expected = [1 - (1 - draw) / 2, 0.5, tricks * draw / 32, -(1 - draw) / 2, -tricks / 2, tricks * draw]
    for (mean, se), truth in zip([fitness.f3, fitness.f4, fitness.f5, *fitness.fB], expected, strict=True):
        assert 0 < se < 0.01 and mean == pytest.approx(truth, abs=4 * se)
    assert not fitness.valid


@pytest.mark.parametrize(("number", "pair"), list(enumerate([(1, 2), (3, 4), (3, 5), (1, 3), (1, 4), (1, 5)], 1)))
def test_a_pair_is_its_two_functions_however_it_is_called(number, pair):
    both = problem("top-trumps-biobj", number, instance=6, dimension=128)
    vectors = random_vectors(both, 9)
    expected = [[problem("top-trumps", single, 6, 128)(x) for single in pair] for x in vectors]
    assert both.evaluate(vectors).tolist() == [both(x).tolist() for x in vectors] == expected
    assert pickle.loads(pickle.dumps(both)).evaluate(vectors[::-1]).tolist() == expected[::-1]


def test_every_instance_and_size():
    for instance, dimension in itertools.product(range(1, 16), (88, 128, 168, 208)):
        function = problem("top-trumps", 3, instance, dimension)
        (value,), (error,) = function.estimate(random_vectors(function, 1))
        assert error == pytest.approx(np.sqrt(value * (1 - value) / 1999))


def test_decks_are_compared_on_common_random_numbers():
    function = problem("top-trumps", 3, instance=6, dimension=128)
    vectors = random_vectors(function, 40)
    changed = vectors.copy()
    changed[:, 0] = np.where(vectors[:, 0] > function.lower[0], vectors[:, 0] - 1, vectors[:, 0] + 1)
    # Independent games would differ by about 0.016.
    assert 0 < np.std(function.evaluate(changed) - function.evaluate(vectors)) < 0.005


def test_an_optimiser_gets_whole_values_and_makes_skill_pay():
    function = problem("top-trumps", 3, instance=15, dimension=88)
    best = minimize(function, function.lower, function.upper, algorithm="cma", budget=2000, seed=1)
    assert (best.points % 1 == 0).all() and best.f < 0.25


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: problem("top-trumps", 6), "from 1 to 5"),
        (lambda: problem("top-trumps-biobj", 1, instance=16), "from 1 to 15"),
        (lambda: problem("top-trumps", 1, dimension=22), "one of 88, 128, 168, 208"),
        (lambda: problem("top-trumps", 1)(np.zeros(88)), "Card 1 has 0 in category A, outside its bounds 39 to 84"),
        (lambda: problem("top-trumps", 1)(np.zeros(4)), r"shape \(88,\)"),
        (lambda: measure_deck(Deck.example(), "skil"), "did you mean 'skill'"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_a_hypervolume_that_would_take_hours_is_refused():
    with pytest.raises(LimitError, match="hypervolume"):
        measure_deck(Deck(np.eye(20)), "f1")
