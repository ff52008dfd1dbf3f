"""The compiled rules against the rules as one would play them with real cards."""

from collections import Counter, deque

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from playbench.envs.toptrumps import PLAYERS, Game, Rules
from playbench.errors import InputError
from playbench.levels import Deck
from support import decks_and_rules

seeds = st.integers(0, 2**70)


def dealt_piles(game, seed):
    """Each seat's pile, found by turning up the cards of the same deal."""
    rules = Rules(game.rules.players)
    twin, piles = Game(game.deck, rules, seed), [deque() for _ in range(rules.players)]
    while not twin.over:
        for pile, card in zip(piles, twin.step(0).cards, strict=True):
            pile.append(card)
    return piles


class RealTable:
    def __init__(self, game, seed):
        self.deck, self.rules, self.piles, self.chooser = game.deck, game.rules, dealt_piles(game, seed), game.chooser
        self.values = np.where(self.deck.lower_wins, -1, 1) * self.deck.values
        self.seats, self.hand = range(self.rules.players), len(self.piles[0])
        self.tricks, self.pot, self.waiting, self.round, self.shown = [0 for _ in self.seats], [], 0, 0, set()

    def scores(self):
        return [len(pile) for pile in self.piles] if self.rules.keep_cards else self.tricks

    def over(self):
        cap = self.rules.max_rounds or 20 * len(self.deck)
        return sum(map(bool, self.piles)) < 2 or self.round >= cap

    def beaten_shares(self, seat):
        card = self.piles[seat][0]
        rivals = set(range(len(self.deck))) - self.shown - {card}
        if self.round >= self.hand:
            rivals = {card for other in self.seats if other != seat for card in self.piles[other]}
        others = self.values[sorted(rivals)]
        return ((others < self.values[card]) + (others == self.values[card]) / 2).mean(axis=0)

    def p0_shares(self, seat):
        low, high = self.values.min(axis=0), self.values.max(axis=0)
        mine = self.values[self.piles[seat][0]]
        return [(v - lo) / (hi - lo) if hi > lo else 0.5 for v, lo, hi in zip(mine, low, high, strict=True)]

    def follow(self, trick):
        cards = [pile.popleft() if pile else None for pile in self.piles]
        assert (trick.chooser, trick.cards) == (self.chooser, cards)
        played = {seat: self.values[card, trick.category] for seat, card in enumerate(cards) if card is not None}
        best = [seat for seat, value in played.items() if value == max(played.values())]
        assert trick.taker in ([None] if self.rules.pot and len(best) > 1 else best)
        self.round, self.waiting = self.round + 1, self.waiting + 1
        self.pot += [cards[seat] for seat in played]
        self.shown.update(self.pot)
        if trick.taker is not None:
            self.chooser = trick.taker
            self.tricks[trick.taker] += self.waiting
            self.piles[trick.taker] += self.pot if self.rules.keep_cards else []
            self.pot, self.waiting = [], 0
        while any(self.piles) and not self.piles[self.chooser]:
            self.chooser = (self.chooser + 1) % len(self.piles)


@given(decks_and_rules(), seeds, st.lists(st.sampled_from([*PLAYERS, 0]), min_size=6, max_size=6))
def test_a_game_goes_as_with_real_cards(deck_and_rules, seed, players):
    game = Game(*deck_and_rules, seed)
    real, width = RealTable(game, seed), len(game.deck.categories)
    while not real.over() and real.round < 150:
        seat, player = real.chooser, players[real.chooser]
        assert not game.over and game.card(seat) == real.piles[seat][0]
        beaten, shares = real.beaten_shares(seat), real.p0_shares(seat)
        assert game.observe(seat)[: 2 * width] == pytest.approx([*shares, *beaten], abs=1e-6)
        trick = game.step(player)
        expected = {"p4": beaten.argmax(), "p0": np.argmax(shares), 0: 0}
        assert trick.category == expected.get(player, trick.category)
        real.follow(trick)
        assert (game.scores, game.pile_sizes) == (real.scores(), [len(pile) for pile in real.piles])
        assert game.pot == (len(real.pot) if game.rules.keep_cards else real.waiting)
    if real.over():
        leaders = [seat for seat, score in enumerate(real.scores()) if score == max(real.scores())]
        assert game.over and game.winner == (leaders[0] if len(leaders) == 1 else None)


@given(decks_and_rules(), seeds, st.integers(0, 10))
def test_hidden_cards_and_coming_luck_change_no_observation_and_no_choice(deck_and_rules, seed, tricks):
    game = Game(*deck_and_rules, seed)
    shown = set()
    while game.round < tricks and not game.over:
        shown.update(game.step("random").cards)
    if game.over:
        return
    seat, twin = game.chooser, game.copy()
    hidden = sorted(set(range(len(game.deck))) - shown - {game.card(seat)})
    renamed = np.arange(len(game.deck))
    renamed[hidden] = np.roll(hidden, 1)
    twin._batch.tables.piles[:] = renamed[twin._batch.tables.piles]
    twin._batch.tables.games["luck"] += 1
    assert np.array_equal(twin.observe(seat), game.observe(seat))
    for player in PLAYERS:
        assert twin.copy().step(player).category == game.copy().step(player).category, player


@pytest.mark.parametrize("players", [2, 3, 6])
def test_the_deal_the_starter_and_ties_are_fair(players):
    game, counts = Game(Deck(np.ones((12, 1))), Rules(players), seed=0), [Counter() for _ in range(3)]
    for _ in range(6000):
        game.deal()
        first, second = game.step(0), game.step(0)
        counts[0][first.cards[0], first.chooser] += 1
        counts[1][first.chooser, first.taker, second.taker] += 1
        counts[2][first.cards[0], second.cards[-1]] += 1
    assert [len(count) for count in counts] == [12 * players, players**3, 12 * 11]
    assert all(chisquare(list(count.values())).pvalue > 1e-4 for count in counts)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda deck: Rules(players=1), "from 2 to 6"),
        (lambda deck: Rules(max_rounds=0), "max_rounds must be"),
        (lambda deck: Game("deck.csv"), "expected a Deck"),
        (lambda deck: Game(deck, Rules(3)), "3 players need at least as many cards"),
        (lambda deck: Game(deck).step(2), "from 0 to 1"),
        (lambda deck: Game(deck).step("p5"), "unknown agent"),
        (lambda deck: Game(deck).observe(2), "a seat must be"),
        (lambda deck: [(game := Game(deck)).step(0), game.step(0)], "the game is over"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake(Deck([[1, 2], [2, 1]]))
