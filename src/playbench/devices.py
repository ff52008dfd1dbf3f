"""Where kernels run and their arrays lie. Nothing of CUDA is imported before a GPU is asked for."""

import functools
import logging
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.errors import DeviceError, InputError, import_extra

# NumPy's on the CPU. On a GPU it is a torch tensor, or a playbench.gpu.arrays.Array if torch lacks its type.
Array = Any


class Device:
    """The CPU. playbench.gpu.card has its counterpart.

    Attributes:
        xp: NumPy or torch, for the few functions that both spell alike.
    """

    name, is_gpu = "cpu", False
    xp: Any = np
    empty: Callable[..., Array] = staticmethod(np.empty)
    zeros: Callable[..., Array] = staticmethod(np.zeros)

    def put(self, array: Any) -> Any:
        """An array from anywhere, or a tuple of them, on this device. One that is there already is not copied."""
        return array

    def get(self, array: Array) -> NDArray[Any]:
        """The values in NumPy, once all work on them is done. On the CPU this is no copy."""
        return array  # type: ignore[no-any-return]

    def contiguous(self, array: Array, dtype: Any) -> Array:
        """`put`, in the one layout and type for which a kernel is compiled."""
        return np.require(array, dtype, ["C", "W"])

    def take(self, array: Array, rows: NDArray[np.intp]) -> Array:
        return array.take(rows, 0)

    def workers(self, items: int, scratch_bytes: int, team: bool = False) -> int:
        """How many workers to share out these items, if each needs so much scratch."""
        return 1

    def run(self, kernel: Callable[..., Any], workers: int, *arguments: Any, team: bool = False) -> Array:
        """Call a kernel that shares out its items as in playbench.sharing. A GPU gives each worker's answer."""
        return kernel(*arguments)

    def finish(self, kernel: Callable[..., int], workers: int, items: int, *arguments: Any) -> None:
        """Run a kernel of (first, end, *arguments) that works for a while, and returns its first unfinished item."""
        done = 0
        while done < items:
            done = kernel(done, items, *arguments)

    def note_left_out(self, measures: Iterable[str]) -> None:
        if self.is_gpu and (names := ", ".join(dict.fromkeys(measures))):
            _warn_once(f"These measures have no GPU kernels, so the CPU takes them: {names}")

    def __reduce__(self) -> tuple[Any, ...]:
        return find_device, (self.name,)


CPU = Device()


def find_device(device: object) -> Device:
    """What `device=` stands for: "cpu", "cuda", a card by number as in "cuda:1", or a torch.device."""
    if isinstance(device, Device):
        return device
    if _spelling(device) == "cpu":
        return CPU
    import_extra("numba_cuda", "cuda", "a GPU")
    return _gpu(torch_device(device))


def torch_device(device: object) -> Any:
    """The same as a torch.device, for work that needs no kernels."""
    name = _spelling(device)
    torch = import_extra("torch", "train" if name == "cpu" else "cuda", "training" if name == "cpu" else "a GPU")
    if name == "cpu":
        return torch.device(name)
    if not torch.cuda.is_available():
        cause = "finds no NVIDIA GPU with a working driver; nvidia-smi should list one"
        if torch.version.cuda is None:
            cause = "was built without CUDA; install a build with it"
        raise DeviceError(f"the device {name} cannot be used: torch {torch.__version__} {cause}")
    number = int(name.partition(":")[2] or torch.cuda.current_device())
    if number >= (count := torch.cuda.device_count()):
        raise DeviceError(f"there is no device {name}: this machine has {count}, numbered from 0")
    return torch.device("cuda", number)


def _spelling(device: object) -> str:
    if not re.fullmatch(r"cpu|cuda(:\d{1,4})?", name := str(device).strip().lower()):
        raise InputError(f'device must be "cpu", "cuda" or a card such as "cuda:1", not {device!r:.60}')
    return name


@functools.cache
def _warn_once(message: str) -> None:
    logging.getLogger("playbench").warning(message)


@functools.cache
def _gpu(where: Any) -> Device:
    from playbench.gpu.card import Gpu

    return Gpu(where)
