"""A torch module as a policy."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from gymnasium import Space, spaces

from playbench.agents.policies.brains import Brain
from playbench.agents.policies.nests import each
from playbench.devices import Device


class Module(Brain):
    # A product of fewer rows is summed in another order, and the last bit can decide between two actions.
    least_rows = 8
    takes_tensors = True

    def __init__(self, module: torch.nn.Module, recurrent: bool) -> None:
        self.module, self.recurrent = module, recurrent
        self.state_axis = int(any(isinstance(part, torch.nn.RNNBase) for part in module.modules()))

    def answer(self, observation: Any, state: Any) -> Any:
        tensors = each(self._tensor, observation)
        return self.module(tensors, state) if self.recurrent else self.module(tensors)

    @contextmanager
    def moved_to(self, device: Device) -> Iterator[None]:
        home = self._home() if device.is_gpu else None
        try:
            if home is not None:
                self.module.to(device.name)
            yield
        finally:
            if home is not None:
                self.module.to(home)

    @contextmanager
    def playing(self) -> Iterator[None]:
        self._device = self._home()
        # Parts may differ, as when a frozen batch norm lies in a network that is learning.
        modes = [(part, part.training) for part in self.module.modules()]
        self.module.eval()
        try:
            with torch.no_grad():
                yield
        finally:
            for part, training in modes:
                part.training = training

    def layout(self, seen: Space[Any], flatten: bool | None, stack: int | None) -> tuple[bool, int]:
        if flatten is None and isinstance(seen, spaces.Dict):
            first = next((part for part in self.module.modules() if type(part) is not torch.nn.Sequential), None)
            flatten = type(first).__module__.startswith("torch.nn.modules.")  # none of torch's own layers takes a dict
        return super().layout(seen, flatten, stack)

    def _home(self) -> torch.device | None:
        weights = itertools.chain(self.module.parameters(), self.module.buffers())
        return next((weight.device for weight in weights), None)

    def _tensor(self, array: Any) -> torch.Tensor:
        return torch.as_tensor(array, device=self._device)
