"""Pre-screening, EGO, ParEGO and the thesis's presets."""

import math

import moocore
import numpy as np
import pytest
from scipy import integrate, stats

from playbench.optim import PRESETS, Ego, Log, Prescreening, Sapeo, Surrogate, minimize
from playbench.optim.surrogates.prediction import Prediction

pytestmark = pytest.mark.filterwarnings("error")


def sphere(x):
    return float((x - 1) @ (x - 1))


def spheres(x):
    return [sphere(x), float(x @ x)]


def branin(x):
    valley = x[1] - 5.1 / (4 * math.pi**2) * x[0] ** 2 + 5 / math.pi * x[0] - 6
    return valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x[0]) + 10


def test_the_criteria_agree_with_integrals_of_the_normal_density():
    mean, deviation = np.array([[-1.0], [0.5], [3.0], [9.0]]), np.array([[0.3], [2.0], [1.0], [0.7]])
    prediction = Prediction(mean, mean - 1.5 * deviation, mean + 9 * deviation, np.zeros(4))
    scores = {name: prediction.score(name, np.zeros(1), 1.5)[:, 0] for name in ("mean", "lb", "poi", "exi")}
    normals = [stats.norm(m, s) for m, s in zip(mean[:, 0], deviation[:, 0], strict=True)]
    gains = [integrate.quad(lambda y, n=n: -y * n.pdf(y), -20, 0, epsabs=0)[0] for n in normals]
    np.testing.assert_allclose(np.exp(-scores["exi"]), gains, rtol=1e-6)
    np.testing.assert_allclose(stats.norm.cdf(-scores["poi"]), [n.cdf(0) for n in normals])
    np.testing.assert_allclose(scores["lb"], (mean - 2 * deviation)[:, 0])
    np.testing.assert_array_equal(scores["mean"], mean[:, 0])


def test_expected_improvement_still_ranks_where_it_underflows():
    mean = np.geomspace(1, 1e6, 400)[:, None]
    scores = Prediction(mean, mean - 1, mean + 1, np.zeros(400)).score("exi", np.zeros(1), 1)
    assert (np.diff(scores[:, 0]) > 0).all()


@pytest.mark.parametrize("criterion", ["mean", "poi", "exi", "lb"])
@pytest.mark.parametrize("function", [sphere, spheres])
def test_prescreening_selects_only_evaluated_points_and_skips_half_the_offspring(function, criterion):
    log = Log()
    minimize(
        function, [-5] * 3, 5, algorithm=Prescreening(criterion=criterion), population=8, budget=60, seed=1, log=log
    )
    assert all(ranked.evaluated[ranked.ranking[: ranked.selected]].all() for ranked in log.rankings)
    assert max(len(batch.points) for batch in log.evaluations[1:]) == (4 if function is sphere else 1)


def test_prescreening_beats_its_base():
    screened, plain = (minimize(sphere, [-5] * 4, 5, algorithm=a, budget=200, seed=1) for a in ("prescreening", "cma"))
    assert screened.f < plain.f / 10


@pytest.mark.parametrize(
    "algorithm", ["ego", Ego(surrogate=Surrogate(sampling="all", quadratic=False)), Ego(criterion="lb")]
)
def test_ego_solves_branin_in_fifty_evaluations(algorithm):
    assert minimize(branin, [-5, 0], [10, 15], algorithm=algorithm, budget=50, seed=1).f < 0.397887 * 1.02


def test_ego_starts_with_a_latin_hypercube_and_repeats_no_whole_point():
    result = minimize(sphere, [0, 0], 9, integers=True, algorithm=Ego(design=10), budget=25, seed=1)
    np.testing.assert_array_equal(np.sort(result.points[:10], axis=0).T, [range(10)] * 2)
    assert len(np.unique(result.points, axis=0)) == 25
    assert result.f == 0


@pytest.mark.parametrize("base", ["cma", "sms-emoa"])
def test_ego_covers_a_front(base):
    values = minimize(spheres, [-5, -5], 5, algorithm=Ego(base=base), budget=50, seed=1).values
    # The true front, √f + √g = √2, leaves 10/3 of the square.
    assert moocore.hypervolume(values, ref=[2, 2]) > 0.85 * 10 / 3


def test_the_presets_are_the_rows_of_the_tables():
    rows = {
        "sapeo": (Sapeo, 3, "close", "none"),
        "sapeo-lenient": (Sapeo, 5, "close", "none"),
        "gp-demo": (Sapeo, 3, "fit", "none"),
        "sapeo-unvalidated": (Sapeo, math.inf, "close", "none"),
        "prescreening": (Prescreening, "mean", "close", "none"),
        "prescreening-lb": (Prescreening, "lb", "close", "none"),
        "ego-poi": (Ego, "poi", "fit", "none"),
        "ego-exi": (Ego, "exi", "fit", "none"),
        "sapeo-inverse": (Sapeo, 3, "fit", "inverse"),
    }
    for name, row in rows.items():
        for base in ("cma", "sms-emoa", "mo-cma"):
            preset = PRESETS[f"thesis-{name}-{base}"]
            detail = preset.cutoff if isinstance(preset, Sapeo) else preset.criterion
            assert (type(preset), detail, preset.surrogate.sampling, preset.surrogate.transformation) == row
            assert preset.base == base
            assert not isinstance(preset, Sapeo) or (preset.alpha, preset.finish) == (0.05, True)


@pytest.mark.parametrize("name", [name for name in PRESETS if PRESETS[name].base])
def test_a_preset_runs(name):
    function = sphere if PRESETS[name].base == "cma" else spheres
    assert minimize(function, [-5, -5], 5, algorithm=name, population=8, budget=34, seed=1).evaluations == 34


@pytest.mark.parametrize("algorithm", ["sapeo", "prescreening", Ego(design=8, surrogate=Surrogate(size=8))])
def test_208_variables(algorithm):
    budget = 10 if isinstance(algorithm, Ego) else 260
    assert (
        minimize(sphere, [0] * 208, 99, integers=True, algorithm=algorithm, budget=budget, seed=1).evaluations == budget
    )
