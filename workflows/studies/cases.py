"""The problems of a study: what is stored about each, and how any process makes it.

The games are imported only when one is needed, as that takes longer than all the rest of a process's start.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from playbench.errors import InputError
from playbench.workflows.studies import coco_problems
from playbench.workflows.studies.coco_problems import CocoProblem
from playbench.workflows.studies.own_code import OwnCode

OWN = "own"  # the suite of users' problems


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
        """How many there are."""
        return len(self.measures)

    @property
    def is_game(self) -> bool:
        """Whether it is from one of our suites."""
        return self.suite != OWN and self.suite not in coco_problems.FUNCTIONS

    @property
    def has_stand_in(self) -> bool:
        return self.suite == "mario-gan-offset" or bool(self.own and self.own["stand_in"])

    @property
    def record(self) -> dict[str, Any]:
        """As a game's `Problem` has it."""
        from playbench.suites.suite_problem import RECORD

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
        from playbench.suites import problem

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
