"""The algorithms of a study: ours with their settings, pycma's, and a user's own."""

import contextlib
import dataclasses
import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from playbench.errors import InputError, ObjectiveError, unknown_name
from playbench.optim import (
    ALGORITHMS,
    PRESETS,
    Algorithm,
    Convergence,
    Log,
    OnlyNaNError,
    Optimizer,
    Surrogate,
    minimize,
)
from playbench.optim.algorithms import NAMED, describe
from playbench.optim.arrays import Floats
from playbench.optim.surrogates.settings import Assisted
from playbench.workflows.studies import sections
from playbench.workflows.studies.cases import Case
from playbench.workflows.studies.counted import Counted, Finished
from playbench.workflows.studies.own_code import OwnCode
from playbench.workflows.studies.peers import PEERS, run_peer
from playbench.workflows.studies.sections import Section

_SEARCH_KEYS = ("population", "convergence", "directions")
_STAND_IN = ("cheap", "both")
_CALLABLES = ("cheap", "model")


@dataclass(frozen=True)
class Entrant:
    """An algorithm under its name in the study.

    Attributes:
        algorithm: One of ours, a preset or a peer; or the user's code.
        options: The study's other keys for it.
    """

    name: str
    algorithm: str | OwnCode
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def settings(self) -> dict[str, Any]:
        """All that it decides, with the defaults spelt out, fit for JSON."""
        if isinstance(self.algorithm, OwnCode):
            return {**self.algorithm.description, "options": self.options}
        if self.algorithm in PEERS:
            return {"algorithm": self.algorithm}
        settings = {"algorithm": self.algorithm}
        if isinstance(resolved := describe(self._resolved(None)), dict):
            settings |= resolved
            resolved["surrogate"] |= {key: code.description for key, code in self._codes.items()}
        return settings | {key: self.options[key] for key in (*_SEARCH_KEYS, "stand_in") if key in self.options}

    def check(self, case: Case) -> None:
        """Refuse a problem that it cannot take."""
        if "stand_in" in self.options and not isinstance(self.algorithm, OwnCode) and not case.has_stand_in:
            raise InputError(f"{case.name} has no stand-in; those of mario-gan-offset have one")
        if self.algorithm in PEERS:
            if case.objectives > 1 or case.dimension < 2:
                raise InputError(f"it takes one objective and at least two variables, unlike {case.name}")
        elif isinstance(self.algorithm, str):
            Optimizer(
                np.full(case.dimension, -1),
                1,
                objectives=case.objectives,
                algorithm=self._resolved(None),
                budget=1,
                **self._search,
            )

    def run(self, problem: Any, budget: int, seed: int, target: float | None, log: Log | None) -> tuple[Floats, Floats]:
        """The points that it evaluates, and their values with a column for each objective."""
        lower, upper = problem.lower, problem.upper
        if isinstance(self.algorithm, str) and self.algorithm not in PEERS:
            algorithm = self._resolved(problem.stand_in)
            limits: dict[str, Any] = {"budget": budget, "seed": seed, "target": target, "log": log}
            try:
                result = minimize(problem, lower, upper, algorithm=algorithm, **limits, **self._search)
            except OnlyNaNError as error:
                result = error.result  # the algorithm has lost, and nothing has failed
            return result.points, result.values.reshape(result.evaluations, -1)
        counted = Counted(problem, budget, target)
        with contextlib.suppress(Finished):
            if isinstance(self.algorithm, str):
                run_peer(self.algorithm, counted, lower, upper, seed)
            else:
                self.algorithm.load()(counted, lower.copy(), upper.copy(), budget, seed, **self.options)
        if counted.error:
            raise counted.error
        if not counted.values:
            raise ObjectiveError("the optimiser evaluated nothing")
        return np.array(counted.points), np.array(counted.values)

    @property
    def _codes(self) -> dict[str, OwnCode]:
        return {key: value for key, value in self.options.get("surrogate", {}).items() if key in _CALLABLES}

    @property
    def _search(self) -> dict[str, Any]:
        options = {key: self.options[key] for key in _SEARCH_KEYS if key in self.options}
        if isinstance(options.get("convergence"), Mapping):
            options["convergence"] = Convergence(**options["convergence"])
        return options

    def _resolved(self, stand_in: Any) -> Algorithm:
        assert isinstance(self.algorithm, str)
        settings = NAMED.get(self.algorithm)
        if settings is None or isinstance(settings, str):
            return self.algorithm
        changes = {key: value for key, value in self.options.items() if key in _fields(settings)}
        model = changes.get("surrogate", {}) | {key: code.load() for key, code in self._codes.items()}
        changes["surrogate"] = dataclasses.replace(settings.surrogate, **model)
        settings = dataclasses.replace(settings, **changes)
        if stand_in is not None and "stand_in" in self.options:
            return settings.with_cheap(stand_in, self.options["stand_in"])
        return settings


def entrant_of(given: object, folder: Path) -> Entrant:
    """From a name, or from a table of the study."""
    if not isinstance(given, Mapping):
        given = {"algorithm": given}
    if "code" in given:
        return _own_entrant(sections.section(given, ("code", "name", "options")), folder)
    if "algorithm" not in given:
        sections.section(given, ("algorithm", "code", "name", *_SEARCH_KEYS, *_fields(NAMED["sapeo"])))
        raise InputError('name one with algorithm = "NAME", or your own with code = "FILE.py:NAME"')
    algorithm, known = given["algorithm"], [*ALGORITHMS, *PEERS, *PRESETS]
    if algorithm not in known:
        sections.refuse_bare_code(algorithm)
        raise unknown_name(
            "algorithm", algorithm, known, f"choose from {', '.join([*ALGORITHMS, *PEERS])}, or a preset"
        )
    settings = NAMED.get(algorithm)
    keys = [] if algorithm in PEERS else list(_SEARCH_KEYS)
    if isinstance(settings, Assisted):
        keys += [*_fields(settings), "stand_in"]
    entry = sections.section(given, ("algorithm", "name", *keys))
    options = {key: entry[key] for key in keys if key in entry}
    _check_options(options, settings, folder)
    return Entrant(sections.name("name", entry.get("name", algorithm)), algorithm, options)


def _check_options(options: dict[str, Any], settings: object, folder: Path) -> None:
    if options.get("stand_in", "both") not in _STAND_IN:
        raise unknown_name("use of the stand-in", options["stand_in"], _STAND_IN)
    if isinstance(options.get("convergence"), Mapping):
        with sections.within("convergence"):
            sections.section(options["convergence"], _fields(Convergence()))
    _check_flags(options, settings)
    if "surrogate" in options:
        with sections.within("surrogate"):
            model = sections.section(options["surrogate"], _fields(Surrogate()))
            _check_flags(model, Surrogate())
            codes = {key: OwnCode.named(key, model[key], folder) for key in _CALLABLES if key in model}
            options["surrogate"] = {**model, **codes}


def _check_flags(options: Section, defaults: object) -> None:
    """The text "false" would count as true."""
    for key, value in options.items():
        if isinstance(getattr(defaults, key, None), bool):
            sections.flag(key, value)


def _own_entrant(entry: Section, folder: Path) -> Entrant:
    code = OwnCode.named("code", entry["code"], folder)
    signature, given = inspect.signature(code.load()), entry.get("options", {})
    parameters = signature.parameters.values()
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters) and isinstance(given, Mapping)
    with sections.within("options"):
        options = dict(sections.section(given, given if takes_any else list(signature.parameters)[5:]))
    try:
        signature.bind(*range(5), **options)
    except TypeError as error:
        raise InputError(
            f"{code.name} must take (function, lower, upper, budget, seed) and then its options: {error}"
        ) from None
    return Entrant(sections.name("name", entry.get("name", code.name)), code, options)


def _fields(settings: Any) -> list[str]:
    return [each.name for each in dataclasses.fields(settings)]
