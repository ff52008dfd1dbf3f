"""What content that was chosen by one judge loses under the other."""

from dataclasses import dataclass

import numpy as np

from playbench.optim.arrays import Floats
from playbench.workflows.reporting import statistics

ROLES = ("judge", "stand_in")
FEWEST_TRIALS = 5  # for an interval
_MOST_LOTS, _SMALLEST_LOT = 20, 4


@dataclass(frozen=True)
class Loss:
    """All values are those of the role `under`, from episodes that had no part in the choice.

    Attributes:
        way: The best of "all" the content, the best of each of several "lots" of it, or the result of each "search".
        among: The size of a lot, or a search's budget.
        own, other: The mean value of what it chose itself, and of what the other chose.
        typical: The mean value of all the content.
        loss: By how much `other` is worse than `own`, with a 95% interval over the trials.
        share: The loss over the gain from `typical` to `own`, if there is one. 1 is as bad as not choosing.
    """

    way: str
    under: str
    trials: int
    among: int
    own: float
    other: float
    typical: float
    loss: float
    interval: tuple[float, float] | None
    share: float | None


def picked(values: Floats, sign: int, rng: np.random.Generator) -> list[Loss]:
    """From (roles, 2 plays, contents) values, of which the highest times `sign` is best.

    Lots share no content, so they are independent trials. A bootstrap of the one best of all would not be sound.
    """
    count = values.shape[2]
    ways = {"all": np.arange(count)[np.newaxis]}
    if (lots := min(count // _SMALLEST_LOT, _MOST_LOTS)) >= FEWEST_TRIALS:
        ways["lots"] = rng.permutation(count)[: count - count % lots].reshape(lots, -1)
    losses = []
    for way, rows in ways.items():
        first, again = sign * values[:, 0, rows], values[:, 1, rows]
        best = first == first.max(axis=2, keepdims=True)
        # A judge that ties would take any of its best, so their mean counts.
        scores = (best[:, np.newaxis] * again).sum(axis=3) / best.sum(axis=2)[:, np.newaxis]
        losses += both_ways(way, rows.shape[1], scores, values, sign, rng)
    return losses


def both_ways(way: str, among: int, scores: Floats, values: Floats, sign: int, rng: np.random.Generator) -> list[Loss]:
    """From (choosers, scorers, trials) scores."""
    losses, trials = [], scores.shape[2]
    for role, under in enumerate(ROLES):
        own, other, typical = scores[role, role], scores[1 - role, role], float(values[role, 1].mean())
        lost, gain = sign * (own - other) + 0.0, round(sign * float(own.mean() - typical), statistics.DECIMALS)
        draws = statistics.resampled_means(lost[:, np.newaxis], int(rng.integers(2**32)))[:, 0]
        low, high = statistics.interval(draws, trials)
        interval = None if trials < FEWEST_TRIALS or low is None or high is None else (low, high)
        means = float(own.mean()), float(other.mean()), typical, float(lost.mean())
        losses.append(Loss(way, under, trials, among, *means, interval, means[3] / gain if gain > 0 else None))
    return losses
