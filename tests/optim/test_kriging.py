"""Kriging, against the textbook's formulas written out with a plain solver."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playbench.errors import InputError
from playbench.optim.bases.cmaes import CMA
from playbench.optim.surrogates.kriging import Kriging


def wavy(points):
    return np.sin(2 * points).sum(axis=1) + points[:, 0] ** 2


def sample(count, dimension=2, seed=0, noise=0.0):
    rng = np.random.default_rng(seed)
    points = rng.uniform(-2, 2, (count, dimension))
    return points, wavy(points) + noise * rng.standard_normal(count)


def covariance(first, second, length):
    r = np.sqrt(5) * np.linalg.norm(first[:, None] - second, axis=2) / length
    return (1 + r + r**2 / 3) * np.exp(-r)


def ordinary_kriging(points, values, at, length, nugget):
    """The mean at one point and its variance over the kernel's, with a Lagrange multiplier for the constant."""
    n = len(points)
    system = np.block([[covariance(points, points, length) + nugget * np.eye(n), np.ones((n, 1))], [np.ones(n), 0]])
    right = np.append(covariance(points, at[None], length), 1)
    weights = np.linalg.solve(system, right)
    return weights[:n] @ values, 1 + nugget - weights @ right


def likelihood(points, values, length, nugget):
    """That of the differences to the first value, which do not depend on the constant."""
    n = len(points)
    differences = np.hstack([-np.ones((n - 1, 1)), np.eye(n - 1)])
    matrix = differences @ (covariance(points, points, length) + nugget * np.eye(n)) @ differences.T
    y = differences @ values
    return -((n - 1) * np.log(y @ np.linalg.solve(matrix, y) / (n - 1)) + np.linalg.slogdet(matrix)[1]) / 2


def nugget_of(model):
    return np.exp(model._solution.logs[1])


def test_predictions_and_leave_one_out_match_solving_afresh():
    points, values = sample(40, noise=0.2)
    model = Kriging.fit(points, values)
    length, nugget = model.length, nugget_of(model)
    variance = model.noise**2 / nugget

    others, _ = sample(10, seed=1)
    means, shares = np.transpose([ordinary_kriging(points, values, at, length, nugget) for at in others])
    np.testing.assert_allclose(model.predict(others), [means, np.sqrt(variance * shares)], atol=1e-6)

    means, shares = np.transpose(
        [ordinary_kriging(np.delete(points, i, 0), np.delete(values, i), points[i], length, nugget) for i in range(40)]
    )
    np.testing.assert_allclose(model.leave_one_out(), [values - means, np.sqrt(variance * shares)], atol=1e-6)


def test_no_point_of_a_grid_is_much_likelier():
    points, values = sample(60, noise=0.2)
    model = Kriging.fit(points, values)
    assert model.likelihood == pytest.approx(likelihood(points, values, model.length, nugget_of(model)))
    grid = [(length, nugget) for length in np.geomspace(0.2, 20, 15) for nugget in np.geomspace(1e-6, 1, 15)]
    assert model.likelihood > max(likelihood(points, values, *pair) for pair in grid) - 0.5


def test_noise_is_found_and_intervals_are_honest():
    model = Kriging.fit(*sample(200, noise=0.3))
    assert model.noise == pytest.approx(0.3, rel=0.2)
    points, values = sample(1000, seed=1, noise=0.3)
    mean, deviation = model.predict(points)
    assert np.mean(np.abs(values - mean) < 1.96 * deviation) == pytest.approx(0.95, abs=0.04)


def test_the_trend_extrapolates_an_ill_conditioned_quadratic():
    def bowl(points):
        return (points[:, 0] + points[:, 1]) ** 2 * 1e4 + (points[:, 2] - 1) ** 2 + points[:, 1]

    points, far = sample(25, 3)[0], 5 * sample(5, 3, seed=1)[0]
    np.testing.assert_allclose(Kriging.fit(points, bowl(points), quadratic=True).predict(far)[0], bowl(far), rtol=1e-5)


@pytest.mark.parametrize("quadratic", [False, True])
def test_derivatives_match_differences(quadratic):
    model = Kriging.fit(*sample(50, 3, noise=0.1), quadratic=quadratic)
    point, steps = np.array([0.3, -0.2, 0.9]), 1e-4 * np.eye(3)
    mean, gradient, hessian = model.expansion(point)
    assert mean == pytest.approx(model.predict(point[None])[0][0])
    slopes = (model.predict(point + steps)[0] - model.predict(point - steps)[0]) / 2e-4
    np.testing.assert_allclose(gradient, slopes, atol=1e-5)
    curvatures = [(model.expansion(point + step)[1] - model.expansion(point - step)[1]) / 2e-4 for step in steps]
    np.testing.assert_allclose(hessian, curvatures, atol=1e-5)


def test_units_do_not_matter():
    points, values = sample(30, noise=0.1)
    mean, deviation = Kriging.fit(points, values).predict(points + 0.1)
    scaled = Kriging.fit(1e-6 * points + 1, 1e200 * values).predict(1e-6 * (points + 0.1) + 1)
    np.testing.assert_allclose(np.array(scaled) / 1e200, [mean, deviation], atol=1e-5)


def test_a_plateau_is_predicted_exactly_and_does_not_mislead_the_next_fit():
    points, values = sample(30)
    flat = Kriging.fit(points, np.full(30, 7.0))
    assert flat.predict(points + 1)[0].tolist() == [7] * 30
    assert Kriging.fit(points, values, flat).likelihood == Kriging.fit(points, values).likelihood


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 2**32), st.integers(1, 40), st.integers(1, 5), st.integers(1, 40), st.booleans())
def test_repeats_and_ten_orders_of_magnitude_stay_finite(seed, count, dimension, distinct, quadratic):
    rng = np.random.default_rng(seed)
    points = rng.standard_normal((distinct, dimension))[rng.integers(distinct, size=count)]
    model = Kriging.fit(points, 10 ** rng.uniform(-5, 5, count), quadratic=quadratic)
    model = Kriging.fit(points, 10 ** points[:, 0], model, quadratic=quadratic)
    others = rng.standard_normal((5, dimension))
    mean, deviation = model.predict(others)
    assert np.isfinite([mean, deviation]).all()
    assert (deviation >= 0).all()
    assert count == 1 or np.isfinite(model.leave_one_out()).all()
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(others), [mean, deviation])


@pytest.mark.parametrize(
    ("points", "values"), [(np.zeros((0, 2)), []), (np.zeros((2, 2)), [1]), (np.zeros((2, 2)), [1, np.nan])]
)
def test_unusable_data_are_refused(points, values):
    with pytest.raises(InputError, match="Kriging needs"):
        Kriging.fit(points, np.array(values, float))


def test_whitened_samples_are_standard_normal_after_learning_a_valley():
    base = CMA(np.zeros(3), 500, np.random.default_rng(0))
    for _ in range(12):
        x = base.propose() - 0.4
        values = 1e3 * (x[:, 0] - x[:, 1]) ** 2 + (x**2).sum(axis=1)
        base.update(base.order(values), values)
    pool = base.propose()
    assert np.corrcoef(pool.T)[0, 1] > 0.9
    whitened = base.whiten(pool)
    np.testing.assert_allclose(whitened.T @ whitened / 500, np.eye(3), atol=0.2)
