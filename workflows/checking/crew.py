"""Levels judged on all cores, and handed back in their order.

Much of a quick level's time is spent in Python, where threads would take turns. So the caller's thread judges levels,
and so does a process for each further core.
"""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from playbench.errors import PlaybenchError
from playbench.levels.level import Level
from playbench.processes import Died, Worker
from playbench.workflows.checking.judging import Findings, Settings, judge

_PATIENCE = 0.3  # seconds; a check that is over sooner starts no process
_STOCK_SECONDS, _MAX_STOCK = 0.02, 16  # a process holds levels for so long, so that it never waits for the next
_CELLS_AHEAD = 16_000_000  # of levels that wait behind a slow one
_CELLS_A_JOB = 4_000  # what its findings weigh
_NAP = 0.05  # seconds


@dataclass
class Job:
    name: str
    level: Level | None
    note: str | None
    findings: Findings | None  # None while they are to be found

    @property
    def weight(self) -> int:
        return _CELLS_A_JOB + (self.level.symbols.size if self.level else 0)


class Crew:
    """`with Crew(...) as crew: for job, findings in crew`. `finished` is told of each level at once, by any thread."""

    def __init__(
        self, jobs: Iterator[Job], settings: Settings, workers: int, finished: Callable[[Level, Findings], None]
    ) -> None:
        self._jobs, self._settings, self._finished = jobs, settings, finished
        self._taking = threading.Lock()
        self._begun: deque[Job] = deque()
        self._weight, self._exhausted = 0, False
        self._news, self._stopped = threading.Event(), threading.Event()
        self._error: Exception | None = None
        self._processes: list[Worker] = []
        self._drivers = [threading.Thread(target=self._drive, daemon=True) for _ in range(workers - 1)]

    def __enter__(self) -> "Crew":
        for driver in self._drivers:
            driver.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._taking:
            self._stopped.set()
        for process in self._processes:
            process.kill()
        for driver in self._drivers:
            driver.join()

    def __iter__(self) -> Iterator[tuple[Job, Findings]]:
        while not self._exhausted or self._begun or self._error:
            self._news.clear()
            if self._error:
                raise self._error
            if self._begun and (findings := self._begun[0].findings):
                with self._taking:
                    done = self._begun.popleft()
                    self._weight -= done.weight
                yield done, findings
            elif job := self._take():
                if job.level and not job.findings:
                    self._finish(job, judge(job.level, self._settings))
            elif self._begun:
                self._news.wait(_NAP)

    def _take(self) -> Job | None:
        with self._taking:
            if self._weight > _CELLS_AHEAD or self._stopped.is_set():
                return None
            try:
                job = next(self._jobs, None)
            except Exception as error:
                self._error = error  # before another thread takes the broken iterator for a finished one
                raise
            if job:
                self._begun.append(job)
                self._weight += job.weight
            else:
                self._exhausted = True
            return job

    def _finish(self, job: Job, findings: Findings) -> None:
        assert job.level
        self._finished(job.level, findings)
        job.findings = findings
        self._news.set()

    def _drive(self) -> None:
        try:
            self._stopped.wait(_PATIENCE)
            with self._taking:
                if self._stopped.is_set() or self._exhausted:
                    return
                self._processes.append(process := Worker("playbench.workflows.checking.worker"))
            with contextlib.closing(process):
                self._feed(process)
        except Died:
            self._error = PlaybenchError("a worker was killed, perhaps for memory; run this again with fewer workers")
        except Exception as error:
            self._error = error

    def _feed(self, process: Worker) -> None:
        process.receive()
        held: deque[Job] = deque()
        stock = 1
        while held or not (self._exhausted or self._stopped.is_set()):
            while len(held) < stock and (job := self._take()):
                if job.level and not job.findings:
                    held.append(job)
                    process.send((job.level.symbols, self._settings))
            if not held:
                self._stopped.wait(_NAP)
                continue
            start = time.perf_counter()
            self._finish(held.popleft(), process.receive())
            quick = time.perf_counter() - start < _STOCK_SECONDS / stock
            stock = min(stock + 1, _MAX_STOCK) if quick else max(stock - 1, 1)
