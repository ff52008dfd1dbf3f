"""Motif as an environment, and its keys."""

from types import MappingProxyType

import numpy as np
from gymnasium import spaces

from playbench.chance import STRIDE
from playbench.envs.general.compiled import RUNNING
from playbench.envs.general.environments import BatchEnv, SingleEnv
from playbench.envs.general.simulator import States
from playbench.envs.general.staging import RESTART, SKIP, Rows, Scene, Staging
from playbench.envs.motif.rules import CELLS, SIDE, TURNS, Motif, begin, play, score_of, show, status_of
from playbench.kernels import kernel
from playbench.sharing import share


@kernel
def _turn(first: int, end: int, rows: Rows, hold: int) -> None:
    states, chance, commands, seen, scores, over = rows
    for row in share(first, end):
        state, command = states[row], commands[row]
        if command == RESTART:
            chance[row] += STRIDE
            begin(state, chance[row])
        if command != SKIP:
            play(state, command, hold)
            scores[row], over[row] = score_of(state), status_of(state) != RUNNING
            show(state, seen[row])
            seen[row, -1] /= np.float32(TURNS)


class MotifStaging(Staging):
    """Observation: The player's cells and the target's, 1 if on, and the share of the turns that are played."""

    title, pace, turn = "Motif", 1, _turn
    keys = MappingProxyType({str(cell + 1): cell for cell in range(CELLS)})
    controls = "1 to 9 or click: flip a cell"

    def __init__(self) -> None:
        self.game = Motif()
        self.observation_space = spaces.Box(0, 1, (len(Motif.data),), np.float32)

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
