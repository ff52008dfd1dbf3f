"""CMA-ES, restarted with a doubled population (IPOP: Auger and Hansen, 2005)."""

import math

import numpy as np

from playbench.errors import whole_number
from playbench.optim.arrays import Floats, Indices
from playbench.optim.bases.base import MAX_POPULATION, Base
from playbench.optim.bases.diagonal_gaussian import DiagonalGaussian
from playbench.optim.bases.full_gaussian import FullGaussian
from playbench.optim.bases.lattice import Lattice
from playbench.optim.bases.stall import Stall
from playbench.optim.blas import one_blas_thread

# Lengths are shares of a variable's range.
FIRST_STEP = 0.25
LARGEST_STEP = 1 / 3  # pycma's own limit, when it is given the bounds
SMALLEST_STEP = 1e-12
MARGIN = 0.05

WIDENING = 1.5
MAX_DOUBLED_POPULATION = 512
# Variables. Beyond this a full covariance costs much time and is learnt too slowly to repay it.
MAX_FULL_COVARIANCE = 500
MAX_FULL_COVARIANCE_WITH_INTEGERS = 100


class CMA(Base):
    """Bounds, integers and restarts, around an unbounded Gaussian that learns from ranks."""

    _first_step = FIRST_STEP
    _growth = 2.0

    def __init__(self, levels: Floats, population: int | None, rng: np.random.Generator) -> None:
        self._dimension = len(levels)
        self._lattice = Lattice(levels) if levels.any() else None
        # pycma does not support one dimension, so there it gets a second that changes nothing.
        self._padded = max(self._dimension, 2)
        most = MAX_FULL_COVARIANCE_WITH_INTEGERS if self._lattice else MAX_FULL_COVARIANCE
        self._kind = DiagonalGaussian if self._dimension > most else FullGaussian
        self._rng = rng
        self._population = (
            default_population(self._padded, int(np.count_nonzero(levels)))
            if population is None
            else whole_number("population", population, 4, MAX_POPULATION)
        )
        self._start(np.full(self._padded, 0.5))

    def propose(self) -> Floats:
        with one_blas_thread():
            self._samples = self._gaussian.sample()
        pool = self._confine(self._samples[:, : self._dimension])
        if lattice := self._lattice:
            pool[:, lattice.axes] = lattice.centres(self._samples[:, lattice.axes])
        return pool

    def update(self, ranking: Indices, values: Floats) -> None:
        gaussian, lattice = self._gaussian, self._lattice
        if lattice:
            axes = lattice.axes
            parents = np.ix_(ranking[: gaussian.parents], axes)
            self._samples[parents] = lattice.centred(self._samples[parents], gaussian.mean[axes], gaussian.steps[axes])
        with one_blas_thread():
            gaussian.learn(self._samples, ranking)
        ranked, steps = values[ranking], gaussian.steps
        # Integers keep their spread, so with any of them it is the values that end a run.
        collapsed = not lattice and steps[: self._dimension].max() < SMALLEST_STEP
        if self._stalled(ranked) or collapsed or gaussian.degenerate:
            self.restart()
            return
        if ranked[0] == ranked[-1] or math.isnan(ranked[0]):
            # A flat generation shows no direction, so look further afield for the edge of the plateau.
            gaussian.widen(min(WIDENING, LARGEST_STEP / steps.min()))
            steps = gaussian.steps
        # What pycma's option `maxstd` does, without its loop over the variables.
        gaussian.scale(np.minimum(1, LARGEST_STEP / steps))
        if lattice:
            self._keep_moving(lattice)

    def restart(self) -> None:
        """Begin again at a random point, with a larger population."""
        self._population = max(self._population, min(int(self._growth * self._population), MAX_DOUBLED_POPULATION))
        self._start(self._rng.uniform(0.1, 0.9, self._padded))

    @property
    def centre(self) -> Floats:
        """The distribution's mean, as a point of the unit cube."""
        mean = self._gaussian.mean[: self._dimension]
        centre = self._confine(mean)
        if lattice := self._lattice:
            centre[lattice.axes] = np.clip(mean[lattice.axes], 0, 1)
        return centre

    def whiten(self, points: Floats) -> Floats:
        """Rows of the unit cube in coordinates where the next samples are standard normal, but for the bounds."""
        offsets = np.zeros((len(points), self._padded))
        offsets[:, : self._dimension] = (points - self.centre) * self._mirroring()
        with one_blas_thread():
            return self._gaussian.whiten(offsets)[:, : self._dimension]

    def _confine(self, samples: Floats) -> Floats:
        return _fold(samples)

    def _stalled(self, ranked: Floats) -> bool:
        return self._stall.observe(ranked)

    def _mirroring(self) -> Floats:
        """-1 for each axis on which the mean lies in a mirror image of the cube, and 1 for the others."""
        mirrored = (self._gaussian.mean[: self._dimension] + MARGIN) % (2 + 4 * MARGIN) > 1 + 2 * MARGIN
        if self._lattice:
            mirrored[self._lattice.axes] = False
        return np.where(mirrored, -1.0, 1.0)

    def _keep_moving(self, lattice: Lattice) -> None:
        gaussian, axes = self._gaussian, lattice.axes
        factors = np.ones(self._padded)
        factors[axes] = np.maximum(1, lattice.smallest_steps / gaussian.steps[axes])
        gaussian.scale(factors)
        gaussian.mean[axes] = lattice.within_reach(gaussian.mean[axes], gaussian.steps[axes])

    def _start(self, mean: Floats) -> None:
        self._gaussian: FullGaussian | DiagonalGaussian = self._kind(
            mean, self._first_step, self._population, self._rng
        )
        self._stall = Stall(self._padded, self._population)


def default_population(dimension: int, integers: int = 0) -> int:
    """pycma's defaults. Integers need more points, or values drift faster than selection can fix them."""
    return 6 + int(3 * math.log(dimension * integers)) if integers else 4 + int(3 * math.log(dimension))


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
