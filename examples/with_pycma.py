"""Minimise a benchmark problem with pycma, a generation at a time."""

import cma

from playbench.suites import problem

BUDGET = 500

p = problem("mario-gan", function=13, instance=1, dimension=10)
options = {"bounds": [p.lower, p.upper], "popsize": 10, "seed": 1, "verbose": -9}
search = cma.CMAEvolutionStrategy((p.lower + p.upper) / 2, 0.5, options)
while p.evaluations < BUDGET:  # pycma's own criteria would stop at the first plateau
    vectors = search.ask()
    search.tell(vectors, p.evaluate(vectors).tolist())

x, value = search.result.xbest, search.result.fbest
print(f"{p.name}: {value:.4f} after {p.evaluations} evaluations")
print(p.content(x).to_text())
