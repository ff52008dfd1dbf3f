"""Work spread over the cores by threads. Kernels release the GIL, so threads are enough."""

import contextlib
import functools
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

from playbench.errors import whole_number

Item = TypeVar("Item")
Answer = TypeVar("Answer")

MAX_WORKERS = 1024


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_count(workers: int | None) -> int:
    """What a `workers` option means: by default one a core."""
    return cores() if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)


def spread(function: Callable[[Item], Answer], items: Iterable[Item], workers: int | None = None) -> list[Answer]:
    """`[function(item) for item in items]` on `workers` threads, the caller's among them. The default is one a core.

    After an error or Ctrl-C no further item is begun.
    """
    workers = worker_count(workers)
    jobs = list(items)
    if workers == 1 or len(jobs) == 1:
        return [function(job) for job in jobs]
    answers: dict[int, Answer] = {}
    pending = iter(range(len(jobs)))
    lock = threading.Lock()
    stopped = threading.Event()

    def work() -> None:
        try:
            while not stopped.is_set():
                with lock:
                    index = next(pending, None)
                if index is None:
                    return
                answers[index] = function(jobs[index])
        finally:
            stopped.set()

    helpers = [_pool(os.getpid()).submit(work) for _ in range(min(workers, len(jobs)) - 1)]
    try:
        work()
    finally:
        # A helper that has not begun is not waited for, so nested calls cannot starve one another.
        begun = [helper for helper in helpers if not helper.cancel()]
        wait(begun)
    for helper in begun:
        helper.result()
    return [answers[index] for index in range(len(jobs))]


@functools.cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One pool a process, since threads do not survive a fork. It starts threads only as they are needed."""
    return ThreadPoolExecutor(MAX_WORKERS, thread_name_prefix="playbench")


class unlocked_cached_property(functools.cached_property[Answer]):
    """Before Python 3.12, `cached_property` holds one lock for all instances, which makes threads take turns."""

    def __init__(self, function: Callable[[Any], Answer]) -> None:
        super().__init__(function)
        self.lock = contextlib.nullcontext()
