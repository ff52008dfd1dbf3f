"""Work that holds the GIL, spread over the cores by processes."""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, Self

from playbench.errors import PlaybenchError
from playbench.processes import Answer, Died, Item, Worker

_STOCK_SECONDS, _MAX_STOCK = 0.02, 16  # a process holds brief items for so long, so that it never waits for the next
_NAP = 0.05  # seconds


@dataclass
class _Job(Generic[Item, Answer]):
    item: Item
    weight: float
    answer: tuple[Answer] | None = None


class Crew(Generic[Item, Answer]):
    """`with Crew(function, items, workers) as crew: for item, answer in crew`, as the answers come.

    The function and the items are pickled. Items are taken only when there is room for them, by any thread.

    Args:
        workers: The caller's thread is one of them, and the others are processes.
        patience: Seconds before a process is started; a job that is over sooner needs none. With None all workers are
            processes, from the start, so that a crash cannot reach the caller.
        lost: The answer for an item whose process died, from how it did. Without it, a death is an error.
        known: An item's answer if it needs no work, and else None.
        finished: Is told of each new answer at once, by any thread.
        weight: Gives the answers in the items' order. No item is taken while those under way weigh over 1 in all.
    """

    def __init__(
        self,
        function: Callable[[Item], Answer],
        items: Iterable[Item],
        workers: int,
        *,
        patience: float | None = 0.0,
        lost: Callable[[Died], Answer] | None = None,
        known: Callable[[Item], Answer | None] = lambda item: None,
        finished: Callable[[Item, Answer], None] = lambda item, answer: None,
        weight: Callable[[Item], float] | None = None,
    ) -> None:
        self._function, self._items, self._patience = function, iter(items), patience
        self._lost, self._known, self._finished, self._weigh = lost, known, finished, weight
        self._lock = threading.Lock()
        self._line: deque[_Job[Item, Answer]] = deque()  # in the order in which they are handed back
        self._open, self._weight, self._exhausted = 0, 0.0, False
        self._news, self._stopped = threading.Event(), threading.Event()
        self._error: Exception | None = None
        self._processes: set[Worker[Item, Answer]] = set()
        helpers = workers - (patience is not None)
        self._drivers = [threading.Thread(target=self._drive, daemon=True) for _ in range(helpers)]

    def __enter__(self) -> Self:
        for driver in self._drivers:
            driver.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._stopped.set()
            for process in self._processes:
                process.kill()
        for driver in self._drivers:
            driver.join()

    def __iter__(self) -> Iterator[tuple[Item, Answer]]:
        while self._drivers or self._patience is not None:
            self._news.clear()
            if self._line and (answer := self._line[0].answer):
                with self._lock:
                    done = self._line.popleft()
                    self._open, self._weight = self._open - 1, self._weight - done.weight
                yield done.item, answer[0]
            elif self._error:
                raise self._error
            elif self._exhausted and not self._open:
                return
            elif self._patience is not None and (job := self._take()):
                if not job.answer:
                    self._finish(job, self._function(job.item))
            elif not self._exhausted or self._open:
                self._news.wait(_NAP)

    def _take(self) -> _Job[Item, Answer] | None:
        with self._lock:
            if self._weight > 1 or self._stopped.is_set() or self._error:
                return None
            try:
                item = next(self._items)
            except StopIteration:
                self._exhausted = True
                self._news.set()
                return None
            except Exception as error:
                self._error = error  # before another thread takes the broken iterator for a finished one
                raise
            job: _Job[Item, Answer] = _Job(item, self._weigh(item) if self._weigh else 0.0)
            self._open, self._weight = self._open + 1, self._weight + job.weight
            if (answer := self._known(item)) is not None:
                job.answer = (answer,)
            if self._weigh or job.answer:
                self._line.append(job)
            return job

    def _finish(self, job: _Job[Item, Answer], answer: Answer) -> None:
        self._finished(job.item, answer)
        job.answer = (answer,)
        if not self._weigh:
            self._line.append(job)
        self._news.set()

    def _drive(self) -> None:
        held: deque[_Job[Item, Answer]] = deque()
        self._stopped.wait(self._patience or 0)
        try:
            while process := self._hire(bool(held)):
                try:
                    with contextlib.closing(process):
                        self._feed(process, held)
                except Died as death:
                    if self._stopped.is_set() or not self._lost:
                        raise PlaybenchError(f"a worker {death}, perhaps for memory; try fewer workers") from None
                    self._finish(held.popleft(), self._lost(death))
        except Exception as error:
            self._error = self._error or error
            self._news.set()

    def _hire(self, needed: bool) -> Worker[Item, Answer] | None:
        with self._lock:
            if self._stopped.is_set() or self._error or (self._exhausted and not needed):
                return None
            process: Worker[Item, Answer] = Worker()
            self._processes.add(process)
            return process

    def _feed(self, process: Worker[Item, Answer], held: deque[_Job[Item, Answer]]) -> None:
        process.prepare(self._function)
        for left_over in held:  # from a process that died
            process.send(left_over.item)
        stock = 1
        while held or not (self._exhausted or self._stopped.is_set() or self._error):
            while len(held) < stock and (job := self._take()):
                if not job.answer:
                    held.append(job)
                    process.send(job.item)
            if not held:
                self._stopped.wait(0 if self._exhausted else _NAP)
                continue
            start = time.perf_counter()
            answer = process.receive()
            self._finish(held.popleft(), answer)
            quick = time.perf_counter() - start < _STOCK_SECONDS / stock
            stock = min(stock + 1, _MAX_STOCK) if quick else max(stock - 1, 1)
