"""One level's result, and how it reads."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from playbench.agents.challenge import DEFAULT_SKILLS, SPOT
from playbench.agents.mario.human.windows import WIDE_OPEN
from playbench.levels.level import Level

_SPOTS_SHOWN = 3


@dataclass(frozen=True)
class CheckedLevel:
    """What `check` found for one level. Its fields are those of `playbench check --json`, and two more.

    Attributes:
        route: The actions that lead to the exit, or else as far as a way was found.
        level: As it was played, with any marks that `note` tells of. None if it could not be read.
    """

    path: str
    verdict: str
    reason: str | None
    place: tuple[int, int] | None
    seconds: float | None
    message: str
    note: str | None
    difficulty: dict[str, Any] | None
    measures: dict[str, float]
    route: bytes = field(repr=False)
    level: Level | None
    failed: bool = False

    @property
    def actions(self) -> list[int] | None:
        """Those that win `level`."""
        return list(self.route) if self.verdict == "solved" else None

    @property
    def figures(self) -> dict[str, float]:
        """Every number that the level has, by its name in `fail_on` and `axes`."""
        figures = dict(self.measures)
        if self.verdict == "solved" and self.seconds is not None:
            figures["seconds"] = self.seconds
        if self.difficulty:
            figures |= {skill: self.difficulty[skill]["win_rate"] for skill in DEFAULT_SKILLS}
            if jump := self.difficulty["tightest_jump"]:
                figures["tightest_jump"] = jump["window"]
        return figures

    @property
    def name(self) -> str:
        return printable(self.path)

    @property
    def cause(self) -> str:
        """The message, less the verdict."""
        return printable(self.message.removeprefix(f"{self.verdict}: "))

    def summary(self, actions: bool = False) -> dict[str, Any]:
        """The object that `--json` prints."""
        fields = {name: value for name, value in vars(self).items() if name not in ("route", "level")}
        return fields | {"actions": self.actions} if actions else fields

    def spots(self, kind: str) -> list[tuple[int, int, int]]:
        """The first and last column and the count of the "deaths" or the "stuck" of all skills, worst first."""
        counts: Counter[int] = Counter()
        for skill in DEFAULT_SKILLS:
            counts.update(dict(self.difficulty[skill][kind]) if self.difficulty else {})
        spots: list[tuple[int, int, int]] = []
        while counts and len(spots) < _SPOTS_SHOWN:
            first = max(sorted(counts), key=lambda start: sum(counts[start + step] for step in range(SPOT)))
            columns = [column for column in range(first, first + SPOT) if column in counts]
            spots.append((first, columns[-1], sum(map(counts.pop, columns))))
        return spots

    def hardness(self) -> list[str]:
        """The difficulty in sentences."""
        if not self.difficulty:
            return []
        lines = [
            "{:<8} wins {win_rate:4.0%}  ({low:.0%} to {high:.0%})".format(skill, **self.difficulty[skill])
            for skill in DEFAULT_SKILLS
        ]
        for kind, words in (("deaths", "die"), ("stuck", "give up or run out of time")):
            places = [
                f"column{f's {first} to' if last > first else ''} {last} ({'once' if count == 1 else f'{count} times'})"
                for first, last, count in self.spots(kind)
            ]
            lines += [f"players {words} at {', '.join(places)}"] if places else []
        if not any(self.difficulty[skill]["win_rate"] for skill in DEFAULT_SKILLS) and self._are_puzzled():
            lines.append("they solve no puzzles with hidden blocks, bricks or shells, so a person may do better")
        if jump := self.difficulty["tightest_jump"]:
            if jump["window"] >= WIDE_OPEN:
                return [*lines, f"no jump is tight: each leaves {WIDE_OPEN} ticks or more"]
            ticks = f"{jump['window']} tick{'s' * (jump['window'] > 1)}"
            return [*lines, f"the tightest jump has a window of {ticks}, at column {jump['column']}"]
        return [*lines, "no jump is needed"]

    def _are_puzzled(self) -> bool:
        return sum(spot[-1] for spot in self.spots("stuck")) > sum(spot[-1] for spot in self.spots("deaths"))

    def __str__(self) -> str:
        verdict = self.message if self.verdict == "solved" else f"{self.verdict}: {self.cause}"
        return "\n  ".join([f"{self.name}: {verdict}", *filter(None, [self.note]), *self.hardness()])


def printable(text: str) -> str:
    """With escapes for control characters, and for the bytes of a name that is not UTF-8."""
    return text if text.isprintable() else "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text)
