"""Wishes combined into one number to minimise, for any kind of content."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from playbench.errors import InputError
from playbench.optim.arrays import Floats
from playbench.suites import wishes
from playbench.suites.wishes import Find, Named, Wish

Several = Named | Iterable[Named]
Targets = str | Iterable[str] | Mapping[Any, float]

# A score lies below 1 if every bound is met, from UNMET up if not, and from UNUSABLE up if the essential one is missed.
UNMET, UNUSABLE = 1.0, 3.0
_TIE_BREAK = 1e-6
_OFF_THE_FRONT = 1e12  # times its score, for each goal of content that misses a bound


def read_wishes(find: Find, maximize: Several, minimize: Several, target: Targets, require: Several) -> list[Wish]:
    return [
        *(wishes.goal(what, find, maximize=True) for what in _listed(maximize)),
        *(wishes.goal(what, find, maximize=False) for what in _listed(minimize)),
        *(wishes.target(what, find) for what in _listed(target.items() if isinstance(target, Mapping) else target)),
        *(wishes.requirement(what, find) for what in _listed(require)),
    ]


class Scoring:
    """The essential wish comes first, then targets and requirements, and then the goals.

    Args:
        essential: The index of that wish, if there is one.
        guides: By a wish's index, a measure from 0 to 1 that shows how nearly it is met.
        front: Keep the goals apart, as one score each, instead of summing them.
    """

    def __init__(self, wishes: list[Wish], essential: int | None, guides: Mapping[int, Any], front: bool) -> None:
        if not wishes:
            raise InputError("nothing is wished for; give something to maximize, minimize, target or require")
        self.wishes, self.essential, self._guides = wishes, essential, guides
        self.measures = [wish.measure for wish in wishes] + list(guides.values())
        self.bounded = any(wish.bounded for wish in wishes)
        self.goals = [index for index, wish in enumerate(wishes) if wish.weight and wish.aim is None]
        self.front = front
        if front and len(self.goals) < 2:
            raise InputError("a front needs two goals or more to maximize or minimize")

    @property
    def best_possible(self) -> float | None:
        """The score at which a search may stop, if there is one."""
        return None if self.goals else 0.0

    def score(self, values: Floats) -> Floats:
        """(n, measures) values of `self.measures` -> n numbers to minimise, or for a front, (n, goals)."""
        combined = self._combined(values)
        if not self.front:
            return combined
        costs = np.column_stack([self.wishes[index].cost(values[:, index]) for index in self.goals])
        missed = self.bounded & (combined >= UNMET)
        return np.where(missed[:, np.newaxis], _OFF_THE_FRONT * combined[:, np.newaxis], costs)

    def _combined(self, values: Floats) -> Floats:
        """With no bounds, the goals' sum."""
        cost = np.sum([wish.cost(values[:, index]) for index, wish in enumerate(self.wishes)], axis=0)
        if not self.bounded:
            return np.asarray(cost)
        shortfalls = np.array([wish.shortfall(values[:, index]) for index, wish in enumerate(self.wishes)])
        missed = shortfalls > 0
        for column, index in enumerate(self._guides, len(self.wishes)):
            shortfalls[index] = missed[index] * (1 - values[:, column])
        # A bound that is missed by a hair still counts for more than the goals.
        shortfall = (shortfalls + math.sqrt(_TIE_BREAK) * missed).sum(axis=0)
        tier = UNMET if self.essential is None else np.where(missed[self.essential], UNUSABLE, UNMET)
        return np.where(missed.any(axis=0), tier + _squash(shortfall) + _TIE_BREAK * _squash(cost), _squash(cost))

    def cost(self, scores: Floats) -> Floats:
        """The goals' sum behind each score, or NaN where a bound is missed."""
        if not self.bounded:
            return scores
        met = np.where(scores < UNMET, scores, np.nan)
        return np.asarray(met / (1 - np.abs(met)))


def _squash(values: Floats) -> Floats:
    """Keeps the order, within (-1, 1)."""
    return np.asarray(values / (1 + np.abs(values)))


def _listed(several: Any) -> list[Any]:
    if several is None:
        return []
    return list(several) if isinstance(several, Iterable) and not isinstance(several, str) else [several]
