"""SAPEO (section 4.2.4): rank by intervals, and evaluate only where they leave the selection in doubt."""

import math

import numpy as np

from playbench.optim.arrays import Indices, Mask
from playbench.optim.bases.base import Base
from playbench.optim.bases.genetic import Genetic
from playbench.optim.surrogates.archive import finite
from playbench.optim.surrogates.generations import Generations
from playbench.optim.surrogates.improvement import improvements
from playbench.optim.surrogates.log import Recorder
from playbench.optim.surrogates.model import Metric, Model
from playbench.optim.surrogates.settings import Sapeo

# By default a batch has one point for this many variables, since each costs a fit and tells the model little.
VARIABLES_A_POINT = 25
BATCH_OF_GA = 4


class Lazy(Generations):
    """Evaluates where the model is invalid, and then the critical points (figure 4.4). `settings` must be tuned."""

    def __init__(
        self, settings: Sapeo, base: Base, model: Model, metric: Metric | None, recorder: Recorder | None
    ) -> None:
        super().__init__(base, model, metric, settings.patience, recorder)
        self._settings = settings
        self._usual_batch = BATCH_OF_GA if isinstance(base, Genetic) else max(1, model.dimension // VARIABLES_A_POINT)
        self._may_discard = isinstance(base, Genetic) and settings.surrogate.model is not None

    def _decide(self, remaining: int) -> tuple[Indices, Indices]:
        settings, belief, unknown = self._settings, self._belief, ~self._evaluated
        ranking, places = self._order(belief.mean), self._base.selected(len(unknown))
        batch = self._usual_batch if settings.batch is None else max(1, int(settings.batch * len(ranking)))
        blank = np.isnan(belief.mean[:, 0])
        doubted = blank | (belief.validation >= settings.cutoff) if settings.cutoff < math.inf else blank
        if self._may_discard and (doubted & unknown).any() and not (blank & unknown).any():
            return self._without_model(ranking, doubted & unknown, batch)
        if (doubted & unknown).any() or not unknown.any():
            return ranking, np.flatnonzero(doubted & unknown)

        if settings.critical == "front":
            sure, cut = belief.front(places)
            tiers = np.full(len(ranking), 2)
            tiers[sure], tiers[cut] = 0, 1
            ranking, critical = ranking[np.argsort(tiers[ranking], kind="stable")], tiers == 1
        else:
            critical = self._swapped(ranking[:places])

        if self._rounds >= (settings.rounds or math.inf):
            critical[:] = False
            # A parent that loses its place is lost for good, so it gets the benefit of the doubt.
            if len(self._base.carried):
                ranking = self._order(belief.high)

        if settings.finish:
            owed = ranking[:places][unknown[ranking[:places]]]
            if remaining <= len(owed):
                return ranking, owed[:remaining]
            batch = min(batch, remaining - len(owed))
        # On a rugged function the best predictions lie beside known points, and promise nothing new.
        turns = self._order(belief.low) if self._model.directions and settings.critical == "selection" else ranking
        wanted = turns[(critical & unknown)[turns]]
        if settings.confirm and not self._rounds and len(record := self._record(ranking[:places])):
            wanted = np.concatenate([record, wanted[wanted != record]])
        return ranking, wanted[:batch]

    def _without_model(self, ranking: Indices, doubted: Mask, batch: int) -> tuple[Indices, Indices]:
        """The brood is large only for the model's sake, so evaluate a few, as "ga" alone does, and drop the rest."""
        if self._rounds < (self._settings.rounds or math.inf):
            return ranking, np.flatnonzero(doubted)[:batch]
        return ranking[np.argsort(doubted[ranking], kind="stable")], ranking[:0]

    def _swapped(self, selected: Indices) -> Mask:
        """The rows that change sides if the intervals turn out as badly for the selection as they can.

        With one objective, there are none just when each selected point dominates every other (equation 4.5).
        """
        swapped, worst = np.zeros(len(self._evaluated), bool), self._belief.low.copy()
        worst[selected] = self._belief.high[selected]
        swapped[np.setxor1d(selected, self._order(worst)[: len(selected)], assume_unique=True)] = True
        return swapped

    def _record(self, selected: Indices) -> Indices:
        """The row whose lower ends would improve most on all evaluations, if any would."""
        rows, values = np.flatnonzero(~self._evaluated), self._model.archive.values
        hopes, population = finite(self._belief.low)[rows], finite(self._belief.mean)[selected]
        gains = improvements(hopes, values[np.isfinite(values).all(axis=1)], population)
        return rows[[np.argmax(gains)]] if gains.max() > 0 else rows[:0]
