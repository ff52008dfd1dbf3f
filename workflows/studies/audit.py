"""A model's predictions and selections set against the truth, which the algorithm never sees (section 4.4.4)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playbench.optim import Log
from playbench.optim.arrays import Floats
from playbench.optim.surrogates.log import Predicted, Ranked
from playbench.workflows.studies.arrivals import arrivals

GENERATION_COLUMNS = ("spent", "pool", "evaluated", "selected", "selection_errors", "predictions", "held", "promised")


class Audit(Log):
    """Keeps a row for each generation, and the true values of points that were selected but never paid for."""

    def __init__(self, truth: Callable[[Floats], ArrayLike]) -> None:
        super().__init__(truth)
        self._paid: set[bytes] = set()
        self._rows: list[list[float]] = []
        self._predictions = self._held = 0
        self._promised = 0.0
        self._unseen_at: list[int] = []
        self._unseen: list[Floats] = []

    def evaluated(self, points: Floats, values: Floats) -> None:
        super().evaluated(points, values)
        self._paid.update(point.tobytes() for point in points)

    def predicted(self, entry: Predicted) -> None:
        assert entry.truth is not None
        # At a point that it has learnt, a model is right for nothing.
        new = np.array([point.tobytes() not in self._paid for point in entry.points])
        inside = ((entry.low <= entry.truth) & (entry.truth <= entry.high))[new]
        self._predictions += inside.size
        self._held += int(inside.sum())
        self._promised = 1 - entry.alpha

    def ranked(self, entry: Ranked) -> None:
        assert entry.truth is not None
        self._add_row(len(entry.points), int(entry.evaluated.sum()), entry.selected, entry.selection_errors or 0)
        selected = entry.ranking[: entry.selected]
        # Stopped here, the algorithm would evaluate these in their order.
        owed = selected[~entry.evaluated[selected]]
        self._unseen_at += range(entry.spent + 1, entry.spent + 1 + len(owed))
        self._unseen += list(entry.truth.reshape(len(entry.points), -1)[owed])

    def summary(self, when: list[int], values: Floats) -> dict[str, Any]:
        """Given the run's own improvements. It is empty if there are none, or nothing was predicted."""
        if self._predictions:  # EGO ranks nothing, and the budget may end within a generation
            self._add_row(0, 0, 0, 0)
        if not when or not any(row[GENERATION_COLUMNS.index("predictions")] for row in self._rows):
            return {}
        times, both = np.array(when + self._unseen_at), np.vstack([values, *self._unseen])
        order = np.argsort(times, kind="stable")
        rows = order[arrivals(both[order])[0]]
        return {"generations": self._rows, "potential_when": times[rows].tolist(), "potential": both[rows].tolist()}

    def _add_row(self, pool: int, evaluated: int, selected: int, errors: int) -> None:
        promised = round(self._promised, 9)
        self._rows.append([self.spent, pool, evaluated, selected, errors, self._predictions, self._held, promised])
        self._predictions = self._held = 0
