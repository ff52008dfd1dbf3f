"""Linear algebra on one thread.

Left alone, BLAS threads spin on the cores that evaluations need, and their number changes the last bits of a result.
"""

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

# The limit is the whole process's, so two searches must not restore it under one another.
_lock = threading.Lock()
_controller = functools.cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS for the length of the block only, so that a user's function keeps its threads."""
    with _lock, _controller().limit(limits=1, user_api="blas"):
        yield
