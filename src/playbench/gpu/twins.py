"""A kernel's twin: the very same Python code, and that of all it calls, as numba-cuda's functions."""

import functools
import types
from collections import Counter
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np

from playbench import sharing
from playbench.gpu.compiling import ArrayType, Capability, Signature

vars(np).setdefault("row_stack", np.vstack)  # numba-cuda 0.30 looks for it, and NumPy 2.5 has dropped it

from numba import config, cuda  # noqa: E402
from numba.core.registry import CPUDispatcher  # noqa: E402


def _on_device(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    return cuda.jit(device=True, **({} if config.ENABLE_CUDASIM else options))  # type: ignore[no-any-return]


# A block's x counts the threads of a team, and its y the workers.


@_on_device(forceinline=True)
def _worker() -> int:
    return np.int64(cuda.blockIdx.x) * cuda.blockDim.y + cuda.threadIdx.y  # type: ignore[no-any-return]


@_on_device(inline="always")
def _share(first: int, end: int) -> range:
    return range(first + _worker(), end, np.int64(cuda.gridDim.x) * cuda.blockDim.y)


@_on_device(inline="always")
def _lanes(count: int) -> range:
    return range(np.int64(cuda.threadIdx.x), count, np.int64(cuda.blockDim.x))


@_on_device(forceinline=True)
def _meet() -> None:
    cuda.syncthreads()


@_on_device(inline="always")
def _private(size: int, dtype: Any) -> Any:
    return cuda.local.array(size, dtype)


@_on_device(forceinline=True)
def _count_bits(bits: np.uint64) -> Any:
    return np.int64(cuda.popc(bits))


_MEANINGS = {
    "count_bits": _count_bits,
    "share": _share,
    "lanes": _lanes,
    "private": _private,
    "worker": _worker,
    "meet": _meet,
}


def compile_twin(kernel: Any, signature: Signature, capability: Capability) -> tuple[str, bytes]:
    """Its PTX and its machine code."""
    from numba.cuda import compiler, dispatcher  # the simulator has no such things
    from numba.cuda.np.numpy_support import from_dtype

    def type_of(part: Signature) -> Any:
        if isinstance(part, ArrayType):
            return cuda.types.Array(from_dtype(part.dtype), part.dimensions, "C")
        return getattr(cuda.types, part) if isinstance(part, str) else cuda.types.Tuple(list(map(type_of, part)))

    # numba-cuda would ask its current card, which need not be ours, or exist.
    card = types.SimpleNamespace(compute_capability=capability)
    with compiler.global_compiler_lock, mock.patch.object(dispatcher, "get_current_device", lambda: card):
        library, _ = compiler._compile_pyfunc_with_fixup(
            entry_of(kernel), tuple(type_of(signature)), device=False, cc=capability, abi="numba"
        )
        # Its public functions always fuse a product into a sum, which the CPU does not. Denormals are kept by default.
        library._nvvm_options["fma"] = False
        library._llvm_strs = _for_nvvm(library.modules)
        return library.get_asm_str(capability), bytes(library.get_cubin(capability).code)


def _for_nvvm(modules: list[Any]) -> list[str]:
    """Each module once, and a subkernel with several callers not inlined. Else compiling can take minutes."""
    modules = list(dict.fromkeys(modules))
    functions = [function for module in modules for function in module.functions if not function.is_declaration]
    steps = (step for function in functions for block in function.blocks for step in block.instructions)
    calls = Counter(step.callee.name for step in steps if step.opname == "call")
    for function in functions:
        function.attributes.discard("noinline")  # of another kernel
        if calls[function.name] > 1 and "playbench" in function.name and "alwaysinline" not in function.attributes:
            function.attributes.add("noinline")
    return list(map(str, modules))


def entry_of(kernel: Any) -> Callable[..., None]:
    """What each thread runs: the kernel, whose answer goes to its worker's place in an array."""
    function = _twin(kernel)

    def silent(answers: Any, arguments: Any) -> None:
        function(*arguments)

    def answering(answers: Any, arguments: Any) -> None:
        answers[_worker()] = function(*arguments)

    return silent if kernel.py_func.__annotations__["return"] in (None, "None") else answering


@functools.cache
def _twin(kernel: Any) -> Any:
    source = kernel.py_func
    names = dict(source.__globals__)
    for name in names.keys() & source.__code__.co_names:
        if name in _MEANINGS and names[name] is getattr(sharing, name):
            names[name] = _MEANINGS[name]
        elif isinstance(names[name], CPUDispatcher):
            names[name] = _twin(names[name])
    options = {name: value for name, value in kernel.targetoptions.items() if name in ("inline", "forceinline")}
    return _on_device(**options)(types.FunctionType(source.__code__, names))
