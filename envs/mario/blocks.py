"""The map as it is now: reading tiles, collecting coins and bumping blocks."""

import numpy as np

from playbench.envs.mario.codes import BLOCK_EMPTIED, BRICK_BROKEN, CELL, EventKind, Kind, Mode, Status, Tile
from playbench.envs.mario.state import HALF_WIDTH, Header, Sprite, World, add_sprite, cell, emit, f32, is_walker
from playbench.kernels import inlined, subkernel

_COINS_A_LIFE = 100
_PLANT_HALF_WIDTH = f32(2)
JOLT_SPEED = f32(-10)

# The kinds of probe that a tile stops, as bits.
SOLID, RISING, FALLING = 1, 2, 4
STOPS = np.full(max(Tile) + 1, SOLID | RISING | FALLING, np.uint8)
STOPS[[Tile.EMPTY, Tile.COIN, Tile.FLAG_TOP, Tile.FLAG_POLE, Tile.PLATFORM_BACKDROP, Tile.NARROW_PIPE_GHOST]] = 0
STOPS[[Tile.HIDDEN_LIFE, Tile.HIDDEN_COIN]] = RISING
STOPS[Tile.PLATFORM_SINGLE : Tile.PLATFORM_MIDDLE + 1] = FALLING

NOTHING, _COIN, POWER_UP, _LIFE = range(4)
GIVES = np.full(max(Tile) + 1, NOTHING, np.uint8)
GIVES[[Tile.COIN_BRICK, Tile.COIN_BLOCK, Tile.HIDDEN_COIN]] = _COIN
GIVES[[Tile.POWER_BRICK, Tile.POWER_BLOCK]] = POWER_UP
GIVES[[Tile.LIFE_BRICK, Tile.HIDDEN_LIFE]] = _LIFE


@inlined
def tile_at(world: World, column: int, row: int) -> int:
    """Rows outside the level are empty, and columns outside it repeat the edge."""
    game = world.game
    if not 0 <= row < game.height:
        return 0
    place = world.cells[np.uint64(min(max(column, 0), game.width - 1) * game.height + row)]
    if place.slot >= 0 and world.changed[place.slot >> 6] >> np.uint64(place.slot & 63) & np.uint64(1):
        return int(place.changed_tile)
    return int(place.tile)


@inlined
def _change_tile(world: World, column: int, row: int) -> None:
    if 0 <= column < world.game.width:
        slot = world.cells[column * world.game.height + row].slot
        world.changed[slot >> 6] |= np.uint64(1) << np.uint64(slot & 63)


@subkernel
def gain_coin(game: Header) -> None:
    if game.status != Status.LOSE:
        game.coins += 1
        if game.coins % _COINS_A_LIFE == 0:
            game.lives += 1


@subkernel
def collect_coin(world: World, column: int, row: int) -> None:
    emit(world, EventKind.COLLECT, Tile.COIN)
    world.game.tile_coins += 1
    gain_coin(world.game)
    _change_tile(world, column, row)


@inlined
def emerge(item: Sprite) -> None:
    """An item's move out of its block."""
    item.y -= f32(1)
    item.count += 1


@subkernel
def bump(world: World, column: int, row: int, tile: int, forceful: bool) -> None:
    game = world.game
    content = GIVES[tile]
    if content == NOTHING and tile != Tile.BRICK:
        return
    _jolt(world, column, row - 1)
    if content != NOTHING:
        emit(world, EventKind.BUMP, BLOCK_EMPTIED)
        game.blocks_bumped += 1
        _change_tile(world, column, row)
        if content == _COIN:
            gain_coin(game)
        else:
            kind = Kind.ONE_UP if content == _LIFE else Kind.MUSHROOM if game.mode == Mode.SMALL else Kind.FLOWER
            emerge(add_sprite(world, kind.value, f32(CELL * column + 9), f32(CELL * row + 8), 1))
    elif forceful:
        emit(world, EventKind.BUMP, BRICK_BROKEN)
        game.bricks_broken += 1
        _change_tile(world, column, row)


@inlined
def _jolt(world: World, column: int, row: int) -> None:
    if tile_at(world, column, row) == Tile.COIN:
        collect_coin(world, column, row)
    left, right = f32(CELL * column), f32(CELL * column + CELL)
    for index in range(world.game.listed):
        sprite = world.sprites[index]
        half_width = _PLANT_HALF_WIDTH if sprite.kind == Kind.PLANT else HALF_WIDTH
        if sprite.x + half_width > left and sprite.x - half_width < right and cell(sprite.y - f32(1)) == row:
            if is_walker(sprite.kind) or sprite.kind == Kind.PLANT:
                sprite.removed = True
            elif sprite.kind == Kind.MUSHROOM or sprite.kind == Kind.ONE_UP or sprite.kind == Kind.SHELL:
                sprite.ya = JOLT_SPEED
                sprite.facing = -world.game.player.facing
