"""What a base algorithm does. It proposes and learns; a strategy above it decides what is really evaluated."""

from abc import ABC, abstractmethod

import numpy as np

from playbench.optim.arrays import Floats, Indices
from playbench.optim.pareto import pareto_order

MAX_POPULATION = 100_000


class Base(ABC):
    """A search of the unit cube, one generation at a time. It never sees the budget, so more only lengthens a run.

    It is made from `Box.levels`, a population and a generator. Values have shape (rows,) for one objective and
    (rows, objectives) for several.
    """

    @abstractmethod
    def propose(self) -> Floats:
        """The next generation's pool, one point a row: any parents, then at least one new point."""

    @property
    def carried(self) -> Indices:
        """Where the parents were: the pool last proposed begins with these rows of the pool before it."""
        return np.zeros(0, np.intp)

    def selected(self, rows: int) -> int:
        """How many of the best of a pool of `rows` shape the next generation."""
        return rows // 2

    def order(self, values: Floats) -> Indices:
        """The rows of the pool from best to worst, given their values. NaN comes last, after infinity."""
        if values.ndim == 1:
            return np.argsort(values, kind="stable")
        return pareto_order(values, self.selected(len(values)))

    @abstractmethod
    def update(self, ranking: Indices, values: Floats) -> None:
        """Learn from the pool's rows, best first. Their `values` serve only to notice plateaus and stalls."""
