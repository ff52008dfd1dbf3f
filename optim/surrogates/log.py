"""What an algorithm evaluated, predicted and ranked, with the true values beside it (section 4.4.1)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from playbench.errors import InputError
from playbench.optim.arrays import Floats, Indices, Mask, describe
from playbench.optim.bases.base import Base
from playbench.optim.box import Box
from playbench.optim.surrogates.calls import call_each
from playbench.optim.surrogates.prediction import Prediction
from playbench.optim.surrogates.settings import ALPHA
from playbench.optim.values import squeezed


@dataclass(frozen=True)
class Evaluated:
    """A batch of evaluations, after `spent` earlier ones."""

    spent: int
    points: Floats
    values: Floats


@dataclass(frozen=True)
class Predicted:
    """A batch of predictions, made after `spent` evaluations.

    Attributes:
        low, high: The ends of the intervals.
        validation: For each point, its model's mean standard error.
        alpha: The chance with which an interval is meant to miss.
    """

    spent: int
    points: Floats
    mean: Floats
    low: Floats
    high: Floats
    validation: Floats
    truth: Floats | None
    alpha: float


@dataclass(frozen=True)
class Ranked:
    """A generation's pool as the base learnt from it, after `spent` evaluations.

    Attributes:
        values: True where `evaluated`, and elsewhere predicted.
        ranking: The rows from best to worst, of which the first `selected` shape the next generation.
    """

    spent: int
    points: Floats
    values: Floats
    evaluated: Mask
    ranking: Indices
    selected: int
    truth: Floats | None
    true_ranking: Indices | None

    @property
    def selection_errors(self) -> int | None:
        """How many of the selected the true values would not have selected (section 4.2.3.2)."""
        if self.true_ranking is None:
            return None
        return len(np.setdiff1d(self.ranking[: self.selected], self.true_ranking[: self.selected]))


class Log:
    """What a search evaluated, predicted and ranked, in the lists `evaluations`, `predictions` and `rankings`.

    Pass a new one as `log=`, and read it during or after the run. Points are in the user's coordinates.

    Args:
        truth: The objective again. It is called for points that were only predicted; the algorithm never sees its
            values, and they do not count against the budget.
    """

    def __init__(self, truth: Callable[[Floats], ArrayLike] | None = None) -> None:
        if truth is not None and not callable(truth):
            raise InputError(f"truth must be a function, not {describe(truth)}")
        self.truth = truth
        self.evaluations: list[Evaluated] = []
        self.predictions: list[Predicted] = []
        self.rankings: list[Ranked] = []

    @property
    def spent(self) -> int:
        """The evaluations so far."""
        return self.evaluations[-1].spent + len(self.evaluations[-1].points) if self.evaluations else 0

    def evaluated(self, points: Floats, values: Floats) -> None:
        """Keep a batch of evaluations."""
        self.evaluations.append(Evaluated(self.spent, points.copy(), values.copy()))

    def predicted(self, entry: Predicted) -> None:
        """Keep a batch of predictions. A subclass may summarise them instead, here and in `ranked`."""
        self.predictions.append(entry)

    def ranked(self, entry: Ranked) -> None:
        """Keep a generation's ranking."""
        self.rankings.append(entry)


class Recorder:
    """Writes a strategy's predictions and rankings to a log. It takes points of the unit cube."""

    def __init__(self, log: Log, box: Box, objectives: int, alpha: float = ALPHA) -> None:
        self._log, self._box, self._objectives, self._alpha = log, box, objectives, alpha
        self._truths: dict[bytes, Floats] = {}

    def predicted(self, points: Floats, prediction: Prediction) -> None:
        made = np.flatnonzero(~np.isnan(prediction.mean[:, 0]))
        if len(made):
            points, prediction = self._box.place(points[made]), prediction.take(made)
            mean, low, high = map(squeezed, (prediction.mean, prediction.low, prediction.high))
            truth = None if self._log.truth is None else squeezed(self._true(self._log.truth, points))
            self._log.predicted(
                Predicted(self._log.spent, points, mean, low, high, prediction.validation, truth, self._alpha)
            )

    def ranked(self, points: Floats, values: Floats, evaluated: Mask, ranking: Indices, base: Base) -> None:
        points, truth, true_ranking = self._box.place(points), None, None
        if self._log.truth is not None:
            truth = values.copy()
            truth[~evaluated] = self._true(self._log.truth, points[~evaluated])
            truth = squeezed(truth)
            true_ranking = base.order(truth)
        told, selected = squeezed(values).copy(), base.selected(len(points))
        self._log.ranked(
            Ranked(self._log.spent, points, told, evaluated.copy(), ranking.copy(), selected, truth, true_ranking)
        )

    def _true(self, truth: Callable[[Floats], ArrayLike], points: Floats) -> Floats:
        """A point is predicted many times, but the truth, which may be dear, is asked once."""
        for point in points:
            if point.tobytes() not in self._truths:
                self._truths[point.tobytes()] = call_each("the log's truth", truth, point[None], self._objectives)[0]
        return np.reshape([self._truths[point.tobytes()] for point in points], (len(points), self._objectives))
