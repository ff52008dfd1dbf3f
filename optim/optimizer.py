"""The ask/tell object: the bounds, the budget and the history, around a strategy and its base."""

import dataclasses

import numpy as np
from numpy.typing import ArrayLike

from playbench.errors import InputError, LimitError, whole_number
from playbench.optim import algorithms
from playbench.optim.algorithms import Algorithm, Strategy
from playbench.optim.arrays import Floats, as_floats, describe
from playbench.optim.bases.base import MAX_POPULATION
from playbench.optim.box import Box
from playbench.optim.convergence import Convergence, Detector
from playbench.optim.result import History, Result
from playbench.optim.surrogates.log import Log
from playbench.optim.values import MAX_OBJECTIVES, as_table, is_failure, squeezed

MAX_POOL = 10**8  # numbers in a generation


class Optimizer:
    """A search whose evaluations are the caller's to make. A pickle or a deep copy continues identically.

    The arguments are those of `minimize`.

    >>> optimizer = Optimizer([-1, -1], [1, 1], algorithm="cma", budget=200, seed=1)
    >>> while not optimizer.done:
    ...     points = optimizer.ask()
    ...     optimizer.tell((points**2).sum(axis=1))
    >>> optimizer.result.f < 1e-3
    True
    """

    def __init__(
        self,
        lower: ArrayLike,
        upper: ArrayLike,
        *,
        integers: ArrayLike | None = None,
        directions: int | None = None,
        objectives: int | None = None,
        algorithm: Algorithm = "auto",
        budget: int,
        seed: int = 0,
        target: ArrayLike | None = None,
        population: int | None = None,
        convergence: str | Convergence | None = None,
        log: Log | None = None,
    ) -> None:
        self._description = algorithms.describe(algorithm)
        self._algorithm = algorithm
        self._box = Box(lower, upper, integers, directions)
        self._budget = whole_number("budget", budget, 1)
        if self._box.dimension == 0:
            self._budget = 1  # the box is a single point
        self._seed = whole_number("seed", seed, 0)
        self._declared = None if objectives is None else whole_number("objectives", objectives, 1, MAX_OBJECTIVES)
        self._target = None if target is None else _target(target, self._declared)
        if self._target is not None and self._target.ndim:
            self._declared = len(self._target)
        self._objectives = self._declared
        self._population = None if population is None else whole_number("population", population, 1, MAX_POPULATION)
        if (pool := (self._population or 0) * len(self._box.lower)) > MAX_POOL:
            raise LimitError(f"the population times the variables is at most {MAX_POOL:,}, not {pool:,}")
        if convergence is not None and not isinstance(convergence, Convergence):
            convergence = Convergence(convergence)
        self._convergence = convergence
        if log is not None and not isinstance(log, Log):
            raise InputError(f"log must be a Log, not {describe(log)}")
        self._log = log
        self._runs = 0
        self._converged = False
        self._begin(self._declared or 1)
        self._history = History(len(self._box.lower), self._declared or 1, self._seed, self._budget)
        self._asked: Floats | None = None  # in the unit cube

    @property
    def settings(self) -> dict[str, object]:
        """All that decides which points are asked for, fit for JSON. What only ends a search is left out."""
        convergence = self._convergence
        return {
            "algorithm": self._description,
            # Before the bounds, which it narrows, so that a refusal names the cause.
            "integers": self._box.integers.tolist() or None,
            "lower": self._box.lower.tolist(),
            "upper": self._box.upper.tolist(),
            "directions": self._box.directions or None,
            # Declaring one objective changes no point.
            "objectives": None if self._declared == 1 else self._declared,
            "population": self._population,
            "convergence": dataclasses.asdict(convergence) if convergence and convergence.action == "restart" else None,
            "seed": self._seed,
        }

    @property
    def objectives(self) -> int | None:
        """How many values a point has, or None while neither the arguments nor the values have said."""
        return self._objectives

    @property
    def result(self) -> Result:
        """The search so far, in constant time."""
        return self._history.result()

    @property
    def done(self) -> bool:
        """Whether the budget is spent, the target is reached, or convergence has stopped the search."""
        if self._history.count == self._budget or self._converged:
            return True
        front = self._history.front.values
        return self._target is not None and bool((front <= self._target).all(axis=1).any())

    @property
    def pending(self) -> Floats | None:
        """The points that still wait for `tell`, as in a pickle made after `ask`; otherwise None."""
        return None if self._asked is None else self._box.place(self._asked)

    def ask(self) -> Floats:
        """The next batch to evaluate, shape (points, variables). Its size varies, and never exceeds the budget left."""
        if self._asked is not None:
            raise InputError(
                f"ask() was called twice; first tell() the values of the {len(self._asked)} points pending"
            )
        if self.done:
            raise InputError("ask() was called after the search had ended; loop while not optimizer.done")
        remaining = self._budget - self._history.count
        self._asked = np.array(self._unpaid(remaining)[:remaining])
        self._placed = self._box.place(self._asked)
        return self._placed.copy()

    def tell(self, values: ArrayLike) -> None:
        """Take the last batch's values in its order: shape (points,), or (points, objectives) for several.

        A lone NaN or infinity stands for all of a point's values. After an error, it may be called again.
        """
        if self._asked is None:
            raise InputError("tell() was called with no points pending; call ask() first")
        table = self._checked(values, len(self._asked))
        # Until values come, the strategy is one for a single objective.
        rebuilt = self._objectives is None and table.shape[1] > 1
        if rebuilt:
            self._begin(table.shape[1], start=self._asked)
            self._paid = self._asked, table
        if is_failure(table):
            table = table.repeat(self._objectives or 1, axis=1)
        else:
            self._objectives = table.shape[1]
        self._history.add(self._placed, table)
        self._asked = None
        if self._log is not None:
            self._log.evaluated(self._placed, squeezed(table.copy()))
        # The last batch may be only part of a generation, and there is nothing left to learn for.
        if self.done:
            return
        if self._convergence and self._detector and self._detector.observe(table):
            self._converged = self._convergence.action == "stop"
            if not self._converged:
                self._runs += 1
                self._begin(table.shape[1])
        elif not rebuilt:
            self._strategy.tell(squeezed(np.concatenate([self._answered, table])))

    def _checked(self, values: ArrayLike, points: int) -> Floats:
        table = as_table(values)
        if table is None:
            raise InputError(f"tell() takes numbers, equally many for each point, not {describe(values)}")
        if len(table) != points:
            raise InputError(f"tell() takes {points} values, one for each point, not shape {squeezed(table).shape}")
        if self._objectives not in (None, table.shape[1]) and not is_failure(table):
            raise InputError(f"tell() takes {self._objectives} values for each point, not {table.shape[1]}")
        if table.shape[1] > MAX_OBJECTIVES:
            raise InputError(f"a search takes at most {MAX_OBJECTIVES} objectives, not {table.shape[1]}")
        return table

    def _begin(self, objectives: int, start: Floats | None = None) -> None:
        """Begin a run. If the algorithm refuses, nothing has changed."""
        rng = np.random.default_rng([self._seed, self._runs] if self._runs else self._seed)
        self._strategy: Strategy = algorithms.build(
            self._algorithm, self._box, objectives, self._population, rng, self._log, start
        )
        self._detector = self._convergence and Detector(self._convergence, self._box.dimension, objectives)
        # Evaluated before the number of objectives was known, and not yet asked for by this strategy.
        self._paid = np.zeros((0, self._box.dimension)), np.zeros((0, objectives))

    def _unpaid(self, remaining: int) -> Floats:
        """What the strategy asks for next, less any leading rows whose values are known."""
        while True:
            points, table = self._paid
            wanted = self._strategy.ask(remaining + len(points))
            known = min(len(points), len(wanted))
            if known and not np.array_equal(wanted[:known], points[:known]):
                points, known = points[:0], 0
            self._answered, self._paid = table[:known], (points[known:], table[known:])
            if known < len(wanted):
                return wanted[known:]
            self._strategy.tell(squeezed(self._answered))


def _target(given: object, objectives: int | None) -> Floats:
    target = as_floats(given)
    if target is None or target.ndim > 1 or not 0 < target.size <= MAX_OBJECTIVES or np.isnan(target).any():
        raise InputError(f"target must be a number, or one for each objective, not {describe(given)}")
    if target.ndim and objectives not in (None, len(target)):
        raise InputError(f"target has {len(target)} numbers for {objectives} objectives")
    return target
