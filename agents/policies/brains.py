"""What all kinds of policy have in common, and the plainest kind."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from gymnasium import Space

from playbench.devices import Device
from playbench.envs.mario.interface import Interface


class Brain:
    """The part of a policy that answers observations."""

    batched, recurrent, can_sample, takes_tensors = True, False, True, False
    state_axis, least_rows = 0, 1

    def answer(self, observation: Any, state: Any) -> Any:
        """Actions, logits or a Distribution; if it is recurrent, with the next state."""
        raise NotImplementedError

    def playing(self) -> AbstractContextManager[object]:
        """The context in which it answers."""
        return nullcontext()

    def moved_to(self, device: Device) -> AbstractContextManager[object]:
        """The context in which it answers observations that lie on a device."""
        return nullcontext()

    def settings(self, stated: dict[str, Any]) -> dict[str, Any]:
        """Of the environment in which it plays: those that it learnt with, unless the user has stated others."""
        return stated

    def interface(self, stated: dict[str, Any]) -> Interface:
        return Interface(**stated)

    def normalizer(self) -> Any:
        """The VecNormalize that it learnt with."""
        return None

    def layout(self, seen: Space[Any], flatten: bool | None, stack: int | None) -> tuple[bool, int]:
        """Whether to flatten a game's observations and how many to stack, given what the user has said."""
        return bool(flatten), stack or 1

    def check_choices(self, choices: int) -> None:
        """Raise if it is known to have another number of actions."""


class Function(Brain):
    def __init__(self, function: Callable[..., Any], batched: bool, recurrent: bool) -> None:
        self.function, self.batched, self.recurrent = function, batched, recurrent

    def answer(self, observation: Any, state: Any) -> Any:
        return self.function(observation, state) if self.recurrent else self.function(observation)
