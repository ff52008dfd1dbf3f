"""The interface that every game offers to general agents."""

from playbench.envs.general.plain import PlainGame
from playbench.envs.general.simulator import Datum, Simulator, Status, View, objects

__all__ = ["Datum", "PlainGame", "Simulator", "Status", "View", "objects"]
