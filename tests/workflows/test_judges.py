"""Two judges compared, and a stand-in's error band."""

import csv
import itertools
import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from playbench.agents import Policy, evaluate, play_deck
from playbench.cli.main import main
from playbench.errors import InputError, OverwriteError
from playbench.levels import Deck, Generator
from playbench.optim import Sapeo, Surrogate, minimize
from playbench.suites import DECK_MEASURES, MEASURES, measure, problem, suite
from playbench.workflows import compare_judges, fit_stand_in
from playbench.workflows.judges import ErrorBand, StandInModel, judged_by
from playbench.workflows.judges.judge import LevelJudge
from support import ROOT, on_floor

# The stand-in's values and the judge's.
JUDGES = {
    "lopsided": lambda x, rng: (x, 1000 * x + 100 * rng.exponential(size=len(x))),
    "backwards and curved": lambda x, rng: (np.exp(-9 * x), x - rng.lognormal(size=len(x)) / 20),
    "growing": lambda x, rng: (x, x + x**2 * rng.exponential(size=len(x))),
    "useless": lambda x, rng: (x, rng.standard_cauchy(len(x))),
    "plateaus": lambda x, rng: (np.minimum(x, 0.3), np.where(rng.random(len(x)) < 0.8, 0.7, 0.7 * rng.random(len(x)))),
    "constant": lambda x, rng: (0 * x, x),
}


def drawn(name, count, rng):
    return JUDGES[name](rng.random(count), rng)


@pytest.mark.parametrize(("count", "alpha"), [(49, 0.05), (400, 0.05), (150, 0.3)])
@pytest.mark.parametrize("name", JUDGES)
def test_each_tail_is_missed_at_no_more_than_its_rate(name, count, alpha):
    rng = np.random.default_rng(count)
    bands = (ErrorBand.fit(*drawn(name, count, rng), alpha, seed) for seed in range(60))
    missed = np.array([(it.below, it.above) for it in (band.coverage(*drawn(name, 300, rng)) for band in bands)])
    assert (missed.mean(axis=0) < alpha / 2 + 3 * stats.sem(missed)).all()
    assert missed.sum(axis=1).mean() > alpha / 3, "nor is it needlessly wide"


def test_the_band_finds_known_quantiles_where_the_error_grows():
    band, x = ErrorBand.fit(*drawn("growing", 30_000, np.random.default_rng(0))), np.array([0.25, 0.58, 0.92])
    prediction, low, high = band(x)
    assert high - x == pytest.approx(x**2 * stats.expon.ppf(0.975), rel=0.2)
    assert prediction - x == pytest.approx(x**2 * stats.expon.median(), rel=0.3)
    assert (high - prediction > 2 * (prediction - low)).all()


def test_a_band_is_narrow_for_a_good_stand_in_and_unbounded_beyond_its_data():
    rng = np.random.default_rng(1)
    good, useless = (ErrorBand.fit(*drawn(name, 3000, rng)) for name in ("backwards and curved", "constant"))
    assert good.coverage(*drawn("backwards and curved", 500, rng)).width < 0.5
    assert useless.coverage(*drawn("constant", 500, rng)).width == pytest.approx(1, abs=0.05)
    _, low, high = good([-1, 2, np.nan])
    assert (low == -np.inf).all() and (high == np.inf).all()


def test_a_judge_that_often_fails_has_no_upper_end(tmp_path):
    x = np.linspace(0, 1, 200)
    band = ErrorBand.fit(x, np.where(np.arange(200) % 5, x, np.nan))
    _, low, high = band([0.5])
    assert 0.3 < low[0] <= 0.5 and high[0] == np.inf
    StandInModel(rough, band).save(tmp_path / "model.json")
    assert StandInModel.load(tmp_path / "model.json", rough).band == band


def bowl(x):
    return float(x @ x)


def rough(x):
    return 7 - 100 * bowl(x) * (1 + 0.05 * np.sin(50 * x[0]) ** 2)


def test_a_good_stand_in_spares_sapeo_the_poor_points_and_is_asked_once_for_each():
    asked = []
    model = fit_stand_in(bowl, lambda x: asked.append(x.tobytes()) or rough(x), [-1] * 3, 1, samples=300)
    assert model.sample.evaluations == 300 and model.coverage(bowl, [-1] * 3, 1, samples=400).held.mean > 0.9
    assert len(set(asked)) == 700, "the check's points are new"
    lazy = Sapeo(base="ga", cutoff=np.inf, rounds=1, surrogate=Surrogate(model=model))
    spared, plain = (minimize(bowl, [-1] * 3, 1, algorithm=it, budget=50, seed=1) for it in (lazy, "ga"))
    assert spared.values[30:].mean() < 0.5 * plain.values[30:].mean()
    asked.clear()
    minimize(bowl, [-1] * 3, 1, algorithm=Sapeo(cutoff=np.inf, surrogate=Surrogate(model=model)), budget=50, seed=1)
    assert len(asked) == len(set(asked)) > 0


def test_a_problems_own_stand_in_is_fitted_pickled_and_saved(tmp_path):
    offset, path = problem("mario-gan-offset", function=25), tmp_path / "model.json"
    model, points = fit_stand_in(offset, samples=60), np.random.default_rng(0).uniform(-1, 1, (5, 10))
    assert offset.evaluations == offset.stand_in.evaluations == 60
    model.save(path)
    for copy in (pickle.loads(pickle.dumps(model)), StandInModel.load(path, offset.stand_in)):
        assert np.array_equal(copy(points), model(points))
    settings = {"algorithm": Sapeo(surrogate=Surrogate(model=model)), "seed": 1, "checkpoint": tmp_path / "journal"}
    first, resumed = (minimize(offset, offset.lower, offset.upper, budget=budget, **settings) for budget in (35, 40))
    assert np.array_equal(resumed.values[:35], first.values) and offset.evaluations == 100

    with pytest.raises(OverwriteError):
        model.save(path)
    with pytest.raises(InputError, match="fitted to the stand-in 'mario-gan_f16"):
        StandInModel.load(path, offset)
    stored = json.loads(path.read_text())
    damaged = [stored | {"band": stored["band"] | {part: []}} for part in ("knots", "edges", "errors")]
    for content, message in [(stored | {"stand_in_model": 2}, "upgrade"), *((it, "damaged") for it in [*damaged, []])]:
        path.write_text(json.dumps(content))
        with pytest.raises(InputError, match=message):
            StandInModel.load(path, offset.stand_in)


@pytest.fixture(scope="module")
def found():
    return compare_judges(judge="scared", stand_in="astar", count=80, runs=5, budget=30, seed=3)


def test_values_and_correlations_equal_independent_ones(found):
    dear, cheap = (evaluate(found.contents, agent).figures["jumps"][:, 0] for agent in ("scared", "astar"))
    assert np.array_equal(found.values[:, 0], [dear, cheap])
    assert found.contents[7].to_text() == Generator.builtin().level(found.vectors[7]).to_text()
    for ours, theirs in ((found.agreement.spearman, stats.spearmanr), (found.agreement.kendall, stats.kendalltau)):
        assert ours.interval[0] < ours.value == pytest.approx(theirs(dear, cheap).statistic)
        assert ours.value < ours.interval[1]
    a, b = np.sign([(dear[i] - dear[j], cheap[i] - cheap[j]) for i, j in itertools.combinations(range(80), 2)]).T
    kinds = [a * b > 0, a * b < 0, (a != 0) & (b == 0), (a == 0) & (b != 0), (a == 0) & (b == 0)]
    assert list(found.agreement.pairs.values()) == pytest.approx(np.mean(kinds, axis=1))
    assert found.disagreements[0].row == np.argmax(stats.rankdata(dear) - stats.rankdata(cheap))


def test_losses_go_both_ways_and_average_over_ties(found):
    dear, cheap = found.values[:, 0]
    losses = {(it.way, it.under): it for it in found.losses}
    assert losses["all", "judge"].loss == pytest.approx(dear.max() - dear[cheap == cheap.max()].mean())
    assert losses["all", "stand_in"].loss == pytest.approx(cheap.max() - cheap[dear == dear.max()].mean())
    for way in ("lots", "search"):
        lost = losses[way, "judge"]
        assert 0 < lost.interval[0] < lost.loss < lost.interval[1] and lost.own > lost.typical
        assert lost.share == pytest.approx((lost.own - lost.other) / (lost.own - dear.mean()))


def test_the_comparisons_model_speaks_of_its_problem(found):
    prediction, low, high = pickle.loads(pickle.dumps(found.model))(found.vectors[found.unseen])
    values = found.problem.evaluate(found.vectors[found.unseen])
    assert (
        np.array_equal(values, -found.values[0, 0, found.unseen])
        and ((low <= prediction) <= (prediction <= high)).all()
    )
    assert np.mean((low <= values) & (values <= high)) == found.coverage.held.mean > 0.8


def test_a_stopped_comparison_goes_on_to_the_same_result_and_no_other_agent_gains(tmp_path, monkeypatch):
    settings = {"judge": "scared", "stand_in": "random", "count": 9, "episodes": 1, "runs": 2, "budget": 5}
    values, played = LevelJudge.values, []

    def stop(done, total):
        if done > 40:
            raise KeyboardInterrupt

    def counting(judge, contents, plays=1):
        played.append((judge.name, len(contents)))
        return values(judge, contents, plays)

    with pytest.raises(KeyboardInterrupt):
        compare_judges(**settings, checkpoint=tmp_path / "kept", progress=stop)
    unbroken = compare_judges(**settings)
    monkeypatch.setattr(LevelJudge, "values", counting)
    assert compare_judges(**settings, checkpoint=tmp_path / "kept").summary() == unbroken.summary()
    assert [name for name, count in played if count == 9] == []
    compare_judges(**settings | {"stand_in": "astar", "runs": 0}, checkpoint=tmp_path / "kept")
    assert [name for name, count in played if count == 9] == ["astar"]


def test_luck_is_neither_agreement_nor_gain():
    noisy = compare_judges(judge="p0", stand_in="p0", game="toptrumps", count=100, episodes=20, runs=0)
    assert noisy.agreement.spearman.value == pytest.approx(noisy.judges["judge"]["with_itself"])
    assert noisy.agreement.spearman.value < 0.4
    assert noisy.values[0, 0, 3] == play_deck(noisy.contents[3], ["p0", "p0"], episodes=20).win_rate().mean
    assert noisy.losses[0].own < noisy.values[0, 0].max() - 0.1 and all(it.loss == 0 for it in noisy.losses)


def test_given_levels_a_policy_and_a_constant_judge(tmp_path):
    levels = [on_floor("X" * 8 + "-" * gap + "X" * (6 + gap)) for gap in (0, 1, 3, 4, 4)]
    walker = Policy(lambda rows: np.zeros(len(rows["player"]), int), batched=True, actions="jump", name="<walker>")
    found = compare_judges(levels, judge=walker, stand_in="astar", measure="Progress")
    assert found.names == ["#1", "#2", "#3", "#4"] and found.problem.goal == "minimize"
    assert found.values[0, 0].tolist() == [measure(it, "mine.progress", {"mine": walker}) for it in levels[:4]]
    assert found.agreement.spearman.value is found.agreement.kendall.value is found.coverage is None
    assert "astar gives every level the value 0" in str(found) and "needs 70 levels" in str(found)
    assert {it.row for it in found.disagreements} == {2, 3} and found.losses[0].share == pytest.approx(1)
    page = found.save(tmp_path).read_text()
    assert "<walker>" not in page and page.count("data:image/png") == 5 and not (tmp_path / "model.json").exists()
    with pytest.raises(InputError, match="generated content"):
        _ = found.model


def test_the_command(tmp_path, capsys, monkeypatch, found):
    monkeypatch.chdir(tmp_path)
    command = "judges --judge scared --stand-in astar --count 80 --runs 5 --budget 30 --seed 3 --json --out made"
    assert main([*command.split(), "--workers", "1"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == json.loads(json.dumps(found.summary())) == json.loads(Path("made/result.json").read_text())
    assert StandInModel.load("made/model.json", judged_by("astar")).band == found.band
    rows = list(csv.DictReader(Path("made/values.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["stand_in"]) for row in rows] == found.values[1, 0].tolist()
    assert not re.search(r'(src|href)="(?!data:)', Path("made/report.html").read_text())
    assert main(command.split()) == 2 and "--force" in capsys.readouterr().err

    for seed in (1, 2):
        Deck(np.random.default_rng(seed).integers(1, 99, (6, 3))).save(f"{seed}.csv")
    assert main(["judges", "1.csv", "2.csv", "--judge=p4", "--stand-in=random", "--out=made", "--force"]) == 0
    assert "skill on 2 decks" in capsys.readouterr().out and not Path("made/model.json").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"judge": "scarred"}, "did you mean 'scared'"),
        ({"measure": "leniency"}, "unknown measure of a playthrough"),
        ({"goal": "up"}, "unknown goal"),
        ({"game": "chess"}, "unknown game"),
        ({"algorithm": "best"}, "unknown algorithm"),
        ({"alpha": 0}, "alpha must be"),
        ({"count": 10**6}, "count must be"),
        ({"content": [on_floor("XXXX")] * 2}, "at least 2 different"),
        ({"content": [on_floor("XXXX"), Deck.example()]}, "mixes levels and decks"),
        ({"content": [1, 2]}, "not of int"),
        ({"content": [], "count": 5}, "not both"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        compare_judges(**{"judge": "scared", "stand_in": "astar"} | arguments)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fit_stand_in(bowl), "stand_in must be a function"),
        (lambda: fit_stand_in(bowl, rough), "give lower and upper"),
        (lambda: fit_stand_in(bowl, rough, [0], 1, samples=48), "from 49"),
        (lambda: fit_stand_in(bowl, lambda x: np.nan, [0], 1), "needs 49 finite values"),
        (lambda: fit_stand_in(problem("mario-gan-biobj", function=1), rough), "one objective"),
        (lambda: ErrorBand.fit(range(60), range(61)), "60 values of the stand-in, but 61"),
    ],
)
def test_mistakes_in_a_fit_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_manual_gives_each_measure_one_class_and_the_suites_agree():
    page, classes = (ROOT / "docs/judges-results.md").read_text(), {}
    for game, names, kind in re.findall(r"^\| (Level|Deck) \| (.*?) \| (\w+-\w+) \| \w.* \|$", page, re.MULTILINE):
        for name in re.findall(r"`([\w.]+)`", names):
            assert classes.setdefault((game, name), kind) == kind

    def class_of(game, name):
        """A row may say `AGENT.coins`, and a name with no row of its own is A*'s."""
        return classes.get((game, name)) or classes[game, f"AGENT.{name.rpartition('.')[2]}"]

    used = {class_of("Level", name) for name in MEASURES} | {class_of("Deck", name) for name in DECK_MEASURES}
    assert used == {"CODE-NONE", "OUT-NONE", "PLAY-NONE"}
    problems = {"Level": suite("mario-gan", functions=range(1, 43, 3), instances=1, dimensions=10)}
    problems["Deck"] = suite("top-trumps", instances=1, dimensions=88)
    for game, each in problems.items():
        assert [it.taxonomy for it in each] == [(class_of(game, it.measures[0]),) for it in each]


def test_a_player_of_cards_on_levels_is_told_the_option():
    with pytest.raises(InputError, match="--game toptrumps"):
        compare_judges(judge="p4", stand_in="p0")
