"""Log a search on a benchmark problem for IOHanalyzer. It needs the package `ioh`, and writes a new folder."""

import ioh

from playbench.optim import minimize
from playbench.suites import problem

BUDGET = 500

p = problem("mario-gan", function=13, instance=1, dimension=10)
wrapped = ioh.wrap_problem(p, p.name, dimension=p.dimension, instance=p.instance, lb=p.lower[0], ub=p.upper[0])
logger = ioh.logger.Analyzer(folder_name="ioh-data", algorithm_name="cma")  # it numbers a name that is taken
wrapped.attach_logger(logger)
minimize(wrapped, p.lower, p.upper, algorithm="cma", budget=BUDGET, seed=1)

x, value = wrapped.state.current_best.x, wrapped.state.current_best.y
wrapped.reset()  # ends the run in the log
logger.close()
print(f"{p.name}: {value:.4f} after {p.evaluations} evaluations, logged in {logger.output_directory}")
