"""What the compiled vector environments of all games share: Gymnasium's conventions, and the checks of their input."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import Space
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from playbench.chance import stream_of
from playbench.devices import CPU, Array, Device, find_device
from playbench.errors import InputError, unknown_name, whole_number

Mask = NDArray[np.bool_]
Numbers = NDArray[np.int64]
Seeds = int | Sequence[int | None] | None

MAX_ENVS = 1 << 22


class BatchedEnv(VectorEnv[Any, Numbers, NDArray[Any]]):
    """It steps exactly as SyncVectorEnv over the game's single environment does."""

    def __init__(
        self, num_envs: int, render_mode: str | None, autoreset_mode: AutoresetMode | str, device: str | Device = CPU
    ) -> None:
        modes = [mode.value for mode in AutoresetMode]
        if not isinstance(autoreset_mode, AutoresetMode) and autoreset_mode not in modes:
            raise unknown_name("autoreset_mode", autoreset_mode, modes)
        if render_mode == "human":
            raise InputError('a batch has no window; use render_mode="rgb_array" and the HumanRendering wrapper')
        self.num_envs, self.render_mode = whole_number("num_envs", num_envs, 1, MAX_ENVS), render_mode
        self.autoreset_mode, self._device = AutoresetMode(autoreset_mode), find_device(device)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self._ended: Array | None = None  # the games that await a reset; None before the first

    def _set_spaces(self, observation_space: Space[Any], action_space: Space[Any]) -> None:
        self.single_observation_space, self.single_action_space = observation_space, action_space
        self.observation_space = batch_space(observation_space, self.num_envs)
        self.action_space = batch_space(action_space, self.num_envs)

    def _reset_mask(self, options: dict[str, Any] | None) -> Mask:
        mask = np.asarray(self._device.get((options or {}).get("reset_mask", np.ones(self.num_envs, bool))))
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise InputError(f"reset_mask must be {self.num_envs} booleans, not {mask.dtype} of shape {mask.shape}")
        if self._ended is None and not mask.all():
            raise gymnasium.error.ResetNeeded("the first reset must be of all games")
        return mask

    def _streams(self, streams: Array, seed: Seeds, mask: Mask) -> Array:
        """The games' streams of chance after a reset."""
        streams = self._device.get(streams).copy()
        if self._ended is None:
            streams = np.random.default_rng().integers(2**64, size=len(mask), dtype=np.uint64)
        if seed is not None:
            listed = isinstance(seed, Sequence) or np.ndim(seed) == 1
            seeds: Any = seed if listed else range(first := whole_number("seed", seed, 0), first + self.num_envs)
            if len(seeds) != self.num_envs:
                raise InputError(f"expected one seed, or {self.num_envs}, not {len(seeds)}")
            for index in np.flatnonzero(mask).tolist():
                if seeds[index] is not None:
                    streams[index] = stream_of(seeds[index])
        return self._device.put(streams)

    def _checked(self, actions: Array) -> tuple[Array, Array]:
        """The actions as a kernel takes them, and the games that await a reset."""
        if self._ended is None or (self.autoreset_mode is AutoresetMode.DISABLED and self._ended.any()):
            raise gymnasium.error.ResetNeeded("a game is not running; call reset first")
        device, choices = self._device, self.single_action_space.n  # type: ignore[attr-defined]
        if device.is_gpu and _is_fit_tensor(actions, self.num_envs, choices, device.xp):
            return device.contiguous(actions, np.int64), self._ended
        return device.put(checked_actions(device.get(actions), self.num_envs, choices)), self._ended


def _is_fit_tensor(actions: Any, games: int, choices: int, torch: Any) -> bool:
    """Whether `checked_actions` would pass them. Only two numbers leave the GPU."""
    kinds = (torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8)
    if not (isinstance(actions, torch.Tensor) and actions.shape == (games,) and actions.dtype in kinds):
        return False
    lowest, highest = torch.stack(actions.aminmax()).tolist()
    return bool(lowest >= 0 and highest < choices)


def checked_actions(actions: Any, games: int, choices: int) -> Numbers:
    """One action for each game, each from 0 to `choices` - 1, as a new array."""
    try:
        given = np.asarray(actions)
    except (ValueError, TypeError, RuntimeError):
        raise InputError(f"actions must be an array of {games} integers, not {actions!r:.60}") from None
    if given.shape != (games,) or given.dtype.kind not in "iu":
        raise InputError(f"actions must be {games} integers, not {given.dtype} of shape {given.shape}")
    checked = given.astype(np.int64)
    if np.maximum.reduce(checked.view(np.uint64)) >= choices:
        game = (checked.view(np.uint64) >= choices).argmax()
        raise InputError(f"an action must be from 0 to {choices - 1}, but game {game} got {given[game]}")
    return checked


def masked_info(info: dict[str, Array], mask: Array | None = None, device: Device = CPU) -> dict[str, Any]:
    """Arrays as Gymnasium's info of a batch, in which "_key" says which games have "key". By default all do."""
    masks = device.empty((len(info), len(next(iter(info.values())))), bool)
    masks[:] = True if mask is None else mask
    shown = info if mask is None else {key: values * mask for key, values in info.items()}
    return shown | dict(zip(map("_".__add__, info), masks, strict=True))


def final_steps(observations: Any, info: dict[str, Any], ended: Array, device: Device = CPU) -> dict[str, Any]:
    """The info that tells of the episodes which a same-step reset has ended. A GPU gives all games' observations."""
    if device.is_gpu:
        return {
            "final_obs": observations,
            "_final_obs": ended.clone(),
            "final_info": info,
            "_final_info": ended.clone(),
        }
    final = np.full(len(ended), None)
    if isinstance(observations, dict):
        parts = zip(*(values[ended] for values in observations.values()), strict=True)
        last: Any = [dict(zip(observations, part, strict=True)) for part in parts]
    else:
        last = observations[ended]
    for index, observation in zip(np.flatnonzero(ended).tolist(), last, strict=True):
        final[index] = observation
    return {"final_obs": final, "_final_obs": ended.copy(), "final_info": info, "_final_info": ended.copy()}
