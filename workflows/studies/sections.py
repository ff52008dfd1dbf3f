"""The tables of a study file, and the checks of their keys and plain values."""

import contextlib
import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from playbench.errors import InputError, LimitError, unknown_name, whole_number

Section = Mapping[str, Any]

MAX_NUMBERS = 1_000_000
MAX_NAME = 100
_SPAN = re.compile(r"\s*([0-9]{1,20})\s*(?:(?:-|\u2013|\.\.|to)\s*([0-9]{1,20})\s*)?")


@contextlib.contextmanager
def within(place: str) -> Iterator[None]:
    """Put the place before any complaint."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from error.__cause__


def section(given: object, keys: Iterable[str], required: Iterable[str] = ()) -> Section:
    """`given`, if it is a table with no other keys."""
    if not isinstance(given, Mapping):
        raise InputError(f"expected a table of keys and values, not {given!r:.60}")
    keys = list(keys)
    for key in given:
        if key not in keys:
            raise unknown_name("key", key, keys, "" if keys else "it takes none")
    for key in required:
        if key not in given:
            raise InputError(f"the key {key!r} is missing")
    return given


def listed(key: str, given: object) -> list[Any]:
    """One entry stands for a list of one."""
    if isinstance(given, list | tuple | range) and given[MAX_NUMBERS : MAX_NUMBERS + 1]:
        raise LimitError(f"{key} may hold at most {MAX_NUMBERS:,} entries")
    entries = list(given) if isinstance(given, list | tuple | range) else [given]
    if not entries:
        raise InputError(f"{key} is empty")
    return entries


def numbers(key: str, given: object) -> list[int]:
    """Sorted and distinct, from a number, text such as "1-5, 9", or a list of both."""
    found: set[int] = set()
    named = 0  # with repeats, each of which takes its time
    for entry in listed(key, given):
        for part in entry.split(",") if isinstance(entry, str) else [entry]:
            if not isinstance(part, str):
                first = last = count(f"each of {key}", part, 0)
            elif span := _SPAN.fullmatch(part):
                first, last = int(span[1]), int(span[2] or span[1])
            if (isinstance(part, str) and not span) or first > last:
                raise InputError(f'{key} must be numbers or rising ranges, such as "1-5, 9", not {part!r:.60}')
            if (named := named + last - first + 1) > MAX_NUMBERS:
                raise LimitError(f"{key} may hold at most {MAX_NUMBERS:,} numbers")
            found.update(range(first, last + 1))
    return sorted(found)


def count(key: str, given: object, lowest: int = 1, highest: int | None = None) -> int:
    """TOML's 1e4 is a float, and its true is no number."""
    if isinstance(given, float) and given.is_integer():
        given = int(given)
    return whole_number(key, str(given).lower() if isinstance(given, bool) else given, lowest, highest)


def flag(key: str, given: object) -> bool:
    if not isinstance(given, bool):
        raise InputError(f"{key} must be true or false, not {given!r:.60}")
    return given


def name(key: str, given: object) -> str:
    if not isinstance(given, str) or not given.strip() or not given.isprintable() or len(given) > MAX_NAME:
        raise InputError(f"{key} must be one line of text with at most {MAX_NAME} characters, not {given!r:.60}")
    return given


def path(key: str, given: str | Path, folder: Path) -> Path:
    """Relative to the study's `folder`."""
    try:
        return (folder / Path(given).expanduser()).resolve()
    except (ValueError, RuntimeError):  # a null character, or the home of an unknown user
        raise InputError(f"{key} must name a path, not {given!r:.60}") from None


def refuse_bare_code(given: object) -> None:
    """For what stands where the name of an algorithm or a suite should."""
    if isinstance(given, str) and ".py:" in given:
        raise InputError(f"your own code needs a table, as in {{ code = {json.dumps(given)} }}")


def fingerprint(description: object) -> str:
    return hashlib.sha256(json.dumps(description, sort_keys=True, default=str).encode()).hexdigest()[:16]
