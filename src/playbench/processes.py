"""Processes that apply a function to pickled items, for work that holds the GIL or may crash.

They are plain subprocesses: multiprocessing would either fork a program that has threads, or run the user's script
again. Each ends when its parent does, however that ends.
"""

import contextlib
import logging
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any, BinaryIO, Generic, NoReturn, TypeVar

from playbench.errors import PlaybenchError

Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Died(Exception):
    """The process has ended. The message says how."""


class Worker(Generic[Item, Answer]):
    """Items may be sent ahead, and are answered in order. A PlaybenchError or OSError is raised again on this side."""

    def __init__(self) -> None:
        threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | threads | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
        assert self._process.stdin and self._process.stdout
        self._items, self._answers = self._process.stdin, self._process.stdout

    def prepare(self, function: Callable[[Item], Answer]) -> None:
        """Hand over the function, and wait until all that it needs is imported."""
        self._write(function)
        try:
            self.receive()
        except Died as death:
            raise PlaybenchError(f"a worker {death} before it could start; it may lack memory") from None

    def send(self, item: Item) -> None:
        self._write(item)

    def receive(self) -> Answer:
        answer: Answer
        try:
            answer, error = pickle.load(self._answers)
        except (EOFError, pickle.UnpicklingError):
            status = self._process.wait()
            raise Died(f"was ended by signal {-status}" if status < 0 else f"exited with status {status}") from None
        if error:
            raise error
        return answer

    def kill(self) -> None:
        """Any thread may call this. The one that waits for an answer gets `Died`."""
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        self._answers.close()
        with contextlib.suppress(BrokenPipeError):
            self._items.close()

    def _write(self, message: object) -> None:
        with contextlib.suppress(BrokenPipeError):  # `receive` tells of the death, after the answers that came before
            # Twice, so that the listening thread has nothing to import.
            self._items.write(pickle.dumps(pickle.dumps(message)))
            self._items.flush()


def _serve() -> NoReturn:
    """Whatever the work prints goes to standard error, and it has no input."""
    logging.getLogger("playbench").setLevel(logging.ERROR)  # or each process would say that it compiles kernels
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    messages: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, messages), daemon=True).start()
    function = pickle.loads(messages.get())
    reply: tuple[Any, Exception | None] = None, None
    while True:
        try:
            outgoing.write(pickle.dumps(reply))
            outgoing.flush()
        except BrokenPipeError:
            os._exit(0)
        try:
            reply = function(pickle.loads(messages.get())), None
        except (PlaybenchError, OSError) as error:
            reply = None, error


def _listen(incoming: BinaryIO, messages: queue.SimpleQueue[bytes]) -> None:
    try:
        while True:
            messages.put(pickle.load(incoming))
    finally:
        os._exit(0)


if __name__ == "__main__":
    _serve()
