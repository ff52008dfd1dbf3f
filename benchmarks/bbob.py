"""COCO's bbob: the share of 51 targets that each algorithm reaches within a budget, and its own time an evaluation.

The targets run from 100 down to 1e-8 above the optimum, evenly spaced in the logarithm. Each run is cached, so the
command resumes where it was stopped. After changing an algorithm, pass --fresh or another --cache.
"""

import argparse
import contextlib
import io
import itertools
import json
import tempfile
import time
import warnings
from pathlib import Path

import cma
import cocoex
import numpy as np
import scipy.linalg  # noqa: F401  (loaded now, so that it is neither timed nor left with its threads)
from threadpoolctl import threadpool_limits

from playbench.optim import Optimizer

TARGETS = np.logspace(2, -8, 51)
BUDGETS = (10, 25, 50, 100, 200)  # evaluations a dimension
PEERS = {"pycma": cma.fmin2, "lq-cma": cma.fmin_lq_surr2}


class Finished(Exception):
    """The budget is spent or the last target reached."""


class Recorder:
    """A bbob function that keeps each value's distance to the optimum, and ends the run."""

    def __init__(self, function, dimension, instance, budget):
        self.problem = cocoex.BareProblem("bbob", function, dimension, instance)
        self.optimum = self.problem.best_value()
        self.budget, self.gaps, self.seconds = budget, [], 0.0

    def __call__(self, x):
        start = time.process_time()
        value = float(self.problem(np.asarray(x)))
        self.gaps.append(value - self.optimum)
        self.seconds += time.process_time() - start
        if len(self.gaps) == self.budget or self.gaps[-1] <= TARGETS[-1]:
            raise Finished
        return value


def search(algorithm, function, dimension, seed):
    if algorithm in PEERS:
        rng = np.random.default_rng(seed)
        options = {"seed": seed, "verbose": -9}
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            PEERS[algorithm](function, lambda: rng.uniform(-4, 4, dimension), 2, options, restarts=9)
    else:
        optimizer = Optimizer([-5] * dimension, 5, algorithm=algorithm, budget=function.budget, seed=seed)
        while not optimizer.done:
            optimizer.tell([function(x) for x in optimizer.ask()])


def run(algorithm, function, dimension, instance, options):
    """One run, from the cache if it is there: the evaluations to each target reached, their total, and own time."""
    path = options.cache / f"{algorithm}-f{function}-d{dimension}-i{instance}-b{options.budget}.json"
    if options.fresh or not path.exists():
        recorder = Recorder(function, dimension, instance, options.budget * dimension)
        start = time.process_time()
        with contextlib.suppress(Finished):
            search(algorithm, recorder, dimension, seed=10_000 * instance + 100 * dimension + function)
        seconds = time.process_time() - start - recorder.seconds
        best = np.minimum.accumulate(recorder.gaps)
        hits = [int(np.argmax(best <= target)) + 1 for target in TARGETS if best[-1] <= target]
        partial = path.with_suffix(".partial")
        partial.write_text(json.dumps({"hits": hits, "evaluations": len(best), "seconds": seconds}))
        partial.replace(path)
    return json.loads(path.read_text())


def row(labels, runs, dimension, budgets):
    hits = np.array([hit for one in runs for hit in one["hits"]])
    shares = [(hits <= budget * dimension).sum() / len(TARGETS) / len(runs) for budget in budgets]
    own = 1000 * sum(one["seconds"] for one in runs) / sum(one["evaluations"] for one in runs)
    print("|", " | ".join([*labels, *(f"{share:.3f}" for share in shares), f"{own:.2f}"]), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--algorithms", nargs="+", default=[*PEERS, "auto"], help="pycma, lq-cma, or any of ours")
    parser.add_argument("--dimensions", nargs="+", type=int, default=[2, 5, 10])
    parser.add_argument("--instances", nargs="+", type=int, default=[4, 5, 6], help="1 to 3 are for tuning")
    parser.add_argument("--functions", nargs="+", type=int, default=range(1, 25))
    parser.add_argument("--budget", type=int, default=BUDGETS[-1], help="evaluations a dimension")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "playbench-bbob")
    parser.add_argument("--fresh", action="store_true", help="run again, and replace what is cached")
    parser.add_argument("--each", action="store_true", help="add a row for each function")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    budgets = [budget for budget in BUDGETS if budget < options.budget] + [options.budget]
    print("| Dimension | Algorithm |", " | ".join(map(str, budgets)), "| Own ms an evaluation |")
    print("|--:|---|" + "--:|" * (len(budgets) + 1))
    for dimension, algorithm in itertools.product(options.dimensions, options.algorithms):
        runs = []
        for function in options.functions:
            own = [run(algorithm, function, dimension, instance, options) for instance in options.instances]
            runs += own
            if options.each:
                row([str(dimension), f"{algorithm}, f{function}"], own, dimension, budgets)
        row([str(dimension), algorithm], runs, dimension, budgets)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
