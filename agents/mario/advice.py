"""What A* would do in a game that is under way."""

from playbench.agents.mario.astar import play_astar
from playbench.agents.playing import room_for_actions
from playbench.envs.mario.batch import Batch
from playbench.envs.mario.game import Game


def advise(game: Game, budget: int) -> list[int]:
    """A*'s actions from here, as far as it gets by trying so many moves. The game stays as it is."""
    twin = game.copy()
    batch = Batch(twin._states, twin._cells)
    actions = room_for_actions(batch)
    steps = play_astar(batch, actions, budget)["steps"][0]
    return list(actions[0, :steps].tobytes())
