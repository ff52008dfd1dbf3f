"""A generator's latent space as a problem for an optimiser."""

import numpy as np
from numpy.typing import ArrayLike

from playbench.envs.mario.state import Words
from playbench.errors import InputError, whole_number
from playbench.levels.generator import Generator
from playbench.levels.grid import Bytes, playable
from playbench.levels.level import Level
from playbench.levels.sources import MAX_SEGMENTS
from playbench.parallel import MAX_WORKERS, cores, spread
from playbench.suites.measures import Measure
from playbench.suites.names import OwnMeasure
from playbench.suites.objective import Objective
from playbench.suites.own_agents import runs_policy
from playbench.suites.sample import Floats, Sample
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
    ) -> None:
        if not isinstance(generator, Generator):
            raise InputError(f"expected a Generator, not {generator!r:.60}; use Generator.load(path)")
        self.generator, self.objective, self.decoded_grids = generator, objective, decoded_grids
        self.segments = whole_number("segments", segments, 1, MAX_SEGMENTS)
        self.workers = None if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)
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
        return self._as_measured(self.generator.level(checked_vectors(x, self.dimension, dimensions=1)))

    def measure(self, X: ArrayLike, noise: Words | None = None) -> Floats:
        """(n, dimension) vectors -> (n, measures) values of the objective's measures. `noise` is as in `Sample`."""
        vectors = checked_vectors(X, self.dimension, dimensions=2)
        measures = self.objective.measures
        own = [(column, found) for column, found in enumerate(measures) if isinstance(found, OwnMeasure)]
        by_policy = [(column, it) for column, it in enumerate(measures) if isinstance(it, Measure) and runs_policy(it)]
        values = np.empty((len(vectors), len(measures)))

        def measure_chunk(rows: slice) -> list[Bytes]:
            grids = self.generator.decode(vectors[rows])
            sample = self._sample(grids, None if noise is None else noise[rows])
            for column, found in enumerate(measures):
                if isinstance(found, Measure) and not runs_policy(found):
                    values[rows, column] = found.of_sample(sample)
            return list(grids) if own or by_policy else []

        workers = self.workers or cores()
        size = max(min(self._levels_a_chunk, -(-len(vectors) // (workers * _CHUNKS_A_WORKER))), 1)
        chunks = spread(measure_chunk, [slice(first, first + size) for first in range(0, len(vectors), size)], workers)
        decoded = [grid for chunk in chunks for grid in chunk]
        for first in range(0, len(decoded) if by_policy else 0, _LEVELS_FOR_POLICIES):
            rows = slice(first, first + _LEVELS_FOR_POLICIES)
            sample = self._sample(np.array(decoded[rows]))
            for column, played in by_policy:
                values[rows, column] = played.of_sample(sample)
        for row, grid in enumerate(decoded if own else ()):
            level, known = self._as_measured(Level.from_grid(grid)), {}
            for column, found in own:
                if id(found.function) not in known:
                    known[id(found.function)] = found.of(level)
                values[row, column] = known[id(found.function)]
        return values

    def _sample(self, grids: Bytes, noise: Words | None = None) -> Sample:
        return Sample(playable(grids), grids if self.decoded_grids else None, noise)

    def _as_measured(self, level: Level) -> Level:
        return level if self.decoded_grids else Level(level.symbols)
