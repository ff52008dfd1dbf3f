"""Whole commands, start-up included."""

import tempfile
from pathlib import Path

from timing import process_cost, report

FIRST_RESULT = """
from playbench.suites import problem
problem("mario-gan", function=22)([0.5] * 10)
"""


def run():
    def show(job, *arguments, **options):
        report(job, "{:.2f} s, {:.0f} MB".format(*process_cost(*arguments, **options)))

    show("`import playbench`", "-c", "import playbench")
    show("`playbench --help`", "-m", "playbench", "--help")
    with tempfile.TemporaryDirectory() as folder:
        cache = {"PLAYBENCH_CACHE": folder}
        optimize = ["-m", "playbench", "optimize", "mario", "--out", folder, "--force"]
        everything = [*optimize, "--budget", 1, "--minimize", "scared.jumps"]
        show("A first `optimize`, which compiles", *everything, repeats=1, **cache)
        show("A first A* evaluation in a new process", "-c", FIRST_RESULT, **cache)
        show("`make demo`", *optimize, "--segments", 2, "--seed", 1, repeats=1, **cache)
        check = ["-m", "playbench", "check", Path(folder, "level.txt")]
        show("A first `check`, which compiles", *check, repeats=1, PLAYBENCH_CACHE=str(Path(folder, "cold")))
