"""A client within `serve`'s own process, such as a program's PKCS #11 token."""

from collections.abc import Callable

from monpro.device import Device
from monpro.errors import Error
from monpro.link.client import ConnectionLost
from monpro.link.connection import Flight, Progress
from monpro.link.message import STATUS_CODES, Response, error_named
from monpro.link.relay import Relay, RelayedConnection
from monpro.serve.requests import Values
from monpro.serve.session import Session
from monpro.slots import Slot, Slots
from monpro.spec.command import Command
from monpro.spec.replies import ReplyT
from monpro.store.caller import Caller

_LOGIN_ENDED = STATUS_CODES["login_ended"]


class Cancelled(Exception):
    """It is no `OSError`, which the board's connection would take for its own failure."""


class LocalDevice(Device):
    """It does not take the daemon's own PIN file from the environment. `is_abandoned` stops a generation."""

    def __init__(self, url: str, open_session: Callable[[], Session], is_abandoned: Callable[[], bool]) -> None:
        self._attach(url, relay := _Relay(open_session, is_abandoned))
        self._slots = _Slots(self._caller, relay)


class _Connection(RelayedConnection):
    def __init__(self, session: Session, is_abandoned: Callable[[], bool]) -> None:
        super().__init__()
        self._session, self._is_abandoned = session, is_abandoned

    def run(self, command: Command[ReplyT], values: Values) -> Response[ReplyT] | None:
        """Without encoding it. None if it is to be sent the usual way, which knows what to do about a loss."""
        with self._collecting:
            try:
                return None if self._failure else self._session.run(command, values)
            except ConnectionLost:
                return None

    def _send(self, flight: Flight) -> None:
        """It runs when its reply is wanted."""

    def _receive(self, oldest: Flight, progress: Progress | None) -> bytes | Error:
        def report(done: int) -> None:
            if self._is_abandoned():
                raise Cancelled
            if progress:
                progress(done)

        try:
            return b"" if oldest.is_abandoned else self._session.answer(oldest.request, report)
        except Error as error:
            return error
        except Cancelled:
            return error_named("cancelled")

    def _cancel(self) -> None:
        """What has not run never will."""

    def _end(self, patience: float | None) -> None:
        with self._collecting:
            self._session.close()


class _Relay(Relay):
    patience = 0.0
    is_private = True
    connection: _Connection

    def __init__(self, open_session: Callable[[], Session], is_abandoned: Callable[[], bool]) -> None:
        self._open_session, self._is_abandoned = open_session, is_abandoned

    def connect(self) -> RelayedConnection:
        self.connection = _Connection(self._open_session(), self._is_abandoned)
        return self.connection


class _Slots(Slots):
    """A stored key that has been used before, under a login that stands, goes straight to the session."""

    def __init__(self, client: Caller, relay: _Relay) -> None:
        super().__init__(client)
        self._relay = relay

    def use(self, slot: Slot, command: Command[ReplyT], **fields: int | bytes) -> ReplyT:
        client = self.client
        is_known = slot.identity and slot.is_stored and slot.epoch == client.epoch
        has_chores = self._dropped or self._may_have_strays or self.contexts.dropped
        if is_known and slot.handle and client.is_logged_in and not has_chores:
            reply = self._relay.connection.run(command, {**fields, "handle": slot.handle})
            if reply is not None and reply.status != _LOGIN_ENDED:
                return client.unwrap(reply)
        return super().use(slot, command, **fields)
