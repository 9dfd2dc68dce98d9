"""The daemon: takes clients from the socket, and watches over them and the boards."""

import socket
import struct
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, nullcontext, suppress
from functools import partial
from typing import NoReturn

from monpro.device import Device
from monpro.errors import DeviceError, Error, InputError
from monpro.link.connection import Progress
from monpro.serve.board import Board
from monpro.serve.channel import GREETING, PKCS11_GREETING, Channel, Frame, Kind, Malformed
from monpro.serve.directory import Directory
from monpro.serve.local import Cancelled, LocalDevice
from monpro.serve.requests import command_of
from monpro.serve.session import Session
from monpro.serve.sockets import accept_forever, has_hung_up, receive_exactly
from monpro.signing import BATCHES_IN_FLIGHT
from monpro.spec import commands, wire

_GREETING_SECONDS = 60.0
_WATCH_SECONDS = 1.0
_SURVEY_SECONDS = 5.0


class Server:
    def __init__(self, url: str, boards: list[Board], default_user: str) -> None:
        self.url = url
        self._boards, self._default_user = boards, default_user
        self._directory = Directory(boards)
        self._waiting: set[_Conversation] = set()
        # A board drops the batches for which it has no room, and each would then cost a retry's wait.
        self._room_for_batches = threading.Semaphore(BATCHES_IN_FLIGHT * len(boards))

    def start_watching(self) -> None:
        """Waits a few seconds at most for the first survey of the boards' keys."""
        surveys = {board: threading.Event() for board in self._boards}
        for board, surveyed in surveys.items():
            threading.Thread(target=self._watch, args=(board, surveyed), name="monpro watch", daemon=True).start()
        deadline = time.monotonic() + _SURVEY_SECONDS
        for surveyed in surveys.values():
            surveyed.wait(deadline - time.monotonic())

    def run(self, listener: socket.socket) -> NoReturn:
        threading.Thread(target=self._reassure, name="monpro heartbeat", daemon=True).start()
        accept_forever(listener, self._serve)

    def open_session(self, board_url: str = "", parks: bool = False) -> Session:
        boards = [board for board in self._boards if board_url in ("", board.url)]
        if not boards:
            urls = ", ".join(board.url for board in self._boards)
            raise InputError(f"`monpro serve` has no board {board_url}, only {urls}")
        return Session(boards, self._directory, parks)

    def open_device(self, is_abandoned: Callable[[], bool] = lambda: False) -> Device:
        """A client within this process, with a login and handles of its own. `is_abandoned` stops a generation."""
        return LocalDevice(self.url, partial(self.open_session, parks=True), is_abandoned)

    def _serve(self, client: socket.socket) -> None:
        client.settimeout(_GREETING_SECONDS)
        greeting = receive_exactly(client, len(GREETING))
        client.settimeout(None)
        if greeting == PKCS11_GREETING:
            self._serve_pkcs11(client)
        elif greeting == GREETING:
            self._converse(Channel(client))
        elif greeting[:-1] == GREETING[:-1]:
            advice = (
                "upgrade monpro for this program" if greeting < GREETING else "upgrade `monpro serve`, and restart it"
            )
            versions = f"`monpro serve` speaks wire version {wire.VERSION} and this program {greeting[-1]}"
            channel = Channel(client)
            channel.send(Kind.ERROR, channel.receive().number, _encode_error(DeviceError(f"{versions}: {advice}")))
        else:
            raise Malformed("it is not a client of monpro")

    def _serve_pkcs11(self, client: socket.socket) -> None:
        from monpro.pkcs11.server import serve_client

        def open_device() -> Device:
            return devices.enter_context(self.open_device(partial(has_hung_up, client)))

        with ExitStack() as devices:
            serve_client(client, open_device, self._default_user)

    def _converse(self, channel: Channel) -> None:
        kind, number, board_url = channel.receive()
        if kind != Kind.HELLO:
            raise Malformed("it did not start with HELLO")
        try:
            session = self.open_session(board_url.decode(errors="replace"))
        except InputError as error:
            channel.send(Kind.ERROR, number, _encode_error(error))
            return
        with closing(session):
            channel.send(Kind.REPLY, number)
            self._waiting.add(conversation := _Conversation(channel, session, self._room_for_batches))
            try:
                conversation.run()
            finally:
                self._waiting.discard(conversation)

    def _watch(self, board: Board, surveyed: threading.Event) -> NoReturn:
        """Brings a board back that is down. On a new connection it may have other keys, or be another board."""
        epoch = None
        while True:
            with suppress(Error):
                if board.is_up and (current := board.client.epoch) != epoch:
                    self._directory.survey(board)
                    epoch = current
            surveyed.set()
            time.sleep(_WATCH_SECONDS)
            if not board.is_up:
                board.check()

    def _reassure(self) -> NoReturn:
        """A client can tell a long request from a daemon that hangs."""
        while True:
            time.sleep(_WATCH_SECONDS)
            for conversation in list(self._waiting):
                conversation.reassure()


class _Conversation:
    """Answers a client's requests in order. Signatures that it has sent ahead run side by side."""

    def __init__(self, channel: Channel, session: Session, room_for_batches: threading.Semaphore) -> None:
        self._channel, self._session, self._room_for_batches = channel, session, room_for_batches
        self._received = self._answered = 0

    def run(self) -> NoReturn:
        running: deque[Future[None]] = deque()
        with ThreadPoolExecutor(wire.WINDOW, "monpro request") as helpers:
            while True:
                request = self._channel.receive()
                if request.kind == Kind.CANCEL:
                    continue
                if request.kind != Kind.REQUEST:
                    raise Malformed(f"a frame of kind {request.kind}")
                self._received += 1
                is_crowded = self._received > self._answered + 1 or self._channel.peek()
                overlaps = is_crowded and self._session.may_overlap(request.data)
                while running and (running[0].done() or not overlaps or len(running) >= wire.WINDOW):
                    running.popleft().result()
                if overlaps:
                    running.append(helpers.submit(self._answer_after, request, running[-1] if running else None))
                else:
                    self._answer(request, self._report)

    def reassure(self) -> None:
        if self._received > self._answered:
            self._channel.offer(Kind.PROGRESS)

    def _answer_after(self, request: Frame, previous: Future[None] | None) -> None:
        try:
            self._answer(request, None, previous)
        except BaseException:
            with suppress(OSError):
                self._channel.stream.shutdown(socket.SHUT_RDWR)
            raise

    def _answer(self, request: Frame, progress: Progress | None, previous: Future[None] | None = None) -> None:
        try:
            with self._room_for_batches if command_of(request.data) is commands.SIGN_BATCH else nullcontext():
                kind, data = Kind.REPLY, self._session.answer(request.data, progress)
        except Error as error:
            kind, data = Kind.ERROR, _encode_error(error)
        except Cancelled:
            kind, data = Kind.ERROR, _encode_error(DeviceError("the request was cancelled"))
        if previous:
            previous.result()
        self._answered += 1
        self._channel.send(kind, request.number, data)

    def _report(self, done: int) -> None:
        try:
            following = self._channel.peek()
        except OSError:
            raise Cancelled from None
        if following and following.kind == Kind.CANCEL:
            raise Cancelled
        self._channel.offer(Kind.PROGRESS, struct.pack("<I", done))


def _encode_error(error: Error) -> bytes:
    status = b"\0" + error.status.encode() if error.status else b""
    message = str(error).replace("\0", "?").encode(errors="replace")
    return bytes([error.exit_status]) + message[: wire.BULK_BYTES] + status
