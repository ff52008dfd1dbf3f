"""What happens when sprites touch the player, and when shells and fireballs hit sprites."""

import numpy as np

from playbench.envs.mario.blocks import gain_coin
from playbench.envs.mario.codes import EventKind, Kind, Mode, Status
from playbench.envs.mario.player import MODE_PAUSE, bounce, harm
from playbench.envs.mario.sprites import move_newborn
from playbench.envs.mario.state import Sprite, World, add_sprite, emit, f32
from playbench.kernels import inlined

# Pixels to either side.
REACH = np.full(len(Kind), 16, np.float32)
REACH[Kind.GOOMBA : Kind.WINGED_SPIKY + 1] = 12
REACH[Kind.PLANT] = 8
REACH[Kind.FIREBALL] = 0
_ATTACK_REACH = f32(16)
SHELL_BIRTH_SPEED = f32(-5)


@inlined
def _overlap(body: Sprite, other: Sprite, reach: f32) -> bool:
    dy = body.y - other.y
    return bool(abs(body.x - other.x) < reach and -f32(other.height) < dy < f32(body.height))


@inlined
def _is_spiky(kind: int) -> bool:
    return kind == Kind.SPIKY or kind == Kind.WINGED_SPIKY


@inlined
def _kill(world: World, victim: Sprite, how: EventKind) -> None:
    game = world.game
    emit(world, how, victim.kind)
    victim.removed = True
    game.kills_by_type[victim.kind] += 1
    game.kills_stomp += how == EventKind.STOMP_KILL
    game.kills_fire += how == EventKind.FIRE_KILL
    game.kills_shell += how == EventKind.SHELL_KILL


@inlined
def touch_player(world: World, sprite: Sprite) -> None:
    game, player, kind = world.game, world.game.player, sprite.kind
    if not _overlap(player, sprite, REACH[kind]):
        return
    from_above = player.ya > 0 and player.y - sprite.y <= 0 and not (player.grounded and game.was_grounded)
    if kind == Kind.MUSHROOM or kind == Kind.FLOWER or kind == Kind.ONE_UP:
        _take_item(world, sprite)
    elif from_above and not _is_spiky(kind) and kind != Kind.PLANT:
        bounce(world, sprite)
        _stomp(world, sprite)
    elif kind == Kind.SHELL and sprite.facing == 0:
        emit(world, EventKind.KICK, kind)
        game.invulnerable = 1
        sprite.facing = player.facing
    else:
        harm(world, sprite)


@inlined
def _stomp(world: World, sprite: Sprite) -> None:
    if sprite.kind == Kind.BULLET:
        sprite.removed = True
    elif sprite.kind == Kind.SHELL:
        sprite.facing = world.game.player.facing if sprite.facing == 0 else 0
        sprite.momentum = 0
    elif sprite.winged:
        sprite.winged, sprite.ya = False, f32(0)
    else:
        if sprite.kind >= Kind.RED_KOOPA:
            shell = add_sprite(world, Kind.SHELL.value, sprite.x, sprite.y, 0)
            shell.mark, shell.ya = sprite.mark, SHELL_BIRTH_SPEED
            move_newborn(world, shell)
        _kill(world, sprite, EventKind.STOMP_KILL)


@inlined
def _take_item(world: World, item: Sprite) -> None:
    game = world.game
    emit(world, EventKind.COLLECT, item.kind)
    item.removed = True
    game.mushrooms += item.kind == Kind.MUSHROOM
    game.flowers += item.kind == Kind.FLOWER
    if game.status == Status.LOSE:
        return
    mode = Mode.LARGE if item.kind == Kind.MUSHROOM else Mode.FIRE
    if item.kind == Kind.ONE_UP:
        game.lives += 1
    elif game.mode < mode:
        game.mode, game.pause = mode, MODE_PAUSE
    else:
        gain_coin(game)


@inlined
def attack(world: World, attacker: Sprite) -> None:
    """An armed shell or a fireball goes through the list for as long as it exists."""
    for index in range(world.game.listed - 1, -1, -1):
        if attacker.removed:
            return
        target = world.sprites[index]
        open_to_attack = target.kind <= Kind.PLANT or target.kind == Kind.SHELL
        # No two shells share a mark, so this keeps a shell from hitting itself.
        itself = target.kind == attacker.kind and target.mark == attacker.mark
        if target.removed or not open_to_attack or itself or not _overlap(attacker, target, _ATTACK_REACH):
            continue
        if attacker.kind == Kind.SHELL:
            _kill(world, target, EventKind.SHELL_KILL)
            attacker.removed = target.kind == Kind.SHELL
        else:
            attacker.removed = True
            if target.kind == Kind.SHELL:
                target.removed = target.facing == 0
            elif not _is_spiky(target.kind) and target.kind != Kind.BULLET:
                _kill(world, target, EventKind.FIRE_KILL)
