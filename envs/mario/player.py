"""The player's move, and what can befall the player."""

from playbench.envs.mario.codes import CELL, Button, EventKind, Kind, Mode, Status
from playbench.envs.mario.collision import ceiling_above, move_sideways, move_vertically
from playbench.envs.mario.sprites import move_newborn
from playbench.envs.mario.state import Header, Sprite, World, add_sprite, emit, f32
from playbench.kernels import inlined, subkernel

# Pixels a tick, each tick.
WALKING_PUSH, RUNNING_PUSH = f32(0.6), f32(1.2)
GRAVITY = f32(3)
SIDEWAYS_DRAG, VERTICAL_DRAG = f32(0.89), f32(0.85)
COASTING_TICKS = 1 / (1 - float(SIDEWAYS_DRAG))
TOP_SPEED = float(RUNNING_PUSH) * COASTING_TICKS  # pixels a tick
LIFT = f32(-1.9)  # pixels a tick, for each count of the jump counter
JUMP_COUNT, BOUNCE_COUNT = 7, 8
_TURNING_SPEED, _SLOWEST_SPEED = f32(2), f32(0.5)  # pixels a tick
SMALL_HEIGHT, LARGE_HEIGHT = 12, 24  # pixels
_MAX_FIREBALLS = 2
MODE_PAUSE = 9  # steps
RECOVERY = 32  # ticks


@inlined
def move_player(world: World, action: int, fireballs: int) -> None:
    game = world.game
    _upkeep(game, action & Button.DOWN != 0)
    _jump(world, action & Button.JUMP != 0)
    if not game.ducking:
        _steer(game, action)
    _shoot(world, action & Button.SPEED != 0, fireballs)
    game.may_jump = game.player.grounded and action & Button.JUMP == 0
    if abs(game.xa) < _SLOWEST_SPEED:
        game.xa = f32(0)
    _travel(world)
    _keep_in_bounds(world)
    game.xa *= SIDEWAYS_DRAG
    game.player.ya *= VERTICAL_DRAG
    if game.player.grounded:
        game.ground_ticks += 1
    else:
        game.player.ya += GRAVITY


@inlined
def _upkeep(game: Header, down: bool) -> None:
    player, large = game.player, game.mode != Mode.SMALL
    if game.invulnerable > 0:
        game.invulnerable -= 1
    game.was_grounded = player.grounded
    if player.grounded:
        game.ducking = down and large
    player.height = LARGE_HEIGHT if large and not game.ducking else SMALL_HEIGHT
    if abs(game.xa) > _TURNING_SPEED:
        player.facing = 1 if game.xa > 0 else -1


@inlined
def _jump(world: World, held: bool) -> None:
    game, player = world.game, world.game.player
    if not held:
        game.jump_counter = 0
    elif player.grounded and game.may_jump:
        game.jump_counter = JUMP_COUNT
        player.ya = f32(JUMP_COUNT) * LIFT
        player.grounded = False
        if not ceiling_above(world, player, f32(-4)):
            emit(world, EventKind.JUMP, 0)
            game.jumps += 1
            game.jump_open, game.jump_x, game.jump_tick = True, player.x, game.tick
    elif game.jump_counter > 0:
        player.ya = f32(game.jump_counter) * LIFT
        game.jump_counter -= 1


@inlined
def _steer(game: Header, action: int) -> None:
    push = RUNNING_PUSH if action & Button.SPEED else WALKING_PUSH
    if action & Button.LEFT:
        game.xa -= push
        game.player.facing = -1
    if action & Button.RIGHT:
        game.xa += push
        game.player.facing = 1


@inlined
def _shoot(world: World, held: bool, fireballs: int) -> None:
    game, player = world.game, world.game.player
    if game.mode == Mode.FIRE and held and not game.speed_held and fireballs < _MAX_FIREBALLS:
        x, y = player.x + f32(6 * player.facing), player.y - f32(20)
        fireball = add_sprite(world, Kind.FIREBALL.value, x, y, player.facing)
        fireball.ya = f32(4)
        move_newborn(world, fireball)
    game.speed_held = held


@inlined
def _travel(world: World) -> None:
    game, player = world.game, world.game.player
    player.grounded = False
    if move_sideways(world, player, game.xa):
        game.xa = f32(0)
    rising = player.ya < 0
    if move_vertically(world, player, player.ya) and rising:
        game.jump_counter = 0
    if player.grounded and not game.was_grounded and game.jump_open:
        emit(world, EventKind.LAND, 0)
        game.jump_open = False
        game.max_jump_x = max(game.max_jump_x, abs(player.x - game.jump_x))
        game.max_air_ticks = max(game.max_air_ticks, game.tick - game.jump_tick)


@inlined
def _keep_in_bounds(world: World) -> None:
    game, player = world.game, world.game.player
    if player.x < 0:
        player.x = game.xa = f32(0)
    if player.x > f32(CELL * game.exit_column):
        player.x, game.xa = f32(CELL * game.exit_column), f32(0)
        emit(world, EventKind.WIN, 0)
        game.status = Status.WIN


@subkernel
def bounce(world: World, sprite: Sprite) -> None:
    game, player = world.game, world.game.player
    if game.status != Status.LOSE:
        move_vertically(world, player, (sprite.y - f32(sprite.height // 2)) - player.y)
        game.jump_counter = BOUNCE_COUNT
        player.ya = f32(BOUNCE_COUNT) * LIFT
        player.grounded = False
        game.invulnerable = 1


@inlined
def harm(world: World, sprite: Sprite) -> None:
    game = world.game
    emit(world, EventKind.HURT, sprite.kind)
    game.hurts += 1
    if game.invulnerable > 0 or game.status == Status.LOSE:
        return
    if game.mode == Mode.SMALL:
        lose(world)
    else:
        game.mode -= 1
        game.pause, game.invulnerable = MODE_PAUSE, RECOVERY


@inlined
def lose(world: World) -> None:
    emit(world, EventKind.LOSE, 0)
    world.game.status = Status.LOSE
