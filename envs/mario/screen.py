"""What the screen tells a player, whether it is drawn or written."""

import math

import numpy as np
from numpy.typing import NDArray

from playbench.envs.mario.codes import CELL, SCREEN, Status, Tile
from playbench.envs.mario.game import Game

ENDINGS: dict[int, str] = {Status.WIN: "won", Status.LOSE: "lost", Status.TIMEOUT: "out of time"}

# A player is not told what the bricks hold, or where the hidden blocks are.
DISGUISE = np.arange(max(Tile) + 1, dtype=np.uint8)
DISGUISE[[Tile.COIN_BRICK, Tile.POWER_BRICK, Tile.LIFE_BRICK]] = Tile.BRICK
DISGUISE[[Tile.HIDDEN_COIN, Tile.HIDDEN_LIFE]] = Tile.EMPTY


def screen_corner(game: Game) -> tuple[int, int]:
    """The level's pixel at the screen's top left. A low level stands on the bottom edge, a narrow one in the middle."""
    width, height = game.level.width * CELL, game.level.height * CELL
    left = round(game.camera_x) if width >= game.camera_width else (width - game.camera_width) // 2
    return left, min(round(game.camera_y), height - SCREEN)


def seen_tiles(game: Game, first: int, last: int) -> NDArray[np.uint8]:
    """`Game.tiles`, as they look."""
    return DISGUISE[game.tiles(first, last)]


def status_line(game: Game) -> str:
    timed = game.time_left_ms > 0 or game.status == Status.TIMEOUT
    seconds = math.ceil(game.time_left_ms / 1000) if timed else "-"
    return f"coins {game.coins}   jumps {game.result().jumps}   time {seconds}"
