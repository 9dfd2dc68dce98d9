"""A way to a device on which whole requests travel and none is lost, in place of a `Transport`."""

import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Collection

from monpro.errors import Error
from monpro.link.connection import Flight, LinkFailure, Progress
from monpro.spec import wire


class RelayedConnection(ABC):
    """Has the contract of `Connection`. Collecting also raises the `Error` that came in place of a reply."""

    message_bytes = wire.MESSAGE_BYTES

    def __init__(self) -> None:
        self._sequence = 0
        self._flights: deque[Flight] = deque()
        self._errors: dict[Flight, Error] = {}
        self._failure: LinkFailure | OSError | None = None
        self._sending = threading.Lock()
        self._collecting = threading.RLock()

    @abstractmethod
    def _send(self, flight: Flight) -> None: ...

    @abstractmethod
    def _receive(self, oldest: Flight, progress: Progress | None) -> bytes | Error: ...

    @abstractmethod
    def _cancel(self) -> None:
        """Nobody wants the replies to the requests that were sent."""

    @abstractmethod
    def _end(self, patience: float | None) -> None: ...

    def submit(self, request: bytes) -> Flight:
        with self._sending:
            self._sequence += 1
            self._flights.append(flight := Flight(self._sequence, request))
            try:
                self._send(flight)
            except (LinkFailure, OSError) as failure:
                self._failure = self._failure or failure
            return flight

    def collect(self, flight: Flight, progress: Progress | None = None) -> bytes:
        try:
            while flight.reply is None:
                with self._collecting:
                    if flight.reply is None:
                        self._finish_oldest(progress if flight is self._flights[0] else None)
            if error := self._errors.get(flight):
                raise error
            return flight.reply
        finally:
            self.abandon([flight])

    def abandon(self, flights: Collection[Flight]) -> None:
        with self._sending:
            for flight in flights:
                flight.is_abandoned = True
                self._errors.pop(flight, None)
            if any(flight.reply is None for flight in flights) and all(f.is_abandoned for f in list(self._flights)):
                self._cancel()

    def keep_alive(self) -> None:  # noqa: B027
        """There is no lease to renew."""

    def close(self, patience: float | None = None) -> None:
        self._failure = self._failure or LinkFailure("the connection was closed")
        self._end(patience)

    def _finish_oldest(self, progress: Progress | None) -> None:
        if self._failure:
            raise self._failure
        oldest = self._flights[0]
        try:
            outcome = self._receive(oldest, progress)
        except (LinkFailure, OSError) as failure:
            self._failure = failure
            self._end(0)
            raise
        if isinstance(outcome, Error) and not oldest.is_abandoned:
            self._errors[oldest] = outcome
        oldest.reply = b"" if isinstance(outcome, Error) else outcome
        self._flights.popleft()


class Relay(ABC):
    patience: float
    is_private = False

    @abstractmethod
    def connect(self) -> RelayedConnection: ...

    def close(self) -> None:  # noqa: B027
        """Each connection holds all that it needs."""
