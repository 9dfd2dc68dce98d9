"""One connection to the device: its window of requests, retries and time-outs. docs/wire.md gives the rules."""

import threading
import time
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field

from monpro.link.line import Line
from monpro.link.line import LinkFailure as LinkFailure
from monpro.link.packet import Packet
from monpro.link.transport import Transport
from monpro.spec import wire
from monpro.spec.wire import Packet as Kind

Progress = Callable[[int], object]

_LONGEST_RETRY_SECONDS = 1.0
_SMALLEST_FRAGMENT = 64
_MOST_SETBACKS = 40


@dataclass(eq=False, slots=True)
class Flight:
    """A request from its submission until it has its reply."""

    sequence: int
    request: bytes = field(repr=False)
    reply: bytes | None = field(default=None, repr=False)
    is_streamed: bool = False
    """It was sent whole, and its whole reply should follow unasked."""
    is_held: bool = False
    """The device will not take it before all earlier replies have arrived."""
    has_queued: bool = False
    """It has waited for another connection, so being asked for it again is no sign of loss."""
    is_abandoned: bool = False
    arrived: deque[Packet] = field(default_factory=deque)
    """What the device has said of it before its turn."""


class _Postponement(threading.local):
    """Lets a thread pass a reply on before it tells the device to erase that. A further request does so anyway."""

    connections: "set[Connection] | None" = None

    def begin(self) -> "set[Connection]":
        """The result holds those that await `release`."""
        self.connections = set()
        return self.connections

    def release(self) -> None:
        while self.connections:
            self.connections.pop().release()

    def end(self) -> None:
        self.release()
        self.connections = None


postponement = _Postponement()


class Connection:
    """Runs requests in the order of their submission, each at most once, for any number of threads.

    Requests are streamed ahead as far as the device's window allows. The oldest is seen through by whichever thread
    waits, step by step if anything was lost. Raises `LinkFailure`, or the transport's `OSError`; both are final.
    """

    def __init__(self, transport: Transport, patience: float | None = None) -> None:
        """`patience` replaces the transport's until the connection is open."""
        self._line = Line(transport, patience or transport.patience)
        self._sequence = 0
        self._flights: deque[Flight] = deque()
        self._window, self.message_bytes = self._line.terms.window, self._line.terms.message_bytes
        self._fragment_bytes = wire.FRAGMENT_BYTES
        self._setbacks = 0
        self._shortest_retry = transport.shortest_retry
        self._round_trips = deque([self._line.round_trip], maxlen=8)
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)
        self._driver: int | None = None
        self._failure: LinkFailure | OSError | None = None

    def exchange(self, request: bytes, progress: Progress | None = None) -> bytes:
        return self.collect(self.submit(request), progress)

    def submit(self, request: bytes) -> Flight:
        """Never waits for the device. `collect` or `abandon` must follow."""
        with self._lock:
            self._sequence += 1
            self._flights.append(flight := Flight(self._sequence, request))
            if self._failure is None:
                self._stream_ahead()
            return flight

    def collect(self, flight: Flight, progress: Progress | None = None) -> bytes:
        """Returns the reply. After an interruption the request is abandoned."""
        with self._lock:
            try:
                while flight.reply is None:
                    if self._failure:
                        raise self._failure
                    if self._driver is None:
                        self._drive(progress if flight is self._flights[0] else None)
                    elif self._driver == threading.get_ident():
                        raise LinkFailure("the device was called from within one of its own requests")
                    else:
                        self._changed.wait()
                return flight.reply
            finally:
                if self._flights or (postponed := postponement.connections) is None:
                    self.abandon([flight])
                else:
                    postponed.add(self)

    def abandon(self, flights: Collection[Flight]) -> None:
        """Nobody will collect these. Once that holds for all in flight, the device is told to forget them."""
        with self._lock:
            for flight in flights:
                flight.is_abandoned = True
            if self._driver is None and all(flight.is_abandoned for flight in self._flights):
                self._flights.clear()
                self.release()

    def release(self) -> None:
        """Lets the device erase the replies that have arrived, and renews the connection's lease."""
        with self._lock:
            if self._driver is None and self._failure is None:
                arrived = self._flights[0].sequence - 1 if self._flights else self._sequence
                self._line.send(self._packet(Kind.RELEASE, arrived))

    def keep_alive(self) -> None:
        """For a connection that may be idle. A port that has failed is let go, and taken again if it is back."""
        with self._lock, suppress(OSError):
            if self._driver is None and self._failure is None:
                self._line.mend(seconds=0)
                self.release()

    def close(self, patience: float | None = None) -> None:
        """Waits for other threads' requests, or for `patience`. A device that does not hear of it ends it by itself."""
        with self._lock:
            is_over = self._changed.wait_for(self._is_at_rest, patience)
            if is_over and self._failure is None:
                self._line.close(self._sequence + 1)
            self._failure = self._failure or LinkFailure("the connection was closed")

    def _is_at_rest(self) -> bool:
        with suppress(LinkFailure, OSError):
            while self._flights and self._driver is None and self._failure is None:
                self._drive(None)
        return self._driver is None

    def _packet(self, kind: Kind, sequence: int, offset: int = 0, total: int = 0, data: bytes = b"") -> Packet:
        return Packet(kind, self._line.id, sequence, self._fragment_bytes, offset, total, data)

    def _stream_ahead(self) -> None:
        """Nothing is streamed on a line that needs short fragments, nor behind a request that goes step by step."""
        size = 0
        for lacking, flight in enumerate(self._flights):
            size += len(flight.request)
            if flight.is_streamed:
                continue
            is_allowed = not flight.is_held and size <= self._line.terms.window_bytes if lacking else not self._driver
            if not is_allowed or lacking >= self._window or self._fragment_bytes < wire.FRAGMENT_BYTES:
                return
            flight.is_streamed, total = True, len(flight.request)
            for at in range(0, total, wire.FRAGMENT_BYTES):
                data = flight.request[at : at + wire.FRAGMENT_BYTES]
                self._line.send(Packet(Kind.STREAM, self._line.id, flight.sequence, lacking, at, total, data))

    def _hold_back(self, sequence: int) -> None:
        """The device has not taken that request, and so none after it."""
        self._window = min(self._window, 1)
        for flight in self._flights:
            if flight.sequence >= sequence and not any(packet.kind == Kind.REPLY for packet in flight.arrived):
                flight.is_streamed, flight.is_held = False, flight.sequence == sequence

    def _drive(self, progress: Progress | None) -> None:
        """Gets the oldest request its reply."""
        try:
            self._stream_ahead()
            self._driver = threading.get_ident()
            self._setbacks = 0
            self._line.expect_answer()
            flight = self._flights[0]
            flight.reply = self._fetch(flight, self._deliver(flight, progress))
            self._flights.popleft()
            self._window = min(self._window + 1, self._line.terms.window)
            self._line.note_success()
        except (LinkFailure, OSError) as failure:
            self._failure = failure
            raise
        finally:
            self._driver = None
            self._changed.notify_all()
        if self._flights:
            self._stream_ahead()

    def _deliver(self, flight: Flight, progress: Progress | None) -> Packet:
        """Sends what the device lacks of the request, and returns the first packet of its reply."""
        offset, request = 0, flight.request
        while True:
            data = request[offset : offset + self._fragment_bytes]
            answer = self._step(
                flight, self._packet(Kind.REQUEST, flight.sequence, offset, len(request), data), progress
            )
            if answer.kind == Kind.REPLY:
                return answer
            if answer.offset >= len(request):
                raise LinkFailure("the device acknowledged more than was sent")
            self._adapt(answer.offset > offset or flight.has_queued)
            flight.has_queued = False
            self._hold_back(flight.sequence)
            offset = answer.offset

    def _fetch(self, flight: Flight, answer: Packet) -> bytes:
        reply, total = b"", answer.total
        while True:
            if answer.kind != Kind.REPLY or answer.total != total or len(reply) + len(answer.data) > total:
                raise LinkFailure("the fragments of the device's reply do not fit together")
            data = answer.data if answer.offset == len(reply) else b""
            reply += data
            self._adapt(bool(data))
            if len(reply) == total:
                return reply
            flight.is_streamed &= bool(data)
            answer = self._step(flight, self._packet(Kind.FETCH, flight.sequence, len(reply)))

    def _adapt(self, advanced: bool) -> None:
        """Shorter fragments get through a noisy line."""
        if advanced:
            self._setbacks = 0
            self._fragment_bytes = min(wire.FRAGMENT_BYTES, self._fragment_bytes + _SMALLEST_FRAGMENT // 2)
        else:
            self._setbacks += 1
            self._fragment_bytes = max(_SMALLEST_FRAGMENT, self._fragment_bytes // 2)
            self._line.note_trouble()
            if self._setbacks > _MOST_SETBACKS:
                raise LinkFailure("the link loses too much to carry a request")

    def _step(self, flight: Flight, packet: Packet, progress: Progress | None = None) -> Packet:
        """Sends a packet, unless streaming has stood in for it. Returns the CONTINUE or REPLY that says how to go on.

        Silence is met with a probe, a FETCH of no bytes, which costs a slow device less than a repeat would. An answer
        that shows no advance counts only after a probe, since it may be a late copy of an old one.
        """
        is_fetch = packet.kind == Kind.FETCH
        is_timed = not flight.arrived and not (flight.is_streamed and is_fetch)
        if not flight.is_streamed:
            self._line.send(packet)
        started = last_sent = time.monotonic()
        size = packet.detail if is_fetch else len(flight.request if flight.is_streamed else packet.data)
        deadline = started + self._retry_seconds(size)
        probed = False
        while True:
            answer = self._receive(flight, deadline)
            now = time.monotonic()
            if answer is None:
                self._line.note_silence()
                offset = packet.offset if is_fetch else 0
                self._line.send(packet._replace(kind=Kind.FETCH, detail=0, data=b"", offset=offset))
                probed, last_sent, deadline = True, now, now + self._retry_seconds(0)
            elif answer.kind != Kind.BUSY:
                if _answers(packet, answer, probed):
                    self._round_trips.extend([now - started] * is_timed)
                    return answer
            elif answer.detail == wire.Busy.WAITING:
                # The device will call, but keeps a place only for a host that it hears from.
                probed, deadline = True, last_sent + _LONGEST_RETRY_SECONDS
                flight.has_queued = True
            elif answer.data:
                # So too a search goes on only for a host that it hears from.
                deadline = last_sent + _LONGEST_RETRY_SECONDS
                if progress:
                    progress(int.from_bytes(answer.data[:4], "little"))
            else:
                deadline = now + max(_LONGEST_RETRY_SECONDS, self._shortest_retry)

    def _retry_seconds(self, size: int) -> float:
        """Follows the device's pace, so that probes do not swamp a slow one. Loss does not lengthen the least trip."""
        seconds = max(self._shortest_retry, 3 * min(self._round_trips)) * (1 + 2 * size / wire.FRAGMENT_BYTES)
        return max(self._shortest_retry, min(_LONGEST_RETRY_SECONDS, seconds))

    def _receive(self, oldest: Flight, deadline: float) -> Packet | None:
        """The next packet about the oldest request, or None at the deadline. Those about later ones are kept."""
        while not oldest.arrived:
            self._line.mend()
            self._lock.release()  # Other threads may submit meanwhile.
            try:
                heard = self._line.listen(deadline)
            finally:
                self._lock.acquire()
            packet = self._line.accept(heard, range(oldest.sequence, self._sequence + 1))
            if packet is None:
                if time.monotonic() >= deadline:
                    self._line.check_patience()
                    return None
            elif packet.connection == 0 or packet.sequence == oldest.sequence:
                return packet
            elif (packet.kind, packet.detail) == (Kind.BUSY, wire.Busy.WAITING):
                self._hold_back(packet.sequence)
            elif packet.kind == Kind.REPLY:
                self._flights[packet.sequence - oldest.sequence].arrived.append(packet)
        return oldest.arrived.popleft()


def _answers(sent: Packet, answer: Packet, probed: bool) -> bool:
    if sent.kind == Kind.FETCH:
        return answer.kind == Kind.REPLY and answer.offset == sent.offset and (probed or bool(answer.data))
    return answer.kind == Kind.REPLY or (answer.kind == Kind.CONTINUE and (probed or answer.offset > sent.offset))
