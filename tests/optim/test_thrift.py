"""Costly evaluations are not wasted on known points, nor models on a penalty."""

import numpy as np
import pytest

from playbench.optim import EvaluationError, minimize


@pytest.mark.parametrize("algorithm", ["auto", "sapeo", "prescreening"])
def test_whole_points_are_seldom_paid_for_twice(algorithm):
    def rugged(x):
        return (x * x - 10 * np.cos(1.3 * x + 1)).sum()

    result = minimize(rugged, [-20] * 4, 20, integers=True, algorithm=algorithm, budget=150, seed=1)
    assert len(np.unique(result.points, axis=0)) >= 135


@pytest.mark.parametrize("algorithm", ["auto", "sapeo"])
def test_a_lattice_smaller_than_the_budget_is_searched_to_the_end(algorithm):
    result = minimize(sum, [0, 0], 1, integers=True, algorithm=algorithm, budget=15, seed=1)
    assert (result.f, result.evaluations) == (0, 15)


@pytest.mark.parametrize("algorithm", ["auto", "sapeo"])
def test_a_large_penalty_does_not_derail_the_model(algorithm):
    def walled(x):
        return 1e6 if x[0] > 1.1 else ((x - 1) ** 2).sum()

    assert (
        np.median([minimize(walled, [-5] * 5, 5, algorithm=algorithm, budget=150, seed=s).f for s in range(3)]) < 1e-3
    )


def test_a_callback_that_raises_loses_nothing():
    with pytest.raises(EvaluationError, match="callback failed with ZeroDivisionError") as caught:
        minimize(sum, [0, 0], 1, algorithm="random", budget=100, callback=lambda result: 1 / 0)
    assert caught.value.result.evaluations == 32
