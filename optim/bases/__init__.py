"""The base algorithms, which propose points and learn from rankings, by name."""

from typing import Literal

import numpy as np

from playbench.optim.arrays import Floats
from playbench.optim.bases.base import Base
from playbench.optim.bases.cmaes import CMA
from playbench.optim.bases.genetic import Genetic
from playbench.optim.bases.mo_cma import MOCMA
from playbench.optim.bases.random_search import RandomSearch
from playbench.optim.bases.sms_emoa import SMSEMOA
from playbench.optim.bases.spherical_cma import SphericalCMA

BaseName = Literal["random", "cma", "sms-emoa", "mo-cma", "ga", "spherical-cma"]
ELITIST = ("sms-emoa", "mo-cma", "ga")  # the bases with parents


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
