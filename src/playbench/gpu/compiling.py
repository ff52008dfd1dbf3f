"""A kernel as machine code for a card, kept on disk beside the CPU's."""

import contextlib
import hashlib
import importlib.metadata
import json
import re
from typing import Any, NamedTuple

import numpy as np

from playbench.files import writing
from playbench.kernels import announce_compiling, cache_folder, fingerprint

Capability = tuple[int, int]


class ArrayType(NamedTuple):
    dtype: np.dtype[Any]
    dimensions: int


Signature = str | ArrayType | tuple[Any, ...]  # a number's type by name, an array's, or a tuple's parts


class Program(NamedTuple):
    ptx: str
    cubin: bytes  # a driver cannot assemble PTX that is newer than itself, but it can run this

    @property
    def entry(self) -> str:
        return str(re.findall(r"\.entry (\w+)", self.ptx)[0])


def program_of(kernel: Any, signature: Signature, capability: Capability) -> Program:
    """The code of a kernel for these types of (answers, arguments). It needs no card."""
    sources = fingerprint(kernel.__module__), fingerprint("playbench.gpu.twins")
    key = repr((*sources, kernel.__name__, signature, capability, importlib.metadata.version("numba-cuda")))
    path = cache_folder() / "gpu" / hashlib.sha256(key.encode()).hexdigest()[:32]
    with contextlib.suppress(OSError, ValueError):
        ptx, cubin = json.loads(path.read_bytes())
        return Program(ptx, bytes.fromhex(cubin))
    announce_compiling()
    from playbench.gpu.twins import compile_twin  # slow to import

    program = Program(*compile_twin(kernel, signature, capability))
    with contextlib.suppress(OSError), writing(path, overwrite=True) as scratch:
        scratch.write_text(json.dumps([program.ptx, program.cubin.hex()]))
    return program
