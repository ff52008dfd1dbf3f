"""The errors that playbench raises on purpose, and the checks that every layer shares."""

import difflib
import importlib
import operator
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType


class PlaybenchError(Exception):
    """A mistake that the user can mend. The message is one line and names the cause."""


class InputError(PlaybenchError, ValueError):
    """A file, value or name that cannot be used."""


class LimitError(InputError):
    """Input beyond one of the limits in docs/limits.md."""


class ObjectiveError(PlaybenchError):
    """A user's function raised, or returned something that is not a number."""


class OverwriteError(PlaybenchError, FileExistsError):
    """A file is in the way, and nobody asked for it to be replaced."""


class DeviceError(PlaybenchError, RuntimeError):
    """A GPU was asked for, and is not there or has failed."""


class MissingExtraError(PlaybenchError, ImportError):
    """An optional dependency is not installed."""


def unknown_name(kind: str, name: object, known: Iterable[str], otherwise: str = "") -> InputError:
    """The error for a name that is not among `known`, with the nearest one, or else `otherwise` or them all."""
    known = list(known)
    folded = {choice.casefold(): choice for choice in known}
    nearest = difflib.get_close_matches(str(name).casefold(), folded, n=1)
    hint = f"did you mean {folded[nearest[0]]!r}?" if nearest else otherwise or f"choose from {', '.join(known)}"
    return InputError(f"unknown {kind} {name!r}; {hint}")


def error_text(error: Exception) -> str:
    """Any error's type and message, on one line."""
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")


def one_line(error: Exception) -> str:
    """An error in a user's code, with the place in the outermost file of theirs."""
    text = error_text(error)
    ours = str(Path(__file__).parent), "<frozen"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(ours)]
    theirs = [frame for frame in frames if frame.filename == frames[0].filename]
    return f"{text} ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else text


def whole_number(name: str, value: object, lowest: int, highest: int | None = None) -> int:
    """`value` as an int, if it is an integer in the range."""
    try:
        # Unlike `int`, this refuses 1.5 and "1", and it takes an array or tensor of one integer.
        number = operator.index(value)  # type: ignore[arg-type]
    except TypeError:
        number = None
    if number is not None and number >= lowest and (highest is None or number <= highest):
        return number
    span = f"of at least {lowest}" if highest is None else f"from {lowest} to {highest}"
    raise InputError(f"{name} must be a whole number {span}, not {value!r}")


def checked_seed(value: object, name: str = "seed") -> int:
    """`value` as an int, if it fits the 64 bits of a stream of chance."""
    return whole_number(name, value, 0, 2**64 - 1)


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs {module}: run pip install '.[{extra}]' in playbench's folder"
        ) from error
