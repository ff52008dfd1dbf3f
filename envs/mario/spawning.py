"""The camera, and the sprites that come and go with it."""

import numpy as np

from playbench.envs.mario.blocks import tile_at
from playbench.envs.mario.codes import CELL, SCREEN, EventKind, Kind, Tile
from playbench.envs.mario.player import lose
from playbench.envs.mario.sprites import PLANT_HOME, move_newborn
from playbench.envs.mario.state import Header, Words, World, add_sprite, cell, emit, f32
from playbench.kernels import inlined

SIDE_MARGIN, BOTTOM_MARGIN = 64, 32  # pixels beyond which a sprite is gone
CANNON_PERIOD = 100  # ticks


@inlined
def place_camera(game: Header) -> None:
    game.camera_x = _camera(game.player.x, game.camera_width, CELL * game.width)
    game.camera_y = _camera(game.player.y, SCREEN, CELL * game.height)


@inlined
def _camera(centre: f32, size: int, level_size: int) -> f32:
    start = centre - f32(size) / f32(2)
    if start + f32(size) > f32(level_size):
        start = f32(level_size - size)
    return max(start, f32(0))


@inlined
def despawn(world: World) -> int:
    """Remove what has left the camera or the level, and count the fireballs that remain."""
    game = world.game
    left = game.camera_x - f32(SIDE_MARGIN)
    right = (game.camera_x + f32(game.camera_width)) + f32(SIDE_MARGIN)
    bottom = f32(CELL * game.height + BOTTOM_MARGIN)
    fireballs = 0
    for index in range(game.listed - 1, -1, -1):
        sprite = world.sprites[index]
        if sprite.x < left or sprite.x > right or sprite.y > bottom:
            sprite.removed = True
            # The framework compares with the screen's height here, not the level's.
            if sprite.kind <= Kind.PLANT and sprite.y > f32(SCREEN + BOTTOM_MARGIN):
                emit(world, EventKind.FALL_KILL, sprite.kind)
                game.kills_fall += 1
        elif sprite.kind == Kind.FIREBALL:
            fireballs += 1
    if game.player.y > bottom:
        lose(world)
    return fireballs


@inlined
def spawn(world: World) -> None:
    """Spawn the marks that have entered the window, and fire the cannons in it."""
    game = world.game
    left, right = cell(game.camera_x) - 1, cell(game.camera_x + f32(game.camera_width)) + 1
    top, bottom = max(cell(game.camera_y) - 1, 0), min(cell(game.camera_y + f32(SCREEN)) + 1, game.height - 1)
    firing = game.tick % CANNON_PERIOD == 0

    # Mostly no column is new, or just one.
    first, last = left, right
    if not firing and top >= game.window_top and bottom <= game.window_bottom:
        if left >= game.window_left:
            first = max(left, game.window_right + 1)
        if right <= game.window_right:
            last = min(right, game.window_left - 1)
    for column in range(first, last + 1):
        column_seen = game.window_left <= column <= game.window_right
        inside = 0 <= column < game.width
        for row in range(top, bottom + 1):
            seen = column_seen and game.window_top <= row <= game.window_bottom
            if inside and not seen and world.cells[column * game.height + row].mark != Kind.NONE:
                _spawn_mark(world, column, row)
            if firing and tile_at(world, column, row) == Tile.CANNON_HEAD:
                _fire_cannon(world, column, row)
    game.window_left, game.window_right, game.window_top, game.window_bottom = left, right, top, bottom


@inlined
def _towards_player(game: Header, column: int) -> int:
    middle = f32(CELL * column + 8)
    if middle > game.player.x + f32(CELL):
        return -1
    return 1 if middle < game.player.x - f32(CELL) else 0


@inlined
def _spawn_mark(world: World, column: int, row: int) -> None:
    game = world.game
    mark = column * game.height + row
    for index in range(game.listed):
        if world.sprites[index].mark == mark:
            return
    kind = int(world.cells[mark].mark)
    x, y = (17, PLANT_HOME) if kind == Kind.PLANT else (8, 15)
    facing = -1 if _towards_player(game, column) < 0 else 1
    enemy = add_sprite(world, kind, f32(CELL * column + x), f32(CELL * row + y), facing)
    enemy.mark = mark
    move_newborn(world, enemy)


@inlined
def _fire_cannon(world: World, column: int, row: int) -> None:
    facing = _towards_player(world.game, column)
    if facing != 0:
        x, y = f32(CELL * column + 8 + 8 * facing), f32(CELL * row + 15)
        move_newborn(world, add_sprite(world, Kind.BULLET.value, x, y, facing))


@inlined
def settle_list(world: World) -> None:
    """Newborns join the list, and removed sprites leave it."""
    game, sprites = world.game, world.sprites
    # The firstborn leads the list, which lies reversed.
    low, high = int(game.listed), game.sprite_count - 1
    while low < high:
        _swap(sprites[low : low + 1].view(np.uint64), sprites[high : high + 1].view(np.uint64))
        low, high = low + 1, high - 1
    kept = 0
    for index in range(game.sprite_count):
        if not sprites[index].removed:
            if kept != index:
                sprites[kept] = sprites[index]
            kept += 1
    game.listed = game.sprite_count = kept


@inlined
def _swap(first: Words, second: Words) -> None:
    for word in range(len(first)):
        first[word], second[word] = second[word], first[word]
