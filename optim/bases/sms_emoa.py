"""SMS-EMOA, as in section 2.1.3.2 of Volz's thesis: selection by hypervolume, with the usual genetic operators."""

import numpy as np

from playbench.optim.arrays import Floats
from playbench.optim.bases.elitist import Elitist

# Distribution indices: the larger, the nearer an offspring stays to its parent.
CROSSOVER_INDEX = 15
MUTATION_INDEX = 20


class SMSEMOA(Elitist):
    """Binary tournaments, simulated binary crossover and polynomial mutation."""

    default_population = 40
    parents_per_offspring = 4

    def _breed(self, parents: Floats) -> Floats:
        first, second = parents[self._rng.integers(len(parents), size=(2, 2, self._offspring)).min(axis=0)]
        crossed, spread, side, mutated, size = self._rng.random((5, *first.shape))
        beta = np.where(spread < 0.5, 2 * spread, 0.5 / (1 - spread)) ** (1 / (CROSSOVER_INDEX + 1))
        blend = (first + second + np.copysign(beta, side - 0.5) * (first - second)) / 2
        children = self._snapped(np.where(crossed < 0.5, np.clip(blend, 0, 1), first))
        steps = np.copysign(1 - (1 - np.abs(2 * size - 1)) ** (1 / (MUTATION_INDEX + 1)), size - 0.5)
        return self._moved(children, mutated < min(0.5, 1 / self._dimension), steps)
