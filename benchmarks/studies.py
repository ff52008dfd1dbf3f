"""Studies, as whole commands with their start-up."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import process_cost, report

BUSY = """
import time

def millisecond(x):
    end = time.thread_time() + 0.001
    while time.thread_time() < end:
        pass
    return x @ x

def free(x):
    return x @ x
"""
BARE = """
import sys, time
from busy import millisecond
from playbench.optim import minimize
for seeds in (1, int(sys.argv[1])):  # the first warms up
    start = time.perf_counter()
    for seed in range(seeds):
        minimize(millisecond, [-5] * 10, 5, algorithm="cma", budget=int(sys.argv[2]), seed=seed)
print(time.perf_counter() - start)
"""


def run():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "busy.py").write_text(BUSY)

        def cost(function, algorithm, seeds, budget, workers):
            study = Path(folder, "study.toml")
            problem = f'{{ code = "busy.py:{function}", lower = -5, upper = 5, dimension = 10 }}'
            study.write_text(f'algorithms = "{algorithm}"\nseeds = {seeds}\nbudget = {budget}\nproblems = {problem}')
            out = Path(folder, str(time.monotonic_ns()))
            return process_cost("-m", "playbench", "run", study, "--out", out, "--workers", workers, repeats=1)

        start_up = min(cost("free", "cma", 1, 1, 1)[0] for _ in range(3))
        report("A study of one evaluation", f"{start_up:.2f} s")
        for seeds, budget in ((400, 100), (1000, 10)):
            command = [sys.executable, "-c", BARE, str(seeds), str(budget)]
            bare = float(subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout)
            alone, both = (cost("millisecond", "cma", seeds, budget, workers)[0] for workers in (1, 2))
            shares = (
                f"{1 - bare / alone:.1%} of it not in `minimize`, or {1 - bare / (alone - start_up):.1%} after start-up"
            )
            report(f"{seeds:,} runs of {budget} evaluations of 1 ms, on one core", f"{alone:.1f} s; {shares}")
            report("The same on two cores", f"{both:.1f} s, {alone / both:.2f} times as fast")
        for seeds in (1000, 100_000):
            seconds, megabytes, _ = cost("free", "random", seeds, 10, 2)
            report(
                f"{seeds:,} runs of 10 free evaluations", f"{seconds:.1f} s; {megabytes:.0f} MB in the largest process"
            )
