"""Minimise a benchmark problem with one of Nevergrad's optimisers. It needs the package `nevergrad`."""

import nevergrad as ng

from playbench.suites import problem

BUDGET = 500

p = problem("mario-gan", function=13, instance=1, dimension=10)
space = ng.p.Array(shape=(p.dimension,), lower=p.lower, upper=p.upper)
space.random_state.seed(1)
best = ng.optimizers.TwoPointsDE(space, budget=BUDGET).minimize(p)

x, value = best.value, best.loss
print(f"{p.name}: {value:.4f} after {p.evaluations} evaluations")
print(p.content(x).to_text())
