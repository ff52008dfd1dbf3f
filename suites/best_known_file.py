"""The file that holds best-known values. docs/best-known.md describes it."""

import json
import operator
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.errors import InputError, LimitError, PlaybenchError
from playbench.files import PathLike, writing
from playbench.optim.arrays import Floats
from playbench.suites.suite_problem import SUITES_VERSION

FORMAT = "playbench-best-known"
VERSION = 1
MAX_BYTES = 64_000_000  # unpacked

# Whole values are all that a deck is offered, and a generator reads its vector as float32.
_POINT_TYPES = {"decks": np.uint8, "latents": np.float32}
_ROW = np.dtype(
    [("suite", "S20"), ("weights_sha256", "S64"), ("optimal", "?")]
    + [(name, "<u2") for name in ("function", "instance", "dimension", "points", "objectives")]
    + [(name, "<u8") for name in ("evaluations", "rounds", "misses")]
)
_TYPES = {"problems": _ROW, "values": np.float64, "typical": np.float64, **_POINT_TYPES}


class Key(NamedTuple):
    suite: str
    function: int
    instance: int
    dimension: int


@dataclass(frozen=True, eq=False)
class BestKnown:
    """The best that is known of a problem. The arrays are read-only.

    Attributes:
        values: (k, objectives). For one objective k is 1; a front is sorted by the first.
        points: (k, dimension) vectors, for which the problem gives exactly those values.
        typical: (objectives,) mean values of a fixed sample of uniform vectors.
        evaluations: Of how many vectors the problem's value was worked out in the search.
        optimal: Whether it is proven that nothing better exists.
        weights_sha256: The generator's hash, or None.
        rounds, misses: The rounds of search so far, and how many searches in a row have found nothing better.
    """

    values: Floats
    points: Floats
    typical: Floats
    evaluations: int
    optimal: bool = False
    weights_sha256: str | None = None
    rounds: int = 0
    misses: int = 0

    def __post_init__(self) -> None:
        for array in (self.values, self.points, self.typical):
            array.flags.writeable = False  # all callers share them


class Table(NamedTuple):
    suites_version: int
    entries: Mapping[Key, BestKnown]


def write(path: PathLike, entries: Mapping[Key, BestKnown]) -> None:
    # In this order like vectors stand side by side, and compress well.
    ordered = sorted(entries.items(), key=lambda item: (item[0].suite, item[0].instance, item[0].dimension, item[0]))
    header = {"format": FORMAT, "version": VERSION, "suites_version": SUITES_VERSION}
    rows = [
        (
            key.suite,
            it.weights_sha256 or "",
            it.optimal,
            *key[1:],
            *it.values.shape,
            it.evaluations,
            it.rounds,
            it.misses,
        )
        for key, it in ordered
    ]
    arrays: dict[str, Any] = {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
        "problems": np.array(rows, _ROW),
        "values": _joined([it.values for _, it in ordered]),
        "typical": _joined([it.typical for _, it in ordered]),
    }
    for name, kind in _POINT_TYPES.items():
        arrays[name] = _joined([it.points for key, it in ordered if _points_array(key) == name]).astype(kind)
    with writing(path, overwrite=True) as scratch, scratch.open("wb") as file:  # given a name, NumPy would add a suffix
        np.savez_compressed(file, **arrays)


def read(path: Path) -> Table:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                if (size := sum(member.file_size for member in archive.infolist())) > MAX_BYTES:
                    raise LimitError(f"{path} holds {size:,} bytes; the limit for best-known values is {MAX_BYTES:,}")
            file.seek(0)
            with np.load(file, allow_pickle=False) as arrays:
                header = json.loads(arrays["header"].tobytes())
                if header["format"] != FORMAT:
                    raise ValueError(header["format"])
                if header["version"] != VERSION:
                    raise InputError(
                        f"{path} has format version {header['version']!r}, but this playbench reads {VERSION}"
                    )
                return Table(operator.index(header["suites_version"]), _entries(arrays))
        except PlaybenchError:
            raise
        except Exception as error:  # damaged bytes raise a dozen kinds of error in zipfile and NumPy
            raise InputError(f"{path} is cut short or damaged, or is no file of best-known values") from error


def _entries(arrays: Mapping[str, NDArray[Any]]) -> dict[Key, BestKnown]:
    unread = {name: arrays[name] for name in _TYPES}
    if any(array.dtype != _TYPES[name] or array.ndim != 1 for name, array in unread.items()):
        raise ValueError("an array is of another kind")
    problems = unread.pop("problems")
    if not all(np.isfinite(array).all() for array in unread.values()):
        raise ValueError("a number is not finite")

    def take(name: str, rows: int, columns: int) -> Floats:
        taken, unread[name] = unread[name][: rows * columns], unread[name][rows * columns :]
        return taken.reshape(rows, columns).astype(float)

    entries = {}
    for suite, sha256, optimal, *numbers, count, objectives, evaluations, rounds, misses in problems.tolist():
        key = Key(suite.decode(), *numbers)
        if not count or objectives != (2 if key.suite.endswith("biobj") else 1):
            raise ValueError("an entry has no values, or other objectives than its suite")
        values, points = take("values", count, objectives), take(_points_array(key), count, key.dimension)
        typical = take("typical", 1, objectives)[0]
        entries[key] = BestKnown(values, points, typical, evaluations, optimal, sha256.decode() or None, rounds, misses)
    if any(map(len, unread.values())):
        raise ValueError("numbers are left over")
    return entries


def _points_array(key: Key) -> str:
    return "decks" if key.suite.startswith("top-trumps") else "latents"


def _joined(arrays: list[Floats]) -> Floats:
    return np.concatenate([np.empty(0), *(array.ravel() for array in arrays)])
