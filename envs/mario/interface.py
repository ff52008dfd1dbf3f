"""What a learning agent sees of Mario, and how it acts."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from playbench.envs.actions import Actions
from playbench.envs.mario.codes import Button
from playbench.envs.mario.game import ALL_BUTTONS
from playbench.envs.mario.observation import GRIDS, SIZE, checked_grid, highest_value
from playbench.envs.mario.pixels import PIXELS
from playbench.envs.mario.senses import PLAYER_STATE
from playbench.errors import InputError, unknown_name, whole_number

_LEFT, _RIGHT, _DOWN, _SPEED, _JUMP = Button
_RIGHTWARDS = (0, _RIGHT, _RIGHT + _JUMP, _RIGHT + _SPEED, _RIGHT + _SPEED + _JUMP)
ACTION_SETS: dict[str, Sequence[int]] = {
    "jump": (_RIGHT, _RIGHT + _JUMP),
    "right": _RIGHTWARDS,
    "simple": (*_RIGHTWARDS, _JUMP, _LEFT + _SPEED, _LEFT + _SPEED + _JUMP),
    "all": range(ALL_BUTTONS + 1),
}
_SET_NAMES = {tuple(buttons): name for name, buttons in ACTION_SETS.items()}
OBSERVATIONS = (*GRIDS, "pixels")
MAX_FRAME_SKIP = 100


@dataclass(frozen=True)
class Interface:
    """A policy works only through the interface that it learnt with.

    Args:
        observation: The grid "merged", "scene" or "sprites" with the player's state, or "pixels".
        detail, view: Of a grid; see `Game.observe`.
        actions: "jump", "right", "simple" or "all", or a list of sums of buttons. An action is an index into it.
        frame_skip: The game's steps for which an action is held.
    """

    observation: str = "merged"
    detail: int = 1
    view: str = "player"
    actions: str | Sequence[int] = "all"
    frame_skip: int = 1

    def __post_init__(self) -> None:
        if self.observation not in OBSERVATIONS:
            raise unknown_name("observation", self.observation, OBSERVATIONS)
        checked_grid(GRIDS[0], self.detail, self.view)
        whole_number("frame_skip", self.frame_skip, 1, MAX_FRAME_SKIP)
        if isinstance(self.actions, str) or not isinstance(self.actions, Iterable):
            if self.actions not in ACTION_SETS:
                raise unknown_name("set of actions", self.actions, ACTION_SETS)
            return
        buttons = tuple(whole_number("a sum of buttons", action, 0, ALL_BUTTONS) for action in self.actions)
        if not buttons:
            raise InputError("the list of actions is empty")
        object.__setattr__(self, "actions", buttons)

    @property
    def buttons(self) -> tuple[int, ...]:
        """The sum of buttons that each action holds."""
        return tuple(map(int, ACTION_SETS[self.actions] if isinstance(self.actions, str) else self.actions))

    @property
    def meanings(self) -> list[str]:
        """Each action in words, such as "right+speed+jump"."""
        return ["+".join(button.name.lower() for button in Button if held & button) or "none" for held in self.buttons]

    @property
    def controls(self) -> str:
        return f"actions={self.actions!r}, frame_skip={self.frame_skip}"

    @property
    def pixels(self) -> bool:
        return self.observation == "pixels"

    def action_space(self) -> spaces.Space[Any]:
        settings = asdict(self) | {"actions": _SET_NAMES.get(self.buttons) or list(self.buttons)}
        return Actions(len(self.buttons), settings)

    def observation_space(self) -> spaces.Space[Any]:
        if self.pixels:
            return spaces.Box(0, 255, (PIXELS, PIXELS, 1), np.uint8)
        return spaces.Dict(
            grid=spaces.Box(0, highest_value(self.detail), (SIZE, SIZE), np.uint8),
            player=spaces.Box(-1, 1, (len(PLAYER_STATE),), np.float32),
        )
