"""The rules of the motif game (Vallade, section 3.5.1)."""

import numpy as np
from numpy.typing import NDArray

from playbench.chance import STRIDE, below
from playbench.envs.general.compiled import OVER, RUNNING, WON, blank_view, one_for_each
from playbench.envs.general.simulator import Floats, Numbers, Seeds, Simulator, States, View, objects
from playbench.kernels import inlined, kernel, widen
from playbench.sharing import count_bits

SIDE, CELLS, TURNS = 3, 9, 5

# A board has a bit for each cell, in reading order.
_TARGETS = np.array([board for board in range(1 << CELLS) if board.bit_count() == TURNS])
_COLUMNS = _BOARD, _TARGET, _TURN = range(3)


class Motif(Simulator):
    """The score is the number of cells that match the target after the last turn, and 0 until then."""

    name = "motif"
    actions = tuple(f"flip {cell + 1}" for cell in range(CELLS))
    data = (
        *objects("cell", CELLS, state="flag"),
        *objects("target", CELLS, state="flag"),
        *objects("game", 1, turn="number"),
    )
    budget = 3000

    def start(self, seeds: Seeds) -> States:
        states = np.empty((len(seeds), len(_COLUMNS)), np.int64)
        _start(states, seeds)
        return states

    def step(self, states: States, actions: Numbers, hold: int = 1) -> Numbers:
        played = np.empty(one_for_each(states, actions), np.int64)
        _step(states, actions, hold, played)
        return played

    def view(self, states: States) -> View:
        view = blank_view(self, len(states))
        _view(states, *view)
        return view


@inlined
def status_of(state: Numbers) -> int:
    return RUNNING if state[_TURN] < TURNS else WON if state[_BOARD] == state[_TARGET] else OVER


@inlined
def score_of(state: Numbers) -> int:
    return 0 if state[_TURN] < TURNS else CELLS - count_bits(np.uint64(state[_BOARD] ^ state[_TARGET]))


@inlined
def begin(state: Numbers, seed: np.uint64) -> None:
    state[_BOARD], state[_TARGET], state[_TURN] = 0, _TARGETS[below(seed + STRIDE, len(_TARGETS))], 0


@inlined
def play(state: Numbers, action: int, hold: int) -> int:
    flips = max(min(hold, TURNS - widen(state[_TURN])), 0) if 0 <= action < CELLS else 0
    if flips % 2:
        state[_BOARD] ^= 1 << action
    state[_TURN] += flips
    return flips


@inlined
def show(state: Numbers, data: NDArray[np.floating]) -> None:
    board, target, data[2 * CELLS] = state[_BOARD], state[_TARGET], state[_TURN]
    for cell in range(CELLS):
        data[cell], data[CELLS + cell] = board >> cell & 1, target >> cell & 1


@kernel
def _start(states: States, seeds: Seeds) -> None:
    for row in range(len(states)):
        begin(states[row], seeds[row])


@kernel
def _step(states: States, actions: Numbers, hold: int, played: Numbers) -> None:
    for row in range(len(states)):
        played[row] = play(states[row], actions[row], hold)


@kernel
def _view(states: States, data: Floats, legal: NDArray[np.bool_], scores: Floats, status: NDArray[np.uint8]) -> None:
    for row in range(len(states)):
        show(states[row], data[row])
        scores[row], status[row] = score_of(states[row]), status_of(states[row])
        for cell in range(CELLS):
            legal[row, cell] = status[row] == RUNNING
