"""The rectangle track behind the general interface."""

import numpy as np

from playbench.envs.general.compiled import blank_view, one_for_each
from playbench.envs.general.simulator import Datum, Numbers, Seeds, Simulator, States, View, objects
from playbench.envs.rectangle.rules import make_room, play_all, show_all
from playbench.envs.rectangle.state import BODY, CONTACT, FRAME, MAX_CONTACTS, SIDE, Action, walls_of
from playbench.errors import InputError
from playbench.files import PathLike
from playbench.kernels import Bare
from playbench.levels.rectangle_level import RectangleLevel


class Rectangle(Simulator):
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
        self.first = np.zeros(1, BODY)
        self.first[["x", "y", "cos", "width", "height"]] = (*self.level.start, 1.0, SIDE, SIDE)
        if not make_room(self._world(), self.first):
            raise InputError("the rectangle starts inside a wall, at ({:g}, {:g})".format(*self.level.start))

    def _world(self) -> Bare:
        """The parts of a `World`, with scratch of its own."""
        near, contacts = np.empty(len(self.walls), np.int64), np.empty(MAX_CONTACTS, CONTACT)
        return self.walls, self.diamonds, self.frames, near, contacts

    def start(self, seeds: Seeds) -> States:
        return self.first.repeat(len(seeds))

    def step(self, states: States, actions: Numbers, hold: int = 1) -> Numbers:
        played = np.empty(one_for_each(states, actions), np.int64)
        play_all(self._world(), states, actions, hold, played)
        return played

    def view(self, states: States) -> View:
        view = blank_view(self, len(states))
        view.legal.fill(True)
        show_all(self.diamonds, self.frames, states, view.data, view.scores, view.status)
        return view
