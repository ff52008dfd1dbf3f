"""How a kernel's work is shared out, so that the same function serves one CPU thread or all of a GPU's.

These are the CPU's meanings, under which the caller does everything. playbench/gpu/twins.py has the GPU's.
"""

import numpy as np

from playbench.kernels import inlined, widen

u64 = np.uint64

# `for item in share(first, end)`: the items that fall to this worker. A worker is a thread, or a team of them.
share = range
# `for at in lanes(count)`: the turns of a loop that fall to this thread of its team.
lanes = range
# `private(size, dtype)`, of a constant size: scratch that may lie in registers. Only a GPU's kernels can make it.
private = np.empty


@inlined
def worker() -> int:
    """This worker's number, and so its row in arrays of scratch."""
    return 0


@inlined
def meet() -> None:
    """Wait for the rest of the team. What each has written before, all may read after."""


@inlined
def count_bits(bits: np.uint64) -> int:
    # LLVM makes one instruction of this pattern. NVIDIA's compiler does not, so it has a twin.
    bits = bits - ((bits >> u64(1)) & u64(0x5555555555555555))
    bits = (bits & u64(0x3333333333333333)) + ((bits >> u64(2)) & u64(0x3333333333333333))
    bits = (bits + (bits >> u64(4))) & u64(0x0F0F0F0F0F0F0F0F)
    return widen(bits * u64(0x0101010101010101) >> u64(56))
