import numpy as np
import pytest

from playbench.errors import InputError, LimitError
from playbench.levels import Deck

DECK = Deck([[3, 10], [5, 12], [4, 8]], ["Ant", "Bee", "Cat"], ["Speed", "Weight"], lower_wins="weight")


def test_default_labels_and_bounds():
    deck = Deck(np.arange(56).reshape(2, 28))
    assert deck.names == ["Card 1", "Card 2"]
    assert deck.categories[-3:] == ["Z", "AA", "AB"]
    assert (deck.lower[0], deck.upper[0], len(deck)) == (0, 28, 2)


def test_lower_wins_turns_strengths_and_shares_round():
    assert DECK.strengths[0].tolist() == [3, -10]
    assert DECK.shares.tolist() == [[0, 0.5], [1, 0], [0.5, 1]]
    assert Deck([[1], [1]]).shares.tolist() == [[0.5], [0.5]]


def test_a_deck_never_changes():
    values = np.array([[1.0], [2.0]])
    deck = Deck(values)
    values[0] = 9
    assert deck == Deck([[1], [2]]) != Deck([[1], [2]], lower_wins=[0])
    assert hash(deck) == hash(Deck([[1], [2]]))
    with pytest.raises(ValueError, match="read-only"):
        deck.values[0] = 9


def test_other_values_keep_the_rest():
    assert DECK.with_values(DECK.values[::-1]).with_values(DECK.values) == DECK
    with pytest.raises(InputError, match="outside its bounds"):
        DECK.with_values(DECK.values + 1)


def test_faults():
    assert DECK.valid
    assert Deck([[0.0, 2], [2, 1], [-0.0, 2]]).faults() == ["Card 3 has the same values as Card 1"]
    assert Deck([[2, 1], [1, 2]], lower_wins="B").faults() == ["Card 1 beats every other card in every category"]


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([[1]], {}, "at least 2 cards"),
        ([[1], [2, 3]], {}, "same number of values"),
        ([["a"], ["b"]], {}, "are numbers"),
        ([[1], [np.nan]], {}, "card 2 has nan"),
        ([[1], [2]], {"names": ["one"]}, "2 names"),
        ([[1], [2]], {"lower_wins": [1]}, "unknown category"),
        ([[1], [2]], {"bounds": ([0, 0], 5)}, "bounds are"),
        ([[1], [2]], {"bounds": (0, np.inf)}, "finite"),
    ],
)
def test_what_is_refused(values, options, message):
    with pytest.raises(InputError, match=message):
        Deck(values, **options)


@pytest.mark.parametrize("shape", [(2001, 1), (2, 51)])
def test_limits(shape):
    with pytest.raises(LimitError):
        Deck(np.zeros(shape))


def test_the_example_is_a_valid_first_draft():
    deck = Deck.example()
    assert deck.valid
    assert (deck.values.shape, deck.lower_wins.sum()) == ((32, 6), 1)
    beaten = (deck.strengths[:, None] > deck.strengths).mean(axis=1)
    assert (beaten.mean(axis=1) > 0.8).sum() == 3
    assert (beaten.max(axis=1) < 0.3).sum() >= 3
    assert np.bincount(beaten.argmax(axis=1)).min() <= 2
