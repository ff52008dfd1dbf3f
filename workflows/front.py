"""Several goals at once: the content that no other beats in all of them, and a picture of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import moocore
import numpy as np

from playbench.levels import Deck, Level
from playbench.optim.arrays import Floats
from playbench.suites.scoring import Scoring

Content = TypeVar("Content", Level, Deck)

PICTURED = 6


@dataclass(frozen=True)
class FrontPoint(Generic[Content]):
    content: Content
    values: dict[str, float]  # by goal, such as "maximize jumps"


def along_front(scores: Floats) -> tuple[list[int], int]:
    """The rows that no other dominates, from the best in the first goal on, and the row that is nearest to ideal."""
    rows = np.flatnonzero(moocore.is_nondominated(scores))
    rows = rows[np.lexsort(scores[rows].T[::-1])]
    behind = scores[rows] - scores[rows].min(axis=0)
    spans = np.where(behind.any(axis=0), behind.max(axis=0), 1)
    return rows.tolist(), int(rows[np.square(behind / spans).sum(axis=1).argmin()])


def front_of(objective: Scoring, contents: Sequence[Content], values: Floats) -> list[FrontPoint[Content]]:
    """From the (contents, measures) values of the objective's measures."""
    goals = {objective.wishes[index].text: index for index in objective.goals}
    return [
        FrontPoint(content, {text: float(row[index]) for text, index in goals.items()})
        for content, row in zip(contents, values, strict=True)
    ]


def pictured(front: Sequence[FrontPoint[Content]]) -> list[int]:
    """The indices of a few points, evenly along the front."""
    return np.unique(np.linspace(0, len(front) - 1, min(len(front), PICTURED)).round().astype(int)).tolist()  # type: ignore[no-any-return]


def front_table(front: Sequence[FrontPoint[Content]]) -> str:
    """The pictured points as a paragraph of text; nothing if there is no front."""
    lines = [f"\n\nThe front has {len(front)} {'point' if len(front) == 1 else 'points'}. Along it:"] if front else []
    for number, index in enumerate(pictured(front), 1):
        lines.append(
            f"front-{number}  " + "  ".join(f"{goal}: {value:.4g}" for goal, value in front[index].values.items())
        )
    return "\n".join(lines)
