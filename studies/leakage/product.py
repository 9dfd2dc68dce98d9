"""Traces whole requests on the product's own image, as a leak can come and go with the layout in memory.

A device with a store waits at the first cycle of a request under a login. Each trace is a copy of that simulation, with
its own key, request and state of the generator written into the RAM. The leakage image splits each key into shares.
"""

import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from random import Random

import numpy as np
from numpy.typing import NDArray

from monpro.link.message import STATUS_CODES
from monpro.sim.power import Oscilloscope
from monpro.spec import commands, wire
from monpro.spec.algorithms import ALGORITHMS
from monpro.spec.errors import DeviceError
from monpro.spec.store import FIRST_USER
from monpro.studies.faults.branches import BranchingDevice, Request
from monpro.studies.faults.campaign import blank_device
from monpro.studies.leakage.rig import Case, Rig, Routine, encode

_NAME = "the-traced-key"
_PIN = "a PIN for traces"
_GENERATOR_SECRETS = 128  # The bytes at the end of a `struct drbg`.
_COMMANDS = {Routine.SIGN: commands.SIGN, Routine.DERIVE: commands.DERIVE}
_RECORD_HEAD = struct.Struct(f"<6I{wire.NAME_BYTES}s")


class _KeepingOscilloscope(Oscilloscope):
    """Keeps a trace beyond the end of its copy."""

    def keep(self) -> None:
        if self._columns:
            self._kept = super().read()[:, 1:]  # The first cycle has none before it to compare with.

    def read(self) -> NDArray[np.uint32]:
        return self._kept


class ProductRig:
    """Like a `Rig`, for the signatures and agreements of one kind of key."""

    def __init__(self, device: BranchingDevice, image: Rig, algorithm: str, stack: ExitStack) -> None:
        self._device, self._image, self._stack = device, image, stack
        self._chance = Random(image.seed)
        self.build = device.simulator.build
        self.symbols = self.build.firmware.symbols()
        self.oscilloscope = _KeepingOscilloscope(device.simulator)
        device.store.init(_PIN)
        device.login(FIRST_USER, _PIN)
        self._key = device.generate_key(algorithm, name=_NAME)
        self._record: tuple[int, bytes] | None = None

    def run(self, case: Case) -> list[bytes]:
        request = self._request(case)
        address, record = self._record = self._record or self._pause_before(request)
        (key,) = self._image.run(replace(case, routine=Routine.SHARE, accepts=bool, status="ok"))
        contents = {address: _with_key(record, key)}
        if not self._image.weaknesses:
            generator, reserve = self.symbols["generator"], self.symbols["reserve"]
            contents[generator.stop - _GENERATOR_SECRETS] = self._chance.randbytes(_GENERATOR_SECRETS)
            contents[reserve.start] = self._chance.randbytes(len(reserve))
        response = self._device.run_instead(request, contents, self.oscilloscope.keep)
        if response is None or response.status != STATUS_CODES[case.status]:
            raise DeviceError(f"a traced request did not end with the status {case.status}")
        strings = list(vars(response.fields).values()) if response.fields else []
        if strings and not case.accepts(strings):
            raise DeviceError("a traced request gave a wrong result")
        return strings

    def _request(self, case: Case) -> Request:
        kind, _, *fields, given = case.given
        assert isinstance(kind, int)
        parameters = encode(fields[len(ALGORITHMS[kind].public) :])
        assert isinstance(given, bytes)
        values: dict[str, int | bytes] = {
            "handle": self._key._slot.handle or 0,
            "parameters": parameters,
            "input": given,
        }
        return Request(_COMMANDS[case.routine], values, self._device._caller._login)

    def _pause_before(self, request: Request) -> tuple[int, bytes]:
        """Gives the address and the bytes of the key's record. A first use puts it into RAM, and starts its log."""
        self._device._client.unwrap(self._device._caller.run(request.command, request.values))
        self._stack.enter_context(self._device.paused_before(request))
        ram, origin = self._device.simulator.ask("read", "ram"), self.symbols["ram_start"].start
        table = self.symbols["key_store"]
        start = ram.index(_NAME.encode(), table.start - origin, table.stop - origin)
        start -= _RECORD_HEAD.size - wire.NAME_BYTES
        return origin + start, ram[start : start + _RECORD_HEAD.unpack_from(ram, start)[1]]


AnyRig = Rig | ProductRig


@contextmanager
def open_product_rig(image: Rig, algorithm: str) -> Iterator[ProductRig]:
    """The product has the image's weaknesses. `algorithm` is as for `keygen`.

    A store and a login need random numbers, so an unprotected product has them, but the same ones in every trace.
    """
    with blank_device(image.seed or 0, image.weaknesses - {"no_randomness"}) as device, ExitStack() as stack:
        yield ProductRig(device, image, algorithm, stack)


def _with_key(record: bytes, key: bytes) -> bytes:
    """Its first word makes the sum of all zero."""
    if _RECORD_HEAD.size + len(key) != len(record):
        raise DeviceError("a traced key has another size than the stored one")
    rest = record[4 : _RECORD_HEAD.size] + key
    return (-int(np.frombuffer(rest, "<u4").sum()) % 2**32).to_bytes(4, "little") + rest
