"""A search's state on disk, so that the same call resumes after an interruption."""

import hashlib
import json
import logging
from dataclasses import asdict
from pathlib import Path

import playbench
from playbench.errors import InputError
from playbench.files import PathLike, read_limited, writing
from playbench.workflows.balancing.search import State

_MAX_BYTES = 100_000_000  # far more than the state of the largest deck


class Checkpoint:
    """The file also holds a hash of the inputs, which are all that decides the search."""

    def __init__(self, path: PathLike, *inputs: object) -> None:
        self._path, self._search = Path(path), _digest(repr((playbench.__version__, *inputs)))

    def load(self) -> State:
        try:
            saved = json.loads(read_limited(self._path, _MAX_BYTES, "a checkpoint"))
            # Kernels index by these numbers unchecked.
            if saved["sha256"] != _digest(saved["state"]):
                raise ValueError
            if saved["search"] == self._search:
                return State(**saved["state"])
            logging.getLogger("playbench").warning("%s is of another search, so this one starts anew", self._path)
        except FileNotFoundError:
            pass
        except (ValueError, TypeError, KeyError, RecursionError):
            raise InputError(f"{self._path} is damaged, or no checkpoint of balance; remove it to start anew") from None
        return State()

    def save(self, state: State) -> None:
        saved = {"search": self._search, "sha256": _digest(asdict(state)), "state": asdict(state)}
        with writing(self._path, overwrite=True) as scratch:
            scratch.write_text(json.dumps(saved), "utf-8")


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
