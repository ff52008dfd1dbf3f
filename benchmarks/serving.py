"""What COCO's socket adds to one evaluation: the median over 2,000 requests to `playbench serve`."""

import json
import socket
import subprocess
import sys
import time

import numpy as np
from timing import report

from playbench.suites import RELEASE_SUITES, from_release, problem

JOBS = [("rw-mario-gan", 7, 10), ("rw-mario-gan", 11, 40), ("rw-top-trumps", 2, 88), ("rw-top-trumps", 2, 208)]


def median_ms(function, items):
    times = []
    for item in items:
        start = time.perf_counter()
        function(item)
        times.append(time.perf_counter() - start)
    return 1000 * np.median(times)


def show(client, suite, function, dimension):
    direct = problem(RELEASE_SUITES[suite], from_release(suite, function), 1, dimension, workers=1)
    vectors = np.random.default_rng(1).uniform(direct.lower, direct.upper, (2000, dimension))
    vectors, form = (vectors.round(), "%d ") if direct.integers else (vectors, "%.8e ")
    head = f"s {suite} t objectives r 1 f {function} i 1 d {dimension} x "
    requests = [f"{head}{form * dimension % tuple(x)}\0".encode() for x in vectors]

    def ask(request):
        client.sendall(request)
        return float(client.recv(1024))

    rounds = [(median_ms(ask, requests), median_ms(direct, vectors)) for _ in range(3)]
    served, called = np.min(rounds, axis=0)
    report(
        f"{suite}, function {function}, {dimension} variables",
        f"{served - called:.3f} ms more: {served:.3f} served, {called:.3f} called",
    )


def run():
    command = [sys.executable, "-m", "playbench", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            ready = json.loads(server.stdout.readline())
            with socket.create_connection((ready["host"], *ready["ports"])) as client:
                for job in JOBS:
                    show(client, *job)
        finally:
            server.terminate()
