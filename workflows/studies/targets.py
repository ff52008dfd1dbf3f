"""What a run is measured against: its gap to the best known, and the targets for that gap."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from playbench.files import PathLike
from playbench.optim.arrays import Floats, Indices
from playbench.optim.pareto import hypervolume, non_dominated
from playbench.workflows.studies.cases import Case
from playbench.workflows.studies.results import Run

# All fall. COCO's: differences from the optimum, and from the reference front's hypervolume.
ABSOLUTE = 10 ** (np.arange(10, -41, -1) / 5)
HYPERVOLUME = np.concatenate([10 ** (np.arange(0, -51, -1) / 10), [0], -(10 ** (np.arange(-25, -19) / 5))])
# Shares of the way from a random vector's mean value to the best known.
RELATIVE = 10 ** (np.arange(0, -51, -1) / 25)
SLACK = 1e-9  # a gap that differs from a target by less than this share of it is rounding, as in cocopp
_MARGIN = 0.1  # of a front's range, by which the reference point lies beyond it, so that its ends count
_LIMIT = np.finfo(float).max / 8  # stands for infinity, as minus infinity is a legal value
_VOLUMES = 100  # computed for a run of more than two objectives
_OWN_BEST = "best of this study"


@dataclass(frozen=True)
class Yardstick:
    """Values are scaled so that `ideal` is 0 and `nadir` is 1 in each objective.

    With one objective, the gap is the best scaled value. With several it is `volume` less the hypervolume up to the
    nadir, or plus the distance to that box while no point lies within; if `relative`, as a share of `volume`.

    Attributes:
        source: Where the best comes from: "optimum", "COCO's reference", "best known" or "best of this study".
        targets: Gaps, from the easiest to the hardest.
        front: The best values themselves, a row each, where they are known.
    """

    source: str
    targets: Floats
    ideal: Floats
    nadir: Floats
    volume: float = 0.0
    relative: bool = False
    front: Floats | None = None

    def gaps(self, values: Floats) -> Floats:
        """After each row of a run's `values` or `potential`. A gap below 0 has beaten the best known."""
        scaled = (np.maximum(values, -_LIMIT) - self.ideal) / (self.nadir - self.ideal)
        if scaled.shape[1] == 1:
            return scaled[:, 0]
        volumes = _areas(scaled) if scaled.shape[1] == 2 else _volumes(scaled)
        distances = np.minimum.accumulate(np.linalg.norm(np.maximum(scaled - 1, 0), axis=1))
        gaps: Floats = (self.volume - volumes + distances) / (self.volume if self.relative else 1)
        return gaps

    def runtimes(self, when: Indices, gaps: Floats) -> Floats:
        """The evaluations until each target was reached, or infinity."""
        runtimes: Floats = np.append(when, np.inf)[np.searchsorted(-gaps, -self.targets - SLACK * abs(self.targets))]
        return runtimes


def yardstick(case: Case, runs: Sequence[Run], known: PathLike | None = None) -> Yardstick:
    """From a problem's runs that are done. `known` is a file of best-known values to use, if not ours."""
    if case.known and case.objectives == 1:
        ideal = np.array(case.known["ideal"])
        return Yardstick("optimum", ABSOLUTE, ideal, ideal + 1, front=ideal[np.newaxis])
    if case.known:
        ideal, nadir = np.array(case.known["ideal"]), np.array(case.known["nadir"])
        return Yardstick("COCO's reference", HYPERVOLUME, ideal, nadir, case.known["volume"])
    if case.is_game:
        from playbench.suites import best_known

        if best := best_known(case.record, known):
            return _relative("best known", best.values, best.typical)
    runs = [run for run in runs if len(run.values)]
    if not runs:  # no target is reached, whatever the scale
        ideal = np.zeros(case.objectives)
        return Yardstick(_OWN_BEST, RELATIVE, ideal, ideal + 1, 1, relative=True, front=np.empty((0, len(ideal))))
    values = np.clip(np.vstack([run.best_values for run in runs]), -_LIMIT, _LIMIT)
    firsts = np.clip([run.values[0] for run in runs], -_LIMIT, _LIMIT)
    return _relative(_OWN_BEST, values[non_dominated(values)], np.median(firsts, axis=0))


def _relative(source: str, front: Floats, typical: Floats) -> Yardstick:
    ideal, nadir = front.min(axis=0), np.maximum(front.max(axis=0), typical)
    # Where a random vector is as good as the best, only rounding parts them, and any unit will do.
    span = np.where(np.isclose(nadir, ideal, rtol=1e-12, atol=0), np.maximum(abs(ideal), 1), nadir - ideal)
    if len(ideal) == 1:
        return Yardstick(source, RELATIVE, ideal, ideal + span, relative=True, front=front)
    span = span * (1 + _MARGIN)
    volume = hypervolume((front - ideal) / span, np.ones(len(ideal)))
    return Yardstick(source, RELATIVE, ideal, ideal + span, volume, relative=True, front=front)


def _areas(scaled: Floats) -> Floats:
    """The area that the rows so far dominate, up to (1, 1)."""
    xs, ys = [-np.inf, 1.0], [1.0, -np.inf]  # a staircase that falls to the right
    area, areas = 0.0, []
    for x, y in scaled.tolist():
        first = last = bisect.bisect_left(xs, x)
        if x < 1 and y < ys[first - 1] and (xs[first] > x or y < ys[first]):
            left, top = x, ys[first - 1]
            while ys[last] >= y and last < len(xs) - 1:
                area += (xs[last] - left) * (top - y)
                left, top = xs[last], ys[last]
                last += 1
            area += (xs[last] - left) * (top - y)
            xs[first:last], ys[first:last] = [x], [y]
        areas.append(area)
    return np.array(areas)


def _volumes(scaled: Floats) -> Floats:
    """As `_areas`, but renewed only at some rows, the last among them."""
    volumes = np.zeros(len(scaled))
    for rows in np.unique(np.geomspace(1, len(scaled), _VOLUMES).round().astype(int)):
        volumes[rows - 1] = hypervolume(scaled[:rows], np.ones(scaled.shape[1]))
    return np.maximum.accumulate(volumes)
