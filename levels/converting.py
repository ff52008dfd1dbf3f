"""Files of levels from one dialect to another."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from playbench.errors import InputError
from playbench.files import PathLike, writing_all
from playbench.levels.dialects import ARRAY_SUFFIXES, TEXT_SUFFIXES, dialect_named
from playbench.levels.grid import Bytes
from playbench.levels.level import exported
from playbench.levels.sources import named_levels
from playbench.levels.writing import file_bytes, holds_several


@dataclass(frozen=True)
class Converted:
    source: str
    path: str
    lost: list[str]


def convert_levels(
    paths: Iterable[PathLike],
    out: PathLike,
    *,
    from_dialect: str = "framework",
    to_dialect: str = "framework",
    unknown_as_empty: bool = False,
    overwrite: bool = False,
) -> list[Converted]:
    """Write the levels of files and folders in another dialect. If one cannot be read, nothing is written.

    Args:
        out: A file if it ends in .txt, .json or .npy, and else a folder, which gets a file for each level.
    """
    dialect, out = dialect_named(to_dialect), Path(out)
    one_file = out.suffix.lower() in TEXT_SUFFIXES + ARRAY_SUFFIXES
    names_a_file = one_file or (out.suffix[1:].isalpha() and not out.is_dir())
    if names_a_file and out.suffix.lower() not in dialect.suffixes:
        raise InputError(f"{out}: a file in the {to_dialect!r} dialect ends in {' or '.join(dialect.suffixes)}")
    suffix = out.suffix if one_file else dialect.suffixes[0]

    done: list[Converted] = []
    files: dict[str, list[Bytes]] = {}
    for source, level in named_levels(paths, from_dialect, unknown_as_empty):
        path = out if one_file else out / (_stem(source) + suffix)
        if path.name in files and not (one_file and holds_several(dialect, suffix)):
            remedy = "give --out a folder" if one_file else "convert them into different folders"
            other = next(earlier.source for earlier in done if earlier.path == str(path))
            raise InputError(f"{other} and {source} would both be written to {path}; {remedy}")
        numbers, lost = exported(level, dialect)
        files.setdefault(path.name, []).append(numbers)
        done.append(Converted(source, str(path), lost))

    with writing_all(out.parent if one_file else out, files, overwrite=overwrite) as scratches:
        for scratch, levels in zip(scratches, files.values(), strict=True):
            scratch.write_bytes(file_bytes(levels, dialect, suffix))
    return done


def _stem(source: str) -> str:
    """A level's name less its folder and suffix; `set.json#3` gives `set-3`."""
    path = Path(source)
    _, listed, index = path.suffix.partition("#")
    return f"{path.stem}-{index}" if listed else path.stem
