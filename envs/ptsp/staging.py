"""The Physical Travelling Salesman Problem as an environment, and its keys."""

from collections.abc import Set
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
from gymnasium import spaces

from playbench.devices import Device
from playbench.envs.general.compiled import RUNNING
from playbench.envs.general.environments import BatchEnv, SingleEnv
from playbench.envs.general.simulator import Floats
from playbench.envs.general.staging import RESTART, SKIP, Rows, Scene, Staging
from playbench.envs.ptsp.chart import Chart
from playbench.envs.ptsp.rules import Ptsp, play, score_of, status_of
from playbench.envs.ptsp.senses import FLAGS, Ranges, blank_ranges, sense
from playbench.files import PathLike
from playbench.kernels import kernel
from playbench.levels.ptsp_map import PtspMap
from playbench.sharing import share

_LEFT, _RIGHT, _THRUST = 1, 2, 3


@kernel
def _turn(
    first: int,
    end: int,
    rows: Rows,
    hold: int,
    start: Floats,
    chart: Chart,
    ranges: Ranges,
    waypoints: Floats,
    timer: int,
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
            sense(state, chart, ranges, waypoints, timer, seen[row])


class PtspStaging(Staging):
    """Observation: Velocity, wall sensors, the nearest open waypoint and more. docs/games.md has the layout."""

    title, pace, real_time = "Physical Travelling Salesman", 50, True
    keys = MappingProxyType(
        {"left": _LEFT, "a": _LEFT, "right": _RIGHT, "d": _RIGHT, "up": _THRUST, "w": _THRUST, "space": _THRUST}
    )
    controls = "Left, right: turn  ·  Up or space: thrust"
    turn = _turn
    game: Ptsp

    def __init__(self, map: PtspMap | PathLike | None = None) -> None:
        self.game = Ptsp(map)
        self.observation_space = spaces.Box(-1, 1, (FLAGS + len(self.game.waypoints),), np.float32)

    def content(self, device: Device, workers: int) -> tuple[Any, ...]:
        game = self.game
        return *device.put((game.first[0], game.chart, self._ranges, game.waypoints)), game.timer

    def scene(self) -> Scene:
        from playbench.envs.ptsp.drawing import PtspScene

        return PtspScene(self.game)

    def held_action(self, keys: Set[str]) -> int:
        held = {self.keys[key] for key in keys if key in self.keys}
        return sum(held - {_LEFT, _RIGHT} if held >= {_LEFT, _RIGHT} else held)

    @cached_property
    def _ranges(self) -> Ranges:
        return blank_ranges(self.game.chart)


class PtspEnv(SingleEnv, stage=PtspStaging):
    """One game of "playbench/PTSP-v0"."""


class PtspVectorEnv(BatchEnv, stage=PtspStaging):
    """Many games of "playbench/PTSP-v0"."""
