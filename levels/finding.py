"""The files of levels that a path, a folder or a pattern stands for. docs/levels.md has the rules."""

import errno
import glob
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

from playbench.errors import InputError

Fault = InputError | OSError
Found = tuple[str, Fault | None]  # a path, and why it gives no level if that is known already

_NUMBER = re.compile(r"[0-9]+")


def level_files(path: str, suffixes: tuple[str, ...], most: int | None = None) -> list[Found]:
    """Folder by folder, and with lvl-2 before lvl-10. The search ends when it has found the `most`."""
    file, _, number = path.rpartition("#")
    fault: Fault
    if os.path.isdir(path):  # noqa: PTH112 (a Path takes "" for this folder)
        found = _in_folder(path, suffixes)
        fault = InputError(f"{path}: this folder holds no {' or '.join(suffixes)} files")
    elif os.path.lexists(path) or (_NUMBER.fullmatch(number) and os.path.lexists(file)):
        return [(path, None)]
    elif glob.escape(path) != path:
        found = _matches(os.path.expanduser(path), suffixes)  # noqa: PTH111 (a Path fails on an unknown user)
        fault = InputError(f"{path}: no level's file matches this pattern")
    else:
        return [(path, FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path))]
    return sorted(dict(itertools.islice(found, most)).items(), key=_natural_order) or [(path, fault)]


def _matches(pattern: str, suffixes: tuple[str, ...]) -> Iterator[Found]:
    parts = Path(pattern).parts
    while parts[-2:] == ("**", "*"):
        parts = parts[:-1]
    taken = suffixes if pattern.endswith("*") else ""
    for path in _expanded(parts):
        if Path(path).is_dir():
            yield from _in_folder(path, suffixes)
        elif path.lower().endswith(taken) and _is_plain(path):
            yield path, None


def _expanded(parts: tuple[str, ...]) -> Iterator[str]:
    """The standard library's `**` follows links, which may lead in a circle."""
    cut = parts.index("**") if "**" in parts else len(parts)
    rest = parts[cut + 1 :]
    for top in glob.iglob(str(Path(*parts[:cut]))):  # noqa: PTH207 (it may be absolute)
        if not rest:
            yield top
            continue
        for folder, _ in _walk(top, []):
            yield from _expanded((glob.escape(folder), *rest))


def _in_folder(top: str, suffixes: tuple[str, ...]) -> Iterator[Found]:
    faults: list[OSError] = []
    for folder, names in _walk(top, faults):
        prefix = os.path.join(folder, "").removeprefix(f".{os.sep}")  # noqa: PTH118 (it stays as it was typed)
        for name in names:
            if name.lower().endswith(suffixes) and not name.startswith(".") and _is_plain(prefix + name):
                yield prefix + name, None
    yield from ((fault.filename, fault) for fault in faults)


def _walk(top: str, faults: list[OSError]) -> Iterator[tuple[str, list[str]]]:
    """Each folder with its files, but for hidden folders and links to folders."""
    for folder, inner, names in os.walk(top, onerror=faults.append):
        inner[:] = [name for name in inner if not name.startswith(".")]
        yield folder, names


def _is_plain(path: str) -> bool:
    """Reading a pipe might never end. A broken link counts, so that it is reported."""
    return os.path.isfile(path) or not Path(path).exists()  # noqa: PTH113 (a Path takes three times as long)


def _natural_order(found: Found) -> tuple[str, str]:
    return _NUMBER.sub(lambda number: number[0].zfill(12), found[0]).replace(os.sep, "\1"), found[0]
