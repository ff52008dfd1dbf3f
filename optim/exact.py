"""The exact strategy: every point that the base proposes is really evaluated, once."""

import numpy as np

from playbench.optim.arrays import Floats
from playbench.optim.base import Base


class Exact:
    """Hands out the new points of a generation, and ranks its pool by true values."""

    def __init__(self, base: Base) -> None:
        self._base = base
        self._values = np.zeros(0)  # of the last pool

    def ask(self, remaining: int) -> Floats:
        """The points of the unit cube to evaluate next. The caller drops any beyond the `remaining` budget."""
        return self._base.propose()[len(self._base.carried) :]

    def tell(self, values: Floats) -> None:
        """Take the values of all the points last asked for."""
        carried = self._base.carried
        self._values = np.concatenate([self._values[carried], values]) if len(carried) else values
        self._base.update(self._base.order(self._values), self._values)
