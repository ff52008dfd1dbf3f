"""The generators published with the GBEA. playbench carries their names and hashes, but not their weights."""

import contextlib
import csv
import functools
import hashlib
import os
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

from playbench.errors import InputError, PlaybenchError, error_text, unknown_name, whole_number
from playbench.files import PathLike
from playbench.kernels import cache_folder
from playbench.levels.generator import Generator

ADDRESS = "https://raw.githubusercontent.com/CIGbalance/mario-gan/7830f590a6aa5040ae184373c49a34897a20fdf5/GAN"
SILENCE_SECONDS = 30.0
DOWNLOAD_SECONDS = 600.0
KEPT_IN_MEMORY = 24  # of 6 MB each; a suite in COCO's order goes round 21 at a time


class DownloadError(PlaybenchError):
    """A server that cannot be reached, is too slow, or sends the wrong file."""


class Checkpoint(NamedTuple):
    path: str  # below the published folder
    size: int  # in bytes
    sha256: str


def load_published(
    name: str, latent_size: int, instance: int, folder: PathLike | None = None, download: bool = False
) -> Generator:
    """A published generator, checked against its SHA-256. Its weights are kept in the cache.

    Args:
        name: The training set: "overworld", "underground" or "overworlds".
        folder: Holds some of the checkpoints, laid out as published. It is only read. Without it, the cache is used.
        download: Fetch the checkpoint if neither the folder nor the cache has it.
    """
    wanted = checkpoint(name, latent_size, instance)
    file = None if folder is None else Path(folder, wanted.path).absolute()
    if file is not None and file.is_file():
        status = file.stat()
        _check_once(file, wanted, status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns)
    elif file is None or download:
        file = None
    else:
        raise InputError(f"the checkpoint {wanted.path} is not in {folder}")

    converted = cache_folder() / "generators" / f"{wanted.sha256}.npz"
    generator = _loaded.get(converted)
    if generator is None:
        try:
            generator = Generator.load(converted)
        except (OSError, InputError):  # absent, damaged, or of another version
            if file is None and not download:
                raise InputError(
                    f"the checkpoint {wanted.path} is not in the cache; name a folder that has it, or ask to download"
                ) from None
            generator = _convert(wanted, file, converted)
    _keep(converted, generator)
    return generator


def check_folder(folder: PathLike) -> None:
    """Refuse a folder that has none of the checkpoints, such as the one above or below the published one."""
    if not Path(folder).is_dir():
        raise InputError(f"there is no folder {folder}")
    paths = [each.path for each in _checkpoints().values()]
    if not any(Path(folder, path).is_file() for path in paths):
        raise InputError(f"{folder} holds none of the published checkpoints, such as {paths[0]}")


def checkpoint(name: str, latent_size: int, instance: int) -> Checkpoint:
    """The published file of a generator."""
    known = _checkpoints()
    names, sizes, instances = (sorted(set(column)) for column in zip(*known, strict=True))
    if name not in names:
        raise unknown_name("training set", name, names)
    if latent_size not in sizes:
        raise InputError(f"latent_size must be one of {', '.join(map(str, sizes))}, not {latent_size!r}")
    return known[name, int(latent_size), whole_number("instance", instance, 1, instances[-1])]


_loaded: dict[Path, Generator] = {}  # by their place in the cache, in the order of their last use
_keeping = threading.Lock()


def _keep(converted: Path, generator: Generator) -> None:
    with _keeping:
        _loaded.pop(converted, None)
        _loaded[converted] = generator
        if len(_loaded) > KEPT_IN_MEMORY:
            del _loaded[next(iter(_loaded))]


@functools.cache
def _checkpoints() -> dict[tuple[str, int, int], Checkpoint]:
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="ascii").splitlines()
    return {
        (name, int(latent_size), int(instance)): Checkpoint(path, int(size), sha256)
        for name, latent_size, instance, path, size, sha256 in csv.reader(lines[1:], delimiter="\t")
    }


def _convert(wanted: Checkpoint, file: Path | None, converted: Path) -> Generator:
    content = _download(wanted) if file is None else _read(file, wanted)
    with tempfile.TemporaryDirectory() as scratch:  # so that the very bytes that were checked are read
        copy = Path(scratch, Path(wanted.path).name)
        copy.write_bytes(content)
        generator = Generator.load(copy)
    generator.origin |= {"published": wanted.path, "checkpoint_sha256": wanted.sha256}
    with contextlib.suppress(OSError, InputError):  # a cache that cannot be written costs time, but stops nothing
        generator.save(converted, overwrite=True)  # processes that race write equal files, each in one step
    return generator


@functools.cache
def _check_once(file: Path, wanted: Checkpoint, *stamp: int) -> None:
    """A file is hashed again only when its stamp changes."""
    _read(file, wanted)


def _read(file: Path, wanted: Checkpoint) -> bytes:
    try:
        with file.open("rb") as stream:
            content = stream.read(wanted.size + 1)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    if fault := _fault(content, wanted):
        raise InputError(f"{file} is not the published checkpoint: {fault}")
    return content


def _download(wanted: Checkpoint) -> bytes:
    import http.client
    import urllib.request  # it takes longer to import than all the rest of this package

    url = f"{(os.environ.get('PLAYBENCH_GENERATORS_URL') or ADDRESS).rstrip('/')}/{wanted.path}"
    deadline = time.monotonic() + DOWNLOAD_SECONDS
    content = bytearray()
    try:
        with urllib.request.urlopen(url, timeout=SILENCE_SECONDS) as response:
            while chunk := response.read1(wanted.size + 1 - len(content)):  # one byte too many ends it
                content += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError(f"it takes more than {DOWNLOAD_SECONDS:g} seconds")
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise DownloadError(f"cannot download {url}: {error_text(error)}") from None
    if fault := _fault(bytes(content), wanted):
        raise DownloadError(f"{url} is not the published checkpoint: {fault}")
    return bytes(content)


def _fault(content: bytes, wanted: Checkpoint) -> str | None:
    if len(content) > wanted.size:
        return f"it has more than its {wanted.size:,} bytes"
    if len(content) < wanted.size:
        return f"it has only {len(content):,} of its {wanted.size:,} bytes"
    if hashlib.sha256(content).hexdigest() != wanted.sha256:
        return "its SHA-256 differs"
    return None
