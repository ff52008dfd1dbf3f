"""Dominance and hypervolume, all objectives minimised. moocore is imported at first use."""

import math

import numpy as np

from playbench.optim.arrays import Floats, Indices, Mask

# Where selection puts its reference point, if a front spans 0 to 1. It is far, so that the ends of a front are kept.
REFERENCE = 11.0
# Objectives. Exact volumes take time exponential in them, so beyond these we estimate.
MAX_EXACT_OBJECTIVES = 3
MAX_EXACT_VOLUME = 5
LARGEST = np.finfo(np.float64).max
_SAFE_POWER = 45  # of two: 20 such lengths multiply to a finite number


def non_dominated(values: Floats) -> Mask:
    """The rows that no other dominates; of equal rows, the first. There must be no NaN."""
    import moocore

    kept: Mask = moocore.is_nondominated(np.clip(values, -LARGEST, LARGEST), keep_weakly=True)
    rows = np.flatnonzero(kept)
    rows = rows[np.lexsort(values[rows].T)]
    kept[rows[1:][(values[rows[1:]] == values[rows[:-1]]).all(axis=1)]] = False
    return kept


def hypervolume(values: Floats, reference: Floats, *, rough: bool = False) -> float:
    """The volume that the rows dominate and that dominates `reference`. A `rough` one is cheap in many objectives."""
    import moocore

    inside = values[(values < reference).all(axis=1)]
    if np.isinf(inside).any():
        return math.inf
    if not len(inside):
        return 0.0
    # Powers of two change no digit, and keep moocore's differences and products finite.
    powers = np.maximum(np.frexp(np.maximum(np.abs(reference), -inside.min(axis=0)))[1] - _SAFE_POWER, 0)
    inside, reference = np.ldexp(inside, -powers), np.ldexp(reference, -powers)
    if len(reference) <= (MAX_EXACT_OBJECTIVES if rough else MAX_EXACT_VOLUME):
        volume = moocore.hypervolume(inside, ref=reference)
    else:
        volume = moocore.hv_approx(inside, ref=reference, nsamples=2**8 if rough else 2**17)
    with np.errstate(over="ignore"):
        return float(np.ldexp(volume, powers.sum()))


def pareto_order(values: Floats, selected: int) -> Indices:
    """The rows from best to worst: by front, then by what each adds to its front's hypervolume.

    The front that `selected` cuts loses its least useful rows one by one. Rows with infinity follow all finite ones,
    and rows with NaN come last. Of equal rows the later goes first, so that a population can drift across a plateau.
    """
    import moocore

    usable = (values < np.inf).all(axis=1)
    rows, failed = np.flatnonzero(usable)[::-1], np.flatnonzero(~usable)[::-1]
    ordered = []
    if len(rows):
        # Halved, so that no difference overflows.
        finite = np.maximum(values[rows], -LARGEST) / 2
        ranks = moocore.pareto_rank(finite)
        by_rank, start = np.argsort(ranks, kind="stable"), 0
        for end in np.cumsum(np.bincount(ranks - ranks.min())).tolist():
            front = by_rank[start:end]
            if len(front) > 2:
                front = front[_by_contribution(finite[front], end - selected if start < selected else 0)]
            ordered.append(rows[front])
            start = end
    if len(failed):
        faults = np.isposinf(values[failed]).sum(axis=1) + np.isnan(values[failed]).sum(axis=1) * (values.shape[1] + 1)
        ordered.append(failed[np.argsort(faults, kind="stable")])
    return np.concatenate(ordered)


def _by_contribution(front: Floats, surplus: int) -> Indices:
    """The rows of one front, best first. The last `surplus` are found by removing the worst again and again."""
    low = front.min(axis=0)
    span = front.max(axis=0) - low
    scaled = (front - low) / np.where(span > 0, span, 1)
    if front.shape[1] == 2:
        return _by_area(scaled, surplus)
    left, removed = np.arange(len(front)), list[int]()
    while True:
        order = np.argsort(-_contributions(scaled[left]), kind="stable")
        if len(removed) + 1 >= surplus:
            return np.concatenate([left[order], np.array(removed[::-1], np.intp)])
        removed.append(int(left[order[-1]]))
        left = np.delete(left, order[-1])


def _contributions(scaled: Floats) -> Floats:
    import moocore

    if scaled.shape[1] <= MAX_EXACT_OBJECTIVES:
        return np.asarray(moocore.hv_contributions(scaled, ref=np.full(scaled.shape[1], REFERENCE)))
    # In their place: by how much a row could worsen before another dominates it.
    margins = np.full((len(scaled), len(scaled)), -np.inf)
    for column in scaled.T:
        np.maximum(margins, column - column[:, None], out=margins)
    np.fill_diagonal(margins, np.inf)
    return np.asarray(margins.min(axis=1))


def _by_area(scaled: Floats, surplus: int) -> Indices:
    """`_by_contribution` in the plane, where a removal changes only its neighbours' rectangles."""
    along = np.argsort(scaled[:, 0], kind="stable")
    rows, xs, ys = along.tolist(), [*scaled[along, 0].tolist(), REFERENCE], [REFERENCE, *scaled[along, 1].tolist()]
    areas = (np.diff(xs) * -np.diff(ys)).tolist()
    removed = []
    for _ in range(surplus):
        worst = areas.index(min(areas))
        removed.append(rows.pop(worst))
        del xs[worst], ys[worst + 1], areas[worst]
        for i in range(max(worst - 1, 0), min(worst + 1, len(areas))):
            areas[i] = (xs[i + 1] - xs[i]) * (ys[i] - ys[i + 1])
    return np.array([rows[i] for i in np.argsort(np.negative(areas), kind="stable")] + removed[::-1], np.intp)
