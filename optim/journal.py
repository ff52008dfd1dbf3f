"""The checkpoint file: a line of JSON with the settings, then one record for each finished evaluation.

It holds no state of any algorithm. A run resumes by starting again and taking the stored values instead of new ones.
"""

import json
import struct
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Self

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
_SUSPECTS = 1000  # places after a bad record that are tried for a good one


class Journal:
    """One checkpoint file, open during a `with` block. An existing one must have been made with these settings.

    Two runs may share it: they write the same records, and each writes a whole one at a time.
    """

    def __init__(self, path: PathLike, settings: dict[str, Any]) -> None:
        self._path, self._settings, self._variables = Path(path), settings, len(settings["lower"])
        self._records: dict[int, Floats] = {}  # by number: the point, then its values
        self._torn_at: int | None = None
        self._writing = threading.Lock()

    def __enter__(self) -> Self:
        with self._explained():
            if not self._path.exists() or not self._path.stat().st_size:
                with writing(self._path, overwrite=True) as scratch:
                    scratch.write_bytes(b"%b%d\n%b\n" % (MAGIC, VERSION, json.dumps(self._settings).encode()))
            with self._path.open("rb") as file:
                self._check_header(file)
                self._read_records(file)
            # Unbuffered, so that a record survives a kill as soon as it is written. Opened once, so that a file which
            # another run has finished with and removed does not come back without its header.
            self._file = self._path.open("ab", buffering=0)
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def recall(self, first: int, points: Floats) -> dict[int, Floats]:
        """The stored values, by number, of a batch that begins with evaluation number `first`."""
        known = {}
        for number, point in enumerate(points if self._records else (), first):
            if (stored := self._records.pop(number, None)) is not None:
                if stored[: len(point)].tolist() != point.tolist():
                    raise self._refusal(
                        f"holds other points than this run asks for after {first} evaluations, "
                        "perhaps from another machine or version, or from an algorithm that plans for its budget"
                    )
                known[number] = stored[len(point) :]
        return known

    def append(self, number: int, point: Floats, values: Floats) -> None:
        """Store one evaluation. Threads may call it."""
        record = NUMBER_AND_VALUES.pack(number, len(values)) + np.concatenate([point, values], dtype="<f8").tobytes()
        record += CHECKSUM.pack(zlib.crc32(record))
        with self._writing, self._explained():
            if self._torn_at is not None:
                self._file.truncate(self._torn_at)
                self._torn_at = None
            # A disk that fills up takes a part in silence, and tells why only when it is given the rest.
            written = self._file.write(record)
            while written < len(record):
                self._torn_at = self._file.tell() - written
                written += self._file.write(record[written:])
            self._torn_at = None

    def _check_header(self, file: BinaryIO) -> None:
        if file.read(len(MAGIC)) != MAGIC:
            raise self._refusal("is not a playbench checkpoint")
        if (version := file.readline(20).strip().decode(errors="replace")) != str(VERSION):
            raise self._refusal(f"has format {version!r}, but this playbench reads format {VERSION}")
        try:
            stored = json.loads(line) if (line := file.readline()).endswith(b"\n") else None
        except (ValueError, RecursionError):
            stored = None
        if not isinstance(stored, dict):
            raise self._refusal("has a damaged header")
        for name, value in self._settings.items():
            if stored.get(name) != value:
                raise self._refusal(f"was made with {name}={describe(stored.get(name))}, not {describe(value)}")

    def _read_records(self, file: BinaryIO) -> None:
        start, data, offset = file.tell(), memoryview(file.read()), 0
        while record := _record(data, offset, self._variables):
            number, self._records[number], offset = record
        # A crash can spoil only the end. Damage before a good record has some other cause.
        counts = np.frombuffer(data[offset : len(data) - len(data) % 4], "<u4")[2:]
        beginnings = offset + 4 * np.flatnonzero((counts > 0) & (counts <= MAX_OBJECTIVES))
        if any(_record(data, later, self._variables) for later in beginnings[:_SUSPECTS].tolist()):
            raise self._refusal(f"is damaged at record {len(self._records) + 1}")
        self._torn_at = start + offset if offset < len(data) else None

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"{self._path} {reason}; to start afresh, remove it or choose another checkpoint")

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
    checksum = data[end : end + CHECKSUM.size]
    if not 1 <= values <= MAX_OBJECTIVES or checksum != CHECKSUM.pack(zlib.crc32(data[offset:end])):
        return None
    return number, np.frombuffer(data[start:end], "<f8"), end + CHECKSUM.size
