"""What the simulators with compiled rules share."""

import copy
from typing import Self

import numpy as np

from playbench.devices import CPU, Device
from playbench.envs.general.simulator import Numbers, Seeds, Simulator, States, Status, View
from playbench.errors import InputError

RUNNING, WON, DEAD, OVER = map(int, Status)  # plain numbers, which kernels compare with stored ones


class Portable:
    """A simulator or staging that does a batch environment's work on its device, with arrays that lie there."""

    device: Device = CPU

    def on(self, device: Device) -> Self:
        """A twin on that device."""
        twin = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray | Portable):
                setattr(twin, name, value.on(device) if isinstance(value, Portable) else device.put(value))
        twin.device = device
        return twin


def blank_view(game: Simulator, copies: int, device: Device = CPU) -> View:
    """Arrays for a kernel to fill."""
    empty = device.empty
    data, legal = empty((copies, len(game.data))), empty((copies, len(game.actions)), np.bool_)
    return View(data, legal, empty(copies), empty(copies, np.uint8))


def repeated(state: States, copies: int, device: Device) -> States:
    if not device.is_gpu:
        return state.repeat(copies, axis=0)
    return device.take(state, device.zeros(copies, np.int64))  # type: ignore[no-any-return]


def one_for_each(states: States, numbers: Numbers | Seeds) -> int:
    """How many copies there are, if each has its action or seed. Kernels check no index."""
    if len(numbers) != len(states):
        raise InputError(f"expected a number for each of {len(states):,} copies, not {len(numbers):,}")
    return len(states)
