"""CMA-ES by pycma, restarted with a doubled population (IPOP: Auger and Hansen, 2005)."""

import math
from typing import Any

import numpy as np

from playbench.errors import whole_number
from playbench.optim.arrays import Floats, Indices
from playbench.optim.base import MAX_POPULATION, Base
from playbench.optim.blas import one_blas_thread
from playbench.optim.lattice import Lattice
from playbench.optim.pycma import import_cma
from playbench.optim.stall import Stall

# Lengths are shares of a variable's range.
FIRST_STEP = 0.25
LARGEST_STEP = 1 / 3  # pycma's own limit, when it is given the bounds
SMALLEST_STEP = 1e-12
MARGIN = 0.05

WIDENING = 1.5
MAX_CONDITION = 1e14
MAX_DOUBLED_POPULATION = 512
MAX_FULL_COVARIANCE = 500


class CMA(Base):
    """pycma samples and adapts, unbounded and fed only ranks. Bounds, stopping and chance are ours."""

    def __init__(self, levels: Floats, population: int | None, rng: np.random.Generator) -> None:
        self._dimension = len(levels)
        self._lattice = Lattice(levels) if levels.any() else None
        # pycma does not support one dimension, so there it gets a second that changes nothing.
        self._padded = max(self._dimension, 2)
        self._diagonal = self._dimension > MAX_FULL_COVARIANCE
        self._rng = rng
        self._population = (
            4 + int(3 * math.log(self._padded))
            if population is None
            else whole_number("population", population, 4, MAX_POPULATION)
        )
        self._start(np.full(self._padded, 0.5))

    def propose(self) -> Floats:
        with one_blas_thread():
            # `ask` would add only work for each point: copies, bounds and an archive.
            self._samples: Floats = self._es.ask_geno()
        pool = _fold(self._samples[:, : self._dimension])
        if self._lattice:
            pool[:, self._lattice.axes] = self._lattice.centres(self._samples[:, self._lattice.axes])
        return pool

    def update(self, ranking: Indices, values: Floats) -> None:
        es = self._es
        if self._lattice:
            axes = self._lattice.axes
            parents = np.ix_(ranking[: es.sp.weights.mu], axes)
            self._samples[parents] = self._lattice.centred(self._samples[parents], es.mean[axes], es.stds[axes])
        with one_blas_thread():
            es.tell(self._samples, np.argsort(ranking).tolist(), check_points=False)
        ranked, steps = values[ranking], es.stds
        collapsed = steps[: self._dimension].max() < SMALLEST_STEP or (es.D.max() / es.D.min()) ** 2 > MAX_CONDITION
        if self._stall.observe(ranked) or collapsed:
            self._population = max(self._population, min(2 * self._population, MAX_DOUBLED_POPULATION))
            self._start(self._rng.uniform(0.1, 0.9, self._padded))
            return
        if ranked[0] == ranked[-1] or math.isnan(ranked[0]):
            # A flat generation shows no direction, so look further afield for the edge of the plateau.
            es.sigma *= min(WIDENING, LARGEST_STEP / steps.min())
        # What the option `maxstd` does, without its loop over the variables.
        es.sigma_vec *= np.minimum(1, LARGEST_STEP / es.stds)
        if self._lattice:
            self._keep_moving(self._lattice)

    def _keep_moving(self, lattice: Lattice) -> None:
        es, axes = self._es, lattice.axes
        factors = np.ones(self._padded)
        factors[axes] = np.maximum(1, lattice.smallest_steps / es.stds[axes])
        # Sigma goes into the factors too, or it would shrink and they would grow without end.
        es.sigma_vec *= factors * (es.sigma / FIRST_STEP)
        es.sigma = FIRST_STEP
        es.mean[axes] = lattice.within_reach(es.mean[axes], es.stds[axes])

    def _start(self, mean: Floats) -> None:
        cma = import_cma()
        options = {
            "popsize": self._population,
            # With any other seed pycma seeds NumPy's global generator.
            "seed": math.nan,
            "randn": _Normal(self._rng),
            # The default from 300 dimensions on draws from that generator.
            "AdaptSigma": cma.sigma_adaptation.CMAAdaptSigmaCSA,
            # Rescale single coordinates only: the second remedy would change the space that `ask_geno` samples.
            "conditioncov_alleviate": [1e8, False],
            "CMA_diagonal": self._diagonal,
            "CMA_mirrors": 0,
            "verbose": -10,
        }
        self._es: Any = cma.CMAEvolutionStrategy(mean, FIRST_STEP, options)
        # `tell` warns unless it finds the clock that `ask` starts.
        self._es.timer = cma.utilities.utils.ElapsedWCTime()
        # Decompose the covariance as seldom as pycma's own `purecma` does.
        if not self._diagonal:
            self._es.sm.lazy_update_gap *= 5
        self._stall = Stall(self._padded, self._population)


class _Normal:
    """Our generator as pycma's `randn`. Unlike a closure, it can be pickled."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def __call__(self, *shape: int) -> Floats:
        return self._rng.standard_normal(shape)


def _fold(samples: Floats) -> Floats:
    """Mirror all of space into the unit cube: the map of pycma's `BoundTransform`, for a whole pool at once.

    It is the identity away from the faces and a parabola near them, so an optimum on a face becomes a smooth minimum.
    """
    half = 0.5 + MARGIN
    # A triangle wave, measured from the centre of the cube.
    offset = half - np.abs((samples + MARGIN) % (4 * half) - 2 * half)
    bend = np.maximum(np.abs(offset) - (0.5 - MARGIN), 0)
    folded: Floats = 0.5 + offset - np.copysign(bend**2 / (4 * MARGIN), offset)
    return folded
