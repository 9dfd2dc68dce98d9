"""What lies under a connection's requests: opening and closing it, the UART's rate, and a port that comes back."""

import logging
import secrets
import struct
import time
from collections.abc import Container
from contextlib import suppress
from typing import NamedTuple

from monpro.link.message import STATUS_CODES, error_for
from monpro.link.packet import Packet
from monpro.link.transport import Transport
from monpro.spec import wire
from monpro.spec.wire import Packet as Kind

QUEUE_SECONDS = 2 * wire.LEASE_MS / 1000
"""How long a host waits for one of the device's connections."""
MEND_SECONDS = 2.0
"""How long a call waits for a port or a server that has gone."""

_RETRY_SECONDS = 0.25
_QUEUE_RETRY_SECONDS = 0.5
_CLOSE_SECONDS = 1.0
_NEW_SESSION_SECONDS = 2.0
_MOST_SESSIONS = 4
_OFFER = struct.pack("<I", wire.SHORT_LEASE_MS)
_TERMS = struct.Struct("<IIII")
# The fast rate is given up after three losses in about as many times `_TROUBLE` requests.
_TROUBLE = 32
_TOO_MUCH_TROUBLE = 2 * _TROUBLE + 1
_log = logging.getLogger("monpro")


class LinkFailure(Exception):
    """The connection cannot go on. The message does not name the device.

    If `may_reconnect`, nothing is known to be wrong with the device, and another connection may well work.
    """

    def __init__(self, message: str, may_reconnect: bool = False, status: str | None = None) -> None:
        super().__init__(message)
        self.may_reconnect, self.status = may_reconnect, status


class Terms(NamedTuple):
    """What the device allows."""

    window: int
    window_bytes: int
    fast_baud_rate: int
    message_bytes: int


class Line:
    """An open connection's packets. Only `listen` may run beside another method.

    A packet that the transport fails to carry counts as lost, and `mend` then opens the transport again. The device
    knows the connection by its `id`, so it goes on as if nothing had happened, or else refuses.
    """

    def __init__(self, transport: Transport, patience: float) -> None:
        self.id = 1 + secrets.randbelow(0xFFFFFFFF)
        self.round_trip = 0.0
        self._transport, self._patience = transport, patience
        self._heard = time.monotonic()
        self._error: OSError | None = None
        self._is_fast, self._trouble = False, 0
        self.terms = self._open()
        if self.terms.fast_baud_rate and transport.has_baud_rate:
            self._speed_up()
        self._patience = transport.patience

    def send(self, packet: Packet) -> None:
        if self._error is None:
            try:
                self._transport.send(packet.encode())
            except OSError as error:
                self._error = error

    def listen(self, deadline: float) -> Packet | None:
        """Any packet from a device, or None."""
        try:
            encoded = self._transport.receive(deadline - time.monotonic())
        except OSError as error:
            self._error = error
            return None
        packet = Packet.decode(encoded) if encoded else None
        return packet if packet and packet.kind >= Kind.DONE else None

    def accept(self, packet: Packet | None, sequences: Container[int]) -> Packet | None:
        """Passes a heartbeat, or a packet about one of these requests. A refusal is raised."""
        if packet is None:
            return None
        is_current = packet.connection == self.id and packet.sequence in sequences
        # A device that is busy with a dead host's request is alive too.
        if is_current or packet.kind == Kind.BUSY:
            self._heard = time.monotonic()
        if not is_current and (packet.kind, packet.connection) != (Kind.BUSY, 0):
            return None
        if packet.version != wire.VERSION:
            is_newer = packet.version > wire.VERSION
            advice = "upgrade monpro on this host" if is_newer else "upgrade the device with `monpro build` and `flash`"
            versions = f"the device speaks wire version {packet.version} and this host {wire.VERSION}"
            raise LinkFailure(f"{versions}: {advice}", status="wrong_version")
        if packet.kind == Kind.REFUSED and packet.detail != STATUS_CODES["too_many_connections"]:
            refusal = error_for(packet.detail)
            raise LinkFailure(str(refusal), refusal.status == "no_connection", refusal.status)
        return packet

    def expect_answer(self) -> None:
        """Silence counts from now."""
        self._heard = time.monotonic()

    def check_patience(self) -> None:
        if self._silence() > self._patience:
            silence = f"no answer for {self._patience:g} s: {self._transport.causes_of_silence}"
            raise LinkFailure(silence, may_reconnect=True)

    def mend(self, seconds: float | None = None) -> None:
        """Opens a transport again that has failed, or raises its error."""
        if self._error is None:
            return
        deadline = time.monotonic() + (min(MEND_SECONDS, self._patience) if seconds is None else seconds)
        while True:
            with suppress(OSError):
                self._transport.reopen()
                break
            if time.monotonic() >= deadline:
                raise self._error
            time.sleep(_RETRY_SECONDS / 2)
        self._error, self._is_fast = None, False

    def note_success(self) -> None:
        self._trouble = max(0, self._trouble - 1)

    def note_trouble(self) -> None:
        """Something was lost. The device follows to the slow rate as soon as it hears a frame at that."""
        self._trouble += _TROUBLE
        if self._is_fast and self._trouble >= _TOO_MUCH_TROUBLE:
            self._slow_down()

    def note_silence(self) -> None:
        """A probe is due. That is trouble, unless the device has just said that it is busy."""
        if self._silence() >= self._transport.shortest_retry:
            self.note_trouble()

    def close(self, sequence: int) -> None:
        """Tries briefly."""
        self.expect_answer()
        deadline = self._heard + _CLOSE_SECONDS
        with suppress(OSError, LinkFailure):
            while time.monotonic() < deadline and not self._ask(Kind.CLOSE, sequence):
                pass

    def _silence(self) -> float:
        return time.monotonic() - self._heard

    def _open(self) -> Terms:
        self._transport.begin(self._patience)
        started = self._heard = time.monotonic()
        sessions, is_told = 1, False
        while not (answer := self._ask(Kind.OPEN, data=_OFFER)) or answer.kind != Kind.DONE:
            if answer:
                if time.monotonic() - started > QUEUE_SECONDS:
                    raise LinkFailure(f"{error_for(answer.detail)} (waited {QUEUE_SECONDS:g} s)")
                if not is_told:
                    _log.warning("the device has no free connection; waiting for one")
                sessions, is_told = 1, True
                time.sleep(_QUEUE_RETRY_SECONDS)
                self.expect_answer()
            elif self._transport.has_sessions and sessions < _MOST_SESSIONS and self._silence() > _NEW_SESSION_SECONDS:
                # In a crowd, the device may have forgotten this session before its first packet.
                self._transport.begin(self._patience)
                sessions += 1
                self.expect_answer()
        self.round_trip = time.monotonic() - started
        if len(answer.data) != _TERMS.size:
            raise LinkFailure("the device's answer to OPEN is malformed")
        return Terms(*_TERMS.unpack(answer.data))

    def _speed_up(self) -> None:
        """Stays at the fast rate only if the port has it, and a packet then gets there and back."""
        if self._ask(Kind.FASTER):
            self._is_fast = True
            with suppress(OSError):
                self._transport.set_baud_rate(self.terms.fast_baud_rate)
                if self._ask(Kind.OPEN, data=_OFFER):
                    return
            self._slow_down()

    def _slow_down(self) -> None:
        self._is_fast = False
        _log.debug("the line is back at %d baud", wire.BAUD_RATE)
        try:
            self._transport.set_baud_rate(wire.BAUD_RATE)
        except OSError as error:
            self._error = error

    def _ask(self, kind: Kind, sequence: int = 0, data: bytes = b"") -> Packet | None:
        """Returns DONE, the refusal of a full device, or None after a short wait."""
        self.send(Packet(kind, self.id, sequence, wire.FRAGMENT_BYTES, data=data))
        deadline = time.monotonic() + max(_RETRY_SECONDS, self._transport.shortest_retry)
        while time.monotonic() < deadline:
            if self._error:
                raise self._error
            answer = self.accept(self.listen(deadline), [sequence])
            # A device that was slow answers each repeated OPEN, with its terms. None of those agrees to a new rate.
            if answer and answer.kind in (Kind.DONE, Kind.REFUSED) and not (kind == Kind.FASTER and answer.data):
                return answer
        self.check_patience()
        return None
