"""Jobs done in processes of this machine, so that they share no GIL and a crash costs one job."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

from playbench.errors import PlaybenchError
from playbench.processes import Died, Worker
from playbench.workflows.studies.job import Job, failure

Jobs = Iterator[tuple[int, Job]]
Keep = Callable[[int, bytes], None]


class Processes:
    """Threads may share it. A process is started whenever none is idle."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._lock = threading.Lock()
        self._stopped = False

    def perform(self, job: Job) -> bytes:
        worker, ready = self._take()
        try:
            ready = ready or worker.receive() is None
            worker.send(job)
            answer: bytes = worker.receive()
        except Died as death:
            with self._lock:
                self._busy.remove(worker)
            worker.close()
            if self._stopped or not ready:
                raise PlaybenchError(f"a worker {death} before it could start; it may lack memory") from None
            return failure(f"its process {death}")
        with self._lock:
            self._busy.remove(worker)
            self._idle.append(worker)
        return answer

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
        while True:
            with turn:
                taken = next(jobs, None)
            if taken is None:
                return
            outcome = processes.perform(taken[1])
            with turn:
                keep(taken[0], outcome)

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
