"""Minimise a benchmark problem of integers with SciPy's differential evolution."""

from scipy.optimize import Bounds, differential_evolution

from playbench.suites import problem

p = problem("top-trumps", function=3, instance=1, dimension=88)
result = differential_evolution(
    lambda columns: p.evaluate(columns.T),  # SciPy gives a batch with one vector in each column
    Bounds(p.lower, p.upper),
    integrality=[p.integers] * p.dimension,
    vectorized=True,
    updating="deferred",
    popsize=1,  # times the dimension
    maxiter=20,
    tol=0,
    polish=False,  # there is no gradient to follow
    seed=1,
)

x, value = result.x, result.fun
print(f"{p.name}: {value:.4f} after {p.evaluations} evaluations")
print(p.content(x).values)
