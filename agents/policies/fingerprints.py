"""A hash of what decides a policy's play, so that a search is not resumed with another."""

import functools
import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from types import CodeType
from typing import Any

import numpy as np

from playbench.agents.policies.answers import as_array
from playbench.agents.policies.policy import Policy

_DEPTH = 12
_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})


def fingerprint(agent: str | Policy) -> str:
    """It covers settings, weights and code, and the values that the code refers to. It is the same in any process."""
    digest, seen = hashlib.sha256(), dict[int, object]()

    def visit(thing: Any, depth: int) -> None:
        if isinstance(thing, str | bytes | int | float | np.generic | None):
            digest.update(f"{thing!r},".encode())
        elif isinstance(array := as_array(thing), np.ndarray) and not array.dtype.hasobject:
            digest.update(f"{array.shape}".encode() + array.tobytes())
        elif depth < _DEPTH and id(thing) not in seen:
            # Python shares equal tuples or not as it sees fit, and no cycle consists of tuples alone.
            if not isinstance(thing, tuple):
                seen[id(thing)] = thing
            digest.update(type(thing).__name__.encode())
            for part in _parts(thing):
                visit(part, depth + 1)

    visit(agent, 0)
    return digest.hexdigest()[:16]


def _parts(thing: Any) -> Iterator[Any]:
    torch, sb3 = sys.modules.get("torch"), sys.modules.get("stable_baselines3.common.base_class")
    if isinstance(thing, Policy):
        yield from (value for name, value in vars(thing).items() if name not in ("brain", "name"))
        yield from (thing.brain.batched, thing.brain.recurrent, thing.brain.state_axis)
    elif sb3 and isinstance(thing, sb3.BaseAlgorithm):
        yield thing.policy
    elif torch and isinstance(thing, torch.nn.Module):
        yield from (repr(thing), *thing.state_dict().values())
        yield getattr(getattr(thing, "action_space", None), "settings", None)
        for module in thing.modules():
            yield type(module)
            yield [
                value for name, value in vars(module).items() if isinstance(value, int | float) and name != "training"
            ]
    elif hasattr(thing, "normalize_obs"):
        yield from (thing.norm_obs, thing.clip_obs, vars(thing).get("obs_rms"))
    elif isinstance(thing, Mapping):
        yield from (part for item in thing.items() for part in item)
    elif isinstance(thing, list | tuple):
        yield from thing
    elif isinstance(thing, set | frozenset):
        yield from sorted(repr(item) for item in thing if isinstance(item, str | int | float))
    elif isinstance(thing, CodeType):
        yield from (thing.co_code, *thing.co_names, *thing.co_consts)
    elif isinstance(thing, functools.partial):
        yield from (thing.func, thing.args, thing.keywords)
    elif inspect.ismethod(thing):
        yield from (thing.__func__, thing.__self__)
    elif inspect.isfunction(thing):
        yield from (thing.__qualname__, *_references(thing))
    elif isinstance(thing, type):
        yield from (thing.__qualname__, *filter(inspect.isfunction, vars(thing).values()))
    elif not inspect.ismodule(thing):
        yield from (type(thing), getattr(thing, "__dict__", None))


def _references(function: Any) -> Iterator[Any]:
    """Of a user's function: its code, its defaults, and the variables outside it that it reads."""
    if function.__code__.co_filename.startswith(_LIBRARIES):
        return
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    yield from (function.__globals__.get(name) for name in _names(function.__code__))


def _names(code: CodeType) -> list[str]:
    return [
        *code.co_names,
        *(name for inner in code.co_consts if isinstance(inner, CodeType) for name in _names(inner)),
    ]
