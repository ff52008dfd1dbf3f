"""Patterns of sub-objectives, and their discovery from played games (Vallade, sections 3.3.3 and 3.4.1)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from playbench.envs.general.simulator import Datum, Floats, Sort

# "modify" is the thesis's "different", from whatever the value is now. "get" is the same for an event, in better words.
Order = Literal["increase", "decrease", "modify", "get", "equal", "different"]

MAX_TARGETS = 32  # a datum with more values is as good as continuous, and gets none
_COURSE = 64  # steps over which games are compared
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Pattern:
    """How one datum of one kind of object was seen to change.

    Attributes:
        rises, falls: Whether it ever did.
        vanishes: Whether its object ever went.
        targets: The values that it took, unless they are many.
        course: Its first changes, for as long as they were the same in every game and object; otherwise None.
        steady: Whether each game changed it by one amount at every step, be that nothing.
        games: How many showed it.
    """

    kind: str
    name: str
    sort: Sort
    rises: bool = False
    falls: bool = False
    vanishes: bool = False
    targets: tuple[float, ...] = ()
    course: tuple[float, ...] | None = ()
    steady: bool = True
    games: int = 0

    @property
    def independent(self) -> bool:
        """Whether it goes its own way, as a clock does, and so makes no sub-objective."""
        repeats = self.course is not None and self.games > 1 and any(self.course)
        return not self.vanishes and (repeats or (self.steady and (self.course is not None or not self.changes)))

    @property
    def changes(self) -> bool:
        return self.rises or self.falls

    @property
    def is_event(self) -> bool:
        """Whether it is a flag such as "visited" or "taken", which is set and never cleared."""
        return self.sort == "flag" and self.rises and not self.falls and self.name.endswith(("ed", "en"))

    @property
    def orders(self) -> list[Order]:
        if self.sort != "number" or not self.changes:
            return ["get" if self.is_event else "modify"]
        orders: list[Order] = ["increase"] if self.rises else []
        return [*orders, "decrease"] if self.falls else orders

    def subject(self, owner: str, *, plain: bool = False) -> str:
        name = self.name.replace("_", " ")
        return f"{owner} {name}" if self.is_event and not plain else f"{owner}'s {name}"


def discover(data: Sequence[Datum], games: Iterable[Floats], known: Iterable[Pattern] = ()) -> list[Pattern]:
    """The `known` patterns, updated with these games. A game is its data at each step, a row each."""
    patterns = {(pattern.kind, pattern.name): pattern for pattern in known}
    groups = columns_by_pattern(data)
    for game in games:
        for key, columns in groups.items():
            if not np.isnan(values := game[:, columns]).all():
                patterns[key] = _updated(patterns.get(key) or Pattern(*key, data[columns[0]].sort), values)
    return list(patterns.values())


def columns_by_pattern(data: Sequence[Datum]) -> dict[tuple[str, str], list[int]]:
    groups: dict[tuple[str, str], list[int]] = {}
    for column, datum in enumerate(data):
        groups.setdefault((datum.kind, datum.name), []).append(column)
    return groups


def patterns_by_column(patterns: Iterable[Pattern], data: Sequence[Datum]) -> list[Pattern | None]:
    named = {(pattern.kind, pattern.name): pattern for pattern in patterns}
    return [named.get((datum.kind, datum.name)) for datum in data]


def _updated(pattern: Pattern, values: Floats) -> Pattern:
    """`values` has a row for each step and a column for each object."""
    absent, changes = np.isnan(values), np.diff(values, axis=0)
    steps = changes[~np.isnan(changes)]
    targets: tuple[float, ...] = ()
    if pattern.targets or not pattern.games:
        targets = tuple(np.union1d(pattern.targets, values[~absent]).tolist())
    return replace(
        pattern,
        rises=pattern.rises or bool((steps > 0).any()),
        falls=pattern.falls or bool((steps < 0).any()),
        vanishes=pattern.vanishes or bool((absent[1:] > absent[:-1]).any()),
        targets=targets if len(targets) <= MAX_TARGETS else (),
        course=_course(pattern, changes[:, ~absent.all(axis=0)], steps),
        steady=pattern.steady and _same(steps, steps[:1]),
        games=pattern.games + 1,
    )


def _course(pattern: Pattern, changes: Floats, steps: Floats) -> tuple[float, ...] | None:
    if pattern.course is None or np.isnan(changes).any() or not _same(changes, changes[:, :1]):
        return None
    shared, head = min(len(pattern.course), len(changes)), changes[:_COURSE, 0]
    # Beyond the steps that are compared, a change that they never showed is a surprise.
    foreseen = np.isclose(steps[:, np.newaxis], np.unique(head), rtol=_ROUNDING, atol=_ROUNDING).any(axis=1).all()
    if not foreseen or not _same(head[:shared], np.array(pattern.course[:shared])):
        return None
    return max(pattern.course, tuple(head.tolist()), key=len)


def _same(these: Floats, those: Floats) -> bool:
    return bool(np.allclose(these, those, rtol=_ROUNDING, atol=_ROUNDING))
