"""The checkpoint file: a line of JSON with the settings, then one record for each finished evaluation.

It holds no state of any algorithm. A run resumes by starting again and taking the stored values instead of new ones.
"""

import json
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from playbench.errors import InputError
from playbench.files import PathLike, writing
from playbench.optim.arrays import Floats, describe
from playbench.optim.values import MAX_OBJECTIVES

MAGIC = b"playbench journal "
VERSION = 1

# A record is an evaluation's number and count of values, its point and values as doubles, and a CRC-32 of all that.
NUMBER_AND_VALUES = struct.Struct("<qI")
CHECKSUM = struct.Struct("<I")


class Journal:
    """One checkpoint file. Nothing is written to an existing one before it has proved to belong to this run."""

    def __init__(self, path: PathLike) -> None:
        self._path = Path(path)
        self._settings: dict[str, Any] = {}
        self._start = 0  # where the records begin
        self._records: dict[int, Floats] = {}  # by number: the point, then its values
        self._torn_at: int | None = None
        with self._explained():
            if self._path.exists() and self._path.stat().st_size:
                self._read_header()

    @property
    def seed(self) -> int | None:
        """The seed of the stored run, if there is one."""
        return self._settings.get("seed")

    def begin(self, settings: dict[str, object], variables: int) -> None:
        """Create the file, or read it if it was made with these settings."""
        with self._explained():
            if not self._start:
                with writing(self._path, overwrite=True) as scratch:
                    scratch.write_bytes(b"%b%d\n%b\n" % (MAGIC, VERSION, json.dumps(settings).encode()))
                self._read_header()
            for name, value in settings.items():
                if (stored := self._settings.get(name)) != value:
                    raise self._refusal(f"was made with {name}={describe(stored)}, not {describe(value)}")
            self._read_records(variables)

    def recall(self, first: int, points: Floats) -> dict[int, Floats]:
        """The stored values, by number, of a batch that begins with evaluation number `first`."""
        known = {}
        for number, point in enumerate(points, first):
            if (stored := self._records.get(number)) is not None:
                if not np.array_equal(stored[: len(point)], point):
                    raise self._refusal(
                        f"holds other points than this run asks for after {first} evaluations, "
                        "perhaps from another machine or version, or from an algorithm that plans for its budget"
                    )
                known[number] = stored[len(point) :]
        return known

    @contextmanager
    def appending(self) -> Iterator[Callable[[int, Floats, Floats], None]]:
        """Yield `write(number, point, values)`, which threads may share."""
        # Unbuffered, so that a record survives a kill as soon as it is written.
        with self._explained(), self._path.open("ab", buffering=0) as file:
            if self._torn_at is not None:
                file.truncate(self._torn_at)
                self._torn_at = None

            def write(number: int, point: Floats, values: Floats) -> None:
                record = (
                    NUMBER_AND_VALUES.pack(number, len(values)) + np.concatenate([point, values], dtype="<f8").tobytes()
                )
                file.write(record + CHECKSUM.pack(zlib.crc32(record)))

            yield write

    def _read_header(self) -> None:
        with self._path.open("rb") as file:
            if file.read(len(MAGIC)) != MAGIC:
                raise self._refusal("is not a playbench checkpoint")
            if (version := file.readline(20).strip().decode(errors="replace")) != str(VERSION):
                raise self._refusal(f"has format {version!r}, but this playbench reads format {VERSION}")
            line = file.readline()
            self._start = file.tell()
        try:
            self._settings = json.loads(line)
        except ValueError as error:
            raise self._refusal("has a damaged header") from error
        if not line.endswith(b"\n") or not isinstance(self._settings, dict) or not isinstance(self.seed, int):
            raise self._refusal("has a damaged header")

    def _read_records(self, variables: int) -> None:
        data, offset = memoryview(self._path.read_bytes()), self._start
        while record := _record(data, offset, variables):
            number, doubles, offset = record
            self._records[number] = doubles
        # A crash can spoil only the end. Damage before a good record has some other cause.
        if any(_record(data, later, variables) for later in range(offset, len(data), CHECKSUM.size)):
            raise self._refusal(f"is damaged at record {len(self._records) + 1}")
        self._torn_at = offset if offset < len(data) else None

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"{self._path} {reason}; to start afresh, choose another checkpoint file")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot use {self._path} as a checkpoint: {error.strerror}") from error


def _record(data: memoryview, offset: int, variables: int) -> tuple[int, Floats, int] | None:
    """The number, the doubles and the end of the record at `offset`, if a whole one is there."""
    start = offset + NUMBER_AND_VALUES.size
    if start > len(data):
        return None
    number, values = NUMBER_AND_VALUES.unpack_from(data, offset)
    end = start + 8 * (variables + values)
    if not 1 <= values <= MAX_OBJECTIVES or data[end : end + CHECKSUM.size] != CHECKSUM.pack(
        zlib.crc32(data[offset:end])
    ):
        return None
    return number, np.frombuffer(data[start:end], "<f8"), end + CHECKSUM.size
