import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playbench.agents import play_deck
from playbench.envs.toptrumps import Game, Rules
from playbench.errors import InputError
from playbench.levels import Deck
from support import decks_and_rules


@given(decks_and_rules(), st.sampled_from(["p4", "random"]), st.booleans())
def test_the_figures_are_those_of_the_games_one_by_one(deck_and_rules, first, detailed):
    deck, rules = deck_and_rules
    rules = Rules(rules.players, rules.keep_cards, rules.pot, rules.max_rounds or 50)
    players = [first] + ["p0"] * (rules.players - 1)
    match, game = play_deck(deck, players, rules, episodes=8, seed=5, detailed=detailed), Game(deck, rules, seed=5)
    scores, winners, changes, overtakes = [], [], [], []
    shown, taken, picks = np.zeros(len(deck)), np.zeros(len(deck)), np.zeros(len(deck.categories))
    for _ in range(8):
        tricks, leaders = [], []
        while not game.over:
            tricks.append(game.step(players[game.chooser]))
            leaders += [np.argmax(game.scores)] if game.scores.count(max(game.scores)) == 1 else []
        for trick in tricks:
            shown[[card for card in trick.cards if card is not None]] += 1
            taken[[] if trick.taker is None else trick.cards[trick.taker]] += 1
            picks[trick.category] += trick.chooser == 0
        scores.append(game.scores)
        winners.append(-1 if game.winner is None else game.winner)
        changes.append(sum(trick.taker not in (None, trick.chooser) for trick in tricks))
        overtakes.append(np.count_nonzero(np.diff(leaders)))
        game.deal()

    def estimate(samples):
        return pytest.approx((np.mean(samples), np.std(samples, ddof=1) / 8**0.5), abs=1e-6)

    assert (match.scores.tolist(), match.winners.tolist()) == (scores, winners)
    assert match.win_rate(1) == estimate(np.equal(winners, 1)) and match.chooser_changes == estimate(changes)
    assert match.margin == estimate(np.diff(np.sort(scores))[:, -1])
    if detailed:
        assert match.lead_changes == estimate(overtakes)
        assert match.card_shares == pytest.approx(taken / np.maximum(shown, 1))
        # p4 takes the first of equal categories, and they share that pick.
        surplus = np.cumsum(picks / max(picks.sum(), 1) - match.category_shares[0])
        assert surplus.min() > -1e-6 and surplus[-1 if first == "p4" else slice(None)] == pytest.approx(0, abs=1e-6)


def test_equal_categories_share_p4s_picks():
    twins = Deck(np.arange(12.0)[:, None].repeat(3, axis=1))
    assert play_deck(twins, episodes=50, detailed=True).category_shares.tolist() == [[1 / 3] * 3, [1, 0, 0]]


@given(decks_and_rules(), st.integers(0, 5))
def test_a_policy_can_take_any_seat(deck_and_rules, seat):
    deck, rules = deck_and_rules
    width, players = len(deck.categories), ["p4"] * rules.players
    expected = play_deck(deck, players, rules, episodes=3).scores
    players[seat % rules.players] = lambda observation: np.array(observation[width : 2 * width].argmax())
    assert np.array_equal(play_deck(deck, players, rules, episodes=3).scores, expected)


@pytest.mark.parametrize(("player", "games"), [("p4", 30_000), ("lookahead", 200)])
def test_games_depend_on_the_seed_alone(player, games):
    def scores(**settings):
        return play_deck(Deck.example(), [player, "random"], **{"episodes": games, **settings}).scores

    calls, spread = [], scores(workers=3)
    assert np.array_equal(scores(workers=1, progress=lambda *call: calls.append(call)), spread)
    assert len(calls) > 1 and calls[-1] == (games, games)
    assert np.array_equal(spread[:100], scores(episodes=100))
    assert not np.array_equal(scores(episodes=100), scores(episodes=100, seed=1))


def test_the_agents_order_of_strength():
    def lead(first, second, rules, games):
        match = play_deck(Deck.example(), [first, second], rules, episodes=games)
        return match.win_rate(0).mean - match.win_rate(1).mean

    assert lead("p0", "random", Rules(), 5000) > 0.3 and lead("p4", "p0", Rules(), 5000) > 0.1
    assert lead("lookahead", "p4", Rules(keep_cards=True, pot=True), 150) > 0.3
    assert lead("lookahead", "p4", Rules(), 1500) > -0.06


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"players": "p4"}, "a list with one for each seat"),
        ({"players": ["p4"]}, "from 2 to 6"),
        ({"players": ["p4", "P0"]}, "unknown agent"),
        ({"players": ["p4", lambda observation: 6]}, "returned 6, but an action must be"),
        ({"players": ["p4", None]}, "needs a player"),
        ({"rules": Rules(3)}, "for 3 players, but 2"),
        ({"rules": {"pot": True}}, "expected Rules"),
        ({"episodes": 0}, "episodes must be"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        play_deck(Deck.example(), **settings)
