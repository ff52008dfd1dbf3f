"""The study of Vallade's section 4.2.2: searches for tours among random cities, beside the exact optimum."""

import itertools
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from scipy.special import stdtrit

from playbench.errors import InputError, checked_seed, whole_number
from playbench.files import PathLike
from playbench.optim.tours.search import EXACT, MAX_CITIES, TOUR_ALGORITHMS, find_tour
from playbench.parallel import worker_count
from playbench.progress import Progress, progress_bar
from playbench.workflows.checkpoints import checkpoint_at

THESIS_SIZES = (*range(5, 15), *range(15, 50, 5), *range(50, 100, 10), *range(100, 261, 20))
SIZES = (*range(5, 16), 20, 30, 50, 70, 100, 160, 260)
EXACT_UP_TO = 15
MAX_RUNS = 1000

_ITERATIONS = 2000
_COLOURS = {"aco": "#e07b00", "ga": "#2a6fbb", "dpso": "#c2185b", EXACT: "#222222"}


class _Job(NamedTuple):
    cities: int
    algorithm: str
    run: int
    seed: int
    capped: bool


@dataclass(frozen=True)
class TourStudy:
    """What `study_tours` found: a row for each number of cities and algorithm.

    A row has `cities`, `algorithm`, `runs`, and the means `length`, `seconds` (of one core), `iterations` and `excess`
    (the share by which a tour is longer than the optimum). Each mean has a 95% interval, as in `length_low` and
    `length_high`. `optimal` is the share of runs that found the optimum. What cannot be known is None.
    """

    rows: list[dict[str, Any]]

    def figure(self) -> Figure:
        """Length and time at all sizes, and in detail at the small ones, like the thesis's figures 22 to 25."""
        figure = Figure(figsize=(10, 7), dpi=100, layout="constrained")
        panels = figure.subplots(2, 2)
        small = [row for row in self.rows if row["cities"] <= EXACT_UP_TO]
        plots = [
            (self.rows, "length", 1, "Length of the tour"),
            (small, "excess", 100, "Longer than the optimum, %"),
            (self.rows, "seconds", 1000, "Milliseconds"),
            (small, "seconds", 1000, "Milliseconds, in detail"),
        ]
        for panel, (rows, measure, unit, title) in zip(panels.flat, plots, strict=True):
            for name in TOUR_ALGORITHMS:
                columns = "cities", measure, f"{measure}_low", f"{measure}_high"
                table = [[row[column] for column in columns] for row in rows if row["algorithm"] == name]
                cities, mean, low, high = np.array(table, float).reshape(-1, 4).T
                colour, style = _COLOURS[name.removesuffix("-ic")], ".--" if name.endswith("-ic") else ".-"
                panel.plot(cities, unit * mean, style, color=colour, label=name if name == EXACT else name.upper())
                panel.fill_between(cities, unit * np.maximum(low, 0), unit * high, color=colour, alpha=0.1, lw=0)
            panel.set_title(title, loc="left")
            panel.set_xlabel("Cities")
            panel.spines[["top", "right"]].set_visible(False)
        panels[1, 0].set_yscale("log", nonpositive="mask")
        panels[0, 0].legend(frameon=False)
        return figure


def study_tours(
    *,
    full: bool = False,
    sizes: Sequence[int] | None = None,
    runs: int | None = None,
    capped: bool = False,
    seed: int = 0,
    checkpoint: PathLike | None = None,
    workers: int | None = None,
    progress: Progress = False,
) -> TourStudy:
    """Compare the searches for tours, as in section 4.2.2 of Vallade's thesis.

    The tours are closed, through uniform points in the unit square. All searches get the same new points in each run.

    Args:
        full: The thesis's 31 sizes and 100 runs, in place of 18 sizes and 10 runs. `sizes` and `runs` override either.
        capped: Whether searches with the improvement criterion also stop at 2,000 iterations.
        checkpoint: A file that keeps each finished run, so that another call goes on from there.
    """
    wanted = (THESIS_SIZES if full else SIZES) if sizes is None else sizes
    counts = sorted({whole_number("a number of cities", size, 3, MAX_CITIES) for size in wanted})
    runs = (100 if full else 10) if runs is None else whole_number("runs", runs, 1, MAX_RUNS)
    if not counts:
        raise InputError("a study of tours needs at least one size")
    jobs = [
        _Job(cities, name, run, checked_seed(seed), bool(capped) or not name.endswith("-ic"))
        for cities, name, run in itertools.product(counts, TOUR_ALGORITHMS, range(runs))
        if name != EXACT or cities <= EXACT_UP_TO
    ]
    with checkpoint_at(checkpoint) as kept, progress_bar("Tours", wanted=progress) as report:
        found = dict(zip(jobs, kept.answers(_search, jobs, worker_count(workers), report), strict=True))
    groups = {
        group: np.array([found[job] for job in own])
        for group, own in itertools.groupby(jobs, lambda job: (job.cities, job.algorithm))
    }
    return TourStudy([_row(*group, results, groups.get((group[0], EXACT))) for group, results in groups.items()])


def _search(job: _Job) -> list[float]:
    find_tour(np.ones((3, 3)), job.algorithm, iterations=1)  # loads the kernels, whose time is no search's
    rng = np.random.default_rng([job.seed, job.cities, job.run])
    points = rng.random((job.cities, 2))
    costs, start = np.linalg.norm(points[:, None] - points, axis=2), time.thread_time()
    tour = find_tour(
        costs, job.algorithm, iterations=_ITERATIONS if job.capped else None, seed=int(rng.integers(2**63))
    )
    return [tour.length, time.thread_time() - start, tour.iterations]


def _row(cities: int, algorithm: str, results: Any, exact: Any) -> dict[str, Any]:
    lengths, seconds, iterations = results.T
    excess = None if exact is None else np.round(lengths / exact[:, 0] - 1, 12) + 0.0
    row: dict[str, Any] = {"cities": cities, "algorithm": algorithm, "runs": len(results)}
    for name, values in {"length": lengths, "seconds": seconds, "iterations": iterations, "excess": excess}.items():
        mean = low = high = None
        if values is not None:
            mean = float(values.mean())
            if len(values) > 1:
                half = float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / len(values) ** 0.5)
                low, high = mean - half, mean + half
        row |= {name: mean, f"{name}_low": low, f"{name}_high": high}
    return row | {"optimal": None if excess is None else float((excess <= 1e-9).mean())}
