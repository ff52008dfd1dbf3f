"""A GPU as a Device. Every kernel is queued on torch's current stream, so its work and torch's keep their order."""

import array
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from playbench.devices import Device
from playbench.gpu.arrays import NUMPY_TYPES, TORCH_TYPES, Array, carrier, typed
from playbench.gpu.compiling import ArrayType, Signature, program_of
from playbench.gpu.driver import Function, check_card

_MOST_SCRATCH, _SHARE_OF_FREE_MEMORY = 16 << 30, 0.25


def _lasting() -> AbstractContextManager[Any]:
    """A tensor that is made in inference mode cannot be changed once the caller has left it."""
    return torch.inference_mode(False) if torch.is_inference_mode_enabled() else nullcontext()


class Gpu(Device):
    is_gpu, xp = True, torch
    block = 64  # threads: so many workers, or one team

    def __init__(self, where: torch.device) -> None:
        self.name, self.where = str(where), where
        self._capability = torch.cuda.get_device_capability(where)
        check_card(self.name, self._capability)
        self._scratch = min(int(torch.cuda.mem_get_info(where)[0] * _SHARE_OF_FREE_MEMORY), _MOST_SCRATCH)
        self._functions: dict[tuple[Any, Signature], Function] = {}

    def empty(self, shape: int | tuple[int, ...], dtype: Any = float) -> Any:
        return self._new(torch.empty, shape, np.dtype(dtype))

    def zeros(self, shape: int | tuple[int, ...], dtype: Any = float) -> Any:
        return self._new(torch.zeros, shape, np.dtype(dtype))

    def put(self, array: Any) -> Any:
        if isinstance(array, tuple):
            return getattr(array, "_make", tuple)(map(self.put, array))
        if not isinstance(array, np.ndarray):
            return array.to(self.where) if isinstance(array, torch.Tensor) else array
        kind, axis = carrier(array.dtype)
        plain = np.ascontiguousarray(array).view(kind).reshape((*array.shape, *axis))
        with _lasting():
            return typed(torch.tensor(plain, device=self.where), array.dtype)

    def get(self, array: Any) -> NDArray[Any]:
        if isinstance(array, torch.Tensor) and array.dtype is torch.bfloat16:  # which NumPy lacks
            array = array.float()
        return array.numpy(force=True) if isinstance(array, torch.Tensor | Array) else array

    def contiguous(self, array: Any, dtype: Any) -> Any:
        return self.put(array).to(TORCH_TYPES[np.dtype(dtype)]).contiguous()

    def take(self, array: Any, rows: NDArray[np.intp]) -> Any:
        with _lasting():
            return array[self.put(rows)]

    def workers(self, items: int, scratch_bytes: int, team: bool = False) -> int:
        workers, together = max(min(items, self._scratch // max(scratch_bytes, 1)), 1), 1 if team else self.block
        return -(-workers // together) * together

    def run(self, kernel: Callable[..., Any], workers: int, *arguments: Any, team: bool = False) -> Any:
        answers = self.empty(self.workers(workers, 0, team), np.int64)
        block = (self.block, 1) if team else (1, self.block)
        self._launch(kernel, len(answers) // block[1], block, (answers, arguments))
        return answers

    def finish(self, kernel: Callable[..., int], workers: int, items: int, *arguments: Any) -> None:
        # One item for each worker at a time: a launch cannot be interrupted.
        done = 0
        while done < items:
            done = int(self.run(kernel, workers, done, min(done + workers, items), *arguments).min())

    def _new(self, make: Callable[..., torch.Tensor], shape: int | tuple[int, ...], dtype: np.dtype[Any]) -> Any:
        kind, axis = carrier(dtype)
        sizes = (*shape, *axis) if isinstance(shape, tuple) else (shape, *axis)
        with _lasting():
            return typed(make(sizes, dtype=TORCH_TYPES[kind], device=self.where), dtype)

    def _launch(self, kernel: Any, blocks: int, block: tuple[int, int], arguments: tuple[Any, ...]) -> None:
        words = array.array("q")
        key = kernel, self._lay_out(arguments, words)
        if key not in self._functions:
            program = program_of(*key, self._capability)
            self._functions[key] = Function(program, self.where.index, len(words))
        self._functions[key].launch(blocks, block, torch.cuda.current_stream(self.where).cuda_stream, words)

    def _lay_out(self, argument: Any, words: "array.array[int]") -> Signature:
        """Append an argument's words as numba-cuda's kernels take them, and return its type."""
        if isinstance(argument, tuple):
            return tuple([self._lay_out(part, words) for part in argument])
        if isinstance(argument, int | np.integer):
            words.append(int(argument))
            return "boolean" if isinstance(argument, bool) else "int64"
        tensor = argument.tensor if isinstance(argument, Array) else argument
        if not (isinstance(tensor, torch.Tensor) and tensor.device == self.where and tensor.is_contiguous()):
            raise TypeError(f"a kernel takes integers, and contiguous arrays on {self.name}, not {argument!r:.80}")
        dtype, shape = argument.dtype if tensor is not argument else NUMPY_TYPES[tensor.dtype], argument.shape
        strides = [dtype.itemsize]
        for length in reversed(shape):
            strides.append(strides[-1] * length)
        words.extend([0, 0, strides.pop() // dtype.itemsize, dtype.itemsize, tensor.data_ptr(), *shape, *strides[::-1]])
        return ArrayType(dtype, len(shape))
