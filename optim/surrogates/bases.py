"""The bases by name, and one that writes its rankings to a log."""

import numpy as np

from playbench.optim.arrays import Floats, Indices
from playbench.optim.base import Base
from playbench.optim.cmaes import CMA
from playbench.optim.genetic import Genetic
from playbench.optim.mo_cma import MOCMA
from playbench.optim.random_search import RandomSearch
from playbench.optim.sms_emoa import SMSEMOA
from playbench.optim.spherical_cma import SphericalCMA
from playbench.optim.surrogates.log import Recorder
from playbench.optim.surrogates.settings import BaseName


def make_base(
    name: BaseName,
    levels: Floats,
    population: int | None,
    rng: np.random.Generator,
    start: Floats | None = None,
    *,
    directions: int = 0,
    brood: int | None = None,
) -> Base:
    """A base with parents takes `start` as the first rows of its first pool. `brood` is for "ga"."""
    if name == "ga":
        return Genetic(levels, population, rng, start, directions, brood)
    if name == "spherical-cma" and directions:
        return SphericalCMA(levels, population, rng, directions)
    if name in ("sms-emoa", "mo-cma"):
        return (SMSEMOA if name == "sms-emoa" else MOCMA)(levels, population, rng, start)
    return (RandomSearch if name == "random" else CMA)(levels, population, rng)


class Recorded(Base):
    """For a strategy that evaluates everything, and so needs to know nothing of logs."""

    def __init__(self, base: Base, recorder: Recorder) -> None:
        self._base, self._recorder = base, recorder

    def propose(self) -> Floats:
        self._pool = self._base.propose()
        return self._pool

    @property
    def carried(self) -> Indices:
        return self._base.carried

    def selected(self, rows: int) -> int:
        return self._base.selected(rows)

    def order(self, values: Floats) -> Indices:
        return self._base.order(values)

    def update(self, ranking: Indices, values: Floats) -> None:
        rows = len(values)
        self._recorder.ranked(self._pool, values.reshape(rows, -1), np.ones(rows, bool), ranking, self._base)
        self._base.update(ranking, values)
