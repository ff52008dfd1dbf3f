"""The exact strategy: every point that the base proposes is really evaluated, once."""

import numpy as np

from playbench.optim.arrays import Floats
from playbench.optim.bases.base import Base
from playbench.optim.surrogates.log import Recorder


class Exact:
    """Hands out the new points of a generation, and ranks its pool by true values."""

    def __init__(self, base: Base, recorder: Recorder | None = None) -> None:
        self._base, self._recorder = base, recorder
        self._values = np.zeros(0)  # of the last pool

    def ask(self, remaining: int) -> Floats:
        self._pool = self._base.propose()
        return self._pool[len(self._base.carried) :]

    def tell(self, values: Floats) -> None:
        carried, rows = self._base.carried, len(self._pool)
        self._values = np.concatenate([self._values[carried], values]) if len(carried) else values
        ranking = self._base.order(self._values)
        if self._recorder:
            self._recorder.ranked(self._pool, self._values.reshape(rows, -1), np.ones(rows, bool), ranking, self._base)
        self._base.update(ranking, self._values)
