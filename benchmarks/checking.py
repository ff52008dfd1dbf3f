"""Checking levels, as whole commands with their start-up."""

import subprocess
import sys
import tempfile
from pathlib import Path

from timing import process_cost, report

# In another process, which keeps this one small: a child's peak memory is never reported below its parent's.
WRITE_LEVELS = """
import sys
from playbench.levels import GeneratedLevels, Generator
for index, level in enumerate(GeneratedLevels(Generator.builtin()).take(10_000, seed=1)):
    level.save(f"{sys.argv[1]}/{index // 1000}/{index // 100 % 10}/{index % 100}.txt")
"""


def run():
    def cost(path, *options, repeats=1):
        return process_cost("-m", "playbench", "check", path, "--json", "--fail-on", "none", *options, repeats=repeats)

    def scaling(job, levels, *arguments):
        (alone, megabytes, _), (both, *_) = (cost(*arguments, "--workers", workers) for workers in (1, 2))
        report(f"{job}, on one core", f"{levels / alone:,.1f} a second, {megabytes:.0f} MB")
        report("The same on two cores", f"{levels / both:,.1f} a second, {alone / both:.2f} times as many")

    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-c", WRITE_LEVELS, folder], check=True)
        one, hundred, thousand = (Path(folder, part) for part in ("0/0/0.txt", "0/0", "0"))
        report("One generated level of 58 columns", "{:.2f} s, {:.0f} MB".format(*cost(one, repeats=3)))
        report("Its verdict only", "{:.2f} s, {:.0f} MB".format(*cost(one, "--verdicts-only", repeats=3)))
        seconds, megabytes, _ = cost(thousand, "--verdicts-only", "--workers", 1, repeats=2)
        report("The verdicts of 1,000, on one core", f"{1000 / seconds:,.1f} a second, {megabytes:.0f} MB")
        scaling("The verdicts of 10,000", 10_000, folder, "--verdicts-only")
        scaling("Verdict and difficulty of 100", 100, hundred)
