"""Verdicts of `solve`, on one core."""

import csv
import tarfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from timing import SHARED, best_seconds, report

from playbench.agents import solve
from playbench.levels import Generator, Level, corpus

PUZZLES = Path(__file__).parents[1] / "tests/data/puzzles"


def verdicts(levels, **settings):
    """How many got each verdict, the seconds in all, and the most that a proof and an "unknown" took."""
    counts, longest, total = Counter(), Counter(), 0
    for level in levels:
        start = time.perf_counter()
        verdict = solve(level, **settings).verdict
        seconds = time.perf_counter() - start
        counts[verdict] += 1
        longest[verdict], total = max(longest[verdict], seconds), total + seconds
    parts = [f"{counts[verdict]:,} {verdict}" for verdict in ("solved", "unsolvable", "unknown")]
    return f"{', '.join(parts)}, in {total:.1f} s; a proof at most {longest['unsolvable']:.2f} s"


def long_level(columns, pit, cannons=True):
    """A bullet might carry the player over the pit, so a level with cannons is much harder to settle."""
    grid = np.hstack([level.grid for level in corpus.load()] * 4)[:, : columns - 30]
    if pit:
        grid[:, -60:] = 2
    symbols = Level.from_grid(grid).symbols
    return Level(symbols if cannons else np.where(np.isin(symbols, list(b"B*")), ord("X"), symbols))


def timed(level):
    start = time.perf_counter()
    return f"{solve(level).verdict} in {1000 * (time.perf_counter() - start):,.0f} ms"


def run():
    solve(long_level(100, pit=True))
    times = {
        path.stem: best_seconds(solve, Level.load(path), int(path.stem.endswith("-large")))
        for path in PUZZLES.iterdir()
    }
    report(f"The slowest of the tests' {len(times)} mazes and puzzles", f"{1000 * max(times.values()):.0f} ms")
    for job, *kind in (("", False), (", ending in a pit", True, False), (", with a pit and cannons", True)):
        report(f"1,000 and 10,000 columns{job}", "; ".join(timed(long_level(size, *kind)) for size in (1000, 10_000)))
    if not SHARED.is_dir():
        return

    with (SHARED / "mario/levels/peer.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for job, original, won in (
        ("The 15 original levels", True, "1"),
        ("The 169 generated that the peer wins", False, "1"),
    ):
        chosen = [row for row in rows if row["level"].startswith("original") == original and row["won"] == won]
        levels = [Level.load(SHARED / "mario/levels" / row["level"]) for row in chosen]
        seconds = best_seconds(lambda levels=levels: [solve(level, timer=30) for level in levels])
        solved, theirs = (
            sum(bool(solve(level, timer=30)) for level in levels),
            sum(float(row["cpu_ms"]) for row in chosen),
        )
        report(job, f"{solved} solved in {1000 * seconds:.1f} ms", f"MFF A* Grid: {theirs:,.0f} ms")
    lost = [Level.load(SHARED / "mario/levels" / row["level"]) for row in rows if row["won"] == "0"]
    report("The other 11", verdicts(lost, timer=30), "It wins none, in 117 s")
    with tarfile.open(SHARED / "mario/levels-more.tar.gz") as archive:
        more = [Level.parse(archive.extractfile(member).read().decode()) for member in archive if member.isfile()]
    report("180 more from the same generators, not tuned on", verdicts(more, timer=30))
    for path in sorted(SHARED.glob("gbea/generators/*/*.pth")):
        gan = Generator.load(path)
        grids = gan.decode(np.random.default_rng(2027).uniform(-1, 1, (1000, gan.latent_size)))
        name = path.parent.name.removesuffix("-5000")
        report(f"1,000 random levels of the published {name}", verdicts(map(Level.from_grid, grids), timer=30))
