"""Playing a known route, compiled."""

import numpy as np
from numpy.typing import NDArray

from playbench.envs.mario.batch import Batch
from playbench.envs.mario.state import Records, Words, open_world
from playbench.envs.mario.tick import step
from playbench.kernels import kernel, widen


def replay_route(start: Batch, route: NDArray[np.uint8]) -> Batch:
    """A copy of one game, after these actions."""
    game = Batch(start.states.copy(), start.cells)
    if len(route):
        _replay(game.states[0], game.cells[0], route)
    return game


@kernel
def _replay(state: Words, cells: Records, route: NDArray[np.uint8]) -> None:
    world = open_world(state, cells)
    for action in route:
        step(world, widen(action))
