"""Which sub-objective a stretch of play serves."""

from collections.abc import Sequence

import numpy as np

from playbench.agents.general.knowledge import DIRECT, Knowledge
from playbench.agents.general.subobjectives import SubObjective, identify
from playbench.envs.general.simulator import Datum, Floats


class Goals:
    """The sub-objectives that the player can bring about on one content."""

    def __init__(self, knowledge: Knowledge, data: Sequence[Datum]) -> None:
        roles = knowledge.roles_of(data)
        self._goals = [goal for goal in identify(knowledge.patterns, data) if roles[goal.column].control]
        self._columns = np.array([goal.column for goal in self._goals], np.intp)
        self._signs = np.array([{"increase": 1, "decrease": -1}.get(goal.order, 0) for goal in self._goals])
        of_goals = [roles[column] for column in self._columns]
        self._worths = np.array([role.worth for role in of_goals])
        self._grains = np.array([role.grain for role in of_goals])
        self._ranks = np.array([2 if role.milestone else role.control > DIRECT for role in of_goals], float)

    def served(self, before: Floats, after: Floats) -> SubObjective | None:
        """Of those achieved between two states, the worthiest; else a milestone; else the largest change."""
        old, new = before[self._columns], after[self._columns]
        changes = np.where(np.isnan(new) > np.isnan(old), self._grains, new - old)
        achieved = np.flatnonzero(np.where(self._signs, changes * self._signs, abs(changes)) > 0)
        if not len(achieved):
            return None
        keys = abs(changes) / self._grains, self._ranks, changes * self._worths
        return self._goals[int(achieved[np.lexsort([key[achieved] for key in keys])[-1]])]
