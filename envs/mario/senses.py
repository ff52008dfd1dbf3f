"""What the player knows of itself, as numbers from -1 to 1."""

import numpy as np
from numpy.typing import NDArray

from playbench.envs.mario.codes import CELL, Mode
from playbench.envs.mario.player import BOUNCE_COUNT, MODE_PAUSE, RECOVERY
from playbench.envs.mario.state import Header, cell, f32
from playbench.kernels import inlined

PLAYER_STATE = (
    "x_in_cell",
    "y_in_cell",
    "xa",
    "ya",
    "facing",
    "grounded",
    "may_jump",
    "jump_counter",
    "ducking",
    "large",
    "fire",
    "invulnerable",
    "paused",
    "completion",
    "time_left",
)
_XA_SCALE, _YA_SCALE = f32(1 / 10), f32(1 / 21)  # drag keeps xa below 9.8, and ya below 20


@inlined
def completion(game: Header) -> f32:
    return game.player.x / f32(CELL * game.exit_column) if game.exit_column else f32(1)


@inlined
def time_share(game: Header, timer_ms: int) -> f32:
    """How much of the clock is left. With no time limit, all of it."""
    return f32(game.time_left_ms) / f32(timer_ms) if timer_ms else f32(1)


@inlined
def sense_player(game: Header, timer_ms: int, out: NDArray[np.float32]) -> None:
    """Fill `out` in the order of PLAYER_STATE."""
    player = game.player
    out[0] = player.x / f32(CELL) - f32(cell(player.x))
    out[1] = player.y / f32(CELL) - f32(cell(player.y))
    out[2] = game.xa * _XA_SCALE
    # On the ground ya only fades, into denormal numbers, which slow a network down.
    out[3] = f32(0) if player.grounded else player.ya * _YA_SCALE
    out[4] = player.facing
    out[5] = player.grounded
    out[6] = game.may_jump
    out[7] = f32(game.jump_counter) / f32(BOUNCE_COUNT)
    out[8] = game.ducking
    out[9] = game.mode != Mode.SMALL
    out[10] = game.mode == Mode.FIRE
    out[11] = f32(game.invulnerable) / f32(RECOVERY)
    out[12] = f32(game.pause) / f32(MODE_PAUSE)
    out[13] = completion(game)
    out[14] = time_share(game, timer_ms)
