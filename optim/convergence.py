"""Online convergence detection by the chi-squared test (section 4.4.1 of Volz's thesis)."""

import math
import numbers
from collections import deque
from dataclasses import dataclass

import numpy as np

from playbench.errors import InputError, unknown_name, whole_number
from playbench.optim.arrays import Floats, describe
from playbench.optim.front import Front
from playbench.optim.pareto import LARGEST, hypervolume

# Readings of the indicator in a window, evenly spaced.
READINGS = 16
# The lower 5% point of the chi-squared distribution with READINGS - 1 degrees of freedom.
CRITICAL = 7.2609


@dataclass(frozen=True)
class Convergence:
    """When a run counts as converged: its indicator's standard deviation is significantly below `tolerance`.

    The indicator is the run's best value or, with several objectives, the hypervolume of its front, as a share of the
    box that the front spans.

    Attributes:
        action: "stop" ends the search, and "restart" begins a fresh run with the budget that is left.
        tolerance: By default 1e-8 for one objective and 1e-4 for several.
        window: The evaluations that the test looks back over, rounded up to a multiple of 16. By default 160 and
            32 more for each variable.
    """

    action: str = "stop"
    tolerance: float | None = None
    window: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.action, str) or self.action not in ("stop", "restart"):
            raise unknown_name("action on convergence", self.action, ("stop", "restart"))
        if self.tolerance is not None:
            if not isinstance(self.tolerance, numbers.Real) or not 0 < self.tolerance < math.inf:
                raise InputError(f"tolerance must be a positive number, not {describe(self.tolerance)}")
            object.__setattr__(self, "tolerance", float(self.tolerance))
        if self.window is not None:
            object.__setattr__(self, "window", whole_number("window", self.window, READINGS))


class Detector:
    """Watches one run. Its verdict does not depend on how the values are cut into batches."""

    def __init__(self, settings: Convergence, dimension: int, objectives: int) -> None:
        self._tolerance = settings.tolerance or (1e-8 if objectives == 1 else 1e-4)
        self._stride = math.ceil((settings.window or 160 + 32 * dimension) / READINGS)
        self._front = Front(objectives)
        self._readings: deque[Floats] = deque(maxlen=READINGS)
        self._unread = np.zeros((0, objectives))

    def observe(self, table: Floats) -> bool:
        """Take a batch's values, shape (n, objectives), and say whether the run converged during it."""
        self._unread = np.concatenate([self._unread, table])
        while len(self._unread) >= self._stride:
            values, self._unread = self._unread[: self._stride], self._unread[self._stride :]
            self._front.add(0, values[np.isfinite(values).all(axis=1)])
            if len(self._front.rows):
                self._readings.append(self._front.values)
            if len(self._readings) == READINGS and self._steady():
                return True
        return False

    def _steady(self) -> bool:
        # The two ends alone usually show too much spread, which spares the hypervolumes between them.
        oldest, newest = self._indicators([self._readings[0], self._readings[-1]]).tolist()
        if not abs(newest - oldest) <= self._tolerance * math.sqrt(2 * CRITICAL):
            return False
        changes = (self._indicators(list(self._readings)) - newest) / self._tolerance
        return bool(READINGS * changes.var() <= CRITICAL)

    def _indicators(self, fronts: list[Floats]) -> Floats:
        """Fronts are all measured on the scale of the newest."""
        newest = fronts[-1]
        if newest.shape[1] == 1:
            return np.concatenate(fronts)[:, 0]
        low = newest.min(axis=0) / 2
        span = newest.max(axis=0) / 2 - low
        reference = np.full(len(low), 1.1)
        # Where the front has no extent, any improvement is a large one.
        with np.errstate(over="ignore"):
            scaled = [(front / 2 - low) / np.maximum(span, 1 / LARGEST) for front in fronts]
        return np.array([hypervolume(front, reference, rough=True) for front in scaled])
