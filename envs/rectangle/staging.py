"""The rectangle track as an environment, and its keys."""

from types import MappingProxyType
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from playbench.devices import Device
from playbench.envs.general.compiled import RUNNING
from playbench.envs.general.environments import BatchEnv, SingleEnv
from playbench.envs.general.simulator import Floats, States
from playbench.envs.general.staging import RESTART, SKIP, Rows, Scene, Staging
from playbench.envs.rectangle.game import Rectangle
from playbench.envs.rectangle.rules import play, score_of
from playbench.envs.rectangle.senses import SIZE, sense
from playbench.envs.rectangle.state import CONTACT, MAX_CONTACTS, Action, World
from playbench.files import PathLike
from playbench.kernels import kernel
from playbench.levels.rectangle_level import RectangleLevel
from playbench.sharing import share, worker

_KEYS = {Action.LEFT: "left a", Action.RIGHT: "right d", Action.MORPH_UP: "up w", Action.MORPH_DOWN: "down s"}


@kernel
def _turn(
    first: int,
    end: int,
    rows: Rows,
    hold: int,
    start: States,
    walls: NDArray[Any],
    diamonds: Floats,
    frames: int,
    near: NDArray[np.int64],
    contacts: NDArray[Any],
) -> None:
    bodies, _, commands, seen, scores, over = rows
    world = World(walls, diamonds, frames, near[worker()], contacts[worker()])
    for row in share(first, end):
        if commands[row] == RESTART:
            bodies[row] = start[0]
        body = bodies[row]
        if commands[row] >= 0:
            play(world, body, commands[row], hold)
        if commands[row] != SKIP:
            scores[row], over[row] = score_of(body, frames), body.status != RUNNING
            sense(body, walls, diamonds, frames, seen[row])


class RectangleStaging(Staging):
    """Observation: The body, wall sensors and the nearest diamonds. docs/rectangle.md has the layout."""

    title, pace, real_time = "Geometry Friends: the rectangle", 100, True
    keys = MappingProxyType({key: action.value for action, keys in _KEYS.items() for key in keys.split()})
    controls = "Left, right: push  ·  Up: taller  ·  Down: flatter"
    turn = _turn
    game: Rectangle

    def __init__(self, level: RectangleLevel | int | PathLike = 1) -> None:
        self.game = Rectangle(level)
        self.observation_space = spaces.Box(-1, 1, (SIZE,), np.float32)
        self.scratch_bytes = 8 * len(self.game.walls) + MAX_CONTACTS * CONTACT.itemsize

    def content(self, device: Device, workers: int) -> tuple[Any, ...]:
        game = self.game
        near, contacts = (
            device.empty((workers, len(game.walls)), np.int64),
            device.empty((workers, MAX_CONTACTS), CONTACT),
        )
        return *device.put((game.first, game.walls, game.diamonds)), game.frames, near, contacts

    def scene(self) -> Scene:
        from playbench.envs.rectangle.drawing import RectangleScene

        return RectangleScene(self.game)


class RectangleEnv(SingleEnv, stage=RectangleStaging):
    """One game of "playbench/Rectangle-v0"."""


class RectangleVectorEnv(BatchEnv, stage=RectangleStaging):
    """Many games of "playbench/Rectangle-v0"."""
