"""What keeps CMA-ES moving on the plateaus that integer variables make.

The lower bound on the spread and the centring follow Marty et al., "LB+IC-CMA-ES" (PPSN 2024). Keeping the mean
within reach of the cube has the aim of Hamano et al., "CMA-ES with margin" (GECCO 2022).
"""

from statistics import NormalDist

import numpy as np

from playbench.optim.arrays import Floats
from playbench.optim.box import cell_centres

# How many integers of a sample still change, on average, once a run has converged.
CHANGES = 0.3
# On an axis whose step is below NARROW cells, a generation takes the mean this share of the way to its cell's centre.
PULL = 0.3
NARROW = 0.3


class Lattice:
    """The integer axes of the unit cube. Each is cut into equal cells, one for each of its values.

    The methods take and give coordinates on these `axes` only. The outermost cells reach to infinity.
    """

    def __init__(self, levels: Floats) -> None:
        self.axes = np.flatnonzero(levels)
        self._levels = levels[self.axes]
        # In steps: a sample falls further than this from the mean with the chance CHANGES / dimension.
        self._reach = -NormalDist().inv_cdf(CHANGES / len(levels) / 2)
        self.smallest_steps = 0.5 / self._levels / self._reach

    def centres(self, points: Floats) -> Floats:
        """The middle of each coordinate's cell."""
        return cell_centres(points, self._levels)

    def centred(self, parents: Floats, mean: Floats, steps: Floats) -> Floats:
        """The selected samples as CMA-ES should learn from them, so that a lucky change of value counts in full."""
        centres, home = self.centres(parents), self.centres(mean)
        moves, left = centres - parents, centres != home
        # Those that left the mean's cell go to their centres. The others offset that bias, as far as their centre.
        bias = (moves * left).sum(axis=0)
        opposed = moves * (~left & (moves * bias < 0))
        room = opposed.sum(axis=0)
        share = np.minimum(1, np.divide(-bias, room, out=np.zeros_like(bias), where=room != 0))
        # Our addition. Nothing else stops the mean drifting to its cell's edge, where half of all samples change.
        pull = PULL * (home - mean) * (steps * self._levels < NARROW)
        centred: Floats = parents + np.where(left, moves, opposed * share + pull)
        return centred

    def within_reach(self, mean: Floats, steps: Floats) -> Floats:
        """`mean`, kept so near the cube that samples still leave the outermost cells."""
        lowest = 1 / self._levels - self._reach * steps
        return np.clip(mean, lowest, 1 - lowest)
