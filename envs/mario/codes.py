"""The game's integer codes. They are those of the Mario AI Framework."""

from enum import IntEnum

CELL = 16  # pixels
SCREEN = 256  # pixels; the camera's height, and its width unless another is given
TICK_MS = 30


class Button(IntEnum):
    """An action is the sum of the buttons held."""

    LEFT = 1
    RIGHT = 2
    DOWN = 4
    SPEED = 8
    JUMP = 16


class Status(IntEnum):
    RUNNING = 0
    WIN = 1
    LOSE = 2
    TIMEOUT = 3


class Mode(IntEnum):
    SMALL = 0
    LARGE = 1
    FIRE = 2


class Kind(IntEnum):
    """A sprite's type. A walker that loses its wings keeps its type."""

    NONE = 0
    PLAYER = 1
    GOOMBA = 2
    WINGED_GOOMBA = 3
    RED_KOOPA = 4
    WINGED_RED_KOOPA = 5
    GREEN_KOOPA = 6
    WINGED_GREEN_KOOPA = 7
    SPIKY = 8
    WINGED_SPIKY = 9
    BULLET = 10
    PLANT = 11
    MUSHROOM = 12
    FLOWER = 13
    SHELL = 14
    ONE_UP = 15
    FIREBALL = 16


class Tile(IntEnum):
    EMPTY = 0
    GROUND = 1
    STAIR = 2
    CANNON_HEAD = 3
    CANNON_NECK = 4
    CANNON_BASE = 5
    BRICK = 6
    COIN_BRICK = 7
    POWER_BLOCK = 8
    COIN_BLOCK = 11
    USED_BLOCK = 14
    COIN = 15
    PIPE_TOP_LEFT = 18
    PIPE_TOP_RIGHT = 19
    PIPE_LEFT = 20
    PIPE_RIGHT = 21
    FLAG_TOP = 39
    FLAG_POLE = 40
    PLATFORM_SINGLE = 43
    PLATFORM_LEFT = 44
    PLATFORM_RIGHT = 45
    PLATFORM_MIDDLE = 46
    PLATFORM_BACKDROP = 47
    HIDDEN_LIFE = 48
    HIDDEN_COIN = 49
    POWER_BRICK = 50
    LIFE_BRICK = 51
    NARROW_PIPE_TOP = 52
    NARROW_PIPE = 53
    NARROW_PIPE_GHOST = 54  # a narrow shaft beside a pipe's left half; it blocks nothing


class EventKind(IntEnum):
    BUMP = 1
    STOMP_KILL = 2
    FIRE_KILL = 3
    SHELL_KILL = 4
    FALL_KILL = 5
    JUMP = 6
    LAND = 7
    COLLECT = 8
    HURT = 9
    KICK = 10
    LOSE = 11
    WIN = 12


# The parameters of BUMP.
BRICK_BROKEN = 22
BLOCK_EMPTIED = 24
