"""A user's function, named as FILE.py:NAME, with a hash that changes when its code does."""

import ast
import functools
import hashlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playbench.errors import InputError, one_line, unknown_name
from playbench.scripts import run_file
from playbench.workflows.studies import sections


@dataclass(frozen=True)
class OwnCode:
    path: Path
    name: str
    sha256: str  # of the file, and of the neighbours that it imports

    @classmethod
    def named(cls, key: str, text: object, folder: Path) -> "OwnCode":
        """The file is looked for from `folder`. It is run, so that its mistakes show at once."""
        file, _, name = text.rpartition(":") if isinstance(text, str) else ("", "", "")
        if not file.endswith(".py") or not name.isidentifier():
            raise InputError(f'{key} must name a file and something in it, as in "mine.py:sphere", not {text!r:.60}')
        path = sections.path(key, file, folder)
        if not path.is_file():
            raise InputError(f"there is no file {path}")
        code = cls(path, name, _sha256(path))
        code.load()
        return code

    @property
    def description(self) -> dict[str, str]:
        """Without the folder, so that a study may move."""
        return {"code": f"{self.path.name}:{self.name}", "sha256": self.sha256}

    def load(self) -> Any:
        names = _names(self.path, self.sha256)
        if self.name not in names:
            public = [name for name, value in names.items() if callable(value) and not name.startswith("_")]
            raise unknown_name(f"name in {self.path.name}", self.name, public)
        if not callable(found := names[self.name]) and not callable(getattr(found, "evaluate", None)):
            raise InputError(f"{self.name} in {self.path.name} is not a function")
        return found


@functools.cache
def _names(path: Path, sha256: str) -> dict[str, Any]:
    if not path.is_file() or _sha256(path) != sha256:
        raise InputError(f"{path} is missing here, or has changed since the study began")
    for module in _neighbours(path):
        sys.modules.pop(module, None)  # a process that outlives an edit would keep the old code
    sys.path.insert(0, str(path.parent))  # before other folders that have neighbours of the same names
    try:
        return run_file(path, "playbench_study")
    finally:
        sys.path.append(sys.path.pop(sys.path.index(str(path.parent))))


def _sha256(path: Path) -> str:
    files = [path, *sorted(_neighbours(path).values())]
    # Line ends are left out, as a checkout on another system changes them.
    return hashlib.sha256(repr([file.read_bytes().splitlines() for file in files]).encode()).hexdigest()


def _neighbours(path: Path) -> dict[str, Path]:
    """The modules in the file's folder that it imports, itself or through one another."""
    found: dict[str, Path] = {}
    unread = [(path, list[str]())]
    while unread:
        for parts in _imports(*unread.pop()):
            for depth in range(1, len(parts) + 1):
                module, stem = ".".join(parts[:depth]), path.parent.joinpath(*parts[:depth])
                for file, package in (
                    (stem / "__init__.py", parts[:depth]),
                    (stem.with_suffix(".py"), parts[: depth - 1]),
                ):
                    if module not in found and parts[0] != "playbench" and file.is_file():
                        found[module] = file
                        unread.append((file, package))
    return found


def _imports(file: Path, package: list[str]) -> Iterator[list[str]]:
    try:
        tree = ast.parse(file.read_bytes(), file.name)
    except (SyntaxError, ValueError, RecursionError) as error:
        raise InputError(f"{file} failed with {one_line(error)}") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package[: len(package) + 1 - node.level] if node.level else []
            yield from ([*above, *filter(None, (node.module or "").split(".")), alias.name] for alias in node.names)
