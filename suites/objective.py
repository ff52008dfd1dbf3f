"""Wishes combined into one number to minimise."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from playbench.errors import InputError
from playbench.suites import wishes
from playbench.suites.measures import LevelFunction, find_measure
from playbench.suites.sample import Floats

Named = str | LevelFunction
Several = Named | Iterable[Named]
Targets = str | Iterable[str] | Mapping[Any, float]

# A level's score lies below 1 if it meets every bound, from UNMET up if it does not, and from UNBEATEN up if it had to
# be beatable and is not.
UNMET, UNBEATEN = 1.0, 3.0
_TIE_BREAK = 1e-6


class Objective:
    """What is wanted of a level. Being beatable comes first, then targets and requirements, and then the goals.

    >>> [wish.text for wish in Objective(maximize="jumps", require="4 <= enemies <= 6").wishes]
    ['maximize jumps', '4 <= enemies <= 6', 'beatable']

    Each argument takes one wish or a list. A measure is a name, or a function from a Level to a number.

    Args:
        maximize, minimize: Goals, which are summed. "2 * jumps" gives one a weight.
        target: Values to come near, as "ground = 0.8" or {"ground": 0.8}. One is met within 5% of its value.
        require: Bounds such as "4 <= enemies <= 6", or what must be true: "scared.died", "not scared.won".
        beatable: Require that A* beats the level, unless a wish about "beatable" says otherwise.
        measures: Functions of your own by name, for use in those texts.
    """

    def __init__(
        self,
        *,
        maximize: Several = (),
        minimize: Several = (),
        target: Targets = (),
        require: Several = (),
        beatable: bool = True,
        measures: Mapping[str, LevelFunction] | None = None,
    ) -> None:
        own = dict(measures or {})
        self.wishes = [
            *(wishes.goal(what, own, maximize=True) for what in _listed(maximize)),
            *(wishes.goal(what, own, maximize=False) for what in _listed(minimize)),
            *(wishes.target(what, own) for what in _listed(target.items() if isinstance(target, Mapping) else target)),
            *(wishes.requirement(what, own) for what in _listed(require)),
        ]
        winning = find_measure("beatable")
        if beatable and all(wish.measure != winning for wish in self.wishes):
            self.wishes.append(wishes.requirement("beatable", {}))
        if not self.wishes:
            raise InputError("nothing is wished for; give something to maximize, minimize, target or require")

        # How far an agent got shows the way to levels that it wins.
        self._guides = {
            index: find_measure(wish.measure.name.replace(".won", ".completion"))
            for index, wish in enumerate(self.wishes)
            if wish.low > 0 and wish.measure.name.endswith(".won")
        }
        self._beatable = [index for index in self._guides if self.wishes[index].measure == winning]
        self.measures = [wish.measure for wish in self.wishes] + list(self._guides.values())
        self.bounded = any(wish.bounded for wish in self.wishes)

    @property
    def best_possible(self) -> float | None:
        """The score at which a search may stop, if there is one."""
        return None if any(wish.weight and wish.aim is None for wish in self.wishes) else 0.0

    def score(self, values: Floats) -> Floats:
        """(levels, measures) values of `self.measures` -> the number to minimise. With no bounds, the goals' sum."""
        cost = np.sum([wish.cost(values[:, index]) for index, wish in enumerate(self.wishes)], axis=0)
        if not self.bounded:
            return np.asarray(cost)
        shortfalls = np.array([wish.shortfall(values[:, index]) for index, wish in enumerate(self.wishes)])
        missed = shortfalls > 0
        for column, index in enumerate(self._guides, len(self.wishes)):
            shortfalls[index] = missed[index] * (1 - values[:, column])
        # A bound that is missed by a hair still counts for more than the goals.
        shortfall = (shortfalls + math.sqrt(_TIE_BREAK) * missed).sum(axis=0)
        tier = np.where(missed[self._beatable].any(axis=0), UNBEATEN, UNMET)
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
