"""What the bases for several objectives share: parents that compete with their offspring, integers and restarts."""

from abc import abstractmethod

import numpy as np

from playbench.errors import whole_number
from playbench.optim.arrays import Floats, Indices, Mask
from playbench.optim.bases.base import MAX_POPULATION, Base
from playbench.optim.box import cell_centres

# How often an offspring that repeats a point is moved again. A small lattice may have no new point left.
RETRIES = 4
NUDGE = 0.05
# A run restarts when the parents' values have stood still for this many evaluations a parent or variable.
PATIENCE = 50


class Elitist(Base):
    """A (mu + lambda) scheme. `start` gives the first rows of the first pool, and the rest are uniform."""

    default_population: int
    # Parents for each offspring. One offspring a generation would leave the cores idle and pay for a ranking each.
    parents_per_offspring: int

    def __init__(
        self, levels: Floats, population: int | None, rng: np.random.Generator, start: Floats | None = None
    ) -> None:
        size = self.default_population if population is None else population
        self._population = whole_number("population", size, 2, MAX_POPULATION)
        self._offspring = max(1, self._population // self.parents_per_offspring)
        self._levels, self._integers = levels, np.flatnonzero(levels)
        self._dimension = len(levels)
        self._rng = rng
        self._start = np.zeros((0, len(levels))) if start is None else start
        self._pool = self._start
        self._carried = self._survivors = np.zeros(0, np.intp)
        self._standing, self._idle = b"", 0

    @abstractmethod
    def _breed(self, parents: Floats) -> Floats:
        """Offspring in the unit cube, from `parents` in order of merit."""

    @property
    def carried(self) -> Indices:
        return self._carried

    def selected(self, rows: int) -> int:
        return min(rows, self._population)

    def propose(self) -> Floats:
        self._carried = self._survivors
        if len(self._carried):
            parents = self._pool[self._carried]
            self._pool = np.concatenate([parents, self._distinct(self._breed(parents), parents)])
        else:
            # All are drawn, so that what follows does not depend on `start`.
            uniform = self._rng.random((self._population, self._dimension))[len(self._start) :]
            self._pool, self._start = np.concatenate([self._start, self._snapped(uniform)]), self._start[:0]
        return self._pool.copy()

    def update(self, ranking: Indices, values: Floats) -> None:
        self._survivors = ranking[: self._population]
        standing = np.sort(values[self._survivors], axis=0).tobytes()
        self._idle = self._idle + self._offspring if standing == self._standing else 0
        self._standing = standing
        if self._idle > PATIENCE * (self._population + self._dimension):
            self._survivors, self._idle = ranking[:0], 0

    def _snapped(self, points: Floats) -> Floats:
        """`points`, with each integer moved to the middle of its cell, so that equal points are equal rows."""
        if len(self._integers):
            points[:, self._integers] = cell_centres(points[:, self._integers], self._levels[self._integers])
        return points

    def _moved(self, points: Floats, chosen: Mask, steps: Floats) -> Floats:
        """`points` plus the `chosen` steps. An integer moves by at least one value, and turns back at a bound."""
        if len(self._integers):
            whole = self._levels > 0
            cell = whole / np.maximum(self._levels, 1)
            steps = np.copysign(np.maximum(np.abs(steps), cell), steps)
            steps = np.where(whole & (np.abs(points + steps - 0.5) > 0.5), -steps, steps)
        return np.clip(points + chosen * steps, 0, 1)

    def _distinct(self, offspring: Floats, parents: Floats) -> Floats:
        """`offspring`, moved where they repeat a parent or each other, which would waste an evaluation."""
        offspring = self._snapped(offspring)
        seen = {row.tobytes() for row in parents}
        for row in offspring:
            for _ in range(RETRIES):
                if row.tobytes() not in seen:
                    break
                chosen = np.arange(self._dimension) == self._rng.integers(self._dimension)
                row[:] = self._snapped(self._moved(row[None], chosen, self._rng.normal(0, NUDGE, (1, 1))))
            seen.add(row.tobytes())
        return offspring
