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
BUDGET = 30_000


class Batched:
    def __init__(self, function):
        self.evaluate = function


def ours(function, dimension, seed):
    return minimize(Batched(function), [-5] * dimension, 5, budget=BUDGET, target=1e-8, seed=seed).evaluations


def plain(function, dimension, seed):
    options = {"bounds": [-5, 5], "ftarget": 1e-8, "maxfevals": BUDGET, "seed": seed, "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(np.zeros(dimension), 2.5, options)
    while not strategy.stop():
        points = strategy.ask()
        strategy.tell(points, function(np.array(points)).tolist())
    return strategy.countevals


def measured(optimiser, *problem):
    runs = []
    for seed in range(1, 6):
        start = time.perf_counter()
        evaluations = optimiser(*problem, seed)
        runs.append((evaluations, 1e6 * (time.perf_counter() - start) / evaluations))
    return "{:,.0f} evaluations, {:.0f} µs each".format(*np.median(runs, axis=0))


def run():
    with one_core(), threadpool_limits(1):
        for name, dimension, function in FUNCTIONS:
            both = [measured(optimiser, function, dimension) for optimiser in (ours, plain)]
            report(f"{name}, {dimension} variables", both[0], f"Plain pycma: {both[1]}")
