"""A table of playthroughs that playbench made."""

import math
from typing import Any

from numpy.typing import NDArray

from playbench.files import PathLike, writing
from playbench.tables import write_table


class Playthroughs(dict[str, NDArray[Any]]):
    """A table as columns by name, with a row for each player of each game. `pandas.DataFrame` takes it."""

    name = ""

    @property
    def rows(self) -> int:
        """How many there are."""
        return len(next(iter(self.values()), ()))

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write it as .csv or .xlsx. A missing number leaves its cell empty."""
        columns = ([_cell(value) for value in column.tolist()] for column in self.values())
        with writing(path, overwrite=overwrite) as scratch:
            write_table([list(self), *zip(*columns, strict=True)], scratch)


def _cell(value: str | float) -> str | float:
    if isinstance(value, str):
        return value
    return "" if math.isnan(value) else int(value) if value == int(value) else value
