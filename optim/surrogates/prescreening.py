"""Pre-screening (section 3.2.2): the model picks the offspring that are worth evaluating."""

import numpy as np

from playbench.optim.arrays import Indices
from playbench.optim.bases.base import Base
from playbench.optim.surrogates.archive import finite
from playbench.optim.surrogates.generations import Generations
from playbench.optim.surrogates.log import Recorder
from playbench.optim.surrogates.model import Metric, Model
from playbench.optim.surrogates.settings import Prescreening


class Screen(Generations):
    """Only evaluated points are ever selected, so that no prediction outlives its generation."""

    def __init__(
        self, settings: Prescreening, base: Base, model: Model, metric: Metric | None, recorder: Recorder | None
    ) -> None:
        super().__init__(base, model, metric, settings.patience, recorder)
        self._criterion = settings.criterion

    def _decide(self, remaining: int) -> tuple[Indices, Indices]:
        belief, evaluated, known = self._belief, self._evaluated, np.flatnonzero(self._evaluated)
        blind = ~evaluated & np.isnan(belief.mean[:, 0])
        if blind.all():
            return np.arange(len(blind)), np.arange(len(blind))
        best = finite(self._model.archive.values).min(axis=0)
        promise = self._order(belief.score(self._criterion, best, self._model.quantile))
        others = promise[~evaluated[promise]]
        ranking = np.concatenate([known[self._order(belief.mean[known])], others]) if len(known) else others
        if self._rounds:
            return ranking, others[:0]
        # Parents promise no improvement, so by PoI or ExI every offspring would be selected. Half is the most.
        chosen = promise[: self._base.selected(len(promise))]
        return ranking, np.union1d(chosen[~evaluated[chosen]][: (len(others) + 1) // 2], np.flatnonzero(blind))
