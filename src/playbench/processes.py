"""Processes that answer pickled questions, for work that holds the GIL or may crash.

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
from typing import Any, BinaryIO, NoReturn


class Died(Exception):
    """The process has ended. The message says how."""


class Worker:
    """Runs `module`, which calls `serve`. Questions may be sent ahead, and are answered in order."""

    def __init__(self, module: str) -> None:
        threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | threads | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
        assert self._process.stdin and self._process.stdout
        self._questions, self._answers = self._process.stdin, self._process.stdout

    def send(self, question: object) -> None:
        try:
            self._questions.write(pickle.dumps(question))
            self._questions.flush()
        except BrokenPipeError:
            raise self._death() from None

    def receive(self) -> Any:
        """The first answer is None, and says that the process is ready."""
        try:
            return pickle.load(self._answers)
        except (EOFError, pickle.UnpicklingError):
            raise self._death() from None

    def kill(self) -> None:
        """Any thread may call this. The one that waits for an answer gets `Died`."""
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        self._answers.close()
        with contextlib.suppress(BrokenPipeError):
            self._questions.close()

    def _death(self) -> Died:
        status = self._process.wait()
        return Died(f"was ended by signal {-status}" if status < 0 else f"exited with status {status}")


def serve(answer: Callable[[Any], object]) -> NoReturn:
    """Answer a `Worker`'s questions. Whatever the work prints goes to standard error, and it has no input."""
    logging.getLogger("playbench").setLevel(logging.ERROR)  # or each process would say that it compiles kernels
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    questions: queue.SimpleQueue[object] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, questions), daemon=True).start()
    reply = None
    while True:
        try:
            outgoing.write(pickle.dumps(reply))
            outgoing.flush()
        except BrokenPipeError:
            os._exit(0)
        reply = answer(questions.get())


def _listen(incoming: BinaryIO, questions: queue.SimpleQueue[object]) -> None:
    try:
        while True:
            questions.put(pickle.load(incoming))
    finally:
        os._exit(0)
