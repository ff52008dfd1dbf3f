"""COCO's bbob-biobj: the mean hypervolume of all evaluated points within a budget, and own time an evaluation.

Values are scaled so that the ideal point is (0, 0) and the nadir, which is the reference point, is (1, 1). The search
is in [-5, 5]. The peers get our default populations and first step. Each run is cached, so the command resumes where it
was stopped. After changing an algorithm, pass --fresh or another --cache.
"""

import argparse
import itertools
import json
import tempfile
import time
from pathlib import Path

import cocoex
import moocore
import numpy as np
import scipy.linalg  # noqa: F401  (loaded now, so that it is neither timed nor left with its threads)
from deap import base, cma, creator
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.core.problem import Problem
from pymoo.optimize import minimize as pymoo_minimize
from threadpoolctl import threadpool_limits

from playbench.optim import Optimizer

BUDGETS = (10, 25, 50, 100, 200, 500, 1000)  # evaluations a dimension
# The suite's 55 functions are the pairs of these bbob functions.
PAIRS = list(itertools.combinations_with_replacement((1, 2, 6, 8, 13, 14, 15, 17, 20, 21), 2))
# Every fifth and the last, which take in all ten.
FUNCTIONS = (*range(1, 56, 5), 55)

creator.create("Pair", base.Fitness, weights=(-1.0, -1.0))
creator.create("Individual", list, fitness=creator.Pair)


class Recorder:
    """A function of the suite that keeps its values."""

    def __init__(self, function, dimension, instance):
        self.suite = cocoex.Suite(
            "bbob-biobj", f"instances:{instance}", f"dimensions:{dimension} function_indices:{function}"
        )
        self.problem, self.dimension = self.suite[0], dimension
        self.nadir = np.array(self.problem.largest_fvalues_of_interest)
        self.ideal = np.array([self.best(objective, part) for objective, part in enumerate(PAIRS[function - 1])])
        self.values, self.seconds = [], 0.0

    def best(self, objective, part):
        """cocoex does not tell the ideal point, so find the bbob instance that this objective is."""
        probe = np.ones(self.dimension)
        for instance in range(1, 100):
            single = cocoex.BareProblem("bbob", part, self.dimension, instance)
            if single(probe) == self.problem(probe)[objective]:
                return single.best_value()
        raise LookupError(f"no instance of bbob's f{part} is part of {self.problem.id}")

    def __call__(self, points):
        start = time.process_time()
        values = np.array([self.problem(x) for x in points])
        self.values.extend(values)
        self.seconds += time.process_time() - start
        return values

    def hypervolume(self, evaluations):
        scaled = (np.array(self.values[:evaluations]) - self.ideal) / (self.nadir - self.ideal)
        return float(moocore.hypervolume(scaled, ref=[1, 1]))


def pymoo_sms_emoa(function, budget, seed):
    class Wrapped(Problem):
        def _evaluate(self, points, out):
            out["F"] = function(points)

    problem = Wrapped(n_var=function.dimension, n_obj=2, xl=-5, xu=5)
    pymoo_minimize(problem, SMSEMOA(pop_size=40, n_offsprings=10), ("n_eval", budget), seed=seed)


def deap_mo_cma(function, budget, seed):
    def evaluated(individuals):
        for individual, values in zip(individuals, function(np.clip(individuals, -5, 5)), strict=True):
            # DEAP knows no bounds, so a point outside takes the nearest one's values and a small penalty.
            outside = np.maximum(np.abs(individual) - 5, 0)
            individual.fitness.values = tuple(values + 1e-6 * (outside @ outside))
        return individuals

    np.random.seed(seed)  # noqa: NPY002  (DEAP draws from the global generator)
    starts = np.random.default_rng(seed).uniform(-5, 5, (20, function.dimension))
    strategy = cma.StrategyMultiObjective(evaluated([creator.Individual(x) for x in starts]), sigma=1, lambda_=10)
    while len(function.values) < budget:
        strategy.update(evaluated(strategy.generate(creator.Individual)))


PEERS = {"pymoo-sms-emoa": pymoo_sms_emoa, "deap-mo-cma": deap_mo_cma}


def search(algorithm, function, budget, seed):
    if algorithm in PEERS:
        PEERS[algorithm](function, budget, seed)
        return
    optimizer = Optimizer([-5] * function.dimension, 5, objectives=2, algorithm=algorithm, budget=budget, seed=seed)
    while not optimizer.done:
        optimizer.tell(function(optimizer.ask()))


def run(algorithm, function, dimension, instance, budgets, options):
    """One run, from the cache if it is there: the hypervolume at each budget, then own milliseconds an evaluation."""
    path = options.cache / f"{algorithm}-f{function}-d{dimension}-i{instance}-b{options.budget}.json"
    if options.fresh or not path.exists():
        recorder = Recorder(function, dimension, instance)
        start = time.process_time()
        search(algorithm, recorder, options.budget * dimension, seed=10_000 * instance + 100 * dimension + function)
        own = 1000 * (time.process_time() - start - recorder.seconds) / len(recorder.values)
        partial = path.with_suffix(".partial")
        partial.write_text(json.dumps([*(recorder.hypervolume(budget * dimension) for budget in budgets), own]))
        partial.replace(path)
    return json.loads(path.read_text())


def row(labels, runs):
    print("|", " | ".join([*labels, *(f"{mean:.3f}" for mean in np.mean(runs, axis=0))]), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    everything = ["random", "pymoo-sms-emoa", "sms-emoa", "deap-mo-cma", "mo-cma"]
    parser.add_argument("--algorithms", nargs="+", default=everything, help=f"{', '.join(PEERS)}, or any of ours")
    parser.add_argument("--dimensions", nargs="+", type=int, default=[2, 5, 10])
    parser.add_argument("--instances", nargs="+", type=int, default=[4, 5, 6], help="1 to 3 are for tuning")
    parser.add_argument("--functions", nargs="+", type=int, default=FUNCTIONS, help="from 1 to 55")
    parser.add_argument("--budget", type=int, default=200, help="evaluations a dimension")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "playbench-biobj")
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
            own = [run(algorithm, function, dimension, instance, budgets, options) for instance in options.instances]
            runs += own
            if options.each:
                row([str(dimension), f"{algorithm}, f{function}"], own)
        row([str(dimension), algorithm], runs)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
