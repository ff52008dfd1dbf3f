"""What the networks are told of a game: its data on one scale, and the player's sub-objectives."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.agents.general.experience import Experience
from playbench.agents.general.knowledge import Knowledge
from playbench.agents.general.subobjectives import SubObjective, identify
from playbench.envs.general.simulator import Datum, Floats, Numbers

_HUGE = 1e100  # beyond it a network's sums might overflow


class Input(NamedTuple):
    """A datum, with its mean and standard deviation in random games."""

    kind: str
    number: int
    name: str
    mean: float
    spread: float


class Senses(NamedTuple):
    """A goal's column counts among the inputs. A network has room only for the objects that it was trained with."""

    inputs: Sequence[Input]
    goals: Sequence[SubObjective]
    hold: int

    @classmethod
    def of(cls, knowledge: Knowledge, experiences: Sequence[Experience], *, targets: bool = False) -> "Senses":
        """The data that vary, and the sub-objectives that the player controls (Vallade, section 4.4.1)."""
        seen: dict[Datum, list[Floats]] = {}
        for experience in experiences:
            rows = np.concatenate([game.data for game in experience.games])
            for datum, column in zip(experience.data, rows.T, strict=True):
                seen.setdefault(datum, []).append(column[~np.isnan(column)])
        roles = dict(zip(seen, knowledge.roles_of(list(seen)), strict=True))
        values = {datum: np.concatenate(columns) for datum, columns in seen.items()}
        data = [datum for datum, each in values.items() if len(each) and (np.ptp(each) or roles[datum].control)]
        inputs = [Input(*datum[:3], float(values[datum].mean()), float(values[datum].std()) or 1.0) for datum in data]
        goals = identify(knowledge.patterns, data, targets=targets)
        return cls(inputs, [goal for goal in goals if roles[data[goal.column]].control], knowledge.hold)


class Sight:
    """Senses on one content. Sub-objectives go by their numbers."""

    def __init__(self, senses: Senses, data: Sequence[Datum]) -> None:
        self.senses, goals = senses, senses.goals
        named = {datum[:3]: column for column, datum in enumerate(data)}
        self._columns = np.array([named.get(each[:3], -1) for each in senses.inputs], np.intp)
        self._means = np.where(self._columns < 0, np.nan, [each.mean for each in senses.inputs])
        self._spreads = np.array([each.spread for each in senses.inputs])
        self._goal_columns = self._columns[[goal.column for goal in goals]]
        self._targets = np.array([goal.target for goal in goals], float)
        orders = sorted({goal.order for goal in goals})
        self._tests = [SubObjective(0, "", order) for order in orders]
        self._orders = np.array([orders.index(goal.order) for goal in goals], np.intp)

    def inputs(self, data: Floats) -> Floats:
        """What is absent counts as its mean."""
        scaled: Floats = (data.take(self._columns, axis=1) - self._means) / self._spreads
        scaled[~(abs(scaled) < _HUGE)] = 0
        return scaled

    def available(self, data: Floats) -> NDArray[np.bool_]:
        """Identification: the sub-objectives whose objects are present, or all where none is."""
        present = (self._goal_columns >= 0) > np.isnan(data.take(self._goal_columns, axis=1))
        present[~present.any(axis=1)] = True
        return present

    def read(self, goals: Numbers, data: Floats) -> Floats:
        """Each row's value of its sub-objective's datum."""
        return data[np.arange(len(goals)), self._goal_columns[goals]]

    def achieved(self, goals: Numbers, before: Floats, after: Floats) -> NDArray[np.bool_]:
        """Given what `read` gave at two moments."""
        targets = self._targets[goals]
        old, new = np.where(np.isnan(targets), before, targets)[:, np.newaxis], after[:, np.newaxis]
        passed: NDArray[np.bool_] = self._orders[goals].choose([test.achieved(old, new) for test in self._tests])
        return passed
