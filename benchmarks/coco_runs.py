"""What bbob.py and biobj.py share: their options, their cache of runs and their table."""

import argparse
import itertools
import json
import tempfile
from pathlib import Path

import numpy as np
import scipy.linalg  # noqa: F401  (loaded now, so that it is neither timed nor left with its threads)
from threadpoolctl import threadpool_limits

from playbench.files import writing

BUDGETS = (10, 25, 50, 100, 200, 500, 1000)  # evaluations a dimension
CACHING = (
    "Each run is cached, so the command resumes where it was stopped. After changing an algorithm, pass --fresh or "
    "another --cache."
)


def print_table(name, description, run, algorithms, functions):
    """`run` gives a figure for each budget, then its own seconds and its evaluations."""
    parser = argparse.ArgumentParser(description=description, epilog=CACHING)
    parser.add_argument("--algorithms", nargs="+", default=algorithms, help="the peers, or any of ours")
    parser.add_argument("--dimensions", nargs="+", type=int, default=[2, 5, 10])
    parser.add_argument("--instances", nargs="+", type=int, default=[4, 5, 6], help="1 to 3 are for tuning")
    parser.add_argument("--functions", nargs="+", type=int, default=functions)
    parser.add_argument("--budget", type=int, default=200, help="evaluations a dimension")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / f"playbench-{name}")
    parser.add_argument("--fresh", action="store_true", help="run again, and replace what is cached")
    parser.add_argument("--each", action="store_true", help="add a row for each function")
    options = parser.parse_args()
    budgets = np.array([*(budget for budget in BUDGETS if budget < options.budget), options.budget])

    def cached(algorithm, function, dimension, instance):
        path = options.cache / f"{algorithm}-f{function}-d{dimension}-i{instance}-b{options.budget}.json"
        if options.fresh or not path.exists():
            seed = 10_000 * instance + 100 * dimension + function
            with threadpool_limits(1), writing(path, overwrite=True) as scratch:
                figures = run(algorithm, function, dimension, instance, (budgets * dimension).tolist(), seed)
                scratch.write_text(json.dumps(figures))
        return json.loads(path.read_text())

    def row(dimension, title, runs):
        *figures, seconds, evaluations = np.mean(runs, axis=0)
        cells = " | ".join(f"{figure:.3f}" for figure in (*figures, 1000 * seconds / evaluations))
        print(f"| {dimension} | {title} | {cells} |", flush=True)

    print("| Dimension | Algorithm |", " | ".join(map(str, budgets)), "| Own ms an evaluation |")
    print("|--:|---|" + "--:|" * (len(budgets) + 1))
    for dimension, algorithm in itertools.product(options.dimensions, options.algorithms):
        runs = []
        for function in options.functions:
            runs += (own := [cached(algorithm, function, dimension, instance) for instance in options.instances])
            if options.each:
                row(dimension, f"{algorithm}, f{function}", own)
        row(dimension, algorithm, runs)
