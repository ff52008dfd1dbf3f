"""The suite mario-gan: one evaluation, decoding included, as the mean over random vectors."""

import numpy as np
from timing import SHARED, best_seconds, one_core, process_cost, report

from playbench.parallel import cores
from playbench.suites import problem, suite

# Functions of the set overworld, and what the GBEA's release takes for one segment.
JUDGES = [("A*", 22, "2,600 to 7,700 ms"), ("Scared", 34, "2,000 ms"), ("Tiles", 13, "7 to 9 ms")]
JOINED = 42
SEGMENTS_A_BATCH = 2048
EVERY_PROBLEM = """
import numpy as np
from playbench.suites import suite

rng = np.random.default_rng(1)
for problem in suite("mario-gan"):
    problem(rng.uniform(problem.lower, problem.upper))
"""


def show(job, function, peer=""):
    count = SEGMENTS_A_BATCH // function.segments // (4 if function.weights == "published" else 1)
    vectors = np.random.default_rng(2).uniform(-1, 1, (count, function.dimension))
    with one_core():
        alone = best_seconds(lambda: [function(x) for x in vectors], repeats=2)
        batch = best_seconds(function.evaluate, vectors, repeats=2)
    gain = batch / best_seconds(function.evaluate, vectors)
    ours = f"{1000 * alone / count:.3f} ms alone, {1000 * batch / count:.3f} in a batch"
    report(job, f"{ours}, {gain:.2f} times as fast on {cores()} cores", peer)


def run():
    sources = {"built-in": None} | ({"published": SHARED / "gbea/generators"} if SHARED.is_dir() else {})
    for weights, generators in sources.items():
        for judge, number, peer in JUDGES:
            function = problem("mario-gan", number, generators=generators)
            show(f"{judge}, {weights} weights, 1 segment", function, f"The GBEA's release: {peer}")
            for function in suite("mario-gan", number + JOINED, 1, [10, 20, 40], generators=generators):
                show(f"{judge}, {weights} weights, {function.segments} segments", function)
    with one_core():
        seconds, _ = process_cost("-c", EVERY_PROBLEM)
    report(f"Each of the {len(suite('mario-gan')):,} problems once, start-up included", f"{seconds:.1f} s")
