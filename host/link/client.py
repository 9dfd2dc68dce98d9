"""Runs commands on a device for any number of threads, and keeps the connection alive between them."""

import atexit
import logging
import os
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from monpro.errors import DeviceError
from monpro.link.connection import Connection, Flight, LinkFailure, Progress
from monpro.link.message import Envelope, Response, decode_reply, encode_request, error_for, error_named
from monpro.link.relay import Relay, RelayedConnection
from monpro.link.transport import Transport
from monpro.spec import wire
from monpro.spec.command import Command, Repeat
from monpro.spec.replies import ReplyT

Values = Mapping[str, int | bytes]
_Result = TypeVar("_Result")

_KEEP_ALIVE_SECONDS = 1.5
_EXIT_SECONDS = 1.0
_SECOND_PATIENCE = 0.4
"""The share of its patience that a call spends on a new connection, after its first has failed."""
_log = logging.getLogger("monpro")
_open_clients: "weakref.WeakSet[Client]" = weakref.WeakSet()


class ConnectionLost(DeviceError):
    """The device has forgotten the connection or fallen silent. The request may have run; a new connection may work."""


@contextmanager
def naming_failures(url: str) -> Iterator[None]:
    try:
        yield
    except LinkFailure as failure:
        raise (ConnectionLost if failure.may_reconnect else DeviceError)(f"{url}: {failure}", failure.status) from None
    except OSError as error:
        raise DeviceError(f"{url}: {error.strerror or error}") from None


@dataclass(eq=False, slots=True)
class Call(Generic[ReplyT]):
    """A command that `Client.start` has put in line."""

    command: Command[ReplyT]
    values: Values = field(repr=False)
    connection: Connection | RelayedConnection
    flight: Flight
    envelope: Envelope | None = None
    started: float = field(default_factory=time.monotonic)


class _Count(threading.local):
    depth = 0
    cycles = 0
    last_cycles = 0


class Client:
    """Owns the transport. After a link failure the next command opens a new connection, in a new `epoch`.

    Every request is encoded in `start`, in the order in which the device runs them, and decoded in `finish`.
    """

    def __init__(self, url: str, transport: Transport | Relay) -> None:
        self.url = url
        self.epoch = 0
        self.observer: Callable[[str, int | None, float], None] | None = None
        """It is told each command's name, its status or None if the link failed, and its seconds."""
        self._chores: list[weakref.WeakMethod[Callable[[], None]]] = []
        self._transport = transport
        self._connection: Connection | RelayedConnection | None = None
        self._lock = threading.RLock()
        self._count = _Count()
        self._process = os.getpid()
        self._closed = threading.Event()
        try:
            with naming_failures(url):
                self._connection = transport.connect() if isinstance(transport, Relay) else Connection(transport)
        except BaseException:
            self._closed.set()
            transport.close()
            raise
        _open_clients.add(self)
        if not transport.is_private:
            arguments = (weakref.ref(self), self._closed)
            threading.Thread(target=_keep_alive, args=arguments, name="monpro keep-alive", daemon=True).start()

    def __del__(self) -> None:
        self.close(_EXIT_SECONDS)

    @property
    def is_usable(self) -> bool:
        return os.getpid() == self._process and not self._closed.is_set()

    @property
    def is_connected(self) -> bool:
        return self._connection is not None

    @property
    def is_private(self) -> bool:
        return self._transport.is_private

    @property
    def is_serial(self) -> bool:
        return not isinstance(self._transport, Relay) and self._transport.has_baud_rate

    @property
    def last_cycles(self) -> int:
        return self._count.last_cycles

    def add_chore(self, method: Callable[[], None]) -> None:
        """It is run, uncounted, before each call and while the client is idle. Finalisers leave their work to it."""
        self._chores.append(weakref.WeakMethod(method))

    def counting(self, counted: bool = True) -> "_Scope":
        """Makes the sum of the commands inside this thread's `last_cycles`, or leaves them out of it. It nests."""
        return _Scope(self, counted, False)

    def operation(self, counted: bool = True) -> "_Scope":
        """As `counting`, and keeps other threads from starting commands."""
        return _Scope(self, counted, True)

    def call(self, command: Command[ReplyT], progress: Progress | None = None, /, **values: int | bytes) -> ReplyT:
        """Runs a command and returns its reply's fields, or raises the error for its status."""
        return self.unwrap(self.run(command, values, progress))

    def unwrap(self, reply: Response[ReplyT]) -> ReplyT:
        if reply.fields is not None:
            return reply.fields
        error = error_for(reply.status)
        raise DeviceError(f"{self.url}: {error}", error.status) if isinstance(error, DeviceError) else error

    def run(
        self,
        command: Command[ReplyT],
        values: Values,
        progress: Progress | None = None,
        envelope: Envelope | None = None,
    ) -> Response[ReplyT]:
        """A command without a lasting effect gets a second try, if its connection is lost."""
        with self.counting():
            call = self.start(command, values, envelope)
            try:
                return self.finish(call, progress)
            except ConnectionLost as loss:
                if not _may_run_again(command, values):
                    raise
                self.reconnect(loss)
            return self.finish(self.start(command, values, envelope), progress)

    def overlap(
        self, calls: Iterable[Call[ReplyT]], finish: Callable[[Call[ReplyT]], _Result], depth: int = wire.WINDOW
    ) -> Iterator[_Result]:
        """Finishes calls in their order, drawing them from `calls` early enough to keep `depth` of them in flight."""
        started: deque[Call[ReplyT]] = deque()
        try:
            for call in calls:
                started.append(call)
                if len(started) >= depth:
                    yield finish(started.popleft())
            while started:
                yield finish(started.popleft())
        finally:
            for call in started:
                call.connection.abandon([call.flight])

    def start(self, command: Command[ReplyT], values: Values, envelope: Envelope | None = None) -> Call[ReplyT]:
        """Does not wait for the device, unless it has to connect. `finish` or `overlap` must take the call."""
        with self.operation():
            return self.start_within(command, values, envelope)

    def start_within(self, command: Command[ReplyT], values: Values, envelope: Envelope | None) -> Call[ReplyT]:
        """`start`, for a thread that is in an `operation`."""
        request = encode_request(command, values)
        connection = self._connect()
        request = envelope.wrap(command, request) if envelope else request
        if len(request) > connection.message_bytes:
            raise error_named("unsupported_size")
        return Call(command, values, connection, connection.submit(request), envelope)

    def finish(self, call: Call[ReplyT], progress: Progress | None = None) -> Response[ReplyT]:
        try:
            message = call.connection.collect(call.flight, progress)
        except (LinkFailure, OSError):
            with self._lock:
                if self._connection is call.connection:
                    self._forget_connection()
            if self.observer:
                self.observer(call.command.name, None, time.monotonic() - call.started)
            with naming_failures(self.url):
                raise
        reply = decode_reply(
            call.command, call.envelope.unwrap(call.flight.request, message) if call.envelope else message
        )
        self._count.cycles += reply.cycles
        if self.observer:
            self.observer(call.command.name, reply.status, time.monotonic() - call.started)
        if _log.isEnabledFor(logging.DEBUG):
            sizes = f"{len(call.flight.request)} bytes out, {len(message)} back"
            _log.debug("%s: %s, status %#x, %d cycles", call.command.name, sizes, reply.status, reply.cycles)
        return reply

    def reconnect(self, loss: ConnectionLost) -> None:
        """Tries briefly for a new connection, and otherwise raises `loss`."""
        with self.operation():
            try:
                self._connect(_SECOND_PATIENCE * self._transport.patience)
            except DeviceError:
                raise loss from None

    def disconnect(self, patience: float | None = None) -> None:
        with self._lock:
            if self._connection:
                self._connection.close(patience)
            self._forget_connection()

    def close(self, patience: float | None = None) -> None:
        """Waits for other threads' calls, or for `patience`. Does nothing in the child of a fork."""
        if os.getpid() != self._process or not self._lock.acquire(timeout=-1 if patience is None else patience):
            return
        try:
            if not self._closed.is_set():
                self._closed.set()
                try:
                    self.disconnect(patience)
                finally:
                    self._transport.close()
        finally:
            self._lock.release()

    def keep_alive(self) -> None:
        if connection := self._connection:
            connection.keep_alive()
            if self._lock.acquire(blocking=False):
                try:
                    with suppress(DeviceError), self.counting(counted=False):
                        pass
                finally:
                    self._lock.release()

    def _do_chores(self) -> None:
        """What they would erase has gone with a lost connection anyway."""
        with self._lock, suppress(ConnectionLost):
            for reference in self._chores:
                if (chore := reference()) and not self._closed.is_set():
                    chore()

    def _connect(self, patience: float | None = None) -> Connection | RelayedConnection:
        if self._connection is None:
            with naming_failures(self.url):
                if isinstance(self._transport, Relay):
                    self._connection = self._transport.connect()
                    return self._connection
                try:
                    self._connection = Connection(self._transport, patience)
                except OSError:
                    if self._transport.has_sessions:
                        raise
                    self._transport.reopen()
                    self._connection = Connection(self._transport, patience)
        return self._connection

    def _forget_connection(self) -> None:
        self._connection = None
        self.epoch += 1


class _Scope:
    """A signature passes through many of these, and a class costs a third of what `contextmanager` does."""

    __slots__ = ("_before", "_client", "_counted", "_locks")

    def __init__(self, client: Client, counted: bool, locks: bool) -> None:
        self._client, self._counted, self._locks = client, counted, locks

    def __enter__(self) -> None:
        client = self._client
        # Before any lock, which the child of a fork may have inherited held.
        if os.getpid() != client._process:
            raise DeviceError(f"{client.url}: a device cannot be used after fork; open it again in the child")
        count, locks, self._locks = client._count, self._locks, False
        self._before = count.cycles
        count.depth += 1
        try:
            if count.depth == 1:
                if client._chores:
                    client._do_chores()
                count.cycles = 0
            if locks:
                self._locks = client._lock.acquire()
                if client._closed.is_set():
                    raise DeviceError(f"{client.url}: the device is closed")
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *exception: object) -> None:
        if self._locks:
            self._client._lock.release()
        count = self._client._count
        count.depth -= 1
        if not self._counted:
            count.cycles = self._before
        elif count.depth == 0:
            count.last_cycles = count.cycles


def _may_run_again(command: Command[ReplyT], values: Values) -> bool:
    obstacle = {Repeat.UNLESS_NAMED: "name", Repeat.WITHOUT_HANDLE: "handle"}.get(command.repeat)
    return not values[obstacle] if obstacle else command.repeat == Repeat.ALWAYS


def _keep_alive(reference: "weakref.ref[Client]", closed: threading.Event) -> None:
    while not closed.wait(_KEEP_ALIVE_SECONDS) and (client := reference()):
        client.keep_alive()
        del client


@atexit.register
def _close_all() -> None:
    for client in list(_open_clients):
        client.close(_EXIT_SECONDS)
