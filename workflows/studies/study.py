"""A study file, read and checked before any work starts."""

import io
import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import playbench
from playbench.errors import InputError, LimitError, checked_seed, unknown_name
from playbench.files import PathLike, read_limited
from playbench.workflows.studies import sections
from playbench.workflows.studies.cases import Task
from playbench.workflows.studies.entrants import Entrant, entrant_of
from playbench.workflows.studies.plan import Plan
from playbench.workflows.studies.problems import BUDGET_KEYS, tasks_of

MAX_BYTES = 1_000_000
MAX_RUNS = 10_000_000
MAX_PROBLEMS = 100_000
MAX_ALGORITHMS = 1000
MAX_BOUNDS = 1_000_000  # variables of all a user's problems, whose bounds the plan holds
SHIPPED = Path(__file__).with_name("shipped")
_KEYS = ("name", "algorithms", "problems", "seeds", "audit", *BUDGET_KEYS)


@dataclass(frozen=True)
class Study:
    """Every algorithm on every problem with every seed.

    Attributes:
        plan: All of it that is stored with the results.
    """

    plan: Plan
    entrants: list[Entrant]
    tasks: list[Task]

    @classmethod
    def load(cls, source: PathLike | Mapping[str, Any]) -> "Study":
        """From a TOML file, the name of a shipped study, or a dict with a file's keys."""
        if isinstance(source, Mapping):
            return cls._checked(source, "study", Path.cwd())
        path = find_study(source)
        with sections.within(str(source)):
            return cls._checked(_read(path), path.stem, path.resolve().parent)

    @classmethod
    def _checked(cls, given: Mapping[str, Any], title: str, folder: Path) -> "Study":
        top = sections.section(given, _KEYS)
        _refuse_misplaced(top)
        sections.section(top, _KEYS, required=("algorithms", "problems"))
        seeds, entrants = _seeds(top.get("seeds", 1)), _entrants(top, folder)
        tasks = _tasks(top, folder, len(entrants) * len(seeds))
        cases = [task.case for task in tasks]
        if games := [case.record for case in cases if case.is_game]:
            from playbench.suites import check_comparable

            check_comparable(games)
        kinds = {(case.objectives, case.has_stand_in, case.dimension): case for case in reversed(cases)}
        algorithms = {}
        for entrant in entrants:
            with sections.within(f"algorithm {entrant.name!r}"):
                # As it will be read back. TOML's dates are no JSON.
                algorithms[entrant.name] = json.loads(json.dumps(entrant.settings, default=str))
                for case in kinds.values():
                    entrant.check(case)
        title, audit = sections.name("name", top.get("name", title)), sections.flag("audit", top.get("audit", False))
        return cls(Plan(title, playbench.__version__, audit, algorithms, cases, seeds), entrants, tasks)


def shipped_studies() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def find_study(source: PathLike) -> Path:
    path = Path(source)
    if path.is_file():
        return path
    if (name := str(source).lower()) in shipped_studies():
        return SHIPPED / f"{name}.toml"
    if path.is_dir():
        raise InputError(f"{path} is a folder, but a study is a TOML file")
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"there is no file {path}")
    raise unknown_name("study", str(source), [*shipped_studies(), *map(str, Path().glob("*.toml"))])


def text_of(path: Path, errors: str = "strict") -> str:
    data = read_limited(path, MAX_BYTES, "a study file")
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors).read()  # which also unifies the ends of lines


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text_of(path))
    except LimitError:
        raise
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text, which TOML must be; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not TOML: {error}") from None


def _refuse_misplaced(top: Mapping[str, Any]) -> None:
    """In TOML a key belongs to the last [[table]] above it, which surprises people."""
    for kind in ("algorithms", "problems"):
        for entry in sections.listed(kind, top.get(kind, [None])):
            strays = ("algorithms", "problems", "seeds", "audit", *(BUDGET_KEYS if kind == "algorithms" else ()))
            if isinstance(entry, Mapping) and (stray := next((key for key in strays if key in entry), None)):
                raise InputError(f"{stray} stands within [[{kind}]]; move it above the first table")


def _seeds(given: object) -> list[int]:
    """A number says how many there are."""
    if isinstance(given, int | float):
        return list(range(1, sections.count("seeds", given, 1, sections.MAX_NUMBERS) + 1))
    if isinstance(given, str) and (number := given.strip()).isdecimal():
        raise InputError(
            f"seeds = {given!r:.30} is unclear; write {number:.30} for so many, or [{number:.30}] for that one"
        )
    return [checked_seed(seed, "each seed") for seed in sections.numbers("seeds", given)]


def _entrants(top: Mapping[str, Any], folder: Path) -> list[Entrant]:
    entries, entrants = sections.listed("algorithms", top["algorithms"]), dict[str, Entrant]()
    if len(entries) > MAX_ALGORITHMS:
        raise LimitError(f"a study has at most {MAX_ALGORITHMS:,} algorithms")
    for place, entry in enumerate(entries, 1):
        with sections.within(f"algorithm {place}"):
            entrant = entrant_of(entry, folder)
            if entrants.setdefault(entrant.name, entrant) is not entrant:
                raise InputError(f"{entrant.name!r} stands twice; give each a name of its own")
    return list(entrants.values())


def _tasks(top: Mapping[str, Any], folder: Path, runs_each: int) -> list[Task]:
    """Each is checked as it is made, so that a file far past a limit is refused as quickly as one just past it."""
    tasks: dict[str, Task] = {}
    bounds = 0
    for place, entry in enumerate(sections.listed("problems", top["problems"]), 1):
        with sections.within(f"problem {place}"):
            for task in tasks_of(entry, top, folder, place):
                if tasks.setdefault(task.case.name, task) is not task:
                    raise InputError(f"{task.case.name} stands twice; list a suite's problem once, or name yours apart")
                if len(tasks) > MAX_PROBLEMS or len(tasks) * runs_each > MAX_RUNS:
                    raise LimitError(f"a study has at most {MAX_PROBLEMS:,} problems and {MAX_RUNS:,} runs")
                if task.code and (bounds := bounds + task.case.dimension) > MAX_BOUNDS:
                    raise LimitError(f"your problems may have {MAX_BOUNDS:,} variables in all")
    return list(tasks.values())
