"""A user's own model, with intervals of any shape (section 4.2.1)."""

import math
from collections import deque

import numpy as np

from playbench.optim.arrays import Floats
from playbench.optim.box import Box
from playbench.optim.evaluation import EvaluationError
from playbench.optim.surrogates.archive import HUGE
from playbench.optim.surrogates.calls import call
from playbench.optim.surrogates.model import Metric, Model
from playbench.optim.surrogates.prediction import Prediction
from playbench.optim.surrogates.settings import Assisted, OwnModel, Sapeo
from playbench.optim.values import squeezed

RECORD = 20  # evaluations that validate it


class UsersModel(Model):
    """Validated by how it predicted the points last evaluated. Unlike leaving points out, that takes no more calls."""

    def __init__(
        self, function: OwnModel, settings: Assisted, box: Box, objectives: int, rng: np.random.Generator
    ) -> None:
        super().__init__(settings, box, objectives, rng)
        self._function = function
        self._errors: deque[Floats] = deque(maxlen=RECORD)
        self._sample: tuple[Floats, Floats] | None = None
        self._untried = isinstance(settings, Sapeo) and settings.cutoff < math.inf

    def learn(self, inputs: Floats, values: Floats, predicted: Prediction) -> None:
        super().learn(inputs, values, predicted)
        self._note_errors(values, predicted)

    def focus(self, around: Floats, metric: Metric | None = None) -> None:
        """The first evaluations came before any prediction, so it predicts their later half from the earlier."""
        points, values = self.archive.points, self.archive.values
        if self._untried and (held := min(len(points) // 2, RECORD)):
            self._untried = False
            self.fit(points[:-held][-self.size :], values[:-held][-self.size :], metric)
            self._note_errors(values[-held:], self.predict(points[-held:]))
        super().focus(around, metric)

    def _note_errors(self, values: Floats, predicted: Prediction) -> None:
        rows = np.flatnonzero((np.isfinite(values) & np.isfinite(predicted.mean)).all(axis=1))
        predicted = predicted.take(rows)
        with np.errstate(all="ignore"):
            miss = values[rows] - predicted.mean
            # Equation 4.11, with the side of the interval on which the value fell.
            side = np.where(miss > 0, predicted.high, predicted.low) - predicted.mean
            self._errors.extend(np.fmin(np.where(miss == 0, 0, self.quantile * np.abs(miss / side)), HUGE))

    def fit(self, sample: Floats, values: Floats, metric: Metric | None) -> None:
        self._sample = self._box.place(sample), squeezed(values)

    def predict(self, inputs: Floats) -> Prediction:
        if self._sample is None:
            return Prediction.blank(len(inputs), self.objectives)
        returned = call("the model", self._function, self._box.place(inputs), *self._sample)
        shape = (len(inputs), *self._sample[1].shape[1:])
        if returned.shape != (3, *shape):
            raise EvaluationError(
                f"the model must return predictions, lower ends and upper ends, each of shape {shape},"
                f" not shape {returned.shape} in all"
            )
        mean, low, high = returned.reshape(3, len(inputs), -1)
        if (low > mean).any() or (mean > high).any():
            raise EvaluationError("the model returned a prediction outside its interval; give the ends, not the widths")
        validation = float(np.mean(self._errors, axis=0).max()) if self._errors else math.inf
        prediction = Prediction(mean, low, high, np.full(len(inputs), validation))
        declined = np.flatnonzero((~np.isfinite(mean) | np.isnan(low) | np.isnan(high)).any(axis=1))
        prediction.put(declined, Prediction.blank(len(declined), mean.shape[1]))
        return prediction
