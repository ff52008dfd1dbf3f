"""Arrays or tensors, alone or nested in dicts, tuples and lists, as observations and recurrent states are."""

from collections.abc import Callable
from typing import Any

import numpy as np


def each(function: Callable[..., Any], nest: Any, *others: Any) -> Any:
    """A nest of the same form, of the function's value for each array and its counterparts."""
    if isinstance(nest, dict):
        return {key: each(function, part, *(other[key] for other in others)) for key, part in nest.items()}
    if isinstance(nest, tuple | list):
        parts = [each(function, *group) for group in zip(nest, *others, strict=True)]
        return getattr(nest, "_make", type(nest))(parts)
    return function(nest, *others)


def rows_of(batch: Any) -> Any:
    """A batch's observations one by one."""
    if isinstance(batch, dict):
        return [dict(zip(batch, row, strict=False)) for row in zip(*batch.values(), strict=True)]
    return batch


def flattened(batch: Any, xp: Any = np) -> Any:
    """Each observation as FlattenObservation gives it. `xp` is NumPy or torch."""
    if isinstance(batch, dict):
        return xp.concatenate([flattened(part, xp) for part in batch.values()], axis=1)
    return batch.reshape(len(batch), -1)
