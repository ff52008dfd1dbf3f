"""Any staged game as a Gymnasium environment, single and in a batch."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from playbench.chance import STRIDE, stream_of
from playbench.devices import Array
from playbench.envs.batched import BatchedEnv, Mask, Seeds, final_steps
from playbench.envs.general.compiled import RUNNING, Portable
from playbench.envs.general.simulator import Floats, Numbers, States
from playbench.envs.general.staging import Observations, Staging
from playbench.envs.rendering import RENDER_MODES, Renderer
from playbench.errors import InputError, whole_number
from playbench.kernels import kernel
from playbench.parallel import cores, spread
from playbench.sharing import share

MAX_FRAME_SKIP = 100

_GAMES_A_THREAD = 4096  # fewer take less time than waking a thread


class _Staged:
    """A game's environments name its staging, which takes all arguments that they do not know."""

    stage: Callable[..., Staging]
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
        self.observation_space = self.staging.observation_space
        self.action_space: spaces.Space[Any] = spaces.Discrete(len(self.game.actions))
        self._action = np.zeros(1, np.int64)
        self._stream: int | None = None
        self._score, self._running = 0.0, False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or self._stream is None:
            self._stream = stream_of(int(self.np_random.integers(2**63)) if seed is None else seed)
        self._stream = (self._stream + int(STRIDE)) % 2**64
        self.state = self.game.start(np.array([self._stream], np.uint64))
        observation, self._running = self._look(), True
        return observation, {}

    def step(self, action: int) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise gymnasium.error.ResetNeeded("no game is running; call reset first")
        self._action[0], before = whole_number("an action", action, 0, len(self.game.actions) - 1), self._score
        self.game.step(self.state, self._action, self.frame_skip)
        return self._look(), self._score - before, not self._running, False, {}

    def render(self) -> Any:
        if self._stream is None:
            raise gymnasium.error.ResetNeeded("there is no game to draw; call reset first")
        return self._render(self.state)

    def close(self) -> None:
        self._renderer.close()

    def _look(self) -> Observations:
        view = self.game.view(self.state)
        self._score, self._running = view.scores.item(), not view.status.item()
        if self.render_mode == "human":
            self.render()
        return self.staging.observe(self.state, view)[0]  # type: ignore[no-any-return]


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
        self._observer = self.staging  # which stays on the CPU, to draw
        if self._device.is_gpu:
            if not (isinstance(self.staging, Portable) and isinstance(self.game, Portable)):
                raise InputError(f'the game {self.game.name!r} has no kernels for a GPU; use device="cpu"')
            self._observer = self.staging.on(self._device)
            self.game = self._observer.game
        self._set_spaces(self.staging.observation_space, spaces.Discrete(len(self.game.actions)))
        self._chance = self._device.zeros(self.num_envs, np.uint64)
        self.states, self._scores = self.game.start(self._chance), self._device.zeros(self.num_envs)
        size = -(-self.num_envs // min(max(self.num_envs // _GAMES_A_THREAD, 1), cores()))
        self._parts = [slice(first, first + size) for first in range(0, self.num_envs, size)]

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        mask = self._reset_mask(options)
        self._chance = self._streams(self._chance, seed, mask)
        mask = self._device.put(mask)
        self._ended = ~mask if self._ended is None else self._ended & ~mask
        if self._device.is_gpu:
            self._restart_on_card(mask)
        else:
            self._restart(mask.nonzero()[0])
        observations, self._scores, _ = self._look(self.states)
        return observations, {}

    def step(self, actions: Numbers) -> tuple[Observations, NDArray[np.float64], Mask, Mask, dict[str, Any]]:
        actions, waiting = self._checked(actions)
        if self._device.is_gpu:
            return self._step_on_card(actions, waiting)
        rows = waiting.nonzero()[0]
        self._restart(rows)
        actions[rows] = -1  # which no game plays

        def play(part: slice) -> tuple[Observations, Floats, Mask]:
            states = self.states[part]
            self.game.step(states, actions[part], self.frame_skip)
            return self._look(states)

        played = spread(play, self._parts, len(self._parts))
        observations, scores, terminated = map(np.concatenate, zip(*played, strict=True)) if played[1:] else played[0]
        rewards, self._scores, infos = scores - self._scores, scores, {}
        rewards[rows], terminated[rows] = 0, False
        if self.autoreset_mode != AutoresetMode.SAME_STEP:
            self._ended = terminated.copy()
        elif len(rows := terminated.nonzero()[0]):
            infos = final_steps(observations, {}, terminated)
            self._restart(rows)
            observations[rows], self._scores[rows], _ = self._look(self.states[rows])
        return observations, rewards, terminated, np.zeros(self.num_envs, bool), infos

    def render(self) -> tuple[Any, ...] | None:
        if not self.render_mode:
            return None
        return tuple(map(self._render, np.split(self._device.get(self.states), self.num_envs)))

    def _step_on_card(self, actions: Array, waiting: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        """It never asks which games have ended, since the CPU would have to wait for the answer."""
        self.game.step(self.states, actions, self.frame_skip)
        if self.autoreset_mode == AutoresetMode.NEXT_STEP:
            self._restart_on_card(waiting)
        observations, scores, over = self._look(self.states)
        rewards, terminated = self._device.xp.where(waiting, 0.0, scores - self._scores), over & ~waiting
        self._scores, infos = scores, {}
        if self.autoreset_mode != AutoresetMode.SAME_STEP:
            self._ended = terminated.clone()
        else:
            infos = final_steps(observations, {}, terminated, self._device)
            self._restart_on_card(terminated)
            observations, self._scores, _ = self._look(self.states)
        return observations, rewards, terminated, self._device.zeros(self.num_envs, bool), infos

    def _restart_on_card(self, mask: Array) -> None:
        card: Any = self._device
        card.run(_advance, self.num_envs, self._chance, mask)
        card.replace(self.states, self.game.start(self._chance), mask)

    def _restart(self, rows: NDArray[np.intp]) -> None:
        if len(rows):
            self._chance[rows] = seeds = self._chance[rows] + STRIDE
            self.states[rows] = self.game.start(seeds)

    def _look(self, states: States) -> tuple[Observations, Floats, Mask]:
        view = self.game.view(states)
        return self._observer.observe(states, view), view.scores, view.status != RUNNING


@kernel
def _advance(chance: NDArray[np.uint64], mask: Mask) -> None:
    for row in share(0, len(mask)):
        if mask[row]:
            chance[row] += STRIDE
