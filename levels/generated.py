"""A generator as a source of levels that never runs out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from playbench.chance import STRIDE, scramble, stream_of
from playbench.devices import CPU, Array, Device
from playbench.errors import InputError, unknown_name, whole_number
from playbench.kernels import kernel
from playbench.levels.generator import Generator
from playbench.levels.grid import playable
from playbench.levels.level import Level
from playbench.parallel import spread

Numbers = NDArray[np.uint64]

SPLITS = ("train", "test")
MAX_SEGMENTS = 100
MAX_COUNT = 2_000_000
_NUMBER_BITS = 52  # so that a level's number survives a float
_SEGMENTS_A_CHUNK = 32


@dataclass(frozen=True)
class GeneratedLevels:
    """A generator's levels, by number. Each comes from a vector that is uniform in [-1, 1].

    Training draws even numbers and testing odd ones, so the two share no vector, whatever their seeds.

    >>> unseen = GeneratedLevels(Generator.builtin(), segments=2, split="test")
    >>> unseen.take(3, seed=1)[0]
    <Level of 86 x 14 cells>

    Args:
        segments: A level's length, in segments of 28 columns.
        split: "train" or "test".
    """

    generator: Generator
    segments: int = 1
    split: str = "train"

    def __post_init__(self) -> None:
        if not isinstance(self.generator, Generator):
            raise InputError(f"expected a Generator, not {self.generator!r:.60}; use Generator.load(path)")
        whole_number("segments", self.segments, 1, MAX_SEGMENTS)
        if self.split not in SPLITS:
            raise unknown_name("split", self.split, SPLITS)

    def take(self, count: int, seed: int = 0) -> list[Level]:
        """The levels of the first episodes of an environment that is reset with this seed."""
        return list(map(Level, self.symbols(self.first_numbers(count, seed))))

    def level(self, number: int) -> Level:
        """The level that an environment's `info["level"]` names."""
        number = whole_number("a level's number", number, 0, 2**_NUMBER_BITS - 1)
        return Level(self.symbols(np.array([number], np.uint64))[0])

    def first_numbers(self, count: int, seed: int) -> Numbers:
        strides = np.arange(1, whole_number("count", count, 1, MAX_COUNT) + 1, dtype=np.uint64) * STRIDE
        return self.numbers(strides + np.uint64(stream_of(seed)))

    def numbers(self, streams: Numbers) -> Numbers:
        # A number of this split for each state of a stream of chance.
        numbers = np.empty_like(streams)
        _draw_numbers(streams, SPLITS.index(self.split), numbers)
        return numbers

    def symbols(self, numbers: Numbers, device: Device = CPU, workers: int | None = None) -> Array:
        # The levels with these numbers, as one array of shape (n, height, width).
        vectors = np.empty((len(numbers), self.segments * self.generator.latent_size))
        _draw_vectors(numbers, vectors)
        if device.is_gpu:
            return playable(self.generator.decode(vectors, device), device)
        size = max(_SEGMENTS_A_CHUNK // self.segments, 1)
        chunks = [vectors[first : first + size] for first in range(0, len(vectors), size)]
        return playable(np.concatenate(spread(self.generator.decode, chunks, workers)))


@kernel
def _draw_numbers(streams: Numbers, parity: int, numbers: Numbers) -> None:
    for index in range(len(streams)):
        half = scramble(streams[index]) >> np.uint64(65 - _NUMBER_BITS)
        numbers[index] = half + half + np.uint64(parity)


@kernel
def _draw_vectors(numbers: Numbers, vectors: NDArray[np.float64]) -> None:
    for index in range(len(numbers)):
        stream = scramble(numbers[index])
        for place in range(vectors.shape[1]):
            stream += STRIDE
            vectors[index, place] = float(scramble(stream) >> np.uint64(11)) / 2.0**52 - 1
