"""The algorithm `auto` for one objective: CMA-ES with a large population, ranked by a local model.

A generation evaluates the model's minimum and the most promising samples, until they no longer change the ranking.
"""

import math

import numpy as np

from playbench.optim.arrays import Floats, Indices
from playbench.optim.auto.descent import descend
from playbench.optim.auto.local_model import LocalModel, capacity, coefficients, rank_correlation
from playbench.optim.auto.steered import SteeredCMA
from playbench.optim.blas import one_blas_thread
from playbench.optim.surrogates.log import Recorder
from playbench.optim.surrogates.prediction import Prediction

# Beyond this many variables the model's matrices cost too much, and it has too few points to help.
MAX_MODELLED = 500
POPULATION_FACTOR = 2.5  # times CMA-ES's default
# Rank correlations: between a pool's rankings before and after a batch, and of a model whose curvature is believed.
SETTLED = 0.7
SKILLED = 0.5
# While the model's deviations exceed DOUBT times the spread of its means, up to CAUTION of a pool is evaluated. Haste
# pays at first, so that share is only reached after MATURITY evaluations a variable.
DOUBT = 0.6
CAUTION = 0.3
MATURITY = 50
OPTIMISM = 2.0  # deviations
RADIUS = 3.0  # sample lengths
CHALLENGE_EVERY = 2  # generations
# Whitened. A point nearer than this to an evaluated one is the same point.
SAME = 1e-4
INTERVAL = 1.96  # deviations, for logs
BATCH = 0.4  # of the variables, and at least two points
# A run ends when the spread of its recent values is below this share of its best, or of its lag behind an earlier run.
CONVERGED = 1e-12
HOPELESS = 1e-3


class Auto:
    """A strategy for one objective."""

    def __init__(
        self, levels: Floats, population: int | None, rng: np.random.Generator, recorder: Recorder | None = None
    ) -> None:
        self._dimension = dimension = len(levels)
        if population is None:
            population = int(POPULATION_FACTOR * (4 + 3 * math.log(max(dimension, 1))))
        self._base = SteeredCMA(levels, population, rng)
        self._continuous = levels == 0
        self._recorder = recorder
        self._record = math.inf  # of the runs that have ended
        self._evaluations = 0
        self._batch = np.zeros((0, dimension))  # empty between generations
        self._begin_run()

    def ask(self, remaining: int) -> Floats:
        """The points of the unit cube to evaluate next."""
        if not len(self._batch):
            with one_blas_thread():
                self._batch = self._begin_generation()
        return self._batch

    def tell(self, values: Floats) -> None:
        """Take the values of all the points last asked for."""
        self._remember(self._batch, values)
        self._evaluations += len(values)
        self._told += values.tolist()
        with one_blas_thread():
            before = self._means
            self._fit(tune=not len(before))
            self._batch = self._pool[:0] if self._settled(before) else self._promising(max(1, len(self._told) // 2))
            if not len(self._batch):
                self._end_generation()

    def _begin_run(self) -> None:
        # Old points would lead the model back to the old optimum.
        self._points, self._values = np.zeros((0, self._dimension)), np.zeros(0)
        self._model = LocalModel()
        self._generations = 0
        self._best, self._idle = math.inf, 0

    def _begin_generation(self) -> Floats:
        self._pool = self._base.propose()
        self._centre, self._frame = self._base.centre, self._base.frame()
        self._generations += 1
        self._told: list[float] = []
        self._means = np.zeros(0)
        self._minimum: Floats | None = None
        if not len(self._points):
            return self._pool[: self._dimension + 2]
        self._fit(tune=True)
        self._minimum = self._find_minimum()
        size = max(2, round(BATCH * self._dimension))
        if self._minimum is None:
            batch = self._promising(size)
            # A generation always evaluates something, or the search would never end.
            return batch if len(batch) else self._pool[:size]
        return np.vstack([self._minimum, self._promising(size - 1)])

    def _fit(self, *, tune: bool) -> None:
        model = self._model
        model.fit(self._points, self._values, self._centre, self._frame, tune=tune)
        if tune and self._generations % CHALLENGE_EVERY == 0 and model.size > self._dimension + 3:
            model.challenge()
        self._means, self._deviations = model.predict(self._pool)

    def _settled(self, before: Floats) -> bool:
        """Whether the pool's ranking can be used, given its means before the last batch."""
        if not len(before) or rank_correlation(before, self._means) <= SETTLED:
            return False
        caution = CAUTION * min(1, self._evaluations / (MATURITY * self._dimension))
        sure = np.median(self._deviations) <= DOUBT * self._means.std()
        return bool(sure) or len(self._told) >= caution * len(self._pool)

    def _find_minimum(self) -> Floats | None:
        """The model's minimum, unless it has been evaluated."""
        model, radius = self._model, RADIUS * math.sqrt(self._dimension)
        starts = np.array([self._pool[np.argmin(self._means)], model.best])
        point = starts[model.predict(starts)[0].argmin()]
        point = self._base.snap(descend(model, point, radius, np.ones(self._dimension, bool)))
        if not self._continuous.all():
            point = descend(model, point, radius, self._continuous)
        return point if np.linalg.norm((self._points - point) @ self._frame.T, axis=1).min() > SAME else None

    def _promising(self, count: int) -> Floats:
        """Up to `count` rows of the pool that are new points."""
        seen = {point.tobytes() for point in self._points}
        if self._minimum is not None:
            seen.add(self._minimum.tobytes())
        rows: list[int] = []
        for row in np.argsort(self._means - OPTIMISM * self._deviations, kind="stable"):
            if len(rows) < count and (key := self._pool[row].tobytes()) not in seen:
                seen.add(key)
                rows.append(row)
        return self._pool[rows]

    def _remember(self, points: Floats, values: Floats) -> None:
        memory = 4 * capacity(self._dimension)
        self._points = np.vstack([self._points, points])[-memory:]
        self._values = np.concatenate([self._values, values])[-memory:]
        for value in values.tolist():
            self._best, self._idle = (value, 0) if value < self._best else (self._best, self._idle + 1)

    def _end_generation(self) -> None:
        base, model, means, run = self._base, self._model, self._means, self._base.runs
        # The minimum was evaluated first. Unless it proved the best so far, it would only shrink the steps.
        if self._minimum is not None and self._told[0] <= self._best:
            mean = model.predict(self._minimum[None])[0][0]
            if mean < np.median(means):
                base.inject(-1, self._minimum)
                self._pool[-1], means[-1] = self._minimum, mean
        ranking = base.order(means)
        if self._recorder:
            self._write(self._recorder, ranking)
        base.update(ranking, means)
        if base.runs == run and self._finished():
            base.restart()
        if base.runs == run and model.size > coefficients(self._dimension) and model.skill() > SKILLED:
            base.bend(model.kriging.expansion(np.zeros(self._dimension))[2], self._frame)
        if base.runs != run:
            self._record = min(self._record, self._best)
            self._begin_run()

    def _write(self, recorder: Recorder, ranking: Indices) -> None:
        model = self._model
        means, deviations = model.predict(self._pool)
        mean, low, high = (model.unwarp(means + reach * deviations)[:, None] for reach in (0, -INTERVAL, INTERVAL))
        recorder.predicted(self._pool, Prediction(mean, low, high, np.full(len(mean), model.validation())))
        known = {point.tobytes(): value for point, value in zip(self._points, self._values, strict=True)}
        keys = [point.tobytes() for point in self._pool]
        values = np.array([[known.get(key, guess)] for key, guess in zip(keys, mean[:, 0], strict=True)])
        recorder.ranked(self._pool, values, np.array([key in known for key in keys]), ranking, self._base)

    def _finished(self) -> bool:
        """Whether the run has stalled, has converged, or is converging to something worse than an earlier run."""
        if self._idle > 40 + 30 * self._dimension:
            return True
        window = 5 + 2 * self._dimension
        recent = self._values[-window:]
        if len(self._values) <= window or not np.isfinite(recent).all():
            return False
        spread = float(recent.max()) - float(recent.min())
        return spread <= CONVERGED * abs(self._best) or spread < HOPELESS * (self._best - self._record)
