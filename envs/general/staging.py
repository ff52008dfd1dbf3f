"""What a simulator needs besides its rules to be an environment, to be drawn, and to be played by a person."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Set
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from playbench.devices import CPU, Device
from playbench.envs.general.simulator import Floats, Numbers, Seeds, Simulator, States, Status

Observations = NDArray[np.float32]
# With a row for each game: its state, its stream of seeds and its command; its observation, score, and if it is over.
Rows = tuple[States, Seeds, Numbers, Observations, Floats, NDArray[np.bool_]]

# Commands beside the actions: start anew from the next of the game's seeds, only report, or leave all as it is.
RESTART, LOOK, SKIP = -1, -2, -3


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
        turn: A kernel of `(first, end, rows, hold, *content)`, which gives games their commands and reports on them.
            Call it on the class, or it would get the staging too.
        scratch_bytes: What each of its workers needs.
    """

    title: ClassVar[str]
    pace: ClassVar[int]
    real_time: ClassVar[bool] = False
    keys: ClassVar[Mapping[str, int]]
    controls: ClassVar[str]
    turn: ClassVar[Callable[..., None]]

    game: Simulator
    observation_space: spaces.Box
    scratch_bytes = 0

    def content(self, device: Device, workers: int) -> tuple[Any, ...]:
        """The last arguments of `turn`. They may hold scratch, so no two threads may share them."""
        return ()

    def observe(self, states: States) -> Observations:
        """A new array, with a row for each copy."""
        count = len(states)
        seen = np.empty((count, *self.observation_space.shape), np.float32)
        rows = states, np.zeros(count, np.uint64), np.full(count, LOOK), seen, np.empty(count), np.empty(count, bool)
        type(self).turn(0, count, rows, 0, *self.content(CPU, 1))
        return seen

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
            name = f"{kind} {number + 1}" if kind in several else kind
            lines.append(f"{name}: " + ", ".join(f"{datum.name} {value:.5g}" for datum, value in own))
        return "\n".join([*lines, f"{Status(view.status[0]).name.lower()}, with a score of {view.scores[0]:g}"])
