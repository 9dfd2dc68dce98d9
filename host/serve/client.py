"""A program's end of `serve`'s socket."""

import hashlib
import json
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count, takewhile
from typing import Any

from monpro.errors import DeviceError, Error, InputError
from monpro.link.client import Client
from monpro.link.connection import Flight, LinkFailure, Progress
from monpro.link.relay import Relay, RelayedConnection
from monpro.link.transport import SERVE_SCHEME, read_patience
from monpro.serve.channel import FRAME_BYTES, GREETING, NUMBERS, Channel, Kind, Malformed
from monpro.serve.requests import DESCRIBE_BOARD, LOG_IN, PIN_BYTES
from monpro.serve.sockets import new_socket, usual_paths
from monpro.spec import store_commands, store_replies
from monpro.spec.command import Command
from monpro.spec.replies import Reply
from monpro.spec.store import Role
from monpro.store.caller import Caller, Remembered
from monpro.store.login import Login
from monpro.store.pins import PinKeys

_LEAST_PATIENCE_SECONDS = 10.0
_CLOSE_SECONDS = 2.0
_RESTART_SECONDS = 2.0
_RETRY_SECONDS = 0.1
_STRANGER = "what listens there is not `monpro serve`"


class SocketRelay(Relay):
    def __init__(self, url: str, board: str | None) -> None:
        path = url.removeprefix(SERVE_SCHEME)
        self._paths = [path] if path else usual_paths()
        self._board = (board or "").encode(errors="replace")
        if board == "" or len(self._board) > FRAME_BYTES or "\0" in path:
            raise InputError(f"{url}: the socket's path or the board's URL is not valid")
        self.patience = max(read_patience(), _LEAST_PATIENCE_SECONDS)
        self._was_there = False

    def connect(self) -> RelayedConnection:
        """Waits briefly for a `serve` that has gone, which may be starting again."""
        deadline = time.monotonic() + _RESTART_SECONDS * self._was_there
        while not (stream := next(filter(None, map(self._dial, self._paths)), None)):
            if time.monotonic() >= deadline:
                places = f" on {' or '.join(self._paths)}" if len(self._paths) > 1 else " there"
                raise LinkFailure(f"no `monpro serve` is listening{places}")
            time.sleep(_RETRY_SECONDS)
        self._was_there = True
        try:
            return _SocketConnection(stream, self._board)
        except BaseException:
            stream.close()
            raise

    def _dial(self, path: str) -> socket.socket | None:
        stream = new_socket()
        stream.settimeout(self.patience)
        try:
            stream.connect(path)
        except OSError as error:
            stream.close()
            if isinstance(error, FileNotFoundError | ConnectionRefusedError):
                return None
            raise
        return stream


class _SocketConnection(RelayedConnection):
    def __init__(self, stream: socket.socket, board: bytes) -> None:
        super().__init__()
        self._channel = Channel(stream)
        try:
            with self._explaining():
                stream.sendall(GREETING)
                self._channel.send(Kind.HELLO, 0, board)
            refusal = self._receive(Flight(0, board), None)
        except LinkFailure as failure:
            if not failure.may_reconnect:
                raise
            raise LinkFailure(f"{failure}; if it is an older release, upgrade and restart it", True) from None
        if isinstance(refusal, Error):
            raise refusal

    def _send(self, flight: Flight) -> None:
        with self._explaining():
            self._channel.send(Kind.REQUEST, flight.sequence, flight.request)

    def _receive(self, oldest: Flight, progress: Progress | None) -> bytes | Error:
        while True:
            with self._explaining():
                kind, number, data = self._channel.receive()
            if kind in (Kind.REPLY, Kind.ERROR) and number != oldest.sequence % NUMBERS:
                raise LinkFailure("an interruption lost a reply from `monpro serve`", may_reconnect=True)
            if kind == Kind.REPLY:
                return data
            if kind == Kind.ERROR and data:
                error_type = InputError if data[0] == InputError.exit_status else DeviceError
                message, _, status = data[1:].decode(errors="replace").partition("\0")
                return error_type(message, status or None)
            if kind != Kind.PROGRESS:
                raise LinkFailure(_STRANGER)
            if progress and data:
                progress(int.from_bytes(data, "little"))

    def _cancel(self) -> None:
        self._channel.offer(Kind.CANCEL)

    def _end(self, patience: float | None) -> None:
        """Waits until `serve` has freed what this connection held, which the next program may need."""
        with self._channel.stream as stream, suppress(OSError):
            stream.shutdown(socket.SHUT_WR)
            stream.settimeout(_CLOSE_SECONDS if patience is None else patience)
            while stream.recv(FRAME_BYTES):
                pass

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            raise LinkFailure(f"no answer from `monpro serve` for {self._channel.stream.gettimeout():g} s") from None
        except Malformed:
            raise LinkFailure(_STRANGER) from None
        except OSError:
            raise LinkFailure("`monpro serve` ended the connection", may_reconnect=True) from None


class _HeldByServe(Login):
    """`serve` has the login's keys, and puts each request in its envelope."""

    def __init__(self, epoch: int) -> None:
        self.epoch = epoch

    def wrap(self, command: Command[Reply], request: bytes) -> bytes:
        return request

    def unwrap(self, wrapped_request: bytes, reply: bytes) -> bytes:
        return reply


class ServedCaller(Caller):
    """Hands the PIN itself to `serve`, since each board stretches it with another salt."""

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self._pin = b""

    def boards(self) -> list[dict[str, Any]]:
        replies = (self.call(DESCRIBE_BOARD, index=index).board for index in count())
        return [json.loads(board) for board in takewhile(bool, replies)]

    def nobodys_envelope(self) -> Login:
        return _HeldByServe(self.epoch)

    def forget(self, reason: str, status: str | None = "login_needed") -> None:
        super().forget(reason, status)
        self._pin = b""

    def remember(self, keys: PinKeys) -> None:
        super().remember(keys)
        self._pin = b""

    def _log_in_with_pin(self, found: store_replies.UserReply, pin: bytes) -> None:
        # scrypt takes a PIN only as the key of HMAC-SHA-256, for which a long key and its hash are the same (RFC 2104).
        self._pin = pin if len(pin) <= PIN_BYTES else hashlib.sha256(pin).digest()
        self._log_in_with_keys(PinKeys(found.stretching, b"", b""), found)

    def _log_in_with_keys(self, keys: PinKeys, found: store_replies.UserReply) -> None:
        credential = b"" if self._pin else keys.credential
        try:
            reply = self.client.call(LOG_IN, name=self.user.encode(), pin=self._pin, credential=credential)
        except InputError as error:
            self._note_refusal(error, keys, found)
            raise
        self.role, self._login = Role(reply.role), _HeldByServe(self.epoch)
        if self._pin and keys.is_old:  # `serve` has given the PIN a new salt.
            found = self.client.call(store_commands.FIND_USER, name=self.user.encode())
            keys = PinKeys(found.stretching, b"", b"")
        self._remembered, self.pin_source = Remembered(keys, found.revocations), None
