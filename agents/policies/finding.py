"""The agent that a user means: a built-in name, `file.py:name`, `model.zip`, or an object."""

import copy
import functools
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from playbench.agents.policies.policy import Policy, default_name
from playbench.errors import InputError, import_extra, unknown_name
from playbench.scripts import run_file

Agent = Any  # a name, a file, a Policy, or what a Policy wraps

_IN_FILE = re.compile(r"\A(.+\.(?:py|zip))(?::([^/\\]*))?\Z", re.IGNORECASE)
_SETTINGS = {
    **dict.fromkeys(("observation", "view", "actions"), str),
    **dict.fromkeys(("detail", "frame_skip", "frame_stack"), int),
    **dict.fromkeys(("deterministic", "normalize"), bool),
}


def find_agent(agent: Agent, built_in: Sequence[str]) -> str | Policy:
    """One of the built-in names, or a Policy."""
    if not isinstance(agent, str | os.PathLike):
        return agent if isinstance(agent, Policy) else Policy(agent)
    text = os.fspath(agent)
    if text in built_in:
        return str(text)
    if (path := file_of(text)) is None:
        raise unknown_name("agent", text, built_in, f"choose from {', '.join(built_in)}, FILE.py:NAME or MODEL.zip")
    if not path.is_file():
        raise InputError(f"the agent's file {path} does not exist")
    facts = path.stat()
    return _loaded(path, _IN_FILE.findall(text)[0][1], (path.resolve(), facts.st_mtime_ns, facts.st_size))


def file_of(text: str) -> Path | None:
    """The file that an agent's text names."""
    # Path.expanduser would raise for an unknown user.
    return Path(os.path.expanduser(found[1])) if (found := _IN_FILE.match(text)) else None  # noqa: PTH111


@functools.lru_cache(maxsize=8)
def _loaded(path: Path, detail: str, _version: object) -> Policy:
    if path.name.lower().endswith(".zip"):
        settings = _settings(detail)
        import_extra("stable_baselines3", "rl", "A model's file")
        from playbench.agents.policies.sb3_files import load_network

        return Policy(load_network(path, "normalize" in settings), name=path.name, **settings)
    if not detail:
        raise InputError(f"say which policy of {path} plays, as in {path}:policy")
    names = run_file(path, "policies")
    if detail not in names:
        raise unknown_name("policy", detail, names, f"{path} does not define it")
    policy = copy.copy(names[detail]) if isinstance(names[detail], Policy) else Policy(names[detail])
    if policy.name == default_name(policy.model):
        policy.name = f"{path.name}:{detail}"
    return policy


def _settings(text: str) -> dict[str, Any]:
    """From "frame_skip=4,deterministic=false"."""
    settings = {}
    for name, _, value in (setting.partition("=") for setting in filter(None, text.replace(" ", "").split(","))):
        if name not in _SETTINGS:
            raise unknown_name("setting of a model", name, _SETTINGS)
        if not re.fullmatch(
            {str: r"\w+", int: r"0|[1-9][0-9]{0,5}", bool: "true|false"}[_SETTINGS[name]], value.lower()
        ):
            raise InputError(f"cannot read {name}={value}; write settings as in model.zip:frame_skip=4,normalize=false")
        settings[name] = value if _SETTINGS[name] is str else json.loads(value.lower())
    return settings
