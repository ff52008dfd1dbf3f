"""Which sub-objective a stretch of play serves."""

import math
from collections.abc import Sequence

from playbench.agents.general.knowledge import DIRECT, Knowledge
from playbench.agents.general.subobjectives import identify
from playbench.envs.general.simulator import Datum, Floats

_SIGNS = {"increase": 1, "decrease": -1}


class Goals:
    """The sub-objectives that the player can bring about on one content."""

    def __init__(self, knowledge: Knowledge, data: Sequence[Datum]) -> None:
        roles = knowledge.roles_of(data)
        self._goals = [
            (goal.column, _SIGNS.get(goal.order, 0), roles[goal.column], str(goal))
            for goal in identify(knowledge.patterns, data)
            if roles[goal.column].control
        ]

    def served(self, before: Floats, after: Floats) -> str | None:
        """In words. Of those achieved between two states, the worthiest; else a milestone; else the largest change."""
        old, new = before.tolist(), after.tolist()  # NumPy is slower on so few
        best, served = None, None
        for column, sign, role, words in self._goals:
            if new[column] == old[column] or math.isnan(old[column]):
                continue
            change = role.grain if math.isnan(new[column]) else new[column] - old[column]
            merit = change * role.worth, 2 if role.milestone else role.control > DIRECT, abs(change) / role.grain
            if change * sign >= 0 and (best is None or merit >= best):
                best, served = merit, words
        return served
