"""What a column's header says of it, and which columns the user wants."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

OUTCOMES = ("won", "win", "result", "outcome", "winner", "victory")

_SUFFIX = "(id|name|no|nr|num|number|index|key|hash|file|path|seed|#)?"
LEVEL = re.compile(f"(level|deck|stage|track|puzzle){_SUFFIX}")
GAME = re.compile(f"(game|match|replay){_SUFFIX}")
OTHER_GROUP = re.compile(
    f"(group|participant|user|session|episode|playthrough|run|trial){_SUFFIX}|id|uuid|file(name)?|path|seed"
)


def key_of(header: object) -> str:
    """What the headers of one column have in common: "Level ID", "levelId" and "level_id" are the same."""
    return re.sub(r"[\s_]+", "", str(header)).casefold()


def is_identifier(header: str) -> bool:
    """Whether a column names rows, rather than measuring them."""
    if re.search(r"[\s_.-](?i:id)$|[a-z]I[dD]$|^(?i:index|row|unnamed: \d+)$", header):
        return True
    return any(kind.fullmatch(key_of(header)) for kind in (LEVEL, GAME, OTHER_GROUP))


@dataclass(frozen=True)
class Choice:
    """The arguments of `bias` that name columns."""

    outcome: str | None
    group: str | Literal[False] | None
    features: Sequence[str]
    ignore: Sequence[str]

    def may_measure(self, header: str) -> bool:
        """Whether a column may turn out to be a feature or the outcome."""
        if _among(header, OUTCOMES if self.outcome is None else [self.outcome]):
            return True
        if _among(header, self.ignore) or self._is_group(header):
            return False
        return _among(header, self.features) if self.features else not is_identifier(header)

    def may_group(self, header: str) -> bool:
        return is_identifier(header) or self._is_group(header)

    def _is_group(self, header: str) -> bool:
        return isinstance(self.group, str) and _among(header, [self.group])


def _among(header: str, headers: Sequence[str]) -> bool:
    return key_of(header) in map(key_of, headers)
