"""Jobs done in processes of this machine, so that they share no GIL and a crash costs one job."""

import contextlib
import itertools
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

from playbench.errors import PlaybenchError
from playbench.processes import Died, Worker
from playbench.workflows.studies.job import Job, failure

Jobs = Iterator[tuple[int, Job]]
Keep = Callable[[int, bytes], None]

# Waking a process costs a millisecond or two, so jobs of fewer seconds than these are handed out several at once.
_BRIEF, _MOST_AT_ONCE = 0.04, 16


class Processes:
    """Threads may share it. A process is started whenever none is idle."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._lock = threading.Lock()
        self._stopped = False

    def perform(self, jobs: Sequence[Job]) -> Iterator[bytes]:
        """Each one's outcome, as it ends. They are sent at once, so that the process need not wait between them."""
        worker, ready = self._take()
        done = 0
        try:
            ready = ready or worker.receive() is None
            with contextlib.suppress(Died):  # the answers that came before tell which job it was
                for job in jobs:
                    worker.send(job)
            while done < len(jobs):
                yield worker.receive()
                done += 1
        except Died as death:
            with self._lock:
                self._busy.remove(worker)
            worker.close()
            if self._stopped or not ready:
                raise PlaybenchError(f"a worker {death} before it could start; it may lack memory") from None
            yield failure(f"its process {death}")
            if rest := jobs[done + 1 :]:
                yield from self.perform(rest)
            return
        with self._lock:
            self._busy.remove(worker)
            self._idle.append(worker)

    def stop(self) -> None:
        """Make `perform` raise, now and from now on."""
        with self._lock:
            self._stopped = True
            for worker in self._busy:
                worker.kill()

    def release(self) -> None:
        """End the idle processes."""
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def _take(self) -> tuple[Worker, bool]:
        with self._lock:
            if self._stopped:
                raise PlaybenchError("the study was stopped")
            ready = bool(self._idle)
            worker = self._idle.pop() if ready else Worker("playbench.workflows.studies.worker")
            self._busy.add(worker)
        return worker, ready


def run_locally(jobs: Jobs, keep: Keep, workers: int) -> None:
    """`keep(run, outcome)` is called as each job ends, by one thread at a time."""
    processes, turn = Processes(), threading.Lock()

    def drive() -> None:
        size = 1
        while True:
            with turn:
                taken = dict(itertools.islice(jobs, size))
            if not taken:
                return
            start = time.perf_counter()
            for run, outcome in zip(taken, processes.perform(list(taken.values())), strict=True):
                with turn:
                    keep(run, outcome)
            size = min(2 * size, _MOST_AT_ONCE) if time.perf_counter() - start < _BRIEF * size else 1

    try:
        with ThreadPoolExecutor(workers) as threads:
            try:
                ended, _ = wait([threads.submit(drive) for _ in range(workers)], return_when=FIRST_EXCEPTION)
            finally:
                processes.stop()
        for driver in ended:
            driver.result()
    finally:
        processes.release()
