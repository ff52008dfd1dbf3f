"""The rules of the motif game (Vallade, section 3.5.1)."""

import numpy as np
from numpy.typing import NDArray

from playbench.chance import STRIDE, below
from playbench.envs.general.compiled import OVER, RUNNING, WON, Portable, blank_view, one_for_each
from playbench.envs.general.simulator import Floats, Numbers, Seeds, Simulator, States, View, objects
from playbench.kernels import kernel
from playbench.sharing import share

SIDE, CELLS, TURNS = 3, 9, 5

# A board has a bit for each cell, in reading order.
_TARGETS = np.array([board for board in range(1 << CELLS) if board.bit_count() == TURNS])
_COLUMNS = _BOARD, _TARGET, _TURN = range(3)


class Motif(Simulator, Portable):
    """The score is the number of cells that match the target after the last turn, and 0 until then."""

    name = "motif"
    actions = tuple(f"flip {cell}" for cell in range(CELLS))
    data = (
        *objects("cell", CELLS, state="flag"),
        *objects("target", CELLS, state="flag"),
        *objects("game", 1, turn="number"),
    )
    budget = 3000

    def start(self, seeds: Seeds) -> States:
        states: States = self.device.zeros((len(seeds), len(_COLUMNS)), np.int64)
        self.device.run(_start, len(states), states, seeds)
        return states

    def step(self, states: States, actions: Numbers, hold: int = 1) -> Numbers:
        played: Numbers = self.device.empty(one_for_each(states, actions), np.int64)
        self.device.run(_step, len(states), states, actions, hold, played)
        return played

    def view(self, states: States) -> View:
        view = blank_view(self, len(states), self.device)
        self.device.run(_view, len(states), states, *view)
        return view


@kernel
def _start(states: States, seeds: Seeds) -> None:
    for row in share(0, len(states)):
        states[row, _TARGET] = _TARGETS[below(seeds[row] + STRIDE, len(_TARGETS))]


@kernel
def _step(states: States, actions: Numbers, hold: int, played: Numbers) -> None:
    for row in share(0, len(states)):
        flips = max(min(hold, TURNS - states[row, _TURN]), 0) if 0 <= actions[row] < CELLS else 0
        if flips % 2:
            states[row, _BOARD] ^= 1 << actions[row]
        states[row, _TURN] += flips
        played[row] = flips


@kernel
def _view(states: States, data: Floats, legal: NDArray[np.bool_], scores: Floats, status: NDArray[np.uint8]) -> None:
    for row in share(0, len(states)):
        board, target, turn = states[row, _BOARD], states[row, _TARGET], states[row, _TURN]
        matches = 0
        for cell in range(CELLS):
            data[row, cell], data[row, CELLS + cell] = board >> cell & 1, target >> cell & 1
            matches += ~(board ^ target) >> cell & 1
            legal[row, cell] = turn < TURNS
        data[row, 2 * CELLS] = turn
        scores[row] = 0 if turn < TURNS else matches
        status[row] = RUNNING if turn < TURNS else WON if board == target else OVER
