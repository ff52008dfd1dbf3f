"""The Physical Travelling Salesman Problem as an environment, and its keys."""

from collections.abc import Set
from functools import cached_property
from types import MappingProxyType

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from playbench.envs.general.compiled import Portable
from playbench.envs.general.environments import BatchEnv, SingleEnv
from playbench.envs.general.simulator import States, View
from playbench.envs.general.staging import Observations, Scene, Staging
from playbench.envs.ptsp.rules import Ptsp
from playbench.envs.ptsp.senses import FLAGS, clearances, sense
from playbench.files import PathLike
from playbench.levels.ptsp_map import PtspMap

_LEFT, _RIGHT, _THRUST = 1, 2, 3


class PtspStaging(Staging, Portable):
    """Observation: Velocity, wall sensors, the nearest open waypoint and more. docs/games.md has the layout."""

    title, pace, real_time = "Physical Travelling Salesman", 50, True
    keys = MappingProxyType(
        {"left": _LEFT, "a": _LEFT, "right": _RIGHT, "d": _RIGHT, "up": _THRUST, "w": _THRUST, "space": _THRUST}
    )
    controls = "Left, right: turn  ·  Up or space: thrust"
    game: Ptsp

    def __init__(self, map: PtspMap | PathLike | None = None) -> None:
        self.game = Ptsp(map)
        self.observation_space = spaces.Box(-1, 1, (FLAGS + len(self.game.waypoints),), np.float32)

    def observe(self, states: States, view: View) -> Observations:
        return sense(states, self._clearances, self.game.waypoints, self.game.timer, self.device)

    def scene(self) -> Scene:
        from playbench.envs.ptsp.drawing import PtspScene

        return PtspScene(self.game)

    def held_action(self, keys: Set[str]) -> int:
        held = {self.keys[key] for key in keys if key in self.keys}
        return sum(held - {_LEFT, _RIGHT} if held >= {_LEFT, _RIGHT} else held)

    @cached_property
    def _clearances(self) -> NDArray[np.uint8]:
        return self.device.put(clearances(self.device.get(self.game.chart)))  # type: ignore[no-any-return]


class PtspEnv(SingleEnv, stage=PtspStaging):
    """One game of "playbench/PTSP-v0"."""


class PtspVectorEnv(BatchEnv, stage=PtspStaging):
    """Many games of "playbench/PTSP-v0"."""
