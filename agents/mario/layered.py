"""The general agent "layered" as one of Mario's."""

import itertools

import numpy as np
from numpy.typing import NDArray

from playbench.agents.general.playing import turns
from playbench.agents.general.roster import general_agent
from playbench.envs.mario.batch import Batch
from playbench.envs.mario.general import BUTTONS, Mario
from playbench.envs.mario.state import Words


def play_layered(batch: Batch, streams: Words, actions: NDArray[np.uint8], budget: int | None) -> list[list[str]]:
    """Play each game in place, until it ends or its row of `actions` is full. Return the aim of each step."""
    aims = []
    for row, stream in enumerate(streams.tolist()):
        game = Batch(batch.states[row : row + 1], batch.cells[row : row + 1])
        simulator = Mario.of_batch(game)
        played = turns(simulator, general_agent("layered", simulator), game.states, seed=stream, budget=budget)
        moves = [turn.move for turn in itertools.islice(played, actions.shape[1])]
        actions[row, : len(moves)] = BUTTONS[[move.action for move in moves]]
        aims.append([move.aim for move in moves])
    return aims
