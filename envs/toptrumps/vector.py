"""Many games of "playbench/TopTrumps-v0" in one compiled batch."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from playbench.envs.toptrumps.batch import DEAL, RUNNING, WAIT, Numbers, Observations, stream_of
from playbench.envs.toptrumps.hosting import METADATA, Host
from playbench.envs.toptrumps.rules import Rules
from playbench.errors import InputError, unknown_name, whole_number
from playbench.files import PathLike
from playbench.levels.deck import Deck
from playbench.parallel import cores, spread

Mask = NDArray[np.bool_]

MAX_ENVS = 1 << 22
_GAMES_A_THREAD = 4096  # fewer take less time than waking a thread


class TopTrumpsVectorEnv(VectorEnv[Observations, Numbers, NDArray[Any]]):
    """It steps exactly as SyncVectorEnv over the single environment does, whose arguments it takes.

    Args:
        autoreset_mode: Any of Gymnasium's three. `reset(options={"reset_mask": mask})` resets some games only.
    """

    def __init__(
        self,
        num_envs: int = 1,
        deck: Deck | PathLike | None = None,
        rules: Rules | None = None,
        opponents: str | Sequence[str] = "p0",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        modes = [mode.value for mode in AutoresetMode]
        if not isinstance(autoreset_mode, AutoresetMode) and autoreset_mode not in modes:
            raise unknown_name("autoreset_mode", autoreset_mode, modes)
        if render_mode == "human":
            raise InputError('a batch has no window; use render_mode="rgb_array" and the HumanRendering wrapper')
        self.num_envs, self.render_mode = whole_number("num_envs", num_envs, 1, MAX_ENVS), render_mode
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self._host = Host(deck, rules, opponents or (), render_mode, self.num_envs)
        self.single_observation_space = self._host.observation_space()
        self.single_action_space = self._host.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._seats = np.zeros(self.num_envs, np.int64)
        self._ended: Mask | None = None

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise InputError(f"reset_mask must be {self.num_envs} booleans, not {mask.dtype} of shape {mask.shape}")
        if self._ended is None and not mask.all():
            raise gymnasium.error.ResetNeeded("the first reset must be of all games")
        self._seed(seed, mask)
        self._ended = ~mask if self._ended is None else self._ended & ~mask
        return self._play(np.where(mask, DEAL, WAIT)), {}

    def step(self, actions: Numbers) -> tuple[Observations, NDArray[np.float64], Mask, Mask, dict[str, Any]]:
        if self._ended is None or (self.autoreset_mode == AutoresetMode.DISABLED and self._ended.any()):
            raise gymnasium.error.ResetNeeded("a game is not running; call reset first")
        observations = self._play(np.where(self._ended, DEAL, self._checked(actions)))
        # A game can be over as soon as it is dealt, and is then reported a step later.
        terminated = (self._host.batch.tables.winners != RUNNING) & ~self._ended
        rewards, infos = self._host.rewards(0) * terminated + 0.0, {}
        if self.autoreset_mode != AutoresetMode.SAME_STEP:
            self._ended = terminated.copy()
        elif terminated.any():
            final = np.full(self.num_envs, None)
            for index in np.flatnonzero(terminated).tolist():
                final[index] = observations[index]
            infos = {
                "final_obs": final,
                "_final_obs": terminated.copy(),
                "final_info": {},
                "_final_info": terminated.copy(),
            }
            observations = self._play(np.where(terminated, DEAL, WAIT))
        return observations, rewards, terminated, np.zeros(self.num_envs, bool), infos

    def render(self) -> tuple[Any, ...] | None:
        return tuple(self._host.render(0, index) for index in range(self.num_envs)) if self.render_mode else None

    def _seed(self, seed: int | Sequence[int | None] | None, mask: Mask) -> None:
        streams = self._host.batch.tables.streams
        if self._ended is None:
            streams[:] = np.random.default_rng().integers(2**64, size=self.num_envs, dtype=np.uint64)
        if seed is None:
            return
        seeds = seed if isinstance(seed, Sequence) else range(whole_number("seed", seed, 0), seed + self.num_envs)
        if len(seeds) != self.num_envs:
            raise InputError(f"expected one seed, or {self.num_envs}, not {len(seeds)}")
        for index in np.flatnonzero(mask).tolist():
            if seeds[index] is not None:
                streams[index] = stream_of(whole_number("seed", seeds[index], 0))

    def _checked(self, actions: Numbers) -> Numbers:
        actions, count = np.asarray(actions), len(self._host.deck.categories)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise InputError(f"actions must be {self.num_envs} integers, not {actions.dtype} of shape {actions.shape}")
        actions = actions.astype(np.int64, copy=False)
        if (wrong := actions.view(np.uint64) >= count).any():
            raise InputError(
                f"an action must be from 0 to {count - 1}, but game {wrong.argmax()} got {actions[wrong][0]}"
            )
        return actions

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
