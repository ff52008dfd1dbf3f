"""The constants and records of the rectangle track. Units are pixels and seconds, y points down, and the mass is 1."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.kernels import record
from playbench.levels.rectangle_level import BORDER, HEIGHT, WIDTH, RectangleLevel

FRAME = 0.01
GRAVITY = 300.0
PUSH = 200.0
LINGERING_PUSH = 10.0  # in the frame after a push
FRICTION, SIDE_FRICTION = 0.2, 0.35
RESTITUTION = 0.35
SIDE, AREA, THINNEST, MORPH = 100.0, 10_000.0, 50.0, 3.0
DIAMOND_HALF, DIAMOND_ANGLE = 25.0, 95.0  # the angle is in radians
DIAMOND_POINTS, TIME_POINTS = 100.0, 1000.0

MAX_CONTACTS = 16


class Action(IntEnum):
    NONE = 0
    LEFT = 1
    RIGHT = 2
    MORPH_UP = 3
    MORPH_DOWN = 4


Body = Any
BODY = record(
    x=np.float64,
    y=np.float64,
    vx=np.float64,
    vy=np.float64,
    angle=np.float64,  # clockwise on the screen, from 0 to 2 pi
    cos=np.float64,
    sin=np.float64,
    spin=np.float64,
    width=np.float64,  # along the body's own axes
    height=np.float64,
    frame=np.int32,
    taken=np.uint16,  # a bit for each diamond
    pushed=np.int8,  # -1, 0 or 1, in the last frame
    status=np.uint8,
)

Wall = Any
WALL = record(
    left=np.float64,
    top=np.float64,
    right=np.float64,
    bottom=np.float64,
    friction=np.float64,
    sharp=np.int64,  # a bit for each corner that juts out: top left, top right, bottom left, bottom right
)

Contact = Any
CONTACT = record(
    nx=np.float64,  # the normal, out of the wall
    ny=np.float64,
    gap=np.float64,  # negative where they overlap
    friction=np.float64,
    normal_arm=np.float64,
    tangent_arm=np.float64,
    normal_mass=np.float64,
    tangent_mass=np.float64,
    target=np.float64,  # the least speed along the normal
    normal_impulse=np.float64,
    tangent_impulse=np.float64,
)


class World(NamedTuple):
    """A level as kernels see it, with room for their work. So no two threads may share one."""

    walls: NDArray[Any]
    diamonds: NDArray[np.float64]
    frames: int
    near: NDArray[np.int64]  # the walls that the broad phase found
    contacts: NDArray[Any]


def walls_of(level: RectangleLevel) -> NDArray[Any]:
    """The level's walls, and then the four borders."""
    far = float(WIDTH)
    inner = [(x, y, x + width, y + height, FRICTION, 0) for x, y, width, height in level.walls]
    borders = [
        (-far, -far, BORDER, HEIGHT + far, SIDE_FRICTION, 0),
        (WIDTH - BORDER, -far, WIDTH + far, HEIGHT + far, SIDE_FRICTION, 0),
        (-far, -far, WIDTH + far, BORDER, FRICTION, 0),
        (-far, HEIGHT - BORDER, WIDTH + far, HEIGHT + far, FRICTION, 0),
    ]
    walls = np.array(inner + borders, WALL)

    def solid(x: NDArray[Any], y: NDArray[Any]) -> Any:
        x, y = x[:, None], y[:, None]
        return ((walls["left"] <= x) & (x <= walls["right"]) & (walls["top"] <= y) & (y <= walls["bottom"])).any(axis=1)

    for bit, (dx, dy) in enumerate([(-0.1, -0.1), (0.1, -0.1), (-0.1, 0.1), (0.1, 0.1)]):
        x, y = walls["left" if dx < 0 else "right"], walls["top" if dy < 0 else "bottom"]
        walls["sharp"] |= ~(solid(x + dx, y - dy) | solid(x - dx, y + dy)) << bit
    return walls
