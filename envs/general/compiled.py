"""What the simulators with compiled rules share."""

import numpy as np

from playbench.envs.general.simulator import Numbers, Seeds, Simulator, States, Status, View
from playbench.errors import InputError

RUNNING, WON, DEAD, OVER = map(int, Status)  # plain numbers, which kernels compare with stored ones


def blank_view(game: Simulator, copies: int) -> View:
    """Arrays for a kernel to fill."""
    data, legal = np.empty((copies, len(game.data))), np.empty((copies, len(game.actions)), np.bool_)
    return View(data, legal, np.empty(copies), np.empty(copies, np.uint8))


def one_for_each(states: States, numbers: Numbers | Seeds) -> int:
    """How many copies there are, if each has its action or seed. Kernels check no index."""
    if len(numbers) != len(states):
        raise InputError(f"expected a number for each of {len(states):,} copies, not {len(numbers):,}")
    return len(states)
