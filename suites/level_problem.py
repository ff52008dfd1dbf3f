"""A generator's latent space as a problem for an optimiser."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from playbench.agents.evaluation import gpu_levels
from playbench.devices import CPU, Array, Device, find_device
from playbench.envs.mario.state import Words
from playbench.errors import InputError, whole_number
from playbench.levels.generated import MAX_SEGMENTS
from playbench.levels.generator import Generator
from playbench.levels.grid import HEIGHT, RUNWAY, SEGMENT_WIDTH, Bytes, playable
from playbench.levels.level import Level
from playbench.optim.arrays import Floats
from playbench.parallel import spread, worker_count
from playbench.suites.measures import Measure
from playbench.suites.names import OwnMeasure
from playbench.suites.objective import Objective
from playbench.suites.own_agents import runs_policy
from playbench.suites.sample import Sample
from playbench.suites.vectors import checked_vectors, only_row

# Few enough that Ctrl-C is heard and the cores finish together, and enough that Python takes little of the time.
_SEGMENTS_A_CHUNK, _QUICK_SEGMENTS_A_CHUNK = 64, 512
_CHUNKS_A_WORKER = 2
_LEVELS_FOR_POLICIES = 4096  # at once


class LevelProblem:
    """Vector -> level -> measures -> the objective's score. A vector gets the same score in any batch.

    >>> problem = LevelProblem(Generator.builtin(), Objective(minimize="density", beatable=False))
    >>> problem.evaluate(np.full((3, problem.dimension), 0.5)).shape
    (3,)

    Args:
        segments: The level's length, in segments of 28 columns. Each takes its own part of the vector.
        workers: Threads for a batch. The default is one a core. Users' own code runs in the caller's thread.
        decoded_grids: Measure a grid as it was decoded, as the GBEA does, with the tiles that its pipes then cover.
            Otherwise every measure is that of the level's file.
        quick: No measure searches, so a thread may take more levels at a time.
        device: With "cuda", a GPU decodes, and takes the measures that need no search; see docs/gpu.md.
    """

    def __init__(
        self,
        generator: Generator,
        objective: Objective,
        segments: int = 1,
        workers: int | None = None,
        *,
        decoded_grids: bool = False,
        quick: bool = False,
        device: str = "cpu",
    ) -> None:
        if not isinstance(generator, Generator):
            raise InputError(f"expected a Generator, not {generator!r:.60}; use Generator.load(path)")
        self.generator, self.objective, self.decoded_grids = generator, objective, decoded_grids
        self.segments = whole_number("segments", segments, 1, MAX_SEGMENTS)
        self.workers = None if workers is None else worker_count(workers)
        self.device = find_device(device)
        # The measures by their column of the values, and by who takes them.
        self._own = {column: it for column, it in enumerate(objective.measures) if isinstance(it, OwnMeasure)}
        built_in = {column: it for column, it in enumerate(objective.measures) if isinstance(it, Measure)}
        self._on_gpu = {column: it for column, it in built_in.items() if self.device.is_gpu and it.on_gpu}
        left = {column: it for column, it in built_in.items() if column not in self._on_gpu}
        self._by_policy = {column: it for column, it in left.items() if runs_policy(it)}
        self._by_threads = {column: it for column, it in left.items() if not runs_policy(it)}
        self.device.note_left_out(it.name for column, it in enumerate(objective.measures) if column not in self._on_gpu)
        self._levels_a_chunk = (_QUICK_SEGMENTS_A_CHUNK if quick else _SEGMENTS_A_CHUNK) // self.segments
        self.dimension = self.segments * generator.latent_size
        self.directions = generator.latent_size  # a hint for optimisers: a generator all but ignores lengths
        self.lower, self.upper = np.full(self.dimension, -1.0), np.full(self.dimension, 1.0)

    def __call__(self, x: ArrayLike) -> float | Floats:
        return only_row(self.evaluate(checked_vectors(x, self.dimension, dimensions=1)[np.newaxis]))

    def evaluate(self, X: ArrayLike) -> Floats:
        """(n, dimension) vectors -> n scores, or (n, goals) for a front."""
        return self.objective.score(self.measure(X))

    def content(self, x: ArrayLike) -> Level:
        """The level that a vector stands for."""
        return self._as_measured(self.generator.level(checked_vectors(x, self.dimension, dimensions=1)))

    def measure(self, X: ArrayLike) -> Floats:
        """(n, dimension) vectors -> (n, measures) values of the objective's measures."""
        return self._measure(checked_vectors(self.device.get(X), self.dimension, dimensions=2), None)

    def _measure(self, vectors: Floats, noise: Words | None) -> Floats:
        """Of checked vectors. `noise` is as in `Sample`."""
        values, device = np.empty((len(vectors), len(self.objective.measures))), self.device
        if not device.is_gpu:
            self._measure_on_cpu(lambda rows: self.generator.decode(vectors[rows]), noise, values)
            return values
        for rows in _slices(len(vectors), gpu_levels(HEIGHT * (self.segments * SEGMENT_WIDTH + 2 * RUNWAY))):
            grids, own_noise = self.generator.decode(vectors[rows], device), None if noise is None else noise[rows]
            _fill(values[rows], self._on_gpu, self._sample(grids, own_noise, device))
            if len(self._on_gpu) < values.shape[1]:
                self._measure_on_cpu(device.get(grids).__getitem__, own_noise, values[rows])
        return values

    def _measure_on_cpu(self, grids_of: Callable[[slice], Bytes], noise: Words | None, values: Floats) -> None:
        """Fill the columns of `values` that no GPU does."""

        def measure_chunk(rows: slice) -> list[Bytes]:
            grids = grids_of(rows)
            _fill(values[rows], self._by_threads, self._sample(grids, None if noise is None else noise[rows]))
            return list(grids) if self._own or self._by_policy else []

        if len(values) == 1:
            decoded = measure_chunk(slice(1))
        else:
            workers = worker_count(self.workers)
            size = max(min(self._levels_a_chunk, -(-len(values) // (workers * _CHUNKS_A_WORKER))), 1)
            decoded = [grid for chunk in spread(measure_chunk, _slices(len(values), size), workers) for grid in chunk]
        for rows in _slices(len(decoded), _LEVELS_FOR_POLICIES) if self._by_policy else ():
            _fill(values[rows], self._by_policy, self._sample(np.array(decoded[rows])))
        for row, grid in enumerate(decoded if self._own else ()):
            level, known = self._as_measured(Level.from_grid(grid)), {}
            for column, found in self._own.items():
                if id(found.function) not in known:
                    known[id(found.function)] = found.of(level)
                values[row, column] = known[id(found.function)]

    def _sample(self, grids: Array, noise: Words | None = None, device: Device = CPU) -> Sample:
        if self.decoded_grids:
            return Sample(None, grids, noise, device)
        return Sample(playable(grids, device), None, noise, device)

    def _as_measured(self, level: Level) -> Level:
        return level if self.decoded_grids else Level(level.symbols)


def _slices(count: int, size: int) -> list[slice]:
    return [slice(first, first + size) for first in range(0, count, size)]


def _fill(values: Floats, measures: dict[int, Measure], sample: Sample) -> None:
    for column, found in measures.items():
        values[:, column] = found.of_sample(sample)
