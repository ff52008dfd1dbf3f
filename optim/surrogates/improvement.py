"""How much a point would add to the result, with one objective or several."""

import numpy as np

from playbench.optim.arrays import Floats
from playbench.optim.pareto import MAX_EXACT_OBJECTIVES, hypervolume, non_dominated
from playbench.optim.surrogates.archive import HUGE

# The reference point, if the population spans 0 to 1.
REFERENCE = 1.1
# How many candidates have their hypervolume computed.
SHORTLIST = 16


def improvements(candidates: Floats, known: Floats, population: Floats) -> Floats:
    """For each candidate, a gain that is positive only if no `known` row is as good in every objective.

    All have a column for each objective, and are finite. The `population` gives the objectives their scales.
    """
    if not len(known):
        return np.ones(len(candidates))
    known = np.clip(known, -HUGE, HUGE)
    if known.shape[1] == 1:
        return np.asarray(known.min() - candidates[:, 0])
    origin, span = population.min(axis=0), np.ptp(population, axis=0)
    span = np.where(span > 1 / HUGE, span, 1)
    front, candidates = (
        np.clip((rows - origin) / span, -1e6, 1e6) for rows in (known[non_dominated(known)], candidates)
    )
    # By how much a candidate could worsen in every objective before a known row dominates it.
    leads: Floats = (front - candidates[:, None]).max(axis=2).min(axis=1)
    if front.shape[1] > MAX_EXACT_OBJECTIVES:
        return leads
    gains, reference = np.zeros(len(leads)), np.full(front.shape[1], REFERENCE)
    ahead = np.flatnonzero((leads > 0) & (candidates < reference).all(axis=1))
    for row in ahead[np.argsort(-leads[ahead], kind="stable")[:SHORTLIST]]:
        gains[row] = np.prod(reference - candidates[row]) - hypervolume(np.maximum(front, candidates[row]), reference)
    return gains
