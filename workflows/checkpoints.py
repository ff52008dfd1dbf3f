"""Finished pieces of a job, kept in a file so that the same call goes on where it was stopped."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

import playbench
from playbench import records
from playbench.crew import Crew
from playbench.errors import InputError
from playbench.files import PathLike, check_free, writing
from playbench.progress import Report

_HEADER = b"playbench checkpoint of pieces, version 1\n"
_PATIENCE = 0.3  # seconds; a job that is over sooner starts no process


class Checkpoint:
    """Answers that JSON can hold. Without files it keeps none.

    A piece is named by a value whose `repr` tells all that its answer depends on, so nothing stale is recalled.
    Any thread may `keep`, and one at a time may `recall`.
    """

    def __init__(self, files: tuple[BinaryIO, BinaryIO] | None = None) -> None:
        self._files = files
        self._offsets = dict(records.scan(files[0])) if files else {}

    def recall(self, piece: object) -> Any:
        """What an earlier call kept, or None."""
        if self._files and (offset := self._offsets.get(_key(piece))) is not None:
            return json.loads(records.text_at(self._files[0], offset))
        return None

    def keep(self, piece: object, answer: object) -> None:
        if self._files:
            records.append(self._files[1], _key(piece), json.dumps(answer, separators=(",", ":")).encode())

    def answer(self, piece: object, work: Callable[..., object], *arguments: object) -> Any:
        """Recalled, or else worked out and kept."""
        if (found := self.recall(piece)) is None:
            self.keep(piece, found := work(*arguments))
        return found

    def answers(self, work: Callable[[Any], object], pieces: Sequence[Any], workers: int, report: Report) -> list[Any]:
        """`answer` for each piece, by processes, which Ctrl-C need not wait for."""
        found = [self.recall(piece) for piece in pieces]
        missing = [place for place, answer in enumerate(found) if answer is None]
        report(done := len(pieces) - len(missing), len(pieces))
        jobs, workers = (pieces[place] for place in missing), min(workers, len(missing))
        with Crew(work, jobs, workers, patience=_PATIENCE, finished=self.keep, weight=lambda piece: 0) as crew:
            for place, (_, answer) in zip(missing, crew, strict=True):
                found[place] = answer
                report(done := done + 1, len(pieces))
        return found


@contextmanager
def checkpoint_at(path: PathLike | None) -> Iterator[Checkpoint]:
    """The file stays, unless it holds nothing. Processes may share it."""
    if path is None:
        yield Checkpoint()
        return
    if not (file := check_free(path, overwrite=True)).exists():
        with writing(file, overwrite=True) as scratch:
            scratch.write_bytes(_HEADER)
    try:
        with file.open("rb") as reader, file.open("ab", buffering=0) as writer:
            if reader.read(len(_HEADER)) != _HEADER:
                raise InputError(f"{file} is not a checkpoint of this kind; delete it, or name another file")
            yield Checkpoint((reader, writer))
    finally:
        with suppress(OSError):
            if file.stat().st_size == len(_HEADER) and file.read_bytes() == _HEADER:
                file.unlink()


def _key(piece: object) -> bytes:
    return hashlib.sha256(ascii([playbench.__version__, piece]).encode()).hexdigest()[:32].encode()
