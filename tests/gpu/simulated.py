"""Run as a script, with NUMBA_ENABLE_CUDASIM=1: small jobs under Numba's CUDA simulator, against the CPU."""

import sys

import gymnasium as gym
import numpy as np
import torch

from playbench.agents import evaluate
from playbench.devices import CPU
from playbench.envs.toptrumps import Rules
from playbench.gpu.arrays import Array
from playbench.gpu.card import Gpu
from playbench.gpu.twins import cuda, entry_of
from playbench.levels import Deck, Generator, Level
from playbench.levels.decoder import Layer
from playbench.suites import LevelProblem, Objective
from playbench.suites.deck_measures import DeckMeasure
from playbench.suites.deck_problem import DeckProblem


def in_numpy(argument):
    if isinstance(argument, tuple):
        return tuple(map(in_numpy, argument))
    if isinstance(argument, Array):
        return argument.tensor.numpy().view(argument.dtype).reshape(argument.shape)
    return argument.numpy() if isinstance(argument, torch.Tensor) else argument


class Simulated(Gpu):
    block = 2

    def __init__(self):
        self.name, self.where, self._scratch, self.kernels = "cuda", torch.device("cpu"), 1 << 30, set()

    def _launch(self, kernel, blocks, block, arguments):
        self.kernels.add(kernel)
        entry = entry_of(kernel)

        @cuda.jit
        def thread(arguments):  # the simulator leaves a tuple's arrays as they are
            with np.errstate(over="ignore"):
                entry(*arguments)

        thread[blocks, block](in_numpy(arguments))


def steps(name, device, **options):
    envs = gym.make_vec(f"playbench/{name}-v0", 3, device=device, **options)
    envs.reset(seed=1)
    actions = np.random.default_rng(0).integers(envs.single_action_space.n, size=(10, 3))
    outcomes = [envs.step(row)[:3] for row in actions]
    parts = [part for seen, *rest in outcomes for part in (*(seen.values() if name == "Mario" else [seen]), *rest)]
    return [part.tolist() for part in parts]


def jobs(device):
    level = Level.parse("--?-----\nM-o--g-F\nXXXXXXXX")
    yield steps("Mario", device, level=level, actions="right", frame_skip=4, mode=2)
    yield steps("TopTrumps", device, deck=Deck(np.arange(24).reshape(8, 3) % 7), opponents="p4")
    yield evaluate(level, "scared", device=device).summary()
    yield evaluate(Level.parse("M--F\nXXXX"), "expert", 2, device=device).summary()
    rng = np.random.default_rng(0)
    first, last = (rng.standard_normal(shape, "f4") for shape in [(2, 2, 1, 1), (2, 13, 14, 28)])
    mostly_empty = np.eye(13, dtype="f4")[2] * 4
    generator = Generator([Layer(first, np.ones(2, "f4"), np.ones(2, "f4")), Layer(last, mostly_empty)], {})
    objective = Objective(minimize=["leniency", "enemies", "scared.ticks"], beatable=False)
    yield LevelProblem(generator, objective, device=device).measure([[0.3, -0.8]]).tolist()
    decks = DeckProblem(Deck([[1, 1]] * 6, bounds=(1, 9)), [DeckMeasure("f3")], Rules(), 40, 1, device=device)
    yield decks.evaluate(rng.integers(1, 10, (2, 12))).tolist()


if __name__ == "__main__":
    sys.setswitchinterval(1e-4)  # the simulator polls its threads
    simulated = Simulated()
    for theirs, ours in zip(jobs(simulated), jobs(CPU), strict=True):
        assert theirs == ours, (theirs, ours)
    print(len(simulated.kernels))
