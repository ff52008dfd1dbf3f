"""How the benchmarks read the clock and print."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

# Outside data, used where it is present.
SHARED = Path(__file__).parents[2] / "shared"


def best_seconds(job, *arguments, repeats=3):
    """The least wall-clock time of a few runs, after one to warm up."""
    job(*arguments)
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def process_cost(*arguments, repeats=3, **environment):
    """The least seconds and megabytes that Python takes with these arguments, start-up included."""
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([sys.executable, *map(str, arguments)], env=os.environ | environment, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"{arguments} failed")
        costs.append((time.perf_counter() - start, usage.ru_maxrss / 1024))
    return min(costs)


@contextmanager
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def report(job, ours, peer=""):
    print(f"| {job} | {ours} | {peer} |", flush=True)
