"""Runs routines on the leakage image, in a simulator with an oscilloscope on it; see image.c."""

import socket
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from monpro.link.message import STATUS_CODES
from monpro.sim.power import Oscilloscope
from monpro.sim.simulator import Simulator
from monpro.soc.config import Config
from monpro.spec.errors import DeviceError

DEFENCES = frozenset(
    {
        "no_exponent_blinding",
        "no_base_blinding",
        "no_scalar_blinding",
        "no_random_coordinates",
        "no_randomness",
        "no_shares",
    }
)
"""The weaknesses that take out every defence against power analysis."""

_FOLDER = Path(__file__).parent
_NUMBER = struct.Struct("<I")
_HEADER = struct.Struct("<II")
_STATUS_NAMES = {code: name for name, code in STATUS_CODES.items()}

Fields = Sequence[int | bytes]


class Routine(IntEnum):
    SIGN = 0
    DERIVE = 1
    CIPHER = 2
    HMAC = 3
    PRIME_POINT = 4
    BINARY_POINT = 5
    POWER = 6
    TOY = 7
    COMB = 8
    WINDOWS = 9
    LOAD = 10
    DECAPSULATE = 11
    ATTEMPT = 12
    SHARE = 13


@dataclass(frozen=True)
class Case:
    routine: Routine
    given: Fields
    secret: Fields
    accepts: Callable[[list[bytes]], bool]
    """Whether the reply's strings are right."""
    status: str = "ok"


class Rig:
    def __init__(self, simulator: Simulator, weaknesses: frozenset[str], seed: int | None) -> None:
        self.weaknesses, self.seed = weaknesses, seed
        self.build = simulator.build
        self.symbols = simulator.build.firmware.symbols()
        self.oscilloscope = Oscilloscope(simulator)
        self._stream = simulator.uart
        self._stream.settimeout(None)  # A routine that hangs is ended by the SoC's watchdog.
        self._receive(_HEADER.size)

    def run(self, case: Case) -> list[bytes]:
        """Checks the reply, and returns its strings. The oscilloscope then has the trace."""
        given, secret = encode(case.given), encode(case.secret)
        self._stream.sendall(encode([case.routine, len(given) // 4, len(secret) // 4]) + secret + given)
        status, size = _HEADER.unpack(self._receive(_HEADER.size))
        strings = list(_decode(self._receive(size)))
        if _STATUS_NAMES.get(status) != case.status:
            raise DeviceError(f"a traced routine ended with the status {_STATUS_NAMES.get(status, status)}")
        if not case.accepts(strings):
            raise DeviceError("a traced routine gave a wrong result")
        return strings

    def _receive(self, size: int) -> bytes:
        data = self._stream.recv(size, socket.MSG_WAITALL) if size else b""
        if len(data) != size:
            raise DeviceError("the simulator ended during a trace")
        return data


@contextmanager
def open_rig(unprotected: bool = False, seed: int | None = None) -> Iterator[Rig]:
    """The reference SoC. `seed` feeds its entropy source."""
    config = Config(weaknesses=DEFENCES if unprotected else frozenset())
    with Simulator(config, seed=seed, application=sorted(_FOLDER.glob("*.[chS]"))) as simulator:
        yield Rig(simulator, config.weaknesses, seed)


def encode(fields: Fields) -> bytes:
    return b"".join(
        _NUMBER.pack(field) if isinstance(field, int) else _NUMBER.pack(len(field)) + field + bytes(-len(field) % 4)
        for field in fields
    )


def _decode(data: bytes) -> Iterator[bytes]:
    while data:
        (size,), data = _NUMBER.unpack_from(data), data[_NUMBER.size :]
        yield data[:size]
        data = data[size + -size % 4 :]
