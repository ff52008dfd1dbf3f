"""Every feature through every interface, at three sizes.

Each figure is a whole process on all cores, start-up included. Name words to run only the rows that have them:
python benchmarks/scaling.py check Gymnasium
"""

import shlex
import shutil
import sys
import tempfile
import tomllib
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

from timing import process_cost, report

COLUMNS = "Job", "Through", "Sizes", "Seconds", "MB", "Each, at ten times", "Growth", "Cores", "Beside"
WORKLOADS = Path(__file__).with_name("workloads.py").resolve()
RANKED = 5
NOISE = 0.2  # seconds; less work than this would let noise pass for growth


class Job(NamedTuple):
    """A row of jobs.toml."""

    name: str
    through: str
    unit: str
    sizes: list[int]
    run: str
    inputs: str = ""
    beside: str = ""
    seconds: float = 0


JOBS = [Job(**row) for row in tomllib.loads(WORKLOADS.with_name("jobs.toml").read_text(encoding="utf-8"))["jobs"]]


def cost_of(job, size, repeats):
    """In a new folder, with a cache that the smallest size has warmed."""
    words = shlex.split(job.run.format(size))
    command = ["-m", "playbench", *words] if job.through == "command line" else [WORKLOADS, *words]
    costs = []
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        if job.inputs:
            process_cost(WORKLOADS, job.inputs, size, repeats=1)
        for _ in range(repeats):
            shutil.rmtree("out", ignore_errors=True)
            costs.append(process_cost(*command, repeats=1, statuses=(0, 1) if job.run.startswith("balance") else (0,)))
    return min(costs)


def in_words(seconds):
    unit, size = next((pair for pair in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)) if seconds >= pair[1]), ("ns", 1e-9))
    return f"{seconds / size:.3g} {unit}"


def run(words=()):
    each, gaps = {}, {"Start-up, in seconds": {}, "Growth": {}, "Time as a share of what stands beside it": {}}
    for job in JOBS:
        title = f"{job.name}, {job.through}"
        if words and not any(word in title for word in words):
            continue
        sizes = *job.sizes, 10 * job.sizes[1]
        small, usual, large = costs = [cost_of(job, *pair) for pair in zip(sizes, (3, 2, 1), strict=True)]
        cost = max(large.seconds - small.seconds, 0) / (sizes[2] - sizes[0])
        each.setdefault(job.name, cost)
        growth = cost * (sizes[1] - sizes[0]) / max(usual.seconds - small.seconds, NOISE)
        rival, theirs = job.beside, job.seconds or each.get(job.beside)
        for gap, value in zip(gaps.values(), (small.seconds, growth, cost / theirs if theirs else 0), strict=True):
            if "peer" not in job.name:
                gap[title] = value
        report(
            job.name,
            job.through,
            f"{' / '.join(f'{size:,}' for size in sizes)} {job.unit}",
            " / ".join(f"{cost.seconds:.2f}" for cost in costs),
            " / ".join(f"{cost.megabytes:.0f}" for cost in costs),
            in_words(cost) if large.seconds - small.seconds > NOISE else "Too little to tell",
            f"{growth:.1f}",
            f"{large.cpu_seconds / large.seconds:.1f}",
            f"{rival.removesuffix(' (a peer)')}: {in_words(theirs)}" if theirs else "",
        )
    print("\nThe widest gaps:\n")
    for kind, gap in gaps.items():
        worst = sorted(gap, key=gap.get, reverse=True)[:RANKED]
        print(f"- {kind}: {'; '.join(f'{title} {gap[title]:.1f}' for title in worst)}.")


if __name__ == "__main__":
    run(sys.argv[1:])
