"""COCO's bbob-biobj: the mean hypervolume of all evaluated points within a budget, and own time an evaluation.

Values are scaled so that the ideal point is (0, 0) and the nadir, which is the reference point, is (1, 1). The search
is in [-5, 5]. The peers get our default populations and first step.
"""

import itertools
import time

import cocoex
import moocore
import numpy as np
from coco_runs import print_table
from deap import base, cma, creator
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.core.problem import Problem
from pymoo.optimize import minimize as pymoo_minimize

from playbench.optim import Optimizer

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


def run(algorithm, function, dimension, instance, budgets, seed):
    recorder = Recorder(function, dimension, instance)
    start = time.process_time()
    search(algorithm, recorder, budgets[-1], seed)
    seconds = time.process_time() - start - recorder.seconds
    return [*map(recorder.hypervolume, budgets), seconds, len(recorder.values)]


if __name__ == "__main__":
    print_table("biobj", __doc__, run, ["random", "pymoo-sms-emoa", "sms-emoa", "deap-mo-cma", "mo-cma"], FUNCTIONS)
