"""The problems of one instance and one size of deck."""

import itertools
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from playbench.optim.arrays import Floats
from playbench.suites.deck_measures import DeckMeasure
from playbench.suites.top_trumps import TopTrumpsProblem
from playbench.workflows.best_known.space import Space

CATEGORIES = 4


class DeckSpace(Space):
    problem: TopTrumpsProblem
    together = (("f3", "f4", "f5"),)

    def storable(self, points: Floats) -> Floats:
        return np.clip(np.rint(points), self.problem.lower, self.problem.upper)

    @cached_property
    def corners(self) -> Floats:
        """The decks of equal cards whose every value is a bound."""
        at_top = np.array(list(itertools.product((False, True), repeat=CATEGORIES)))
        return np.where(np.tile(at_top, self.problem.dimension // CATEGORIES), self.problem.upper, self.problem.lower)

    def bound(self, measure: str) -> float:
        # The deviation is convex in the categories' means, so it is greatest in a corner.
        return float(self._measure(self.corners, ["f2"]).min()) if measure == "f2" else 0

    def _measure(self, points: Floats, measures: Sequence[str]) -> Floats:
        return self.problem._decks.measuring(list(map(DeckMeasure, measures))).estimate(points)[0]
