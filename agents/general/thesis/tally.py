"""How many strategies an agent saw through (Vallade, table V)."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from playbench.agents.general.mind import Move
from playbench.agents.general.subobjectives import SubObjective
from playbench.envs.general.simulator import Floats


class Tally(NamedTuple):
    """A strategy that was neither finished nor dropped for another was cut short by the end of the game."""

    begun: int
    finished: int
    dropped: int


def tally_of(moves: Sequence[Move], data: Sequence[Floats], goals: Iterable[SubObjective]) -> Tally:
    """For an agent whose strategies are single sub-objectives. `data` is the first state's, and each move's."""
    named = {str(goal): goal for goal in goals}
    begun = finished = dropped = 0
    current = None
    for move, before, after in zip(moves, data[:-1], data[1:], strict=True):
        if (goal := named.get(move.goal or "")) != current:
            begun, dropped, current = begun + bool(goal), dropped + bool(current), goal
        if current and current.achieved(before, after):
            finished, current = finished + 1, None
    return Tally(begun, finished, dropped)
