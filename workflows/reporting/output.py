"""A report's folder. A list of its files with their hashes tells them from a user's, and from those a user changed."""

import contextlib
import hashlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playbench.errors import InputError
from playbench.files import check_free, writing

FOLDER = "report"  # by default, among the results
PAGE = "index.html"
LIST = ".playbench-report.json"
FORMAT = 1  # of the list and all tables

Hashes = dict[str, list[str]]


@contextlib.contextmanager
def replacing(folder: Path, *, overwrite: bool) -> Iterator[Path]:
    """Yield a scratch folder, whose files take the place of the earlier report when the block ends without an error."""
    old = _listed(folder, overwrite)

    def is_ours(name: str) -> bool:
        path = folder / name
        return name in old and path.is_file() and not path.is_symlink() and _hash(path) in old[name]

    check_free(folder / PAGE, overwrite=overwrite or is_ours(PAGE))
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as scratch:
        yield Path(scratch)
        made = sorted(path for path in Path(scratch).rglob("*") if path.is_file())
        new = {path.relative_to(scratch).as_posix(): [_hash(path)] for path in made}
        for name in new:
            check_free(folder / name, overwrite=overwrite or is_ours(name))
        # Stopped among the moves, the next report still knows the files of both.
        _write_list(folder, {name: old.get(name, []) + new.get(name, []) for name in old | new})
        for name in new:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).replace(folder / name)
        for name in filter(is_ours, old.keys() - new.keys()):
            (folder / name).unlink()
            with contextlib.suppress(OSError):  # at the first that is not empty
                for parent in Path(name).parents[:-1]:
                    (folder / parent).rmdir()
        _write_list(folder, new)


def _listed(folder: Path, overwrite: bool) -> Hashes:
    if not (folder / LIST).is_file():
        return {}
    try:
        stored = json.loads((folder / LIST).read_bytes())
        files = {name: list(hashes) for name, hashes in stored["files"].items()}
        if stored["format"] == FORMAT and all((folder / it).resolve().is_relative_to(folder.resolve()) for it in files):
            return files
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        pass
    if overwrite:
        return {}
    raise InputError(f"{folder / LIST} is damaged or of another version; pass --force (in Python, overwrite=True)")


def _write_list(folder: Path, files: Hashes) -> None:
    with writing(folder / LIST, overwrite=True) as path:
        path.write_text(json.dumps({"format": FORMAT, "files": files}))


def _hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
