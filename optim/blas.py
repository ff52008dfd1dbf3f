"""Linear algebra on one thread.

Left alone, BLAS threads spin on the cores that evaluations need, and their number changes the last bits of a result.
"""

import functools
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]


class _Limit:
    """The limit is the whole process's, so only the last block to end restores what the first one found."""

    def __init__(self) -> None:
        self.usual: dict[Any, int] = {}  # threads, by library
        self.forget_blocks()

    def forget_blocks(self) -> None:
        self.lock, self.blocks = threading.Lock(), set[object]()


_limit = _Limit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_limit.forget_blocks)  # their threads do not survive


@functools.cache
def _libraries(with_scipy: bool) -> list[Any]:
    """A controller knows only the libraries loaded before it, and SciPy brings a BLAS of its own."""
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS for the length of the block only, so that a user's function keeps its threads."""
    block = object()
    try:
        with _limit.lock:
            _limit.blocks.add(block)
            # The controller's own `limit` first describes each library, which takes a tenth of CMA-ES's time.
            for library in _libraries("scipy.linalg" in sys.modules):
                if (threads := library.get_num_threads()) != 1:
                    _limit.usual[library] = threads
                    library.set_num_threads(1)
        yield
    finally:
        with _limit.lock:
            _limit.blocks.discard(block)
            while _limit.usual and not _limit.blocks:
                library, threads = _limit.usual.popitem()
                library.set_num_threads(threads)
