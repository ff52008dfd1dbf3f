"""The network in a Stable-Baselines3 file, rebuilt from its JSON and its weights. Nothing in it is unpickled."""

import io
import json
import math
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch.overrides import TorchFunctionMode

from playbench.envs.actions import Actions
from playbench.envs.sb3 import Planes
from playbench.errors import InputError, LimitError, error_text, import_extra

MAX_MEGABYTES = 1024

# By the module that defines a model's policy: the one that offers all three of its kind, and their names' ending.
_FAMILIES = {
    "stable_baselines3.common.policies": ("stable_baselines3.ppo", "Policy"),
    "stable_baselines3.dqn.policies": ("stable_baselines3.dqn", "Policy"),
    "sb3_contrib.common.maskable.policies": ("sb3_contrib.ppo_mask", "Policy"),
    "sb3_contrib.common.recurrent.policies": ("sb3_contrib.ppo_recurrent", "LstmPolicy"),
    "sb3_contrib.qrdqn.policies": ("sb3_contrib.qrdqn", "Policy"),
}
_PLAIN_BOX = re.compile(r"'(\w+)': Box\(([^,]+), ([^,]+), \(([\d, ]+)\), (\w+)\)")
_ACTIVATION = re.compile(r"<class 'torch\.nn\.modules\.activation\.(\w+)'>")


class _NeedsCode(Exception):
    """The text says what the file does not hold as data."""


class _Room(TorchFunctionMode):
    """Layers may have so many weights in all. Else a damaged size could take all memory, or hours."""

    def __init__(self, weights: int) -> None:
        self._left = weights

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.empty:
            self._left -= torch.empty(*args, device="meta").numel() + 1
            if self._left < 0:
                raise ValueError("its settings describe a larger network than its weights")
        return func(*args, **kwargs or {})


def load_network(path: Path, known_raw: bool) -> Any:
    """`known_raw` is the user's word that no VecNormalize changed its observations."""
    needs = ""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(archive.getinfo(name).file_size for name in ("data", "policy.pth")) > MAX_MEGABYTES << 20:
                raise LimitError(f"{path} holds a network past the limit of {MAX_MEGABYTES} MB")
            data = json.loads(archive.read("data"))
            weights = torch.load(io.BytesIO(archive.read("policy.pth")), map_location="cpu", weights_only=True)
        if not known_raw and _may_be_normalised(data):
            needs = ", normalize=VecNormalize.load(its_file, envs)"
            raise _NeedsCode(
                f"may have learnt through a VecNormalize (if its observations did not, say {path.name}:normalize=false)"
            )
        return _rebuilt(data, weights)
    except _NeedsCode as reason:
        raise InputError(
            f"{path} {reason}, and playbench never unpickles a file. If you trust it, pass mine.py:policy, with these "
            f"lines in mine.py: `from stable_baselines3 import PPO`, `from playbench.agents import Policy`, "
            f"`policy = Policy(PPO.load({str(path)!r}){needs})`"
        ) from None
    except (InputError, ImportError):
        raise
    except Exception as error:
        raise InputError(f"{path} is not a Stable-Baselines3 model ({error_text(error):.150})") from error


def _may_be_normalised(data: dict[str, Any]) -> bool:
    if data.get("_last_original_obs") is None:
        return False
    # An off-policy model always keeps them. Its last ones stand as text if they are a dict, and can be looked at.
    last = data.get("_last_obs") or {}
    if "buffer_size" not in data or not {"grid", "player"} <= last.keys():
        return True
    return "." in last["grid"].replace("...", "") or max(map(abs, _numbers(last["player"]))) > 1


def _rebuilt(data: dict[str, Any], weights: dict[str, Any]) -> Any:
    if (family := _FAMILIES.get(data["policy_class"]["__module__"])) is None:
        raise _NeedsCode("has a policy class of its own")
    seen, acts = _observation_space(data["observation_space"]), data["action_space"]
    if not re.search(r"\.(Discrete|Actions)'", acts[":type:"]) or int(acts["start"]):
        raise InputError("the model's actions are not Discrete from 0, as a game's are")
    actions = Actions(int(acts["n"]), dict(acts.get("settings", {})), dict(acts.get("later_settings", {})))
    kind = "MultiInput" if isinstance(seen, spaces.Dict) else "Cnn" if any(".cnn." in k for k in weights) else "Mlp"
    build = getattr(import_extra(family[0], "dev", "This model"), kind + family[1])
    # A new network draws its first weights from the user's generator.
    with torch.random.fork_rng(devices=[]), _Room(sum(weight.numel() + 1 for weight in weights.values())):
        network = build(seen, actions, lambda _: 0.0, **_settings(data["policy_kwargs"]))
    network.load_state_dict(weights)
    return network


def _settings(saved: dict[str, Any]) -> dict[str, Any]:
    settings = {name: value for name, value in saved.items() if not name.startswith((":", "optimizer_"))}
    for name, value in settings.items():
        if name == "activation_fn" and (found := _ACTIVATION.fullmatch(value)):
            settings[name] = getattr(torch.nn.modules.activation, found[1])
        elif name == "features_extractor_class" and value == str(Planes):
            settings[name] = Planes
        elif isinstance(value, str):
            raise _NeedsCode(f"has its own {name}")
    return settings


def _observation_space(saved: dict[str, Any]) -> spaces.Space[Any]:
    if "spaces" not in saved:
        return _box(saved["low"], saved["high"], saved["_shape"], saved["dtype"])
    boxes = _PLAIN_BOX.findall(saved["spaces"])
    if len(boxes) != saved["spaces"].count("': "):
        raise _NeedsCode("has observations of its own")
    return spaces.Dict({key: _box(low, high, re.findall(r"\d+", shape), kind) for key, low, high, shape, kind in boxes})


def _box(low: str, high: str, shape: list[Any], dtype: str) -> spaces.Box:
    """The bounds are printed arrays, of which only the extremes matter."""
    sizes = tuple(map(int, shape))
    if math.prod(sizes) > MAX_MEGABYTES << 10:
        raise _NeedsCode("has observations of its own")
    return spaces.Box(min(_numbers(low)), max(_numbers(high)), sizes, np.dtype(dtype).type)


def _numbers(printed: str) -> list[float]:
    return [float(number) for number in re.sub(r"[\[\]]|\.\.\.", " ", printed).split()]
