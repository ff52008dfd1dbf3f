"""A genetic algorithm for rugged functions of directions: it keeps several hills, and steps of every length."""

import math

import numpy as np

from playbench.optim.arrays import Floats, Indices, Mask
from playbench.optim.bases.elitist import Elitist
from playbench.optim.directions import on_spheres

# Most parents come from this many of the best, and the better ones more often.
LEADERS = 16
# A step's length, in radii of a sphere, is log-uniform between these.
SHORTEST, LONGEST = 0.15, 1.0
# The chances that an offspring:
BLENDED = 0.2  # starts from the mean of three parents
ALIGNED = 0.5  # steps along differences between parents
ONE_GROUP = 0.7  # changes only one group
FRESH = 0.1  # draws anew what it changes
CROSSED = 0.15  # instead takes one group from another parent


class Genetic(Elitist):
    """Steps do not adapt, since on a plateau or among steps, success tells little of the right length.

    Args:
        directions: The size of a group. With 0, all variables are one group, whose length counts too.
        brood: Offspring in a generation.
    """

    default_population = 30
    parents_per_offspring = 8

    def __init__(
        self,
        levels: Floats,
        population: int | None,
        rng: np.random.Generator,
        start: Floats | None = None,
        directions: int = 0,
        brood: int | None = None,
    ) -> None:
        super().__init__(levels, population, rng, start)
        self._directions, self._brood = directions, brood or self._offspring

    def order(self, values: Floats) -> Indices:
        """Of equal values the later goes first, so that the parents drift across a plateau."""
        return len(values) - 1 - super().order(values[::-1]) if values.ndim == 1 else super().order(values)

    def _breed(self, parents: Floats) -> Floats:
        rng, count, size = self._rng, self._brood, self._directions or max(self._dimension, 1)
        groups = self._dimension // size
        offsets = (parents - 0.5).reshape(len(parents), groups, size)

        def drawn(best: int) -> Floats:
            return offsets[(rng.random(count) ** 2 * min(best, len(parents))).astype(np.intp)]

        def some(chance: float) -> Mask:
            return rng.random((count, 1, 1)) < chance

        def any_parent() -> Floats:
            return drawn(len(parents))

        first = drawn(LEADERS)
        starts = np.where(some(BLENDED), self._confined((first + any_parent() + any_parent()) / 3), first)
        noise = rng.standard_normal(first.shape) / math.sqrt(size)
        # A little noise, for parents that are all alike.
        along = any_parent() - any_parent() + any_parent() - any_parent() + noise / 100
        steps = np.where(some(ALIGNED), along / np.linalg.norm(along, axis=2, keepdims=True), noise) / 2
        lengths = SHORTEST * (LONGEST / SHORTEST) ** rng.random((count, 1, 1))
        moved = np.where(some(FRESH), rng.random(first.shape) - 0.5, starts + lengths * steps)
        crossed = some(CROSSED) & (groups > 1)
        one = np.arange(groups)[:, None] == rng.integers(max(groups, 1), size=(count, 1, 1))
        children = np.where(one | ~(crossed | some(ONE_GROUP)), np.where(crossed, any_parent(), moved), starts)
        return 0.5 + self._confined(children).reshape(count, self._dimension)

    def _confined(self, offsets: Floats) -> Floats:
        if not self._directions:
            return np.clip(offsets, -0.5, 0.5)
        return on_spheres(offsets.reshape(len(offsets), -1) + 0.5, self._directions).reshape(offsets.shape) - 0.5

    def _snapped(self, points: Floats) -> Floats:
        return on_spheres(points, self._directions) if self._directions else super()._snapped(points)
