"""Increasing maps of an objective, under which Kriging may fit it better (section 4.4.3)."""

import numpy as np

from playbench.optim.arrays import Floats
from playbench.optim.surrogates.archive import HUGE
from playbench.optim.surrogates.settings import Transformation


class Transform:
    """ln(f) or -1/f, for the finite `values` of one sample.

    Both need positive values. Any others are first shifted, so that the lowest lies as far above 0 as the median lies
    above the lowest.
    """

    def __init__(self, kind: Transformation, values: Floats) -> None:
        self._kind = kind
        lowest = float(values.min())
        self._origin = self._gap = 0.0
        if kind != "none" and lowest < 1 / HUGE:
            self._origin = lowest
            self._gap = max(float(np.median(values) - lowest or values.max() - lowest), 1 / HUGE)

    def forward(self, values: Floats) -> Floats:
        if self._kind == "none":
            return values
        positive = values - self._origin + self._gap
        return np.log(positive) if self._kind == "log" else -1 / positive

    def back(self, mapped: Floats) -> Floats:
        """The inverse of `forward`. It makes a symmetric interval lopsided."""
        if self._kind == "none":
            return mapped
        positive = (
            np.exp(np.minimum(mapped, np.log(HUGE))) if self._kind == "log" else -1 / np.minimum(mapped, -1 / HUGE)
        )
        return positive - self._gap + self._origin
