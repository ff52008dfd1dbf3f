"""Measures of a level's tiles. Each gives one number for each level of a sample."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from playbench.levels.grid import HEIGHT, SYMBOLS
from playbench.optim.arrays import Floats
from playbench.suites.census import HAZARDS, OF_LEVEL
from playbench.suites.sample import Sample


def _columns(sample: Sample) -> int:
    return int(sample.grids.shape[2])


def _share(sample: Sample, wanted: str) -> Floats:
    """Of the grids' cells, those that hold one of these of the 13 tiles."""
    return np.asarray(sample.grid_counts["tiles"] @ _among(wanted) / (HEIGHT * _columns(sample)))


@cache
def _among(wanted: str) -> NDArray[np.int32]:
    return np.array([symbol in wanted for symbol in SYMBOLS], np.int32)


def _count(sample: Sample, name: str) -> Floats:
    return sample.level_counts[name].astype(float)


def _spread(sums: NDArray[np.int64]) -> Floats:
    """The population deviation of positions, from the sums of their powers."""
    count, first, second = sums.T.astype(float)
    total = np.maximum(count, 1)
    return np.asarray(np.sqrt(np.maximum(total * second - first**2, 0)) / total)


def enemy_distribution(sample: Sample) -> Floats:
    return 1 - _spread(sample.grid_counts["hazard_columns"]) / (max(_columns(sample) - 1, 1) / 2)


def position_distribution(sample: Sample) -> Floats:
    return 1 - _spread(sample.grid_counts["standing_rows"]) / ((HEIGHT - 1) / 2)


def decoration_frequency(sample: Sample) -> Floats:
    return 1 - _share(sample, "xqQtpbgkrs")


def negative_space(sample: Sample) -> Floats:
    return 1 - _share(sample, "XxqQb") - 2 * _share(sample, "tp")


def leniency(sample: Sample) -> Floats:
    columns, runs = sample.grid_counts["open_columns"], sample.grid_counts["open_runs"]
    gap_penalty = (columns / 2 + columns / np.maximum(runs, 1)) / (HEIGHT * _columns(sample))
    return np.asarray((1 + _share(sample, "Q") - _share(sample, HAZARDS) - gap_penalty) / 2)


def density(sample: Sample) -> Floats:
    return 1 - _share(sample, "Xx")


def ground(sample: Sample) -> Floats:
    return np.asarray(sample.grid_counts["floor"] / _columns(sample))


def enemies(sample: Sample) -> Floats:
    return _count(sample, "walkers") + _count(sample, "plants")


def ground_error(sample: Sample, target: float = 1) -> Floats:
    """Fground of Volz, section 2.4.2.6."""
    return np.abs(ground(sample) - target)


def ground_and_enemies(sample: Sample, target: float = 1) -> Floats:
    """F of Volz, section 2.4.2.6."""
    return ground_error(sample, target) + 0.5 * (20 - enemies(sample))


# A to F of the GBEA, in its order.
SUITE_TILE_MEASURES: dict[str, Callable[[Sample], Floats]] = {
    "enemyDistribution": enemy_distribution,
    "positionDistribution": position_distribution,
    "decorationFrequency": decoration_frequency,
    "negativeSpace": negative_space,
    "leniency": leniency,
    "density": density,
}
# These take the share of ground to aim at, as in "Fground(0.7)".
GROUND_MEASURES: dict[str, Callable[..., Floats]] = {"Fground": ground_error, "F": ground_and_enemies}
TILE_MEASURES: dict[str, Callable[[Sample], Floats]] = {
    "enemies": enemies,
    **{name: partial(_count, name=name) for name in OF_LEVEL.names or ()},
    "ground": ground,
    **SUITE_TILE_MEASURES,
    **GROUND_MEASURES,
}
