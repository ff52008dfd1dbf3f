"""Uniform random search, the baseline that any other algorithm must beat."""

import numpy as np

from playbench.optim.arrays import Floats, Indices
from playbench.optim.bases.base import Base

DEFAULT_POPULATION = 32


class RandomSearch(Base):
    """The population is only the size of a batch: the points do not depend on it."""

    def __init__(self, levels: Floats, population: int | None, rng: np.random.Generator) -> None:
        self._shape = (population or DEFAULT_POPULATION, len(levels))
        self._rng = rng

    def propose(self) -> Floats:
        return self._rng.random(self._shape)

    def update(self, ranking: Indices, values: Floats) -> None:
        """Random search learns nothing."""
