"""Many games of "playbench/TopTrumps-v0" in one compiled batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from playbench.devices import Array
from playbench.envs.batched import BatchedEnv, Seeds, final_steps
from playbench.envs.toptrumps.hosting import METADATA, Host
from playbench.envs.toptrumps.rules import Rules
from playbench.envs.toptrumps.stepping import WAIT, Observations
from playbench.files import PathLike
from playbench.levels.deck import Deck
from playbench.parallel import cores, spread

_GAMES_A_THREAD = 4096  # fewer take less time than waking a thread


class TopTrumpsVectorEnv(BatchedEnv):
    """It takes the single environment's arguments.

    Args:
        autoreset_mode: Any of Gymnasium's three. `reset(options={"reset_mask": mask})` resets some games only.
        device: With "cuda" the games lie on a GPU, and all arrays are torch tensors there; see docs/gpu.md.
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
        device: str = "cpu",
    ) -> None:
        super().__init__(num_envs, render_mode, autoreset_mode, device)
        self._host = Host(deck, rules, opponents or (), render_mode, self.num_envs, self._device)
        self._set_spaces(self._host.observation_space(), self._host.action_space())
        self._waits = self._device.zeros(self.num_envs, np.int64) + WAIT
        self._threads = 1 if self._device.is_gpu else min(max(self.num_envs // _GAMES_A_THREAD, 1), cores())

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        mask, streams = self._reset_mask(options), self._host.batch.tables.streams
        streams[:] = self._streams(streams, seed, mask)
        mask = self._device.put(mask)
        self._ended = ~mask if self._ended is None else self._ended & ~mask
        return self._play(self._waits, self._device.contiguous(mask, bool))[0], {}

    def step(self, actions: Array) -> tuple[Observations, Array, Array, Array, dict[str, Any]]:
        device, infos = self._device, {}
        observations, rewards, terminated = self._play(*self._checked(actions))
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            self._ended = device.xp.asarray(terminated, copy=True)
        elif device.is_gpu or terminated.any():
            infos = final_steps(observations, {}, terminated, device)
            observations = self._play(self._waits, terminated)[0]
        return observations, rewards, terminated, device.zeros(self.num_envs, bool), infos

    def render(self) -> tuple[Any, ...] | None:
        return tuple(self._host.render(0, index) for index in range(self.num_envs)) if self.render_mode else None

    def _play(self, actions: Array, dealt: Array) -> tuple[Array, Array, Array]:
        batch, empty, count = self._host.batch, self._device.empty, self.num_envs
        results = empty((count, batch.observation_size), np.float32), empty(count), empty(count, bool)
        if self._threads == 1:
            batch.step(actions, dealt, *results)
        else:
            size = -(-count // self._threads)
            parts = [slice(first, first + size) for first in range(0, count, size)]
            spread(lambda rows: batch.part(rows).step(*(it[rows] for it in (actions, dealt, *results))), parts)
        return results
