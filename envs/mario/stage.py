"""From a level's symbols to its cells, its start and exit, and the room that a game on it needs."""

import numpy as np
from numpy.typing import NDArray

from playbench.envs.mario.codes import CELL, Kind, Tile
from playbench.envs.mario.state import MAX_SPRITES, NO_MARK, NO_SLOT, Header, Records
from playbench.kernels import kernel, subkernel
from playbench.sharing import share

Bytes = NDArray[np.uint8]


def _by_symbol(values: dict[str, int]) -> Bytes:
    table = np.zeros(256, np.uint8)
    for symbols, value in values.items():
        table[list(symbols.encode())] = value
    return table


_TILE = _by_symbol(
    {
        "X": Tile.GROUND,
        "#": Tile.STAIR,
        "D": Tile.USED_BLOCK,
        "S": Tile.BRICK,
        "C": Tile.COIN_BRICK,
        "Q!": Tile.COIN_BLOCK,
        "U": Tile.POWER_BRICK,
        "?@": Tile.POWER_BLOCK,
        "L": Tile.LIFE_BRICK,
        "1": Tile.HIDDEN_LIFE,
        "2": Tile.HIDDEN_COIN,
        "o": Tile.COIN,
        "%": Tile.PLATFORM_SINGLE,
        "|": Tile.PLATFORM_BACKDROP,
        "B*": Tile.CANNON_HEAD,
        "b": Tile.CANNON_NECK,
        "<tT": Tile.PIPE_TOP_LEFT,
        ">": Tile.PIPE_TOP_RIGHT,
        "[": Tile.PIPE_LEFT,
        "]": Tile.PIPE_RIGHT,
    }
)
_MARK = _by_symbol({"E": Kind.GOOMBA} | dict(zip("gGrRkKyY", range(Kind.GOOMBA, Kind.BULLET), strict=True)))
_IS_FLOOR = _by_symbol({"X#SCUDQ!?@B%tT<>[]": True})
_GIVES_ITEM = _by_symbol({"U?@L1": True})
_GIVES_COIN = _by_symbol({"CQ!2": True})
_START, _EXIT, _PLATFORM, _CANNON, _CANNON_HEAD, _CANNON_BASE, _PIPE, _PLANT_PIPE = b"MF%*BbtT"
_FLAG_HEIGHT = 11  # cells above the exit
_BODY_ROWS = 3  # the most that one body spans
_FIREBALL_ROOM = 4
_BULLET_SPACING = 400  # pixels that a bullet flies between two shots of its cannon


@kernel
def stage_levels(levels: Bytes, cells: Records, games: Records) -> None:
    """Fill in each level's cells, and what it fixes of its game's header. The camera's width must be set."""
    for index in share(0, len(levels)):
        symbols, game = levels[index], games[index]
        game.height, game.width = symbols.shape
        _lay_tiles(symbols, cells[index])

        game.start_column, game.start_row = _find(symbols, _START, 0)
        player = game.player
        player.kind, player.facing, player.mark = Kind.PLAYER, 1, NO_MARK
        player.x, player.y = CELL * game.start_column + 8, CELL * game.start_row + 15

        game.exit_column, exit_row = _find(symbols, _EXIT, game.width - 1)
        top = max(1, exit_row - _FLAG_HEIGHT)
        for row in range(top, max(top, exit_row) + 1):
            cells[index, game.exit_column * game.height + row].tile = Tile.FLAG_TOP if row == top else Tile.FLAG_POLE

        game.window_left, game.window_right = 0, -1
        _note_headroom(cells[index], game)
        _reserve_room(symbols, cells[index], game)


@subkernel
def _symbol(symbols: Bytes, row: int, column: int) -> int:
    return int(symbols[row, column]) if row >= 0 and 0 <= column < symbols.shape[1] else 0


@subkernel
def _is_pipe(symbols: Bytes, row: int, column: int) -> bool:
    symbol = _symbol(symbols, row, column)
    return symbol in (_PIPE, _PLANT_PIPE)


@subkernel
def _lay_tiles(symbols: Bytes, cells: Records) -> None:
    height, width = symbols.shape
    for column in range(width):
        for row in range(height):
            symbol = symbols[row, column]
            tile = int(_TILE[symbol])
            if symbol == _PLATFORM:
                tile += _symbol(symbols, row, column + 1) == _PLATFORM
                tile += 2 * (_symbol(symbols, row, column - 1) == _PLATFORM)
            elif symbol == _CANNON:
                tile += _symbol(symbols, row - 1, column) == _CANNON
                tile += _symbol(symbols, row - 2, column) == _CANNON
            elif symbol == _CANNON_BASE:
                tile += _symbol(symbols, row - 2, column) == _CANNON_HEAD
            elif _is_pipe(symbols, row, column):
                left = int(cells[(column - 1) * height + row].tile) if column > 0 else 0
                tile = _pipe_tile(symbols, row, column, left)
            place = cells[column * height + row]
            place.tile, place.mark = tile, _MARK[symbol]
            if symbol == _PLANT_PIPE and tile == Tile.PIPE_TOP_LEFT:
                place.mark = Kind.PLANT


@subkernel
def _pipe_tile(symbols: Bytes, row: int, column: int, left_tile: int) -> int:
    right_half = int(left_tile == Tile.PIPE_TOP_LEFT or left_tile == Tile.PIPE_LEFT)
    shaft = int(_is_pipe(symbols, row - 1, column))
    alone = not _is_pipe(symbols, row, column - 1) and not _is_pipe(symbols, row, column + 1)
    if alone and 0 < column < symbols.shape[1] - 1:
        return Tile.NARROW_PIPE_TOP + right_half + shaft
    return Tile.PIPE_TOP_LEFT + right_half + 2 * shaft


@subkernel
def _find(symbols: Bytes, wanted: int, default_column: int) -> tuple[int, int]:
    """The column and row of the last such symbol, or else the lowest place with a floor in the default column."""
    height, width = symbols.shape
    for row in range(height - 1, -1, -1):
        for column in range(width - 1, -1, -1):
            if symbols[row, column] == wanted:
                return column, row
    for row in range(height - 2, -1, -1):
        if _IS_FLOOR[symbols[row + 1, default_column]] and not _IS_FLOOR[symbols[row, default_column]]:
            return default_column, row
    return default_column, -1


@subkernel
def _note_headroom(cells: Records, game: Header) -> None:
    for column in range(game.width):
        lowest_filled = -_BODY_ROWS
        for row in range(game.height):
            place = cells[column * game.height + row]
            if place.tile != Tile.EMPTY:
                lowest_filled = row
            place.headroom = row - lowest_filled >= _BODY_ROWS


@subkernel
def _reserve_room(symbols: Bytes, cells: Records, game: Header) -> None:
    """Give a bit to each tile that can change, and bound the number of sprites that can exist at once."""
    slots = 0
    sprites = _FIREBALL_ROOM
    # Each way; bullets vanish 64 pixels beyond the camera.
    bullets_a_cannon = 2 * ((game.camera_width + 128) // _BULLET_SPACING + 2)
    for column in range(game.width):
        for row in range(game.height):
            place, symbol = cells[column * game.height + row], symbols[row, column]
            place.slot = NO_SLOT
            if place.mark != Kind.NONE:
                sprites += 2  # a koopa and its shell overlap for a tick
            if place.tile == Tile.FLAG_TOP or place.tile == Tile.FLAG_POLE:
                continue
            gives = _GIVES_ITEM[symbol] or _GIVES_COIN[symbol]
            if gives or place.tile == Tile.BRICK or place.tile == Tile.COIN:
                place.slot, place.changed_tile = slots, Tile.USED_BLOCK if gives else Tile.EMPTY
                slots += 1
            born = bullets_a_cannon if place.tile == Tile.CANNON_HEAD else int(_GIVES_ITEM[symbol])
            # An edge column repeats outside the level, where its blocks never run empty.
            sprites += MAX_SPRITES if born and (column == 0 or column == game.width - 1) else born
    game.change_words = (slots + 63) // 64
    game.sprite_room, game.has_sprites = min(sprites, MAX_SPRITES), sprites > _FIREBALL_ROOM
