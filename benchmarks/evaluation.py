"""One evaluation, decoding included: the mean over 1,000 random vectors."""

import numpy as np
from timing import SHARED, best_seconds, one_core, report

from playbench.levels import Generator
from playbench.parallel import cores
from playbench.suites import LevelProblem, Objective

JUDGES = [
    ("A*", "basicFitness", "2,600 to 7,700 ms"),
    ("Scared", "scared.basicFitness", "2,000 ms"),
    ("Tiles", "leniency", "7 to 9 ms"),
]


def show(job, generator, measure, peer="", segments=1):
    problem = LevelProblem(generator, Objective(minimize=measure, beatable=False), segments)
    vectors = np.random.default_rng(2).uniform(-1, 1, (1000, problem.dimension))
    with one_core():
        alone = best_seconds(lambda: [problem(x) for x in vectors], repeats=2)
        batch = best_seconds(problem.evaluate, vectors, repeats=2)
    spread = best_seconds(problem.evaluate, vectors)
    # Seconds for a thousand are milliseconds for one.
    report(job, f"{alone:.3f} ms alone, {batch:.3f} in a batch, {spread:.3f} on {cores()} cores", peer)


def run():
    for judge, measure, peer in JUDGES:
        show(f"{judge}, 28 columns", Generator.builtin(), measure, f"The GBEA's release: {peer}")
    show("A*, 280 columns", Generator.builtin(), "basicFitness", segments=10)
    for path in sorted(SHARED.glob("gbea/generators/*-10-*/*.pth")):
        published = Generator.load(path)
        show(f"A*, published {path.parent.name} weights", published, "basicFitness")
    if SHARED.is_dir():
        show("Tiles, published weights", published, "leniency", "torch, decoding only: 1.6 ms alone, 0.6 in a batch")
