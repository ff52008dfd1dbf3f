"""One step of the game. Every agent, planner and environment runs this very function."""

from playbench.envs.mario.codes import TICK_MS, Kind, Status
from playbench.envs.mario.contacts import attack, touch_player
from playbench.envs.mario.player import move_player
from playbench.envs.mario.spawning import despawn, place_camera, settle_list, spawn
from playbench.envs.mario.sprites import move_sprite
from playbench.envs.mario.state import Header, Records, Words, World, open_world
from playbench.kernels import inlined, kernel, subkernel
from playbench.sharing import share


@inlined
def is_running(game: Header) -> bool:
    return bool(game.status == Status.RUNNING and not game.overflowed)


@subkernel
def step(world: World, action: int) -> None:
    game, sprites = world.game, world.sprites
    game.event_count = 0
    if not is_running(game):
        return
    if game.pause > 0:
        game.pause -= 1
        return
    if game.time_left_ms > 0:
        game.time_left_ms = max(game.time_left_ms - TICK_MS, 0)
        if game.time_left_ms == 0:
            game.status = Status.TIMEOUT
            return

    game.tick += 1
    place_camera(game)
    fireballs = despawn(world)
    spawn(world)
    for index in range(game.listed - 1, -1, -1):
        if not sprites[index].removed:
            move_sprite(world, sprites[index])
    if game.status != Status.LOSE:
        move_player(world, action, fireballs)
    armed = False
    for index in range(game.listed - 1, -1, -1):
        if not sprites[index].removed:
            armed |= sprites[index].armed
            touch_player(world, sprites[index])
    if armed or fireballs > 0 or game.sprite_count > game.listed:
        _attacks(world)
    settle_list(world)


@subkernel
def _attacks(world: World) -> None:
    """Shells hit first, then fireballs in list order, and a newborn fireball last."""
    game = world.game
    for shells in (True, False):
        for turn in range(game.sprite_count):
            attacker = world.sprites[game.listed - 1 - turn if turn < game.listed else turn]
            if attacker.armed if shells else attacker.kind == Kind.FIREBALL:
                attack(world, attacker)


@kernel
def step_games(states: Words, cells: Records, action: int) -> bool:
    """Play one action in each game, and say whether any has run out of room for sprites."""
    overflowed = False
    for index in share(0, len(states)):
        world = open_world(states[index], cells[index])
        step(world, action)
        overflowed |= world.game.overflowed
    return overflowed
