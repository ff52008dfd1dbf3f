"""Functions of directions: their variables come in groups, and the length of a group's vector does not matter."""

import numpy as np

from playbench.optim.arrays import Floats


def unit_vectors(points: Floats, size: int) -> Floats:
    """Rows of the unit cube as directions from its centre, with shape (rows, groups, size). The centre gives zeros."""
    offsets = points.reshape(len(points), points.shape[1] // size, size) - 0.5
    vectors: Floats = offsets / np.maximum(np.linalg.norm(offsets, axis=2, keepdims=True), np.finfo(float).tiny)
    return vectors


def on_spheres(points: Floats, size: int) -> Floats:
    """The points of the same directions whose groups lie on the largest spheres within the unit cube."""
    return 0.5 + unit_vectors(points, size).reshape(points.shape) / 2
