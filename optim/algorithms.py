"""The algorithms by name, and the strategy that each stands for."""

from typing import Protocol

import numpy as np

from playbench.errors import InputError, unknown_name
from playbench.optim.arrays import Floats
from playbench.optim.box import Box
from playbench.optim.cmaes import CMA
from playbench.optim.exact import Exact
from playbench.optim.mo_cma import MOCMA
from playbench.optim.random_search import RandomSearch
from playbench.optim.sms_emoa import SMSEMOA
from playbench.optim.surrogates.log import Log

ALGORITHMS = ("auto", "random", "cma", "sms-emoa", "mo-cma", "sapeo", "prescreening", "ego", "gp-demo")

Algorithm = str


class Strategy(Protocol):
    """Decides which points of the unit cube are really evaluated."""

    def ask(self, remaining: int) -> Floats:
        """At least one point, one a row, given the evaluations left. Rows beyond those are dropped."""

    def tell(self, values: Floats) -> None:
        """Take the values of all the points last asked for: shape (n,) for one objective, (n, m) for several."""


def describe(algorithm: Algorithm) -> object:
    """All that `algorithm` decides, fit for JSON. It refuses what is no algorithm."""
    if not isinstance(algorithm, str) or algorithm not in ALGORITHMS:
        raise unknown_name("algorithm", algorithm, ALGORITHMS)
    return algorithm


def build(
    algorithm: Algorithm,
    box: Box,
    objectives: int,
    population: int | None,
    rng: np.random.Generator,
    log: Log | None = None,
    start: Floats | None = None,
) -> Strategy:
    """The strategy that `algorithm` stands for.

    `start` was evaluated before the objectives proved to be several. A strategy that first asks for it gets it free.
    """
    describe(algorithm)
    if algorithm == "cma" and objectives > 1:
        raise InputError(f"cma takes one objective, not {objectives}; use sms-emoa, mo-cma or auto")
    if algorithm == "mo-cma":
        return Exact(MOCMA(box.levels, population, rng, start))
    if algorithm == "sms-emoa" or (objectives > 1 and algorithm != "random"):
        return Exact(SMSEMOA(box.levels, population, rng, start))
    return Exact((RandomSearch if algorithm == "random" else CMA)(box.levels, population, rng))
