"""A study's folder: its plan, and the journals that hold each finished run."""

import json
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from playbench import records
from playbench.errors import InputError
from playbench.files import PathLike
from playbench.optim.arrays import Floats, Indices
from playbench.workflows.studies.audit import GENERATION_COLUMNS
from playbench.workflows.studies.cases import Case
from playbench.workflows.studies.job import BARREN, FAILED
from playbench.workflows.studies.plan import Plan
from playbench.workflows.studies.sections import within

PLAN_FILE = "study.json"
JOURNALS = "journals"
_MISSING, _FAILED, _BARREN, _DONE = range(4)  # a barren run is done too
_MARKS = {b"!": _FAILED, b"?": _BARREN, b"+": _DONE}  # before a record's key


@dataclass(frozen=True)
class Run:
    """One algorithm on one problem with one seed. If it failed, it has an `error`, and its arrays are empty.

    They are also empty if it saw only NaN and infinity. Such a run is done, and has reached no target.

    Attributes:
        when, values: Each evaluation that no earlier one equals or dominates: its number from 1, and its values, with a
            column for each objective.
        best_rows, best_points: The rows of `values` that no later one dominates, sorted by the first objective, and
            their vectors.
        generations: From an audit, a column for each of `GENERATION_COLUMNS`. They are empty if nothing was predicted.
        potential_when, potential: From an audit, `when` and `values` had the run been stopped at each generation and
            its selected points been evaluated (section 4.4.4.2). Some lie past the budget.
    """

    number: int
    algorithm: str
    case: Case
    seed: int
    error: str | None
    evaluations: int
    seconds: float
    when: Indices
    values: Floats
    best_rows: Indices
    best_points: Floats
    generations: dict[str, Floats]
    potential_when: Indices
    potential: Floats

    @property
    def best_values(self) -> Floats:
        """The values of `best_points`."""
        return self.values[self.best_rows]


class Results:
    """The runs that a study has finished, read from the disk one at a time: `for run in Results(folder)`.

    They come by problem, then seed, then algorithm. The study may still be running.

    Attributes:
        plan: The study's `name`, `algorithms`, `problems` and `seeds`.
    """

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        if not (self.folder / PLAN_FILE).is_file():
            raise InputError(f"{self.folder} holds no study's results, as it has no {PLAN_FILE}")
        with within(str(self.folder / PLAN_FILE)):
            self.plan = Plan.from_json((self.folder / PLAN_FILE).read_bytes())
        self._algorithms = list(self.plan.algorithms)
        self._journals = sorted((self.folder / JOURNALS).glob("*.log"))
        self._states = np.full(len(self.plan), _MISSING, np.uint8)
        self._places = np.zeros((len(self.plan), 2), np.int64)  # journal and offset
        for index, path in enumerate(self._journals):
            with path.open("rb") as reader:
                for key, offset in records.scan(reader):
                    run = self.plan.run_of(key[1:])
                    if run is not None and self._states[run] <= _FAILED:
                        self._states[run] = _MARKS.get(key[:1], _MISSING)
                        self._places[run] = index, offset

    @property
    def counts(self) -> dict[str, int]:
        """Of the runs that are "done", have "failed", and are "missing"."""
        missing, failed, barren, done = np.bincount(self._states, minlength=4).tolist()
        return {"done": barren + done, "failed": failed, "missing": missing}

    @property
    def changed_at(self) -> float:
        """When the plan or a run was last stored, as a file's time."""
        return max(path.stat().st_mtime for path in (self.folder / PLAN_FILE, *self._journals))

    def undone(self, runs: Indices) -> Indices:
        """Those of these runs' numbers that have failed or are missing."""
        return runs[self._states[runs] <= _FAILED]

    def __len__(self) -> int:
        return int(np.count_nonzero(self._states))

    def __iter__(self) -> Iterator[Run]:
        return map(self.run, np.flatnonzero(self._states))

    def failures(self) -> Iterator[Run]:
        """The runs that have failed."""
        return map(self.run, np.flatnonzero(self._states == _FAILED))

    def barren(self) -> Iterator[Run]:
        """The runs that saw only NaN and infinity."""
        return map(self.run, np.flatnonzero(self._states == _BARREN))

    def by_problem(self) -> Iterator[tuple[Case, list[Run]]]:
        """Each problem with its runs that are done, which may be none."""
        for index, states in enumerate(self._states.reshape(len(self.plan.problems), -1)):
            runs = index * len(states) + np.flatnonzero(states > _FAILED)
            yield self.plan.problems[index], list(map(self.run, runs))

    def run(self, number: Any) -> Run:
        """The run with this number, which is done or has failed."""
        journal, offset = self._places[number].tolist()
        with self._journals[journal].open("rb") as reader:
            stored = json.loads(records.text_at(reader, offset))
        problem, seed, algorithm = self.plan.places(int(number))
        case = self.plan.problems[problem]

        def table(name: str, columns: int) -> Floats:
            return np.array(stored.get(name, ()), float).reshape(-1, columns)

        when, best_rows, potential_when = (
            np.array(stored.get(name, ()), np.intp) for name in ("when", "best_rows", "potential_when")
        )
        return Run(
            number=int(number),
            algorithm=self._algorithms[algorithm],
            case=case,
            seed=self.plan.seeds[seed],
            error=stored.get("error"),
            evaluations=stored.get("evaluations", 0),
            seconds=stored.get("seconds", 0.0),
            when=when,
            values=table("values", case.objectives),
            best_rows=best_rows,
            best_points=table("best_points", case.dimension),
            generations=dict(zip(GENERATION_COLUMNS, table("generations", len(GENERATION_COLUMNS)).T, strict=True)),
            potential_when=potential_when,
            potential=table("potential", case.objectives),
        )

    def __repr__(self) -> str:
        return f"<Results of {self.plan.name}: {', '.join(f'{n} {state}' for state, n in self.counts.items())}>"


def new_journal(folder: Path, plan: Plan) -> Callable[[int, bytes], None]:
    """Return `keep(run, outcome)`. Each writer has a file of its own, as appends over a network may overlap."""
    (folder / JOURNALS).mkdir(exist_ok=True)
    # Named so that they sort by age, and the latest of a run's failures is shown.
    age = sum(1 for _ in (folder / JOURNALS).iterdir())
    path = folder / JOURNALS / f"{age:06}-{uuid.uuid4().hex[:12]}.log"

    def keep(run: int, outcome: bytes) -> None:
        mark = b"!" if outcome.startswith(FAILED) else b"?" if outcome.startswith(BARREN) else b"+"
        with path.open("ab", buffering=0) as writer:  # only now, so that an early stop leaves no empty file
            records.append(writer, mark + plan.key(run), outcome)

    return keep
