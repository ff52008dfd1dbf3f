"""Linear algebra on one thread.

Left alone, BLAS threads spin on the cores that evaluations need, and their number changes the last bits of a result.
"""

import functools
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

# The limit is the whole process's, so two searches must not restore it under one another.
_lock = threading.RLock()


@functools.cache
def _controller(with_scipy: bool) -> ThreadpoolController:
    """A controller knows only the libraries loaded before it, and SciPy brings a BLAS of its own."""
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS for the length of the block only, so that a user's function keeps its threads."""
    with _lock, _controller("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas"):
        yield
