"""Mario, by the rules of the Mario AI Framework."""

from playbench.envs.mario.codes import Button, EventKind, Kind, Mode, Status, Tile
from playbench.envs.mario.game import Event, Game
from playbench.envs.mario.interface import Interface
from playbench.envs.mario.recording import Playthrough, Recording
from playbench.envs.mario.result import Result
from playbench.envs.mario.senses import PLAYER_STATE

__all__ = [
    "PLAYER_STATE",
    "Button",
    "Event",
    "EventKind",
    "Game",
    "Interface",
    "Kind",
    "Mode",
    "Playthrough",
    "Recording",
    "Result",
    "Status",
    "Tile",
]
