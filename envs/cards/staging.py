"""Cards as an environment, and its keys."""

from types import MappingProxyType

import numpy as np
from gymnasium import spaces

from playbench.chance import STRIDE
from playbench.envs.cards.rules import FIRST_LIFE, GAINS, SHOWN, TURNS, Cards, begin, play, score_of, show, status_of
from playbench.envs.general.compiled import RUNNING
from playbench.envs.general.environments import BatchEnv, SingleEnv
from playbench.envs.general.staging import RESTART, SKIP, Rows, Scene, Staging
from playbench.kernels import kernel
from playbench.sharing import share

MOST_GAIN = TURNS * max(GAINS)

_HIGHEST = np.array([MOST_GAIN, FIRST_LIFE + MOST_GAIN, *[max(GAINS)] * 2 * SHOWN, TURNS], np.float32)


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
            for column in range(len(_HIGHEST)):
                seen[row, column] /= _HIGHEST[column]


class CardsStaging(Staging):
    """Observation: The game's data, each divided by its highest value."""

    title, pace, turn = "Cards", 1, _turn
    keys = MappingProxyType({"1": 0, "2": 1, "3": 2, "left": 0, "up": 1, "down": 1, "right": 2})
    controls = "1, 2, 3 or click: take a card"

    def __init__(self) -> None:
        self.game = Cards()
        self.observation_space = spaces.Box(-1, 1, _HIGHEST.shape, np.float32)

    def scene(self) -> Scene:
        from playbench.envs.cards.drawing import CardsScene

        return CardsScene()


class CardsEnv(SingleEnv, stage=CardsStaging):
    """One game of "playbench/Cards-v0"."""


class CardsVectorEnv(BatchEnv, stage=CardsStaging):
    """Many games of "playbench/Cards-v0"."""
