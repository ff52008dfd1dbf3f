"""The column that says how each playthrough ended."""

from collections.abc import Sequence

import numpy as np

from playbench.errors import InputError, unknown_name
from playbench.workflows.biasing.headers import OUTCOMES, key_of
from playbench.workflows.biasing.sources import Source, Values

WIN, LOSS = "win", "loss"

_UNDECIDED = ("undecided", "unknown", "none")
_MEANINGS = (
    dict.fromkeys(("1", "true", "yes", "y", "w", "win", "won", "victory"), WIN)
    | dict.fromkeys(("0", "false", "no", "n", "l", "loss", "lose", "lost", "defeat"), LOSS)
    | dict.fromkeys(("tie", "draw"), "tie")
    | {"": ""}
)


def column_in_all(sources: Sequence[Source], header: str, role: str) -> str:
    """The key of a column that every table must have."""
    for source in sources:
        if key_of(header) not in source.headers:
            raise InputError(f"{source.name}: {unknown_name(f'{role} column', header, source.headers.values())}")
    return key_of(header)


def find_outcome(sources: Sequence[Source], header: str | None) -> str | None:
    if header is not None:
        return column_in_all(sources, header, "outcome")
    return next((key for key in OUTCOMES if all(key in source.headers for source in sources)), None)


def read_outcomes(sources: Sequence[Source], key: str | None) -> list[Values]:
    """Each table's classes as text, with "" for none. 1, "True" and "Win" are one class, in whichever table."""
    if key is None:
        return [np.full(source.rows, "") for source in sources]
    found = [np.unique(source.read(key), return_inverse=True) for source in sources]
    classes = [[_class_of(value) for value in values.tolist()] for values, _ in found]
    # 0, 1 and 2 are no losses and wins, but "Win", "Loss" and "Timeout" are.
    if all(name in _MEANINGS or name[0].isalpha() for names in classes for name in names):
        classes = [[_MEANINGS.get(name, name) for name in names] for names in classes]
    return [np.array(names)[places] for names, (_, places) in zip(classes, found, strict=True)]


def _class_of(value: str | float) -> str:
    if isinstance(value, str):
        return "" if value.casefold() in _UNDECIDED else value.casefold()
    return "" if np.isnan(value) else f"{value:.15g}"
