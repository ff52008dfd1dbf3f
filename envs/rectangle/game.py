"""The rectangle track behind the general interface."""

import numpy as np

from playbench.envs.general.compiled import Portable, blank_view, one_for_each, repeated
from playbench.envs.general.simulator import Datum, Numbers, Seeds, Simulator, States, View, objects
from playbench.envs.rectangle.rules import make_room, play_all, show_all
from playbench.envs.rectangle.state import BODY, CONTACT, FRAME, MAX_CONTACTS, SIDE, Action, walls_of
from playbench.errors import InputError
from playbench.files import PathLike
from playbench.kernels import Bare
from playbench.levels.rectangle_level import RectangleLevel


class Rectangle(Simulator, Portable):
    """Geometry Friends' rectangle track: a box that slides, morphs and topples to collect diamonds.

    A step is a frame of 10 ms. The game has no chance. `level` is a level, a built-in one's number, or `FILE#3`.
    """

    name = "rectangle"
    actions = tuple(action.name.lower().replace("_", " ") for action in Action)
    budget = 10_000

    def __init__(self, level: RectangleLevel | int | PathLike = 1) -> None:
        self.level = level if isinstance(level, RectangleLevel) else RectangleLevel.named(level)
        self.walls = walls_of(self.level)
        self.diamonds = np.array(self.level.diamonds, np.float64)
        self.frames = round(self.level.time_limit / FRAME)
        self.data = (
            *(Datum("player", 0, name) for name in ("x", "y", "vx", "vy", "angle", "spin", "width", "height")),
            *objects("diamond", len(self.diamonds), x="number", y="number", taken="flag"),
            *objects("game", 1, time_left="number"),
        )
        self._first = np.zeros(1, BODY)
        self._first[["x", "y", "cos", "width", "height"]] = (*self.level.start, 1.0, SIDE, SIDE)
        if not make_room(self._worlds(1), self._first):
            raise InputError("the rectangle starts inside a wall, at ({:g}, {:g})".format(*self.level.start))

    def _worlds(self, workers: int) -> Bare:
        """The parts of a `World`, with a row of scratch for each worker."""
        empty = self.device.empty
        near, contacts = empty((workers, len(self.walls)), np.int64), empty((workers, MAX_CONTACTS), CONTACT)
        return self.walls, self.diamonds, self.frames, near, contacts

    def start(self, seeds: Seeds) -> States:
        return repeated(self._first, len(seeds), self.device)

    def step(self, states: States, actions: Numbers, hold: int = 1) -> Numbers:
        played: Numbers = self.device.empty(one_for_each(states, actions), np.int64)
        workers = self.device.workers(len(states), 8 * len(self.walls) + MAX_CONTACTS * CONTACT.itemsize)
        self.device.run(play_all, workers, self._worlds(workers), states, actions, hold, played)
        return played

    def view(self, states: States) -> View:
        view = blank_view(self, len(states), self.device)
        view.legal[:] = True
        self.device.run(show_all, len(states), self.diamonds, self.frames, states, view.data, view.scores, view.status)
        return view
