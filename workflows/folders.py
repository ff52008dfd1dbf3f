"""A folder of results whose files differ from one result to the next.

A list of them with their hashes tells them from a user's files, and from those that a user has changed.
"""

import contextlib
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from playbench.errors import InputError
from playbench.files import check_free, writing

_FORMAT = 1  # of the list

Hashes = dict[str, list[str]]


class OutputFolder:
    """The files that one `command` has written in a folder. With `overwrite`, any others may be replaced too."""

    def __init__(self, folder: Path, command: str, overwrite: bool) -> None:
        self._folder, self._list, self._overwrite = folder, folder / f".playbench-{command}.json", overwrite

    def check_free(self, name: str) -> None:
        """Call it before long work, to fail early."""
        self._check_free(name, self._listed())

    def replace(self, files: Mapping[str, bytes]) -> None:
        """Write these, all or none, and remove what is left of the result before."""
        old, new = self._listed(), {name: [_hash(data)] for name, data in files.items()}
        both = {name: sorted({*old.get(name, ()), *new.get(name, ())}) for name in old | new}
        for name in new:
            self._check_free(name, both)
        with contextlib.ExitStack() as moves:
            for name, data in files.items():
                moves.enter_context(writing(self._folder / name, overwrite=True)).write_bytes(data)
            self._write_list(both)  # stopped among the moves, the next result still knows the files of both
        for name in old.keys() - new.keys():
            if self._is_ours(name, old):
                (self._folder / name).unlink(missing_ok=True)
                with contextlib.suppress(OSError):  # at the first that is not empty
                    for parent in Path(name).parents[:-1]:
                        (self._folder / parent).rmdir()
        self._write_list(new)

    def _check_free(self, name: str, listed: Hashes) -> None:
        check_free(self._folder / name, overwrite=self._overwrite or self._is_ours(name, listed))

    def _is_ours(self, name: str, listed: Hashes) -> bool:
        path = self._folder / name
        return name in listed and path.is_file() and not path.is_symlink() and _hash(path.read_bytes()) in listed[name]

    def _listed(self) -> Hashes:
        if not self._list.is_file():
            return {}
        with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
            stored, root = json.loads(self._list.read_bytes()), self._folder.resolve()
            files = {name: list(map(str, hashes)) for name, hashes in stored["files"].items()}
            if stored["format"] == _FORMAT and all((root / name).resolve().is_relative_to(root) for name in files):
                return files
        if self._overwrite:
            return {}
        raise InputError(f"{self._list} is damaged or of another version; pass --force (in Python, overwrite=True)")

    def _write_list(self, files: Hashes) -> None:
        with writing(self._list, overwrite=True) as path:
            path.write_text(json.dumps({"format": _FORMAT, "files": files}), "utf-8")


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
