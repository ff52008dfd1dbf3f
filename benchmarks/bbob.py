"""COCO's bbob: the share of 51 targets that each algorithm reaches within a budget, and its own time an evaluation.

The targets run from 100 down to 1e-8 above the optimum, evenly spaced in the logarithm.
"""

import contextlib
import io
import time
import warnings

import cma
import cocoex
import numpy as np
from coco_runs import print_table

from playbench.optim import Optimizer

TARGETS = np.logspace(2, -8, 51)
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


def run(algorithm, function, dimension, instance, budgets, seed):
    recorder = Recorder(function, dimension, instance, budgets[-1])
    start = time.process_time()
    with contextlib.suppress(Finished):
        search(algorithm, recorder, dimension, seed)
    seconds = time.process_time() - start - recorder.seconds
    shares = [np.mean(min(recorder.gaps[:budget]) <= TARGETS) for budget in budgets]
    return [*shares, seconds, len(recorder.gaps)]


if __name__ == "__main__":
    print_table("bbob", __doc__, run, [*PEERS, "auto"], range(1, 25))
