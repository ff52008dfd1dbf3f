"""Measures of a level's tiles. Each gives one number for each level of a sample."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from playbench.levels import grid
from playbench.suites.sample import Floats, Sample

Mask = NDArray[np.bool_]

_HAZARDS = "pbgkrs"
_WALKERS = "gEGrRkKyY"
_NO_FOOTING = "-o|12MF" + _WALKERS


@cache
def _table(wanted: str, alphabet: str | None) -> Mask:
    table = np.zeros(256, bool)
    table[[ord(symbol) if alphabet is None else alphabet.index(symbol) for symbol in wanted]] = True
    return table


def _tiles(sample: Sample, wanted: str) -> Mask:
    """Where the grids hold one of these of the 13 tiles."""
    return _table(wanted, grid.SYMBOLS).take(sample.grids)


def _share(sample: Sample, wanted: str) -> Floats:
    return np.asarray(_tiles(sample, wanted).sum(axis=(1, 2)) / sample.grids[0].size)


def _symbol_count(sample: Sample, wanted: str) -> Floats:
    """Counted in the playable level, which lacks what a pipe has covered."""
    return np.asarray(_table(wanted, None).take(sample.symbols).sum(axis=(1, 2)), float)


def _spread(counts: NDArray[np.int64]) -> Floats:
    """The population deviation of positions, from (levels, positions) counts. Whole sums make it exact."""
    positions = np.arange(counts.shape[1])
    total = np.maximum(counts.sum(axis=1), 1).astype(float)
    first, second = (counts @ positions).astype(float), (counts @ positions**2).astype(float)
    return np.asarray(np.sqrt(np.maximum(total * second - first**2, 0)) / total)


def _runs(mask: Mask) -> Floats:
    """How many runs of True each row has."""
    return np.asarray(mask[:, 0] + (mask[:, 1:] > mask[:, :-1]).sum(axis=1), float)


def enemy_distribution(sample: Sample) -> Floats:
    return 1 - _spread(_tiles(sample, _HAZARDS).sum(axis=1)) / (max(int(sample.grids.shape[2]) - 1, 1) / 2)


def position_distribution(sample: Sample) -> Floats:
    return 1 - _spread(_tiles(sample, "XxqQtpb").sum(axis=2)) / ((grid.HEIGHT - 1) / 2)


def decoration_frequency(sample: Sample) -> Floats:
    return 1 - _share(sample, "xqQtpbgkrs")


def negative_space(sample: Sample) -> Floats:
    return 1 - _share(sample, "XxqQb") - 2 * _share(sample, "tp")


def leniency(sample: Sample) -> Floats:
    open_columns = np.asarray(_tiles(sample, "-o").all(axis=1))
    columns = open_columns.sum(axis=1)
    gap_penalty = columns / 2 + columns / np.maximum(_runs(open_columns), 1)
    return np.asarray((1 + _share(sample, "Q") - _share(sample, _HAZARDS) - gap_penalty / sample.grids[0].size) / 2)


def density(sample: Sample) -> Floats:
    return 1 - _share(sample, "Xx")


def ground(sample: Sample) -> Floats:
    return np.asarray((sample.grids[:, -1] == grid.GridTile.STONE).mean(axis=1))


def enemies(sample: Sample) -> Floats:
    return _symbol_count(sample, _WALKERS) + plants(sample)


def plants(sample: Sample) -> Floats:
    return np.asarray((grid.plain_pipe_tops(sample.symbols) & (sample.symbols == ord("T"))).sum(axis=(1, 2)), float)


def _pits(sample: Sample) -> Mask:
    """The columns whose lowest cell gives no footing. A backdrop belongs to the platform that stands on it."""
    symbols = sample.symbols
    backdrop_rows = (symbols[:, ::-1] != ord("|")).argmax(axis=1)
    lowest = np.take_along_axis(symbols, -1 - backdrop_rows[:, np.newaxis], axis=1)[:, 0]
    return _table(_NO_FOOTING, None).take(lowest)


def gaps(sample: Sample) -> Floats:
    return _runs(_pits(sample))


def widest_gap(sample: Sample) -> Floats:
    pits = _pits(sample)
    columns = np.arange(pits.shape[1])
    latest_floor = np.maximum.accumulate(np.where(pits, -1, columns), axis=1)
    return np.asarray((columns - latest_floor).max(axis=1), float)


def pipes(sample: Sample) -> Floats:
    return np.asarray(_symbol_count(sample, "<") + grid.plain_pipe_tops(sample.symbols).sum(axis=(1, 2)))


def cannons(sample: Sample) -> Floats:
    return np.asarray(grid.cannon_heads(sample.symbols).sum(axis=(1, 2)), float)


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
    "walkers": partial(_symbol_count, wanted=_WALKERS),
    "plants": plants,
    "cannons": cannons,
    "pipes": pipes,
    "coins": partial(_symbol_count, wanted="o"),
    "bricks": partial(_symbol_count, wanted="S"),
    "power_ups": partial(_symbol_count, wanted="?@U"),
    "gaps": gaps,
    "widest_gap": widest_gap,
    "ground": ground,
    **SUITE_TILE_MEASURES,
    **GROUND_MEASURES,
}
