"""SAPEO: what it evaluates, what it gets wrong, and what it saves."""

import math
import pickle
import zlib
from statistics import NormalDist

import moocore
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playbench.errors import InputError
from playbench.optim import Ego, Log, Optimizer, Prescreening, Sapeo, Surrogate, minimize

pytestmark = pytest.mark.filterwarnings("error")

BASES = [("cma", 1), ("random", 1), ("sms-emoa", 2), ("mo-cma", 2), ("sms-emoa", 3), ("mo-cma", 1)]


def sphere(x):
    return float((x - 1) @ (x - 1))


def spheres(x):
    return [sphere(x), float(x @ x)]


def noise(x):
    """Standard normal, and always the same for a point."""
    return np.random.default_rng(zlib.crc32(x.tobytes())).standard_normal()


def oracle(function, below=0.0, above=0.0):
    def model(points, known, values):
        true = np.array([function(x) for x in points])
        return true, true - below, true + above

    return Surrogate(model=model)


def test_it_needs_under_half_the_evaluations_of_cma_on_rosenbrock():
    def rosenbrock(x):
        return float((100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum())

    def cost(algorithm):
        runs = [
            minimize(rosenbrock, [-5] * 3, 5, algorithm=algorithm, budget=2000, target=1e-6, seed=s) for s in (1, 2)
        ]
        return sum(run.evaluations for run in runs)

    assert cost("sapeo") < cost("cma") / 2


def test_it_reaches_the_hypervolume_of_sms_emoa_with_half_the_evaluations():
    def volume(algorithm, budget):
        values = minimize(spheres, [-5] * 4, 5, algorithm=algorithm, budget=budget, seed=1).values
        return moocore.hypervolume(values, ref=[4, 4])

    assert volume("sapeo", 200) > volume("sms-emoa", 400)


@pytest.mark.parametrize("alpha", [0.05, 0.3])
def test_ranking_errors_keep_to_the_bound_of_section_4_2_3(alpha):
    quantile = NormalDist().inv_cdf(1 - alpha / 2)

    def slope(x):
        return float(x[0])

    def model(points, known, values):
        deviation = 0.05 + 0.3 * points[:, 1]
        mean = points[:, 0] + deviation * np.array([noise(x) for x in points])
        return mean, mean - quantile * deviation, mean + quantile * deviation

    log = Log(truth=slope)
    lazy = Sapeo(base="random", surrogate=Surrogate(model=model), alpha=alpha, confirm=False, batch=1)
    minimize(slope, [0, 0], 1, algorithm=lazy, population=10, budget=1200, seed=1, log=log)

    # By the predictions alone, more pairs are in the wrong order than the bound allows.
    guesses = [np.sign(np.diff(p.mean)) != np.sign(np.diff(p.truth)) for p in log.predictions]
    assert np.concatenate(guesses).mean() > alpha / 2
    dominated = [(p.truth[:, None] > p.truth)[p.high[:, None] < p.low] for p in log.predictions]
    assert 0 < np.concatenate(dominated).mean() < alpha / 2
    # The same holds for the comparisons that SAPEO acted on: of each selected point with each rejected one.
    acted = [r.truth[r.ranking[:5], None] > r.truth[r.ranking[5:]] for r in log.rankings]
    assert 0 < np.mean(acted) < alpha / 2
    assert np.mean([r.evaluated for r in log.rankings]) < 0.9


@pytest.mark.parametrize(("below", "above"), [(0.5, 0.5), (0, 2), (2, 0)])
def test_intervals_that_hold_the_truth_never_select_wrongly(below, above):
    def model(points, known, values):
        true = np.array([sphere(x) for x in points])
        mean = true + np.array([NormalDist().cdf(noise(x)) for x in points]) * (below + above) - above
        return mean, mean - below, mean + above

    log = Log(truth=sphere)
    lazy = Sapeo(surrogate=Surrogate(model=model), cutoff=math.inf)
    minimize(sphere, [-5] * 3, 5, algorithm=lazy, budget=100, seed=1, log=log)
    assert {ranked.selection_errors for ranked in log.rankings} == {0}
    assert not all(ranked.evaluated.all() for ranked in log.rankings)


@pytest.mark.parametrize(("function", "base"), [(sphere, "cma"), (spheres, "mo-cma")])
def test_the_front_rule_evaluates_just_the_front_that_selection_cuts(function, base):
    surrogate, checked = oracle(function, 2, 6), 0
    lazy = Sapeo(base=base, surrogate=surrogate, cutoff=math.inf, critical="front", batch=1, confirm=False, patience=9)
    for seed in range(8):
        log = Log()
        minimize(function, [-5] * 3, 5, algorithm=lazy, population=12, budget=30, seed=seed, log=log)
        pool = log.rankings[1]
        true = np.array([function(x) for x in pool.points]).reshape(len(pool.points), -1)
        new = np.arange(len(true)) >= (0 if base == "cma" else 12)
        low, high = true - 2 * new[:, None], true + 6 * new[:, None]
        left = set(range(len(true)))
        while len(true) - len(left) < pool.selected:
            front = {j for j in left if not any((high[i] < low[j]).all() for i in left)}
            left -= front
        cut = len(true) - len(left) > pool.selected
        if expected := {pool.points[row].tobytes() for row in front if new[row] and cut}:
            assert {x.tobytes() for x in log.evaluations[1].points} == expected
            checked += 1
        else:
            assert not pool.evaluated[new].any()
    assert checked


@pytest.mark.parametrize("patience", [0, 4])
def test_a_sure_model_is_checked_after_patience_runs_out(patience):
    log = Log()
    lazy = Sapeo(surrogate=oracle(sphere), cutoff=math.inf, confirm=False, patience=patience)
    minimize(sphere, [-5] * 3, 5, algorithm=lazy, population=6, budget=12, seed=1, log=log)
    paid = [int(ranked.evaluated.sum()) for ranked in log.rankings[1:]]
    assert paid[: 3 * (patience + 1)] == ([0] * patience + [1]) * 3


def test_a_model_that_is_sure_and_wrong_is_not_believed():
    def run(cutoff):
        lazy = Sapeo(surrogate=oracle(lambda x: -sphere(x), 0.01, 0.01), cutoff=cutoff)
        return minimize(sphere, [-5] * 3, 5, algorithm=lazy, population=7, budget=140, seed=1)

    plain = minimize(sphere, [-5] * 3, 5, algorithm="cma", budget=140, seed=1)
    np.testing.assert_array_equal(run(3).points, plain.points)
    assert run(math.inf).f > 10 * plain.f


def median_over_ga(algorithm):
    return np.median([minimize(sphere, [-5] * 6, 5, algorithm=algorithm, budget=100, seed=s).f for s in range(9)])


def test_over_ga_a_right_model_pays_by_default_and_a_wrong_one_costs_little():
    plain, wrong = median_over_ga("ga"), oracle(lambda x: -sphere(x), 0.01, 0.01)
    assert median_over_ga(Sapeo(base="ga", surrogate=oracle(sphere, 1, 1))) < plain / 4
    assert median_over_ga(Sapeo(base="ga", surrogate=wrong)) < 1.5 * plain
    assert median_over_ga(Sapeo(base="ga", surrogate=wrong, cutoff=math.inf)) > 2 * plain


def test_a_model_is_first_validated_on_points_that_it_was_not_given():
    def nearest(points, known, values):
        return [values[np.linalg.norm(points[:, None] - known, axis=2).argmin(axis=1)]] * 3

    for surrogate, valid in ((oracle(sphere, 1, 1), True), (Surrogate(model=nearest), False)):
        log = Log()
        minimize(sphere, [-5] * 3, 5, algorithm=Sapeo(base="ga", surrogate=surrogate), budget=31, seed=1, log=log)
        assert (log.predictions[-1].validation.max() < 3) == valid


def test_the_final_population_is_evaluated():
    log = Log()
    lazy = Sapeo(surrogate=oracle(spheres), cutoff=math.inf, confirm=False, finish=True, patience=40)
    result = minimize(spheres, [-5] * 3, 5, algorithm=lazy, population=8, budget=20, seed=1, log=log)
    last = log.rankings[-1]
    parents = last.points[last.ranking[:8]]
    assert last.evaluated[last.ranking[:8]].sum() <= 4
    # One more generation may have replaced two of them.
    assert sum((result.points == parent).all(axis=1).any() for parent in parents) >= 6
    assert len(log.evaluations[-1].points) >= 4


kinds = st.sampled_from([Sapeo, Prescreening, Ego, lambda **given: Sapeo(critical="front", batch=1, **given)])
surrogates = st.builds(
    Surrogate,
    sampling=st.sampled_from(["near", "fit", "recent", "random", "all"]),
    size=st.sampled_from([None, 2, 9]),
    transformation=st.sampled_from(["none", "log", "inverse"]),
)


@settings(max_examples=40)
@given(kinds, st.sampled_from(BASES), surrogates, st.integers(1, 4), st.booleans(), st.lists(st.floats(), max_size=9))
def test_any_values_leave_every_strategy_within_its_budget_and_bounds(kind, base, surrogate, size, integers, answers):
    (name, objectives), calls = base, []
    answers = [1.0, *answers]

    def function(x):
        calls.append(x)
        return [answers[(len(calls) - 1) * (k + 1) % len(answers)] for k in range(objectives)]

    algorithm = kind(base=name, surrogate=surrogate)
    budget = 16 if kind is Ego else 30
    result = minimize(
        function, [0] * size, 2, integers=integers, algorithm=algorithm, population=6, budget=budget, seed=1
    )
    assert result.evaluations == len(calls) == budget
    assert ((np.array(calls) >= 0) & (np.array(calls) <= 2)).all()


@pytest.mark.parametrize("function", [sphere, spheres])
@pytest.mark.parametrize("algorithm", ["sapeo", "prescreening", "ego", "gp-demo", "thesis-sapeo"])
def test_a_pickle_resumes_identically_and_no_global_state_is_used(algorithm, function):
    def run(copy):
        optimizer = Optimizer([-5, -5], 5, algorithm=algorithm, population=6, budget=24, seed=3)
        while not optimizer.done:
            points = optimizer.ask()
            optimizer = copy(optimizer)
            optimizer.tell([function(x) for x in points])
            optimizer = copy(optimizer)
        return optimizer.result.points

    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    np.testing.assert_array_equal(run(lambda o: pickle.loads(pickle.dumps(o))), run(lambda o: o))
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


@pytest.mark.parametrize("function", [sphere, spheres])
@pytest.mark.parametrize("algorithm", [Sapeo(), "gp-demo"])
def test_a_checkpoint_resumes_with_a_larger_budget(algorithm, function, tmp_path):
    options = {"algorithm": algorithm, "population": 8, "seed": 1, "checkpoint": tmp_path / "run"}
    short, calls = minimize(function, [-5] * 3, 5, budget=40, **options), []
    longer = minimize(lambda x: calls.append(x) or function(x), [-5] * 3, 5, budget=60, **options)
    np.testing.assert_array_equal(longer.points[:40], short.points)
    assert len(calls) == 20
    np.testing.assert_array_equal(
        longer.points, minimize(function, [-5] * 3, 5, budget=60, **options | {"checkpoint": None}).points
    )
    with pytest.raises(InputError, match="algorithm"):
        minimize(function, [-5] * 3, 5, budget=60, **options | {"algorithm": Sapeo(alpha=0.01)})


def test_it_finds_whole_numbers_and_the_edge_of_a_region_of_nan():
    def function(x):
        return math.nan if x[2] < 0 else float((x - 2.7) @ (x - 2.7))

    result = minimize(function, [-9] * 3, 9, integers=[0, 1], algorithm="sapeo", budget=200, seed=1)
    np.testing.assert_allclose(result.x, [3, 3, 2.7], atol=1e-2)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Sapeo(alpha=0), "alpha must be a number"),
        (lambda: Sapeo(cutoff=math.nan), "cutoff must be a number"),
        (lambda: Sapeo(base="cmaes"), "did you mean 'cma'"),
        (lambda: Sapeo(surrogate="close"), "must be a Surrogate"),
        (lambda: Sapeo(patience=-1), "patience"),
        (lambda: Prescreening(criterion="ei"), "did you mean 'exi'"),
        (lambda: Ego(surrogate=Surrogate(sampling="close")), "one model"),
        (lambda: Surrogate(data="both"), "needs a cheap function"),
        (lambda: Surrogate(cheap=sphere), "data='cheap'"),
        (lambda: Surrogate(size=1), "size"),
        (lambda: Optimizer([0], 1, objectives=2, algorithm=Sapeo(base="cma"), budget=9), "one objective, not 2"),
        (lambda: Optimizer([0], 1, algorithm="thesis-sapeoo", budget=9), "did you mean 'thesis-sapeo'"),
    ],
)
def test_bad_settings_name_their_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()
