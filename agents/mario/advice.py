"""What A* would do in a game that is under way."""

import numpy as np

from playbench.agents.mario.astar import play_astar
from playbench.agents.playing import step_limit
from playbench.envs.mario.batch import Batch
from playbench.envs.mario.game import Game


def advise(game: Game, budget: int) -> list[int]:
    """A*'s actions from here, as far as it gets by trying so many moves. The game stays as it is."""
    twin = game.copy()
    actions = np.empty((1, step_limit(game.level.width, game.time_left_ms)), np.uint8)
    steps = play_astar(Batch(twin._states, twin._cells), actions, budget)["steps"][0]
    return list(actions[0, :steps].tobytes())
