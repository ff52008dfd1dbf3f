"""CMA-ES's search distribution with a full covariance, by pycma."""

import math
from typing import Any

import numpy as np

from playbench.optim.arrays import Floats, Indices
from playbench.optim.bases.pycma import import_cma

MAX_CONDITION = 1e14
# Sigma can shrink without end while the lower bound on integers' steps makes up for it.
SMALLEST_SIGMA = 1e-100


class FullGaussian:
    """pycma samples and adapts, unbounded and fed only ranks.

    Attributes:
        parents: How many of the best samples make the next mean.
    """

    def __init__(self, mean: Floats, step: float, population: int, rng: np.random.Generator) -> None:
        cma = import_cma()
        options = {
            "popsize": population,
            # With any other seed pycma seeds NumPy's global generator.
            "seed": math.nan,
            "randn": _Normal(rng),
            # The default from 300 dimensions on draws from that generator.
            "AdaptSigma": cma.sigma_adaptation.CMAAdaptSigmaCSA,
            # Rescale single coordinates only: the second remedy would change the space that `ask_geno` samples.
            "conditioncov_alleviate": [1e8, False],
            "CMA_mirrors": 0,
            "verbose": -10,
        }
        self._es: Any = cma.CMAEvolutionStrategy(mean, step, options)
        # `tell` warns unless it finds the clock that `ask` starts.
        self._es.timer = cma.utilities.utils.ElapsedWCTime()
        # Decompose the covariance as seldom as pycma's own `purecma` does.
        self._es.sm.lazy_update_gap *= 5
        self.parents: int = self._es.sp.weights.mu

    @property
    def mean(self) -> Floats:
        """The mean itself, which may be changed in place."""
        return np.asarray(self._es.mean)

    @property
    def steps(self) -> Floats:
        """The standard deviation along each axis."""
        return np.asarray(self._es.stds)

    @property
    def degenerate(self) -> bool:
        """Whether doubles can no longer hold the distribution."""
        es = self._es
        return bool((es.D.max() / es.D.min()) ** 2 > MAX_CONDITION or es.sigma < SMALLEST_SIGMA)

    def sample(self) -> Floats:
        """A generation, one point a row."""
        # `ask` would add only work for each point: copies, bounds and an archive.
        return np.asarray(self._es.ask_geno())

    def learn(self, samples: Floats, ranking: Indices) -> None:
        """Adapt to the rows of `samples`, best first."""
        self._es.tell(samples, np.argsort(ranking).tolist(), check_points=False)

    def whiten(self, offsets: Floats) -> Floats:
        """Rows of offsets from the mean, mapped so that those of samples are standard normal."""
        es = self._es
        axes = es.sm.B
        whitened: Floats = (offsets / (es.sigma * es.sigma_vec.scaling)) @ axes / es.sm.D @ axes.T
        return whitened

    def transform(self, matrix: Floats) -> None:
        """Map the samples' offsets from the mean by `matrix`."""
        es = self._es
        scaling = np.broadcast_to(es.sigma_vec.scaling, len(matrix))
        matrix = matrix * scaling / scaling[:, None]
        covariance = matrix @ es.sm.C @ matrix.T
        es.sm.C = (covariance + covariance.T) / 2
        es.sm._decompose_C()
        es._updateBDfromSM(es.sm)

    def widen(self, factor: float) -> None:
        """Multiply all steps alike."""
        self._es.sigma *= factor

    def scale(self, factors: Floats) -> None:
        """Multiply each axis's step."""
        self._es.sigma_vec *= factors


class _Normal:
    """Our generator as pycma's `randn`. Unlike a closure, it can be pickled."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def __call__(self, *shape: int) -> Floats:
        return self._rng.standard_normal(shape)
