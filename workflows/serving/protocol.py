"""COCO's messages: cutting a stream into them, reading a request, and writing a reply."""

import re
import select
import socket
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from playbench.errors import InputError, LimitError
from playbench.optim.arrays import Floats

RESET = b"RESET"
SHUTDOWN = b"SHUTDOWN"
MAX_REQUEST_BYTES = 8192  # the size of the client's buffer, NUL included
REQUEST_SECONDS = 30.0  # from a request's first byte to its last; between requests a client may take any time
_LINGER_SECONDS = 1e-4
_SELECTABLE = 1024  # `select` refuses a file whose number is not below this
_END = b"\0"
_FORM = "s SUITE t TYPE r VALUES f FUNCTION i INSTANCE d DIMENSION x X1 X2 ..."
_HEAD = re.compile(rb"s ([\w-]{1,40}) t (objectives|constraints) r (\d{1,9}) f (\d{1,9}) i (\d{1,9}) d (\d{1,9}) x ")


class Request(NamedTuple):
    suite: str
    constraints: bool  # are asked for, not objectives
    values: int  # how many the client expects
    function: int
    instance: int
    x: Floats


def messages(connection: socket.socket) -> Iterator[bytes]:
    """Each message without its NUL, however the stream was cut into packets, until the client hangs up."""
    pending, deadline = b"", None
    while True:
        try:
            _linger(connection)
            # Reading no further than the limit leaves no room for a longer message.
            received = connection.recv(MAX_REQUEST_BYTES - len(pending))
        except TimeoutError:
            raise LimitError(f"no NUL came within {REQUEST_SECONDS:g} seconds to end {_shown(pending)}") from None
        if not received:
            if pending:
                raise InputError(f"it hung up before a NUL ended {_shown(pending)}")
            return
        *whole, pending = (pending + received).split(_END)
        if whole and deadline is not None:
            deadline = None
            connection.settimeout(None)
        yield from whole
        if pending == SHUTDOWN:  # the one message that COCO sends with no NUL
            yield pending
            return
        if len(pending) == MAX_REQUEST_BYTES:
            raise LimitError(f"a request is longer than the limit of {MAX_REQUEST_BYTES:,} bytes")
        if pending:
            deadline = deadline or time.monotonic() + REQUEST_SECONDS
            connection.settimeout(max(deadline - time.monotonic(), 1e-6))


def _linger(connection: socket.socket) -> None:
    """Stay awake for a moment, in which the next request mostly comes: waking a core takes longer than answering."""
    until = time.perf_counter() + (_LINGER_SECONDS if connection.fileno() < _SELECTABLE else 0)
    while time.perf_counter() < until and not select.select([connection], [], [], 0)[0]:
        pass


def parse(message: bytes) -> Request:
    head = _HEAD.match(message)
    if head is None:
        raise InputError(f"expected '{_FORM}', not {_shown(message)}")
    suite, kind, *numbers = head.groups()
    values, function, instance, dimension = map(int, numbers)
    words = message[head.end() :].split()
    if len(words) != dimension:
        raise InputError(f"the dimension is {dimension}, but x has {len(words)} numbers")
    try:
        x = np.fromiter(map(float, words), np.float64, dimension)
    except ValueError as error:
        raise InputError(f"x must hold numbers: {error!s:.100}") from None
    return Request(suite.decode(), kind == b"constraints", values, function, instance, x)


def reply(values: Iterable[float]) -> bytes:
    """17 digits restore a double exactly. The client waits for a byte even if it asked for no value."""
    return b"".join([b"%.16e " % value for value in values]) or _END


def _shown(message: bytes) -> str:
    """A client's bytes, fit for one line of a log."""
    return repr(message[:60]).removeprefix("b") + "..." * (len(message) > 60)
