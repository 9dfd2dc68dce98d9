"""The frames on `serve`'s socket: a kind, the number of a request, a length, and that many bytes."""

import select
import socket
import struct
import threading
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

from monpro.spec import wire

GREETING = b"MPS" + bytes([wire.VERSION])
PKCS11_GREETING = b"P11\x01"
FRAME_BYTES = wire.MESSAGE_BYTES
NUMBERS = 1 << 32

_HEADER = struct.Struct("<HIH")
_READ_BYTES = 1 << 16


class Kind(IntEnum):
    """`serve` sends those from 0x80 up. Each HELLO and REQUEST gets one REPLY or ERROR with its number, in order."""

    HELLO = 0x01
    """The URL of the only board to use, or nothing."""
    REQUEST = 0x02
    CANCEL = 0x03
    REPLY = 0x80
    ERROR = 0x81
    """An exit status in one byte and the message, and then perhaps a zero byte and the name of a status."""
    PROGRESS = 0x82
    """A 32-bit count, or nothing as a sign of life."""


class Frame(NamedTuple):
    kind: int
    number: int
    data: bytes


class Malformed(ConnectionError):
    """The other end broke the rules."""


class Channel:
    """One thread receives, and any may send."""

    def __init__(self, stream: socket.socket) -> None:
        self.stream = stream
        self._buffer = bytearray()
        self._sending = threading.Lock()
        self._readable, self._writable = select.poll(), select.poll()
        self._readable.register(stream, select.POLLIN)
        self._writable.register(stream, select.POLLOUT)

    def send(self, kind: Kind, number: int, data: bytes = b"") -> None:
        with self._sending:
            self.stream.sendall(_HEADER.pack(kind, number % NUMBERS, len(data)) + data)

    def offer(self, kind: Kind, data: bytes = b"") -> None:
        """Sends a short frame if that takes no waiting. It never fails."""
        if self._sending.acquire(blocking=False):
            try:
                with suppress(OSError):
                    if self._writable.poll(0):
                        self.stream.sendall(_HEADER.pack(kind, 0, len(data)) + data)
            finally:
                self._sending.release()

    def receive(self) -> Frame:
        while (frame := self._first()) is None:
            self._read()
        del self._buffer[: _HEADER.size + len(frame.data)]
        return frame

    def peek(self) -> Frame | None:
        """The next frame, if it has arrived."""
        if not self._buffer and self._readable.poll(0):
            self._read()
        return self._first()

    def _read(self) -> None:
        if not (data := self.stream.recv(_READ_BYTES)):
            raise ConnectionResetError("the other end closed the socket")
        self._buffer += data

    def _first(self) -> Frame | None:
        if len(self._buffer) < _HEADER.size:
            return None
        kind, number, size = _HEADER.unpack_from(self._buffer)
        if size > FRAME_BYTES:
            raise Malformed(f"a frame of {size} bytes; the limit is {FRAME_BYTES}")
        end = _HEADER.size + size
        return Frame(kind, number, bytes(self._buffer[_HEADER.size : end])) if len(self._buffer) >= end else None
