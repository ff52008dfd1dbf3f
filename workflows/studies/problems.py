"""A study file's entries for problems, read and checked."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from playbench.errors import InputError, unknown_name
from playbench.optim.arrays import as_floats
from playbench.optim.box import MAX_VARIABLES, sized_box
from playbench.optim.values import MAX_OBJECTIVES
from playbench.workflows.studies import coco_problems, sections
from playbench.workflows.studies.cases import OWN, Case, Task
from playbench.workflows.studies.coco_problems import CocoProblem
from playbench.workflows.studies.own_code import OwnCode
from playbench.workflows.studies.sections import Section

BUDGET_KEYS = ("budget", "budget_per_dimension")
MAX_BUDGET = 100_000_000
_FILTERS = ("functions", "instances", "dimensions")
_SUITE_KEYS = ("suite", *_FILTERS, "generators", "noise_seed", *BUDGET_KEYS)
_OWN_KEYS = ("code", "name", "lower", "upper", "dimension", "integers", "objectives", "optimum", "stand_in")


def tasks_of(given: object, budgets: Section, folder: Path, place: int) -> Iterable[Task]:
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
    is_cocos = entry["suite"] in tuple(coco_problems.FUNCTIONS)
    filters = {key: sections.numbers(key, entry[key]) for key in _FILTERS if str(entry.get(key, "all")) != "all"}
    return map(Task, (_coco_cases if is_cocos else _game_cases)(entry, filters, budgets, folder))


def _budget(budgets: Section, dimension: int) -> int:
    given = [key for key in BUDGET_KEYS if key in budgets]
    if len(given) != 1:
        raise InputError("give either budget or budget_per_dimension, here or at the top of the study")
    factor = 1 if given == ["budget"] else dimension
    return factor * sections.count(given[0], budgets[given[0]], 1, MAX_BUDGET // factor)


def _game_cases(entry: Section, filters: dict[str, Any], budgets: Section, folder: Path) -> Iterator[Case]:
    # The games are slow to import, so a study that has none does without them.
    from playbench.suites import RELEASE_SUITES, SUITES, suite
    from playbench.suites.suite_problem import DOWNLOAD

    known = [*SUITES, *coco_problems.FUNCTIONS]
    if entry["suite"] not in (*known, *RELEASE_SUITES):
        sections.refuse_bare_code(entry["suite"])
        raise unknown_name("suite", entry["suite"], known)
    generators = entry.get("generators")
    if isinstance(generators, str | Path) and generators != DOWNLOAD:
        generators = str(sections.path("generators", generators, folder))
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
    numbers = itertools.product(
        filters.get("dimensions", coco_problems.DIMENSIONS),
        filters.get("functions", coco_problems.FUNCTIONS[name]),
        filters.get("instances", coco_problems.INSTANCES),
    )
    problems = [CocoProblem(name, function, instance, dimension) for dimension, function, instance in numbers]
    for made, known in zip(problems, coco_problems.known_values(problems), strict=True):
        measures, budget = _measures(made.objectives), _budget(budgets, made.dimension)
        yield Case(made.name, name, made.function, made.instance, made.dimension, measures, budget, known=known)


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
