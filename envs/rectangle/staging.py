"""The rectangle track as an environment, and its keys."""

from types import MappingProxyType

import numpy as np
from gymnasium import spaces

from playbench.envs.general.compiled import Portable
from playbench.envs.general.environments import BatchEnv, SingleEnv
from playbench.envs.general.simulator import States, View
from playbench.envs.general.staging import Observations, Scene, Staging
from playbench.envs.rectangle.game import Rectangle
from playbench.envs.rectangle.senses import SIZE, observe
from playbench.envs.rectangle.state import Action
from playbench.files import PathLike
from playbench.levels.rectangle_level import RectangleLevel

_KEYS = {Action.LEFT: "left a", Action.RIGHT: "right d", Action.MORPH_UP: "up w", Action.MORPH_DOWN: "down s"}


class RectangleStaging(Staging, Portable):
    """Observation: The body, wall sensors and the nearest diamonds. docs/rectangle.md has the layout."""

    title, pace, real_time = "Geometry Friends: the rectangle", 100, True
    keys = MappingProxyType({key: action.value for action, keys in _KEYS.items() for key in keys.split()})
    controls = "Left, right: push  ·  Up: taller  ·  Down: flatter"
    game: Rectangle

    def __init__(self, level: RectangleLevel | int | PathLike = 1) -> None:
        self.game = Rectangle(level)
        self.observation_space = spaces.Box(-1, 1, (SIZE,), np.float32)

    def observe(self, states: States, view: View) -> Observations:
        return observe(self.game, states)

    def scene(self) -> Scene:
        from playbench.envs.rectangle.drawing import RectangleScene

        return RectangleScene(self.game)


class RectangleEnv(SingleEnv, stage=RectangleStaging):
    """One game of "playbench/Rectangle-v0"."""


class RectangleVectorEnv(BatchEnv, stage=RectangleStaging):
    """Many games of "playbench/Rectangle-v0"."""
