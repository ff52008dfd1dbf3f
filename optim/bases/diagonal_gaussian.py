"""CMA-ES's search distribution with a diagonal covariance: linear in time and memory, and quick to learn scales.

pycma's own diagonal mode works point by point, and warns about the long steps that integer centring makes.
"""

import math

import numpy as np

from playbench.optim.arrays import Floats, Indices

# In squared standard deviations. Only centring makes longer steps, and the exponential update would overreact.
LONGEST_SQUARE = 50


class DiagonalGaussian:
    """Has the interface of `FullGaussian`. Equation numbers are those of Hansen's tutorial (arXiv:1604.00772)."""

    degenerate = False

    def __init__(self, mean: Floats, step: float, population: int, rng: np.random.Generator) -> None:
        n = len(mean)
        self.mean, self.steps, self.parents = mean, np.full(n, step), population // 2
        self._rng = rng
        raw = math.log((population + 1) / 2) - np.log(np.arange(1, population + 1))  # (49)
        good, bad = raw[: self.parents], raw[self.parents :]
        self._mueff = mueff = float(good.sum() ** 2 / (good**2).sum())
        # The rates for a diagonal of Akimoto and Hansen, "Diagonal acceleration for CMA-ES" (2020).
        self._c1 = 1 / (4 * (n + 1) ** 0.75 + mueff / 2)
        self._cmu = min(1 - self._c1, self._c1 * (mueff + 1 / mueff - 2 + population / (2 * population + 10)))
        self._cc = math.sqrt(mueff * self._c1) / 2
        self._cs = (mueff + 2) / (n + mueff + 5)  # (55)
        self._damping = 1 + self._cs + 2 * max(0, math.sqrt((mueff - 1) / (n + 1)) - 1)
        self._weights = np.concatenate([good / good.sum(), -bad / bad.sum()])
        self._step_path, self._shape_path = np.zeros(n), np.zeros(n)

    def sample(self) -> Floats:
        samples: Floats = self.mean + self.steps * self._rng.standard_normal((len(self._weights), len(self.mean)))
        return samples

    def learn(self, samples: Floats, ranking: Indices) -> None:
        z = (samples[ranking] - self.mean) / self.steps
        shift = self._weights[: self.parents] @ z[: self.parents]
        self.mean = self.mean + self.steps * shift  # (42)
        for path, rate in ((self._step_path, self._cs), (self._shape_path, self._cc)):  # (43), (45)
            path += math.sqrt(rate * (2 - rate) * self._mueff) * shift - rate * path
        # (47) in exponential form, so that variances stay positive. The weights sum to 0.
        shape = self._c1 * (np.minimum(self._shape_path**2, LONGEST_SQUARE) - 1)
        shape += self._cmu * (self._weights @ np.minimum(z**2, LONGEST_SQUARE))
        size = self._cs / self._damping * (math.sqrt(np.mean(self._step_path**2)) - 1)  # (44)
        self.scale(np.exp(np.minimum(1, size + shape / 2)))

    def whiten(self, offsets: Floats) -> Floats:
        whitened: Floats = offsets / self.steps
        return whitened

    def widen(self, factor: float) -> None:
        self.steps = self.steps * factor

    def scale(self, factors: Floats) -> None:
        # A step that has underflowed could not be divided by.
        self.steps = np.maximum(self.steps * factors, np.finfo(float).tiny)
