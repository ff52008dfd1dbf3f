"""A process that judges levels. It reads the settings and then levels, and answers each in turn."""

import logging
import os
import pickle
import queue
import sys
import threading

from playbench.levels.level import Level
from playbench.workflows.checking.judging import judge


def serve() -> None:
    logging.getLogger("playbench").setLevel(logging.ERROR)  # the parent says when kernels are compiled
    settings = pickle.load(sys.stdin.buffer)
    levels: queue.SimpleQueue[Level] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(levels,), daemon=True).start()
    findings = None  # the first answer says that this process is ready
    while True:
        try:
            sys.stdout.buffer.write(pickle.dumps(findings))
            sys.stdout.buffer.flush()
        except BrokenPipeError:
            os._exit(0)
        findings = judge(levels.get(), settings)


def _listen(levels: queue.SimpleQueue[Level]) -> None:
    try:
        while True:
            levels.put(Level(pickle.load(sys.stdin.buffer)))
    finally:
        os._exit(0)  # the parent is gone, however it ended


if __name__ == "__main__":
    serve()
