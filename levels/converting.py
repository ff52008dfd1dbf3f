"""Files of levels from one dialect to another."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from playbench.errors import InputError
from playbench.files import PathLike, check_free, writing
from playbench.levels.dialects import ARRAY_SUFFIXES, TEXT_SUFFIXES, dialect_named
from playbench.levels.grid import Bytes
from playbench.levels.level import Level, exported
from playbench.levels.sources import Entry, listed, opened
from playbench.levels.writing import file_bytes, holds_several
from playbench.progress import Progress, progress_bar


@dataclass(frozen=True)
class Converted:
    """A level's name, the file that it was written to, and what it has lost, as in "stair to ground (12)"."""

    source: str
    path: str
    lost: list[str]


def convert_levels(
    paths: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    dialect: str = "framework",
    to: str = "framework",
    unknown_as_empty: bool = False,
    overwrite: bool = False,
    progress: Progress = False,
) -> list[Converted]:
    """Write files of levels in another dialect. If one cannot be read, nothing is written.

    Args:
        paths, dialect, unknown_as_empty: As for `load_levels`.
        out: A file if it ends in .txt, .json or .npy, and else a folder. That gets a file for each level, in the same
            folders as the sources. Those that are there already and the same are kept, so a stopped call goes on.
        to: The dialect to write.
    """
    target, out = dialect_named(to), Path(out)
    one_file = out.suffix.lower() in TEXT_SUFFIXES + ARRAY_SUFFIXES
    names_a_file = one_file or (out.suffix[1:].isalpha() and not out.is_dir())
    if names_a_file and out.suffix.lower() not in target.suffixes:
        raise InputError(f"{out}: a file in the {to!r} dialect ends in {' or '.join(target.suffixes)}")
    suffix = out.suffix if one_file else target.suffixes[0]
    if one_file:
        check_free(out, overwrite=overwrite)
    entries = [
        entry
        for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
        for entry in _sources(path, dialect, out)
    ]
    if not entries:
        raise InputError("the list of levels is empty")
    top = os.path.commonpath(list({_whole(name).rpartition(os.sep)[0] + os.sep for name, _ in entries}))

    done: list[Converted] = []
    files: dict[str, list[Bytes]] = {}
    with progress_bar("Converting", wanted=progress) as report:
        for count, entry in enumerate(entries, 1):
            for source, level in opened(entry, dialect, unknown_as_empty):
                if not isinstance(level, Level):
                    raise level
                place = _stem(_whole(source).removeprefix(top).lstrip(os.sep))
                path = str(out if one_file else out / (place + suffix))
                if path in files and not (one_file and holds_several(target, suffix)):
                    remedy = "give --out a folder" if one_file else "convert them into different folders"
                    other = next(earlier.source for earlier in done if earlier.path == path)
                    raise InputError(f"{other} and {source} would both be written to {path}; {remedy}")
                numbers, lost = exported(level, target)
                files.setdefault(path, []).append(numbers)
                done.append(Converted(source, path, lost))
            report(count, 2 * len(entries))
        contents = {Path(path): file_bytes(numbers, target, suffix) for path, numbers in files.items()}
        missing = [check_free(path, overwrite=overwrite) for path in contents if not _holds(path, contents[path])]
        for count, file in enumerate(missing):
            with writing(file, overwrite=overwrite or _holds(file, contents[file])) as scratch:
                scratch.write_bytes(contents[file])
            report(len(entries) + len(entries) * count // len(missing), 2 * len(entries))
        report(2 * len(entries), 2 * len(entries))
    return done


def _sources(path: PathLike, dialect: str, out: Path) -> list[Entry]:
    """Where `out` lies within a folder of levels, what an earlier call wrote there is not converted again."""
    entries, folder = list(listed(path, dialect)), _whole(out) + os.sep
    return [entry for entry in entries if not _whole(entry.name).startswith(folder)] or entries


def _whole(path: PathLike) -> str:
    return os.path.abspath(path)  # noqa: PTH100 (a Path would keep ".." or follow links)


def _stem(source: str) -> str:
    """A level's name less its suffix; `deep/set.json#3` gives `deep/set-3`."""
    stem, suffix = os.path.splitext(source)  # noqa: PTH122 (it keeps the folders)
    return f"{stem}-{suffix.partition('#')[2]}" if "#" in suffix else stem


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
