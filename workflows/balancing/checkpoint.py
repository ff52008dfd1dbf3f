"""A search's state on disk, so that the same call resumes after an interruption."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

import playbench
from playbench.errors import InputError
from playbench.files import PathLike, writing
from playbench.workflows.balancing.search import State

FORMAT = 1
_PATTERN = "unfinished-balance-{}.json"


class Checkpoint:
    """A file in a folder, named by all that decides the search, so that another search never meets it."""

    def __init__(self, folder: PathLike, *inputs: object) -> None:
        digest = hashlib.sha256(repr((FORMAT, playbench.__version__, *inputs)).encode()).hexdigest()
        self.path = Path(folder, _PATTERN.format(digest[:16]))

    def load(self) -> State:
        if not self.path.exists():
            return State()
        try:
            saved = json.loads(self.path.read_bytes())
            # Kernels index by these numbers unchecked.
            if saved["format"] != FORMAT or saved["sha256"] != _digest(saved["state"]):
                raise ValueError
            state = State(**saved["state"])
        except (ValueError, TypeError, KeyError):
            raise InputError(f"{self.path} is damaged; delete it to start the search again") from None
        return state

    def save(self, state: State) -> None:
        with writing(self.path, overwrite=True) as scratch:
            scratch.write_text(json.dumps({"format": FORMAT, "sha256": _digest(asdict(state)), "state": asdict(state)}))


def _digest(state: object) -> str:
    return hashlib.sha256(json.dumps(state).encode()).hexdigest()
