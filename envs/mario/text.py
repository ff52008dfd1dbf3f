"""A game of Mario as text, for a terminal."""

import numpy as np

from playbench.envs.mario.codes import CELL, SCREEN, Kind, Mode, Tile
from playbench.envs.mario.game import Game
from playbench.envs.mario.screen import ENDINGS, screen_corner, seen_tiles, status_line

# The symbols of level files, where those have one.
_TILES = {
    "X": [Tile.GROUND],
    "#": [Tile.STAIR],
    "B": [Tile.CANNON_HEAD],
    "b": [Tile.CANNON_NECK, Tile.CANNON_BASE],
    "S": [Tile.BRICK],
    "?": [Tile.POWER_BLOCK, Tile.COIN_BLOCK],
    "D": [Tile.USED_BLOCK],
    "o": [Tile.COIN],
    "<": [Tile.PIPE_TOP_LEFT],
    ">": [Tile.PIPE_TOP_RIGHT],
    "[": [Tile.PIPE_LEFT],
    "]": [Tile.PIPE_RIGHT],
    "t": [Tile.NARROW_PIPE_TOP, Tile.NARROW_PIPE],
    "F": [Tile.FLAG_TOP, Tile.FLAG_POLE],
    "%": [Tile.PLATFORM_SINGLE, Tile.PLATFORM_LEFT, Tile.PLATFORM_RIGHT, Tile.PLATFORM_MIDDLE],
    "|": [Tile.PLATFORM_BACKDROP],
}
_SYMBOL = np.full(max(Tile) + 1, "-")
for _symbol, _tiles in _TILES.items():
    _SYMBOL[_tiles] = _symbol
_SPRITES = dict(zip(range(Kind.GOOMBA, Kind.FIREBALL + 1), "ggrrkkyy=Pmfsu*", strict=True))


def describe_game(game: Game) -> str:
    """What the camera sees, a character a cell, under a status line.

    Tiles and enemies have the symbols of level files, and M is the player. The others are = bullet, P plant, s shell,
    m mushroom, f flower, u extra life and * fireball.

    >>> from playbench.levels import Level
    >>> print(describe_game(Game(Level.parse("--?----\\nM---g-F\\nXXXXXXX"))))
    coins 0   jumps 0   time 30   small
    --?----
    M---g-F
    XXXXXXX
    """
    left, top = (max(round(pixels / CELL), 0) for pixels in screen_corner(game))
    cells = _SYMBOL[seen_tiles(game, left, left + game.camera_width // CELL)[top : top + SCREEN // CELL]]
    marks = [
        (_SPRITES[kind].upper() if winged else _SPRITES[kind], x, y)
        for kind, x, y, winged in game.bodies()[["kind", "x", "y", "winged"]].tolist()
    ]
    if game.mode != Mode.SMALL and not game.ducking:
        marks.append(("M", game.x, game.y - CELL))
    for symbol, x, y in [*marks, ("M", game.x, game.y)]:
        row, column = int(y // CELL) - top, int(x // CELL) - left
        if 0 <= row < cells.shape[0] and 0 <= column < cells.shape[1]:
            cells[row, column] = symbol
    status = f"{status_line(game)}   {Mode(game.mode).name.lower()}   {ENDINGS.get(game.status, '')}"
    return "\n".join([status.rstrip(), *map("".join, cells)])
