import csv
import json
import shutil

import numpy as np
import pytest
from scipy import stats

from playbench.agents.general import play_game
from playbench.agents.general.roster import SHIPPED
from playbench.agents.general.thesis import training
from playbench.cli.main import main
from playbench.envs.cards import Cards
from playbench.workflows import rerun_tables
from playbench.workflows.rerunning.exact import CardValues
from playbench.workflows.rerunning.matches import Match
from support import ROOT


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: (main(line.split()), *capsys.readouterr())


@pytest.mark.parametrize("agent", ["layered", "thesis-second"])
def test_what_is_learnt_is_told_saved_shown_and_played(run, tmp_path, agent):
    status, words, _ = run(f"learn cards --agent {agent} --effort 20000 --out own.json")
    assert status == 0
    assert "player's life" in words
    assert [path.name for path in tmp_path.iterdir()] == ["own.json"]
    assert run("learn --show own.json")[1] == words
    assert json.loads(run("learn --show own.json --json")[1])["game"] == "cards"
    assert json.loads(run(f"play cards --agent {agent} --learnt own.json --episodes 2 --json")[1])["episodes"] == 2
    assert "exists already" in run("learn motif --out own.json")[2]


def test_a_users_game_and_several_contents_are_learnt(run, tmp_path):
    shutil.copy(ROOT / "tests/plain_games.py", tmp_path / "mine.py")
    assert "Learnt of Pig" in run("learn mine.py:Pig --effort 10000")[1]
    status, words, _ = run("learn ptsp --map meadow --map caves --agent neat --effort 10000 --out ptsp.json")
    assert (status, "Learnt of ptsp" in words) == (0, True)
    assert run("play ptsp --map maze --agent neat --learnt ptsp.json --json")[0] == 0


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("learn", "give either"),
        ("learn cards --show a.json", "give either"),
        ("learn card", "did you mean 'cards'"),
        ("learn cards --map maze", "--map does not go"),
        ("learn cards --agent mcts", "unknown agent"),
        ("learn cards --generations 3", "not for layered"),
        ("learn cards --agent neat --effort 1", "effort must be"),
        ("learn missing.py:Game", "no file"),
        ("learn --show missing.json", "missing.json"),
        ("tables --episodes 1", "episodes must be"),
        ("tables --tours some", "unknown size"),
        ("tables --generations 3", "--train"),
    ],
)
def test_mistakes_get_one_line(run, line, cause):
    status, out, error = run(line)
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert cause in error


def test_the_exact_values_are_the_known_ones():
    assert CardValues().at_start() == pytest.approx(10.177466, abs=1e-6)
    random_play = CardValues(lambda gain, cards: sum(worth for _, worth in cards) / 3)
    assert random_play.at_start() == pytest.approx(2.788650, abs=1e-6)


def test_the_tables_hold_the_games_that_anyone_can_play(run, tmp_path):
    status, out, _ = run("tables --episodes 12 --tours quick --seed 3 --workers 1 --out tables --json")
    found, folder = json.loads(out), tmp_path / "tables"
    assert status == 0
    assert [(row["found"], row["thesis"]) for row in found["subobjectives"]] == [(4, 4), (4, 4), (9, 9), (0, 0)]
    row = next(row for row in found["scores"] if (row["game"], row["agent"]) == ("cards", "thesis-second"))
    scores = [play_game(Cards(), "thesis-second", seed=3, episode=episode).score for episode in range(12)]
    assert row["score"] == pytest.approx(np.mean(scores))
    assert row["score_high"] == pytest.approx(stats.ttest_1samp(scores, 0).confidence_interval().high, abs=0.05)
    shares = {(row["game"], row["agent"]): (row["finished"], row["kept"]) for row in found["strategies"]}
    assert shares["motif", "thesis-first"] == (0, 1)  # ten sub-objectives do not fit into five turns
    assert shares["motif", "layered"] == (1, 1)
    assert {row["algorithm"] for row in found["tours"]} >= {"ga-ic", "exact"}
    with (folder / "games.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == 12 * 6 * 2
    assert (folder / "report.html").read_text().count("data:image/png") == 3
    assert not list(folder.glob(".*"))
    assert "exists already" in run("tables --out tables")[2]


def test_stopped_tables_go_on_in_other_processes_to_the_same_figures(tmp_path, monkeypatch):
    settings, perform, done = {"episodes": 3, "tours": "none"}, Match.perform, []

    def stopping(match):
        if len(done) == 9:
            raise KeyboardInterrupt
        done.append(match)
        return [outcome._replace(seconds=7.0) for outcome in perform(match)]

    unbroken = rerun_tables(**settings, workers=1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Match, "perform", stopping)
        rerun_tables(tmp_path, **settings, workers=1)
    resumed = rerun_tables(tmp_path, **settings, workers=2)
    assert [row["ms"] == 7000 for row in resumed.summary()["times"]] == [True] * 9 + [False] * 3
    assert resumed.tables["scores"] == unbroken.tables["scores"]
    assert "exact optimum" in str(resumed)


def test_tables_can_train_their_own_networks(tmp_path, monkeypatch):
    monkeypatch.setattr(training.Schedule.__new__, "__defaults__", (10, 2, 100))
    rerun = rerun_tables(tmp_path, episodes=2, train=True, generations=1, tours="none", workers=1)
    assert [len(agent.scores) for agent in rerun.trained] == [1] * 6
    assert (tmp_path / "cards-neat.json").read_text() != (SHIPPED / "cards-neat.json").read_text()
