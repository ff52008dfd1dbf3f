"""Discovery, the layered agent, and plain MCTS."""

import ast
import contextlib
import functools
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import playbench.agents.general
from plain_games import Pig, Rain, Vault
from playbench.agents import evaluate, rollout
from playbench.agents.general import Knowledge, Layered, Mcts, discover, identify, learn, play_game
from playbench.agents.general.roster import SHIPPED
from playbench.cli.main import main
from playbench.envs.cards import Cards
from playbench.envs.general import Datum, PlainGame, Status
from playbench.envs.mario import Game
from playbench.envs.mario.general import Mario
from playbench.envs.motif import Motif
from playbench.envs.ptsp import Ptsp
from playbench.envs.toptrumps.general import TopTrumps
from playbench.errors import InputError, OverwriteError
from playbench.levels import Deck, corpus
from playbench.levels.ptsp_map import PtspMap
from playbench.suites import measure
from support import SHARED, needs_shared, on_floor

learnt = functools.cache(lambda game: learn(game()))


def mean_score(game, agent, episodes, **options):
    return np.mean([play_game(game, agent, episode=episode, **options).score for episode in range(episodes)])


def test_table_iv():
    def found(game):
        knowledge, data = learnt(game), game().data
        roles, goals = knowledge.roles_of(data), identify(knowledge.patterns, data)
        return [{str(goal) for goal in goals if bool(roles[goal.column].control) is own} for own in (True, False)]

    orders = [(order, datum) for order in ("increase", "decrease") for datum in ("gain", "life")]
    assert found(Cards) == [
        {f"{order} the player's {datum}" for order, datum in orders},
        {f"{order} card {card}'s {datum}" for order, datum in orders for card in (1, 2, 3)},
    ]
    assert found(Motif) == [{f"modify cell {cell}'s state" for cell in range(1, 10)}, set()]
    assert "Changes beyond the player's control:\n  increase or decrease card's gain" in str(learnt(Cards))


@pytest.mark.parametrize(
    ("games", "independent"),
    [
        ([[4, 4, 4], [7, 7]], True),
        ([[9, 7, 5, 3]], True),
        ([[0, 1, 0, 1, 0], [0, 1, 0]], True),
        ([[0, 1, 0, 1, 0]], False),
        ([[0, 1, 2], [0, 2, 4]], False),
        ([[0, 0, 0], [0, 0, 1]], False),
        ([[0] * 100 + [1], [0] * 100], False),
        ([[3, 3, np.nan]], False),
    ],
)
def test_what_goes_its_own_way_is_set_aside_until_it_surprises(games, independent):
    data, played = [Datum("thing", 0, "size")], [np.array(game, float)[:, np.newaxis] for game in games]
    (pattern,) = discover(data, played)
    assert pattern.independent is independent
    assert discover(data, played[1:], discover(data, played[:1])) == [pattern]
    assert not discover(data, [np.array([[0.0], [5], [-3]])], [pattern])[0].independent


@given(st.lists(st.lists(st.integers(0, 4), min_size=2, max_size=6), min_size=1, max_size=3))
def test_discovery_against_its_definition(games):
    (pattern,) = discover([Datum("a", 0, "b")], [np.array(game, float)[:, np.newaxis] for game in games])
    changes = np.concatenate([np.diff(game) for game in games])
    assert (pattern.rises, pattern.falls) == (max(changes) > 0, min(changes) < 0)
    assert pattern.targets == tuple(sorted({value for game in games for value in game}))


def test_only_objects_that_are_present_have_sub_objectives():
    data = [Datum("ball", 0, "x"), Datum("ball", 1, "x")]
    patterns = discover(data, [np.array([[0, 5], [1, 5], [1, 5.0]])])
    present = np.array([np.nan, 5])
    assert list(map(str, identify(patterns, data, present))) == ["increase ball 2's x"]
    goals = {str(goal): goal for goal in identify(patterns, data, present, targets=True)}
    assert len(goals) == 7
    assert goals["make ball 2's x equal 1"].achieved(present, np.array([[0, 1], [1, 0]])).tolist() == [True, False]


def test_the_agents_import_no_game():
    for path in Path(playbench.agents.general.__file__).parent.rglob("*.py"):
        modules = [node.module for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)]
        theirs = [name for name in modules if name.startswith(("playbench.envs", "playbench.levels"))]
        assert all(name.startswith("playbench.envs.general") for name in theirs), path


def test_cards_and_motif_are_played_near_their_optima():
    # 10.18 and 9; the standard error on Cards is 0.1.
    assert mean_score(Cards(), "layered", 400) > 9.9
    assert mean_score(Cards(), Layered(learnt(Cards)), 200) > 9.5
    assert mean_score(Motif(), "layered", 100) == mean_score(Motif(), Layered(learnt(Motif)), 50) == 9


def test_plain_mcts_plays_as_the_rules_say_that_it_should():
    assert mean_score(Motif(), "mcts", 20) == 9
    assert 8 < mean_score(Cards(), "mcts", 100) < 10  # many random playouts tend to 9.11


def test_a_long_plan_in_a_plain_game():
    game = PlainGame(Vault)
    played = play_game(game, "layered", budget=2000)
    assert (played.status, played.score) == (Status.WON, 70)
    assert "modify the player's key" in played.story()
    assert play_game(game, Mcts(), budget=100).status != Status.WON


def test_plain_games_of_chance():
    # Holding at 20 earns 24.4, and random play 6.
    assert mean_score(PlainGame(Pig, budget=30), Layered(learn(Pig, effort=30_000)), 60) > 18
    assert mean_score(Rain, Layered(learn(Rain, effort=10_000)), 3) == 40


class Bets:
    """Chance shows in the score alone. One sample would favour the long shot a third of the time."""

    actions = ("sure", "long shot")

    def __init__(self, chance):
        self.turn = self.score = 0
        self.end = None

    def objects(self):
        return {"game": {"turn": self.turn}}

    def step(self, action, chance):
        self.score += 2 if action == "sure" else 3 * (chance.random() < 1 / 3)
        self.turn += 1
        self.end = "over" if self.turn == 5 else None


def test_a_gamble_is_judged_by_many_samples():
    game = PlainGame(Bets)
    agent = Layered(learn(game, effort=30_000))
    assert not any(any(play_game(game, agent, episode=episode).actions) for episode in range(5))


def test_learning_reports_its_progress():
    seen = []
    learn(Cards(), effort=10_000, progress=lambda done, total: seen.append(done / total))
    assert seen == sorted(seen) and seen[0] < 0.5 and seen[-1] == 1


def test_knowledge_is_no_agent():
    with pytest.raises(InputError, match=r"Layered\(knowledge\)"):
        play_game(Cards(), Knowledge.load(SHIPPED / "cards.json"))


def test_toptrumps_is_played_better_than_at_random():
    game = TopTrumps(Deck(np.random.default_rng(0).integers(1, 100, (22, 4))))
    assert mean_score(game, Layered(learn(game, effort=10_000)), 100) > mean_score(game, "random", 100) + 1


def test_a_long_tour_beats_mcts_within_the_same_budget():
    game = Ptsp(PtspMap.builtin("rooms"))
    ours, plain = (play_game(game, agent, budget=5000) for agent in ("layered", "mcts"))
    assert (ours.score, ours.status) == (10, Status.WON)
    assert plain.score < 8
    assert max(ours.simulated + plain.simulated) <= 5000
    assert {move.goal for move in ours.moves} - {"explore"} == {f"get waypoint {n} visited" for n in range(1, 11)}


@needs_shared
def test_a_public_map():
    assert play_game(Ptsp(PtspMap.load(SHARED / "general/ptsp/ptsp_map24.map.gz")), budget=20_000).score == 10


@pytest.mark.parametrize("agent", ["layered", "mcts"])
def test_results_repeat_and_budgets_hold(agent):
    for game, budget in ((Cards(), 6), (Cards(), 50), (Motif(), 18), (Mario(corpus.load()[2], timer=6), 400)):
        first, again = (play_game(game, agent, seed=3, budget=budget) for _ in range(2))
        assert (first.moves, first.simulated) == (again.moves, again.simulated)
        assert 0 < max(first.simulated) <= budget
    with pytest.raises(InputError, match="needs a budget of 18 steps"):
        play_game(Motif(), agent, budget=17)


def test_the_emergency_layer_keeps_mario_out_of_a_pit_too_wide():
    game = Mario(on_floor("X" * 20 + "-" * 25 + "X" * 5), timer=10)
    guarded, reckless = (play_game(game, agent) for agent in ("layered", "layered-no-emergency"))
    assert (guarded.status, reckless.status) == (Status.OVER, Status.DEAD)
    assert "emergency" in guarded.story()
    assert not any(move.emergency for move in reckless.moves)


def test_a_screen_with_more_sprites_than_a_copy_holds_is_played_to_its_end():
    level = on_floor("X" * 40, *["--" + "g" * 38] * 12)
    run, game = rollout(level, "layered", camera_width=640, timer=2), Game(level, camera_width=640, timer=2)
    assert len(game.sprites()) > 256
    for action in run.actions:
        game.step(action)
    assert game.result() == run.result
    assert game.status != 0


def test_it_judges_levels_like_any_other_agent(tmp_path):
    levels = corpus.load()[:4]
    assert evaluate(levels, "layered").figures["won"].all()
    run, game = rollout(levels[0], "layered"), Game(levels[0])
    for action in run.actions:
        game.step(action)
    assert game.result() == run.result
    assert len(run.aims) == len(run.actions)
    assert "increase the player's x" in run.aims
    assert measure(levels[0], "layered.jumps") == run.result.jumps
    on_floor("X" * 12).save(tmp_path / "level.txt")
    assert (
        main(["play", "mario", str(tmp_path / "level.txt"), "--agent", "layered", "--video", str(tmp_path / "a.gif")])
        == 0
    )


def test_knowledge_is_saved_whole(tmp_path):
    path, knowledge = tmp_path / "cards.json", learnt(Cards)
    knowledge.save(path)
    assert Knowledge.load(path) == knowledge == learn(Cards())
    with pytest.raises(OverwriteError):
        knowledge.save(path)
    with pytest.raises(InputError, match="learnt for the game cards, and not for motif"):
        play_game(Motif(), Layered(knowledge))
    path.write_text('{"knowledge": 2}')
    with pytest.raises(InputError, match="has format 2"):
        Knowledge.load(path)


@given(st.data())
def test_damaged_knowledge_plays_or_gets_our_error(tmp_path_factory, data):
    game = data.draw(st.sampled_from([Cards(), Motif()]))
    stored = part = json.loads((SHIPPED / f"{game.name}.json").read_text())
    while True:
        key = data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        if not isinstance(part[key], list | dict) or not part[key] or data.draw(st.integers(0, 3)) == 0:
            break
        part = part[key]
    part[key] = data.draw(st.sampled_from([None, "x", -1, 0, 2.5, [], {}, [[]], True]))
    path = tmp_path_factory.mktemp("damaged") / "learnt.json"
    path.write_text(json.dumps(stored))
    with contextlib.suppress(InputError):
        assert play_game(game, Layered(Knowledge.load(path))).status != Status.RUNNING
