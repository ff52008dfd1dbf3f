"""Kriging: a Gaussian process with a Matérn 5/2 kernel, a nugget, a constant mean and, on request, a quadratic trend.

The mean and the variance have closed forms. The other hyperparameters climb the restricted likelihood by Newton steps,
with the average information matrix in place of the Hessian: one factorisation a step.
"""

import math
from dataclasses import dataclass
from types import ModuleType

import numpy as np

from playbench.errors import InputError
from playbench.optim.arrays import Floats
from playbench.optim.blas import one_blas_thread

# The logarithms of the length (in radii of the data), and of the nugget and the trend's weight (in kernel variances).
LOWEST = np.log([0.02, 1e-12, 1e-4])
HIGHEST = np.log([30.0, 1e3, 1e10])
STARTS = np.log([[0.5, 1e-2, 1.0], [2.0, 1e-4, 1.0], [8.0, 1e-8, 1.0]])
LONGEST_MOVE = np.array([1.0, 4.0, 4.0])
COLD_STEPS = 15
WARM_STEPS = 2
# A step that promises less log-likelihood than this is not worth its time.
SMALLEST_GAIN = 0.1
# Of the diagonal, so that rounding cannot make the covariance indefinite.
JITTER = 1e-13


@dataclass(frozen=True)
class Kriging:
    """A fitted model. Distances count alike in all directions, so pass points in coordinates where that is sensible.

    >>> points = np.linspace(0, 3, 12)[:, None]
    >>> mean, deviation = Kriging.fit(points, np.sin(points[:, 0])).predict(np.array([[1.0]]))
    >>> bool(abs(mean[0] - np.sin(1)) < 1e-3)
    True
    """

    _centre: Floats
    _radius: float
    _points: Floats
    _offset: float
    _scale: float
    _solution: "_Solution"

    @classmethod
    def fit(
        cls,
        points: Floats,
        values: Floats,
        previous: "Kriging | None" = None,
        *,
        quadratic: bool = False,
        steps: int | None = None,
    ) -> "Kriging":
        """Fit finite `values` at the rows of `points`.

        Args:
            previous: A model of similar data, whose hyperparameters are the start. They are relative to the data's
                spread, so they survive a change of coordinates.
            quadratic: Add a quadratic trend, whose weight is fitted too. It needs no least number of points.
            steps: The most Newton steps: by default 2 from `previous`, and 15 without.
        """
        if points.ndim != 2 or values.shape != (len(points),) or not len(points):
            raise InputError(f"Kriging needs one value for each point, not shapes {points.shape} and {values.shape}")
        if not (np.isfinite(points).all() and np.isfinite(values).all()):
            raise InputError("Kriging needs finite points and values")
        centre = points.mean(axis=0)
        radius = math.sqrt(((points - centre) ** 2).sum() / len(points)) or 1.0
        points = (points - centre) / radius
        # In halves, which cannot overflow.
        low, high = float(values.min()) / 2, float(values.max()) / 2
        offset, scale = low + high, high - low
        lapack()  # loaded first, so that the limit covers its BLAS too
        with one_blas_thread():
            likelihood = _Likelihood(points, (values - offset) / (scale or 1.0), quadratic)
            # A plateau says nothing about hyperparameters, so neither learn from one nor start from one.
            if previous is not None and previous._scale:
                start, usual = likelihood.solve(previous._solution.logs), WARM_STEPS
            else:
                start, usual = max(map(likelihood.solve, STARTS), key=lambda solution: solution.score), COLD_STEPS
            solution = likelihood.climb(start, usual if steps is None else steps) if scale else start
        return cls(centre, radius, points, offset, scale, solution)

    @property
    def length(self) -> float:
        """The kernel's length scale, in the units of the points."""
        return math.exp(self._solution.logs[0]) * self._radius

    @property
    def noise(self) -> float:
        """The standard deviation of the noise in one value."""
        return self._scale * math.sqrt(self._solution.variance * math.exp(self._solution.logs[1]))

    @property
    def likelihood(self) -> float:
        """The restricted log-likelihood of the values, but for a constant that depends only on their number."""
        return self._solution.score - (len(self._points) - 1) * math.log(self._scale or 1.0)

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean and the standard deviation, noise included, of an evaluation at each row."""
        solution = self._solution
        length, nugget, trend = np.exp(solution.logs)
        points = (points - self._centre) / self._radius
        with one_blas_thread():
            products = points @ self._points.T
            squares = (points**2).sum(axis=1)
            cross = _matern(_distances(products, squares, (self._points**2).sum(axis=1)) / length)
            prior = np.full(len(points), 1 + nugget)
            if solution.quadratic:
                cross += trend * _quadratic(products)
                prior += trend * _quadratic(squares)
            mean = solution.mean + cross @ solution.weights
            whitened = cross @ solution.whitening.T
            # The last term is the price of not knowing the constant mean.
            ones = solution.ones
            share = prior - (whitened**2).sum(axis=1) + (1 - whitened @ ones) ** 2 / (ones @ ones)
        return self._offset + self._scale * mean, self._scale * np.sqrt(solution.variance * np.maximum(share, nugget))

    def expansion(self, point: Floats) -> tuple[float, Floats, Floats]:
        """The mean at one point, with its gradient and its Hessian."""
        solution, data = self._solution, self._points
        length, _, trend = np.exp(solution.logs)
        point = (point - self._centre) / self._radius
        offsets, rate = point - data, 5 / length**2
        r = np.sqrt(rate * (offsets**2).sum(axis=1))
        decay = solution.weights * np.exp(-r) * rate / 3
        with one_blas_thread():
            mean = solution.mean + solution.weights @ _matern(r)
            gradient = -(decay * (1 + r)) @ offsets
            hessian = rate * (offsets.T * decay) @ offsets - decay @ (1 + r) * np.eye(len(point))
            if solution.quadratic:
                products, weights = data @ point, trend * solution.weights
                mean += weights @ _quadratic(products)
                gradient += (weights * (1 + 2 * products)) @ data
                hessian += 2 * (data.T * weights) @ data
        unit = self._scale / self._radius
        return self._offset + self._scale * float(mean), unit * gradient, unit / self._radius * hessian

    def leave_one_out(self) -> tuple[Floats, Floats]:
        """Each value minus its prediction from the other points, and that prediction's standard deviation.

        The hyperparameters stay as they are. With a single point, the deviation is infinite.
        """
        solution = self._solution
        if len(self._points) == 1:
            return np.zeros(1), np.full(1, np.inf)
        with one_blas_thread():
            precisions = (solution.contrasts() ** 2).sum(axis=0)
        return self._scale * solution.weights / precisions, self._scale * np.sqrt(solution.variance / precisions)


@dataclass(frozen=True)
class _Solution:
    """The linear algebra for one choice of hyperparameters, with K the covariance over the kernel's variance."""

    logs: Floats
    quadratic: bool
    whitening: Floats  # the inverse of K's Cholesky factor
    ones: Floats  # whitened
    weights: Floats  # K⁻¹ (values - mean)
    mean: float
    variance: float
    score: float  # the restricted log-likelihood, but for a constant

    def contrasts(self) -> Floats:
        """The whitening without the constant mean's direction."""
        return self.whitening - np.outer(self.ones, self.ones @ self.whitening / (self.ones @ self.ones))


class _Likelihood:
    """The restricted likelihood of scaled data."""

    def __init__(self, points: Floats, values: Floats, quadratic: bool) -> None:
        products = points @ points.T
        self._distances = _distances(products, products.diagonal(), products.diagonal())
        self._trend = _quadratic(products) if quadratic else None
        self._values = values
        self._freedom = max(len(values) - 1, 1)

    def solve(self, logs: Floats) -> _Solution:
        length, nugget, trend = np.exp(logs)
        covariance = _matern(self._distances / length)
        if self._trend is not None:
            covariance += trend * self._trend
        diagonal, jitter, failed = covariance.diagonal().copy(), JITTER, True
        while failed:
            np.fill_diagonal(covariance, diagonal * (1 + jitter) + nugget)
            factor, failed = lapack().dpotrf(covariance.T, lower=True)
            jitter *= 100
        log_determinant = 2 * np.log(factor.diagonal()).sum()
        whitening, _ = lapack().dtrtri(factor, lower=True, overwrite_c=True)
        ones, whitened = whitening.sum(axis=1), whitening @ self._values
        mean = float(ones @ whitened / (ones @ ones))
        residuals = whitened - mean * ones
        variance = max(float(residuals @ residuals) / self._freedom, 1e-100)
        score = -(self._freedom * math.log(variance) + log_determinant + math.log(ones @ ones)) / 2
        return _Solution(logs, self._trend is not None, whitening, ones, residuals @ whitening, mean, variance, score)

    def climb(self, best: _Solution, steps: int) -> _Solution:
        move = None
        for _ in range(steps):
            if move is None:
                move, gain = self._newton(best)
                if gain < SMALLEST_GAIN:
                    break
            trial = self.solve(np.clip(best.logs + move, LOWEST, HIGHEST))
            best, move = (trial, None) if trial.score > best.score else (best, move / 4)
        return best

    def _newton(self, at: _Solution) -> tuple[Floats, float]:
        """A move of the logarithms, and the gain that it promises."""
        length, nugget, trend = np.exp(at.logs)
        contrasts = at.contrasts()
        precision = contrasts.T @ contrasts
        weights = at.weights / math.sqrt(at.variance)
        # For each derivative D of K: D @ weights, and the trace of D @ precision.
        pushes, traces = np.zeros((3, len(weights))), np.zeros(3)
        r = self._distances / length
        stretch = r * r * (1 + r) * np.exp(-r) / 3
        pushes[0], traces[0] = stretch @ weights, np.vdot(stretch, precision)
        pushes[1], traces[1] = nugget * weights, nugget * precision.trace()
        if self._trend is not None:
            pushes[2], traces[2] = trend * (self._trend @ weights), trend * np.vdot(self._trend, precision)
        fits = pushes @ weights
        gradient = (fits - traces) / 2
        whitened = contrasts @ pushes.T
        information = (whitened.T @ whitened - np.outer(fits, fits) / self._freedom) / 2
        free = np.where(gradient > 0, at.logs < HIGHEST, at.logs > LOWEST)
        gradient *= free
        # Damped so that a move along a flat direction is about the longest allowed.
        damping = np.diag(np.abs(gradient) / LONGEST_MOVE + 1e-6 * (1 + np.abs(information.diagonal())))
        move = np.clip(
            np.linalg.solve(information * np.outer(free, free) + damping, gradient), -LONGEST_MOVE, LONGEST_MOVE
        )
        return move, float(gradient @ move)


def _distances(products: Floats, row_squares: Floats, column_squares: Floats) -> Floats:
    """Euclidean distances times √5, as the kernel takes them."""
    distances: Floats = np.sqrt(5 * np.maximum(row_squares[:, None] + column_squares - 2 * products, 0))
    return distances


def _matern(r: Floats) -> Floats:
    return (1 + r * (1 + r / 3)) * np.exp(-r)


def _quadratic(products: Floats) -> Floats:
    """The covariance of a quadratic with random coefficients and no constant."""
    return products * (1 + products)


def lapack() -> ModuleType:
    from scipy import linalg

    module: ModuleType = linalg.lapack
    return module
