"""Answers one program that has loaded the PKCS #11 library."""

import logging
import select
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

from monpro.device import Device
from monpro.link.connection import postponement
from monpro.pkcs11.constants import CKR
from monpro.pkcs11.functions import FUNCTIONS, Token
from monpro.pkcs11.protocol import MESSAGE_LIMIT, ULONG, Malformed, Reader, pack, sized

HEARTBEAT_SECONDS = 2
_RELEASE_MS = 1
_log = logging.getLogger("monpro")


def serve_client(connection: socket.socket, open_device: Callable[[], Device], default_user: str) -> None:
    """Returns when the client leaves or breaks the protocol, with its login ended and its session keys erased."""
    connection.settimeout(None)
    with suppress(OSError, Malformed), connection.makefile("rb") as stream:
        greeting = Reader(_receive(stream))
        user = greeting.string().decode(errors="replace") or default_user
        token, replies = Token(open_device, user, bool(greeting.number())), _Replies(connection)
        unreleased, incoming = postponement.begin(), select.poll()
        incoming.register(connection, select.POLLIN)
        try:
            while True:
                if request := _receive(stream):
                    replies.is_due = True
                    replies.send(_answer(token, Reader(request)))
                    if unreleased and not incoming.poll(_RELEASE_MS):
                        postponement.release()
                else:
                    token.start_signing_again()
        finally:
            postponement.end()
            replies.close()
            token.close()


def _answer(token: Token, request: Reader) -> bytes:
    name = request.string()
    if name not in FUNCTIONS:
        raise Malformed
    reply = token.call(FUNCTIONS[name], request.number(), request)
    if _log.isEnabledFor(logging.DEBUG):
        _log.debug("%s: %s", name.decode(), _NAMES.get(Reader(reply).number(), "refused by the library"))
    return reply


_NAMES = {code.value: f"CKR_{code.name}" for code in CKR}


def _receive(stream: BinaryIO) -> bytes:
    if len(head := stream.read(ULONG.size)) != ULONG.size:
        raise Malformed
    (size,) = ULONG.unpack(head)
    if size > MESSAGE_LIMIT or len(message := stream.read(size)) != size:
        raise Malformed
    return message


class _Replies:
    """While one is due, it tells the library that the daemon is alive: a simulator makes an RSA key in minutes."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection, self._lock, self._closed = connection, threading.Lock(), threading.Event()
        self.is_due = False
        threading.Thread(target=self._beat, daemon=True).start()

    def send(self, reply: bytes) -> None:
        with self._lock:
            self.is_due = False
            self._connection.sendall(sized(reply))

    def close(self) -> None:
        self._closed.set()

    def _beat(self) -> None:
        while not self._closed.wait(HEARTBEAT_SECONDS):
            with self._lock, suppress(OSError):
                if self.is_due:
                    self._connection.sendall(pack(0))
