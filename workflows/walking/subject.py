"""What is walked: a problem of a suite or a user's function, behind one set of names."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from playbench.errors import InputError, LimitError, unknown_name, whole_number
from playbench.files import PathLike
from playbench.optim.arrays import describe
from playbench.optim.box import Box, sized_box
from playbench.suites import RELEASE_SUITES, SUITES, Problem, problem, suite
from playbench.suites.suite_problem import RECORD
from playbench.workflows.studies import coco_problems
from playbench.workflows.studies.cases import OWN
from playbench.workflows.studies.coco_problems import CocoProblem
from playbench.workflows.studies.own_code import OwnCode


@dataclass(frozen=True)
class Subject:
    function: Any
    stand_in: Any
    box: Box
    record: dict[str, Any]
    identity: list[Any] | None  # all that decides a vector's values, or None if some of the code is unknown

    def labels(self, objectives: int) -> list[str]:
        """The name of each curve."""
        if objectives + (self.stand_in is not None) > 2:
            raise LimitError(f"a walk takes one objective and its stand-in, or two objectives; here are {objectives}")
        plain = ["value"] if objectives == 1 else ["f1", "f2"]
        labels = list(self.function.measures) if isinstance(self.function, Problem) else plain
        if isinstance(self.stand_in, Problem):
            return [*labels, f"stand-in {self.stand_in.measures[0]}"]
        return labels if self.stand_in is None else [*labels, "stand-in"]


def functions_of(name: str) -> Sequence[int]:
    """The numbers that a suite has."""
    known = [*SUITES, *coco_problems.FUNCTIONS]
    if name not in (*known, *RELEASE_SUITES):
        raise unknown_name("suite", name, known, f"choose from {', '.join(known)}, or give FILE.py:NAME")
    return coco_problems.FUNCTIONS.get(name) or suite(name).functions


def names_code(given: object) -> bool:
    return isinstance(given, str) and ".py" in given


def suite_problem(
    name: str,
    function: int | None = None,
    instance: int | None = None,
    dimension: int | None = None,
    generators: PathLike | None = None,
    noise_seed: int | None = None,
    workers: int | None = None,
) -> Problem | CocoProblem:
    """The defaults are the suite's first numbers."""
    first = functions_of(name)[0]
    function, instance = first if function is None else function, 1 if instance is None else instance
    if name in SUITES:
        return problem(
            name, function, instance, dimension, generators=generators, noise_seed=noise_seed, workers=workers
        )
    refuse(f"the suite {name}", generators=generators, noise_seed=noise_seed)
    dimension = coco_problems.DIMENSIONS[0] if dimension is None else dimension
    numbers = {"function": function, "instance": instance, "dimension": dimension}
    return CocoProblem(name, **{kind: whole_number(kind, number, 0) for kind, number in numbers.items()})


def refuse(what: str, **options: object) -> None:
    """No option is passed over in silence."""
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{what} takes no {name}")


def subject_of(
    given: Any,
    lower: ArrayLike | None,
    upper: ArrayLike | None,
    dimension: int | None,
    integers: ArrayLike | None,
    stand_in: Any,
) -> Subject:
    """What is not given is read from the function's attributes."""
    function, code = _loaded("the problem", given)
    brings_stand_in = stand_in is None
    lower, upper, integers, stand_in = (
        getattr(function, key, None) if value is None else value
        for key, value in {"lower": lower, "upper": upper, "integers": integers, "stand_in": stand_in}.items()
    )
    name = getattr(function, "__name__", type(function).__name__) if code is None else code.name
    if lower is None or upper is None:
        raise InputError(f"give the bounds of {name} as lower and upper")
    numbered = isinstance(function, Problem | CocoProblem)
    box = sized_box(lower, upper, function.dimension if numbered and dimension is None else dimension, integers)
    if not box.dimension:
        raise InputError("every variable's bounds are equal, so there is no line to walk")
    if numbered:
        record = {key: getattr(function, key, None) for key in RECORD}
    else:
        record = dict.fromkeys(RECORD) | {"name": name, "suite": OWN, "dimension": len(box.lower)}
        record |= code.description if code else {}
    stand_in, other_code = (None, None) if stand_in is None else _loaded("stand_in", stand_in)
    # A stand-in that the function brings is a part of its code.
    identity = [_identity(function, code), _identity(stand_in, other_code)]
    is_known = identity[0] and (identity[1] or brings_stand_in)
    return Subject(function, stand_in, box, record, identity if is_known else None)


def _identity(function: Any, code: OwnCode | None) -> dict[str, Any]:
    numbers = {key: getattr(function, key, None) for key in RECORD if isinstance(function, Problem | CocoProblem)}
    return numbers | (code.description if code else {})


def _loaded(key: str, given: Any) -> tuple[Any, OwnCode | None]:
    if isinstance(given, str):
        code = OwnCode.named(key, given, Path.cwd())
        return code.load(), code
    if not callable(given) and not callable(getattr(given, "evaluate", None)):
        raise InputError(f"{key} must be a function, not {describe(given)}")
    return given, None
