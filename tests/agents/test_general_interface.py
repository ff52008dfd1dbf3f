"""Every game through the general interface, and what no agent may see through it."""

import copy
import random

import numpy as np
import pytest

from plain_games import Guess, Rain, Vault
from playbench.agents.general import GENERAL_AGENTS, Layered, Mcts, Move, learn, play_game
from playbench.agents.general.playing import start_of, turns
from playbench.agents.general.roster import general_agent
from playbench.chance import stream_of
from playbench.envs.cards import Cards
from playbench.envs.general import PlainGame, Status
from playbench.envs.mario import Game
from playbench.envs.mario.general import BUTTONS, Mario
from playbench.envs.motif import Motif
from playbench.envs.ptsp import Ptsp
from playbench.envs.rectangle import Rectangle
from playbench.envs.toptrumps import Game as Match
from playbench.envs.toptrumps import Rules
from playbench.envs.toptrumps.general import TopTrumps
from playbench.errors import InputError, LimitError, ObjectiveError
from playbench.levels import Deck, corpus
from playbench.levels.ptsp_map import PtspMap
from playbench.levels.rectangle_level import RectangleLevel

DECK = Deck(np.random.default_rng(0).integers(1, 100, (21, 4)))
GAMES = {
    "cards": Cards,
    "motif": Motif,
    "ptsp": lambda: Ptsp(PtspMap.builtin()),
    "rectangle": lambda: Rectangle(RectangleLevel.builtin()),
    "mario": lambda: Mario(corpus.load()[0]),
    "toptrumps": lambda: TopTrumps(DECK),
    "kept cards": lambda: TopTrumps(DECK, Rules(players=3, keep_cards=True)),
    "vault": lambda: PlainGame(Vault),
    "rain": lambda: PlainGame(Rain),
}


def seeds(*numbers):
    return np.array(numbers, np.uint64)


def same(these, those):
    return all(np.array_equal(one, other, equal_nan=True) for one, other in zip(these, those, strict=True))


@pytest.mark.parametrize("name", GAMES)
def test_the_contract(name):
    game, rng = GAMES[name](), np.random.default_rng(1)
    states = game.start(np.arange(12, dtype=np.uint64))
    rows, chance = np.arange(12), np.arange(12, dtype=np.uint64)
    for _ in range(12):
        before = game.view(states)
        assert before.data.shape == (12, len(game.data))
        assert before.legal.any(axis=1)[before.status == Status.RUNNING].all()
        held, single = game.copy(states, rows, chance), game.copy(states, rows, chance)
        assert same(game.view(held), before)
        for action in (-1, len(game.actions)):
            assert not game.step(held, np.full(12, action)).any()
        actions = rng.integers(len(game.actions), size=12)
        played = game.step(held, actions, 3)
        assert np.array_equal(played, sum(game.step(single, actions) for _ in range(3)))
        assert np.array_equal(played > 0, before.legal[rows, actions] & (before.status == Status.RUNNING))
        assert same(game.view(held), game.view(single))
        assert same(game.view(states), before)
        states = held


def test_mario_is_the_engine():
    level, rng = corpus.load()[1], np.random.default_rng(2)
    game, real = Mario(level, mode=2), Game(level, mode=2)
    state = game.start(seeds(0))
    for action in rng.choice([1, 5, 5, 7, 2], 60).repeat(4):
        state = game.copy(state, np.zeros(1, np.int64), seeds(0))
        game.step(state, np.array([action]))
        real.step(int(BUTTONS[action]))
        assert game.view(state).data[0, :2].tolist() == [real.x, real.y]
    with pytest.raises(InputError, match="timer cannot be 0"):
        Mario(level, timer=0)


def test_toptrumps_is_the_game():
    game = TopTrumps(DECK)
    for seed in range(20):
        state, real = game.start(seeds(stream_of(seed))), Match(DECK, seed=seed)
        while not real.over:
            if real.chooser == 0:
                game.step(state, np.array([real.round % 4]))
            real.step(real.round % 4 if real.chooser == 0 else "p4")
        view = game.view(state)
        assert (view.scores[0], view.status[0]) == (real.scores[0], Status.WON if real.winner == 0 else Status.OVER)


@pytest.mark.parametrize("name", ["cards", "toptrumps", "kept cards", "rain"])
def test_a_copy_keeps_nothing_of_the_coming_chance(name):
    """Two games that look alike but will go differently must give copies that go alike."""
    game, first = GAMES[name](), np.zeros(1, np.int64)

    def future(state):
        return [(game.step(state, first + turn % 3), game.view(state).data)[1] for turn in range(10)]

    differing = 0
    for seed in range(6):
        real = game.start(seeds(seed))
        twin = game.copy(real, first, seeds(123))
        assert same(*(future(game.copy(state, first, seeds(7))) for state in (real, twin)))
        differing += not same(future(real), future(twin))
    assert differing >= 3


@pytest.mark.parametrize("agent", GENERAL_AGENTS)
def test_no_agent_sees_the_coming_draws(agent):
    """Its first move is the same whatever is to come, and so is all that it simulates."""
    game, first = Cards(), np.zeros(1, np.int64)
    player = general_agent(agent, game)

    class Spied(Cards):
        def view(self, states):
            view = super().view(states)
            seen.append(view.data)
            return view

    for episode in range(5):
        real, sights = start_of(game, episode=episode), []
        for future in range(3):
            seen = []
            turn = next(turns(Spied(), player, game.copy(real, first, seeds(future)), episode=episode))
            sights.append((turn.move, seen[:-1]))  # the last is the real game after the move
        assert all(move == sights[0][0] and same(views, sights[0][1]) for move, views in sights)


def test_a_cheat_gains_nothing_from_its_copy():
    game = PlainGame(Guess, budget=20)

    class Cheat:
        def __init__(self, imagination):
            self.game = imagination.simulator

        def move(self, state):
            before = self.game.view(state).scores[0]
            self.game.step(state, np.zeros(1, np.int64))
            return Move(0 if self.game.view(state).scores[0] > before else 1)

    for agent in (Cheat, Mcts(), Layered(learn(game, effort=10_000))):
        assert 8.5 < np.mean([play_game(game, agent, episode=episode).score for episode in range(20)]) < 11.5


def changed(**members):
    return type("Odd", (Guess,), members)


def keep_chance(self, chance):
    Guess.__init__(self, chance)
    self.chance = chance


class Stacked(Guess):
    """Its tosses are drawn at the start."""

    def __init__(self, chance):
        super().__init__(chance)
        self.coming = chance.choices(self.actions, k=20)

    def step(self, action, chance):
        self.score, self.tosses = self.score + (action == self.coming.pop()), self.tosses + 1
        self.end = None if self.coming else "over"


def test_hidden_parts_are_dealt_anew_by_a_games_own_copy():
    def dealt_anew(self, chance):
        twin = copy.copy(self)
        twin.coming = chance.choices(self.actions, k=len(self.coming))
        return twin

    game = PlainGame(type("Fair", (Stacked,), {"copy": dealt_anew}), budget=40)
    assert 8 < np.mean([play_game(game, Mcts(), episode=episode).score for episode in range(10)]) < 12


class Blackjack:
    """Few of its games start alike, and those that do hide different cards."""

    actions = ("hit", "stand")

    def __init__(self, chance):
        self.deck = chance.sample([min(value, 10) for value in range(1, 14)] * 4, 52)
        self.total, self.dealer = self.deck.pop() + self.deck.pop(), self.deck.pop()
        self.score, self.end = 0, None

    def objects(self):
        return {"player": {"total": self.total}, "dealer": {"total": self.dealer}}

    def step(self, action, chance):
        if action == "hit":
            self.total += self.deck.pop()
            self.score, self.end = (-1, "dead") if self.total > 21 else (0, None)
            return
        while self.dealer < 17:
            self.dealer += self.deck.pop()
        self.score, self.end = 1 if self.dealer > 21 else int(np.sign(self.total - self.dealer)), "over"


def blackjack_whose_copy(deals):
    def twin(self, chance):
        made = copy.copy(self)
        made.deck = deals(self.deck, chance)
        return made

    return type("Blackjack", (Blackjack,), {"copy": twin})


def test_a_copy_may_shuffle_the_hidden_cards_as_they_lie():
    game = blackjack_whose_copy(lambda deck, chance: chance.sample(deck, len(deck)))
    assert "Sub-objectives:\n  increase player's total" in str(learn(game, effort=10_000))


def test_what_is_none_or_infinite_is_absent():
    def objects(self):
        return {"key": None if self.tosses else {"x": 1}, "foe": {"distance": np.inf if self.tosses else 2}}

    game = PlainGame(changed(objects=objects))
    state = game.start(seeds(0))
    assert game.view(state).data.tolist() == [[1, 2]]
    game.step(state, np.zeros(1, np.int64))
    assert np.isnan(game.view(state).data).all()


@pytest.mark.parametrize(
    ("game", "error", "message"),
    [
        (3, InputError, "expected a game's class"),
        (lambda chance: object(), InputError, "has no actions and no objects"),
        (changed(actions=()), LimitError, "from 1 to 1,000 actions"),
        (changed(objects=lambda self: [1]), InputError, "must give data by kind"),
        (changed(objects=lambda self: {}), InputError, "shows no data"),
        (changed(objects=lambda self: {"a": {"b": [1]}}), InputError, "a's b must be a number, a bool or a string"),
        (changed(objects=lambda self: {"a": [{"b": 1}] * 3000}), LimitError, "at most 2,000 data"),
        (changed(legal=lambda self: []), InputError, r"legal\(\) must give some"),
        (changed(step=lambda self, action, chance: 1 / 0), ObjectiveError, "ZeroDivisionError.*line"),
        (changed(step=lambda self, action, chance: setattr(self, "end", True)), InputError, "must be None, .won"),
        (changed(step=lambda self, action, chance: setattr(self, "score", "1")), InputError, "finite number"),
        (Stacked, InputError, "would know too much"),
        (Blackjack, InputError, "would know too much"),
        (blackjack_whose_copy(lambda deck, chance: deck[:]), InputError, "would know too much"),
        (changed(copy=lambda self, chance: self), InputError, "changes the game itself"),
        (changed(step=lambda self, action, chance: Guess.step(self, action, random)), InputError, "do not repeat"),
        (changed(actions=(0, 1), legal=lambda self: [True, False]), InputError, r"legal\(\) must give some"),
        (Cards, InputError, "not that class"),
        (changed(__init__=keep_chance), InputError, "must not keep its chance"),
    ],
)
def test_a_faulty_game_is_told_why(game, error, message):
    with pytest.raises(error, match=message):
        play_game(game, "random")


def test_a_game_without_an_end_gets_one():
    played = play_game(PlainGame(changed(step=lambda self, action, chance: None), max_steps=7), "random")
    assert (len(played.moves), played.status) == (7, Status.OVER)
