"""Files that appear whole or not at all, and never replace a user's file unasked."""

import functools
import os
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from playbench.errors import InputError, LimitError, OverwriteError

PathLike = str | os.PathLike[str]

_SCRATCH = ".playbench-scratch-"
_ABANDONED = 3600  # seconds without a write, after which a scratch file is taken for a killed run's


def read_limited(path: PathLike, most: int, what: str) -> bytes:
    """A file's bytes. One with more than `most` is refused unread, and `what` says what kind of file it is."""
    with open(path, "rb", buffering=4096) as file:  # noqa: PTH123 (a Path costs as much as parsing a level)
        size = os.fstat(file.fileno()).st_size
        data = file.read(size + 1) if size <= most else b""  # asking for `most` would allocate it for every file
        if len(data) > size:  # a pipe does not tell its size
            data += file.read(most - size)
    if max(size, len(data)) > most:
        raise LimitError(f"{what} may have at most {most:,} bytes")
    return data


def check_free(path: PathLike, *, overwrite: bool) -> Path:
    """Raise unless a file may be written at `path`. Call it before long work, to fail early."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder, but a file is to be written there")
    if in_the_way := next((parent for parent in path.parents if parent.is_file()), None):
        raise InputError(f"{in_the_way} is a file, but a folder is needed there")
    if path.exists() and not overwrite:
        raise OverwriteError(f"{path} exists already; to replace it, pass --force (in Python, overwrite=True)")
    return path


def checkpoint_beside(path: Path) -> Path:
    return path.with_name(f"{path.name}.checkpoint")


@contextmanager
def writing(path: PathLike, *, overwrite: bool = False) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` when the block ends without an error."""
    path = check_free(path, overwrite=overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)
    _sweep(path.parent.absolute())
    scratch = path.with_name(f"{_SCRATCH}{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        with _naming(path, scratch):
            yield scratch
            scratch.replace(check_free(path, overwrite=overwrite))  # one may have appeared in the meantime
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def writing_all(folder: PathLike, names: Iterable[str], *, overwrite: bool = False) -> Iterator[list[Path]]:
    """`writing` for several files. None takes its place before all are made, so a folder never mixes two results."""
    paths = [check_free(Path(folder, name), overwrite=overwrite) for name in names]
    with ExitStack() as stack:
        scratches = [stack.enter_context(writing(path, overwrite=overwrite)) for path in paths]
        with _naming(folder):
            yield scratches


@contextmanager
def _naming(place: PathLike, scratch: Path | None = None) -> Iterator[None]:
    """A full disk names no file, and a scratch file means nothing to the user."""
    try:
        yield
    except OSError as error:
        if error.errno and str(error.filename) in ("None", str(scratch)):
            error.filename = str(place)
        raise


@functools.lru_cache(4096)
def _sweep(folder: Path) -> None:
    for scratch in folder.glob(f"{_SCRATCH}*"):
        with suppress(OSError):
            if scratch.stat().st_mtime < time.time() - _ABANDONED:
                scratch.unlink()
