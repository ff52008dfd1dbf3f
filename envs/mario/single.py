"""Mario as a Gymnasium environment."""

import operator
import struct
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np

from playbench.chance import stream_of
from playbench.envs.mario import hosting
from playbench.envs.mario.arena import AnyLevels, Arena, Observations, source_of
from playbench.envs.mario.batch import too_many_sprites
from playbench.envs.mario.codes import SCREEN
from playbench.envs.mario.episodes import OUTCOME_FORMAT, RESTART, paint_many, play_one
from playbench.envs.mario.game import Game
from playbench.envs.mario.interface import Interface
from playbench.envs.mario.observation import SIZE
from playbench.envs.mario.pixels import PIXELS
from playbench.envs.mario.senses import PLAYER_STATE
from playbench.envs.rendering import Renderer
from playbench.errors import whole_number

Step = tuple[Observations, float, bool, bool, dict[str, Any]]

_unpack_outcome: Callable[[Any], tuple[Any, ...]] = struct.Struct(OUTCOME_FORMAT).unpack_from
# Copying an array is quicker than making one of a given shape and type.
_new_grid = np.empty((SIZE, SIZE), np.uint8).copy
_new_player = np.empty(len(PLAYER_STATE), np.float32).copy


class MarioEnv(gymnasium.Env[Observations, int]):
    """The environment "playbench/Mario-v0". docs/learning.md has the details.

    Actions: By default a sum of buttons, as for `Game.step`.
    Observation: By default "grid", the 16 x 16 cells around the player by [column, row], and "player", its own state.
    Reward: 0.1 for each column gained, -0.001 for each tick, and at the end 1 for a win and else -1.
    Episode end: It terminates when the player wins, dies or runs out of time. Only `max_episode_steps` truncates it.

    Args:
        level: A Level, a file, a folder or a list, of which each episode draws one; or a Generator or GeneratedLevels,
            for a new level each episode. The default is the shipped corpus. `reset(options={"level": ...})` changes it.
        observation, detail, view, actions, frame_skip: See Interface.
        mode, timer, camera_width: See Game.
    """

    metadata = hosting.metadata()

    def __init__(
        self,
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
    ) -> None:
        self.interface = Interface(observation, detail, view, actions, frame_skip)
        self.observation_space, self.action_space = self.interface.observation_space(), self.interface.action_space()
        self.metadata, self.render_mode = hosting.metadata(frame_skip), render_mode
        self._renderer = Renderer(render_mode, "Mario", self.metadata["render_fps"], pixel_art=True)
        self._arena = Arena(1, self.interface, mode, timer, camera_width)
        self._arena.assign(self._arena.everyone, source_of(level))
        self._buttons = dict(enumerate(self.interface.buttons))
        self._plain = not self.interface.pixels and render_mode != "human"
        self._started = self._running = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        arena, source = self._arena, hosting.new_source(options)
        super().reset(seed=None if seed is None else whole_number("seed", seed, 0))
        if source:
            arena.assign(arena.everyone, source)
        if seed is not None or not self._started:
            arena.episodes["stream"] = stream_of(int(self.np_random.integers(2**63)) if seed is None else seed)
        if arena.generating:
            arena.generate(arena.everyone)
        self._started = True
        observation, *_, info = self._play(RESTART)
        return observation, info

    def step(self, action: int) -> Step:
        if not self._running:
            raise gymnasium.error.ResetNeeded("no game is running; call reset first")
        try:
            buttons = self._buttons[operator.index(action)]
        except (TypeError, KeyError):
            buttons = None
        if buttons is None:
            buttons = self._buttons[whole_number("an action", action, 0, len(self._buttons) - 1)]
        return self._play(buttons)

    @property
    def game(self) -> Game:
        """A copy of the game as it is now, to look at or to plan on."""
        self._check_started()
        return self._arena.game(0)

    def get_action_meanings(self) -> list[str]:
        """Each action in words, as Atari's environments give them."""
        return self.interface.meanings

    def render(self) -> Any:
        self._check_started()
        return hosting.render(self._renderer, self._arena, 0)

    def close(self) -> None:
        self._renderer.close()

    def _check_started(self) -> None:
        if not self._started:
            raise gymnasium.error.ResetNeeded("there is no game yet; call reset first")

    def _play(self, buttons: int) -> Step:
        arena, grid, player = self._arena, _new_grid(), _new_player()
        if play_one(arena.rows, arena.stock.words, buttons, grid, player):
            raise too_many_sprites()
        reward, progress, time, ending, completion, status, level, won, terminated, _ = _unpack_outcome(arena.rows)
        self._running = not terminated
        info = {
            "progress_reward": progress,
            "time_reward": time,
            "ending_reward": ending,
            "completion": completion,
            "status": status,
            "level": level,
            "won": won,
        }
        observation: Observations = {"grid": grid, "player": player}
        if not self._plain:
            if self.interface.pixels:
                frames = np.empty((1, PIXELS, PIXELS), np.uint8)
                paint_many(arena.rows, arena.stock.words, arena.everyone, 0, 1, arena.atlas, frames)
                observation = frames.reshape(PIXELS, PIXELS, 1)
            if self.render_mode == "human":
                self.render()
        return observation, reward, terminated, False, info
