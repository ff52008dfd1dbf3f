"""CMA-ES that is told that only directions matter: a control for what that knowledge alone is worth."""

import numpy as np

from playbench.optim.arrays import Floats, Indices
from playbench.optim.bases.cmaes import CMA
from playbench.optim.directions import on_spheres


class SphericalCMA(CMA):
    """Its mean stays on the spheres, so that steps are angles, and it needs no bounds."""

    def __init__(self, levels: Floats, population: int | None, rng: np.random.Generator, directions: int) -> None:
        self._directions = directions
        super().__init__(levels, population, rng)

    def update(self, ranking: Indices, values: Floats) -> None:
        super().update(ranking, values)
        self._gaussian.mean[:] = self._confine(self._gaussian.mean)

    def _confine(self, samples: Floats) -> Floats:
        return on_spheres(np.atleast_2d(samples), self._directions).reshape(samples.shape)
