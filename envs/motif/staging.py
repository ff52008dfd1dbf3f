"""Motif as an environment, and its keys."""

from types import MappingProxyType

import numpy as np
from gymnasium import spaces

from playbench.envs.general.compiled import Portable
from playbench.envs.general.environments import BatchEnv, SingleEnv
from playbench.envs.general.simulator import States, View
from playbench.envs.general.staging import Observations, Scene, Staging
from playbench.envs.motif.rules import CELLS, SIDE, TURNS, Motif

_HIGHEST = np.array([*[1] * 2 * CELLS, TURNS], np.float32)


class MotifStaging(Staging, Portable):
    """Observation: The player's cells and the target's, 1 if on, and the share of the turns that are played."""

    title, pace = "Motif", 1
    keys = MappingProxyType({str(cell + 1): cell for cell in range(CELLS)})
    controls = "1 to 9 or click: flip a cell"

    def __init__(self) -> None:
        self.game = Motif()
        self._highest = _HIGHEST
        self.observation_space = spaces.Box(0, 1, _HIGHEST.shape, np.float32)

    def observe(self, states: States, view: View) -> Observations:
        xp = self.device.xp
        return xp.asarray(view.data, dtype=xp.float32) / self._highest  # type: ignore[no-any-return]

    def scene(self) -> Scene:
        from playbench.envs.motif.drawing import MotifScene

        return MotifScene()

    def describe(self, state: States) -> str:
        *cells, turn = self.game.view(state).data[0]
        boards = np.where(cells, "#", ".").reshape(2, SIDE, SIDE)
        rows = [f"{' '.join(own)}   {' '.join(target)}" for own, target in zip(*boards, strict=True)]
        return "\n".join(["board   target", *rows, f"flips left: {TURNS - turn:g}"])


class MotifEnv(SingleEnv, stage=MotifStaging):
    """One game of "playbench/Motif-v0"."""


class MotifVectorEnv(BatchEnv, stage=MotifStaging):
    """Many games of "playbench/Motif-v0"."""
