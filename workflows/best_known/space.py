"""The problems that read a vector as the same content, so that one evaluation serves them all."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from playbench.errors import InputError
from playbench.optim.arrays import Floats, Indices
from playbench.optim.pareto import hypervolume, non_dominated, pareto_order
from playbench.suites import problem
from playbench.suites.best_known_file import BestKnown, Key

FRONT_POINTS = 50
TYPICAL_SAMPLE = 500
_DECIMALS = 12


class Space(ABC):
    """Evaluates vectors, and keeps the best for each of its problems.

    Attributes:
        goals: For each problem, its measures.
        entries: For each problem, the best so far.

    Args:
        keys: All the problems that share the content.
        known: Entries to start from. If one is missing, all begin with the typical sample.
        check: Called now and then. It raises to stop the work.
    """

    # Measures that cost next to nothing once another of their group is worked out.
    together: ClassVar[Sequence[Sequence[str]]]

    def __init__(self, keys: Iterable[Key], known: Mapping[Key, BestKnown], check: Callable[[], None]) -> None:
        problems = {key: problem(*key, workers=1) for key in keys}
        self.problem, self.check = next(iter(problems.values())), check
        self.goals = {key: each.measures for key, each in problems.items()}
        self.measures = [measures[0] for measures in self.goals.values() if len(measures) == 1]
        self.entries = {key: known[key] for key in problems if key in known}
        if any(entry.weights_sha256 != self.problem.weights_sha256 for entry in self.entries.values()):
            raise InputError(f"the best-known values of {self.problem.name} are of other weights; start a fresh file")
        if len(self.entries) < len(problems):
            self._begin()

    @abstractmethod
    def storable(self, points: Floats) -> Floats:
        """The nearest vectors within the bounds that a file holds exactly."""

    @abstractmethod
    def _measure(self, points: Floats, measures: Sequence[str]) -> Floats:
        """(n, measures) values."""

    def bound(self, measure: str) -> float:
        """A value below which the measure cannot lie."""
        return -np.inf

    def uniform(self, rng: np.random.Generator, count: int) -> Floats:
        lower, upper = self.problem.lower, self.problem.upper
        if self.problem.integers:
            return rng.integers(lower.astype(int), upper.astype(int), (count, len(lower)), endpoint=True).astype(float)
        return self.storable(rng.uniform(lower, upper, (count, len(lower))))

    def evaluate(self, points: Floats, wanted: Sequence[str]) -> Floats:
        """(n, wanted) values of storable vectors. Every problem whose measures come with them takes what is better."""
        free = [measure for group in self.together if set(group) & set(wanted) for measure in group]
        measures = list(dict.fromkeys([*wanted, *free]))
        parts = []
        for first in range(0, len(points), size := self._batch(measures)):
            self.check()
            parts.append(self._measure(points[first : first + size], measures))
        values = np.concatenate(parts)
        for key, own in self.goals.items():
            if set(own) <= set(measures):
                self._keep(key, points, values[:, [measures.index(measure) for measure in own]])
        return values[:, : len(wanted)]

    def offer(self, points: Floats) -> Floats:
        """Evaluate vectors for all problems."""
        return self.evaluate(self.storable(points), self.measures)

    def reconcile(self, before: Mapping[Key, BestKnown]) -> None:
        """Try each new best on all problems, so that a front ends in the best values of its objectives."""
        for key, own in self.goals.items():
            entry = self.entries[key]
            if len(own) == 1 and (key not in before or entry.values is not before[key].values):
                self.offer(entry.points)

    def costs(self, points: Floats, key: Key) -> Floats:
        """Numbers that order storable vectors for a problem of one objective."""
        return self.evaluate(points, self.goals[key])[:, 0]

    def _batch(self, measures: Sequence[str]) -> int:
        """The vectors between two chances to stop."""
        return 256

    def _begin(self) -> None:
        known, nothing = self.entries, np.empty((0, self.problem.dimension))
        self.entries = {
            key: BestKnown(np.empty((0, len(own))), nothing, np.empty(0), 0, False, self.problem.weights_sha256)
            for key, own in self.goals.items()
        }
        sample = self.uniform(np.random.default_rng(0), TYPICAL_SAMPLE)
        means = dict(zip(self.measures, self.offer(sample).mean(axis=0), strict=True))
        for key, own in self.goals.items():
            self.entries[key] = replace(self.entries[key], typical=np.array([means[measure] for measure in own]))
        self.entries |= known

    def _keep(self, key: Key, points: Floats, values: Floats) -> None:
        entry = self.entries[key]
        kept, points = best_of(entry, values, points)
        optimal = kept is not entry.values and bool(
            (kept.round(_DECIMALS) <= np.round(list(map(self.bound, self.goals[key])), _DECIMALS)).all()
        )
        self.entries[key] = replace(
            entry,
            values=kept,
            points=points,
            evaluations=entry.evaluations + len(values),
            optimal=entry.optimal or optimal,
        )


def best_of(entry: BestKnown, values: Floats, points: Floats) -> tuple[Floats, Floats]:
    """The values and points to keep of an entry's and these: the entry's own arrays, unless others are better."""
    # A last bit's difference must not put a point on a front that is far worse in the other objective.
    old, offered = entry.values.round(_DECIMALS), values.round(_DECIMALS)
    news = ~(old[:, np.newaxis] <= offered).all(axis=2).any(axis=0)
    if not news.any():
        return entry.values, entry.points
    both = np.concatenate([old, offered[news]])
    rows = both.argmin(axis=0) if both.shape[1] == 1 else _front(both)
    if len(rows) == FRONT_POINTS and _is_step_back(old, both[rows]):
        return entry.values, entry.points
    return np.concatenate([entry.values, values[news]])[rows], np.concatenate([entry.points, points[news]])[rows]


def _front(values: Floats) -> Indices:
    """The rows that no other dominates, by the first objective. If they are too many, the ends are among those kept."""
    kept = np.flatnonzero(non_dominated(values))
    rows: Indices = kept[values[kept, 0].argsort()]
    if len(rows) <= FRONT_POINTS:
        return rows
    ends_first = dict.fromkeys([0, len(rows) - 1, *pareto_order(values[rows], FRONT_POINTS).tolist()])
    return rows.take(sorted(list(ends_first)[:FRONT_POINTS]))


def _is_step_back(old: Floats, new: Floats) -> bool:
    """Thinning a front point by point may lose hypervolume. A better end always counts as a gain."""
    if not len(old) or (new.min(axis=0) < old.min(axis=0)).any():
        return False
    reference = np.maximum(old.max(axis=0), new.max(axis=0))
    return hypervolume(new, reference) <= hypervolume(old, reference)
