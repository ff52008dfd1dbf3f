"""What the strategies share that steer a base one generation at a time."""

from abc import ABC, abstractmethod

import numpy as np

from playbench.optim.arrays import Floats, Indices
from playbench.optim.bases.base import Base
from playbench.optim.surrogates.log import Recorder
from playbench.optim.surrogates.model import Metric, Model
from playbench.optim.surrogates.prediction import Prediction
from playbench.optim.values import squeezed


class Generations(ABC):
    """Keeps the base's pool and what is known of it, and lets generations pass until a point must be evaluated.

    Args:
        metric: The coordinates in which the model measures distances. They change with each generation.
        patience: The most generations in a row with no evaluation. Without a limit, a confident model never ends.
    """

    def __init__(
        self, base: Base, model: Model, metric: Metric | None, patience: int, recorder: Recorder | None
    ) -> None:
        self._base, self._model, self._metric, self._patience, self._recorder = base, model, metric, patience, recorder
        self._pool = np.zeros((0, 0))  # as the model's inputs
        self._belief = Prediction.blank(0, model.objectives)  # exact where evaluated
        self._evaluated = np.zeros(0, bool)
        self._stale = np.zeros(0, bool)  # the rows to predict before the next decision
        self._open = False  # whether the pool has yet to be ranked
        self._fitted = False  # whether the last fit still serves
        self._rounds = 0  # batches evaluated in this generation
        self._idle = 0  # generations before it with none

    def ask(self, remaining: int) -> Floats:
        while True:
            if not self._open:
                self._propose()
            self._predict()
            ranking, self._asked = self._decide(remaining)
            if not len(self._asked) and not self._rounds and self._idle >= self._patience:
                self._asked = ranking[~self._evaluated[ranking]][:1]
            if len(self._asked):
                return self._model.location(self._pool[self._asked])
            self._update(ranking)

    def tell(self, values: Floats) -> None:
        rows, columns = self._asked, values.reshape(len(values), -1)
        self._model.learn(self._pool[rows], columns, self._belief.take(rows))
        self._belief.put(rows, Prediction.exact(columns))
        self._evaluated[rows] = True
        self._rounds += 1
        self._fitted = False
        # With a model for each point, predicting them all again would take too long.
        self._stale = ~self._evaluated & (np.isinf(self._belief.validation) | (not self._model.local))

    @abstractmethod
    def _decide(self, remaining: int) -> tuple[Indices, Indices]:
        """The pool's rows from best to worst as far as is known, and those to evaluate before the base learns that."""

    def _order(self, values: Floats) -> Indices:
        return self._base.order(squeezed(values))

    def _propose(self) -> None:
        points, carried = self._base.propose(), self._base.carried
        pool = self._model.inputs(points[len(carried) :])
        self._pool = np.concatenate([self._pool[carried], pool]) if len(carried) else pool
        belief = Prediction.blank(len(points), self._model.objectives)
        belief.put(np.arange(len(carried)), self._belief.take(carried))
        self._belief = belief
        self._evaluated = np.concatenate([self._evaluated[carried], np.zeros(len(pool), bool)])
        self._stale = np.arange(len(points)) >= len(carried)
        # Parents hold a pool in place, so that the last sample still serves.
        self._fitted &= len(carried) > 0
        self._open, self._rounds = True, 0

    def _predict(self) -> None:
        model, rows = self._model, np.flatnonzero(self._stale)
        if not len(rows):
            return
        for group in rows[:, None] if model.local else [rows]:
            if model.local or not self._fitted:
                model.focus(self._pool[group] if model.local else self._pool, self._metric)
            self._belief.put(group, model.predict(self._pool[group]))
        self._fitted, self._stale[:] = True, False
        if self._recorder:
            self._recorder.predicted(model.location(self._pool[rows]), self._belief.take(rows))

    def _update(self, ranking: Indices) -> None:
        if self._recorder:
            points = self._model.location(self._pool)
            self._recorder.ranked(points, self._belief.mean, self._evaluated, ranking, self._base)
        self._base.update(ranking, squeezed(self._belief.mean))
        self._open, self._idle = False, 0 if self._rounds else self._idle + 1
