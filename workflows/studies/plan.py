"""What a study runs, as it is stored with the results, and the numbering of its runs."""

import contextlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from playbench.errors import InputError
from playbench.optim.arrays import Indices
from playbench.typed import typed
from playbench.workflows.studies.cases import Case
from playbench.workflows.studies.sections import fingerprint

FORMAT = 1  # of a study's folder, its report and all their tables


@dataclass(frozen=True)
class Plan:
    """Runs are numbered from 0: by problem, then seed, then algorithm.

    Attributes:
        version: Of playbench.
        algorithms: Each one's settings, by its name.
    """

    name: str
    version: str
    audit: bool
    algorithms: dict[str, dict[str, Any]]
    problems: list[Case]
    seeds: list[int]

    def __len__(self) -> int:
        return len(self.problems) * len(self.seeds) * len(self.algorithms)

    @property
    def evaluations(self) -> int:
        """If every run spends its budget."""
        return sum(case.budget for case in self.problems) * len(self.seeds) * len(self.algorithms)

    def places(self, run: int) -> tuple[int, int, int]:
        """Of the run's problem, seed and algorithm in their lists."""
        rest, algorithm = divmod(run, len(self.algorithms))
        problem, seed = divmod(rest, len(self.seeds))
        return problem, seed, algorithm

    def key(self, run: int) -> bytes:
        """It is the same in another study just if the run is."""
        problem, seed, algorithm = self.places(run)
        return f"{self._problem_keys[problem]}/{self.seeds[seed]}/{self._algorithm_keys[algorithm]}".encode()

    def run_of(self, key: bytes) -> int | None:
        """None if the key is another study's."""
        problems, seeds, algorithms = self._indices
        try:
            problem, seed, algorithm = key.decode().split("/")
            return (problems[problem] * len(seeds) + seeds[int(seed)]) * len(algorithms) + algorithms[algorithm]
        except (KeyError, ValueError):
            return None

    def batch(self, number: int, batches: int) -> Indices:
        """The runs of batch 1 to `batches`. Given as many, each is a function's instance in all dimensions."""
        units: dict[tuple[str, int, int], int] = {}
        firsts = [units.setdefault((case.suite, case.function, case.instance), len(units)) for case in self.problems]
        steps = len(units) * np.arange(len(self.seeds) * len(self.algorithms))
        return np.flatnonzero(np.add.outer(firsts, steps) % batches == number - 1)

    def loss(self, old: "Plan") -> str | None:
        """Why some of the `old` plan's runs are none of this one's, if so."""
        if old.version != self.version:
            return f"it was run by playbench {old.version}"
        if old.audit != self.audit:
            return f"its audit was {str(old.audit).lower()}"
        before, now = ({case.name: case.identity for case in plan.problems} for plan in (old, self))
        for kind, olds, news in (("algorithm", old.algorithms, self.algorithms), ("problem", before, now)):
            for name, settings in olds.items():
                if name not in news:
                    return f"it has the {kind} {name!r}"
                if fingerprint(settings) != fingerprint(news[name]):
                    return f"its {kind} {name!r} has {_difference(settings, news[name])}"
        lost = set(old.seeds) - set(self.seeds)
        return f"it has the seed {min(lost)}" if lost else None

    def to_json(self) -> str:
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__}
        fields["problems"] = [vars(case) for case in self.problems]
        return json.dumps({"format": FORMAT, "checksum": fingerprint(fields), **fields})

    @classmethod
    def from_json(cls, data: bytes) -> "Plan":
        found = FORMAT
        with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
            fields = json.loads(data)
            if (found := fields.pop("format")) == FORMAT and fields.pop("checksum") == fingerprint(fields):
                return typed(cls, fields)
        if found != FORMAT:
            raise InputError(f"this has format {found!r:.20}, and this playbench reads {FORMAT}; upgrade playbench")
        raise InputError("this is damaged, or is no plan of a study; run the study again with --force")

    @cached_property
    def _problem_keys(self) -> list[str]:
        return [fingerprint(case.identity) for case in self.problems]

    @cached_property
    def _algorithm_keys(self) -> list[str]:
        return [fingerprint([self.version, self.audit, *algorithm]) for algorithm in self.algorithms.items()]

    @cached_property
    def _indices(self) -> list[dict[Any, int]]:
        axes: list[list[Any]] = [self._problem_keys, self.seeds, self._algorithm_keys]
        return [{key: index for index, key in enumerate(axis)} for axis in axes]


def _difference(old: dict[str, Any], new: dict[str, Any]) -> str:
    key = next(key for key in old | new if key not in old or key not in new or repr(old[key]) != repr(new[key]))
    if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
        return _difference(old[key], new[key])
    return "other code" if key == "sha256" else f"{key} = {old.get(key)!r:.40}, not {new.get(key)!r:.40}"
