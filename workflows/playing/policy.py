"""A user's policy as a general agent, which sees what the game's environment shows."""

import numpy as np

from playbench.agents.general.mind import Imagination, Move
from playbench.agents.policies.actor import Actor
from playbench.agents.policies.policy import Policy
from playbench.envs.general.simulator import States
from playbench.envs.general.staging import Staging
from playbench.errors import InputError

_SLOT = np.zeros(1, np.int64)


class PolicyMind:
    def __init__(self, policy: Policy, staging: Staging, imagination: Imagination) -> None:
        if policy.sees_game:
            raise InputError('observation="game" is for Mario; here a policy gets the observation of the environment')
        self._policy, self._staging = policy, staging
        self._actor = Actor(policy, 1, staging.observation_space, len(staging.game.actions), lambda: None)
        self._actor.begin(_SLOT, imagination.rng.bit_generator.random_raw(1))
        self._frame_skip, self._steps, self._move = policy.frame_skip, 0, Move(0)

    def move(self, state: States) -> Move:
        if self._steps % self._frame_skip == 0:
            seen = self._staging.observe(state)
            with self._policy.brain.playing():
                self._move = Move(int(self._actor.act(_SLOT, seen)[0]))
        self._steps += 1
        return self._move
