"""The suite mario-gan: one evaluation, decoding included, as the mean over random vectors."""

import numpy as np
import torch
from timing import SHARED, best_seconds, one_core, process_cost, report
from torch.nn import functional

from playbench.levels.published import checkpoint, load_published
from playbench.levels.torch_files import read_older
from playbench.parallel import cores
from playbench.suites import problem, suite

# Functions of the set overworld, and what the GBEA's release takes for one segment.
JUDGES = [("A*", 22, "2,600 to 7,700 ms"), ("Scared", 34, "2,000 ms"), ("Tiles", 13, "7 to 9 ms")]
PUBLISHED = SHARED / "gbea/generators"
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


@torch.inference_mode()
def torch_decode(state, vectors):
    """The published network. Each vector is normalised alone, as when the release decodes one at a time."""
    *hidden, last = (weight for name, weight in state.items() if name.endswith("convt.weight"))
    scales, shifts = ([state[name] for name in state if name.endswith(f"norm.{part}")] for part in ("weight", "bias"))
    field = torch.from_numpy(vectors).float()[:, :, None, None]
    for depth, (weight, scale, shift) in enumerate(zip(hidden, scales, shifts, strict=True)):
        field = functional.conv_transpose2d(field, weight, **({"stride": 2, "padding": 1} if depth else {}))
        field = functional.instance_norm(field, weight=scale, bias=shift).relu_()
    scores = functional.conv_transpose2d(field, last, stride=2, padding=1)
    return scores[:, :, :14, :28].relu().numpy().argmax(1)


def compare_with_torch():
    key = "overworld", 10, 1
    generator = load_published(*key, PUBLISHED)
    state = read_older((PUBLISHED / checkpoint(*key).path).read_bytes())
    state = {name: torch.tensor(array) for name, array in state.items()}
    torch.set_num_threads(1)
    for count in (32, 256):
        vectors = np.random.default_rng(2).uniform(-1, 1, (count, generator.latent_size))
        equal = np.mean(generator.decode(vectors) == torch_decode(state, vectors))
        with one_core():
            ours, theirs = best_seconds(generator.decode, vectors), best_seconds(torch_decode, state, vectors)
        report(
            f"Decoding a batch of {count} with the published weights, on one core",
            f"{1000 * ours / count:.3f} ms each, {theirs / ours:.2f} times as fast as torch",
            f"torch {torch.__version__}: {1000 * theirs / count:.3f} ms each; {equal:.4%} of tiles are equal",
        )


def run():
    if SHARED.is_dir():
        compare_with_torch()
    sources = {"built-in": None} | ({"published": PUBLISHED} if SHARED.is_dir() else {})
    for weights, generators in sources.items():
        for judge, number, peer in JUDGES:
            function = problem("mario-gan", number, generators=generators)
            show(f"{judge}, {weights} weights, 1 segment", function, f"The GBEA's release: {peer}")
            function = problem("mario-gan", number + JOINED, 1, 40, generators=generators)
            show(f"{judge}, {weights} weights, {function.segments} segments", function)
    with one_core():
        seconds, *_ = process_cost("-c", EVERY_PROBLEM)
    report(f"Each of the {len(suite('mario-gan')):,} problems once, start-up included", f"{seconds:.1f} s")
