"""What crosses the socket after its first four bytes. Both ends are on one computer, so a number is a CK_ULONG.

A message is its size and its content, and a string is its size and its bytes. The library first sends the user's name,
or an empty string, and whether to show keys on Curve25519. Each request is then a function's name, the value with which
the library has refused the call or else 0, and the arguments; a refused call has only its session. A reply is the
return value and the results. An empty message from the daemon says that it is still at work. One from the library
repeats the last C_SignInit, and has no reply.
"""

import struct
from dataclasses import dataclass

from monpro.pkcs11.constants import CKR

ULONG = struct.Struct("L")
UNAVAILABLE = (1 << 8 * ULONG.size) - 1
MESSAGE_LIMIT = 64 << 20

Template = list[tuple[int, bytes]]


class Malformed(Exception):
    """Ends the client."""


@dataclass(frozen=True)
class Mechanism:
    """`parameter` is as it lay in the caller's memory, and `string` is what that pointed to. None was unreadable.

    Where it points to two things, `string` has each after its size.
    """

    type: int
    parameter: bytes | None
    string: bytes | None


class OnlySize(Exception):
    """Answers a call that has no room for its result. The operation stays active."""

    def __init__(self, code: CKR, size: int) -> None:
        super().__init__(code.name)
        self.code, self.size = code, size


@dataclass(slots=True)
class Room:
    """The caller's buffer."""

    is_given: bool
    size: int

    def require(self, size: int) -> None:
        if not self.is_given or self.size < size:
            raise OnlySize(CKR.BUFFER_TOO_SMALL if self.is_given else CKR.OK, size)


class Reader:
    def __init__(self, message: bytes) -> None:
        self._message, self._position = message, 0

    @property
    def is_at_end(self) -> bool:
        return self._position == len(self._message)

    def number(self) -> int:
        start, self._position = self._position, self._position + ULONG.size
        if self._position > len(self._message):
            raise Malformed
        number: int = ULONG.unpack_from(self._message, start)[0]
        return number

    def string(self) -> bytes:
        return self._take(self.number())

    def numbers(self) -> list[int]:
        return [self.number() for _ in range(self.number())]

    def template(self) -> Template:
        return [(self.number(), self.string()) for _ in range(self.number())]

    def mechanism(self) -> Mechanism | None:
        kind = self.number()
        return None if kind == UNAVAILABLE else Mechanism(kind, self._readable(), self._readable())

    def room(self) -> Room:
        return Room(bool(self.number()), self.number())

    def _readable(self) -> bytes | None:
        size = self.number()
        return None if size == UNAVAILABLE else self._take(size)

    def _take(self, size: int) -> bytes:
        start, self._position = self._position, self._position + size
        if self._position > len(self._message):
            raise Malformed
        return self._message[start : self._position]


def pack(*numbers: int) -> bytes:
    return struct.pack(f"{len(numbers)}L", *numbers)


def sized(data: bytes) -> bytes:
    return ULONG.pack(len(data)) + data
