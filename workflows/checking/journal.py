"""The findings of finished levels, on disk, so that a stopped check goes on where it was.

After a first line with the version, each line is a record of JSON. The key is a hash of the level, the settings
and playbench's version, so nothing stale is ever recalled. A line with no key records the settings of a run.
"""

import contextlib
import hashlib
import json
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import BinaryIO

import playbench
from playbench import records
from playbench.errors import InputError
from playbench.files import writing
from playbench.kernels import cache_folder
from playbench.levels.level import Level
from playbench.workflows.checking.judging import Findings, Settings

NAME = "journal.log"
_MAGIC, _VERSION = b"playbench check journal ", 1
_NO_KEY = b"-"
_KEPT_SECONDS = 30 * 24 * 3600


class Journal:
    """Unless it is `needed`, a full disk costs only the records that do not fit."""

    def __init__(self, reader: BinaryIO, writer: BinaryIO, settings: Settings, needed: bool) -> None:
        self._reader, self._writer, self._needed = reader, writer, needed
        self._stamp = json.dumps({"playbench": playbench.__version__, **asdict(settings)}).encode()
        self._offsets = dict(records.scan(reader))
        self._offsets.pop(_NO_KEY, None)
        self.recorded = len(self._offsets)  # levels, by earlier runs
        self._append(_NO_KEY, self._stamp)

    def recall(self, level: Level) -> Findings | None:
        """What an earlier run found."""
        if not self._offsets or (offset := self._offsets.get(self._key(level))) is None:
            return None
        findings: Findings = json.loads(records.text_at(self._reader, offset))
        return findings

    def record(self, levels: Iterable[Level], found: Iterable[Findings]) -> None:
        """Threads and processes may share this."""
        for level, findings in zip(levels, found, strict=True):
            self._append(self._key(level), json.dumps(findings, separators=(",", ":")).encode())

    def _append(self, key: bytes, text: bytes) -> None:
        try:
            records.append(self._writer, key, text)
        except OSError:
            if self._needed:
                raise

    def _key(self, level: Level) -> bytes:
        return hashlib.sha256(self._stamp + identity(level)).hexdigest()[:32].encode()


def identity(level: Level) -> bytes:
    return hashlib.sha256(b"%d %b" % (level.width, level.symbols.tobytes())).digest()[:16]


@contextlib.contextmanager
def journal_at(path: Path, settings: Settings, needed: bool = True) -> Iterator[Journal]:
    """A journal that stays."""
    header = b"%b%d\n" % (_MAGIC, _VERSION)
    if not path.exists():
        with writing(path, overwrite=True) as scratch:
            scratch.write_bytes(header)
    with path.open("rb") as reader:
        if reader.read(len(header)) != header:
            raise InputError(f"{path} is not a journal of format {_VERSION}; remove it, or choose another folder")
        reader.seek(0)
        with path.open("ab", buffering=0) as writer:
            yield Journal(reader, writer, settings, needed)


@contextlib.contextmanager
def passing_journal(title: str, levels: int, settings: Settings) -> Iterator[Journal]:
    """A journal in the cache folder, until the check is done. If that is read-only, the check runs without one."""
    name = hashlib.sha256(os.fsencode(f"{_VERSION} {settings} {Path.cwd()} {title}")).hexdigest()[:32]
    path = cache_folder() / "checks" / f"{name}.log"
    with contextlib.suppress(OSError):
        for old in path.parent.iterdir():
            if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                old.unlink()
    with contextlib.ExitStack() as stack:
        try:
            journal = stack.enter_context(journal_at(path, settings, needed=False))
        except (OSError, InputError):
            nowhere = stack.enter_context(Path(os.devnull).open("r+b", buffering=0))
            journal = Journal(nowhere, nowhere, settings, needed=False)
        yield journal
    if journal.recorded <= levels:  # or else it is that of a larger check of this folder, which was stopped
        with contextlib.suppress(OSError):
            path.unlink()
