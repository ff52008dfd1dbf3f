"""`bias`, on tables whose truth is known."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from sklearn.neural_network import MLPClassifier

from playbench.agents import evaluate, play_deck, rollout
from playbench.cli.main import main
from playbench.envs.mario.recording import Playthrough, Recording
from playbench.errors import InputError, LimitError
from playbench.levels import Deck
from playbench.workflows import agent_tables, bias, deck_table, mario_table
from playbench.workflows.biasing import opening
from support import on_floor


def games(seed, rows=120, sign=1, **columns):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(2, rows))
    return {"x": x, "y": y, "won": sign * x + 0.4 * rng.normal(size=rows) > 0} | columns


def clustered(rng, effects, repeats, column, first, shift=0.0):
    values = effects.repeat(repeats, axis=0) + 0.5 * rng.normal(size=(len(effects) * repeats, 2))
    if column == "game":  # what one player killed, the other lost
        values[1::2, 0] = values[::2, 0]
    table = {"a": values[:, 0] + shift, "rare": values[:, 1] > 1.3}
    return table | ({column: first + np.arange(len(effects)).repeat(repeats)} if column else {})


DESIGNS = {
    "mirrored games": ((40, 2), (40, 2), "game", False),
    "other levels": ((20, 15), (20, 15), "level", False),
    "few large levels against many": ((15, 20), (100, 1), "level", False),
    "the same levels, unevenly": ((20, 1), (20, 15), "level", True),
    "the same few levels": ((3, 10), (3, 30), "level", True),
    "no column": ((40, 6), (40, 6), None, False),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_false_alarms_keep_their_rate_and_a_planted_shift_is_found(design):
    (groups, repeats), (others, other_repeats), column, shared = DESIGNS[design]

    def compare(seed, shift):
        rng = np.random.default_rng(seed)
        effects = rng.normal(size=(groups, 2))
        second = effects if shared else rng.normal(size=(others, 2)), other_repeats, column, 0 if shared else groups
        return bias([clustered(rng, effects, repeats, column, 0), clustered(rng, *second, shift)], alpha=0.1, seed=seed)

    reports = [compare(seed, 0) for seed in range(100)]
    most = scipy.stats.binom.ppf(0.95, len(reports), 0.1)
    assert sum(bool(report.shifted) for report in reports) <= most
    if not shared:  # the textbook test fails here
        assert sum(min(test.p_rows for test in report.tests) <= 0.05 for report in reports) > most
    assert sum("a" in compare(seed, 1.3).shifted for seed in range(20)) >= 17


def test_independent_rows_get_the_textbook_tests():
    rng = np.random.default_rng(0)
    first = games(1, hero=rng.choice(list("abc"), 120))
    second = games(2, 90, hero=rng.choice(list("ABC"), 90, p=[0.7, 0.15, 0.15]))
    second["x"] += 1
    report = bias([first, second], folds=0)
    x, y, hero = report.tests
    for test in x, y:
        expected = scipy.stats.ks_2samp(first[test.feature], second[test.feature])
        assert (test.distance, test.p) == pytest.approx((expected.statistic, expected.pvalue))
    assert x.superiority == pytest.approx((second["x"][:, None] > first["x"]).mean())
    counts = [np.unique(table["hero"], return_counts=True)[1] for table in (first, second)]
    assert hero.p == pytest.approx(scipy.stats.chi2_contingency(counts).pvalue)
    assert min(test.p_corrected for test in report.tests) == pytest.approx(3 * min(x.p, hero.p))
    assert set(report.shifted) == {"x", "hero"}
    assert "No grouping column was found" in str(report)


def test_shared_levels_give_the_exact_sign_test():
    first = {"level": range(12), "x": [0] * 12, "hero": ["a"] * 12}
    second = {"level": range(12), "x": [1] * 9 + [0] * 3, "hero": ["b"] * 5 + ["a"] * 7}
    x, hero = bias([first, second], alpha=0.001).tests
    assert (x.p, hero.p) == pytest.approx((2 / 2**9, 2 / 2**5), rel=0.4)


def test_correlations_and_where_they_differ():
    report = bias({"a": games(1), "b": games(2, sign=-1)}, folds=0)
    found = report.correlations
    assert found.matrices["a"] == pytest.approx(pd.DataFrame(games(1)).corr("spearman").to_numpy())
    assert [(each.feature, each.other) for each in found.differing] == [("x", "won")]
    assert not report.shifted


def test_a_predictor_carries_over_only_where_the_same_things_win():
    report = bias({"a": games(1), "b": games(2), "opposite": games(3, sign=-1)}, folds=2)
    best = 1 - np.arctan(0.4) / np.pi
    for trained, tested, truth in ("a", "a", best), ("a", "b", best), ("a", "opposite", 1 - best):
        found = report.accuracy(trained, tested)
        assert found.low < truth < found.high < found.low + 0.2
    wins = games(2)["won"].mean()
    assert report.accuracy("a", "b").baseline == pytest.approx(max(wins, 1 - wins))


def test_no_network_is_tested_on_a_level_that_it_has_seen(monkeypatch):
    tested = []
    fit, predict = MLPClassifier.fit, MLPClassifier.predict

    def noting(network, inputs, labels):
        network.seen = set(inputs[:, 0])
        return fit(network, inputs, labels)

    def checking(network, inputs):
        assert not network.seen & set(inputs[:, 0])
        tested.append(len(inputs))
        return predict(network, inputs)

    monkeypatch.setattr(MLPClassifier, "fit", noting)
    monkeypatch.setattr(MLPClassifier, "predict", checking)
    a, b = np.arange(12).repeat(4), np.arange(6, 18).repeat(3)
    first = {"game": range(48), "Level ID": a, "width": a, "won": a % 2}
    second = {"level": b.astype(float), "width": b, "won": b % 2}
    report = bias([first, second], folds=3)
    assert [table["group"] for table in report.tables] == ["Level ID", "level"]
    assert report.features == ["width"]
    assert sum(tested) == 48 + 36 + (18 + 3 * 18) + (24 + 3 * 24)
    with pytest.raises(AssertionError):
        bias([first, second], group=False, folds=3)


def test_a_feature_that_gives_the_outcome_away_is_named():
    tables = [games(seed) for seed in (1, 2)]
    for table in tables:
        table |= {"lives": table["won"] * 3, "end": np.where(table["won"], "flag", "pit")}
        table["finish_time"] = np.where(table["won"], table["y"], np.nan)
    report = bias(tables, folds=0)
    assert {each.feature for each in report.giveaways} == {"lives", "end", "finish_time"}
    assert "given away by lives" in str(report)


def test_awkward_columns():
    first = games(1, constant=[7] * 120, agent=["a"] * 120, only=range(120), odd=range(120), empty=[None] * 120)
    second = games(2, constant=[7] * 120, agent=["b"] * 120, odd=["low", "high"] * 60, empty=range(120))
    first["x"][:30] = np.nan
    second["won"] = np.where(second["won"], "Win", "Loss")
    second["won"][:10] = ""
    report = bias({"a": pd.DataFrame(first).convert_dtypes(), "b": second}, group=False, folds=2)
    assert report.left_out == {
        "only": "not in b",
        "constant": "constant",
        "agent": "a label of the whole table",
        "odd": "numbers in a, but text in b",
        "empty": "empty in a",
    }
    assert report.tests[0].p == pytest.approx(scipy.stats.ks_2samp(first["x"][30:], second["x"]).pvalue)
    assert report.accuracy("a", "b").rows == 110
    assert report.accuracy("a", "b").accuracy > 0.75
    assert "x lacks most, 30 of 120 in a" in str(report)


@pytest.mark.parametrize(
    ("change", "note", "accuracies"),
    [
        ({"won": [1] * 120}, "trained on b: it has a single class", 2),
        ({"won": [None] * 120}, "b has no row with an outcome", 1),
        ({"won": range(120)}, "120 different values", 0),
        ({"level": ["1-1"] * 120}, "too few groups to hold one back", 2),
        ({"game": [None, *range(119)]}, "rows with no game are left out (1)", 4),
    ],
)
def test_what_cannot_be_done_is_said(change, note, accuracies):
    report = bias({"a": games(1), "b": games(2) | change}, folds=2)
    assert note in str(report)
    assert len(report.accuracies) == accuracies
    json.dumps(report.summary(), allow_nan=False)


@pytest.mark.parametrize(
    ("tables", "options", "message"),
    [
        ([games(1)], {}, "two tables or more"),
        ([games(1), 3], {}, "table 2 is a int"),
        ([games(1), {"x": []}], {}, "table 2 has no rows"),
        ([games(1), {"x": [1, 2], "y": [1]}], {}, "not one value for each of 2 rows"),
        ([games(1), {"x": [1], "X ": [2]}], {}, "2 columns named"),
        ([games(1), {"x": [1, np.inf]}], {}, "row 2, column 'x' is inf"),
        ([games(1), {"z": [1, 2]}], {}, "no feature in common"),
        ([games(1)] * 2, {"outcome": "wonn"}, "did you mean 'won'"),
        ([games(1)] * 2, {"group": "won"}, "both the outcome and the group"),
        ([games(1)] * 2, {"ignore": ["q"]}, "unknown column to ignore"),
        ([games(1)] * 2, {"alpha": 5}, "alpha must be"),
        ([games(1), games(2, won=[0] * 120)], {"winners_only": True}, "table 2 has none"),
    ],
)
def test_mistakes(tables, options, message):
    with pytest.raises(InputError, match=message):
        bias(tables, **options)


def test_limits():
    with pytest.raises(LimitError, match="at most 8 tables"):
        bias([games(1)] * 9)
    with pytest.raises(LimitError, match="201 features"):
        bias([{f"x{number}": [1, 2] for number in range(201)}] * 2)
    with pytest.raises(LimitError, match="table 1: the table reaches row"):
        bias([{"x": range(10**12)}] * 2)
    for make in mario_table, deck_table:
        with pytest.raises(LimitError, match="limit is 250,000"):
            make(episodes=200_000)


def test_files_as_people_save_them(tmp_path):
    plain = {"hero": ["Zoë", "Max", "Max", "Max"], "time": [1.5, None, 1200.25, None], "won": [1, 0, 0, 1]}
    rows = ["Playtest", "", "Hero;Time ;WON", "Zoe\u0308;1,5;yes", '"Max";n/a;No', "Max;1.200,25;no", "Max;;YES"]
    (tmp_path / "a.csv").write_text("\r\n".join([*rows, "Total;1.201,75;"]), "utf-8-sig")
    pd.DataFrame(plain).to_excel(tmp_path / "b.xlsx")
    report = bias([plain, tmp_path / "a.csv", tmp_path / "b.xlsx"], folds=0)
    assert [test.distance for test in report.tests] == [0] * 6
    assert [table["outcomes"] for table in report.tables] == [{"loss": 2, "win": 2}] * 3
    (tmp_path / "c.csv").write_text("time,won\n1,1\n,0\nabout 3,1\n")
    with pytest.raises(InputError, match=r"c.csv: row 4, column A \('time'\): 'about 3' is not a number"):
        bias([plain, tmp_path / "c.csv"])


def test_agents_and_recordings_name_their_levels_alike(tmp_path):
    levels = [on_floor("X" * width) for width in (20, 25)]
    played = [Playthrough.of(level, rollout(level, "scared").actions, "me") for level in levels]
    Recording([*played, Playthrough.of(levels[0], [0] * 3, "me")]).save(tmp_path / "me.json")
    mario_table(levels[::-1], "scared").save(tmp_path / "scared.csv")
    tables = [evaluate(levels, "scared"), Recording(played), tmp_path / "scared.csv"]
    report = bias(tables, features=["ticks"])
    assert {(test.distance, test.unit) for test in report.tests} == {(0, "within levels")}
    people = bias([tmp_path, tables[0]]).tables[0]
    assert (people["rows"], people["groups"], people["outcomes"]) == (3, 2, {"win": 2})


def test_a_stopped_table_of_levels_goes_on_to_that_of_one_evaluation(tmp_path, monkeypatch):
    levels, settings = [on_floor("X" * width) for width in (20, 25, 30)], {"agent": "random", "episodes": 2}
    whole = pd.DataFrame(agent_tables.of_evaluation(evaluate(levels, **settings)))
    monkeypatch.setattr(agent_tables, "_PLAYTHROUGHS_A_PIECE", 4)
    mario_table(levels[:2], **settings, checkpoint=tmp_path / "kept")
    played = []
    monkeypatch.setattr(agent_tables, "evaluate", lambda **given: played.append(given["levels"]) or evaluate(**given))
    resumed = mario_table(levels, **settings, checkpoint=tmp_path / "kept")
    pd.testing.assert_frame_equal(pd.DataFrame(resumed), whole, check_dtype=False)
    assert played == [levels[2:]]


def test_a_files_faults_count_only_in_columns_that_are_used(tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text("x,odd,batch\n1,1,1.1\n2,2,1.10\n3,about 3,1.10\n")
    (tmp_path / "b.csv").write_text("x,batch\n1,1.1\n5,2\n")
    monkeypatch.setattr(opening, "_LARGE", 0)
    report = bias([tmp_path / "a.csv", tmp_path / "b.csv"], group="batch", workers=2)
    assert (report.features, report.left_out, report.tables[0]["groups"]) == (["x"], {"odd": "not in b"}, 2)


def test_workers_change_no_figure():
    tables = [games(seed, game=np.arange(120) // 2) for seed in (1, 2)]
    assert bias(tables, folds=2, workers=1).summary() == bias(tables, folds=2, workers=3).summary()


def test_a_table_of_decks():
    decks = [Deck(np.random.default_rng(seed).normal(size=(12, 3))) for seed in (0, 1)]
    table = pd.DataFrame(deck_table(decks, ["p4", "p0"], episodes=50, seed=3))
    rates = table[table.seat == 1].groupby("deck", sort=False).won.mean().tolist()
    assert rates == pytest.approx([play_deck(deck, episodes=50, seed=3).win_rate(1).mean for deck in decks])


def test_the_commands(tmp_path, capsys):
    files = [str(tmp_path / f"<{agent}>.csv") for agent in ("p4", "random")]
    for agent, file in zip(("p4", "random"), files, strict=True):
        assert main(["playthroughs", "toptrumps", "--agent", agent, "--episodes", "60", "--out", file]) == 0
    capsys.readouterr()
    command = ["bias", *files, "--outcome", "won", "--feature", "chooser_changes", "--folds", "2"]
    assert main([*command, "--json", "--out", str(tmp_path)]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["shifted"] == ["chooser_changes"]
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "&lt;p4&gt;" in page and "<p4>" not in page
    assert page.count('src="') == page.count('src="data:image/png') == 4
    with (tmp_path / "tests.csv").open(encoding="utf-8-sig") as file:
        assert float(next(csv.DictReader(file))["distance"]) == result["tests"][0]["distance"]
    assert main([*command, "--out", str(tmp_path)]) == 2
    assert "exists already" in capsys.readouterr().err


def test_no_predictor_is_tested_on_a_copy_of_a_row_that_it_learnt():
    rng = np.random.default_rng(0)
    whole = pd.DataFrame(rng.normal(size=(160, 12))).add_prefix("f").assign(won=rng.random(160) < 0.5)
    report = bias({"whole": whole, "extract": whole[:100], "twice": pd.concat([whole, whole])}, folds=3)
    assert max(each.accuracy for each in report.accuracies) < 0.65
    assert any("(420) repeat others" in note for note in report.notes)
    counts = [pd.DataFrame(rng.poisson(2, (500, 4))).add_prefix("f") for _ in range(2)]
    assert not any("repeat" in note for note in bias(counts).notes)


@pytest.mark.parametrize("key", ["won", "f0"])
def test_sorting_independent_rows_changes_no_test(key):
    def table(seed, repeats=1):
        rng = np.random.default_rng(seed)
        values = rng.normal(size=(300, 5)) + rng.normal(size=(300 // repeats, 1)).repeat(repeats, axis=0)
        return pd.DataFrame(values).add_prefix("f").assign(won=values[:, 0] + rng.normal(size=300) > 0)

    plain, ordered = bias([table(1), table(2)], folds=0), bias([table(s).sort_values(key) for s in (1, 2)], folds=0)
    assert [test.p for test in ordered.tests] == [test.p for test in plain.tests]
    grouped = bias([table(seed, 10).sort_values("won", kind="stable") for seed in (1, 2)], folds=0)
    assert {test.unit for test in grouped.tests} == {"groups"}


def test_tables_too_small_to_differ_say_so_and_show_their_outcomes():
    text = str(bias({"a": {"x": [1, 3, 2], "won": ["Win", "Loss", "Win"]}, "b": games(1, 2)}, folds=0))
    assert "too few rows (3 and 2)" in text and "a: 3 rows (1 loss, 2 win)" in text
    assert "too few rows" not in str(bias([games(1, 6), games(2, 6)], folds=0))
