"""Runs PTX, the assembly language of NVIDIA's GPUs, on the CPU, so that GPU kernels can be tested without a GPU.

Global addresses are host addresses. Between two barriers the threads of a block run one after the other, so a result
that changes with `backwards=True` shows a race. Not modelled: warps, bounds of memory, and the payload of a NaN.
"""

import ctypes
import hashlib
import math
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from playbench.files import writing
from playbench.kernels import cache_folder
from ptx.instructions import GARBAGE, Refused
from ptx.translation import FAULTS, SPECIAL_REGISTERS, Module

__all__ = ["Fault", "Program", "Refused"]

_RunBlock = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_int64] * 5)


class Fault(Exception):
    """A launch did something that stops or hangs a GPU."""


class Program:
    """A PTX module with one .entry. Raises `Refused` for whatever is unknown or might round otherwise on a GPU."""

    def __init__(self, text):
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        processor = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
        machine = llvm.Target.from_default_triple().create_target_machine(*processor, opt=1, jit=True)
        sources = [path.read_text() for path in sorted(Path(__file__).parent.glob("*.py"))]
        key = hashlib.sha256(repr((text, sources, processor, llvmlite.__version__)).encode()).hexdigest()
        cached = cache_folder() / "ptx" / f"{key[:32]}.o"
        if not cached.exists():
            code = _compile(Module(text).llvm(), machine)
            with writing(cached, overwrite=True) as scratch:
                scratch.write_bytes(code)
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        self._engine.add_object_file(str(cached))
        self._engine.finalize_object()
        self._run_block = _RunBlock(self._engine.get_function_address("run_block"))
        sizes = ctypes.cast(self._engine.get_global_value_address("sizes"), ctypes.POINTER(ctypes.c_int64))
        self._frame_size, self._shared_size, count = sizes[:3]
        self.parameter_sizes = sizes[3 : 3 + count]

    def launch(self, grid, block, params, *, backwards=False):
        """Run the kernel. `params` is the address of an array of pointers to the values, as for cuLaunchKernel."""
        if min(*grid, *block) < 1 or math.prod(block) > 1024 or block[2] > 64 or max(grid[1:]) > 65535:
            raise Fault(f"a GPU cannot launch a grid of {grid} with blocks of {block}")
        order = slice(None, None, -1 if backwards else 1)
        frames, shared = _memory(math.prod(block), self._frame_size)[order], _memory(1, self._shared_size)
        specials = frames.view(np.uint32)[:, : 3 * len(SPECIAL_REGISTERS)]
        tid, ntid, ctaid, nctaid = np.split(specials, len(SPECIAL_REGISTERS), axis=1)
        tid[:], ntid[:], nctaid[:] = _places(block)[order], block, grid
        for place in _places(grid)[order]:
            ctaid[:] = place
            frames[:, specials[0].nbytes :] = shared[:] = GARBAGE & 255
            status = self._run_block(frames.ctypes.data, frames.strides[0], len(frames), shared.ctypes.data, params)
            if status:
                raise Fault(f"{FAULTS[status]} in block {tuple(place.tolist())}")


def _compile(text, machine):
    module = llvm.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    return machine.emit_object(module)


def _places(shape):
    """Every (x, y, z) of a grid or block, x changing fastest."""
    return np.indices(shape[::-1]).reshape(3, -1).T[:, ::-1]


def _memory(rows, size):
    """Rows of at least `size` bytes, each aligned for the widest access."""
    return np.empty((rows, size // 16 + 1), np.complex128).view(np.uint8)
