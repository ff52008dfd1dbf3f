"""Finding a measure by its name, and users' own measures, for any kind of content."""

import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from playbench.errors import InputError, ObjectiveError, one_line, unknown_name

BuiltIn = TypeVar("BuiltIn")
OwnFunctions = Mapping[str, Callable[[Any], float]]


@dataclass(frozen=True)
class OwnMeasure:
    """A user's function of a level or a deck."""

    name: str
    function: Callable[[Any], float]

    def of(self, content: object) -> float:
        try:
            value = self.function(content)
        except Exception as error:
            raise ObjectiveError(f"the measure {self.name} failed with {one_line(error)}") from error
        if not isinstance(value, numbers.Real | np.bool_) or not math.isfinite(value):
            raise ObjectiveError(f"the measure {self.name} returned {value!r:.60}, which is not a finite number")
        return float(value)


def spelling(name: str) -> str:
    return name.replace("_", "").lower()


class Names(Generic[BuiltIn]):
    """Letter case and underscores make no difference to a built-in name."""

    def __init__(self, catalogue: Mapping[str, BuiltIn]) -> None:
        self._names = list(catalogue)
        self._by_spelling = {spelling(name): found for name, found in catalogue.items()}

    def find(self, what: object, own: OwnFunctions | None = None) -> BuiltIn | OwnMeasure:
        """The measure for a function, or for a name among `own` or the built-in ones."""
        if callable(what):
            return OwnMeasure(getattr(what, "__name__", type(what).__name__), what)
        if not isinstance(what, str):
            raise InputError(f"a measure is a name or a function, not {what!r}")
        name, own = what.strip(), own or {}
        if name in own:
            return OwnMeasure(name, own[name])
        if spelling(name) not in self._by_spelling:
            raise unknown_name("measure", name, [*own, *self._names], otherwise="`playbench measures` lists them")
        return self._by_spelling[spelling(name)]
