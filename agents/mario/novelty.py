"""What makes a state worth keeping for the explorer: it is the first, or much the earliest, in some view of it."""

import numpy as np

from playbench.agents.frontier import mix, visit
from playbench.envs.mario.codes import CELL, Kind
from playbench.envs.mario.player import BOUNCE_COUNT
from playbench.envs.mario.spawning import CANNON_PERIOD
from playbench.envs.mario.state import Header, Records, World, f32
from playbench.kernels import inlined, subkernel

# How seldom a state is set out from again, by the view in which it is new. Views with few values are the dearest.
_PLACE, _BOUNCE, _LATEST_TILE, _SCENE, _ALL_TILES, _MOTION, _ENCOUNTER = 2, 3, 6, 10, 24, 16, 30
STALE = 1 << 20
_EARLIER = f32(40)  # ticks by which a state must beat another that looks the same
_NEAR = 5 * CELL
_SPRITES_SEEN = 12  # the youngest


@subkernel
def dullness(
    world: World, visits: Records, all_tiles: np.uint64, latest_tile: np.uint64, cannons: bool
) -> tuple[int, int]:
    """Note a state in every view. Returns the weight of the best in which it is new, or STALE; and their number.

    `all_tiles` is a digest of the tiles that were changed and matter, and `latest_tile` of where the last one was.
    """
    game = world.game
    player, tick = game.player, f32(game.tick)
    place, area = _where(game, CELL), _where(game, 2 * CELL)
    motion = mix(_where(game, CELL // 2), int(np.rint(game.xa / 3)) + 16 * (player.ya < 0) + 32 * game.ducking)
    found = _note(visits, mix(place, game.may_jump), tick, _PLACE, (STALE, 0))
    found = _note(visits, mix(motion, min(game.jump_counter, 4)), tick, _MOTION, found)
    if game.jump_counter == BOUNCE_COUNT:
        found = _note(visits, motion, tick, _BOUNCE, found)
    if all_tiles:
        found = _note(visits, place ^ latest_tile, tick, _LATEST_TILE, found)
        found = _note(visits, area ^ all_tiles, tick, _ALL_TILES, found)
    if cannons and player.grounded:
        found = _note(visits, mix(area, 4 * (game.tick % CANNON_PERIOD) // CANNON_PERIOD), tick, _SCENE, found)
    for index in range(max(game.listed - _SPRITES_SEEN, 0), game.listed):
        sprite = world.sprites[index]
        if sprite.kind == Kind.FIREBALL:
            continue
        manner = sprite.kind + 32 * (
            sprite.facing + 1 + 4 * sprite.winged + 8 * sprite.sinking + 16 * (sprite.count >> 4)
        )
        if player.grounded:
            found = _note(visits, _with(mix(area, manner), sprite.x, sprite.y, 2 * CELL), tick, _SCENE, found)
        if abs(sprite.x - player.x) < _NEAR and abs(sprite.y - player.y) < _NEAR:
            found = _note(visits, _with(mix(place, manner), sprite.x, sprite.y, CELL), tick, _ENCOUNTER, found)
    return found


@inlined
def _where(game: Header, grain: int) -> np.uint64:
    return _with(
        np.uint64(grain + 256 * (game.mode + 4 * (game.invulnerable > 1))), game.player.x, game.player.y, grain
    )


@inlined
def _with(digest: np.uint64, x: float, y: float, grain: int) -> np.uint64:
    return mix(mix(digest, int(np.floor(x / grain))), int(np.floor(y / grain)))


@subkernel
def _note(visits: Records, digest: np.uint64, tick: f32, weight: int, found: tuple[int, int]) -> tuple[int, int]:
    if visit(visits, mix(digest, weight), tick, _EARLIER):
        return min(found[0], weight), found[1] + 1
    return found
