"""A deck's values as a problem for an optimiser."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from playbench.agents.estimates import Estimate
from playbench.devices import find_device
from playbench.envs.toptrumps.rules import Rules
from playbench.levels.deck import Deck
from playbench.optim.arrays import Floats
from playbench.parallel import spread, worker_count
from playbench.suites.deck_measures import DeckMeasure, estimates
from playbench.suites.names import OwnMeasure
from playbench.suites.own_agents import runs_policy
from playbench.suites.vectors import checked_vectors


class DeckProblem:
    """Vector -> deck -> one measure, or several. A vector lists card after card, and always meets the same deals.

    `integers` tells an optimiser to offer whole values only, but any within the bounds can be evaluated.

    Args:
        template: Gives the number of cards, the categories and their bounds.
        workers: Threads for a batch. The default is one a core. A user's measure or policy keeps it to the caller's.
        device: With "cuda", a GPU plays the games of p4 against p0; see docs/gpu.md.
    """

    integers = True

    def __init__(
        self,
        template: Deck,
        measures: Sequence[DeckMeasure | OwnMeasure],
        rules: Rules,
        episodes: int,
        seed: int,
        workers: int | None = None,
        device: str = "cpu",
    ) -> None:
        self.template, self._measures, self.rules = template, list(measures), rules
        self.episodes, self.seed, self.workers = episodes, seed, workers
        self.device, columns = find_device(device), dict(enumerate(measures))
        self._there = {
            column: it
            for column, it in columns.items()
            if self.device.is_gpu and isinstance(it, DeckMeasure) and it.on_gpu
        }
        self._left = {column: it for column, it in columns.items() if column not in self._there}
        self.device.note_left_out(it.name for it in self._left.values())
        # A user's code need not be safe for threads, and brief work is done before it pays to hand over the GIL.
        own = any(isinstance(it, OwnMeasure) or runs_policy(it) for it in self._left.values())
        long = any(isinstance(it, DeckMeasure) and it.takes_long(template) for it in self._left.values())
        self._threads = worker_count(workers) if long and not own else 1
        self.dimension = template.values.size
        self.lower, self.upper = np.tile(template.lower, len(template)), np.tile(template.upper, len(template))

    def __call__(self, x: ArrayLike) -> float | Floats:
        values = self.estimate(checked_vectors(x, self.dimension, dimensions=1)[np.newaxis])[0][0]
        return float(values[0]) if len(values) == 1 else values

    def evaluate(self, X: ArrayLike) -> Floats:
        """(n, dimension) vectors -> n values, or (n, measures) if there are several."""
        means, _ = self.estimate(X)
        return means[:, 0] if len(self._measures) == 1 else means

    def estimate(self, X: ArrayLike, seeds: Sequence[int] | None = None) -> tuple[Floats, Floats]:
        """(n, dimension) vectors -> (n, measures) values and their standard errors. `seeds` give each its deals."""
        vectors = checked_vectors(self.device.get(X), self.dimension, dimensions=2)
        both, left = np.empty((len(vectors), len(self._measures), 2)), self._left
        if self._there and len(vectors):
            self._estimate_on_gpu(vectors, [self.seed] if seeds is None else seeds, both)
        if left:
            jobs = zip(vectors, [self.seed] * len(vectors) if seeds is None else seeds, strict=True)
            rows = spread(lambda job: self._estimates(*job), jobs, self._threads)
            both[:, list(left)] = np.reshape(rows, (len(vectors), len(left), 2))
        return both[..., 0], both[..., 1]

    def measuring(self, measures: Sequence[DeckMeasure]) -> "DeckProblem":
        """The same decks and deals under other measures, on the CPU."""
        return DeckProblem(self.template, measures, self.rules, self.episodes, self.seed, self.workers)

    def content(self, x: ArrayLike) -> Deck:
        """The deck that a vector stands for."""
        return self._deck(checked_vectors(x, self.dimension, dimensions=1))

    def _values(self, vectors: Floats) -> Floats:
        """(n, cards, categories)."""
        return vectors.reshape(-1, *self.template.values.shape)

    def _deck(self, vector: Floats) -> Deck:
        return self.template.with_values(self._values(vector)[0])

    def _estimates(self, vector: Floats, seed: int) -> list[Estimate]:
        return estimates(self._deck(vector), list(self._left.values()), self.rules, self.episodes, seed, workers=1)

    def _estimate_on_gpu(self, vectors: Floats, seeds: Sequence[int], both: Floats) -> None:
        from playbench.agents.toptrumps.populations import play_decks

        values, template = self._values(vectors), self.template
        if (outside := (values < template.lower) | (values > template.upper)).any():
            template.with_values(values[outside.any(axis=(1, 2)).argmax()])  # it raises, and names the value
        matches = play_decks(template, values, self.rules.setup(*values.shape[1:]), self.episodes, seeds, self.device)
        for column, found in self._there.items():
            both[:, column] = np.transpose(found.of_matches(matches, len(template)))
