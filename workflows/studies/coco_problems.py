"""COCO's suites bbob and bbob-biobj, with the attributes of our own problems."""

import functools
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playbench.errors import InputError, import_extra
from playbench.optim.arrays import Floats

FUNCTIONS = {"bbob": range(1, 25), "bbob-biobj": range(1, 56)}
INSTANCES = range(1, 16)  # for which COCO has reference fronts
DIMENSIONS = (2, 3, 5, 10, 20, 40)
BOUND = 5.0

_HEAD = re.compile(r"instance = (\d+).*?reference value = (\S+)\s", re.DOTALL)


class CocoProblem:
    """It is searched within ±5, where the optima lie."""

    integers = False
    stand_in = None

    def __init__(self, suite: str, function: int, instance: int = 1, dimension: int = DIMENSIONS[0]) -> None:
        known = {"function": FUNCTIONS[suite], "instance": INSTANCES, "dimension": DIMENSIONS}
        for (kind, choices), number in zip(known.items(), (function, instance, dimension), strict=True):
            if number not in choices:
                span = f"from 1 to {choices[-1]}" if choices[0] == 1 else f"one of {', '.join(map(str, choices))}"
                raise InputError(f"in the suite {suite}, {kind} must be {span}, not {number}")
        self.suite, self.function, self.instance, self.dimension = suite, function, instance, dimension
        self.name = f"{suite}_f{function:02}_i{instance:02}_d{dimension:02}"
        self.objectives = 1 if suite == "bbob" else 2
        self.lower, self.upper = np.full(dimension, -BOUND), np.full(dimension, BOUND)
        self._suites: list[Any] = []  # a problem dies with its suite, and racing threads may each make one
        _cocoex()  # a missing extra shows at once

    @functools.cached_property
    def _problem(self) -> Any:
        if self.objectives == 1:
            return _cocoex().BareProblem(self.suite, self.function, self.dimension, self.instance)
        self._suites.append(suite := _suite_of(self))
        return suite[0]

    def __call__(self, x: ArrayLike) -> Any:
        return self._problem(np.ascontiguousarray(x, float))

    def evaluate(self, X: ArrayLike) -> Floats:
        return np.array([self._problem(x) for x in np.ascontiguousarray(X, float)])


def known_values(problems: Sequence[CocoProblem]) -> list[dict[str, Any]]:
    """What COCO measures against: the `ideal` values and, for a pair, its `nadir` and the reference `volume`."""
    pairs = _known_of_pairs({it.name: it for it in problems if it.objectives == 2})
    return [pairs.get(it.name) or {"ideal": [_optimum(it.function, it.instance, it.dimension)]} for it in problems]


def _known_of_pairs(pairs: dict[str, CocoProblem]) -> dict[str, dict[str, Any]]:
    """cocoex tells a volume only in the head of a log. All share one log, as making its folders takes longest."""
    if not pairs:
        return {}
    cocoex, known = _cocoex(), {}
    level = cocoex.log_level("error")
    with tempfile.TemporaryDirectory() as folder:
        options = f'outer_folder: "{folder}" result_folder: log log_nondominated: none'
        observer = cocoex.Observer("bbob-biobj", options)
        for name, pair in pairs.items():
            suite = _suite_of(pair)
            observed = suite.get_problem(0, observer)
            parts = re.findall(r"f(\d+)_i(\d+)", observed.name)
            ideal = [_optimum(int(function), int(instance), pair.dimension) for function, instance in parts]
            known[name] = {"ideal": ideal, "nadir": observed.largest_fvalues_of_interest.tolist()}
            observed(pair.lower)
            observed.free()
        for log in Path(folder).rglob("*_hyp.dat"):
            suite, function, dimension, _ = log.name.split("_")
            for instance, volume in _HEAD.findall(log.read_text("utf-8")):
                known[f"{suite}_{function}_i{int(instance):02}_{dimension}"]["volume"] = float(volume)
    cocoex.log_level(level)
    if any("volume" not in values for values in known.values()):
        raise InputError(f"COCO could not write its log in {tempfile.gettempdir()}; is the disk full?")
    return known


@functools.cache
def _optimum(function: int, instance: int, dimension: int) -> float:
    return float(_cocoex().BareProblem("bbob", function, dimension, instance).best_value())


def _suite_of(problem: CocoProblem) -> Any:
    filters = f"dimensions:{problem.dimension} function_indices:{problem.function}"
    return _cocoex().Suite(problem.suite, f"instances:{problem.instance}", filters)


def _cocoex() -> ModuleType:
    return import_extra("cocoex", "coco", "A suite of COCO's")
