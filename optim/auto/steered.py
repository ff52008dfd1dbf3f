"""CMA-ES for a strategy with a model, which gives it points and curvatures, and decides when it restarts."""

import math

import numpy as np

from playbench.optim.arrays import Floats, Indices
from playbench.optim.bases.cmaes import CMA
from playbench.optim.bases.full_gaussian import FullGaussian

# The exponent of the curvatures by which one call of `bend` divides the variances, and the most that they may differ.
BENDING = 0.25
MAX_CURVATURE_RATIO = 100


class SteeredCMA(CMA):
    """Samples outside the cube are clipped. Mirroring would bend every valley that comes near a face.

    Attributes:
        runs: How many runs have begun.
    """

    _first_step = 0.2
    _growth = 1.5
    runs = 0

    def frame(self) -> Floats:
        """The matrix that whitens a column of offsets from `centre`."""
        return self._gaussian.whiten(np.eye(self._dimension, self._padded))[:, : self._dimension].T

    def snap(self, point: Floats) -> Floats:
        """`point`, with each integer at the middle of its cell, as in a pool."""
        point = point.copy()
        if lattice := self._lattice:
            point[lattice.axes] = lattice.centres(point[lattice.axes])
        return point

    def inject(self, row: int, point: Floats) -> None:
        """Have `update` learn from `point` in place of a row of the pool."""
        n, mean = self._dimension, self._gaussian.mean
        step = np.zeros((1, self._padded))
        step[0, :n] = point - mean[:n]
        length = float(np.linalg.norm(self._gaussian.whiten(step)))
        # A step much longer than a sample's would wreck the covariance.
        longest = math.sqrt(n) + 2 * n / (n + 2)
        self._samples[row] = mean + step[0] * longest / max(length, longest)

    def update(self, ranking: Indices, values: Floats) -> None:
        # Parents count as clipped, which keeps the mean in the cube. The lattice sees to the integers.
        for row in ranking[: self._gaussian.parents]:
            sample = self._samples[row, : self._dimension]
            clipped = self._confine(sample)
            if self._lattice:
                clipped[self._lattice.axes] = sample[self._lattice.axes]
            if (clipped != sample).any():
                self.inject(row, clipped)
        super().update(ranking, values)

    def bend(self, hessian: Floats, frame: Floats) -> None:
        """Move the covariance towards the inverse of `hessian`, given in `frame`, and keep its volume.

        Ranks alone take many generations to learn what a good model already shows.
        """
        curvatures, axes = np.linalg.eigh(hessian)
        curvatures = np.abs(curvatures)
        if self._dimension == 1 or not curvatures.any() or not isinstance(self._gaussian, FullGaussian):
            return
        logs = np.log(np.maximum(curvatures / curvatures.max(), 1 / MAX_CURVATURE_RATIO))
        stretch = axes * np.exp(BENDING * (logs.mean() - logs) / 2) @ axes.T
        self._gaussian.transform(np.linalg.solve(frame, stretch @ frame))
        if self._gaussian.degenerate:
            self.restart()
        elif self._lattice:
            self._keep_moving(self._lattice)

    def _confine(self, samples: Floats) -> Floats:
        return np.clip(samples, 0, 1)

    def _mirroring(self) -> Floats:
        return np.ones(self._dimension)

    def _stalled(self, ranked: Floats) -> bool:
        return False  # predictions cannot tell

    def _start(self, mean: Floats) -> None:
        super()._start(mean)
        self.runs += 1
