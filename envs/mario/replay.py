"""Plays recorded actions again."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from playbench.envs.mario.codes import Status
from playbench.envs.mario.game import Game

Actions = Sequence[int] | NDArray[np.integer]


def replay(game: Game, actions: Actions) -> Iterator[Game]:
    """Yield the game as it is, and again after each action, until the actions or the game end."""
    yield game
    for action in actions:
        if game.status != Status.RUNNING:
            return
        game.step(cast(int, action))  # it checks the action, and takes NumPy's integers too
        yield game
