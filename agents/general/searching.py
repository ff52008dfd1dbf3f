"""The three layers for a game that goes as foreseen.

While one sub-objective's actions are played, the search looks for the strategy that follows it. So a move's small
budget adds up over the moves.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from playbench.agents.general.escapes import find_escape
from playbench.agents.general.goals import Goals
from playbench.agents.general.knowledge import Knowledge
from playbench.agents.general.mind import Imagination, Move, any_legal
from playbench.agents.general.search import Line, Search
from playbench.envs.general.simulator import Floats, States, Status, View

# So many pushes must be survivable; and in a game whose actions are held, so many steps.
_HORIZON, _HORIZON_STEPS = 8, 32
_MAX_WAIT = 32  # pushes
EXPLORE, IMPROVE = "explore", "raise the score"


class _Push(NamedTuple):
    move: Move
    steps: int
    after: States
    data: Floats  # as foreseen


class SearchingMind:
    def __init__(self, knowledge: Knowledge, goals: Goals, imagination: Imagination, emergency: bool) -> None:
        self._knowledge, self._goals, self._imagination = knowledge, goals, imagination
        self._is_guarded = emergency and knowledge.has_death
        self._horizon = max(_HORIZON, _HORIZON_STEPS // knowledge.hold if knowledge.hold > 1 else 0)
        self._search = Search(knowledge, imagination)
        self._plan: deque[_Push] = deque()
        self._push: _Push | None = None
        self._steps = 0  # left of the push
        self._beyond = 0  # pushes that the strategy survives after the plan
        self._is_planted = self._is_final = False
        self._wait = 1  # pushes to explore, if the search finds nothing; it doubles, to give the search time
        self._escape: Line | None = None  # from the state after the push, where the plan shows none

    def move(self, state: States) -> Move:
        imagination = self._imagination
        if self._push and self._knowledge.has_chance and not self._goes_as_foreseen(state, self._push):
            self._drop_plan()
        if not self._steps:
            if not self._plan:
                self._decide(state)
            if self._is_guarded and not self._is_safe():
                self._flee(state)
            self._push = self._plan.popleft() if self._plan else None
            self._steps = self._push.steps if self._push else 1
        self._steps -= 1
        if not self._push:  # the budget allows no look ahead
            self._is_planted = False
            return Move(int(any_legal(imagination.view(state).legal, imagination.rng)[0]))
        if not self._is_final:
            self._search.grow()
        return self._push.move

    def _goes_as_foreseen(self, state: States, push: _Push) -> bool:
        view = self._imagination.view(state)
        if self._steps:
            return bool(view.legal[0, push.move.action])
        return np.array_equal(view.data[0], push.data, equal_nan=True)

    def _drop_plan(self) -> None:
        self._plan.clear()
        self._steps, self._escape, self._is_planted, self._is_final = 0, None, False, False

    def _decide(self, state: States) -> None:
        """The first layer: take up the best strategy's first sub-objective, with the actions that achieve it."""
        if not self._is_planted:
            self._search.plant(Line.at(state))
            self._search.grow(reserve=self._imagination.budget // 3 * self._is_guarded)
        line, legs, self._is_final = self._search.found()
        if legs is None:
            taken, self._wait = min(self._wait, len(line.states) - 1), min(2 * self._wait, _MAX_WAIT)
        else:
            taken, self._wait = legs[-1 if self._is_final else 0], 1
        view = self._imagination.view(line.states)
        self._follow(line, view.data, self._named(view, legs, taken) if legs else [EXPLORE] * taken)
        ending = int(view.status[-1])
        survived = len(line.states) - 1 - taken - bool(ending)
        self._beyond = self._horizon + 1 if ending in (Status.WON, Status.OVER) else survived

    def _named(self, view: View, legs: list[int], taken: int) -> list[str]:
        """The goal of each push that is taken."""
        # A way to a hidden score that passes no milestone is told push by push.
        is_told_whole = len(legs) > 1 or not view.status[-1] or self._knowledge.base is None
        goals: list[str] = []
        for end in legs if is_told_whole else range(1, taken + 1):
            if len(goals) < taken:
                served = self._goals.served(view.data[len(goals)], view.data[end])
                goals += [served or IMPROVE] * (end - len(goals))
        return goals

    def _follow(self, line: Line, data: Floats, goals: list[str] | list[None]) -> None:
        """Plan a push of the line for each goal, and search on from there."""
        actions, played = line.actions.tolist(), line.played.tolist()
        for place, goal in enumerate(goals, 1):
            move = Move(actions[place], goal, emergency=goal is None)
            self._plan.append(_Push(move, played[place], line.states[place : place + 1], data[place]))
        if not self._is_final:
            self._search.plant(line.part(len(goals)))
        self._is_planted = not self._is_final

    def _is_safe(self) -> bool:
        """The third layer: whether a way to survive is known, or can be found, after the next push."""
        if not self._plan:
            return False
        if len(self._plan) + self._beyond > self._horizon:
            self._escape = None
            return True
        after = self._plan[0].after
        if status := self._imagination.view(after).status[0]:
            return bool(status != Status.DEAD)
        escape, survives = find_escape(self._imagination, after, self._knowledge.hold, self._horizon)
        if survives:
            self._escape = escape
        return survives

    def _flee(self, state: States) -> None:
        """Only the first half of an escape is played, as its end may be doomed too."""
        escape, survives = find_escape(self._imagination, state, self._knowledge.hold, self._horizon)
        if not survives and self._escape and len(self._escape.states) >= len(escape.states):
            escape = self._escape
        pushes = len(escape.states) - 1
        if pushes:
            self._drop_plan()
            self._follow(escape, self._imagination.view(escape.states).data, [None] * max(pushes // 2, 1))
            self._beyond, self._escape = pushes - len(self._plan), escape.part(1)
