"""All that the measures of tiles count in a level. The counts are whole, so every device gives the same."""

import numpy as np
from numpy.typing import NDArray

from playbench.devices import Array, Device
from playbench.envs.mario.state import Records
from playbench.kernels import kernel, record, subkernel
from playbench.levels.grid import HEIGHT, SYMBOLS, Bytes, GridTile, codes, is_cannon_head, opens_plain_pipe
from playbench.sharing import share

_SUMS = ("i8", (3,))  # of positions to the powers 0, 1 and 2

OF_GRID = record(
    tiles=("i4", (len(SYMBOLS),)),
    floor="i4",  # stone in the lowest row
    open_columns="i4",
    open_runs="i4",
    hazard_columns=_SUMS,
    standing_rows=_SUMS,
)
OF_LEVEL = record(
    **dict.fromkeys(
        ("walkers", "plants", "cannons", "pipes", "coins", "bricks", "power_ups", "gaps", "widest_gap"), "i4"
    )
)

HAZARDS = "pbgkrs"
_WALKERS = "gEGrRkKyY"
_COIN, _BRICK, _PIPE, _PLANT, _BACKDROP = b"oS<T|"


def _among(wanted: str, alphabet: Bytes) -> NDArray[np.bool_]:
    return np.isin(alphabet, codes(wanted))


_IS_HAZARD, _IS_STANDING, _IS_OPEN = (_among(tiles, codes(SYMBOLS)) for tiles in (HAZARDS, "XxqQtpb", "-o"))
_IS_WALKER, _IS_POWER_UP, _GIVES_NO_FOOTING = (
    _among(symbols, np.arange(256, dtype=np.uint8)) for symbols in (_WALKERS, "?@U", "-o|12MF" + _WALKERS)
)


def count_grids(grids: Array, device: Device) -> Records:
    """An OF_GRID for each of (n, 14, columns) grids."""
    counts = device.zeros(len(grids), OF_GRID)
    device.run(_count_grids, len(grids), device.contiguous(grids, np.uint8), counts)
    return device.get(counts)


def count_levels(levels: Array, device: Device) -> Records:
    """An OF_LEVEL for each of (n, height, width) playable levels, which lack what a pipe has covered."""
    counts = device.zeros(len(levels), OF_LEVEL)
    device.run(_count_levels, len(levels), device.contiguous(levels, np.uint8), counts)
    return device.get(counts)


@kernel
def _count_grids(grids: Bytes, counts: Records) -> None:
    for index in share(0, len(grids)):
        grid, count, was_open = grids[index], counts[index], False
        for column in range(grid.shape[1]):
            is_open = True
            for row in range(HEIGHT):
                tile = grid[row, column]
                count.tiles[tile] += 1
                is_open &= _IS_OPEN[tile]
                if _IS_HAZARD[tile]:
                    _add_position(count.hazard_columns, column)
                if _IS_STANDING[tile]:
                    _add_position(count.standing_rows, row)
            count.floor += grid[HEIGHT - 1, column] == GridTile.STONE
            count.open_columns += is_open
            count.open_runs += is_open and not was_open
            was_open = is_open


@subkernel
def _add_position(sums: NDArray[np.int64], position: int) -> None:
    sums[0] += 1
    sums[1] += position
    sums[2] += position * position


@kernel
def _count_levels(levels: Bytes, counts: Records) -> None:
    for index in share(0, len(levels)):
        symbols, count, gap = levels[index], counts[index], 0
        for row in range(symbols.shape[0]):
            opens = False
            for column in range(symbols.shape[1]):
                symbol, opens = symbols[row, column], opens_plain_pipe(symbols, row, column, opens)
                count.walkers += _IS_WALKER[symbol]
                count.plants += opens and symbol == _PLANT
                count.cannons += is_cannon_head(symbols, row, column)
                count.pipes += opens or symbol == _PIPE
                count.coins += symbol == _COIN
                count.bricks += symbol == _BRICK
                count.power_ups += _IS_POWER_UP[symbol]
        for column in range(symbols.shape[1]):
            # A backdrop belongs to the platform that stands on it.
            row = symbols.shape[0] - 1
            while row > 0 and symbols[row, column] == _BACKDROP:
                row -= 1
            gap = gap + 1 if _GIVES_NO_FOOTING[symbols[row, column]] else 0
            count.gaps += gap == 1
            count.widest_gap = max(count.widest_gap, gap)
