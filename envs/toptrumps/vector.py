"""Many games of "playbench/TopTrumps-v0" in one compiled batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from playbench.envs.batched import BatchedEnv, Mask, Seeds, final_steps
from playbench.envs.toptrumps.batch import DEAL, RUNNING, WAIT, Numbers, Observations
from playbench.envs.toptrumps.hosting import METADATA, Host
from playbench.envs.toptrumps.rules import Rules
from playbench.files import PathLike
from playbench.levels.deck import Deck
from playbench.parallel import cores, spread

_GAMES_A_THREAD = 4096  # fewer take less time than waking a thread


class TopTrumpsVectorEnv(BatchedEnv):
    """It takes the single environment's arguments.

    Args:
        autoreset_mode: Any of Gymnasium's three. `reset(options={"reset_mask": mask})` resets some games only.
    """

    metadata = METADATA

    def __init__(
        self,
        num_envs: int = 1,
        deck: Deck | PathLike | None = None,
        rules: Rules | None = None,
        opponents: str | Sequence[str] = "p0",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        super().__init__(num_envs, render_mode, autoreset_mode)
        self._host = Host(deck, rules, opponents or (), render_mode, self.num_envs)
        self._set_spaces(self._host.observation_space(), self._host.action_space())
        self._seats = np.zeros(self.num_envs, np.int64)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        mask, streams = self._reset_mask(options), self._host.batch.tables.streams
        streams[:] = self._streams(streams, seed, mask)
        self._ended = ~mask if self._ended is None else self._ended & ~mask
        return self._play(np.where(mask, DEAL, WAIT)), {}

    def step(self, actions: Numbers) -> tuple[Observations, NDArray[np.float64], Mask, Mask, dict[str, Any]]:
        actions, waiting = self._checked(actions)
        observations = self._play(np.where(waiting, DEAL, actions))
        # A game can be over as soon as it is dealt, and is then reported a step later.
        terminated = (self._host.batch.tables.winners != RUNNING) & ~waiting
        rewards, infos = self._host.rewards(0) * terminated + 0.0, {}
        if self.autoreset_mode != AutoresetMode.SAME_STEP:
            self._ended = terminated.copy()
        elif terminated.any():
            infos = final_steps(observations, {}, terminated)
            observations = self._play(np.where(terminated, DEAL, WAIT))
        return observations, rewards, terminated, np.zeros(self.num_envs, bool), infos

    def render(self) -> tuple[Any, ...] | None:
        return tuple(self._host.render(0, index) for index in range(self.num_envs)) if self.render_mode else None

    def _play(self, actions: Numbers) -> Observations:
        whole = self._host.batch
        observations = np.empty((self.num_envs, whole.observation_size), np.float32)

        def play_part(rows: slice) -> None:
            batch = whole if size == self.num_envs else whole.part(rows)
            batch.play(actions[rows])
            batch.observe(self._seats[rows], observations[rows])

        size = -(-self.num_envs // min(max(self.num_envs // _GAMES_A_THREAD, 1), cores()))
        spread(play_part, [slice(first, first + size) for first in range(0, self.num_envs, size)])
        return observations
