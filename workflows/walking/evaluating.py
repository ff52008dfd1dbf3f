"""The values of a walk's vectors, from the function or from a checkpoint."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from playbench.errors import ObjectiveError
from playbench.optim.arrays import Floats, Indices
from playbench.optim.evaluation import evaluate
from playbench.optim.values import as_table
from playbench.progress import Report
from playbench.suites import Problem
from playbench.workflows.checkpoints import Checkpoint
from playbench.workflows.walking.subject import Subject


def evaluated(
    subject: Subject, batches: Iterable[Floats], total: int, workers: int, checkpoint: Checkpoint | None, report: Report
) -> tuple[list[str], Floats]:
    """The curves' names, and a row of their values for each vector."""
    functions = [function for function in (subject.function, subject.stand_in) if function is not None]

    def advance() -> None:
        report(len(found[-1].rows), total)

    found = [_Values(function, workers, advance) for function in functions]
    for batch in batches:
        places = len(found[0].rows) + np.arange(len(batch))
        for role, values in enumerate(found):
            if checkpoint:
                values.resume(batch, places, checkpoint, ("walk", subject.identity, role))
            else:
                values.find(batch, places)
        subject.labels(len(found[0].rows[places[0]]))  # too many objectives are refused early
    objectives, *others = (values.table() for values in found)
    if others and others[0].shape[1] > 1:
        raise ObjectiveError(f"a stand-in must return one number, not {others[0].shape[1]}")
    return subject.labels(objectives.shape[1]), np.hstack([objectives, *others])


class _Values:
    """What one function gave, by the vectors' places in the walk."""

    def __init__(self, function: Any, workers: int, advance: Callable[[], None]) -> None:
        self._function, self._workers, self._advance = function, workers, advance
        self.rows: dict[int, Floats] = {}
        self._unplayed: Counter[int] = Counter()  # the recalled vectors of a noisy problem, by their hashes

    def find(self, batch: Floats, places: Indices) -> None:
        evaluate(self._function, batch, places, self._workers, self._keep)

    def resume(self, batch: Floats, places: Indices, checkpoint: Checkpoint, name: object) -> None:
        """A function of single vectors may be slow, so each of its values is stored as it comes."""
        piece = hashlib.sha256(ascii([name, int(places[0])]).encode() + batch.tobytes()).hexdigest()
        if callable(getattr(self._function, "evaluate", None)):
            self._resume_whole(batch, places, checkpoint, piece)
            return

        def store(place: int, values: Floats) -> None:
            checkpoint.keep((piece, place), values.tolist())
            self._keep(place, values)

        for place in places.tolist():
            if (stored := checkpoint.recall((piece, place))) is not None:
                self._keep(place, np.array(stored))
        if missing := [row for row, place in enumerate(places) if place not in self.rows]:
            evaluate(self._function, batch[missing], places[missing], self._workers, store)

    def table(self) -> Floats:
        if (table := as_table([self.rows[place] for place in range(len(self.rows))])) is None:
            raise ObjectiveError("the function returned more values for some vectors than for others")
        return table

    def _resume_whole(self, batch: Floats, places: Indices, checkpoint: Checkpoint, piece: str) -> None:
        if (stored := checkpoint.recall(piece)) is not None:
            self.rows.update(zip(places.tolist(), np.array(stored), strict=True))
            if isinstance(self._function, Problem) and self._function.noise_seed is not None:
                self._unplayed.update(hash(vector.tobytes()) for vector in batch)
            self._advance()
            return
        # A vector's noise depends on how often it came before, so one that recurs is first played as often again.
        for vector in batch:
            for _ in range(self._unplayed.pop(hash(vector.tobytes()), 0)):
                self._function(vector)
        self.find(batch, places)
        checkpoint.keep(piece, [self.rows[place].tolist() for place in places])

    def _keep(self, place: int, values: Floats) -> None:
        self.rows[place] = values
        self._advance()
