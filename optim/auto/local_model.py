"""A model of the objective around a search distribution: Kriging on the nearest points, of suitably warped values."""

import math

import numpy as np

from playbench.optim.arrays import Floats
from playbench.optim.surrogates.kriging import Kriging
from playbench.optim.values import penalties_as_infinity

# Points, as multiples of a quadratic's coefficients. Between the two, those within REACH sample lengths count.
FEWEST, MOST = 1.5, 2.5
REACH = 4.0
MAX_POINTS = 400
# Values are gaps to the best, in medians. A warp is linear up to about its knee, and logarithmic beyond.
# These take turns to challenge the one in use.
KNEES = (math.inf, 2.0, math.inf, 0.08)
# Log-likelihood a point. An unwarped quadratic extrapolates best, so a warp has to earn its place.
HANDICAPS = {math.inf: 0.0, 2.0: 0.06, 0.08: 0.12}
# So that a huge penalty does not drown all other differences.
MAX_GAP = 1e6
CHALLENGE_STEPS = 5


def coefficients(dimension: int) -> int:
    """How many a full quadratic has."""
    return (dimension + 1) * (dimension + 2) // 2


def capacity(dimension: int) -> int:
    """The most points in a model."""
    return min(max(int(MOST * coefficients(dimension)), 8 * dimension + 4), MAX_POINTS)


class LocalModel:
    """Predicts warped values, which rank as the true ones do.

    Attributes:
        centre, frame: The coordinates of `kriging` are `frame @ (point - centre)`.
        best: The best of the points fitted.
    """

    kriging: Kriging

    def __init__(self) -> None:
        self._fitted = False
        self._knee = math.inf
        self._challenges = 0

    def fit(self, points: Floats, values: Floats, centre: Floats, frame: Floats, *, tune: bool) -> None:
        """Fit those of the evaluations that lie nearest. Unless `tune`, the hyperparameters stay."""
        self.centre, self.frame = centre, frame
        dimension = len(centre)
        whitened = self.whiten(points)
        squares = (whitened**2).sum(axis=1)
        count = max(int((squares < REACH**2 * dimension).sum()), int(FEWEST * coefficients(dimension)) + dimension)
        rows = np.argsort(squares, kind="stable")[: min(count, capacity(dimension))]
        self._whitened = whitened[rows]
        self._gaps, self._lowest, self._unit = _gaps(penalties_as_infinity(values[rows]))
        self.best = points[rows[self._gaps.argmin()]]
        warped = _warp(self._gaps, self._knee)
        previous = self.kriging if self._fitted else None
        self.kriging = Kriging.fit(self._whitened, warped, previous, quadratic=True, steps=None if tune else 0)
        self._fitted = True

    def challenge(self) -> None:
        """Fit the next warp from scratch, and keep the likelier model. This also frees stuck hyperparameters."""
        self._challenges += 1
        knee = KNEES[self._challenges % len(KNEES)]
        rival = Kriging.fit(self._whitened, _warp(self._gaps, knee), quadratic=True, steps=CHALLENGE_STEPS)
        if self._merit(rival, knee) > self._merit(self.kriging, self._knee):
            self.kriging, self._knee = rival, knee

    @property
    def size(self) -> int:
        """The points fitted."""
        return len(self._gaps)

    def whiten(self, points: Floats) -> Floats:
        return (points - self.centre) @ self.frame.T

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """Warped means and their deviations, for rows of the unit cube."""
        return self.kriging.predict(self.whiten(points))

    def unwarp(self, warped: Floats) -> Floats:
        """Predictions in the objective's own units."""
        with np.errstate(over="ignore"):
            gaps = warped if math.isinf(self._knee) else self._knee * np.expm1(warped / self._knee)
            return self._lowest + 2 * (self._unit * gaps)

    def skill(self) -> float:
        """How well the model ranks its points when each is left out."""
        warped = _warp(self._gaps, self._knee)
        return rank_correlation(warped, warped - self.kriging.leave_one_out()[0])

    def validation(self) -> float:
        """The mean size of the errors when each point is left out, in deviations."""
        errors, deviations = self.kriging.leave_one_out()
        return float(np.mean(np.abs(errors) / deviations)) if deviations.all() else math.inf

    def _merit(self, kriging: Kriging, knee: float) -> float:
        """The log-likelihood of the unwarped values, less the handicap."""
        return kriging.likelihood - float(np.log1p(self._gaps / knee).sum()) - HANDICAPS[knee] * self.size


def rank_correlation(first: Floats, second: Floats) -> float:
    """Spearman's, with ties in the order of the rows."""
    n = len(first)
    a, b = (np.argsort(np.argsort(values, kind="stable")) for values in (first, second))
    return 1 - 6 * float(((a - b) ** 2.0).sum()) / max(n * (n * n - 1), 1)


def _gaps(values: Floats) -> tuple[Floats, float, float]:
    """Finite gaps to the lowest value, that value, and half the gaps' unit: halves cannot overflow."""
    finite = np.isfinite(values)
    if not finite.any():
        return (values != -np.inf).astype(float), 0.0, 1.0
    lowest = float(values[finite].min())
    halves = values[finite] / 2 - lowest / 2
    unit = float(np.sort(halves)[len(halves) // 2]) or float(halves.max()) or 1.0
    gaps = np.zeros(len(values))
    gaps[finite] = np.minimum(halves, unit * MAX_GAP) / unit
    gaps[~finite & (values != -np.inf)] = gaps.max() + 1
    return gaps, lowest, unit


def _warp(gaps: Floats, knee: float) -> Floats:
    return gaps if math.isinf(knee) else knee * np.log1p(gaps / knee)
