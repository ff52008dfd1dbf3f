"""The minimum of a local model within the unit cube, by a few Newton steps in a trust region."""

import numpy as np

from playbench.optim.arrays import Floats, Mask
from playbench.optim.auto.local_model import LocalModel

STEPS = 6
# In standard deviations of the search distribution.
SHORTEST_STEP = 0.03
# Shares of the damping that keeps any step within the radius.
DAMPINGS = 2.0 ** np.array([-60, *range(-20, 1)])


def descend(model: LocalModel, point: Floats, radius: float, movable: Mask) -> Floats:
    """Go downhill from `point` on the `movable` axes, by whitened steps of at most `radius`, and twice that in all."""
    reach = 2 * radius
    value, gradient, hessian = model.kriging.expansion(model.whiten(point))
    for _ in range(STEPS):
        slope = gradient @ model.frame
        free = movable & ~((point <= 0) & (slope > 0)) & ~((point >= 1) & (slope < 0))
        if not slope[free].any():
            break
        basis, triangle = np.linalg.qr(model.frame[:, free])
        step = _step(gradient @ basis, basis.T @ hessian @ basis, radius)
        trial = point.copy()
        trial[free] = np.clip(point[free] + np.linalg.solve(triangle, step), 0, 1)
        whitened, length = model.whiten(trial), float(np.linalg.norm(step))
        expansion = model.kriging.expansion(whitened)
        if expansion[0] < value and np.linalg.norm(whitened) <= reach:
            point, (value, gradient, hessian) = trial, expansion
        else:
            radius = length / 3
        if length < SHORTEST_STEP:
            break
    return point


def _step(gradient: Floats, hessian: Floats, radius: float) -> Floats:
    """The least damped Newton step within `radius`. Negative curvatures count as positive, so it leads down."""
    curvatures, axes = np.linalg.eigh(hessian)
    dampings = DAMPINGS[:, None] * np.linalg.norm(gradient) / radius + np.finfo(float).tiny
    steps = -(gradient @ axes) / (np.abs(curvatures) + dampings)
    too_long = int((np.linalg.norm(steps[:-1], axis=1) > radius).sum())
    step: Floats = axes @ steps[too_long]
    return step
