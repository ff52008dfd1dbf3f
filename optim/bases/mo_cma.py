"""MO-CMA-ES, as in section 2.1.3.3 of Volz's thesis: each parent has its own step size and covariance."""

import math

import numpy as np

from playbench.optim.arrays import Floats, Indices
from playbench.optim.bases.elitist import Elitist
from playbench.optim.blas import one_blas_thread

# Lengths are shares of a variable's range.
FIRST_STEP = 0.1
LARGEST_STEP = 0.5
SMALLEST_STEP = 1e-14

TARGET_SUCCESS = 1 / (5 + math.sqrt(0.5))
SUCCESS_RATE = TARGET_SUCCESS / (2 + TARGET_SUCCESS)
# Above this share of successes the step is far too short, and its direction says little.
HIGH_SUCCESS = 0.44
# How many integers an offspring changes, at the least and on average, however small its steps.
CHANGES = 0.3
# A covariance for each parent is learnt too slowly to repay its cost beyond these variables, or these numbers in all.
MAX_FULL_COVARIANCE = 64
MAX_COVARIANCE_NUMBERS = 10**7
# Keeps a covariance positive definite.
JITTER = 1e-13


class MOCMA(Elitist):
    """An offspring counts as a success, for itself and for its parent, if it is selected."""

    default_population = 20
    parents_per_offspring = 2

    # A row for each parent, best first.
    _sigma: Floats
    _success: Floats
    _path: Floats
    _covariance: Floats
    # For each offspring of the last pool, how far it lies from its parent. Offspring i is of parent i.
    _moves: Floats

    def update(self, ranking: Indices, values: Floats) -> None:
        super().update(ranking, values)
        survivors, parents = self._survivors, len(self._carried)
        if not parents:
            self._begin(len(survivors))
            return
        succeeded = np.zeros(len(ranking))
        succeeded[survivors] = 1
        mothers = np.arange(self._offspring)
        steps = self._moves / self._sigma[mothers, None]
        self._success[mothers] += SUCCESS_RATE * (succeeded[parents:] - self._success[mothers])
        excess = (self._success[mothers] - TARGET_SUCCESS) / (1 - TARGET_SUCCESS)
        self._sigma[mothers] *= np.exp(excess / (1 + self._dimension / 2))

        source = np.concatenate([np.arange(parents), mothers])[survivors]
        self._sigma, self._success = self._sigma[source], self._success[source]
        self._path, self._covariance = self._path[source], self._covariance[source]
        young = np.flatnonzero(survivors >= parents)
        self._learn(young, steps[survivors[young] - parents])
        np.clip(self._sigma, SMALLEST_STEP, LARGEST_STEP, out=self._sigma)

    def _begin(self, parents: int) -> None:
        n = self._dimension
        self._full = n <= MAX_FULL_COVARIANCE and self._population * n**2 <= MAX_COVARIANCE_NUMBERS
        self._sigma = np.full(parents, FIRST_STEP)
        self._success = np.full(parents, TARGET_SUCCESS)
        self._path = np.zeros((parents, n))
        self._covariance = np.tile(np.eye(n), (parents, 1, 1)) if self._full else np.ones((parents, n))

    def _breed(self, parents: Floats) -> Floats:
        mothers = np.arange(self._offspring)
        origins, covariance = parents[mothers], self._covariance[mothers]
        normal = self._rng.standard_normal(origins.shape)
        if self._full:
            with one_blas_thread():
                factors = np.linalg.cholesky(covariance + JITTER * np.eye(self._dimension))
            steps = np.einsum("kij,kj->ki", factors, normal)
        else:
            steps = np.sqrt(covariance) * normal
        children: Floats = np.clip(origins + self._sigma[mothers, None] * steps, 0, 1)
        self._moves = children - origins
        if len(self._integers):
            chosen = (self._rng.random(origins.shape) < CHANGES / self._dimension) & (self._levels > 0)
            children = self._moved(self._snapped(children), chosen, self._moves)
        return children

    def _learn(self, rows: Indices, steps: Floats) -> None:
        """The rank-one update of the offspring in `rows`, by the steps that made them."""
        n = self._dimension
        path_rate = 2 / (n + 2)
        rate = 2 / (n**2 + 6) * (1 if self._full else (n + 2) / 3)
        weight = path_rate * (2 - path_rate)
        stalled = (self._success[rows] >= HIGH_SUCCESS)[:, None]
        path = self._path[rows] = (1 - path_rate) * self._path[rows] + ~stalled * math.sqrt(weight) * steps
        kept = 1 - rate + rate * weight * stalled
        if self._full:
            covariance = kept[:, None] * self._covariance[rows] + rate * path[:, :, None] * path[:, None, :]
            size = np.einsum("kii->k", covariance) / n
        else:
            covariance = kept * self._covariance[rows] + rate * path**2
            size = covariance.mean(axis=1)
        # The scale moves into sigma, so that the limits on that hold for the steps.
        self._covariance[rows] = (covariance.T / size).T
        self._path[rows] /= np.sqrt(size)[:, None]
        self._sigma[rows] *= np.sqrt(size)
