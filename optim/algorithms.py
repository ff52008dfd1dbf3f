"""The algorithms by name, and the strategy that each stands for."""

from typing import Protocol, get_args

import numpy as np

from playbench.errors import InputError, LimitError, unknown_name
from playbench.optim.arrays import Floats
from playbench.optim.auto.strategy import MAX_MODELLED, Auto
from playbench.optim.bases import BaseName, make_base
from playbench.optim.bases.base import Base
from playbench.optim.bases.cmaes import CMA, default_population
from playbench.optim.box import Box
from playbench.optim.exact import Exact
from playbench.optim.remembering import Remembering
from playbench.optim.surrogates.ego import Iterative
from playbench.optim.surrogates.kriging_model import KrigingModel
from playbench.optim.surrogates.log import Log, Recorder
from playbench.optim.surrogates.own_model import UsersModel
from playbench.optim.surrogates.prescreening import Screen
from playbench.optim.surrogates.presets import GP_DEMO, PRESETS
from playbench.optim.surrogates.sapeo import Lazy
from playbench.optim.surrogates.settings import ALPHA, Ego, Prescreening, Sapeo, as_json

# Intervals are compared in pairs, and each point with the whole archive.
MAX_MODELLED_POPULATION = 2000
MODELLED_BROOD = 80  # of "ga"
# From this many on, "auto" is "sapeo", which got further with decks of cards.
MANY_INTEGERS = 50

Algorithm = str | Sapeo | Prescreening | Ego

_USUAL: dict[str, BaseName | Sapeo | Prescreening | Ego] = {
    **{name: name for name in get_args(BaseName)},
    "sapeo": Sapeo(),
    "prescreening": Prescreening(),
    "ego": Ego(),
    "gp-demo": GP_DEMO,
}
NAMED = {**_USUAL, **PRESETS}
ALGORITHMS = ("auto", *_USUAL)


class Strategy(Protocol):
    """Decides which points of the unit cube are really evaluated."""

    def ask(self, remaining: int) -> Floats:
        """At least one point, one a row, given the evaluations left. Rows beyond those are dropped."""

    def tell(self, values: Floats) -> None:
        """Take the values of all the points last asked for: shape (n,) for one objective, (n, m) for several."""


def describe(algorithm: Algorithm) -> object:
    """All that `algorithm` decides, fit for JSON. It refuses what is no algorithm."""
    if isinstance(algorithm, Sapeo | Prescreening | Ego):
        return as_json(algorithm)
    if (callable(algorithm) and not isinstance(algorithm, type)) or (
        isinstance(algorithm, str) and algorithm in ("pycma", "lq-cma")
    ):
        raise InputError("pycma, lq-cma and optimisers of your own run only in a study; see docs/studies.md")
    if not isinstance(algorithm, str) or (algorithm != "auto" and algorithm not in NAMED):
        known = [*ALGORITHMS, *PRESETS]
        raise unknown_name("algorithm", algorithm, known, f"choose from {', '.join(ALGORITHMS)}, or a preset")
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
    strategy = _strategy(algorithm, box, objectives, population, rng, log, start)
    return Remembering(strategy, box) if box.levels.any() and not isinstance(strategy, Exact) else strategy


def _strategy(
    algorithm: Algorithm,
    box: Box,
    objectives: int,
    population: int | None,
    rng: np.random.Generator,
    log: Log | None,
    start: Floats | None,
) -> Strategy:
    modelled = box.dimension <= MAX_MODELLED
    rugged = box.directions or np.count_nonzero(box.levels) >= MANY_INTEGERS
    if algorithm == "auto" and objectives == 1 and modelled and not rugged:
        _check_modelled(population)
        return Auto(box.levels, population, rng, None if log is None else Recorder(log, box, objectives))
    if algorithm == "auto":
        algorithm = "sapeo" if objectives > 1 or modelled else "cma"
    chosen = NAMED[algorithm] if isinstance(algorithm, str) else algorithm
    if isinstance(chosen, str):
        base = _base(chosen, box, objectives, population, rng, start)
        return Exact(base, None if log is None else Recorder(log, box, objectives))

    _check_modelled(population)
    name = chosen.base or _usual_base(chosen, box, objectives)
    if isinstance(chosen, Sapeo):
        # Points that are only predicted cost nothing, so CMA-ES gets twice its usual number.
        if population is None and name == "cma" and chosen.critical == "selection":
            population = 2 * default_population(max(box.dimension, 2))
        chosen = chosen.tuned(name)
    recorder = None if log is None else Recorder(log, box, objectives, chosen.alpha or ALPHA)
    own = chosen.surrogate.model
    model = KrigingModel(chosen, box, objectives, rng) if own is None else UsersModel(own, chosen, box, objectives, rng)
    if isinstance(chosen, Ego):
        return Iterative(chosen, name, population, model, rng, recorder)
    base = _base(name, box, objectives, population, rng, start, MODELLED_BROOD)
    metric = base.whiten if isinstance(base, CMA) and chosen.surrogate.whiten else None
    if isinstance(chosen, Sapeo):
        return Lazy(chosen, base, model, metric, recorder)
    return Screen(chosen, base, model, metric, recorder)


def _check_modelled(population: int | None) -> None:
    if population is not None and population > MAX_MODELLED_POPULATION:
        raise LimitError(f"with a model, the population is at most {MAX_MODELLED_POPULATION:,}, not {population:,}")


def _usual_base(chosen: Sapeo | Prescreening | Ego, box: Box, objectives: int) -> BaseName:
    if isinstance(chosen, Ego):
        return "cma"
    # Whole fronts of a large brood would be too dear.
    thrifty = isinstance(chosen, Sapeo) and chosen.critical == "selection"
    if box.directions and chosen.surrogate.directional and thrifty:
        return "ga"
    return "cma" if objectives == 1 else "sms-emoa"


def _base(
    name: BaseName,
    box: Box,
    objectives: int,
    population: int | None,
    rng: np.random.Generator,
    start: Floats | None,
    brood: int | None = None,
) -> Base:
    if name in ("cma", "spherical-cma") and objectives > 1:
        raise InputError(f"{name} takes one objective, not {objectives}; use sms-emoa, mo-cma or auto")
    return make_base(name, box.levels, population, rng, start, directions=box.directions, brood=brood)
