"""What a user wants of content, read from text such as "2 * jumps", "ground = 0.8" and "4 <= enemies <= 6"."""

import math
import numbers
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from playbench.errors import InputError, LimitError
from playbench.optim.arrays import Floats

Named = str | Callable[[Any], float]
# From a name or a user's function to a measure of some kind of content, which has a `name`.
Find = Callable[[Any], Any]

TARGET_TOLERANCE = 0.05  # of the value aimed at
MAX_NUMBER = 1e100  # so that no score overflows
TRUE = math.ulp(0)  # the least value that counts as true
_COMPARISON = re.compile(r"(<=|>=|==|=|<|>)")
_MIRRORED = str.maketrans("<>", "><")


@dataclass(frozen=True)
class Wish:
    """One measure, the bounds that it must keep, and what it costs within them."""

    text: str
    measure: Any
    low: float = -math.inf
    high: float = math.inf
    weight: float = 0  # negative to maximise
    aim: float | None = None  # if given, the cost is the distance from it

    @property
    def bounded(self) -> bool:
        return self.low > -math.inf or self.high < math.inf

    def cost(self, values: Floats) -> Floats:
        return self.weight * (values if self.aim is None else np.abs(values - self.aim))

    def shortfall(self, values: Floats) -> Floats:
        """0 within the bounds, and else the distance to them, in proportion to the bound."""
        nearest = np.clip(values, self.low, self.high)
        return np.asarray(np.abs(values - nearest) / np.maximum(np.abs(nearest), 1))


def goal(what: Named, find: Find, *, maximize: bool) -> Wish:
    """From "jumps", "2 * jumps", or a function."""
    weight, name = 1.0, what
    if isinstance(what, str) and "*" in what:
        factor, _, name = what.partition("*")
        weight = _number(factor, what)
        if weight <= 0:
            raise InputError(f"the weight in {what!r} must be positive")
    found = find(name)
    text = f"{'maximize' if maximize else 'minimize'} {_text(what, found)}"
    return Wish(text, found, weight=-weight if maximize else weight)


def target(what: str | tuple[Named, float], find: Find) -> Wish:
    """From "ground = 0.8", or a measure and a value."""
    if isinstance(what, str) and what.count("=") == 1 and not re.search("[<>]", what):
        name: Named = what.partition("=")[0]
        aim = _number(what.partition("=")[2], what)
    elif isinstance(what, tuple) and len(what) == 2 and isinstance(what[1], numbers.Real):
        name, aim = what[0], _number(what[1], what)
    else:
        raise InputError(f'a target is a measure and a value, as in "ground = 0.8", not {what!r}')
    found, slack = find(name), TARGET_TOLERANCE * abs(aim)
    return Wish(f"{_text(name, found)} near {aim:g}", found, aim - slack, aim + slack, weight=1, aim=aim)


def requirement(what: Named, find: Find) -> Wish:
    """From "enemies >= 4", "4 <= enemies <= 6", "scared.died", "not scared.won", or a function that must be true."""
    if isinstance(what, str) and "!=" in what:
        raise InputError(f"{what!r} cannot be required; use =, <, <=, > or >=")
    if isinstance(what, str) and _COMPARISON.search(what):
        return _comparison(what.strip(), find)
    if isinstance(what, str) and what.strip().lower().startswith("not "):
        return Wish(what.strip(), find(what.strip()[4:]), 0, 0)
    found = find(what)
    return Wish(_text(what, found), found, low=TRUE)


def _comparison(text: str, find: Find) -> Wish:
    parts = [part.strip() for part in _COMPARISON.split(text)]
    names = [index for index in range(0, len(parts), 2) if re.match(r"[^\W\d]", parts[index])]
    if len(names) != 1 or len(parts) > 5 or (len(parts) == 5 and names != [2]):
        raise InputError(
            f'cannot read the requirement {text!r}; compare one measure with numbers, as in "4 <= enemies <= 6"'
        )
    at = names[0]
    sides = [(parts[at - 1].translate(_MIRRORED), parts[at - 2])] if at > 0 else []
    sides += [(parts[at + 1], parts[at + 2])] if at + 1 < len(parts) else []
    low, high = -math.inf, math.inf
    for sign, number in sides:
        bound = _number(number, text)
        if "<" not in sign:
            low = max(low, bound if "=" in sign else math.nextafter(bound, math.inf))
        if ">" not in sign:
            high = min(high, bound if "=" in sign else math.nextafter(bound, -math.inf))
    if low > high:
        raise InputError(f"no value can meet the requirement {text!r}")
    return Wish(text, find(parts[at]), low, high)


def _number(given: str | numbers.Real, wish: object) -> float:
    try:
        # Dividing by 100 would make 57% differ from 0.57.
        number = float(re.sub(r" ?%$", "e-2", given.strip()) if isinstance(given, str) else given)
    except (ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"expected a number such as 4, 0.5 or 50% in {wish!r}, but found {str(given).strip()!r}")
    if abs(number) > MAX_NUMBER:
        raise LimitError(f"the numbers in a wish must be within ±{MAX_NUMBER:g}, unlike that in {wish!r}")
    return number


def _text(what: Named, found: Any) -> str:
    return what.strip() if isinstance(what, str) else str(found.name)
