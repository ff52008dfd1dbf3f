"""Cards and Motif, against exact figures that were worked out apart from this code."""

import functools
import itertools
from collections import Counter

import numpy as np
import pytest

from playbench.envs.cards import Cards
from playbench.envs.general import Status
from playbench.envs.motif import Motif
from playbench.envs.ptsp import Ptsp
from playbench.errors import InputError

DRAWS = Counter(itertools.permutations([1, 1, 1, 2, 2, -1, -1, -1, -2, -2], 3))


def seeds(count, first=0):
    return np.arange(first, first + count, dtype=np.uint64)


@functools.cache
def card_moves():
    """Where each card leads from each (turn, gain, life) that can be reached, by the rules, and the final scores."""
    game, moves, ends = Cards(), {}, {}
    states = game.start(seeds(1000))
    while len(states):
        before = game.view(states).data.astype(int)
        game.step(states, np.zeros(len(states), int))
        view = game.view(states)
        olds, news = before[:, [8, 0, 1, 2]], view.data[:, [8, 0, 1]].astype(int)
        moves |= {tuple(row[:4]): tuple(row[4:]) for row in np.unique(np.hstack([olds, news]), axis=0).tolist()}
        firsts = np.unique(news, axis=0, return_index=True)[1]
        ends |= {tuple(news[row]): view.scores[row] for row in firsts if view.status[row]}
        assert not view.scores[view.status != Status.OVER].any()
        # A copy keeps the cards on show, so of each position one is kept for each first card.
        kept = np.unique(view.data[:, [0, 1, 2]], axis=0, return_index=True)[1]
        rows = kept[view.status[kept] == Status.RUNNING].repeat(80)
        states = game.copy(states, rows, seeds(len(rows), 1000 * len(moves)))
    return moves, ends


@pytest.mark.parametrize(
    ("choose", "exact"),
    [
        (lambda values, cards: np.mean(values), 2.788650),
        (lambda values, cards: max(values), 10.177466),
        (lambda values, cards: max(zip(cards, values, strict=True))[1], 0.5238),
    ],
    ids=["random", "optimal", "highest gain"],
)
def test_the_exact_scores_of_cards(choose, exact):
    moves, ends = card_moves()

    @functools.cache
    def value(position):
        if position in ends:
            return ends[position]
        after = {card: value(moves[*position, card]) for card in (-2, -1, 1, 2)}
        return sum(n * choose([after[card] for card in cards], cards) for cards, n in DRAWS.items()) / 720

    assert value((0, 0, 10)) == pytest.approx(exact, abs=5e-5 if exact < 1 else 5e-7)


def test_cards_are_drawn_evenly_and_each_action_takes_its_own():
    game, count = Cards(), 200_000
    states = game.start(seeds(count))
    for turn in range(3):
        data, actions = game.view(states).data, np.arange(count) % 3
        draws, counts = np.unique(data[:, 2:8:2] @ [25, 5, 1], return_counts=True)
        expected = {np.dot(cards, [25, 5, 1]): n * count / 720 for cards, n in DRAWS.items()}
        assert set(draws) == set(expected) and (data[:, 2:8:2] == -data[:, 3:8:2]).all() and (data[:, 8] == turn).all()
        assert sum((n - expected[draw]) ** 2 / expected[draw] for draw, n in zip(draws, counts, strict=True)) < 115
        game.step(states, actions)
        assert (game.view(states).data[:, 1] == data[:, 1] + data[np.arange(count), 3 + 2 * actions]).all()


def test_a_copy_of_cards_shows_the_same_and_draws_by_its_seed_alone():
    game, rows = Cards(), np.arange(500)
    real = game.start(seeds(500))
    copies, others = game.copy(real, rows, seeds(500, 9000)), game.copy(real, rows[::-1].copy(), seeds(500, 9000))
    assert np.array_equal(game.view(copies).data, game.view(real).data)
    shown = []
    for states in (real, copies, others):
        game.step(states, np.zeros(500, int))
        shown.append(game.view(states).data[:, 2:8])
    assert np.array_equal(shown[1], shown[2]) and (shown[0] == shown[1]).all(axis=1).mean() < 0.06


@pytest.mark.parametrize("seed", range(3))
def test_every_way_to_play_motif(seed):
    game, ways = Motif(), np.array(list(itertools.product(range(9), repeat=5)))
    states = game.start(np.full(len(ways), seed, np.uint64))
    for actions in ways.T.copy():
        view = game.view(states)
        assert view.legal.all() and not view.scores.any() and not view.status.any()
        game.step(states, actions)
    view = game.view(states)
    assert Counter(view.scores) == {1: 2280, 3: 21244, 5: 28805, 7: 6600, 9: 120}
    assert (view.status == np.where(view.scores == 9, Status.WON, Status.OVER)).all()
    assert (view.data[:, :9] == (ways[:, :, None] == np.arange(9)).sum(axis=1) % 2).all()


def test_motif_has_every_target_of_five_cells():
    targets, counts = np.unique(Motif().view(Motif().start(seeds(25_200))).data[:, 9:18], axis=0, return_counts=True)
    assert len(targets) == 126 and (targets.sum(axis=1) == 5).all() and 140 < counts.min() < counts.max() < 260


@pytest.mark.parametrize("make", [Cards, Motif, Ptsp])
def test_holding_ending_and_actions_out_of_range(make):
    game = make()
    count = len(game.actions)
    held, single, actions = game.start(seeds(40)), game.start(seeds(40)), np.arange(40) % (count + 2) - 1
    legal = (actions >= 0) & (actions < count)
    for hold in (0, 2, 1, 1500):
        assert np.array_equal(
            game.step(held, actions, hold), sum((game.step(single, actions) for _ in range(hold)), 0 * actions)
        )
        assert np.array_equal(held, single)
    view = game.view(held)
    assert np.array_equal(held[~legal], game.start(seeds(40))[~legal]) and view.data.shape == (40, len(game.data))
    assert (view.status[legal] != Status.RUNNING).all() and (~legal == view.legal.T).all()
    with pytest.raises(InputError, match="each of 40 copies, not 3"):
        game.step(held, actions[:3])
