"""Many games of "playbench/Mario-v0" in one compiled batch."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode

from playbench.devices import Array
from playbench.envs.batched import BatchedEnv, Numbers, Seeds, final_steps, masked_info
from playbench.envs.mario import hosting
from playbench.envs.mario.arena import AnyLevels, Arena, Observations, Outcome, source_of
from playbench.envs.mario.codes import SCREEN
from playbench.envs.mario.episodes import RESTART, WAIT
from playbench.envs.mario.game import Game
from playbench.envs.mario.interface import Interface
from playbench.envs.rendering import Renderer
from playbench.errors import whole_number


class MarioVectorEnv(BatchedEnv):
    """It takes the single environment's arguments. Each game draws its own levels.

    Args:
        autoreset_mode: Any of Gymnasium's three. `reset(options={"reset_mask": mask})` resets some games only, and
            with "level" among the options, changes the levels of those only.
        max_episode_steps: The steps after which an episode is truncated.
        device: With "cuda" the games lie on a GPU, and all arrays are torch tensors there; see docs/gpu.md.
    """

    metadata = hosting.metadata()

    def __init__(
        self,
        num_envs: int = 1,
        level: AnyLevels = None,
        *,
        observation: str = "merged",
        detail: int = 1,
        view: str = "player",
        actions: str | Sequence[int] = "all",
        frame_skip: int = 1,
        mode: int = 0,
        timer: float | None = None,
        camera_width: int = SCREEN,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        device: str = "cpu",
    ) -> None:
        self.interface = Interface(observation, detail, view, actions, frame_skip)
        self.metadata = hosting.metadata(frame_skip)
        super().__init__(num_envs, render_mode, autoreset_mode, device)
        self._set_spaces(self.interface.observation_space(), self.interface.action_space())
        self._renderer = Renderer(render_mode, "Mario", self.metadata["render_fps"])
        self._arena = Arena(self.num_envs, self.interface, mode, timer, camera_width, max_episode_steps, self._device)
        self._arena.assign(self._arena.everyone, source_of(level))

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        arena, source, mask = self._arena, hosting.new_source(options), self._reset_mask(options)
        streams, games = self._streams(arena.episodes["stream"], seed, mask), np.flatnonzero(mask)
        if source:
            arena.assign(games, source)
        arena.episodes["stream"] = streams
        if arena.generating:
            arena.generate(games)
        outcome = arena.play(arena.everyone, np.where(mask, RESTART, WAIT))
        self._ended = outcome.terminated | outcome.truncated
        return outcome.observations, masked_info(outcome.info, self._device.put(mask), self._device)

    def step(self, actions: Array) -> tuple[Observations, Array, Array, Array, dict[str, Any]]:
        arena, device, (actions, waiting) = self._arena, self._device, self._checked(actions)
        if arena.generating:
            arena.generate(np.flatnonzero(device.get(waiting)))
        outcome = arena.play(arena.everyone, actions)
        ended, finals = outcome.terminated | outcome.truncated, {}
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            self._ended = ended
        elif outcome.any_over:
            finals = final_steps(outcome.observations, masked_info(outcome.info, ended, device), ended, device)
            outcome = self._restarted(ended, outcome)
        return (*outcome[:4], masked_info(outcome.info, None, device) | finals)

    def game(self, index: int) -> Game:
        """A copy of one game as it is now, to look at or to plan on."""
        self._check_started()
        return self._arena.game(whole_number("index", index, 0, self.num_envs - 1))

    def render(self) -> tuple[Any, ...] | None:
        self._check_started()
        if self.render_mode is None:
            return None
        return tuple(hosting.render(self._renderer, self._arena, index) for index in range(self.num_envs))

    def _check_started(self) -> None:
        if self._ended is None:
            raise gymnasium.error.ResetNeeded("there are no games yet; call reset first")

    def _restarted(self, ended: Array, outcome: Outcome) -> Outcome:
        """`outcome` with the first observation and info of these games' next episodes."""
        arena, device = self._arena, self._device
        if arena.generating:
            arena.generate(np.flatnonzero(device.get(ended)))
        if device.is_gpu:  # to list the games would be to wait for it
            fresh = arena.play(arena.everyone, device.xp.where(ended, RESTART, WAIT))
            return outcome._replace(observations=fresh.observations, info=fresh.info)
        games = np.flatnonzero(ended)
        fresh = arena.play(games, np.full(len(games), RESTART))
        _overwrite(outcome.observations, games, fresh.observations)
        _overwrite(outcome.info, games, fresh.info)
        return outcome


def _overwrite(old: Any, games: Numbers, new: Any) -> None:
    if isinstance(old, dict):
        for key, values in new.items():
            old[key][games] = values
    else:
        old[games] = new
