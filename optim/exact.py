"""The exact strategy: every point that the base proposes is really evaluated."""

from playbench.optim.arrays import Floats
from playbench.optim.base import Base


class Exact:
    """Hands out a whole generation, and ranks it by its true values."""

    def __init__(self, base: Base) -> None:
        self._base = base

    def ask(self) -> Floats:
        """The points of the unit cube to evaluate next."""
        return self._base.propose()

    def tell(self, values: Floats) -> None:
        """Take the values of all the points last asked for."""
        self._base.update(self._base.order(values), values)
