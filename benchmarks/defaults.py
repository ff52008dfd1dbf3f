"""The best content in two seconds on one core: the mean over 3 seeds."""

import time

import numpy as np
from timing import one_core, report

from playbench.levels import Generator
from playbench.optim import Optimizer
from playbench.suites import LevelProblem, Objective, problem

SECONDS = 2
SEEDS = range(1, 4)


def searched(function, algorithm, seed):
    integers = getattr(function, "integers", None)
    # As `design_level` has it.
    population = 32 if algorithm == "cma" and isinstance(function, LevelProblem) else None
    settings = {"integers": integers, "algorithm": algorithm, "population": population}
    optimizer = Optimizer(function.lower, function.upper, **settings, budget=10**6, seed=seed)
    end = time.process_time() + SECONDS
    while time.process_time() < end:
        optimizer.tell(function.evaluate(optimizer.ask()))
    return optimizer.result


def run():
    def levels(**wishes):
        return LevelProblem(Generator.builtin(), Objective(**wishes), segments=2)

    single, several = ("cma", "random", "auto", "sapeo"), ("mo-cma", "sms-emoa", "random", "sapeo")
    jumps = levels(maximize="jumps")
    jobs = [
        ("Jumps in a level", jumps, single, lambda result: jumps.measure([result.x])[0, 0]),
        ("p4's win rate on a deck", problem("top-trumps", 3, 6, 128), single, lambda result: 1 - result.f),
        (
            "Hypervolume of enemies and coins",
            levels(maximize=["enemies", "coins"], front=True),
            several,
            lambda result: result.hypervolume([0, 0]),
        ),
        (
            "Hypervolume of f3 and f5",
            problem("top-trumps-biobj", 3, 6, 128),
            several,
            lambda result: result.hypervolume([1, 0.5]),
        ),
    ]
    with one_core():
        for job, function, algorithms, quality in jobs:
            function(function.upper)
            means = [np.mean([quality(searched(function, name, seed)) for seed in SEEDS]) for name in algorithms]
            rivals = ", ".join(f"`{name}`: {mean:.3g}" for name, mean in zip(algorithms[1:], means[1:], strict=True))
            report(job, f"`{algorithms[0]}`: {means[0]:.3g}", rivals)
