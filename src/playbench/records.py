"""Records appended to a file, one a line, of which a kill can tear only the last: a CRC-32, a key, and text."""

import zlib
from collections.abc import Iterator
from typing import BinaryIO

_STRIDE = 1 << 20  # bytes


def append(writer: BinaryIO, key: bytes, text: bytes) -> None:
    """Threads may share an unbuffered `writer`, as this is one write. Key and text are one line, the key one word."""
    record = b"%b %b" % (key, text)
    # The line break comes first, to end whatever a kill has torn.
    line = b"\n%b %b" % (_checksum(record), record)
    try:
        while line := line[writer.write(line) :]:  # a full disk takes a part, and says why only at the next write
            pass
    except OSError as error:
        error.filename = writer.name  # a full disk names no file
        raise


def scan(reader: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """The key and the offset of each whole record."""
    offset = reader.tell()
    while line := reader.readline(_STRIDE):
        # A crash can leave any number of zeros, which must not be gathered into one line.
        if len(line) == _STRIDE and not line.endswith((b"\n", b"\0")):
            line += reader.readline()
        checksum, _, record = line.rstrip(b"\n").partition(b" ")
        if checksum == _checksum(record):
            yield record.partition(b" ")[0], offset
        offset += len(line)


def text_at(reader: BinaryIO, offset: int) -> bytes:
    reader.seek(offset)
    return reader.readline().split(b" ", 2)[2]


def _checksum(record: bytes) -> bytes:
    return b"%08x" % zlib.crc32(record)
