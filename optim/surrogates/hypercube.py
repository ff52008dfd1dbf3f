"""Improved hypercube sampling (Beachkofski and Grandhi, 2002): a Latin hypercube whose points keep their distance."""

import numpy as np

from playbench.optim.arrays import Floats
from playbench.optim.blas import one_blas_thread

CANDIDATES = 100


def improved_hypercube(count: int, dimension: int, rng: np.random.Generator) -> Floats:
    """`count` points of the unit cube, one in the middle of each of the `count` slices of every axis."""
    # The points chosen so far come first. Below them, each column holds the slices that its axis has left.
    cells = rng.permuted(np.tile(np.arange(count, dtype=float)[:, None], dimension), axis=0)
    axes = np.arange(dimension)
    ideal = count ** (1 - 1 / max(dimension, 1))  # in slices: the side of one point's share of the volume
    with one_blas_thread():
        for done in range(1, count - 1):
            rows = rng.integers(done, count, (CANDIDATES, dimension))
            candidates, chosen = cells[rows, axes], cells[:done]
            squares = (candidates**2).sum(axis=1)[:, None] + (chosen**2).sum(axis=1) - 2 * candidates @ chosen.T
            best = rows[np.argmin(np.abs(np.sqrt(squares.min(axis=1)) - ideal))]
            cells[done], cells[best, axes] = cells[best, axes], cells[done].copy()
    return np.asarray((cells + 0.5) / count)
