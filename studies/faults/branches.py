"""Sends one request to copies of a running simulation, so that every fault meets the same device."""

import copy
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from monpro.device import Device
from monpro.link.frames import Deframer, frame
from monpro.link.message import Response, decode_reply, encode_request
from monpro.link.packet import Packet
from monpro.link.uart import SocketUart
from monpro.sim.power import CPU_PLACE, Oscilloscope, name_functions
from monpro.sim.simulator import Simulator
from monpro.spec import wire
from monpro.spec.command import Command
from monpro.spec.errors import DeviceError
from monpro.store.login import Login
from monpro.studies.faults.sites import Action

_PATIENCE_SECONDS = 600
_POLL_SECONDS = 0.002
_SLOW_POLL_SECONDS = 0.5  # Where a reply is all but certain.
_LINK_CYCLES = 100_000
"""Far more than a request's way in and its reply's way out take."""
_LONGEST_REQUEST_CYCLES = 1_000_000


@dataclass(frozen=True)
class Request:
    command: Command[Any]
    values: Mapping[str, int | bytes]
    login: Login | None = None


@dataclass(frozen=True)
class Rehearsal:
    """Of a request without a fault."""

    request: Request
    message: bytes
    response: Response[Any]
    data_addresses: list[int]
    functions: list[str]
    """The one whose instruction the CPU was completing, for each cycle."""


@dataclass(frozen=True)
class Aftermath:
    response: Response[Any] | None
    """None if no reply that a host would take comes in time: after a reset, say, or in a loop."""
    flash: bytes | None
    """None if it is as it was before the request."""


class _WatchedUart(SocketUart):
    is_private = True
    connection = sequence = 0

    def send(self, packet: bytes) -> None:
        if (sent := Packet.decode(packet)) and sent.kind in (wire.Packet.REQUEST, wire.Packet.STREAM):
            self.connection, self.sequence = sent.connection, sent.sequence
        super().send(packet)


class BranchingDevice(Device):
    """The library's own calls reach the original. Requests and replies of a copy are of one packet."""

    def __init__(self, simulator: Simulator) -> None:
        self.simulator = simulator
        self._uart = _WatchedUart(simulator.uart, _PATIENCE_SECONDS)
        self._attach("sim", self._uart)

    def rehearse(self, request: Request) -> Rehearsal:
        message = encode_request(request.command, request.values)
        message = request.login.wrap(request.command, message) if request.login else message
        while not self.simulator.ask("asleep"):
            pass
        with self._branch():
            self.simulator.ask("record", 1)
            (scope := Oscilloscope(self.simulator)).connect([], watched=CPU_PLACE)
            self._send(message)
            response = self._await_reply(request, message, _LONGEST_REQUEST_CYCLES)
            executed = struct.iter_unpack("II", self.simulator.ask("record", 0))
            functions = name_functions(self.simulator.build.firmware.symbols(), *scope.read()).tolist()
        if response is None:
            raise DeviceError(f"the device did not answer {request.command.name}")
        return Rehearsal(request, message, response, [address for _, address in executed if address], functions)

    def disturb(self, rehearsal: Rehearsal, faults: Iterable[tuple[int, Action]]) -> Iterator[Aftermath]:
        """Each fault is a cycle and an action, the earliest first. The request runs once, and is copied for each.

        Faults after its end are left out: a request that writes to the flash varies by a few cycles.
        """
        ask, usual = self.simulator.ask, rehearsal.response
        writes, reached = ask("flash", "count", 0), None
        with self._branch():
            for cycle, action in faults:
                if cycle != reached and not self._run_to(cycle, rehearsal.message if reached is None else None):
                    return
                reached = cycle
                with self._branch():
                    ask(*action)
                    ask("resume")
                    # A refusal is short, and a grant is not.
                    cycles = 2 * usual.cycles if usual.status == 0 else _LONGEST_REQUEST_CYCLES
                    response = self._await_reply(rehearsal.request, rehearsal.message, cycles)
                    flash = ask("flash", "read", 0) if ask("flash", "count", 0) != writes else None
                yield Aftermath(response, flash)

    @contextmanager
    def paused_before(self, request: Request) -> Iterator[None]:
        """Within it, the simulator is a copy that stands at the request's first cycle."""
        while not self.simulator.ask("asleep"):
            pass
        with self._branch():
            self._run_to(0, _encoded_apart(request))
            yield

    def run_instead(
        self, request: Request, contents: Mapping[int, bytes], observe: Callable[[], object]
    ) -> Response[Any] | None:
        """In that pause: runs a request of the same length on a further copy, with `contents` at those addresses."""
        message = _encoded_apart(request)
        with self._branch():
            for address, data in {**contents, self._places["workspace"]: message}.items():
                words = struct.unpack(f"<{len(data) // 4}I", data)
                self.simulator.ask("write", "ram", (address - self._places["ram_start"]) // 4, *words)
            self.simulator.ask("resume")
            response = self._await_reply(request, message, _LONGEST_REQUEST_CYCLES, _SLOW_POLL_SECONDS)
            observe()
        return response

    @cached_property
    def _places(self) -> dict[str, int]:
        """By their names in the source. Of variables with the same name, it has the largest."""
        symbols = sorted(self.simulator.build.firmware.symbols().items(), key=lambda symbol: len(symbol[1]))
        return {name.partition(".")[0]: place.start for name, place in symbols}

    def _run_to(self, cycle: int, unsent: bytes | None) -> bool:
        self.simulator.ask("pause_at", cycle)
        if unsent:
            self._send(unsent)
        else:  # Never both: the request may have reached its pause already.
            self.simulator.ask("resume")
        while not (where := self.simulator.ask("paused")):
            pass
        return where == b"within"

    @contextmanager
    def _branch(self) -> Iterator[None]:
        self.simulator.ask("branch")
        try:
            yield
        finally:
            self.simulator.ask("discard")
            self.simulator.uart.setblocking(False)
            with suppress(BlockingIOError):
                while self.simulator.uart.recv(wire.MESSAGE_BYTES):
                    pass

    def _send(self, message: bytes) -> None:
        uart = self._uart
        sent = Packet(wire.Packet.REQUEST, uart.connection, uart.sequence + 1, wire.FRAGMENT_BYTES, 0, len(message))
        uart._write(frame(sent.encode() + message))

    def _await_reply(
        self, request: Request, message: bytes, cycles: int, poll_seconds: float = _POLL_SECONDS
    ) -> Response[Any] | None:
        uart, deframer, naps, ask = self._uart, Deframer(), 0, self.simulator.ask
        is_over = False
        while True:
            for packet in map(Packet.decode, deframer.feed(data := uart._read(poll_seconds))):
                if packet and (packet.kind, packet.sequence) == (wire.Packet.REPLY, uart.sequence + 1):
                    return _decode(request, message, packet.data)
            if is_over and not data:
                return None
            naps += bool(ask("asleep"))
            overtime = int(ask("branch_cycles")) - cycles
            if overtime > 2 * _LINK_CYCLES + cycles:  # A fault can leave it sending heartbeats for ever.
                return None
            is_over = naps > 1 or bool(ask("has_reset")) or overtime > _LINK_CYCLES


def _encoded_apart(request: Request) -> bytes:
    """The login does not count it."""
    message = encode_request(request.command, request.values)
    return _apart(request.login).wrap(request.command, message) if request.login else message


def _apart(login: Login) -> Login:
    """With a session of its own, which has seen nothing of another copy."""
    return Login(login._number, copy.copy(login._session), login.epoch)


def _decode(request: Request, message: bytes, reply: bytes) -> Response[Any] | None:
    try:
        if request.login:
            reply = _apart(request.login).unwrap(message, reply)
        return decode_reply(request.command, reply)
    except DeviceError:
        return None
