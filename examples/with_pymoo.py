"""Find the front of a bi-objective benchmark problem with NSGA-II. It needs the package `pymoo`."""

from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.optimize import minimize

from playbench.suites import problem

BUDGET = 4000

p = problem("mario-gan-biobj", function=1, instance=1, dimension=10)


class ForPymoo(Problem):
    def _evaluate(self, X, out):
        out["F"] = p.evaluate(X)


task = ForPymoo(n_var=p.dimension, n_obj=p.objectives, xl=p.lower, xu=p.upper)
result = minimize(task, NSGA2(pop_size=100), ("n_eval", BUDGET), seed=1)

print(f"{p.name}: the front of {' and '.join(p.measures)} after {p.evaluations} evaluations")
print(result.F[result.F[:, 0].argsort()])
