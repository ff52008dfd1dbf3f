"""Average runtimes and simulated restarts (Volz, section 2.2). A function's instances and seeds are its restarts."""

from typing import NamedTuple

import numpy as np

from playbench.optim.arrays import Floats, Indices
from playbench.workflows.reporting import statistics
from playbench.workflows.reporting.group import Group
from playbench.workflows.studies.targets import ABSOLUTE

_SAMPLES = 100  # for each function and target, at least


class FunctionRuntimes(NamedTuple):
    """A function's part of an aRT table. The arrays have a row for each algorithm.

    Attributes:
        art, successes: For each target, all evaluations over the runs that reached it (or infinity), and those runs.
        final_gaps: The median.
        best: The algorithm with the lowest ranks of final gaps.
        p, p_holm: That its final gaps lie below those of every other, before and after correcting over the functions.
    """

    group: Group
    art: Floats
    successes: Indices
    final_gaps: Floats
    best: int
    p: float
    p_holm: float


def art_table(group: Group) -> list[FunctionRuntimes]:
    """For a group of one dimension."""
    rows = list(map(_function_runtimes, group.by_function()))
    p_values = statistics.holm([row.p for row in rows]).tolist()
    return [row._replace(p_holm=p) for row, p in zip(rows, p_values, strict=True)]


def table_targets(group: Group) -> list[int]:
    """The places of the few targets that a table shows."""
    if group.targets is ABSOLUTE:
        return [5, 10, 15, 20, 25, 35, 50]
    return [0, 10, 20, 30, 40, 50]


def runtime_distribution(group: Group, times: Floats) -> Floats:
    """(algorithms, times) shares of the functions' targets that are reached if a run that fails is restarted."""
    rng = np.random.default_rng(group.seed)
    shares: Floats = np.mean([_restarted(function, times, rng) for function in group.by_function()], axis=0)
    return shares


def _function_runtimes(group: Group) -> FunctionRuntimes:
    reached = np.isfinite(group.runtimes)
    successes = reached.sum(axis=0)
    with np.errstate(divide="ignore"):
        art = np.where(reached, group.runtimes, group.evaluations[:, :, np.newaxis]).sum(axis=0) / successes
    # A run may stop at the last of these targets, so what lies below it is chance.
    finals = np.maximum(group.gaps[:, :, -1], ABSOLUTE[-1]) if group.targets is ABSOLUTE else group.gaps[:, :, -1]
    best, p = statistics.lowest_of_all(finals.round(statistics.DECIMALS))
    return FunctionRuntimes(group, art, successes, np.median(finals, axis=0), best, p, p)


def _restarted(group: Group, times: Floats, rng: np.random.Generator) -> Floats:
    runtimes, (runs, algorithms, targets) = group.runtimes, group.runtimes.shape
    turns = -(-_SAMPLES // runs)  # in which each run comes first
    counts = np.zeros(algorithms * (len(times) + 1))

    def count(algorithm: Indices, totals: Floats, weight: int) -> None:
        places = algorithm * (len(times) + 1) + np.searchsorted(times, totals)
        counts[:] += weight * np.bincount(places, minlength=len(counts))

    reached = np.isfinite(runtimes)
    count(np.nonzero(reached)[1], runtimes[reached], turns)
    run, algorithm, target = (np.repeat(it, turns) for it in np.nonzero(~reached & reached.any(axis=0)))
    spent = np.zeros(len(run))
    while len(run):
        spent += group.evaluations[run, algorithm]
        run = rng.integers(runs, size=len(run))
        totals = spent + runtimes[run, algorithm, target]
        count(algorithm, totals, 1)
        going = np.isinf(totals) & (spent < times[-1])
        run, algorithm, target, spent = run[going], algorithm[going], target[going], spent[going]
    shares: Floats = counts.reshape(algorithms, -1)[:, :-1].cumsum(axis=1) / (runs * turns * targets)
    return shares
