"""A model of the objectives: it samples the archive, predicts with intervals, and validates itself (section 4.2.2)."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from playbench.optim.arrays import Floats, Indices
from playbench.optim.box import Box, cell_centres
from playbench.optim.directions import on_spheres
from playbench.optim.surrogates.archive import Archive, fittest, nearest
from playbench.optim.surrogates.calls import call_each
from playbench.optim.surrogates.prediction import Prediction
from playbench.optim.surrogates.settings import ALPHA, Assisted

SMALLEST_SAMPLE, LARGEST_SAMPLE = 30, 300  # by default
SAMPLE_OF_DIRECTIONS = 140

Metric = Callable[[Floats], Floats]


class Model(ABC):
    """It works on *inputs*: points of the unit cube, each followed by its values of any cheap function.

    Attributes:
        cells: For each axis, the width of one integer value, or 0.
        directions: The size of the groups of which it sees only the direction, or 0.
        size: Of a sample.
        quantile: How many standard deviations an interval reaches (equation 4.4).
        local: Whether each point has a sample of its own.
    """

    def __init__(self, settings: Assisted, box: Box, objectives: int, rng: np.random.Generator) -> None:
        self._settings = surrogate = settings.surrogate
        self._box, self._rng = box, rng
        self.objectives, self.dimension = objectives, box.dimension
        self.cells = (box.levels > 0) / np.maximum(box.levels, 1)
        self.directions = box.directions if surrogate.directional else 0
        usual = min(max(11 * box.dimension - 1, SMALLEST_SAMPLE), LARGEST_SAMPLE)
        self.size = surrogate.size or (SAMPLE_OF_DIRECTIONS if self.directions else usual)
        self.quantile = NormalDist().inv_cdf(1 - (settings.alpha or ALPHA) / 2)
        self.local = surrogate.sampling == "close"
        self.archive = Archive(self.size)

    def inputs(self, points: Floats) -> Floats:
        """Integers go to the middle of their cells, since all of a cell is one point to the objective."""
        levels, inputs = self._box.levels, points.copy()
        inputs[:, levels > 0] = cell_centres(points[:, levels > 0], levels[levels > 0])
        if (cheap := self._settings.cheap) is None:
            return inputs
        width = self.archive.points.shape[1] - len(levels) if len(self.archive) else None
        return np.hstack([inputs, call_each("the cheap function", cheap, self._box.place(inputs), width)])

    def location(self, inputs: Floats) -> Floats:
        return inputs[:, : self.dimension]

    def coordinates(self, inputs: Floats, metric: Metric | None) -> Floats:
        """Those in which distances are measured."""
        if self.directions:
            return on_spheres(self.location(inputs), self.directions)
        return metric(self.location(inputs)) if metric else self.location(inputs)

    def learn(self, inputs: Floats, values: Floats, predicted: Prediction) -> None:
        """Take evaluations, and what was `predicted` for them."""
        self.archive.add(inputs, values)

    @abstractmethod
    def fit(self, sample: Floats, values: Floats, metric: Metric | None) -> None:
        """Model `values`, with a column for each objective, at the inputs `sample`."""

    @abstractmethod
    def predict(self, inputs: Floats) -> Prediction:
        """By the last fit."""

    def sample(self, around: Floats, metric: Metric | None, values: Floats) -> Indices:
        """The rows of the archive to learn from, for predicting the inputs `around`. `values` say which are fit."""
        rows, sampling = np.arange(len(self.archive)), self._settings.sampling
        if sampling == "all" or len(rows) <= self.size:
            return rows
        if sampling == "fit":
            return fittest(values, self.size)
        if sampling == "recent":
            return rows[-self.size :]
        if sampling == "random":
            return self._rng.choice(rows, self.size, replace=False)
        return nearest(self.coordinates(self.archive.points, metric), self.coordinates(around, metric), self.size)

    def focus(self, around: Floats, metric: Metric | None = None) -> None:
        """Fit to the sample for the inputs `around`."""
        archive = self.archive
        if len(archive):
            rows = self.sample(around, metric, archive.values)
            self.fit(archive.points[rows], archive.values[rows], metric)
