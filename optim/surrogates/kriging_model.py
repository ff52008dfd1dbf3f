"""Kriging as the model: one for each objective, validated by leaving each point out in turn."""

import math

import numpy as np

from playbench.optim.arrays import Floats
from playbench.optim.box import Box
from playbench.optim.directions import unit_vectors
from playbench.optim.surrogates.archive import finite
from playbench.optim.surrogates.kriging import Kriging
from playbench.optim.surrogates.model import Metric, Model
from playbench.optim.surrogates.prediction import Prediction
from playbench.optim.surrogates.rough_kriging import RoughKriging
from playbench.optim.surrogates.settings import Assisted
from playbench.optim.surrogates.transformation import Transform
from playbench.optim.values import penalties_as_infinity

# In standard deviations of the sample. A cheap value further out is predicted as one that lies here.
FURTHEST = 1e3
FEWEST_ROUGH = 10  # points


class KrigingModel(Model):
    """Each fit starts from the hyperparameters of the last."""

    def __init__(self, settings: Assisted, box: Box, objectives: int, rng: np.random.Generator) -> None:
        super().__init__(settings, box, objectives, rng)
        self._krigings: list[Kriging | RoughKriging] = []
        self._rough = bool(self.directions) and settings.surrogate.data == "location"
        self._fewest = min(self.size, FEWEST_ROUGH if self._rough else self.dimension + 2)
        self._validation = math.inf
        self._columns = objectives
        self._tuned = 0  # evaluations when the hyperparameters were last fitted

    def fit(self, sample: Floats, values: Floats, metric: Metric | None) -> None:
        self._validation, values = math.inf, finite(np.column_stack([*map(penalties_as_infinity, values.T)]))
        self._columns = values.shape[1]
        # Too few points, or a plateau, would give a model that is sure and knows nothing.
        if len(sample) < self._fewest or (values == values[0]).all():
            return
        self._metric = metric
        self._cheap = finite(sample[:, self.dimension :])
        self._spread = math.sqrt(self.coordinates(sample, metric).var(axis=0).sum()) or 1.0
        features = self._features(sample)
        self._transforms = [Transform(self._settings.transformation, column) for column in values.T]
        steps = None if self._tuned < self.archive.added else 0
        self._tuned = self.archive.added
        starts = [last if isinstance(last, Kriging) else None for last in self._krigings] or [None] * self._columns
        self._krigings = [
            RoughKriging(features, transform.forward(column))
            if self._rough
            else Kriging.fit(
                features, transform.forward(column), previous, quadratic=self._settings.quadratic, steps=steps
            )
            for transform, column, previous in zip(self._transforms, values.T, starts, strict=True)
        ]
        self._validation = max(map(_mean_standard_error, self._krigings))

    def predict(self, inputs: Floats) -> Prediction:
        if self._validation == math.inf:
            return Prediction.blank(len(inputs), self._columns)
        features, columns = self._features(inputs), []
        for kriging, transform in zip(self._krigings, self._transforms, strict=True):
            mean, deviation = kriging.predict(features)
            columns.append(transform.back(mean + np.array([[0], [-1], [1]]) * self.quantile * deviation))
        mean, low, high = np.stack(columns, axis=-1)
        return Prediction(mean, low, high, np.full(len(inputs), self._validation))

    def _features(self, inputs: Floats) -> Floats:
        if self._rough:
            return unit_vectors(inputs, self.directions)
        located = self.coordinates(inputs, self._metric)
        if self._settings.data == "location":
            return located
        known, cheap = self._cheap, inputs[:, self.dimension :]
        centre, unit = known.mean(axis=0), np.where(known.std(axis=0) > 0, known.std(axis=0), 1)
        cheap = np.where(np.isfinite(cheap), cheap, np.where(cheap < 0, known.min(axis=0), known.max(axis=0)))
        cheap = (np.clip(cheap, centre - FURTHEST * unit, centre + FURTHEST * unit) - centre) / unit
        # Each cheap value weighs as much as the whole location.
        return cheap if self._settings.data == "cheap" else np.hstack([located / self._spread, cheap])


def _mean_standard_error(kriging: Kriging | RoughKriging) -> float:
    """Equation 4.11. An objective that is constant has neither errors nor deviations."""
    errors, deviations = kriging.leave_one_out()
    return float(np.divide(np.abs(errors), deviations, out=np.zeros_like(errors), where=deviations > 0).mean())
