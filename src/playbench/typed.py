"""Dataclasses from parsed JSON, checked against their annotations."""

import dataclasses
import functools
import math
import types
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

Made = TypeVar("Made")

_hints = functools.cache(get_type_hints)


def typed(kind: type[Made], given: object) -> Made:
    """Raises ValueError or TypeError if `given` has another shape, or a float that is not finite."""
    made: Made = _typed(kind, given)
    return made


def _typed(kind: Any, given: Any) -> Any:
    origin, parts = get_origin(kind) or kind, get_args(kind)
    if origin in (Union, types.UnionType):  # only ever of one type and None
        return None if given is None else _typed(parts[0], given)
    if dataclasses.is_dataclass(origin) and isinstance(given, dict) and given.keys() <= _hints(kind).keys():
        return kind(**{name: _typed(_hints(kind)[name], value) for name, value in given.items()})
    if origin in (list, tuple) and isinstance(given, list):
        kinds = parts if origin is tuple and ... not in parts else parts[:1] * len(given)
        return origin(_typed(*pair) for pair in zip(kinds, given, strict=True))
    if origin is dict and isinstance(given, dict):
        return {name: _typed(parts[1], value) for name, value in given.items()}
    if origin is float and type(given) in (int, float) and abs(given) < math.inf:
        return float(given)
    if origin is Any or (origin is Literal and given in parts) or (origin is not float and type(given) is origin):
        return given
    raise ValueError(f"expected {kind}, not {given!r:.40}")
