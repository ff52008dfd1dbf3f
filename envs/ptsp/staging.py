"""The Physical Travelling Salesman Problem as an environment, and its keys."""

import math
from collections.abc import Set
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from playbench.devices import Device
from playbench.envs.general.compiled import RUNNING
from playbench.envs.general.environments import BatchEnv, SingleEnv
from playbench.envs.general.simulator import Floats
from playbench.envs.general.staging import RESTART, SKIP, Rows, Scene, Staging
from playbench.envs.ptsp.chart import Chart
from playbench.envs.ptsp.rules import Ptsp, play, score_of, status_of
from playbench.envs.ptsp.senses import FLAGS, RAYS_SHAPE, clearances, sense
from playbench.files import PathLike
from playbench.kernels import kernel
from playbench.levels.ptsp_map import PtspMap
from playbench.sharing import share, worker

_LEFT, _RIGHT, _THRUST = 1, 2, 3


@kernel
def _turn(
    first: int,
    end: int,
    rows: Rows,
    hold: int,
    start: Floats,
    chart: Chart,
    clear: NDArray[np.uint8],
    waypoints: Floats,
    timer: int,
    rays: NDArray[np.int64],
) -> None:
    states, _, commands, seen, scores, over = rows
    for row in share(first, end):
        state, command = states[row], commands[row]
        if command == RESTART:
            for column in range(len(start)):
                state[column] = start[column]
        if command != SKIP:
            play(state, command, hold, chart, waypoints, timer)
            scores[row], over[row] = score_of(state), status_of(state, waypoints) != RUNNING
            sense(state, clear, waypoints, timer, rays[worker()], seen[row])


class PtspStaging(Staging):
    """Observation: Velocity, wall sensors, the nearest open waypoint and more. docs/games.md has the layout."""

    title, pace, real_time = "Physical Travelling Salesman", 50, True
    keys = MappingProxyType(
        {"left": _LEFT, "a": _LEFT, "right": _RIGHT, "d": _RIGHT, "up": _THRUST, "w": _THRUST, "space": _THRUST}
    )
    controls = "Left, right: turn  ·  Up or space: thrust"
    turn, scratch_bytes = _turn, 8 * math.prod(RAYS_SHAPE)
    game: Ptsp

    def __init__(self, map: PtspMap | PathLike | None = None) -> None:
        self.game = Ptsp(map)
        self.observation_space = spaces.Box(-1, 1, (FLAGS + len(self.game.waypoints),), np.float32)

    def content(self, device: Device, workers: int) -> tuple[Any, ...]:
        game, rays = self.game, device.empty((workers, *RAYS_SHAPE), np.int64)
        return *device.put((game.first[0], game.chart, self._clearances, game.waypoints)), game.timer, rays

    def scene(self) -> Scene:
        from playbench.envs.ptsp.drawing import PtspScene

        return PtspScene(self.game)

    def held_action(self, keys: Set[str]) -> int:
        held = {self.keys[key] for key in keys if key in self.keys}
        return sum(held - {_LEFT, _RIGHT} if held >= {_LEFT, _RIGHT} else held)

    @cached_property
    def _clearances(self) -> NDArray[np.uint8]:
        return clearances(self.game.chart)


class PtspEnv(SingleEnv, stage=PtspStaging):
    """One game of "playbench/PTSP-v0"."""


class PtspVectorEnv(BatchEnv, stage=PtspStaging):
    """Many games of "playbench/PTSP-v0"."""
