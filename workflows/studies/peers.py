"""pycma's own optimisers, as rivals in a study."""

import contextlib
import io
import warnings
from typing import Any

import numpy as np

from playbench.optim.arrays import Floats
from playbench.optim.bases.pycma import import_cma
from playbench.workflows.studies.counted import Counted

PEERS = {"pycma": "fmin2", "lq-cma": "fmin_lq_surr2"}
_RESTARTS = 9


def run_peer(name: str, function: Counted, lower: Floats, upper: Floats, seed: int) -> None:
    """As pycma is benchmarked on bbob, with the box taken for ±5: from a point within ±4, with steps of 2.

    Restarts double the population. A sample outside the box is mirrored into it by pycma's own transformation.
    """
    cma, rng, dimension = import_cma(), np.random.default_rng(seed), len(lower)
    low, high = lower.astype(float), upper.astype(float)
    # Each whole value gets an equal share.
    low[function.integers] -= 0.5
    high[function.integers] += 0.5
    inside = cma.BoundTransform([-5, 5])

    def objective(x: Floats) -> Any:
        share = (np.asarray(inside.repair(x)) + 5) / 10
        return function(np.clip(low * (1 - share) + high * share, lower, upper))

    search = getattr(cma, PEERS[name])
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        while True:  # until `function` ends it; on a plateau all restarts may be used up
            options = {"seed": int(rng.integers(1, 2**31)), "verbose": -9}
            search(objective, lambda: rng.uniform(-4, 4, dimension), 2, options, restarts=_RESTARTS)
