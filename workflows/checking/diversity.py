"""How much a set's levels differ, over all pairs but in time that grows with their number alone.

A level is the frequencies of its 2 x 2 patterns of tiles (after Lucas and Volz, 2019), leaving out empty sky. The
distance of two is the squared Hellinger distance: 1 less the dot product of the frequencies' roots. A level's mean
distance to all others is therefore one dot product with the sum of all roots.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from playbench.levels.grid import codes
from playbench.levels.level import Level
from playbench.workflows.checking.journal import identity

# Whatever is not listed is empty.
_KINDS = ("X#D%", "SLCU", "Q!?@12", "o", "tT<>[]", "Bb*", "gGEkKrRyY")
_BASE = len(_KINDS) + 1
_KIND_OF_SYMBOL = np.zeros(256, np.int16)
for _kind, _symbols in enumerate(_KINDS, 1):
    _KIND_OF_SYMBOL[codes(_symbols)] = _kind


@dataclass(frozen=True)
class Diversity:
    """`distance` is the mean over all pairs: 0 if the levels have the same patterns, and 1 if they share none."""

    distinct: int
    duplicates: int  # levels that repeat an earlier one
    distance: float | None  # None for fewer than two levels
    distances: NDArray[np.float64]  # each readable level's mean distance to the others

    @classmethod
    def of(cls, levels: Callable[[], Iterator[Level]]) -> "Diversity":
        """`levels` is called twice."""
        total, identities, count = np.zeros(_BASE**4), set(), 0
        for level in levels():
            total += _roots(level)
            identities.add(identity(level))
            count += 1
        if count < 2:
            return cls(count, 0, None, np.empty(0))
        likeness = np.fromiter((_roots(level) @ total for level in levels()), float, count)
        distances = np.clip(1 - (likeness - 1) / (count - 1), 0, 1)
        return cls(len(identities), count - len(identities), float(distances.mean()), distances)


def _roots(level: Level) -> NDArray[np.float64]:
    kinds = _KIND_OF_SYMBOL.take(level.symbols)
    pairs = kinds[:-1] * _BASE + kinds[1:]
    counts = np.bincount((pairs[:, :-1] * _BASE**2 + pairs[:, 1:]).ravel(), minlength=_BASE**4)
    counts[0] = not counts[1:].any()  # sky counts only where there is nothing else
    return np.asarray(np.sqrt(counts / counts.sum()))
