"""The checkpoint file: a line of JSON with the settings, then one fixed-size record for each finished evaluation.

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
from playbench.optim.arrays import Floats, Indices, describe

MAGIC = b"playbench journal "
VERSION = 1

# A record is these two, then the point as doubles, then a CRC-32 of all that.
NUMBER_AND_VALUE = struct.Struct("<qd")
CHECKSUM = struct.Struct("<I")


class Journal:
    """One checkpoint file. Nothing is written to an existing one before it has proved to belong to this run."""

    def __init__(self, path: PathLike) -> None:
        self._path = Path(path)
        self._settings: dict[str, Any] = {}
        self._start = 0  # where the records begin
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

    def recall(self, first: int, points: Floats) -> dict[int, float]:
        """The stored values, by number, of a batch that begins with evaluation number `first`."""
        start, end = np.searchsorted(self._numbers, [first, first + len(points)])
        numbers, records = self._numbers[start:end], self._records[start:end]
        if not np.array_equal(records["point"], points[numbers - first]):
            raise self._refusal(
                f"holds other points than this run asks for after {first} evaluations, "
                "perhaps from another machine or version"
            )
        return dict(zip(numbers.tolist(), records["value"].tolist(), strict=True))

    @contextmanager
    def appending(self) -> Iterator[Callable[[int, Floats, float], None]]:
        """Yield `write(number, point, value)`, which threads may share."""
        # Unbuffered, so that a record survives a kill as soon as it is written.
        with self._explained(), self._path.open("ab", buffering=0) as file:
            if self._torn_at is not None:
                file.truncate(self._torn_at)
                self._torn_at = None

            def write(number: int, point: Floats, value: float) -> None:
                record = NUMBER_AND_VALUE.pack(number, value) + point.astype("<f8").tobytes()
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
        layout = np.dtype([("number", "<i8"), ("value", "<f8"), ("point", "<f8", (variables,)), ("checksum", "<u4")])
        data, size = memoryview(self._path.read_bytes())[self._start :], layout.itemsize
        records = np.frombuffer(data, layout, count=len(data) // size)
        checksums = [zlib.crc32(data[i * size : (i + 1) * size - CHECKSUM.size]) for i in range(len(records))]
        whole = records["checksum"] == checksums
        count = int(whole.sum())
        # A crash can spoil only the end. Damage before a good record has some other cause.
        if not whole[:count].all():
            raise self._refusal(f"is damaged at record {whole.argmin() + 1}")
        self._torn_at = self._start + count * size if len(data) > count * size else None
        # Threads finish out of order.
        self._records = records[np.argsort(records["number"][:count])]
        self._numbers: Indices = self._records["number"].astype(np.intp)

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"{self._path} {reason}; to start afresh, choose another checkpoint file")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot use {self._path} as a checkpoint: {error.strerror}") from error
