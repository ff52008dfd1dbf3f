"""Which rows belong together, so that they are neither parted by a split nor counted as independent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy
from numpy.typing import NDArray

from playbench.workflows.biasing.headers import GAME, LEVEL, OTHER_GROUP
from playbench.workflows.biasing.outcomes import column_in_all
from playbench.workflows.biasing.sources import Source, Values

Codes = NDArray[np.intp]

_WHOLE = re.compile(r"\d+[.,]0")
_LIKENESS = 3.5  # standard errors of an autocorrelation
_LEAST_BLOCKS = 14
_MOST_OUTCOMES = 4  # won, lost, tied and missing


@dataclass(frozen=True, eq=False)
class Groups:
    """Of one table's rows.

    Attributes:
        column: The header of the column that names them, if there is one.
        codes: Each row's group, or -1 if its cell is empty. A group has one number in all tables, drawn by chance.
        games: Each row's game within its group.
        levels: Whether a group is a piece of content, which other tables may have played too.
        block: The length of the runs of rows that stand in for groups, or 0.
    """

    column: str | None
    codes: Codes
    games: Codes
    levels: bool
    block: int

    def __getitem__(self, rows: Values) -> "Groups":
        return Groups(self.column, self.codes[rows], self.games[rows], self.levels, self.block)

    @property
    def count(self) -> int:
        return len(np.unique(self.codes))


def find_columns(sources: Sequence[Source], group: str | Literal[False] | None, taken: set[str]) -> list[str | None]:
    """Each table's grouping column. A game lies within a level, so the level comes first."""
    if group is False:
        return [None] * len(sources)
    if group is not None:
        return [column_in_all(sources, group, "group")] * len(sources)
    return [_first(source, (LEVEL, GAME, OTHER_GROUP), taken) for source in sources]


def read_groups(
    sources: Sequence[Source], keys: Sequence[str | None], values: Sequence[Sequence[Values]] | None, seed: int
) -> list[Groups]:
    """`values` are each table's features and then its outcomes, from which groups are guessed if need be."""
    labels, blocks = [], []
    for place, (source, key) in enumerate(zip(sources, keys, strict=True)):
        names = None if key is None else _labels(source, key)
        # A column that numbers the rows says nothing of which belong together.
        untold = key is None or (OTHER_GROUP.fullmatch(key) and len(np.unique(source.texts(key))) == source.rows)
        blocks.append(_block(values[place]) if untold and values else 0)
        if names is None or blocks[-1]:
            names = np.char.add(f"\n{place} ", (np.arange(source.rows) // max(blocks[-1], 1)).astype(str))
        labels.append(names)
    distinct, places = np.unique(np.concatenate(labels), return_inverse=True)
    numbers = np.where(distinct == "", -1, np.random.default_rng(seed).permutation(len(distinct)))
    codes = np.split(numbers[places], np.cumsum([source.rows for source in sources])[:-1])
    groups = []
    for source, key, own, block in zip(sources, keys, codes, blocks, strict=True):
        levels = bool(key and LEVEL.fullmatch(key))
        game = _first(source, (GAME,), set()) if levels else None
        games = np.unique(source.texts(game), return_inverse=True)[1] if game else np.arange(source.rows)
        groups.append(Groups(source.headers[key] if key and not block else None, own, games, levels, block))
    return groups


def _first(source: Source, kinds: Sequence[re.Pattern[str]], taken: set[str]) -> str | None:
    for kind in kinds:
        for key in source.headers:
            # "game" may hold the title of the game in every row, but one level is still a level.
            if (
                key not in taken
                and kind.fullmatch(key)
                and len(set(source.texts(key).tolist()) - {""}) > (kind != LEVEL)
            ):
                return key
    return None


def _labels(source: Source, key: str) -> Values:
    """Level 7 is also level 7.0, as programs write it once a cell of the column is empty."""
    names, places = np.unique(source.texts(key), return_inverse=True)
    return np.array([name[:-2] if _WHOLE.fullmatch(name) else name for name in names.tolist()])[places]


def _block(columns: Sequence[Values]) -> int:
    """A number of rows well past the distance at which rows stop resembling each other; 0 if neighbours do not."""
    rows = len(columns[0])
    ranks = [scipy.stats.rankdata(np.unique(column, return_inverse=True)[1]) for column in columns]
    # A table may be sorted by a column, which does not make its rows dependent.
    mixed = [rank for rank in ranks if not _is_sorted(rank)]
    scores = np.array([scipy.stats.zscore(rest) for rest in _without_order(np.reshape(mixed, (-1, rows)), ranks)])
    longest = max(rows // _LEAST_BLOCKS // 2 * 2, 2)  # even, as the two rows of a game must not be parted
    lag = 1
    while len(scores) and 4 * lag < 2 * longest + 8:
        if abs(np.einsum("ij,ij->i", scores[:, lag:], scores[:, :-lag])).max() < _LIKENESS * np.sqrt(rows):
            break
        lag *= 2
    return 0 if lag == 1 else min(4 * lag, longest)


def _is_sorted(rank: Values) -> bool:
    return not np.diff(rank).min(initial=0) < 0 < np.diff(rank).max()


def _without_order(mixed: Values, ranks: Sequence[Values]) -> Values:
    """Less the trend that each column gets from a table's being sorted by its outcome, or by a measure."""
    rows, outcomes, trends = mixed.shape[1], np.unique(ranks[-1]), []
    if 1 < len(outcomes) <= _MOST_OUTCOMES and np.count_nonzero(np.diff(ranks[-1])) < len(outcomes):
        trends.append(ranks[-1][:, np.newaxis] == outcomes)
    # A sorted column with few values may number the very groups that are sought.
    if any(_is_sorted(rank) and 2 * len(np.unique(rank)) > rows for rank in ranks):
        trends.append(np.vander(np.linspace(-1, 1, rows), 4))
    if not trends:
        return mixed
    design = np.hstack(trends).astype(float)
    rest: Values = mixed - (design @ np.linalg.lstsq(design, mixed.T)[0]).T
    return np.compress(rest.std(axis=1) > 1e-6, rest, axis=0)
