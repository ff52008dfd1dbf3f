"""Listening on several ports, with a thread for each client."""

import contextlib
import logging
import os
import selectors
import socket
import threading
from collections.abc import Iterable
from itertools import islice
from typing import Self

from playbench.errors import InputError, LimitError, PlaybenchError, error_text, whole_number
from playbench.files import PathLike
from playbench.suites.suite_problem import Settings
from playbench.workflows.serving import protocol
from playbench.workflows.serving.evaluator import Evaluator

LOOPBACK = "127.0.0.1"
MAX_CLIENTS = 512  # with the ports, below the usual limit of 1,024 open files
MAX_BATCHES = 199  # any more, and TopTrumps' ports would run into Mario's
_FIRST_PORTS = (7000, 7200)
_POLL_SECONDS = 0.05

_log = logging.getLogger(__name__)


def coco_ports(batches: int = 1) -> list[int]:
    """The suites' default ports, and those of COCO's example experiment, which adds its batch's number, from 1."""
    offsets = range(whole_number("batches", batches, 0, MAX_BATCHES) + 1)
    return [first + offset for first in _FIRST_PORTS for offset in offsets]


class Server:
    """All four `rw-` suites on each port. It listens once it is made, and answers during `run`.

    Args:
        ports: By default `coco_ports()`. 0 stands for any free one; the attribute `ports` then tells which.
        host: The IPv4 address to listen on. Whoever can reach it can use the server, and stop it.
        generators: For Mario, as in `playbench.suites.problem`.
        max_clients: Further ones are dropped.
    """

    def __init__(
        self,
        ports: Iterable[int] | None = None,
        host: str = LOOPBACK,
        *,
        generators: PathLike | None = None,
        max_clients: int = 128,
    ) -> None:
        most = len(coco_ports(MAX_BATCHES))
        given = coco_ports() if ports is None else islice(ports, most + 1)
        wanted = [whole_number("a port", port, 0, 65535) for port in given]
        if not 1 <= len(wanted) <= most:
            raise LimitError(f"the number of ports must be from 1 to {most}")
        self._max_clients = whole_number("max_clients", max_clients, 1, MAX_CLIENTS)
        self._generators = Settings(generators).checked().generators
        self._clients: set[socket.socket] = set()
        self._shutting_down, self._closed = threading.Event(), threading.Event()
        with contextlib.ExitStack() as opened:
            self._listeners = [opened.enter_context(_listener(host, port)) for port in wanted]
            opened.pop_all()
        self.host: str = self._listeners[0].getsockname()[0]
        self.ports: list[int] = [listener.getsockname()[1] for listener in self._listeners]

    def run(self) -> None:
        """Serve until Ctrl-C or `stop`, or until a client has sent SHUTDOWN and the others have left."""
        with self:
            with selectors.DefaultSelector() as selector:
                for listener in self._listeners:
                    selector.register(listener, selectors.EVENT_READ, listener)
                while not self._shutting_down.is_set():
                    for key, _ in selector.select(_POLL_SECONDS):
                        self._accept(key.data)
            self._stop_listening()
            while self._clients and not self._closed.wait(_POLL_SECONDS):
                pass

    def stop(self) -> None:
        """End `run` from another thread, without waiting for clients."""
        self._closed.set()
        self._shutting_down.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._stop_listening()
        for connection in self._clients.copy():
            with contextlib.suppress(OSError):  # it has just left
                connection.shutdown(socket.SHUT_RDWR)

    def _stop_listening(self) -> None:
        for listener in self._listeners:
            listener.close()

    def _accept(self, listener: socket.socket) -> None:
        try:
            connection, (host, port) = listener.accept()
        except OSError as error:  # the client has gone already, or no more files may be opened
            _log.warning("Could not accept a client: %s", error_text(error))
            self._closed.wait(_POLL_SECONDS)
            return
        client = f"{host}:{port}"
        if len(self._clients) >= self._max_clients:
            _log.warning("Dropped %s: the limit is %d clients at once", client, self._max_clients)
            connection.close()
            return
        self._clients.add(connection)
        # A daemon, so that Ctrl-C need not wait for a kernel to compile.
        threading.Thread(target=self._attend, args=(connection, client), name=client, daemon=True).start()

    def _attend(self, connection: socket.socket, client: str) -> None:
        try:
            self._converse(connection, client)
        except Exception as error:  # whatever it is, the other clients go on
            if not self._closed.is_set():
                _log.warning(
                    "Dropped %s: %s", client, error if isinstance(error, PlaybenchError) else error_text(error)
                )
        finally:
            self._clients.discard(connection)
            connection.close()

    def _converse(self, connection: socket.socket, client: str) -> None:
        connection.setblocking(True)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)  # frees the place of a machine that died
        evaluate = Evaluator(self._generators)
        for message in protocol.messages(connection):
            if message == protocol.RESET:
                return
            if message == protocol.SHUTDOWN:
                _log.warning("%s sent SHUTDOWN; stopping when no client is left", client)
                self._shutting_down.set()
                return
            connection.sendall(protocol.reply(evaluate(protocol.parse(message))))


def _listener(host: str, port: int) -> socket.socket:
    try:
        socket.inet_pton(socket.AF_INET, address := LOOPBACK if host == "localhost" else host)
    except (OSError, ValueError):  # an empty host would mean every interface
        raise InputError(f"host must be an IPv4 address such as {LOOPBACK}, not {host!r:.60}") from None
    try:
        listener = socket.create_server((address, port), backlog=MAX_CLIENTS)
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port}: {os.strerror(error.errno or 0)}") from None
    listener.setblocking(False)
    return listener
