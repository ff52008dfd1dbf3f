"""Where levels come from: files, folders, lists, the shipped corpus, and generators that never run out."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from playbench.chance import STRIDE, scramble, stream_of
from playbench.devices import CPU, Array, Device
from playbench.errors import InputError, unknown_name, whole_number
from playbench.files import PathLike
from playbench.kernels import kernel
from playbench.levels import corpus
from playbench.levels.dialects import dialect_named
from playbench.levels.generator import Generator
from playbench.levels.grid import playable
from playbench.levels.level import Level, levels_in
from playbench.parallel import spread

Levels = Level | PathLike | Iterable[Level | PathLike]
Numbers = NDArray[np.uint64]

SPLITS = ("train", "test")
MAX_SEGMENTS = 100
_NUMBER_BITS = 52  # so that a level's number survives a float
_SEGMENTS_A_CHUNK = 32


def load_levels(
    source: Levels | None = None, dialect: str = "framework", unknown_as_empty: bool = False
) -> list[Level]:
    """The levels of a file, a folder, or a list of those and of levels. With none, the shipped corpus."""
    if source is None:
        return corpus.load()
    levels = [level for _, level in named_levels(source, dialect, unknown_as_empty)]
    if not levels:
        raise InputError("the list of levels is empty")
    return levels


def named_levels(
    source: Levels, dialect: str = "framework", unknown_as_empty: bool = False
) -> Iterator[tuple[str, Level]]:
    """Each level, with what to call it in a message. Those of a file that holds a list are `FILE#0`, `FILE#1`, ..."""
    if isinstance(source, np.ndarray):
        raise InputError("an array is not a path; use Level.from_array(array, dialect)")
    items = source if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    for index, item in enumerate(items):
        if isinstance(item, Level):
            yield f"the level at index {index}", item
        elif isinstance(item, str) and "\n" in item:
            raise InputError("a level's text is not a path; use Level.parse(text)")
        elif isinstance(item, str | os.PathLike):
            for path in level_files(Path(item), dialect):
                for name, level in levels_in(path, dialect, unknown_as_empty):
                    if isinstance(level, InputError):
                        raise level
                    yield name, level
        else:
            raise InputError(f"levels must be Level objects, files or folders, not {type(item).__name__}")


def level_files(path: Path, dialect: str = "framework") -> list[Path]:
    """A folder's files that have a suffix of the dialect, or else the path itself."""
    suffixes = dialect_named(dialect).suffixes
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.iterdir() if file.suffix.lower() in suffixes and not file.name.startswith("."))
    if not files:
        raise InputError(f"{path} holds no {' or '.join(suffixes)} files, so there are no levels in it")
    return files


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
        strides = np.arange(1, whole_number("count", count, 1) + 1, dtype=np.uint64) * STRIDE
        return list(map(Level, self.symbols(self.numbers(strides + np.uint64(stream_of(seed))))))

    def level(self, number: int) -> Level:
        """The level that an environment's `info["level"]` names."""
        number = whole_number("a level's number", number, 0, 2**_NUMBER_BITS - 1)
        return Level(self.symbols(np.array([number], np.uint64))[0])

    def numbers(self, streams: Numbers) -> Numbers:
        """A number of this split for each state of a stream of chance."""
        numbers = np.empty_like(streams)
        _draw_numbers(streams, SPLITS.index(self.split), numbers)
        return numbers

    def symbols(self, numbers: Numbers, device: Device = CPU) -> Array:
        """Those levels, as one array of shape (n, height, width)."""
        vectors = np.empty((len(numbers), self.segments * self.generator.latent_size))
        _draw_vectors(numbers, vectors)
        if device.is_gpu:
            return playable(self.generator.decode(vectors, device), device)
        size = max(_SEGMENTS_A_CHUNK // self.segments, 1)
        chunks = [vectors[first : first + size] for first in range(0, len(vectors), size)]
        return playable(np.concatenate(spread(self.generator.decode, chunks)))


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
