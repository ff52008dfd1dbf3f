"""Sub-objectives, and their identification in a state (Vallade, sections 3.3 and 3.4.2)."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.agents.general.patterns import Order, Pattern, patterns_by_column
from playbench.envs.general.simulator import Datum, Floats


class SubObjective(NamedTuple):
    """An order to change one datum of one object."""

    column: int
    subject: str  # such as "the player's life", or after "get", "waypoint 3 visited"
    order: Order
    target: float | None = None

    def achieved(self, before: Floats, after: Floats) -> NDArray[np.bool_]:
        """Whether it was, given rows of data or one. An object that goes has been modified."""
        old, new = before[..., self.column], after[..., self.column]
        if self.order in ("increase", "decrease"):
            return np.greater(new, old) if self.order == "increase" else np.less(new, old)
        reference = old if self.target is None else self.target
        return np.equal(new, reference) if self.order == "equal" else np.not_equal(new, reference)

    def __str__(self) -> str:
        if self.target is None:
            return f"{self.order} {self.subject}"
        return f"make {self.subject} {'equal' if self.order == 'equal' else 'differ from'} {self.target:g}"


def identify(
    patterns: Iterable[Pattern], data: Sequence[Datum], values: Floats | None = None, *, targets: bool = False
) -> list[SubObjective]:
    """The sub-objectives of the objects that are present in `values`, one state's data; without it, of all objects.

    Args:
        targets: Also those that name a value.
    """
    found = []
    several = {datum.kind for datum in data if datum.number}
    for column, (datum, pattern) in enumerate(zip(data, patterns_by_column(patterns, data), strict=True)):
        if pattern is None or pattern.independent or (values is not None and math.isnan(values[column])):
            continue
        owner = f"{datum.kind} {datum.number + 1}" if datum.kind in several else f"the {datum.kind}"
        found += [SubObjective(column, pattern.subject(owner), order) for order in pattern.orders]
        for target in pattern.targets if targets else ():
            subject = pattern.subject(owner, plain=True)
            found += [SubObjective(column, subject, order, target) for order in ("equal", "different")]
    return found
