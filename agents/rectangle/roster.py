"""The rectangle's own agents by name."""

import functools
import itertools
from collections.abc import Callable

from playbench.agents.general.mind import Agent
from playbench.agents.general.playing import start_of, turns
from playbench.agents.rectangle.planner import Planner
from playbench.agents.rectangle.terrain import rectangle_of
from playbench.agents.rectangle.thesis import ThesisRectangle
from playbench.envs.general import Simulator
from playbench.envs.rectangle import Rectangle
from playbench.errors import InputError
from playbench.files import PathLike
from playbench.levels.rectangle_level import RectangleLevel


def _ready(agent: Agent, simulator: Simulator, learnt: PathLike | None) -> Agent:
    rectangle_of(simulator)
    if learnt is not None:
        raise InputError(f"this agent learns nothing, so it has no use for {learnt}")
    _load_kernels(agent)
    return agent


@functools.cache
def _load_kernels(agent: Agent) -> None:
    """Play a little in an empty room, so that no real move waits for compiled code."""
    game = Rectangle(RectangleLevel((640, 710), ((200, 710), (1000, 710))))
    list(itertools.islice(turns(game, agent, start_of(game)), 10))


RECTANGLE_AGENTS: dict[str, Callable[[Simulator, PathLike | None], Agent]] = {
    "planner": functools.partial(_ready, Planner),
    "thesis-rectangle": functools.partial(_ready, ThesisRectangle),
}
