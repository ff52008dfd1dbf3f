"""How every sprite but the player moves."""

from playbench.envs.mario.blocks import emerge
from playbench.envs.mario.codes import CELL, Kind
from playbench.envs.mario.collision import move_sideways, move_vertically
from playbench.envs.mario.state import Header, Sprite, World, cell, f32
from playbench.kernels import inlined, subkernel

# Pixels a tick.
WALKING_SPEED, _BULLET_SPEED, _FIREBALL_SPEED, SHELL_SPEED = f32(1.75), f32(4), f32(8), f32(11)
HOP_SPEED = f32(-10)
SPRITE_GRAVITY, WINGED_GRAVITY, _FIREBALL_GRAVITY = f32(2), f32(0.6), f32(1.5)
SPRITE_DRAG, FLYING_DRAG = f32(0.85), f32(0.95)

_MUSHROOM_EMERGES, _FLOWER_EMERGES = 9, 8  # moves
PLANT_HOME = 18  # pixels below the top of its pipe
_PLANT_TRAVEL = f32(20)  # pixels
_PLANT_WAITS = 40  # ticks
_PLANT_SHYNESS = 24  # pixels from the player within which it stays in its pipe


@subkernel
def move_newborn(world: World, sprite: Sprite) -> None:
    """The move that a sprite makes as it is born. Births are rare, so they share one copy of the code."""
    move_sprite(world, sprite)


@inlined
def move_sprite(world: World, sprite: Sprite) -> None:
    sprite.last_column, sprite.last_row = cell(sprite.x), cell(sprite.y)
    kind = sprite.kind
    if kind == Kind.BULLET:
        sprite.x += _BULLET_SPEED * f32(sprite.facing)
    elif kind == Kind.PLANT:
        _move_plant(world.game, sprite)
    elif kind == Kind.FLOWER:
        if sprite.count < _FLOWER_EMERGES:
            emerge(sprite)
    elif (kind == Kind.MUSHROOM or kind == Kind.ONE_UP) and sprite.count < _MUSHROOM_EMERGES:
        emerge(sprite)
    else:
        _roam(world, sprite)


@inlined
def _roam(world: World, sprite: Sprite) -> None:
    shell, fireball = sprite.kind == Kind.SHELL, sprite.kind == Kind.FIREBALL
    if shell:
        if sprite.momentum != 0:
            sprite.facing = sprite.momentum
        sprite.armed = sprite.facing != 0
        sprite.momentum = sprite.facing

    speed = SHELL_SPEED if shell else _FIREBALL_SPEED if fireball else WALKING_SPEED
    if move_sideways(world, sprite, speed * f32(sprite.facing)):
        if fireball:
            sprite.removed = True
            return
        sprite.facing = -sprite.facing
        sprite.momentum = 0

    sprite.grounded = False
    move_vertically(world, sprite, sprite.ya)
    if fireball and sprite.grounded:
        sprite.ya = HOP_SPEED
    sprite.ya *= FLYING_DRAG if sprite.winged or fireball else SPRITE_DRAG
    if not sprite.grounded:
        sprite.ya += WINGED_GRAVITY if sprite.winged else _FIREBALL_GRAVITY if fireball else SPRITE_GRAVITY
    elif sprite.winged:
        sprite.ya = HOP_SPEED


@subkernel
def _move_plant(game: Header, plant: Sprite) -> None:
    home = f32(CELL * (plant.mark % game.height) + PLANT_HOME)
    at_end = plant.y >= home if plant.sinking else home - plant.y > _PLANT_TRAVEL
    if at_end:
        plant.y = home if plant.sinking else home - _PLANT_TRAVEL
        plant.count = min(plant.count + 1, _PLANT_WAITS + 1)
        shy = plant.sinking and int(abs(game.player.x - plant.x)) <= _PLANT_SHYNESS
        if plant.count > _PLANT_WAITS and not shy:
            plant.count = 0
            plant.sinking = not plant.sinking
    plant.y += f32(1) if plant.sinking else f32(-1)
