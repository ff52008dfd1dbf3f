"""A Stable-Baselines3 model as a policy, and what it tells of the environment in which it learnt."""

import math
from typing import Any

import numpy as np
import torch
from gymnasium import Space, spaces
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.preprocessing import is_image_space, is_image_space_channels_first

from playbench.agents.policies.torch_modules import Module
from playbench.envs.actions import Actions
from playbench.envs.mario.interface import ACTION_SETS, Interface
from playbench.envs.mario.observation import DETAILS, highest_value
from playbench.errors import InputError

MODELS = (BaseAlgorithm, BasePolicy)

Parts = dict[str, Any]


class Model(Module):
    def __init__(self, model: BaseAlgorithm | BasePolicy) -> None:
        self._algorithm = model if isinstance(model, BaseAlgorithm) else None
        self._network: Any = model.policy if isinstance(model, BaseAlgorithm) else model
        super().__init__(self._network, recurrent=hasattr(self._network, "lstm_actor"))
        self.can_sample = hasattr(self._network, "get_distribution")
        if not isinstance(model.action_space, spaces.Discrete) or model.action_space.start:
            raise InputError(f"the model's actions are {model.action_space}, but a game's are Discrete, from 0")
        self._choices = int(model.action_space.n)

    def answer(self, observation: Any, state: Any) -> Any:
        network = self._network
        on_gpu = isinstance(next(iter(_parts(observation).values())), torch.Tensor)
        tensors = self._as_learnt(observation) if on_gpu else network.obs_to_tensor(observation)[0]
        if not self.can_sample:
            return network._predict(tensors, deterministic=True)
        if not self.recurrent:
            return network.get_distribution(tensors).distribution
        games = len(next(iter(_parts(tensors).values())))
        if state is None:
            layers, _, width = network.lstm_hidden_state_shape
            state = tuple(torch.zeros(2, layers, games, width, device=network.device))
        distribution, state = network.get_distribution(tensors, state, torch.zeros(games, device=network.device))
        return distribution.distribution, state

    def _as_learnt(self, observation: Any) -> Any:
        """What `obs_to_tensor` would do, if it took tensors."""
        space = self._network.observation_space
        return (
            observation.movedim(-1, 1)
            if is_image_space(space) and observation.shape[1:] != space.shape
            else observation
        )

    def settings(self, stated: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(space := self._network.action_space, Actions):
            return stated
        if changed := [name for name in space.later_settings if name not in stated]:
            first, later = (
                ",".join(f"{name}={of.get(name)!r}" for name in changed)
                for of in (space.settings, space.later_settings)
            )
            in_file = later.replace("'", "")
            raise InputError(
                f"the model was made with {first}, but was later given an environment with {later}; "
                f"say which holds, as in Policy(model, {later}){f' or MODEL.zip:{in_file}' * ('[' not in later)}"
            )
        return space.settings | stated

    def interface(self, stated: dict[str, Any]) -> Interface:
        if (known := self.settings(stated)).keys() == vars(Interface()).keys():
            return Interface(**known)
        if not {"actions", "frame_skip"} <= stated.keys():
            actions = next((repr(name) for name, held in ACTION_SETS.items() if len(held) == self._choices), "[...]")
            raise InputError(
                "the model does not say which buttons it learnt to hold in Mario, or for how long; state it, as in "
                f"Policy(model, actions={actions}, frame_skip=1), with observation= and view= if it changed them"
            )
        space = self._network.observation_space
        details = {highest_value(detail): detail for detail in range(DETAILS)}
        shown: dict[str, Any] = {"detail": details.get(max(box.high.max() for box in _parts(space).values()), 1)}
        return Interface(**({"observation": "pixels"} if is_image_space(space) else shown) | stated)

    def normalizer(self) -> Any:
        if self._algorithm is None:
            return None
        if normalizer := self._algorithm.get_vec_normalize_env():
            return normalizer
        if self._lost_normalizer(self._algorithm):
            raise InputError(
                "the model learnt through a VecNormalize, whose statistics are not in it; pass Policy(model, "
                "normalize=VecNormalize.load(path, envs)), or normalize=False if it changed only the rewards"
            )
        return None

    def _lost_normalizer(self, algorithm: BaseAlgorithm) -> bool:
        """Only a VecNormalize makes an on-policy model keep original observations. The others always keep them."""
        if algorithm._last_original_obs is None or not isinstance(algorithm, OffPolicyAlgorithm):
            return algorithm._last_original_obs is not None
        bounds = _parts(self._network.observation_space)
        return any(
            last.dtype != bounds[key].dtype or (np.clip(last, bounds[key].low, bounds[key].high) != last).any()
            for key, last in _parts(algorithm._last_obs).items()
        )

    def layout(self, seen: Space[Any], flatten: bool | None, stack: int | None) -> tuple[bool, int]:
        wanted = self._network.observation_space
        if flatten is None:
            flatten = len(wanted.shape or ()) == 1 and len(seen.shape or ()) != 1
        given, needed = _parts(spaces.flatten_space(seen) if flatten else seen), _parts(wanted)
        frames = max(_size(needed) // _size(given), 1)
        # The length of a flat observation does not say in which order frames were stacked, or that they were.
        stack = stack or (1 if len(wanted.shape or ()) == 1 else frames)
        if {key: _form(part, stack) for key, part in given.items()} != {key: _form(p) for key, p in needed.items()}:
            if all(key in given and part.shape[1:] == given[key].shape for key, part in needed.items()):
                raise InputError(
                    "the model learnt behind Gymnasium's FrameStackObservation, which playbench does not follow; train "
                    "with a VecFrameStack, or keep the frames in the state of a function with recurrent=True"
                )
            stacked = frames > stack and _size(needed) % _size(given) == 0
            advice = f"frame_stack={frames} for a VecFrameStack" if stacked else "the settings that it learnt with"
            raise InputError(
                f"the model takes {_in_words(needed)}, but the game gives {_in_words(given)}; "
                f"give Policy {advice}, or transform= for wrappers of your own"
            )
        return flatten, stack

    def check_choices(self, choices: int) -> None:
        if choices != self._choices:
            raise InputError(
                f"the model has {self._choices} actions, but the game has {choices}; "
                "it needs a game with the actions that it learnt with (in Mario, actions=)"
            )


def _parts(nest: Any) -> Parts:
    return dict(nest.items()) if isinstance(nest, dict | spaces.Dict) else {"": nest}


def _size(parts: Parts) -> int:
    return sum(math.prod(part.shape) for part in parts.values())


def _form(box: Any, stack: int = 1) -> tuple[tuple[int, ...], float, float]:
    """Its shape, with any channels last, and its bounds."""
    shape = box.shape
    if is_image_space(box) and is_image_space_channels_first(box):
        shape = (*shape[1:], shape[0])
    return (*shape[:-1], shape[-1] * stack), float(box.low.min()), float(box.high.max())


def _in_words(parts: Parts) -> str:
    return " and ".join("{} {} from {:g} to {:g}".format(key, *_form(part)).strip() for key, part in parts.items())
