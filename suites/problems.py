"""The numbered benchmark problems, by suite."""

import itertools
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, overload

import numpy as np

from playbench.errors import InputError, unknown_name
from playbench.files import PathLike
from playbench.suites import mario_gan, top_trumps
from playbench.suites.release import RELEASE_SUITES
from playbench.suites.suite_problem import Problem, Settings

Numbers = int | Iterable[int] | None


class _Layout(NamedTuple):
    kind: type[Problem]
    functions: Sequence[int]
    instances: Sequence[int]
    dimensions: Sequence[int]


_LAYOUTS = {
    name: _Layout(kind, tuple(functions), game.INSTANCES, game.DIMENSIONS)
    for game, kind in ((mario_gan, mario_gan.MarioProblem), (top_trumps, top_trumps.TopTrumpsProblem))
    for name, functions in game.FUNCTIONS.items()
}
SUITES = tuple(_LAYOUTS)


@dataclass(frozen=True)
class Suite(Sequence[Problem]):
    """Problems in COCO's order: by dimension, then function, then instance. Each is made afresh when it is taken.

    Attributes:
        keys: The function, instance and dimension of each.
    """

    name: str
    keys: tuple[tuple[int, int, int], ...]
    settings: Settings

    @property
    def functions(self) -> list[int]:
        """The functions that occur, in order."""
        return sorted({function for function, _, _ in self.keys})

    @property
    def instances(self) -> list[int]:
        """The instances that occur, in order."""
        return sorted({instance for _, instance, _ in self.keys})

    @property
    def dimensions(self) -> list[int]:
        """The dimensions that occur, in order."""
        return sorted({dimension for _, _, dimension in self.keys})

    def __len__(self) -> int:
        return len(self.keys)

    @overload
    def __getitem__(self, index: int) -> Problem: ...
    @overload
    def __getitem__(self, index: slice) -> "Suite": ...
    def __getitem__(self, index: int | slice) -> "Problem | Suite":
        if isinstance(index, slice):
            return replace(self, keys=self.keys[index])
        return _LAYOUTS[self.name].kind(self.name, *self.keys[index], self.settings)

    def __iter__(self) -> Iterator[Problem]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: object) -> bool:
        """By its numbers, kind of weights and noise, since no problem is made twice as the same object."""
        return (
            isinstance(value, Problem)
            and (value.suite, value.noise_seed) == (self.name, self.settings.noise_seed)
            and (value.weights == "published") == (self.settings.generators is not None)
            and (value.function, value.instance, value.dimension) in self.keys
        )

    def count(self, value: object) -> int:
        return int(value in self)

    def index(self, value: Problem, start: int = 0, stop: int | None = None) -> int:
        if value not in self[start:stop]:
            raise InputError(f"{value!r:.80} is not in {self[start:stop]!r}")
        return self.keys.index((value.function, value.instance, value.dimension))

    def __repr__(self) -> str:
        return f"<Suite {self.name} of {len(self)} problems>"


def suite(
    name: str,
    functions: Numbers = None,
    instances: Numbers = None,
    dimensions: Numbers = None,
    *,
    generators: PathLike | None = None,
    workers: int | None = None,
    noise_seed: int | None = None,
    device: str = "cpu",
) -> Suite:
    """A suite's problems, or those with the given numbers. See `problem` for the other arguments.

    >>> [each.name for each in suite("top-trumps", functions=[3, 5], instances=1, dimensions=88)]
    ['top-trumps_f03_i01_d88', 'top-trumps_f05_i01_d88']
    """
    layout = _layout(name)
    if generators is not None and layout.kind is not mario_gan.MarioProblem:
        raise InputError(f"the suite {name} uses no generators")
    chosen = itertools.product(
        _chosen(name, "dimension", dimensions, layout.dimensions),
        _chosen(name, "function", functions, layout.functions),
        _chosen(name, "instance", instances, layout.instances),
    )
    keys = tuple((function, instance, dimension) for dimension, function, instance in chosen)
    return Suite(name, keys, Settings(generators, workers, noise_seed, device).checked())


def problem(
    suite: str,
    function: int,
    instance: int = 1,
    dimension: int | None = None,
    *,
    generators: PathLike | None = None,
    workers: int | None = None,
    noise_seed: int | None = None,
    device: str = "cpu",
) -> Problem:
    """A problem of the Game-Benchmark for Evolutionary Algorithms, in the numbering of Volz's thesis.

    >>> problem("top-trumps", function=3, instance=1, dimension=88).lower[:5].tolist()
    [39.0, 78.0, 20.0, 34.0, 39.0]

    Args:
        dimension: The default is the suite's smallest.
        generators: For Mario, the published generators in place of the built-in ones: a folder that is laid out as
            published, or "download".
        workers: Threads for a batch. The default is one a core.
        noise_seed: Play each evaluation anew, with chance that this seed decides.
        device: "cuda" evaluates batches on a GPU; see docs/gpu.md.
    """
    dimension = _layout(suite).dimensions[0] if dimension is None else dimension
    numbers = [function], [instance], [dimension]
    return _suite(suite, *numbers, generators=generators, workers=workers, noise_seed=noise_seed, device=device)[0]


_suite = suite  # `problem` has an argument of that name


def check_comparable(results: Iterable[Suite | Problem | Mapping[str, Any]]) -> None:
    """Refuse suites, problems, or their `record`s, whose values may not stand in one table."""
    if not isinstance(results, Iterable):
        raise InputError(f"expected several problems or records, not {results!r:.80}")
    parts = itertools.chain.from_iterable(result if isinstance(result, Suite) else [result] for result in results)
    records = [part.record if isinstance(part, Problem) else part for part in parts]
    if not all(isinstance(record, Mapping) and record.keys() >= {"weights", "version"} for record in records):
        raise InputError("expected problems, or records of them with their weights and version")
    # A deck has no weights, and a CSV file gives its None back as "" or NaN.
    if {record["weights"] for record in records} >= {"builtin", "published"}:
        raise InputError("values from the built-in and the published generators cannot stand in one table")
    if len(versions := {str(record["version"]) for record in records}) > 1:
        raise InputError(
            f"values from versions {' and '.join(sorted(versions))} of the suites cannot stand in one table"
        )
    hashes: dict[str, str] = {}
    for record in records:
        name, sha256 = record.get("name"), record.get("weights_sha256")
        if name and isinstance(sha256, str) and sha256 and hashes.setdefault(name, sha256) != sha256:
            raise InputError(f"values of {name} from generators with different weights cannot stand in one table")


def _layout(name: str) -> _Layout:
    if name in tuple(RELEASE_SUITES):
        raise InputError(
            f"{name} is the release's name; use {RELEASE_SUITES[name]!r}, and from_release for its functions' numbers"
        )
    if name not in SUITES:
        raise unknown_name("suite", name, SUITES)
    return _LAYOUTS[name]


def _chosen(name: str, kind: str, wanted: Numbers, known: Sequence[int]) -> list[int]:
    if wanted is None:
        return list(known)
    chosen: set[int] = set()
    for given in wanted if np.iterable(wanted) and not isinstance(wanted, str) else [wanted]:
        try:
            number = operator.index(given)
        except TypeError:
            raise InputError(f"in the suite {name}, {kind} must be a whole number, not {given!r:.60}") from None
        if number not in known:
            unbroken = len(known) == known[-1]
            choices = f"from 1 to {known[-1]}" if unbroken else f"one of {', '.join(map(str, known))}"
            raise InputError(f"in the suite {name}, {kind} must be {choices}, not {number}")
        chosen.add(number)
    return sorted(chosen)
