"""Mario, by the rules of the Mario AI Framework."""

from playbench.envs.mario.codes import Button, EventKind, Kind, Mode, Status, Tile
from playbench.envs.mario.game import Event, Game
from playbench.envs.mario.result import Result

__all__ = ["Button", "Event", "EventKind", "Game", "Kind", "Mode", "Result", "Status", "Tile"]
