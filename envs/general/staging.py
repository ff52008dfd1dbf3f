"""What a simulator needs besides its rules to be an environment, to be drawn, and to be played by a person."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Mapping, Set
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from playbench.envs.general.simulator import Simulator, States, Status, View

Observations = NDArray[np.float32]


class Scene(ABC):
    """The picture of one game. Each `state` holds one copy."""

    @abstractmethod
    def draw(self, state: States, action: int | None = None) -> NDArray[np.uint8]:
        """A (height, width, 3) array, in which an action that is about to be played may stand out."""

    def follow(self, state: States, emergency: bool) -> None:  # noqa: B027
        """Take note of a step, for a scene that shows the way so far."""

    def action_at(self, point: tuple[int, int]) -> int | None:
        """What a click on the picture would play."""
        return None


class Staging(ABC):
    """A game on one piece of content.

    Attributes:
        pace: Steps a second, for someone who watches.
        real_time: The game goes on while a person does nothing.
        keys: Each key's action. In real time, the keys that are held count.
        controls: The keys in words.
    """

    title: ClassVar[str]
    pace: ClassVar[int]
    real_time: ClassVar[bool] = False
    keys: ClassVar[Mapping[str, int]]
    controls: ClassVar[str]

    game: Simulator
    observation_space: spaces.Space[Any]

    @abstractmethod
    def observe(self, states: States, view: View) -> Observations:
        """A new array, with a row for each copy."""

    @abstractmethod
    def scene(self) -> Scene:
        """A new one. Nothing that draws is imported before."""

    def held_action(self, keys: Set[str]) -> int:
        return max((self.keys[key] for key in keys if key in self.keys), default=0)

    def describe(self, state: States) -> str:
        """A line for each object, and one for the score."""
        view, lines = self.game.view(state), []
        several = {datum.kind for datum in self.game.data if datum.number}
        values = zip(self.game.data, view.data[0], strict=True)
        for (kind, number), own in itertools.groupby(values, lambda pair: pair[0][:2]):
            name = f"{kind} {number}" if kind in several else kind
            lines.append(f"{name}: " + ", ".join(f"{datum.name} {value:.5g}" for datum, value in own))
        return "\n".join([*lines, f"{Status(view.status[0]).name.lower()}, with a score of {view.scores[0]:g}"])
