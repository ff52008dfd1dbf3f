"""A deck's values as a problem for an optimiser."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from playbench.envs.toptrumps.rules import Rules
from playbench.levels.deck import Deck
from playbench.parallel import spread
from playbench.suites.deck_measures import DeckMeasure, estimates
from playbench.suites.names import OwnMeasure
from playbench.suites.own_agents import runs_policy
from playbench.suites.vectors import checked_vectors
from playbench.suites.wishes import Floats


class DeckProblem:
    """Vector -> deck -> one measure, or several. A vector lists card after card, and always meets the same deals.

    `integers` tells an optimiser to offer whole values only, but any within the bounds can be evaluated.

    Args:
        template: Gives the number of cards, the categories and their bounds.
        workers: Threads for a batch. The default is one a core. A user's measure or policy keeps it to the caller's.
    """

    integers = True

    def __init__(
        self,
        template: Deck,
        measures: Sequence[DeckMeasure | OwnMeasure],
        rules: Rules,
        games: int,
        seed: int,
        workers: int | None = None,
    ) -> None:
        self.template, self.measures, self.rules = template, list(measures), rules
        self.games, self.seed, self.workers = games, seed, workers
        self.dimension = template.values.size
        self.lower, self.upper = np.tile(template.lower, len(template)), np.tile(template.upper, len(template))

    def __call__(self, x: ArrayLike) -> float | Floats:
        values = self._estimates(checked_vectors(x, self.dimension, dimensions=1), self.seed)[:, 0]
        return float(values[0]) if len(values) == 1 else values

    def evaluate(self, X: ArrayLike) -> Floats:
        """(n, dimension) vectors -> n values, or (n, measures) if there are several."""
        means, _ = self.estimate(X)
        return means[:, 0] if len(self.measures) == 1 else means

    def estimate(self, X: ArrayLike, seeds: Sequence[int] | None = None) -> tuple[Floats, Floats]:
        """(n, dimension) vectors -> (n, measures) values and their standard errors. `seeds` give each its deals."""
        vectors = checked_vectors(X, self.dimension, dimensions=2)
        serial = any(isinstance(found, OwnMeasure) or runs_policy(found) for found in self.measures)
        jobs = zip(vectors, [self.seed] * len(vectors) if seeds is None else seeds, strict=True)
        both = np.array(spread(lambda job: self._estimates(*job), jobs, 1 if serial else self.workers))
        means, errors = np.moveaxis(both.reshape(len(vectors), len(self.measures), 2), 2, 0)
        return means, errors

    def content(self, x: ArrayLike) -> Deck:
        return self._deck(checked_vectors(x, self.dimension, dimensions=1))

    def _deck(self, vector: Floats) -> Deck:
        return self.template.with_values(vector.reshape(self.template.values.shape))

    def _estimates(self, vector: Floats, seed: int) -> Floats:
        return np.array(estimates(self._deck(vector), self.measures, self.rules, self.games, seed, workers=1))
