"""COCO's suites bbob and bbob-biobj, with the attributes of our own problems."""

import re
import tempfile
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
        if self.objectives == 1:
            self._problem = _cocoex().BareProblem(suite, function, dimension, instance)
        else:
            self._suite = _cocoex().Suite(  # the problem dies with it
                suite, f"instances:{instance}", f"dimensions:{dimension} function_indices:{function}"
            )
            self._problem = self._suite[0]

    def __call__(self, x: ArrayLike) -> Any:
        return self._problem(np.ascontiguousarray(x, float))

    def evaluate(self, X: ArrayLike) -> Floats:
        return np.array([self._problem(x) for x in np.ascontiguousarray(X, float)])

    def known(self) -> dict[str, Any]:
        """What COCO measures against: the `ideal` values and, for a pair, its `nadir` and the reference `volume`."""
        if self.objectives == 1:
            return {"ideal": [self._problem.best_value()]}
        parts = re.findall(r"f(\d+)_i(\d+)", self._problem.name)
        ideal = [_cocoex().BareProblem("bbob", int(f), self.dimension, int(i)).best_value() for f, i in parts]
        nadir = self._problem.largest_fvalues_of_interest.tolist()
        return {"ideal": ideal, "nadir": nadir, "volume": self._reference_volume()}

    def _reference_volume(self) -> float:
        """cocoex tells it only in the head of a log."""
        cocoex = _cocoex()
        level = cocoex.log_level("error")
        with tempfile.TemporaryDirectory() as folder:
            observer = cocoex.Observer(self.suite, f'outer_folder: "{folder}" result_folder: log')
            observed = self._suite.get_problem(0, observer)
            observed(self.lower)
            observed.free()
            head = next(Path(folder).rglob("*_hyp.dat")).read_text("utf-8")
        cocoex.log_level(level)
        return float(re.findall(r"reference value = (\S+)", head)[0])


def _cocoex() -> ModuleType:
    return import_extra("cocoex", "coco", "A suite of COCO's")
