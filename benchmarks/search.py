"""CMA-ES down to 1e-8 on one core: the median over 5 seeds."""

import time

import cma
import numpy as np
from threadpoolctl import threadpool_limits
from timing import one_core, report

from playbench.optim import minimize

FUNCTIONS = [
    ("Sphere", 10, lambda X: ((X - 1) ** 2).sum(axis=1)),
    ("Rosenbrock", 10, lambda X: (100 * (X[:, 1:] - X[:, :-1] ** 2) ** 2 + (1 - X[:, :-1]) ** 2).sum(axis=1)),
    ("Sphere", 80, lambda X: ((X - 1) ** 2).sum(axis=1)),
]
# Name, variables, how many of them are integers, values each, condition.
INTEGER_FUNCTIONS = [
    ("Sphere", 40, 40, 2, 1),
    ("Sphere", 40, 40, 3, 1),
    ("Sphere", 88, 88, 100, 1),
    ("Ellipsoid", 20, 10, 3, 1e6),
]
BUDGET = 30_000
OURS = {"algorithm": "cma", "budget": BUDGET, "target": 1e-8}


class Batched:
    def __init__(self, function):
        self.evaluate = function


def ours(function, dimension, seed):
    return minimize(Batched(function), [-5] * dimension, 5, seed=seed, **OURS).evaluations


def plain(function, dimension, seed):
    options = {"bounds": [-5, 5], "ftarget": 1e-8, "maxfevals": BUDGET, "seed": seed, "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(np.zeros(dimension), 2.5, options)
    while not strategy.stop():
        points = strategy.ask()
        strategy.tell(points, function(np.array(points)).tolist())
    return strategy.countevals


def ellipsoid(dimension, values, condition, seed):
    rng = np.random.default_rng(seed)
    optimum, weights = rng.integers(values, size=dimension), rng.permutation(np.geomspace(1, condition, dimension))
    return lambda X: (X - optimum) ** 2 @ weights


def ours_with_integers(dimension, integers, values, condition, seed):
    function = Batched(ellipsoid(dimension, values, condition, seed))
    return minimize(function, [0] * dimension, values - 1, integers=range(integers), seed=seed, **OURS).evaluations


def plain_with_integers(dimension, integers, values, condition, seed):
    """With our start, first step and doubling restarts."""
    function = ellipsoid(dimension, values, condition, seed)
    options = {"bounds": [0, values - 1], "ftarget": 1e-8, "maxfevals": BUDGET, "seed": seed, "verbose": -9}
    options["integer_variables"] = list(range(integers))
    _, strategy = cma.fmin2(function, np.full(dimension, (values - 1) / 2), values / 4, options, restarts=9)
    return strategy.countevals if "ftarget" in strategy.stop() else BUDGET


def measured(optimiser, *problem):
    runs = []
    for seed in range(1, 6):
        start = time.perf_counter()
        evaluations = optimiser(*problem, seed)
        runs.append((evaluations, 1e6 * (time.perf_counter() - start) / evaluations))
    evaluations, microseconds = np.median(runs, axis=0)
    count = f"{evaluations:,.0f}" if evaluations < BUDGET else f"not within {BUDGET:,}"
    return f"{count} evaluations, {microseconds:.0f} µs each"


def run():
    with one_core(), threadpool_limits(1):
        for name, dimension, function in FUNCTIONS:
            both = [measured(optimiser, function, dimension) for optimiser in (ours, plain)]
            report(f"{name}, {dimension} variables", both[0], f"Plain pycma: {both[1]}")
        for name, dimension, integers, values, condition in INTEGER_FUNCTIONS:
            problem = dimension, integers, values, condition
            both = [measured(optimiser, *problem) for optimiser in (ours_with_integers, plain_with_integers)]
            job = f"{name}, {dimension} variables, {integers} of them integers with {values} values"
            report(job, both[0], f"pycma's `integer_variables`: {both[1]}")
