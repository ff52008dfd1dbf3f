"""A log sees everything and changes nothing."""

import numpy as np
import pytest

from playbench.optim import Log, minimize

pytestmark = pytest.mark.filterwarnings("error")


def waves(x):
    return float(x @ x + 3 * np.sin(3 * x).sum())


def pair(x):
    return [waves(x), waves(x - 1)]


@pytest.mark.parametrize("function", [waves, pair])
@pytest.mark.parametrize("algorithm", ["random", "sms-emoa", "sapeo", "prescreening", "ego", "gp-demo"])
def test_a_log_has_every_evaluation_and_the_truth_and_leaves_the_run_alone(algorithm, function):
    paid, asked = [], []
    log = Log(truth=lambda x: asked.append(x.tobytes()) or function(x))
    options = {"algorithm": algorithm, "population": 8, "budget": 14 if algorithm == "ego" else 40, "seed": 1}
    result = minimize(lambda x: paid.append(x) or function(x), [-5, 0], [5, 3], log=log, **options)

    np.testing.assert_array_equal(result.points, minimize(function, [-5, 0], [5, 3], **options).points)
    assert len(paid) == log.spent == options["budget"]
    assert len(asked) == len(set(asked))
    np.testing.assert_array_equal(np.concatenate([batch.points for batch in log.evaluations]), result.points)
    np.testing.assert_array_equal(np.concatenate([batch.values for batch in log.evaluations]), result.values)
    assert bool(log.rankings) == (algorithm != "ego")
    for entry in (*log.predictions, *log.rankings):
        np.testing.assert_array_equal(entry.truth, [function(x) for x in entry.points])
    for predicted in log.predictions:
        assert ((predicted.low <= predicted.mean) & (predicted.mean <= predicted.high)).all()
        assert predicted.validation.shape == (len(predicted.points),)
    for ranked in log.rankings:
        assert sorted(ranked.ranking) == list(range(len(ranked.points)))
        np.testing.assert_array_equal(ranked.values[ranked.evaluated], ranked.truth[ranked.evaluated])
        assert all((result.points[: ranked.spent] == x).all(axis=1).any() for x in ranked.points[ranked.evaluated])


def test_selection_errors_count_the_selected_that_the_truth_rejects():
    log = Log(truth=waves)
    minimize(waves, [-5] * 4, 5, algorithm="sapeo", budget=60, seed=1, log=log)
    counts = [(r.truth[r.ranking[: r.selected]] > np.sort(r.truth)[r.selected - 1]).sum() for r in log.rankings]
    assert [ranked.selection_errors for ranked in log.rankings] == counts
    assert sum(counts) > 0


def test_without_the_truth_a_log_still_has_every_prediction():
    log = Log()
    minimize(waves, [-5] * 2, 5, algorithm="sapeo", budget=30, seed=1, log=log)
    predicted = {x.tobytes() for entry in log.predictions for x in entry.points}
    guessed = {x.tobytes() for ranked in log.rankings for x in ranked.points[~ranked.evaluated]}
    assert guessed
    assert guessed <= predicted
    assert log.predictions[0].truth is log.rankings[0].selection_errors is None
