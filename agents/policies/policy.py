"""A user's function, module or model, with all that is needed to play it as it learnt to."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from playbench.agents.policies.brains import Brain, Function
from playbench.envs.mario.interface import Interface
from playbench.errors import InputError, whole_number

MAX_FRAME_STACK = 64


class Policy:
    """A player of the user's own. docs/policies.md has the details.

    >>> Policy(lambda observation: 1, actions="jump", frame_skip=4).interface.buttons
    (2, 18)

    Args:
        model: A function of one observation, a torch module, or a Stable-Baselines3 model. A function or module returns
            an action, a logit for each action, or a torch Distribution.
        batched: The function takes and returns a row for each game, as a module always does.
        recurrent: It takes `(observation, state)` and returns `(answer, state)`. An episode's first state is None.
        state_axis: The axis of a batched state that has a row for each game. The default is 0, and 1 for a module that
            holds an nn.LSTM, nn.GRU or nn.RNN.
        deterministic: Take the action with the highest logit. Otherwise it is sampled.
        interface, observation, detail, view, actions, frame_skip: For Mario: an Interface, or its parts. A model knows
            its own. With `observation="game"`, a function gets a copy of the Game.
        flatten: Observations pass through Gymnasium's FlattenObservation. It is the default for torch's own layers.
        frame_stack: Then through a VecFrameStack of so many frames.
        normalize: And through this VecNormalize. False says that a model learnt from observations as they are.
        transform: And last through this function of a batch of them.
        masks: A function from a batch of observations to (games, actions) booleans, false where one is forbidden.
        name: What to call it in messages.
    """

    def __init__(
        self,
        model: Any,
        *,
        batched: bool = False,
        recurrent: bool = False,
        state_axis: int | None = None,
        deterministic: bool = True,
        interface: Interface | None = None,
        observation: str | None = None,
        detail: int | None = None,
        view: str | None = None,
        actions: str | Sequence[int] | None = None,
        frame_skip: int | None = None,
        flatten: bool | None = None,
        frame_stack: int | None = None,
        normalize: Any = None,
        transform: Callable[[Any], Any] | None = None,
        masks: Callable[[Any], Any] | None = None,
        name: str | None = None,
    ) -> None:
        self.model, self.name = model, name or default_name(model)
        self.brain = _brain_of(model, batched, recurrent)
        if state_axis is not None:
            self.brain.state_axis = whole_number("state_axis", state_axis, 0)
        if not (deterministic or self.brain.can_sample):
            raise InputError(f"{self.name} gives no probabilities to sample from; leave deterministic=True")
        if not (normalize is None or normalize is False or hasattr(normalize, "normalize_obs")):
            raise InputError(f"normalize takes a VecNormalize or False, not {normalize!r:.60}")
        if not isinstance(interface, Interface | None):
            raise InputError(f"interface takes an Interface, such as env.unwrapped.interface, not {interface!r:.60}")
        self.deterministic, self.transform, self.masks = deterministic, transform, masks
        self.normalize = self.brain.normalizer() if normalize is None and transform is None else normalize
        self.flatten = flatten
        self.frame_stack = frame_stack and whole_number("frame_stack", frame_stack, 1, MAX_FRAME_STACK)

        self.sees_game = observation == "game"
        if self.sees_game and (self.brain.batched or flatten or frame_stack or normalize or transform or masks):
            raise InputError('observation="game" is for a plain function, which gets one Game as it is')
        parts = {
            "observation": None if self.sees_game else observation,
            "detail": detail,
            "view": view,
            "actions": actions,
            "frame_skip": frame_skip,
        }
        self._stated: dict[str, Any] = asdict(interface) if interface else {}
        self._stated |= {name: value for name, value in parts.items() if value is not None}
        Interface(**self._stated)  # a mistake is better refused now than at the first game

    @property
    def interface(self) -> Interface:
        """What it sees of Mario, and how it acts."""
        return self.brain.interface(self._stated)

    @property
    def frame_skip(self) -> int:
        """The game's steps for which it holds an action."""
        return whole_number("frame_skip", self.brain.settings(self._stated).get("frame_skip", 1), 1)

    @property
    def takes_tensors(self) -> bool:
        """Whether its observations may stay on a GPU."""
        return self.brain.takes_tensors and not (self.normalize or self.transform or self.masks)

    def __repr__(self) -> str:
        return f"<Policy {self.name}>"


def default_name(model: Any) -> str:
    return str(getattr(model, "__name__", type(model).__name__))


def _brain_of(model: Any, batched: bool, recurrent: bool) -> Brain:
    # Whoever has a model or a module has imported its library.
    if "stable_baselines3" in sys.modules:
        from playbench.agents.policies.sb3_models import MODELS, Model

        if isinstance(model, MODELS):
            return Model(model)
    if "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module):
        from playbench.agents.policies.torch_modules import Module

        return Module(model, recurrent)
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class; a policy is an instance of it")
    if not callable(model):
        raise InputError(f"an agent is a name, a function, a torch module or a model, not {model!r:.60}")
    return Function(model, batched, recurrent)
