"""How the benchmarks read the clock and print."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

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


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process
    cpu_seconds: float


def process_cost(*arguments, repeats=3, statuses=(0,), **environment):
    """The quickest of a few runs of Python with these arguments, start-up included."""
    costs = []
    for _ in range(repeats):
        with tempfile.TemporaryFile() as errors:
            command, start = [sys.executable, *map(str, arguments)], time.perf_counter()
            process = subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
            costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime))
            errors.seek(0)
            if os.waitstatus_to_exitcode(status) not in statuses or b"Traceback" in errors.read():
                errors.seek(0)
                raise RuntimeError(f"{arguments} failed: {errors.read().decode()}")
    return min(costs)


@contextmanager
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def report(job, ours, *others):
    print(f"| {' | '.join([job, ours, *(others or [''])])} |", flush=True)
