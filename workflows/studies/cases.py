"""The problems of a study: what is stored about each, and how any process makes it."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from playbench.errors import InputError, unknown_name
from playbench.optim.arrays import as_floats
from playbench.optim.box import MAX_VARIABLES, sized_box
from playbench.optim.values import MAX_OBJECTIVES
from playbench.suites import RELEASE_SUITES, SUITES, problem, suite
from playbench.suites.suite_problem import DOWNLOAD, RECORD
from playbench.workflows.studies import coco_problems, sections
from playbench.workflows.studies.coco_problems import CocoProblem
from playbench.workflows.studies.own_code import OwnCode
from playbench.workflows.studies.sections import Section

OWN = "own"  # the suite of users' problems
BUDGET_KEYS = ("budget", "budget_per_dimension")
MAX_BUDGET = 100_000_000
_FILTERS = ("functions", "instances", "dimensions")
_SUITE_KEYS = ("suite", *_FILTERS, "generators", "noise_seed", *BUDGET_KEYS)
_OWN_KEYS = ("code", "name", "lower", "upper", "dimension", "integers", "objectives", "optimum", "stand_in")


@dataclass(frozen=True)
class Case:
    """A problem with its budget. It is stored as JSON.

    Attributes:
        suite: One of ours, "bbob", "bbob-biobj" or "own". A user's problems have their place in the study as
            `function`, and instance 1.
        measures: The name of each objective.
        version, weights, weights_sha256, noise_seed: As a game's problem has them, and otherwise None.
        known: What is known beforehand of its best values: any of "ideal", "nadir" and "volume".
        own: For a user's problem, its bounds and the hashes of its code.
        generators: The folder of the published generators.
    """

    name: str
    suite: str
    function: int
    instance: int
    dimension: int
    measures: list[str]
    budget: int
    version: int | None = None
    weights: str | None = None
    weights_sha256: str | None = None
    noise_seed: int | None = None
    known: dict[str, Any] | None = None
    own: dict[str, Any] | None = None
    generators: str | None = None

    @property
    def objectives(self) -> int:
        return len(self.measures)

    @property
    def is_game(self) -> bool:
        return self.suite in SUITES

    @property
    def has_stand_in(self) -> bool:
        return self.suite == "mario-gan-offset" or bool(self.own and self.own["stand_in"])

    @property
    def record(self) -> dict[str, Any]:
        """As a game's `Problem` has it."""
        return {name: getattr(self, name) for name in RECORD}

    @property
    def identity(self) -> dict[str, Any]:
        """All that decides its runs. Folders and a place in the study do not."""
        ignored = {"generators", "known", *(["function"] if self.own else [])}
        return {key: value for key, value in vars(self).items() if key not in ignored}

    def make(self, *, exact: bool = False) -> Any:
        """A suite's problem afresh, on one thread. An `exact` one has no noise."""
        numbers = self.suite, self.function, self.instance, self.dimension
        if not self.is_game:
            return CocoProblem(*numbers)
        made = problem(*numbers, generators=self.generators, workers=1, noise_seed=None if exact else self.noise_seed)
        if (made.version, made.weights_sha256) != (self.version, self.weights_sha256):
            raise InputError(f"{self.name} has other weights here, or another version of the suites")
        return made


@dataclass(frozen=True)
class Task:
    """A case, with the code that a user's problem needs."""

    case: Case
    code: OwnCode | None = None
    stand_in: OwnCode | None = None

    def make(self, *, exact: bool = False) -> Any:
        """A function with the attributes `lower`, `upper`, `integers`, `objectives` and `stand_in`."""
        return _OwnProblem(self) if self.code else self.case.make(exact=exact)


class _OwnProblem:
    def __init__(self, task: Task) -> None:
        assert task.code and task.case.own
        own, self._function = task.case.own, task.code.load()
        self.lower, self.upper = np.array(own["lower"]), np.array(own["upper"])
        self.integers, self.objectives = own["integers"] or False, task.case.objectives
        self.stand_in = task.stand_in and task.stand_in.load()

    def __call__(self, x: Any) -> Any:
        return self._function(x) if callable(self._function) else self._function.evaluate(x[np.newaxis])[0]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)


def tasks_of(given: object, budgets: Section, folder: Path, place: int) -> list[Task]:
    """The problems of the study's entry number `place`. `budgets` are the study's own keys, which it may replace."""
    own = isinstance(given, Mapping) and "code" in given
    if isinstance(given, str):
        given = {"suite": given}
    entry = sections.section(given, (*_OWN_KEYS, *BUDGET_KEYS) if own else (*_SUITE_KEYS, "code"))
    if not own and "suite" not in entry:
        raise InputError('name a suite, or a function of your own with code = "FILE.py:NAME"')
    budgets = entry if any(key in entry for key in BUDGET_KEYS) else budgets
    if own:
        return [_own_task(entry, budgets, folder, place)]
    known = [*SUITES, *coco_problems.FUNCTIONS]
    if entry["suite"] not in (*known, *RELEASE_SUITES):
        sections.refuse_bare_code(entry["suite"])
        raise unknown_name("suite", entry["suite"], known)
    filters = {key: sections.numbers(key, entry[key]) for key in _FILTERS if str(entry.get(key, "all")) != "all"}
    cases = _coco_cases if entry["suite"] in coco_problems.FUNCTIONS else _game_cases
    return [Task(case) for case in cases(entry, filters, budgets, folder)]


def _budget(budgets: Section, dimension: int) -> int:
    given = [key for key in BUDGET_KEYS if key in budgets]
    if len(given) != 1:
        raise InputError("give either budget or budget_per_dimension, here or at the top of the study")
    factor = 1 if given == ["budget"] else dimension
    return factor * sections.count(given[0], budgets[given[0]], 1, MAX_BUDGET // factor)


def _game_cases(entry: Section, filters: dict[str, Any], budgets: Section, folder: Path) -> Iterator[Case]:
    generators = entry.get("generators")
    if isinstance(generators, str | Path) and generators != DOWNLOAD:
        generators = str((folder / Path(generators).expanduser()).resolve())
    problems = suite(entry["suite"], **filters, generators=generators, noise_seed=entry.get("noise_seed"), workers=1)
    # A generator's problems stand together, so that it is loaded once.
    for index in sorted(range(len(problems)), key=lambda index: problems.keys[index][::-1]):
        made = problems[index]
        budget = _budget(budgets, made.dimension)
        yield Case(**made.record, measures=list(made.measures), budget=budget, generators=generators)


def _coco_cases(entry: Section, filters: dict[str, list[int]], budgets: Section, _: Path) -> Iterator[Case]:
    name = entry["suite"]
    for key in ("generators", "noise_seed"):
        if key in entry:
            raise InputError(f"the suite {name} takes no {key}")
    for dimension, function, instance in itertools.product(
        filters.get("dimensions", coco_problems.DIMENSIONS),
        filters.get("functions", coco_problems.FUNCTIONS[name]),
        filters.get("instances", coco_problems.INSTANCES),
    ):
        made = CocoProblem(name, function, instance, dimension)
        measures, budget = _measures(made.objectives), _budget(budgets, dimension)
        yield Case(made.name, name, function, instance, dimension, measures, budget, known=made.known())


def _own_task(entry: Section, budgets: Section, folder: Path, place: int) -> Task:
    code = OwnCode.named("code", entry["code"], folder)
    stand_in = OwnCode.named("stand_in", entry["stand_in"], folder) if "stand_in" in entry else None
    if isinstance(function := code.load(), type):
        raise InputError(f"{code.name} is a class; make an instance of it in {code.path.name}, and name that")
    lower, upper, integers, objectives = (
        entry.get(key, getattr(function, key, None)) for key in ("lower", "upper", "integers", "objectives")
    )
    if lower is None or upper is None:
        raise InputError(f"give the bounds of {code.name} as lower and upper")
    size = sections.count("dimension", entry["dimension"], 1, MAX_VARIABLES) if "dimension" in entry else None
    box = sized_box(lower, upper, size, integers)
    objectives = sections.count("objectives", 1 if objectives is None else objectives, 1, MAX_OBJECTIVES)
    own = {
        **code.description,
        "lower": box.lower.tolist(),
        "upper": box.upper.tolist(),
        "integers": box.integers.tolist(),
        "stand_in": stand_in and stand_in.description,
    }
    name, dimension = sections.name("name", entry.get("name", code.name)), len(box.lower)
    known = {"ideal": [_optimum(entry["optimum"], objectives)]} if "optimum" in entry else None
    case = Case(
        name, OWN, place, 1, dimension, _measures(objectives), _budget(budgets, dimension), known=known, own=own
    )
    return Task(case, code, stand_in)


def _optimum(given: Any, objectives: int) -> float:
    value = as_floats(given)
    if objectives > 1 or value is None or value.ndim or not math.isfinite(value):
        raise InputError(f"optimum is the lowest value of a problem with one objective, a number, not {given!r:.60}")
    return float(value)


def _measures(objectives: int) -> list[str]:
    return [f"f{number}" for number in range(1, objectives + 1)]
