"""Any staged game as a Gymnasium environment, single and in a batch."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from playbench.chance import stream_of
from playbench.devices import CPU, Array
from playbench.envs.actions import Actions
from playbench.envs.batched import BatchedEnv, Mask, Seeds, final_steps
from playbench.envs.general.simulator import Numbers, States
from playbench.envs.general.staging import LOOK, RESTART, SKIP, Observations, Staging
from playbench.envs.rendering import RENDER_MODES, Renderer
from playbench.errors import whole_number
from playbench.parallel import cores, spread

MAX_FRAME_SKIP = 100

_GAMES_A_THREAD = 4096  # fewer take less time than waking a thread


class _Staged:
    """A game's environments name its staging, which takes all arguments that they do not know."""

    stage: type[Staging]
    metadata: dict[str, Any]

    def __init_subclass__(cls, stage: type[Staging] | None = None) -> None:
        super().__init_subclass__()
        if stage:
            cls.stage, cls.metadata = stage, {"render_modes": RENDER_MODES, "render_fps": stage.pace}

    def _set_up(self, frame_skip: int, render_mode: str | None, content: dict[str, Any]) -> None:
        self.frame_skip = whole_number("frame_skip", frame_skip, 1, MAX_FRAME_SKIP)
        self.staging = self.stage(**content)
        self.game = self.staging.game
        self.metadata = self.metadata | {"render_fps": self.staging.pace / self.frame_skip}
        self._renderer = Renderer(render_mode, self.staging.title, self.metadata["render_fps"])

    def get_action_meanings(self) -> list[str]:
        """Each action in words, as Atari's environments give them."""
        return list(self.game.actions)

    def _action_space(self) -> Actions:
        return Actions(len(self.game.actions), {"frame_skip": self.frame_skip})

    def _render(self, state: States) -> Any:
        return self._renderer.render(lambda: self.staging.describe(state), lambda: self.staging.scene().draw(state))


class SingleEnv(_Staged, gymnasium.Env[Observations, int]):
    """Actions: An index into `game.actions`, which is played `frame_skip` times.
    Observation: A vector within -1 and 1; see the game's staging.
    Reward: The change in the score.
    Episode end: It terminates with the game, whose time left is part of the observation.
    """

    def __init__(self, *, frame_skip: int = 1, render_mode: str | None = None, **content: Any) -> None:
        self._set_up(frame_skip, render_mode, content)
        self.render_mode = render_mode
        self.observation_space: spaces.Space[Any] = self.staging.observation_space
        self.action_space: spaces.Space[Any] = self._action_space()
        self._chance, self._command = np.zeros(1, np.uint64), np.zeros(1, np.int64)
        self.state, self._content = self.game.start(self._chance), self.staging.content(CPU, 1)
        self._blank = np.zeros((1, *self.staging.observation_space.shape), np.float32)
        self._score, self._over, self._started = np.zeros(1), np.ones(1, bool), False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=None if seed is None else whole_number("seed", seed, 0))
        if seed is not None or not self._started:
            self._chance[0] = stream_of(int(self.np_random.integers(2**63)) if seed is None else seed)
        self._started = True
        return self._obey(RESTART), {}

    def step(self, action: int) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        if self._over.item():
            raise gymnasium.error.ResetNeeded("no game is running; call reset first")
        before = self._score.item()
        observation = self._obey(whole_number("an action", action, 0, len(self.game.actions) - 1))
        return observation, self._score.item() - before, self._over.item(), False, {}

    def render(self) -> Any:
        if not self._started:
            raise gymnasium.error.ResetNeeded("there is no game to draw; call reset first")
        return self._render(self.state)

    def close(self) -> None:
        self._renderer.close()

    def _obey(self, command: int) -> Observations:
        self._command[0], seen = command, self._blank.copy()
        rows = self.state, self._chance, self._command, seen, self._score, self._over
        self.stage.turn(0, 1, rows, self.frame_skip, *self._content)
        if self.render_mode == "human":
            self.render()
        return seen[0]  # type: ignore[no-any-return]


class BatchEnv(_Staged, BatchedEnv):
    """It takes the single environment's arguments.

    Args:
        autoreset_mode: Any of Gymnasium's three. `reset(options={"reset_mask": mask})` resets some games only.
        device: With "cuda" the games lie on a GPU, and all arrays are torch tensors there; see docs/gpu.md.
    """

    def __init__(
        self,
        num_envs: int = 1,
        *,
        frame_skip: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        device: str = "cpu",
        **content: Any,
    ) -> None:
        super().__init__(num_envs, render_mode, autoreset_mode, device)
        self._set_up(frame_skip, render_mode, content)
        self._set_spaces(self.staging.observation_space, self._action_space())
        where, count = self._device, self.num_envs
        self._chance, self._scores = where.zeros(count, np.uint64), where.zeros(count)
        self.states = where.put(self.game.start(np.zeros(count, np.uint64)))
        size = count if where.is_gpu else -(-count // min(max(count // _GAMES_A_THREAD, 1), cores()))
        self._workers = where.workers(size, self.staging.scratch_bytes)
        self._parts = [
            (first, min(first + size, count), self.staging.content(where, self._workers))
            for first in range(0, count, size)
        ]

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        mask = self._reset_mask(options)
        self._chance = self._streams(self._chance, seed, mask)
        observations, self._ended = self._obey(self._device.put(np.where(mask, RESTART, LOOK)))
        return observations, {}

    def step(self, actions: Numbers) -> tuple[Observations, NDArray[np.float64], Mask, Mask, dict[str, Any]]:
        (actions, waiting), device, infos = self._checked(actions), self._device, {}
        before, self._scores = self._scores, device.empty(self.num_envs)
        observations, over = self._obey(device.xp.where(waiting, RESTART, actions))
        rewards, terminated = device.xp.where(waiting, 0.0, self._scores - before), over & ~waiting
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            self._ended = over
        elif device.is_gpu or terminated.any():  # to ask a GPU would be to wait for it
            infos = final_steps(observations.clone() if device.is_gpu else observations, {}, terminated, device)
            self._obey(device.xp.where(terminated, RESTART, SKIP), observations)
        return observations, rewards, terminated, device.zeros(self.num_envs, bool), infos

    def render(self) -> tuple[Any, ...] | None:
        if not self.render_mode:
            return None
        return tuple(map(self._render, np.split(self._device.get(self.states), self.num_envs)))

    def _obey(self, commands: Array, seen: Array | None = None) -> tuple[Array, Array]:
        """The observations, and which games are over. The scores change in place."""
        device, over = self._device, self._device.empty(self.num_envs, bool)
        if seen is None:
            seen = device.empty((self.num_envs, *self.staging.observation_space.shape), np.float32)
        rows = self.states, self._chance, commands, seen, self._scores, over

        def play(part: tuple[int, int, tuple[Any, ...]]) -> None:
            first, end, content = part
            device.run(self.stage.turn, self._workers, first, end, rows, self.frame_skip, *content)

        spread(play, self._parts, len(self._parts))
        return seen, over
