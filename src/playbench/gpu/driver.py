"""Loading and launching machine code through CUDA's driver, in the context that torch uses."""

import array
from typing import Any

import numpy as np
from cuda.bindings import driver, nvjitlink, nvrtc, nvvm

from playbench.errors import DeviceError, MissingExtraError
from playbench.gpu.compiling import Capability, Program


def check_card(name: str, capability: Capability) -> None:
    """That torch can use a card does not mean that we can: its builds for CUDA 12 serve older drivers and cards."""
    try:
        nvvm.version()
        linker = nvjitlink.version()[0]
        needed, known = nvrtc.nvrtcVersion()[1], [divmod(it, 10) for it in nvrtc.nvrtcGetSupportedArchs()[1]]
    except RuntimeError as error:
        advice = "run pip install '.[cuda]' in playbench's folder"
        raise MissingExtraError(f"a GPU needs NVIDIA's compiler: {advice}") from error
    problem = f"the device {name} cannot be used"
    if linker < needed:
        raise DeviceError(f"{problem}: torch has loaded CUDA {linker}'s linker; install its build for CUDA {needed}")
    try:
        major, minor = divmod(_checked(driver.cuDriverGetVersion()), 1000)
    except RuntimeError as error:
        raise DeviceError(f"{problem}: NVIDIA's driver was not found, and other makers' cards do not serve") from error
    if major < needed:
        raise DeviceError(f"{problem}: its driver is for CUDA {major}.{minor // 10}; install one for CUDA {needed}")
    if capability not in known:
        its, oldest, newest = ("{}.{}".format(*it) for it in (capability, min(known), max(known)))
        raise DeviceError(f"{problem}: the compiler knows compute capabilities {oldest} to {newest}, but not {its}")


class Function:
    """A program on a card. It takes so many words."""

    def __init__(self, program: Program, card: int, words: int) -> None:
        _checked(driver.cuInit(0))
        self._context = _checked(driver.cuDevicePrimaryCtxRetain(_checked(driver.cuDeviceGet(card))))
        module = self._call(driver.cuModuleLoadData, program.cubin)
        self._function = self._call(driver.cuModuleGetFunction, module, program.entry.encode())
        self._offsets = 8 * np.arange(words, dtype=np.int64)

    def launch(self, blocks: int, block: tuple[int, int], stream: int, words: "array.array[int]") -> None:
        """Queue it on a stream. The driver has copied the words when this returns."""
        places = self._offsets + words.buffer_info()[0]
        self._call(driver.cuLaunchKernel, self._function, blocks, 1, 1, *block, 1, 0, stream, places.ctypes.data, 0)

    def _call(self, function: Any, *arguments: Any) -> Any:
        # A thread's current context may be another card's, or none.
        _checked(driver.cuCtxPushCurrent(self._context))
        try:
            return _checked(function(*arguments))
        finally:
            driver.cuCtxPopCurrent()


def _checked(returned: tuple[Any, ...]) -> Any:
    if returned[0] != driver.CUresult.CUDA_SUCCESS:
        raise DeviceError(f"the GPU's driver reports {returned[0].name}")
    return returned[-1]
