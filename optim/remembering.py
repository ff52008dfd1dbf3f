"""A strategy that does not pay twice for a point."""

import math
from typing import TYPE_CHECKING

import numpy as np

from playbench.optim.arrays import Floats
from playbench.optim.box import Box

if TYPE_CHECKING:
    from playbench.optim.algorithms import Strategy

_MEMORY = 2000  # points
_MAX_FREE_BATCHES = 20  # in a row; then known points are paid for, or a search of a small lattice would never end


class Remembering:
    """Answers a strategy from memory. A model that has converged on integers asks for one point again and again."""

    def __init__(self, strategy: "Strategy", box: Box) -> None:
        self._strategy, self._box = strategy, box
        self._known: dict[bytes, Floats] = {}
        self._size = math.prod(box.levels.tolist()) if box.levels.all() else math.inf

    def ask(self, remaining: int) -> Floats:
        patience = _MAX_FREE_BATCHES if len(self._known) < self._size else 0
        for free in range(patience + 1):
            points = self._strategy.ask(remaining)
            self._wanted = [point.tobytes() for point in self._box.place(points)]
            rows = {key: row for row, key in enumerate(self._wanted) if key not in self._known}
            if rows or free == patience:
                break
            self._answer()
        self._asked = rows or {key: row for row, key in enumerate(self._wanted)}
        return points[list(self._asked.values())]

    def tell(self, values: Floats) -> None:
        self._known.update(zip(self._asked, values, strict=True))
        self._answer()
        while len(self._known) > _MEMORY:
            del self._known[next(iter(self._known))]

    def _answer(self) -> None:
        self._strategy.tell(np.array([self._known[key] for key in self._wanted]))
