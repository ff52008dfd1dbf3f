"""Let agents play game content, measure what happened, and search for better content.

Importing this registers the Gymnasium environments. Everything else loads when it is first used.
"""

import importlib
from types import ModuleType

import gymnasium

__version__ = "0.1.0"

gymnasium.register(
    "playbench/Mario-v0",
    entry_point="playbench.envs.mario.single:MarioEnv",
    vector_entry_point="playbench.envs.mario.vector:MarioVectorEnv",
    # It makes these wrappers' checks itself, in less time.
    order_enforce=False,
    disable_env_checker=True,
)
gymnasium.register(
    "playbench/TopTrumps-v0",
    entry_point="playbench.envs.toptrumps.single:TopTrumpsEnv",
    vector_entry_point="playbench.envs.toptrumps.vector:TopTrumpsVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)
for _name, _game in {"Cards": "Cards", "Motif": "Motif", "PTSP": "Ptsp", "Rectangle": "Rectangle"}.items():
    gymnasium.register(
        f"playbench/{_name}-v0",
        entry_point=f"playbench.envs.{_game.lower()}.staging:{_game}Env",
        vector_entry_point=f"playbench.envs.{_game.lower()}.staging:{_game}VectorEnv",
        order_enforce=False,
        disable_env_checker=True,
    )


def __getattr__(name: str) -> ModuleType:
    if name not in ("agents", "envs", "levels", "optim", "suites", "workflows"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f"{__name__}.{name}")
