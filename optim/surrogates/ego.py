"""Iterative sampling (section 3.2.1): EGO (Jones, Schonlau and Welch, 1998), and ParEGO (Knowles, 2006)."""

import numpy as np

from playbench.optim.arrays import Floats
from playbench.optim.bases import ELITIST, BaseName, make_base
from playbench.optim.exact import Exact
from playbench.optim.pareto import non_dominated
from playbench.optim.surrogates.archive import finite, fittest
from playbench.optim.surrogates.hypercube import improved_hypercube
from playbench.optim.surrogates.log import Recorder
from playbench.optim.surrogates.model import Model
from playbench.optim.surrogates.settings import MAX_SAMPLE, Ego
from playbench.optim.values import squeezed

# The search of the model for one evaluation.
GENERATIONS = 8
POPULATION = 24
NEIGHBOURS = 64
# ParEGO's share of the weighted sum beside the weighted maximum.
AUGMENTATION = 0.05


class Iterative:
    """Evaluates a design, and then one point at a time: the best that a base finds on the model.

    With several objectives and a base that takes several, each objective has its own criterion, and the point is
    drawn from the front of those. Otherwise the model is of a mixture of them, with new weights for each point.
    """

    def __init__(
        self,
        settings: Ego,
        base: BaseName,
        population: int | None,
        model: Model,
        rng: np.random.Generator,
        recorder: Recorder | None,
    ) -> None:
        self._criterion, self._base, self._population = settings.criterion, base, population or POPULATION
        self._model, self._rng, self._recorder = model, rng, recorder
        self._scalarise = model.objectives > 1 and base not in ELITIST
        make_base(base, np.zeros(1), self._population, rng)  # refuses a population before anything is paid for
        self._dimension = model.dimension
        usual = min(2 * self._dimension + 4, MAX_SAMPLE)
        self._design = model.size if settings.design == "sample" else settings.design or usual

    def ask(self, remaining: int) -> Floats:
        model = self._model
        if not len(model.archive):
            self._asked = model.inputs(improved_hypercube(self._design, self._dimension, self._rng))
            return model.location(self._asked)
        self._asked = self._infill()
        # A mixture's prediction is of no objective.
        if self._recorder and not self._scalarise:
            self._recorder.predicted(model.location(self._asked), model.predict(self._asked))
        return model.location(self._asked)

    def tell(self, values: Floats) -> None:
        self._model.archive.add(self._asked, values.reshape(len(values), -1))

    def _infill(self) -> Floats:
        model, archive, rng = self._model, self._model.archive, self._rng
        values = archive.values
        if self._scalarise:
            values = _mixed(values, rng.dirichlet(np.ones(model.objectives)))
        leaders = archive.points[fittest(values, 1 if values.shape[1] == 1 else POPULATION)]
        rows = model.sample(leaders, None, values)
        model.fit(archive.points[rows], values[rows], None)
        inputs, scores = self._search(model.location(archive.points[rows]), model.location(leaders), values)
        # An evaluated point would teach nothing, and neither does a model that predicts nothing.
        seen = {point.tobytes() for point in archive.points}
        useful = np.array([point.tobytes() not in seen for point in inputs]) & ~np.isnan(scores[:, 0])
        if not useful.any():
            return model.inputs(rng.random((1, self._dimension)))
        inputs, scores = inputs[useful], scores[useful]
        best = np.flatnonzero(non_dominated(scores)) if scores.shape[1] > 1 else fittest(scores, 1)
        return np.asarray(inputs[rng.choice(best, 1)])

    def _search(self, sample: Floats, leaders: Floats, values: Floats) -> tuple[Floats, Floats]:
        """Inputs with their scores. The search keeps near the sample, since a local model knows nothing further off."""
        model, rng, best = self._model, self._rng, finite(values).min(axis=0)
        margin = np.ptp(sample, axis=0) / 2 + model.cells
        low, high = np.maximum(sample.min(axis=0) - margin, 0), np.minimum(sample.max(axis=0) + margin, 1)
        tried, scores = [], []

        def score(points: Floats) -> Floats:
            tried.append(model.inputs(points))
            scores.append(model.predict(tried[-1]).score(self._criterion, best, model.quantile))
            return scores[-1]

        search = Exact(make_base(self._base, np.zeros(self._dimension), self._population, rng))
        for _ in range(GENERATIONS):
            search.tell(squeezed(score(low + (high - low) * search.ask(self._population))))
        # The criterion has narrow peaks beside the best points, which so short a search would miss.
        for _ in range(2):
            steps = 10 ** rng.uniform(-3, -0.5, (NEIGHBOURS, 1)) * rng.standard_normal((NEIGHBOURS, self._dimension))
            score(np.clip(leaders[rng.integers(len(leaders), size=NEIGHBOURS)] + (high - low) * steps, low, high))
            leaders = model.location(np.concatenate(tried)[fittest(np.concatenate(scores), len(leaders))])
        return np.concatenate(tried), np.concatenate(scores)


def _mixed(values: Floats, weights: Floats) -> Floats:
    """The augmented Tchebycheff function of the objectives, each scaled to the range that it has shown."""
    values = finite(values)
    span = np.ptp(values, axis=0)
    weighted = weights * (values - values.min(axis=0)) / np.where(span > 0, span, 1)
    mixed: Floats = weighted.max(axis=1, keepdims=True) + AUGMENTATION * weighted.sum(axis=1, keepdims=True)
    return mixed
