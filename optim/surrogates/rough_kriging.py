"""Kriging for rugged functions of directions: an exponential kernel on each group's sphere, and one on all of them.

Only the variance is fitted. The likelihood of a few hundred rugged values prefers a smooth trend with much noise,
which is sure that the surroundings of a lucky point hold nothing better.
"""

import numpy as np

from playbench.optim.arrays import Floats
from playbench.optim.blas import one_blas_thread
from playbench.optim.surrogates.kriging import lapack

LENGTH = 1.0  # in radii
NUGGET = 0.05
# The share of the variance that is a sum over the groups.
ADDITIVE = 0.7
# The variance of the constant about the values' mean, in kernel variances.
CONSTANT = 1.0


class RoughKriging:
    """Fits finite `values` at unit vectors of shape (rows, groups, size). Its methods are those of `Kriging`."""

    def __init__(self, vectors: Floats, values: Floats) -> None:
        self._vectors, self._offset = vectors, float(values.mean())
        linear_algebra = lapack()  # loaded first, so that the limit covers its BLAS too
        with one_blas_thread():
            covariance = _covariance(vectors, vectors) + NUGGET * np.eye(len(values))
            factor, _ = linear_algebra.dpotrf(covariance.T, lower=True)
            self._whitening: Floats = linear_algebra.dtrtri(factor, lower=True, overwrite_c=True)[0]
            whitened = self._whitening @ (values - self._offset)
            self._weights = whitened @ self._whitening
        self._deviation = float(np.sqrt(np.mean(whitened**2)))

    def predict(self, vectors: Floats) -> tuple[Floats, Floats]:
        with one_blas_thread():
            cross = _covariance(vectors, self._vectors)
            share = 1 + CONSTANT - ((cross @ self._whitening.T) ** 2).sum(axis=1)
            return self._offset + cross @ self._weights, self._deviation * np.sqrt(np.maximum(share, 0))

    def leave_one_out(self) -> tuple[Floats, Floats]:
        precisions = (self._whitening**2).sum(axis=0)
        return self._weights / precisions, self._deviation / np.sqrt(precisions)


def _covariance(rows: Floats, columns: Floats) -> Floats:
    squares = np.maximum(2 - 2 * rows.transpose(1, 0, 2) @ columns.transpose(1, 2, 0), 0) / LENGTH**2
    joint = np.exp(-np.sqrt(squares.mean(axis=0)))
    additive = np.exp(-np.sqrt(squares)).mean(axis=0) if len(squares) > 1 else joint
    covariance: Floats = CONSTANT + ADDITIVE * additive + (1 - ADDITIVE) * joint
    return covariance
