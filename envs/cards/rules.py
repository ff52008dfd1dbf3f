"""The rules of the card game (Vallade, section 3.5.1)."""

import itertools

import numpy as np
from numpy.typing import NDArray

from playbench.chance import STRIDE, below, scramble
from playbench.envs.general.compiled import DEAD, OVER, RUNNING, blank_view, one_for_each
from playbench.envs.general.simulator import Floats, Numbers, Seeds, Simulator, States, View, objects
from playbench.kernels import inlined, kernel, widen

GAINS = (1, 1, 1, 2, 2, -1, -1, -1, -2, -2)  # of the deck. A card costs as much life as it gains
SHOWN, TURNS, FIRST_LIFE = 3, 10, 10

_DRAWS = np.array(list(itertools.permutations(GAINS, SHOWN)), np.int8)
_COLUMNS = _GAIN, _LIFE, _TURN, _DRAW, _STREAM = range(5)


class Cards(Simulator):
    """The score is the gain after the last turn, and 0 until then, or for a dead player."""

    name = "cards"
    actions = ("left card", "middle card", "right card")
    data = (
        *objects("player", 1, gain="number", life="number"),
        *objects("card", SHOWN, gain="number", life="number"),
        *objects("game", 1, turn="number"),
    )
    budget = 300

    def start(self, seeds: Seeds) -> States:
        states = np.empty((len(seeds), len(_COLUMNS)), np.int64)
        _start(states, seeds)
        return states

    def copy(self, states: States, rows: Numbers, seeds: Seeds) -> States:
        copies = states.take(rows, axis=0)
        one_for_each(copies, seeds)
        _reseed(copies, seeds)
        return copies

    def step(self, states: States, actions: Numbers, hold: int = 1) -> Numbers:
        played = np.empty(one_for_each(states, actions), np.int64)
        _step(states, actions, hold, played)
        return played

    def view(self, states: States) -> View:
        view = blank_view(self, len(states))
        _view(states, *view)
        return view


@inlined
def _draw(state: Numbers) -> None:
    stream = np.uint64(state[_STREAM]) + STRIDE
    state[_STREAM], state[_DRAW] = widen(stream), below(stream, len(_DRAWS))


@inlined
def status_of(state: Numbers) -> int:
    return DEAD if state[_LIFE] <= 0 else OVER if state[_TURN] == TURNS else RUNNING


@inlined
def score_of(state: Numbers) -> int:
    return widen(state[_GAIN]) if status_of(state) == OVER else 0


@inlined
def begin(state: Numbers, seed: np.uint64) -> None:
    state[_GAIN], state[_LIFE], state[_TURN], state[_STREAM] = 0, FIRST_LIFE, 0, widen(scramble(seed))
    _draw(state)


@inlined
def play(state: Numbers, action: int, hold: int) -> int:
    count = 0
    while count < hold and 0 <= action < SHOWN and status_of(state) == RUNNING:
        gain = _DRAWS[state[_DRAW], action]
        state[_GAIN] = max(state[_GAIN] + gain, 0)
        state[_LIFE] -= gain
        state[_TURN] += 1
        _draw(state)
        count += 1
    return count


@inlined
def show(state: Numbers, data: NDArray[np.floating]) -> None:
    data[0], data[1], data[-1] = state[_GAIN], state[_LIFE], state[_TURN]
    for card in range(SHOWN):
        gain = _DRAWS[state[_DRAW], card]
        data[2 + 2 * card], data[3 + 2 * card] = gain, -gain


@kernel
def _start(states: States, seeds: Seeds) -> None:
    for row in range(len(states)):
        begin(states[row], seeds[row])


@kernel
def _reseed(states: States, seeds: Seeds) -> None:
    for row in range(len(states)):
        states[row, _STREAM] = widen(scramble(seeds[row]))


@kernel
def _step(states: States, actions: Numbers, hold: int, played: Numbers) -> None:
    for row in range(len(states)):
        played[row] = play(states[row], actions[row], hold)


@kernel
def _view(states: States, data: Floats, legal: NDArray[np.bool_], scores: Floats, status: NDArray[np.uint8]) -> None:
    for row in range(len(states)):
        show(states[row], data[row])
        scores[row], status[row] = score_of(states[row]), status_of(states[row])
        for card in range(SHOWN):
            legal[row, card] = status[row] == RUNNING
