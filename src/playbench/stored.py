"""Files of what was learnt or fitted: a JSON object whose first field names its kind and gives its format."""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from playbench.errors import InputError
from playbench.files import PathLike, read_limited, writing

Made = TypeVar("Made")

FORMAT = 1
MAX_BYTES = 20_000_000


def store(path: PathLike, kind: str, fields: Mapping[str, Any], *, overwrite: bool) -> None:
    with writing(path, overwrite=overwrite) as scratch:
        scratch.write_text(json.dumps({kind: FORMAT, **fields}, separators=(",", ":")), "utf-8")


def load(
    path: PathLike, what: str, makers: Mapping[str, Callable[[dict[str, Any]], Made]], most: int = MAX_BYTES
) -> Made:
    """What the maker for the file's kind makes of its other fields. `what` says in words what the file should be."""
    data = read_limited(path, most, f"{path}: the file of {what}")
    try:
        fields = json.loads(data, parse_constant=int)  # which refuses NaN and Infinity
        (kind,) = fields.keys() & makers.keys()
        if (found := fields.pop(kind)) == FORMAT:
            return makers[kind](fields)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError):
        raise InputError(f"{path} is damaged, or is not {what}") from None
    raise InputError(f"{path} has format {found!r:.20}, and this playbench reads {FORMAT}; upgrade playbench")
