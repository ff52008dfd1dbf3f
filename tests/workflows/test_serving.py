"""The server, as a COCO client meets it. Every server here is the test's own, on a free port of the loopback."""

import copy
import gc
import json
import re
import signal
import socket
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest

from playbench.cli.main import main
from playbench.levels import Generator
from playbench.suites import problem
from playbench.workflows.serving import Server, coco_ports, protocol
from support import SHARED, needs_shared

PATIENCE = 300  # seconds; kernels may have to be compiled
DENSE = np.linspace(-1, 1, 10)


def request(x=DENSE, suite="rw-mario-gan", function=7, instance=1, values=1, kind="objectives"):
    numbers = "".join(f"{value:d} " if isinstance(value, np.integer) else f"{value:.17e} " for value in x)
    return f"s {suite} t {kind} r {values} f {function} i {instance} d {len(x)} x {numbers}\0".encode()


def ask(client, message):
    """Like COCO, it reads once."""
    client.sendall(message)
    reply = client.recv(1024).decode()
    assert re.fullmatch(r"(-?\d\.\d{16}e[+-]\d\d )+", reply)
    return [float(word) for word in reply.split()]


def hung_up(client):
    try:
        return client.recv(1024) == b""
    except ConnectionResetError:
        return True


@pytest.fixture
def start():
    """Starts a server, and gives a function that connects to it."""
    with ExitStack() as stack:

        def start(**options):
            server = Server([0, 0], **options)
            thread = threading.Thread(target=server.run)
            thread.start()
            stack.callback(thread.join)
            stack.callback(server.stop)

            def connect(which=0):
                client = stack.enter_context(socket.create_connection((server.host, server.ports[which]), PATIENCE))
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return client

            connect.server, connect.thread = server, thread
            return connect

        yield start


@pytest.fixture
def connect(start):
    return start()


@pytest.fixture(scope="module")
def usual():
    """The answer to `request()`."""
    return [problem("mario-gan", 10)(DENSE)]


@pytest.mark.parametrize(
    ("suite", "function", "in_the_thesis", "instance", "dimension"),
    [
        ("mario-gan", 2, 2, 1, 20),
        ("mario-gan", 13, 64, 1, 20),
        ("mario-gan", 16, 35, 1, 10),
        ("mario-gan-biobj", 3, 3, 1, 10),
        ("top-trumps", 1, 1, 2, 88),
        ("top-trumps", 4, 4, 15, 208),
        ("top-trumps-biobj", 3, 3, 7, 128),
    ],
)
def test_values_are_those_of_the_suites(connect, suite, function, in_the_thesis, instance, dimension):
    expected = problem(suite, in_the_thesis, instance, dimension)
    X = np.random.default_rng(1).uniform(expected.lower, expected.upper, (3, dimension))
    X = np.vstack([X, expected.lower, expected.upper]).astype(int if expected.integers else float)
    for client in (connect(0), connect(1)):
        got = [ask(client, request(x, f"rw-{suite}", function, instance, expected.objectives)) for x in X]
        assert got == expected.evaluate(X).reshape(len(X), -1).tolist()


def test_outside_the_bounds(connect):
    client, decks = connect(), problem("top-trumps", 2)
    for corner, step in ((decks.lower, -1), (decks.upper, 1)):
        x = corner.astype(int)
        x[-1] += step
        assert ask(client, request(x, "rw-top-trumps-biobj", 1, values=2)) == [9999999999] * 2
    assert ask(client, request(DENSE + 5)) == [problem("mario-gan", 10)(DENSE + 5)]
    assert ask(client, request(DENSE * 1e300)) == [9999999999]


def test_asking_for_no_constraints_does_not_hang(connect, usual):
    client = connect()
    client.sendall(request(np.zeros(88, int), "rw-top-trumps", 1, values=0, kind="constraints"))
    assert client.recv(1024) == b"\0"
    assert ask(client, request()) == usual


@pytest.mark.parametrize("packet", [1, 7, 300, 100_000])
def test_requests_may_be_split_or_joined(connect, packet, caplog):
    X = np.random.default_rng(packet).uniform(-1, 1, (3 if packet < 100 else 60, 10))
    client, stream = connect(), b"".join(map(request, X)) + b"RESET\0"
    for first in range(0, len(stream), packet):
        client.sendall(stream[first : first + packet])
        time.sleep(1e-4)
    with client.makefile("rb") as replies:
        assert list(map(float, replies.read().split())) == problem("mario-gan", 10).evaluate(X).tolist()
    assert "Dropped" not in caplog.text


def test_clients_get_their_own_answers_while_one_stalls(connect):
    connect().sendall(request()[:20])
    batches = np.random.default_rng(2).uniform(-1, 1, (6, 30, 10))

    def values(X):
        client = connect()
        return [ask(client, request(x))[0] for x in X]

    with ThreadPoolExecutor(len(batches)) as pool:
        assert list(pool.map(values, batches)) == [problem("mario-gan", 10).evaluate(X).tolist() for X in batches]


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (b"\0", "expected 's SUITE"),
        (b"\xff\n\x1b[2J" * 100 + b"\0", r"not '\xff\n\x1b"),
        (request(suite="rw-mario"), "did you mean 'rw-mario-gan'"),
        (request(function=29), "from 1 to 28"),
        (request(np.ones(88), "rw-top-trumps-biobj", 4, values=2), "from 1 to 3"),
        (request(instance=0), "instance must be from 1 to 7"),
        (request(np.ones(11)), "dimension must be one of"),
        (request().replace(b"d 10", b"d 20"), "x has 10 numbers"),
        (request().replace(b"e+00", b"f+00"), "x must hold numbers"),
        (request(np.full(10, np.nan)), "finite"),
        (request(np.full(88, np.inf), "rw-top-trumps", 1), "finite"),
        (request(values=2), "objectives in rw-mario-gan is 1, not 2"),
        (request(kind="constraints"), "constraints in rw-mario-gan is 0, not 1"),
        (request()[:-1].ljust(8192) + b"\0", "limit of 8,192 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_drops_that_client_only(connect, usual, caplog, message, reason):
    good, bad = connect(), connect()
    bad.sendall(message)
    assert hung_up(bad)
    [line] = [line for line in caplog.messages if line.startswith("Dropped")]
    assert f"127.0.0.1:{bad.getsockname()[1]}" in line and reason in line
    assert line.isprintable() and len(line) < 400
    assert ask(good, request()) == ask(connect(), request()) == usual


def test_the_longest_request_is_answered(connect, usual):
    assert ask(connect(), request()[:-1].ljust(8191) + b"\0") == usual


def test_only_an_unfinished_request_times_out(connect, usual, caplog, monkeypatch):
    monkeypatch.setattr(protocol, "REQUEST_SECONDS", 0.5)
    idle, stalled, gone = connect(), connect(), connect()
    idle.sendall(request()[:9])
    time.sleep(0.01)
    assert ask(idle, request()[9:]) == usual
    gone.sendall(b"s rw")
    gone.shutdown(socket.SHUT_WR)
    stalled.sendall(request()[:-1] + b"\n")
    assert hung_up(stalled) and hung_up(gone)
    assert "no NUL came within 0.5 seconds" in caplog.text and "hung up before" in caplog.text
    assert ask(idle, request()) == usual


def test_clients_are_limited(start, usual, caplog):
    connect = start(max_clients=2)
    first, second = connect(), connect()
    assert hung_up(connect()) and "limit is 2 clients" in caplog.text
    first.sendall(b"RESET\0")
    assert hung_up(first)
    assert ask(second, request()) == ask(connect(), request()) == usual


def test_shutdown_lets_running_experiments_finish(connect, usual):
    running, stopper = connect(0), connect(1)
    assert ask(running, request()) == usual
    stopper.sendall(b"SHUT")
    time.sleep(0.01)
    stopper.sendall(b"DOWN")
    assert hung_up(stopper)
    connect.thread.join(0.3)
    assert connect.thread.is_alive() and ask(running, request()) == usual
    running.close()
    connect.thread.join(PATIENCE)
    assert not connect.thread.is_alive()


def test_stop_hangs_up_and_frees_the_port(connect, usual):
    client = connect()
    assert ask(client, request()) == usual
    connect.server.stop()
    assert hung_up(client)
    with Server(connect.server.ports[:1]):
        pass


@needs_shared
def test_published_generators_are_never_replaced_by_ours(start, usual, caplog):
    folder = SHARED / "gbea/generators"
    client = start(generators=folder)()
    assert ask(client, request()) == [problem("mario-gan", 10, generators=folder)(DENSE)] != usual
    decks = problem("top-trumps", 2)
    assert ask(client, request(decks.lower, "rw-top-trumps", 2)) == [decks(decks.lower)]
    client.sendall(request(instance=2))
    assert hung_up(client) and "netG_epoch_4999_3854.pth is not in" in caplog.text


def test_the_server_keeps_few_of_a_clients_generators(start, monkeypatch):
    alive = weakref.WeakSet()

    def load_published(*_, **__):
        alive.add(generator := copy.copy(Generator.builtin()))
        return generator

    monkeypatch.setattr("playbench.suites.mario_gan.load_published", load_published)
    client = start(generators="download")()
    for instance in range(1, 8):
        ask(client, request(instance=instance))
    gc.collect()
    assert 1 <= len(alive) <= 4


def test_cocos_ports():
    assert coco_ports() == [7000, 7001, 7200, 7201]
    assert coco_ports(0) == [7000, 7200]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--port 70000", "0 to 65535"),
        ("--port 0 --batches 2", "not both"),
        ("--batches 200", "0 to 199"),
        ("--port 0 --host=", "IPv4 address"),
        ("--port 0 --max-clients 0", "max_clients"),
        ("--port 0 --generators nowhere", "no folder nowhere"),
        ("--port 0 --generators .", "holds none of the published checkpoints"),
        ("--port 0 --port {taken}", "cannot listen on 127.0.0.1:"),
    ],
)
def test_the_command_refuses(options, cause, capsys):
    with socket.create_server(("127.0.0.1", 0)) as other:
        assert main(["serve", *options.format(taken=other.getsockname()[1]).split()]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.parametrize("interrupted", [False, True])
def test_the_command(interrupted, usual):
    command = [sys.executable, "-m", "playbench", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            ready = json.loads(process.stdout.readline())
            assert (ready["host"], ready["weights"], len(ready["suites"])) == ("127.0.0.1", "builtin", 4)
            with socket.create_connection((ready["host"], *ready["ports"]), PATIENCE) as client:
                assert ask(client, request()) == usual
                client.sendall(b"nonsense\0" if interrupted else b"SHUTDOWN")
                assert hung_up(client)
            if interrupted:
                process.send_signal(signal.SIGINT)
            output, log = process.communicate(timeout=30)
        finally:
            process.kill()
    assert (process.returncode, output) == (130 if interrupted else 0, "")
    assert ("'nonsense'" if interrupted else "SHUTDOWN") in log and "Traceback" not in log
