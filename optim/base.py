"""What a base algorithm does. It proposes and learns; a strategy above it decides what is really evaluated."""

from abc import ABC, abstractmethod

import numpy as np

from playbench.optim.arrays import Floats, Indices

MAX_POPULATION = 100_000


class Base(ABC):
    """A search of the unit cube, one generation at a time. It never sees the budget, so more only lengthens a run.

    It is made from `Box.levels`, a population and a generator.
    """

    @abstractmethod
    def propose(self) -> Floats:
        """The next generation's pool, one point a row."""

    def order(self, values: Floats) -> Indices:
        """The rows of the pool from best to worst, given their values. NaN comes last, after infinity."""
        return np.argsort(values, kind="stable")

    @abstractmethod
    def update(self, ranking: Indices, values: Floats) -> None:
        """Learn from the pool's rows, best first. Their `values` serve only to notice plateaus and stalls."""
