"""The report's statistics, against SciPy, against sums done by hand, and on made-up studies whose truth is known."""

import itertools

import numpy as np
import pytest
from scipy import stats

from playbench.errors import InputError
from playbench.workflows.reporting import Group, corrected, statistics
from playbench.workflows.reporting.measuring import Block, Trial
from playbench.workflows.reporting.runtimes import art_table, runtime_distribution
from playbench.workflows.studies.cases import Case
from playbench.workflows.studies.targets import RELATIVE, Yardstick

BUDGET = 1000
STICK = Yardstick("best known", RELATIVE, np.zeros(1), np.ones(1), relative=True)


def group_of(runtimes, finals=None, seed=0):
    """From (functions, instances, seeds, algorithms, targets) runtimes. NaN marks a run that is missing."""
    names, blocks = "abcdef"[: runtimes.shape[3]], []
    for place in np.ndindex(runtimes.shape[:3]):
        function, instance, run_seed = place
        case = Case(f"p{function}-{instance}", "bbob", function + 1, instance + 1, 2, ["f1"], BUDGET)
        gaps = np.zeros(len(names)) if finals is None else finals[place]
        trials = {
            name: Trial(0, BUDGET, np.where(times <= BUDGET, np.ceil(times), np.inf), np.array([gap]), None, None)
            for name, times, gap in zip(names, runtimes[place], gaps, strict=True)
            if not np.isnan(times[0])
        }
        blocks.append(Block(case, run_seed, STICK, trials))
    return Group(blocks, names, seed)


def made_up(rng, shape, speeds, spread=0.3):
    """Each algorithm suits each function more or less, so a function's runs are not independent."""
    suits = rng.lognormal(0, spread, (shape[0], 1, 1, len(speeds)))
    pace = suits * rng.lognormal(0, 0.1, (*shape, len(speeds))) / speeds
    return pace[..., np.newaxis] * np.linspace(40, 2040, len(RELATIVE))


@pytest.mark.parametrize("count", [1, 5, 9, 30, 250])
def test_the_signed_rank_test_is_scipys(count):
    differences = np.random.default_rng(count).normal(0.3, 1, count)
    theirs = stats.wilcoxon(differences, method="exact" if count < 200 else "approx")
    assert statistics.signed_rank(differences).p == pytest.approx(theirs.pvalue)


@pytest.mark.parametrize("seed", range(5))
def test_the_signed_rank_test_is_exact_with_ties_and_zeros(seed):
    whole = np.random.default_rng(seed).integers(-2, 5, 11)
    signed = whole[whole != 0]
    ranks = stats.rankdata(abs(signed))
    sums = abs(np.array(list(itertools.product((1, -1), repeat=len(signed)))) @ ranks)
    # Sums of tenths, so that only rounding parts the ties.
    test = statistics.signed_rank((whole + np.arange(11)) / 10 - np.arange(11) / 10)
    assert test.p == pytest.approx(np.mean(sums >= abs(np.sign(signed) @ ranks)))
    assert test.effect == pytest.approx(np.sign(signed) @ ranks / ranks.sum())
    assert test[2:] == ((whole > 0).sum(), (whole == 0).sum(), (whole < 0).sum())


def test_holms_correction():
    assert statistics.holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


def test_a_ranking_tests_the_functions_means():
    pytest.importorskip("scipy", minversion="1.15", reason="older releases approximate the test where there are ties")
    runtimes = made_up(np.random.default_rng(1), (9, 3, 2), [1, 1.6, 0.7], spread=0.4)
    group = group_of(runtimes)
    means = (runtimes <= BUDGET).mean(axis=(1, 2, 4))
    ranking = group.ranking()
    assert (ranking.unit, ranking.units, list(ranking.scores)) == ("function", 9, ["b", "a", "c"])
    assert list(group.unit_scores()["b"].values()) == pytest.approx(means[:, 1])
    assert ranking.friedman_p == pytest.approx(stats.friedmanchisquare(*means.T).pvalue)
    theirs = [stats.wilcoxon(means[:, a], means[:, b]).pvalue for a, b in ((1, 0), (1, 2), (0, 2))]
    assert [pair.p for pair in ranking.pairs] == pytest.approx(theirs)
    assert min(pair.p_holm for pair in ranking.pairs) == pytest.approx(3 * min(theirs))
    assert corrected(group.compare(pair.a, pair.b) for pair in ranking.pairs) == ranking.pairs
    quarter = next(it for it in group.scores() if (it.algorithm, it.budget_share) == ("c", 0.25))
    assert quarter.low < quarter.mean == pytest.approx((runtimes[..., 2, :] <= 250).mean())


@pytest.mark.parametrize(
    ("shape", "unit", "units"), [((6, 2, 2), "function", 6), ((5, 2, 3), "problem", 10), ((2, 2, 3), "seed", 12)]
)
def test_few_functions_give_another_unit(shape, unit, units):
    found = group_of(made_up(np.random.default_rng(1), shape, [1, 1])).compare("a", "b")
    assert (found.unit, found.units, found.wins + found.ties + found.losses) == (unit, units, units)


def test_false_alarms_are_rare_and_intervals_hold_though_a_functions_runs_are_alike():
    rng = np.random.default_rng(2)
    rankings = [group_of(made_up(rng, (10, 2, 2), [1, 1, 1])).ranking() for _ in range(150)]
    assert np.mean([any(pair.significant for pair in it.pairs) for it in rankings]) <= 0.08
    assert np.mean([it.friedman_p < 0.05 for it in rankings]) <= 0.09
    assert 0.9 <= np.mean([pair.low <= 0 <= pair.high for it in rankings for pair in it.pairs]) <= 0.98


def test_a_planted_difference_is_found():
    rng = np.random.default_rng(3)
    firsts = [group_of(made_up(rng, (24, 1, 2), [1, 1.6, 1])).ranking().pairs[0] for _ in range(20)]
    assert sum(pair.a == "b" and pair.significant for pair in firsts) >= 18


def test_an_algorithm_twice_as_fast_matches_with_half_the_budget():
    slow = 2 * np.ceil(made_up(np.random.default_rng(4), (8, 2, 1), [2]))
    group = group_of(np.concatenate([slow / 2, slow], axis=3))
    half = group.compare("a", "b", budget_share_a=0.5)
    assert (half.difference, half.ties, half.p) == (0, 8, 1)
    assert group.compare("a", "b", budget_share_a=0.25).losses == 8
    assert group.compare("a", "a", budget_share_b=0.5).wins == 8
    match = group.match("a", "b")
    assert match.share == pytest.approx(0.5, abs=0.01) == pytest.approx(match.share_b / 2, abs=0.01)
    assert match.low <= match.share <= match.high <= 0.5
    assert group.match("b", "a").share is None


def test_only_blocks_that_all_have_finished_are_compared():
    runtimes = made_up(np.random.default_rng(5), (7, 1, 1), [1, 1, 1, 1])
    runtimes[0, :, :, 2] = runtimes[:, :, :, 3] = np.nan
    group = group_of(runtimes)
    assert (group.algorithms, group.ranking().units, group.compare("a", "b").units) == (["a", "b", "c"], 6, 7)
    with pytest.raises(InputError, match="'d'"):
        group.compare("a", "d")
    with pytest.raises(InputError, match="share of the budget"):
        group.compare("a", "b", budget_share_a=50)


def test_stars_are_rare_by_chance_and_mark_a_planted_lead():
    rng = np.random.default_rng(6)
    runtimes = made_up(rng, (3, 5, 3), [1, 1, 1])
    finals = rng.random((60, *runtimes.shape[:4]))
    assert sum(any(row.p_holm < 0.05 for row in art_table(group_of(runtimes, it))) for it in finals) <= 3
    planted = finals[0]
    planted[1, :, :, 2] -= 0.7
    table = art_table(group_of(runtimes, planted))
    assert [(row.best, row.p_holm < 0.05) for row in table][1] == (2, True)
    gaps = planted[1].reshape(-1, 3)
    theirs = max(stats.mannwhitneyu(gaps[:, 2], gaps[:, other], alternative="less").pvalue for other in (0, 1))
    assert table[1].p_holm == pytest.approx(3 * 3 * theirs)


def test_restarts_follow_the_geometric_law_and_average_to_the_art():
    runtimes = np.full((1, 4, 1, 1, len(RELATIVE)), np.inf)
    runtimes[0, 0] = 200
    group, times = group_of(runtimes), np.arange(100, 60_000, 100.0)
    (shares,) = runtime_distribution(group, times)
    assert shares == pytest.approx(1 - 0.75 ** ((times - 200) // BUDGET + 1), abs=0.02)
    assert (art_table(group)[0].art == 3200).all()
    assert 100 + 100 * (1 - shares).sum() == pytest.approx(3200, rel=0.05)
    assert (shares == runtime_distribution(group, times)).all()
    assert (shares != runtime_distribution(group_of(runtimes, seed=1), times)).any()
