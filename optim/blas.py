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

# The limit is the whole process's, so two searches must not restore it under one another.
_lock = threading.RLock()


def _renew_lock() -> None:
    """The thread that holds it does not survive a fork."""
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


@functools.cache
def _libraries(with_scipy: bool) -> list[Any]:
    """A controller knows only the libraries loaded before it, and SciPy brings a BLAS of its own."""
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS for the length of the block only, so that a user's function keeps its threads."""
    with _lock:
        # The controller's own `limit` first describes each library, which takes a tenth of CMA-ES's time.
        before = [(library, library.get_num_threads()) for library in _libraries("scipy.linalg" in sys.modules)]
        try:
            for library, _ in before:
                library.set_num_threads(1)
            yield
        finally:
            for library, threads in before:
                library.set_num_threads(threads)
