"""The compiled batches as Stable-Baselines3 takes them, and a first layer for the grid. This needs the extra `rl`."""

from collections.abc import Iterable, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import NDArray

from playbench.envs.mario.observation import SIZE, highest_value
from playbench.errors import InputError, import_extra, whole_number

import_extra("stable_baselines3", "rl", "the adapter for Stable-Baselines3")

import torch  # noqa: E402
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor  # noqa: E402
from stable_baselines3.common.vec_env import VecEnv, VecMonitor  # noqa: E402
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn  # noqa: E402


def make_vec_env(env_id: str, n_envs: int = 1, seed: int | None = None, **options: Any) -> VecEnv:
    """A compiled batch of any of playbench's environments, whose episodes SB3 logs.

    `options` are those of the environment. As in SB3's own function, they may come as `env_kwargs`. With
    `device="cuda"` the games run on the card, but SB3 takes only NumPy, so each step's results are copied to the host.
    """
    options |= options.pop("env_kwargs", None) or {}
    if "autoreset_mode" in options:
        raise InputError("Stable-Baselines3 always resets in the same step; leave out autoreset_mode")
    envs = Adapter(gymnasium.make_vec(env_id, n_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options))
    if seed is not None:
        envs.seed(seed)
    return VecMonitor(envs)


class Planes(BaseFeaturesExtractor):
    """Features of Mario's grid at detail 1: a plane of 0s and 1s for each kind of thing, and the player's state.

    It takes a VecFrameStack. A VecNormalize must leave the grid's codes alone, with `norm_obs_keys=["player"]`.

    Args:
        width: The number of features, which come of one layer.
        kinds: The codes of each plane. The default is blocks, enemies that can be stomped, and those that cannot.
        columns, rows: The part of the grid that it sees, as (start, stop). The player is at [8, 8].
    """

    def __init__(
        self,
        space: Any,
        width: int = 128,
        kinds: Sequence[Sequence[int]] = ((17, 19, 22, 24, 34, 59), (2,), (8,)),
        columns: Sequence[int] = (6, 16),
        rows: Sequence[int] = (4, 14),
    ) -> None:
        super().__init__(space, whole_number("width", width, 1))
        grid = space.get("grid") if isinstance(space, gymnasium.spaces.Dict) else None
        if not isinstance(grid, gymnasium.spaces.Box) or len(grid.shape) != 2 or grid.high.max() != highest_value(1):
            raise InputError(f"Planes takes Mario's grid at detail 1 with the player's state, not {space!s:.100}")
        self._columns, self._rows = slice(*columns), slice(*rows)
        self.planes: torch.Tensor
        self.register_buffer("planes", torch.tensor([[code in kind for kind in kinds] for code in range(256)]).float())
        inputs = self._near(torch.zeros(1, *grid.shape)).numel() * len(kinds) + space["player"].shape[0]
        self.layer = torch.nn.Sequential(torch.nn.Linear(inputs, width), torch.nn.ReLU())

    def forward(self, observations: dict[str, torch.Tensor]) -> Any:
        planes = torch.nn.functional.embedding(self._near(observations["grid"]).long(), self.planes)
        return self.layer(torch.cat([planes.flatten(1), observations["player"]], dim=1))

    def _near(self, grids: torch.Tensor) -> torch.Tensor:
        """As (games, columns, frames, rows)."""
        return grids.reshape(len(grids), SIZE, -1, SIZE)[:, self._columns, :, self._rows]


class Adapter(VecEnv):
    """A Gymnasium batch that resets in the same step, as a VecEnv."""

    def __init__(self, envs: VectorEnv[Any, Any, Any]) -> None:
        if envs.metadata.get("autoreset_mode") != AutoresetMode.SAME_STEP:
            raise InputError('Stable-Baselines3 needs a batch with autoreset_mode="SameStep"')
        self.envs: Any = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata = envs.metadata

    def reset(self) -> Any:
        options = self._options[0]
        same = all(other == options for other in self._options)
        observations, info = self.envs.reset(seed=self._seeds, options=options if same else None)
        self.reset_infos = _by_game(info, self.num_envs)
        for game, options in enumerate([] if same else self._options):
            if options:
                mask = np.arange(self.num_envs) == game
                observations, info = self.envs.reset(seed=self._seeds, options=options | {"reset_mask": mask})
                self.reset_infos[game] = _by_game(info, self.num_envs)[game]
        self._reset_seeds()
        self._reset_options()
        return _on_host(observations)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        *results, info = self.envs.step(self._actions)
        observations, rewards, terminated, truncated = map(_on_host, results)
        infos, ended = _by_game(info, self.num_envs), terminated | truncated
        games = np.flatnonzero(ended)
        for game, final, observation in _endings(info, games):
            self.reset_infos[game], infos[game] = infos[game], final
            final["terminal_observation"] = observation
            final["TimeLimit.truncated"] = bool(truncated[game] and not terminated[game])
            if "won" in final:
                final["is_success"] = final["won"]
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Sequence[Any]:
        return self.envs.render() or [None] * self.num_envs

    def has_attr(self, attr_name: str) -> bool:
        return attr_name == "action_masks" or super().has_attr(attr_name)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        batch = self.envs.unwrapped
        value = getattr(batch, f"single_{attr_name}" if attr_name.endswith("_space") else attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise InputError("the games of a compiled batch have no attributes to set; change levels with set_options")

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        if method_name != "action_masks":
            raise InputError(f"the games of a compiled batch have no method {method_name!r}")
        # In all the games, every action is always allowed.
        return list(np.ones((len(list(self._get_indices(indices))), self.action_space.n), np.bool_))  # type: ignore[attr-defined]

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def _on_host(values: Any) -> Any:
    if isinstance(values, dict):
        return {key: _on_host(part) for key, part in values.items()}
    return values.numpy(force=True) if isinstance(values, torch.Tensor) else values


def _endings(info: dict[str, Any], games: NDArray[np.intp]) -> Iterable[tuple[int, dict[str, Any], Any]]:
    """Each of `games`, which have just ended, with its last info and observation."""
    if not len(games):
        return []
    finals = _by_game({key: _on_host(values)[games] for key, values in info["final_info"].items()}, len(games))
    if isinstance(info["final_obs"], dict):  # a card gives the whole batch's, and only these rows need be copied
        parts = {key: _on_host(values[games]) for key, values in info["final_obs"].items()}
        observations = [{key: part[row] for key, part in parts.items()} for row in range(len(games))]
    else:
        observations = _on_host(info["final_obs"][games])
    return zip(games.tolist(), finals, observations, strict=True)


def _by_game(info: dict[str, Any], count: int) -> list[dict[str, Any]]:
    infos: list[dict[str, Any]] = [{} for _ in range(count)]
    for key, values in info.items():
        if not key.startswith(("_", "final_")):
            for own, value in zip(infos, values.tolist(), strict=True):
                own[key] = value
    return infos
