"""The study of Vallade's section 4.2.2: searches for tours among random cities, beside the exact optimum."""

import contextlib
import itertools
import json
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import t as student

from playbench import records
from playbench.errors import InputError, checked_seed, whole_number
from playbench.files import PathLike, check_free
from playbench.optim.tours.search import EXACT, MAX_CITIES, TOUR_ALGORITHMS, find_tour
from playbench.parallel import spread
from playbench.progress import progress_bar

THESIS_SIZES = (*range(5, 15), *range(15, 50, 5), *range(50, 100, 10), *range(100, 261, 20))
SIZES = (*range(5, 16), 20, 30, 50, 70, 100, 160, 260)
EXACT_UP_TO = 15
MAX_RUNS = 1000

_HEADER = b"playbench tour study, version 1"  # changes whenever a search does
_ITERATIONS = 2000
_COLOURS = {"aco": "#e07b00", "ga": "#2a6fbb", "dpso": "#c2185b", EXACT: "#222222"}


class _Job(NamedTuple):
    cities: int
    algorithm: str
    run: int
    seed: int
    capped: bool

    @property
    def key(self) -> bytes:
        return ",".join(map(str, self)).encode()


@dataclass(frozen=True)
class TourStudy:
    """A row for each number of cities and algorithm.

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


def tour_study(
    *,
    full: bool = False,
    sizes: Sequence[int] | None = None,
    runs: int | None = None,
    capped: bool = False,
    seed: int = 0,
    journal: PathLike | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> TourStudy:
    """Run every search on closed tours of uniform points in the unit square. All get the same new points in each run.

    Args:
        full: The thesis's 31 sizes and 100 runs, in place of 18 sizes and 10 runs. `sizes` and `runs` override either.
        capped: Whether searches with the improvement criterion also stop at 2,000 iterations.
        journal: A file that keeps each finished run, so that another call goes on from there.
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
    with _journal(journal) as (found, keep), progress_bar("Tours", wanted=progress) as report:
        missing, done = [job for job in jobs if job.key not in found], itertools.count(1)
        for name in {job.algorithm for job in missing}:
            find_tour(np.ones((3, 3)), name, iterations=1)  # loads the kernels, whose time is no search's

        def work(job: _Job) -> None:
            keep(job.key, _search(job))
            report(next(done), len(missing))

        spread(work, missing, workers)
    groups = {
        group: np.array([found[job.key] for job in own])
        for group, own in itertools.groupby(jobs, lambda job: (job.cities, job.algorithm))
    }
    return TourStudy([_row(*group, results, groups.get((group[0], EXACT))) for group, results in groups.items()])


def _search(job: _Job) -> list[float]:
    rng = np.random.default_rng([job.seed, job.cities, job.run])
    points = rng.random((job.cities, 2))
    costs, start = np.linalg.norm(points[:, None] - points, axis=2), time.thread_time()
    tour = find_tour(
        costs, job.algorithm, iterations=_ITERATIONS if job.capped else None, seed=int(rng.integers(2**63))
    )
    return [tour.length, time.thread_time() - start, tour.iterations]


@contextlib.contextmanager
def _journal(path: PathLike | None) -> Iterator[tuple[dict[bytes, list[float]], Callable[[bytes, list[float]], None]]]:
    """The runs that are finished, and a function that adds one."""
    found: dict[bytes, list[float]] = {}
    if path is None:
        yield found, found.__setitem__
        return
    check_free(path, overwrite=True).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("ab", buffering=0) as writer, Path(path).open("rb") as reader:
        if not (header := reader.readline(100)):
            writer.write(_HEADER)
        elif header.rstrip(b"\n") != _HEADER:
            raise InputError(f"{path} is not the journal of a tour study by this version; name another file")
        found.update((key, json.loads(records.text_at(reader, at))) for key, at in list(records.scan(reader)))

        def keep(key: bytes, result: list[float]) -> None:
            records.append(writer, key, json.dumps(result).encode())
            found[key] = result

        yield found, keep


def _row(cities: int, algorithm: str, results: Any, exact: Any) -> dict[str, Any]:
    lengths, seconds, iterations = results.T
    excess = None if exact is None else np.round(lengths / exact[:, 0] - 1, 12) + 0.0
    row: dict[str, Any] = {"cities": cities, "algorithm": algorithm, "runs": len(results)}
    for name, values in {"length": lengths, "seconds": seconds, "iterations": iterations, "excess": excess}.items():
        mean = low = high = None
        if values is not None:
            mean = float(values.mean())
            if len(values) > 1:
                half = float(student.ppf(0.975, len(values) - 1) * values.std(ddof=1) / len(values) ** 0.5)
                low, high = mean - half, mean + half
        row |= {name: mean, f"{name}_low": low, f"{name}_high": high}
    return row | {"optimal": None if excess is None else float((excess <= 1e-9).mean())}
