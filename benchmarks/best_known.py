"""Print the tables of docs/best-known.md: the effort, and with --rivals, how often an optimiser beats the values."""

import itertools
import sys

import numpy as np

from playbench.optim import minimize
from playbench.suites import best_known, problem, suite

BUDGETS = {"cma": 1000, "auto": 100}  # evaluations for each dimension
BY_ASTAR = [*range(22, 31), *range(64, 73)]
# Each group's problems, and how many are drawn. Progress, f1 and f2 are left out, as nearly all are optimal.
GROUPS = {
    "Mario's tiles and Scared": (suite("mario-gan", [*range(1, 19), *range(34, 61), *range(76, 85)]), 40),
    "Mario's A*, 10 and 20 dimensions": (suite("mario-gan", BY_ASTAR, dimensions=[10, 20]), 5),
    "TopTrumps f3 to f5, 88 dimensions": (suite("top-trumps", [3, 4, 5], dimensions=88), 2),
}


def effort():
    print("| Suite | Problems | Proven optimal | Rounds | Evaluations of a problem: median | Least | Most |")
    print("|---" * 7 + "|")
    for name in ("mario-gan", "mario-gan-biobj", "top-trumps", "top-trumps-biobj"):
        entries = [best_known(each) for each in suite(name)]
        searched = [entry for entry in entries if not entry.optimal]
        counts = np.percentile([entry.evaluations for entry in searched], [50, 0, 100])
        figures = len(entries), len(entries) - len(searched), min(entry.rounds for entry in searched), *counts
        print(f"| `{name}` | " + " | ".join(f"{figure:,.0f}" for figure in figures) + " |")


def drawn(group, algorithm):
    problems, count = GROUPS[group]
    keys = np.random.default_rng(0).permutation(problems.keys)[:count]
    return [problem(problems.name, *key) for key in keys if algorithm == "cma" or key[2] == 10]  # auto's model is slow


def rival(each, algorithm):
    return minimize(
        each,
        each.lower,
        each.upper,
        algorithm=algorithm,
        directions=0,
        budget=BUDGETS[algorithm] * each.dimension,
        seed=1,
    )


def rivals(value=lambda each, algorithm: rival(each, algorithm).f):
    print("| Problems | Optimiser | Better | Equal | Worse | Share of the way: median | Most |\n" + "|---" * 7 + "|")
    for group, algorithm in itertools.product(GROUPS, BUDGETS):
        if problems := drawn(group, algorithm):
            best, typical = np.array([(known.values[0, 0], *known.typical) for known in map(best_known, problems)]).T
            found = np.array([value(each, algorithm) for each in problems])
            counts = " | ".join(str(np.sum(np.sign(found - best) == sign)) for sign in (-1, 0, 1))
            shares = (typical - found) / (typical - best)
            print(f"| {group} | `{algorithm}` | {counts} | {np.median(shares):.2f} | {shares.max():.2f} |")


if __name__ == "__main__":
    effort()
    if "--rivals" in sys.argv:
        print()
        rivals()
