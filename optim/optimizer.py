"""The ask/tell object: the bounds, the budget and the history, around a strategy and its base."""

import math
import secrets

import numpy as np
from numpy.typing import ArrayLike

from playbench.errors import InputError, unknown_name, whole_number
from playbench.optim.arrays import Floats, as_floats, describe
from playbench.optim.box import Box
from playbench.optim.cmaes import CMA
from playbench.optim.exact import Exact
from playbench.optim.random_search import RandomSearch
from playbench.optim.result import History, Result

BASES: dict[str, type[CMA | RandomSearch]] = {"cma": CMA, "random": RandomSearch}
ALGORITHMS = ("auto", *BASES)


class Optimizer:
    """A search whose evaluations are the caller's to make. A pickle or a deep copy continues identically.

    The arguments are those of `minimize`.

    >>> optimizer = Optimizer([-1, -1], [1, 1], budget=200, seed=1)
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
        algorithm: str = "auto",
        budget: int,
        seed: int | None = None,
        target: float | None = None,
        population: int | None = None,
    ) -> None:
        if not isinstance(algorithm, str) or algorithm not in ALGORITHMS:
            raise unknown_name("algorithm", algorithm, ALGORITHMS)
        self._algorithm = "cma" if algorithm == "auto" else algorithm
        self._box = Box(lower, upper, integers)
        self._budget = whole_number("budget", budget, 1)
        if self._box.dimension == 0:
            self._budget = 1  # the box is a single point
        self._seed = secrets.randbits(32) if seed is None else whole_number("seed", seed, 0)
        self._target = None if target is None else _target(target)
        rng = np.random.default_rng(self._seed)
        self._strategy = Exact(BASES[self._algorithm](self._box.levels, population, rng))
        self._population = None if population is None else int(population)
        self._history = History(len(self._box.lower), self._seed, self._budget)
        self._asked: Floats | None = None

    @property
    def settings(self) -> dict[str, object]:
        """All that decides which points are asked for, fit for JSON. The budget and the target only end a run."""
        return {
            "algorithm": self._algorithm,
            # Before the bounds, which it narrows, so that a refusal names the cause.
            "integers": self._box.integers.tolist() or None,
            "lower": self._box.lower.tolist(),
            "upper": self._box.upper.tolist(),
            "population": self._population,
            "seed": self._seed,
        }

    @property
    def result(self) -> Result:
        """The search so far, in constant time."""
        return self._history.result()

    @property
    def done(self) -> bool:
        """Whether the budget is spent or the target reached."""
        return self._history.count == self._budget or (self._target is not None and self.result.f <= self._target)

    @property
    def pending(self) -> Floats | None:
        """The points that still wait for `tell`, as in a pickle made after `ask`; otherwise None."""
        return None if self._asked is None else self._asked.copy()

    def ask(self) -> Floats:
        """The next batch to evaluate, shape (points, variables). Its size varies, and never exceeds the budget left."""
        if self._asked is not None:
            raise InputError(
                f"ask() was called twice; first tell() the values of the {len(self._asked)} points pending"
            )
        if self.done:
            raise InputError("ask() was called after the search had ended; loop while not optimizer.done")
        remaining = self._budget - self._history.count
        self._asked = self._box.place(self._strategy.ask(remaining)[:remaining])
        return self._asked.copy()

    def tell(self, values: ArrayLike) -> None:
        """Take one value for each point of the last batch, in its order. After an error, it may be called again."""
        if self._asked is None:
            raise InputError("tell() was called with no points pending; call ask() first")
        told = as_floats(values)
        if told is None:
            raise InputError(f"tell() takes numbers, not {describe(values)}")
        if told.shape != (len(self._asked),):
            raise InputError(f"tell() takes {len(self._asked)} values, one for each point, not shape {told.shape}")
        self._history.add(self._asked, told)
        self._asked = None
        # The last batch may be only part of a generation, and there is nothing left to learn for.
        if not self.done:
            self._strategy.tell(told)


def _target(given: object) -> float:
    target = as_floats(given)
    if target is None or target.ndim or math.isnan(target):
        raise InputError(f"target must be a number, not {describe(given)}")
    return float(target)
