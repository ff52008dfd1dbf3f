"""What counts as a failure."""

import operator
import re
from collections.abc import Callable, Iterable

from playbench.agents.challenge import DEFAULT_SKILLS
from playbench.errors import InputError, unknown_name
from playbench.workflows.checking.judging import OF_DIFFICULTY, Settings
from playbench.workflows.checking.row import CheckedLevel

_VERDICTS = {"unknown": ("unknown", "unsolvable"), "unsolvable": ("unsolvable",), "none": ()}
_BOUND = re.compile(r"(\w+)\s*([<>]=?)\s*([0-9]*\.?[0-9]+)(%?)")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Failing:
    """Rules such as "unsolvable" and "novice<0.2". Unless one names a verdict, all that is not solved fails."""

    def __init__(self, rules: str | Iterable[str], settings: Settings) -> None:
        self._bounds: list[tuple[str, Callable[[float, float], bool], float]] = []
        named = []
        for rule in (part.strip() for text in words(rules) for part in text.split(",")):
            if bound := _BOUND.fullmatch(rule):
                name, limit = checked_measure(bound[1], settings), float(bound[3]) / (100 if bound[4] else 1)
                if name in DEFAULT_SKILLS and limit > 1:
                    raise InputError(f"a win rate is from 0 to 1, as in {name}<0.5 or {name}<50%, not {rule!r}")
                self._bounds.append((name, _COMPARISONS[bound[2]], limit))
            elif rule in _VERDICTS:
                named.append(rule)
            elif rule in settings.measures or rule in OF_DIFFICULTY:
                raise InputError(f"{rule} needs a bound, such as {rule}<0.5; in a shell, put it in quotes")
            else:
                raise unknown_name(
                    "failure", rule, _VERDICTS, "use unknown, unsolvable, none or a bound, as novice<0.2"
                )
        self._verdicts = {"error", *(verdict for name in named or ["unknown"] for verdict in _VERDICTS[name])}

    def __call__(self, row: CheckedLevel) -> bool:
        figures = row.figures if self._bounds else {}
        return row.verdict in self._verdicts or any(
            name in figures and compare(figures[name], limit) for name, compare, limit in self._bounds
        )


def checked_measure(name: str, settings: Settings) -> str:
    if name in OF_DIFFICULTY and not settings.difficulty:
        raise InputError(f"{name} is a measure of difficulty, which is switched off")
    if name not in settings.measures:
        raise unknown_name("measure", name, settings.measures)
    return name


def words(given: str | Iterable[str]) -> list[str]:
    return list(map(str, given)) if isinstance(given, Iterable) and not isinstance(given, str) else [str(given)]
