"""Moving a body through the tiles, one axis at a time."""

import numpy as np

from playbench.envs.mario.blocks import FALLING, RISING, SOLID, STOPS, bump, collect_coin, tile_at
from playbench.envs.mario.codes import CELL, Kind, Mode, Tile
from playbench.envs.mario.state import HALF_WIDTH, Sprite, World, cell, f32
from playbench.kernels import inlined

_LONGEST_STEP = f32(8)  # pixels


@inlined
def move_sideways(world: World, body: Sprite, distance: f32) -> bool:
    """Move a body, and say whether it was stopped."""
    while distance != 0:
        step = min(max(distance, -_LONGEST_STEP), _LONGEST_STEP)
        distance -= step
        if _wall_ahead(world, body, step):
            if step > 0:
                body.x = f32(CELL * int((body.x + HALF_WIDTH) / f32(CELL) + f32(1))) - HALF_WIDTH - f32(1)
            else:
                body.x = f32(CELL * cell(body.x - HALF_WIDTH)) + HALF_WIDTH
            return True
        body.x += step
    return False


@inlined
def move_vertically(world: World, body: Sprite, distance: f32) -> bool:
    """Move a body, and say whether it was stopped. Landing keeps ya, which then presses the body to the floor."""
    while distance != 0:
        step = min(max(distance, -_LONGEST_STEP), _LONGEST_STEP)
        distance -= step
        if step < 0:
            if ceiling_above(world, body, step):
                body.y = f32(CELL * cell(body.y - f32(body.height))) + f32(body.height)
                body.ya = f32(0)
                return True
        elif _floor_below(world, body, step):
            feet = body.y - f32(1) if body.kind == Kind.PLAYER else body.y
            body.y = f32(CELL * int(feet / f32(CELL) + f32(1)) - 1)
            body.grounded = True
            return True
        body.y += step
    return False


@inlined
def _probe(world: World, body: Sprite, column: int, row: int) -> int:
    """The tile that a probe meets. The body's own cell is always open, and the player collects a coin."""
    tile = tile_at(world, column, row)
    if tile == Tile.EMPTY or (row == cell(body.y) and column == cell(body.x)):
        return 0
    if tile == Tile.COIN and body.kind == Kind.PLAYER:
        collect_coin(world, column, row)
    return tile


@inlined
def _wall_ahead(world: World, body: Sprite, step: f32) -> bool:
    column = cell((body.x + step) + (HALF_WIDTH if step > 0 else -HALF_WIDTH))
    blocked = False
    if not _has_headroom(world, column, cell(body.y)):
        for halves in range(2, -1, -1):
            row = cell(body.y - f32(halves * (body.height // 2)))
            tile = _probe(world, body, column, row)
            if STOPS[tile] & SOLID:
                blocked = True
                if body.kind == Kind.SHELL:
                    bump(world, column, row, tile, True)
    if body.grounded and (body.kind == Kind.RED_KOOPA or body.kind == Kind.WINGED_RED_KOOPA):
        return blocked or not STOPS[tile_at(world, column, int(body.y / f32(CELL) + f32(1)))] & FALLING
    return blocked


@inlined
def ceiling_above(world: World, body: Sprite, step: f32) -> bool:
    row = cell((body.y + step) - f32(body.height))
    for offset in (f32(0), -HALF_WIDTH, HALF_WIDTH):
        column = cell(body.x + offset)
        tile = _probe(world, body, column, row)
        if STOPS[tile] & RISING:
            if body.kind == Kind.PLAYER:
                bump(world, column, row, tile, world.game.mode != Mode.SMALL)
            return True
    return False


@inlined
def _floor_below(world: World, body: Sprite, step: f32) -> bool:
    feet = body.y + step
    left, right = cell(body.x - HALF_WIDTH), cell(body.x + HALF_WIDTH)
    # Two probes at the feet, and two a pixel lower, which alone feel platforms. Mostly they lie in one row.
    upper, lower = cell(feet), cell(feet + f32(1))
    if upper != lower:
        for column in (left, right):
            if STOPS[_probe(world, body, column, upper)] & SOLID:
                return True
    first = STOPS[_probe(world, body, left, lower)]
    if first & (SOLID if upper == lower else FALLING):
        return True
    return bool((first | STOPS[_probe(world, body, right, lower)]) & FALLING)


@inlined
def _has_headroom(world: World, column: int, row: int) -> bool:
    game = world.game
    inside = 0 <= row < game.height and 0 <= column < game.width
    return bool(inside and world.cells[np.uint64(column * game.height + row)].headroom)
