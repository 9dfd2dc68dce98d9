"""The agent's side of a connection."""

import logging
import socket
from bisect import bisect_right
from itertools import accumulate

from monpro.errors import Error, InputError
from monpro.serve.channel import Malformed
from monpro.serve.sockets import receive_exactly
from monpro.ssh_agent.encoding import NUMBER_BYTES, Reader, number, string
from monpro.ssh_agent.forwarding import SESSION_BIND, binds_for_forwarding, is_ssh_message
from monpro.ssh_agent.identities import Identities

MESSAGE_BYTES = 256 * 1024
"""In either direction. OpenSSH takes no longer reply."""

_FAILURE, _SUCCESS, _REQUEST_IDENTITIES, _IDENTITIES, _SIGN_REQUEST, _SIGNATURE, _EXTENSION = 5, 6, 11, 12, 13, 14, 27
_log = logging.getLogger("monpro")


def serve_client(identities: Identities, client: socket.socket) -> None:
    """It holds no secret but the device's login, and takes no keys from its client."""
    conversation = _Conversation(identities)
    while True:
        size = int.from_bytes(receive_exactly(client, NUMBER_BYTES))
        if not 0 < size <= MESSAGE_BYTES:
            raise Malformed(f"a message of {size} bytes; the limit is {MESSAGE_BYTES}")
        request = Reader(receive_exactly(client, size))
        try:
            reply = conversation.answer(request)
        except Error as error:
            _log.warning("%s", error)
            reply = bytes([_FAILURE])
        client.sendall(string(reply))


class _Conversation:
    def __init__(self, identities: Identities) -> None:
        self._identities = identities
        self._is_forwarded = False
        """The local `ssh` says so before the other host can speak. Nothing takes it back."""

    def answer(self, request: Reader) -> bytes:
        kind = request.byte()
        if kind == _REQUEST_IDENTITIES:
            return self._list()
        if kind == _SIGN_REQUEST:
            return self._sign(request)
        if kind == _EXTENSION and request.string() == SESSION_BIND:
            self._is_forwarded |= binds_for_forwarding(request)
            return bytes([_SUCCESS])
        return bytes([_FAILURE])

    def _list(self) -> bytes:
        listed = [string(each.blob) + string(str(each.key.name).encode()) for each in self._identities.current()]
        count = bisect_right(list(accumulate(map(len, listed))), MESSAGE_BYTES - 1 - NUMBER_BYTES)
        if count < len(listed):
            _log.warning(
                "listed only the first %d of %d keys, as OpenSSH takes no list over %d KiB; choose keys with --key",
                *(count, len(listed), MESSAGE_BYTES >> 10),
            )
        return bytes([_IDENTITIES]) + number(count) + b"".join(listed[:count])

    def _sign(self, request: Reader) -> bytes:
        blob, data, flags = request.string(), request.string(), request.number()
        request.end()
        if (identity := self._identities.find(blob)) is None:
            raise InputError("did not sign: the client asked for a key that is not offered")
        if self._is_forwarded and not is_ssh_message(data, identity.key_blob):
            raise InputError("did not sign for a forwarded connection: that was no SSH login and no SSH signature")
        return bytes([_SIGNATURE]) + string(identity.sign(data, flags))
