"""SMS-EMOA and MO-CMA-ES find known fronts."""

import math

import numpy as np
import pytest

from playbench.optim import Optimizer

pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.parametrize("algorithm", ["sms-emoa", "mo-cma"])]


def search(function, variables, algorithm, budget, upper=1, **options):
    optimizer = Optimizer([0] * variables, upper, algorithm=algorithm, budget=budget, seed=1, **options)
    while not optimizer.done:
        optimizer.tell(function(optimizer.ask()))
    return optimizer.result


def zdt(points, power=0.5):
    distance = 1 + 9 * points[:, 1:].mean(axis=1)
    return np.column_stack([points[:, 0], distance * (1 - (points[:, 0] / distance) ** power)])


def dtlz2(points, objectives):
    angles, ones = points[:, : objectives - 1] * math.pi / 2, np.ones((len(points), 1))
    radius = 1 + ((points[:, objectives - 1 :] - 0.5) ** 2).sum(axis=1, keepdims=True)
    return radius * np.cumprod(np.hstack([ones, np.cos(angles)]), axis=1) * np.hstack([np.sin(angles), ones])


@pytest.mark.parametrize(("power", "best"), [(0.5, 2 / 3), (2, 1 / 3)], ids=["zdt1", "zdt2"])
def test_convex_and_concave_fronts_on_the_bounds(algorithm, power, best):
    assert search(lambda points: zdt(points, power), 5, algorithm, 4000).hypervolume(1) > best - 0.01


def test_three_objectives(algorithm):
    assert search(lambda points: dtlz2(points, 3), 6, algorithm, 3000).hypervolume(1) > 0.8 * (1 - math.pi / 6)


def test_with_many_objectives_it_still_nears_the_front(algorithm):
    radii = np.linalg.norm(search(lambda points: dtlz2(points, 6), 12, algorithm, 3000).values, axis=1)
    assert np.median(radii[-200:]) - 1 < (np.median(radii[:20]) - 1) / 2


def test_the_scales_of_the_objectives_do_not_matter(algorithm):
    scaled = search(lambda points: zdt(points) * [2.0**-300, 2.0**300], 4, algorithm, 600)
    np.testing.assert_array_equal(scaled.points, search(zdt, 4, algorithm, 600).points)


@pytest.mark.parametrize("failure", [math.nan, math.inf])
def test_a_small_region_of_numbers_is_found_and_searched(algorithm, failure):
    def function(points):
        return np.where((points[:, 1:] < 0.2).all(axis=1, keepdims=True), zdt(points), failure)

    assert search(function, 4, algorithm, 4000).hypervolume(1) > 0.65


@pytest.mark.parametrize("values", [2, 3, 20])
def test_integers_reach_the_front_with_few_repeats(algorithm, values):
    def function(points):
        distance = np.abs(points[:, 1:] - 1).sum(axis=1)
        return np.column_stack([points[:, 0] + distance, distance - points[:, 0]])

    result = search(function, 15, algorithm, 6000, upper=values - 1, integers=True)
    assert (result.front.sum(axis=1) == 0).sum() >= min(values, 15)
    assert len(np.unique(result.points[:300], axis=0)) > 240


def test_integers_beside_continuous_variables(algorithm):
    result = search(lambda points: zdt(points / 4), 7, algorithm, 4000, upper=4, integers=[1, 2, 3, 4])
    assert result.hypervolume(1) > 0.65


def test_many_variables(algorithm):
    def function(points):
        return np.column_stack([((points - 0.3) ** 2).sum(axis=1), ((points - 0.4) ** 2).sum(axis=1)])

    sums = search(function, 100, algorithm, 4000).values.sum(axis=1)
    assert sums.min() < sums[:20].min() / 2


def test_a_run_that_stands_still_restarts(algorithm):
    optimizer, sizes = Optimizer([0, 0], 1, algorithm=algorithm, budget=1200, seed=1, population=8), []
    while not optimizer.done:
        sizes.append(len(optimizer.ask()))
        optimizer.tell(np.zeros((sizes[-1], 2)))
    assert sizes.count(8) == 3
