import json
import random
import sys

import neat
import numpy as np
import pytest

from plain_games import Guess, Pig, Rain, Vault
from playbench.agents.general import Imagination, Move, SubObjective, play_game
from playbench.agents.general.playing import start_of, turns
from playbench.agents.general.roster import SHIPPED, trained_for
from playbench.agents.general.thesis import DESIGNS, Tally, Trained, tally_of, train
from playbench.agents.general.thesis.evolution import Population
from playbench.agents.general.thesis.networks import Networks
from playbench.agents.general.thesis.training import play_batch
from playbench.agents.general.thesis.uct import Forest
from playbench.envs.cards import Cards
from playbench.envs.general import PlainGame
from playbench.envs.motif import Motif
from playbench.errors import InputError, MissingExtraError


def mean_score(agent, game, games=2000):
    rng = np.random.default_rng(0)
    seats = [each._replace(owners=np.zeros(games, np.int64)) for each in agent.seats]
    return play_batch(agent, Imagination(game, game.budget, rng), seats, rng.bit_generator.random_raw(games)).mean()


def watch(game, agent, episode=0, budget=None):
    """The turns, the data before and after each, and the agent's own tally."""
    minds, state = [], start_of(game, episode=episode)
    first = game.view(state).data[0]
    played = list(turns(game, lambda own: minds.append(agent(own)) or minds[0], state, episode=episode, budget=budget))
    return played, [first, *(turn.view.data[0] for turn in played)], minds[0].tally(played[-1].view)


def test_networks_compute_what_neat_python_does():
    population, rng = Population(5, 3, 20), np.random.default_rng(0)
    population.create(0)
    for generation in range(25):
        population.tell([float(len(each.nodes)) for each in population.ask()], generation)
    networks, inputs = population.ask(), rng.normal(size=(20, 2))
    assert min(len(each.nodes) for each in networks) > 4
    ours = Networks(networks)(np.arange(20), inputs, np.tile([[[2], [0]]], (20, 1, 1)))
    population._genes.add_activation("sigmoid", lambda z: 0.5 + z / (1 + 2 * abs(z)))
    for genome, own, outputs in zip(population._genomes.values(), inputs, ours, strict=True):
        theirs = neat.nn.FeedForwardNetwork.create(genome, population._config)
        assert outputs == pytest.approx(np.array([theirs.activate([*own, 0, 0, 1]), theirs.activate([*own, 1, 0, 0])]))


def test_uct_finds_the_best_line_of_each_tree_and_keeps_to_what_is_legal():
    forest, playouts = Forest(2, 3, 200, np.random.default_rng(0)), np.arange(6)
    best, legal = np.array([[2, 0], [1, 1]]).repeat(3, axis=0), np.array([[1, 1, 1], [0, 1, 1]], bool).repeat(3, axis=0)
    for _ in range(200):
        lines = np.column_stack([forest.choose(playouts, legal) for _ in range(2)])
        assert legal[playouts[:, None], lines].all()
        forest.reward(1.0 * (lines == best).all(axis=1))
    totals = forest.totals()
    assert totals.argmax(axis=1).tolist() == [2, 1]
    assert totals.max(axis=1).min() > 450  # random lines would earn at most 150
    assert totals[1, 0] == -np.inf


@pytest.mark.parametrize("agent", DESIGNS)
def test_the_shipped_networks_beat_random_play_on_cards(agent):
    assert mean_score(trained_for(agent, Cards()), Cards()) > 2.79 + 1


def test_training_improves_on_random_play():
    assert mean_score(train(Cards(), "neat", generations=8), Cards()) > 2.79 + 1


@pytest.mark.parametrize("game", [Cards(), Motif()], ids=lambda game: game.name)
def test_the_second_layer_achieves_whatever_one_action_can(game):
    agent, missed, possible = trained_for("thesis-second", game), 0, 0
    goals = {str(goal): goal for goal in agent.senses.goals}
    for episode in range(20):
        before = start_of(game, episode=episode)
        for turn in turns(game, agent, before.copy(), episode=episode):
            goal, options = goals[turn.move.goal], before.repeat(len(game.actions), axis=0)
            game.step(options, np.arange(len(options)))
            achieving = goal.achieved(game.view(before).data, game.view(options).data)
            possible, missed = possible + achieving.any(), missed + (achieving.any() > achieving[turn.move.action])
            before = turn.state.copy()
    assert missed <= 0.02 * possible > 1


def test_only_the_players_sub_objectives_are_used():
    goals = {str(goal) for goal in train(Cards(), effort=10_000).senses.goals}
    assert goals == {f"{way} the player's {what}" for way in ("increase", "decrease") for what in ("gain", "life")}


def test_an_agents_tally_is_the_one_that_its_moves_show():
    agent, total = trained_for("thesis-second", Cards()), np.zeros(3, int)
    for episode in range(40):
        played, data, tally = watch(Cards(), agent, episode)
        assert tally == tally_of([turn.move for turn in played], data, agent.senses.goals)
        total += tally
    assert total[0] > total[1] > 0


def test_a_tally_tells_finished_from_dropped_and_cut_short():
    up, down = SubObjective(0, "x", "increase"), SubObjective(0, "x", "decrease")
    moves = [Move(0, goal and str(goal)) for goal in (up, up, up, down, None, down)]
    assert tally_of(moves, np.array([[0, 0, 1, 1, 1, 0, 0]]).T, [up, down]) == Tally(begun=4, finished=1, dropped=2)


def test_the_first_implementation_drops_nothing_and_plays_alike_alone_and_in_a_batch():
    game = Cards()
    agent = train(game, "thesis-first", effort=10_000, length=2)
    tallies = np.array([watch(game, agent, episode)[2] for episode in range(20)])
    assert tallies[:, 1].any()
    assert not tallies[:, 2].any()

    def actions(count):
        """Of the first of so many games, given the same population and chance."""
        imagination, played = Imagination(game, 1, np.random.default_rng(0)), []
        seats = [each._replace(owners=np.zeros(count, np.int64)) for each in agent.seats]
        players = DESIGNS[agent.agent](imagination, agent(imagination)._players.sight, seats, 2)
        players._populations[:], players._streams[:] = 0, 7
        states = game.start(np.zeros(count, np.uint64))
        while not (view := game.view(states)).status[0]:
            game.step(states, chosen := players.choose(np.arange(count), states, view))
            played.append((chosen[0], players.goals[0]))
        return played

    assert actions(1) == actions(3)


@pytest.mark.parametrize("agent", ["thesis-first", "thesis-second"])
def test_the_first_layer_finds_the_strategy_that_its_judge_likes(agent, monkeypatch):
    liked = np.array([3, 0, 2])
    trained = train(Cards(), agent, effort=10_000, length=3)
    monkeypatch.setattr(DESIGNS[agent], "judge", lambda self, games, inputs, tried: (tried == liked).mean(axis=2))
    firsts = [play_game(Cards(), trained, episode=episode).moves[0].goal for episode in range(10)]
    assert firsts.count(str(trained.senses.goals[3])) >= 9


@pytest.mark.parametrize("budget", [6, 17, 40, 300])
def test_the_budget_is_kept(budget):
    assert 0 < max(play_game(Cards(), "thesis-second", budget=budget).simulated) <= budget


@pytest.mark.parametrize(("agent", "game"), [("thesis-first", Rain), ("thesis-second", Pig), ("neat", Vault)])
def test_plain_games_are_learnt_and_played(agent, game):
    played = play_game(PlainGame(game, budget=6), agent)
    assert played.status
    assert all(bool(move.goal) == (agent != "neat") for move in played.moves)
    assert max(played.simulated) <= 6


def test_training_gains_nothing_from_the_coming_chance():
    game = PlainGame(Guess, budget=4)
    assert mean_score(train(game, "thesis-second", effort=10_000), game, 30) < 12


def test_training_repeats_by_seed_and_leaves_the_global_chance_alone():
    random.seed(1)
    before = random.getstate()
    first = train(Cards(), "thesis-first", effort=20_000)
    assert random.getstate() == before
    random.seed(2)
    assert train(Cards(), "thesis-first", effort=20_000) == first
    assert train(Cards(), "thesis-first", effort=20_000, seed=1).networks != first.networks


def test_stopped_training_goes_on_to_the_same_result(tmp_path, monkeypatch):
    monkeypatch.setattr("playbench.agents.general.thesis.training._SECONDS_UNSAVED", -1)
    settings, seen = {"effort": 20_000, "checkpoint": tmp_path / "kept"}, []

    def stop(done, total):
        if done == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(Cards(), "thesis-first", progress=stop, **settings)
    resumed = train(Cards(), "thesis-first", progress=lambda done, total: seen.append(done), **settings)
    assert seen[0] == 5
    assert resumed == train(Cards(), "thesis-first", effort=20_000)
    with pytest.raises(InputError, match="other settings"):
        train(Cards(), "thesis-first", seed=1, **settings)
    settings["checkpoint"].write_text(settings["checkpoint"].read_text().replace("true", "false"))
    with pytest.raises(InputError, match="damaged"):
        train(Cards(), "thesis-first", **settings)


def test_a_saved_agent_is_the_same(tmp_path):
    agent = train(Motif(), "thesis-first", effort=10_000)
    agent.save(tmp_path / "agent.json")
    loaded = Trained.load(tmp_path / "agent.json")
    assert loaded == agent
    assert play_game(Motif(), loaded).moves == play_game(Motif(), agent).moves


def paths_in(value, path=()):
    yield path
    parts = value.items() if isinstance(value, dict) else enumerate(value[:4]) if isinstance(value, list) else ()
    for key, part in parts:
        yield from paths_in(part, (*path, key))


def test_a_damaged_file_is_refused_or_plays(tmp_path):
    text, file, refused = (SHIPPED / "cards-thesis-second.json").read_text(), tmp_path / "agent.json", 0
    for number, path in enumerate(list(paths_in(json.loads(text)))[1:]):
        for wrong in [True, *[None, -1, 10**9, 1e308, "x", [], 0.5, {}][number % 2 :: 2]]:
            holder = fields = json.loads(text)
            for key in path[:-1]:
                holder = holder[key]
            holder[path[-1]] = wrong
            file.write_text(json.dumps(fields))
            try:
                next(turns(Cards(), Trained.load(file), start_of(Cards())))
            except InputError:
                refused += 1
    assert refused > 200


def test_mistakes_are_named(monkeypatch):
    with pytest.raises(InputError, match="for the game cards"):
        trained_for("neat", Motif(), SHIPPED / "cards-neat.json")
    with pytest.raises(InputError, match="for the agent neat"):
        trained_for("thesis-first", Cards(), SHIPPED / "cards-neat.json")
    with pytest.raises(InputError, match="for the agent layered"):
        trained_for("neat", Cards(), SHIPPED / "cards.json")
    with pytest.raises(InputError, match="needs a budget"):
        play_game(Cards(), "thesis-second", budget=5)
    for settings in {"length": 0}, {"effort": 10**5, "generations": 1}, {"agent": "neat", "length": 2}, {"agent": "x"}:
        with pytest.raises(InputError):
            train(Cards(), **settings)
    with pytest.raises(InputError, match="one game"):
        train([])
    monkeypatch.setitem(sys.modules, "neat", None)
    assert play_game(Cards(), "neat").status
    with pytest.raises(MissingExtraError, match=r"\[neat\]"):
        train(Cards())


class Ledge:
    """The first action, which an untrained network takes, dies at once. The others last 40 steps."""

    actions = ("fall", "walk", "wait")

    def __init__(self, chance):
        self.x = self.score = 0
        self.end = None

    def objects(self):
        return {"player": {"x": self.x}}

    def step(self, action, chance):
        self.x, self.score = self.x + (action == "walk"), self.score + 1
        self.end = "dead" if action == "fall" else "over" if self.score == 40 else None


def test_the_effort_holds_though_the_untrained_die_at_once():
    assert train(Ledge, "neat", effort=10_000).effort < 30_000


def test_training_needs_data_that_vary():
    with pytest.raises(InputError, match="data that vary"):
        train(type("Still", (Ledge,), {"objects": lambda self: {"player": {"x": 0}}}), "neat", effort=10_000)
