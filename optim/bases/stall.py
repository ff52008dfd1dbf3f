"""When a run of CMA-ES has stopped making progress. pycma's own tests fire at the first flat generation."""

import math

from playbench.optim.arrays import Floats

# Relative, so that the scale of an objective does not matter.
TOLERANCE = 1e-12


class Stall:
    """Watches the best and the median value of each generation of one run."""

    def __init__(self, dimension: int, population: int) -> None:
        # The length of the history that pycma's `tolfunhist` looks at.
        self._patience = 10 + math.ceil(30 * dimension / population)
        self._best = self._median = self._previous = math.inf
        self._idle = 0  # generations since either set a record
        self._level = 0  # how many of the last of those had the same best value

    def observe(self, ranked: Floats) -> bool:
        """Take a generation's values, best first, and say whether the run should end."""
        best, median = (math.inf if math.isnan(v) else float(v) for v in (ranked[0], ranked[len(ranked) // 2]))
        if _beats(best, self._best) or _beats(median, self._median):
            self._best, self._median = min(best, self._best), min(median, self._median)
            self._idle = self._level = 0
        else:
            self._idle += 1
            self._level = self._level + 1 if math.isclose(best, self._previous, rel_tol=TOLERANCE) else 0
        self._previous = best
        # While values still vary, the covariance may be adapting with nothing yet to show for it.
        return self._level >= self._patience or self._idle >= 100 + 2 * self._patience


def _beats(value: float, record: float) -> bool:
    return value < record and not math.isclose(value, record, rel_tol=TOLERANCE)
