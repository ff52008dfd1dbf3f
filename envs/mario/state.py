"""How a game lies in memory.

A game is one array of 64-bit words: a header, a bit for each tile that can change, the sprites, and the latest tick's
events. The sprites in use come first, so a copy takes only the front of the array. The level's cells stand apart: they
never change, and copies share them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.envs.mario.codes import CELL, Kind
from playbench.kernels import expanded, inlined, record, subkernel

# Record fields are opaque to mypy.
Sprite = Any
Header = Any
Records = NDArray[Any]
Words = NDArray[np.uint64]

f32 = np.float32

MAX_SPRITES = 4096
NO_MARK = -1
NO_SLOT = -1
HALF_WIDTH = f32(4)  # pixels, of every body but a plant

LEVEL_CELL = record(
    tile="u1",
    changed_tile="u1",  # what the tile becomes when it is collected, broken or emptied
    mark="u1",  # the Kind that spawns here
    headroom="?",  # this cell and the two above are empty, so nothing there can stop a body
    slot="i4",  # the bit that says whether it has changed
)

SPRITE = record(
    x="f4",
    y="f4",
    ya="f4",
    mark="i4",  # the index of the cell that it spawned from
    last_column="i4",  # its cell before its latest move
    last_row="i2",
    kind="u1",
    height="u1",
    facing="i1",
    momentum="i1",  # the way a shell slid in its latest move
    count="u1",  # an item's moves out of its block, or a plant's ticks of waiting
    grounded="?",
    removed="?",
    winged="?",
    armed="?",
    sinking="?",
)

EVENT = record(x="f4", kind="u1", parameter="u1")

HEADER = record(
    player=SPRITE,
    xa="f4",
    mode="u1",
    status="u1",
    pause="u1",
    invulnerable="u1",
    jump_counter="u1",
    may_jump="?",
    was_grounded="?",
    ducking="?",
    speed_held="?",
    jump_open="?",
    overflowed="?",  # a sprite found no room, so the game is no longer right
    has_sprites="?",  # the level can bring forth any
    tick="i4",
    time_left_ms="i4",
    camera_x="f4",
    camera_y="f4",
    # The latest window in which marks spawn; the bounds are inclusive.
    window_left="i4",
    window_right="i4",
    window_top="i2",
    window_bottom="i2",
    # The list of sprites lies reversed, so that newborns are appended: they stand from `listed` to `sprite_count`.
    listed="i4",
    sprite_count="i4",
    event_count="i4",
    # Fixed for the whole game.
    width="i4",
    height="i4",
    camera_width="i4",
    exit_column="i4",
    start_column="i4",
    start_row="i4",
    change_words="i4",
    sprite_room="i4",
    # Tallies for the result.
    coins="i4",
    lives="i4",
    jumps="i4",
    hurts="i4",
    ground_ticks="i4",
    jump_x="f4",
    jump_tick="i4",
    max_jump_x="f4",
    max_air_ticks="i4",
    kills_stomp="i4",
    kills_fire="i4",
    kills_shell="i4",
    kills_fall="i4",
    blocks_bumped="i4",
    bricks_broken="i4",
    mushrooms="i4",
    flowers="i4",
    tile_coins="i4",
    kills_by_type=("i4", (Kind.SHELL + 1,)),
)

HEADER_WORDS = HEADER.itemsize // 8
SPRITE_WORDS = SPRITE.itemsize // 8

HEIGHT = np.full(len(Kind), 12, np.uint8)
HEIGHT[Kind.RED_KOOPA : Kind.WINGED_GREEN_KOOPA + 1] = 24
HEIGHT[Kind.FIREBALL] = 8


class World(NamedTuple):
    """The parts of a game's array by name, and its level."""

    game: Header
    changed: Words
    sprites: Records
    events: Records  # empty when nobody reads them
    cells: Records  # column by column


@expanded
def open_world(state: Words, cells: Records) -> World:
    game = state[:HEADER_WORDS].view(HEADER)[0]
    sprites_at = HEADER_WORDS + game.change_words
    events_at = sprites_at + game.sprite_room * SPRITE_WORDS
    return World(
        game,
        state[HEADER_WORDS:sprites_at],
        state[sprites_at:events_at].view(SPRITE),
        state[events_at:].view(EVENT),
        cells,
    )


@inlined
def live_words(game: Header) -> int:
    """How many words at the front of a game's array hold all that its future depends on."""
    return int(HEADER_WORDS + game.change_words + game.sprite_count * SPRITE_WORDS)


@inlined
def copy_words(source: Words, source_at: int, target: Words, target_at: int, count: int) -> None:
    # Unsigned indices spare the test for negative ones, which keeps the loop from being vectorised.
    for word in range(count):
        target[np.uint64(target_at + word)] = source[np.uint64(source_at + word)]


@inlined
def cell(pixels: f32) -> int:
    """Rounds towards zero, so row 0 and column 0 are twice as thick."""
    return int(pixels / f32(CELL))


@inlined
def is_walker(kind: int) -> bool:
    return Kind.GOOMBA <= kind <= Kind.WINGED_SPIKY


@inlined
def emit(world: World, kind: int, parameter: int) -> None:
    game = world.game
    if game.event_count < len(world.events):
        event = world.events[game.event_count]
        event.x, event.kind, event.parameter = game.player.x, kind, parameter
    game.event_count += 1


@subkernel
def add_sprite(world: World, kind: int, x: f32, y: f32, facing: int) -> Sprite:
    """A newborn, which has yet to make its first move."""
    game = world.game
    if game.sprite_count == game.sprite_room:
        game.overflowed = True
    else:
        game.sprite_count += 1
    sprite = world.sprites[game.sprite_count - 1]
    sprite.kind, sprite.height, sprite.facing, sprite.mark = kind, HEIGHT[kind], facing, NO_MARK
    sprite.x, sprite.y, sprite.ya = x, y, f32(0)
    sprite.last_column, sprite.last_row = cell(x), cell(y)
    sprite.momentum = sprite.count = 0
    sprite.grounded = sprite.removed = sprite.armed = sprite.sinking = False
    sprite.winged = is_walker(kind) and kind % 2 == 1
    return sprite
