"""The three layers for a game of chance: each action's outcomes are sampled, and judged by a learnt value."""

import numpy as np

from playbench.agents.general.escapes import find_escape
from playbench.agents.general.goals import Goals
from playbench.agents.general.knowledge import Knowledge, Standing
from playbench.agents.general.mind import Imagination, Move
from playbench.agents.general.value import Valuer
from playbench.envs.general.simulator import Floats, Numbers, Simulator, States, Status, View

_MAX_SAMPLES = 64
_HORIZON = 2  # pushes that must be survivable after the next; beyond them chance makes a proof worthless


class Prospects:
    """The final score to be expected."""

    def __init__(self, knowledge: Knowledge, simulator: Simulator) -> None:
        assert knowledge.value
        self.standing, self.valuer = Standing(knowledge, simulator.data), Valuer(knowledge.value, simulator.data)
        self._hold, self._width = knowledge.hold, len(simulator.actions)
        # Where chance touches nothing that the player does, one sample tells all.
        self.is_noisy = knowledge.has_gambles or any(role.luck and role.control for role in knowledge.roles)

    def __call__(self, view: View) -> Floats:
        return self.standing(view) + np.where(view.status, 0, self.valuer(view.data))

    def sample(
        self, imagination: Imagination, states: States, rows: Numbers, samples: int
    ) -> tuple[States, View, Floats]:
        """Each action's outcomes from these rows, by row, action and sample; and its mean prospect, by row and action.

        All actions meet the same chance. One that is not legal has a prospect of minus infinity.
        """
        shape = len(rows), self._width, samples
        seeds = imagination.rng.bit_generator.random_raw((len(rows), 1, samples)).repeat(self._width, axis=1)
        outcomes = imagination.simulator.copy(states, rows.repeat(self._width * samples), seeds.ravel())
        actions = np.arange(len(outcomes)) // samples % self._width
        played = imagination.step(outcomes, actions, self._hold)
        view = imagination.view(outcomes)
        return outcomes, view, np.where(played, self(view), -np.inf).reshape(shape).sum(axis=2) / samples


class SamplingMind:
    def __init__(
        self, knowledge: Knowledge, goals: Goals, prospects: Prospects, imagination: Imagination, emergency: bool
    ) -> None:
        self._goals, self._prospects, self._imagination, self._hold = goals, prospects, imagination, knowledge.hold
        self._is_guarded = emergency and knowledge.has_death
        affordable = imagination.budget // (1 + self._is_guarded) // (self._hold * len(imagination.simulator.actions))
        self._samples = max(1, min(affordable, _MAX_SAMPLES if prospects.is_noisy else 1))
        self._move, self._steps = Move(0), 0

    def move(self, state: States) -> Move:
        now = self._imagination.view(state)
        if not self._steps or not now.legal[0, self._move.action]:
            self._move, self._steps = self._decide(state, now), self._hold
        self._steps -= 1
        return self._move

    def _decide(self, state: States, now: View) -> Move:
        """The best sub-objective is the one whose best action has the best prospect, so two layers are one choice."""
        samples = self._samples
        outcomes, view, prospects = self._prospects.sample(self._imagination, state, np.zeros(1, np.int64), samples)
        ranking = [action for action in np.argsort(-prospects[0], kind="stable").tolist() if now.legal[0, action]]
        chosen = ranking[0]
        if self._is_guarded:
            safe = (
                action
                for action in ranking
                if self._is_safe(outcomes, view, range(action * samples, (action + 1) * samples))
            )
            chosen = next(safe, chosen)
        if chosen != ranking[0]:
            return Move(chosen, emergency=True)
        expected = np.add.reduce(view.data[chosen * samples : (chosen + 1) * samples]) / samples
        return Move(chosen, self._goals.served(now.data[0], expected))

    def _is_safe(self, outcomes: States, view: View, rows: range) -> bool:
        """The third layer. A gamble is the value's to judge: only an action that dies in most samples is overruled."""
        status = view.status[rows.start : rows.stop]
        spared = rows.start + np.flatnonzero(status != Status.DEAD)
        if 2 * len(spared) < len(rows):
            return False
        row = int(spared[0])
        return (
            bool(view.status[row]) or find_escape(self._imagination, outcomes[row : row + 1], self._hold, _HORIZON)[1]
        )
