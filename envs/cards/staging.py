"""Cards as an environment, and its keys."""

from types import MappingProxyType

import numpy as np
from gymnasium import spaces

from playbench.envs.cards.rules import FIRST_LIFE, GAINS, SHOWN, TURNS, Cards
from playbench.envs.general.compiled import Portable
from playbench.envs.general.environments import BatchEnv, SingleEnv
from playbench.envs.general.simulator import States, View
from playbench.envs.general.staging import Observations, Scene, Staging

MOST_GAIN = TURNS * max(GAINS)

_HIGHEST = np.array([MOST_GAIN, FIRST_LIFE + MOST_GAIN, *[max(GAINS)] * 2 * SHOWN, TURNS], np.float32)


class CardsStaging(Staging, Portable):
    """Observation: The game's data, each divided by its highest value."""

    title, pace = "Cards", 1
    keys = MappingProxyType({"1": 0, "2": 1, "3": 2, "left": 0, "up": 1, "down": 1, "right": 2})
    controls = "1, 2, 3 or click: take a card"

    def __init__(self) -> None:
        self.game = Cards()
        self._highest = _HIGHEST
        self.observation_space = spaces.Box(-1, 1, _HIGHEST.shape, np.float32)

    def observe(self, states: States, view: View) -> Observations:
        xp = self.device.xp
        return xp.asarray(view.data, dtype=xp.float32) / self._highest  # type: ignore[no-any-return]

    def scene(self) -> Scene:
        from playbench.envs.cards.drawing import CardsScene

        return CardsScene()


class CardsEnv(SingleEnv, stage=CardsStaging):
    """One game of "playbench/Cards-v0"."""


class CardsVectorEnv(BatchEnv, stage=CardsStaging):
    """Many games of "playbench/Cards-v0"."""
