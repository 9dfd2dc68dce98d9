"""An SSH agent (draft-ietf-sshm-ssh-agent) that lists a user's keys and has the device sign with them."""

import base64
import logging
import socket
import struct
import threading
from collections.abc import Collection
from typing import NamedTuple

from monpro.device import Device
from monpro.errors import Error, InputError
from monpro.key import Key
from monpro.serve.channel import Malformed
from monpro.serve.sockets import receive_exactly
from monpro.spec.store import Policy

MESSAGE_BYTES = 256 * 1024

_FAILURE, _REQUEST_IDENTITIES, _IDENTITIES, _SIGN_REQUEST, _SIGNATURE = 5, 11, 12, 13, 14
_RSA_SHA2_256, _RSA_SHA2_512 = 2, 4
_ECDSA_HASHES = {"P-256": "sha256", "P-384": "sha384", "P-521": "sha512"}
_NUMBER = struct.Struct(">I")
_log = logging.getLogger("monpro")


class Identity(NamedTuple):
    key: Key
    key_type: bytes
    blob: bytes


class Agent:
    """It holds no secret but the device's login, and takes no keys from its clients."""

    def __init__(self, device: Device, user: str, names: Collection[str] = ()) -> None:
        """With `names`, it offers only those keys."""
        self._device, self._user, self._names = device, user, names
        self._stored: dict[tuple[str, int], Identity | None] = {}
        self._offered: list[Identity] = []
        self._listing = threading.Lock()

    def identities(self) -> list[Identity]:
        """Asks the device each time. A stored key's public half is fetched once."""
        with self._listing:
            if (rows := self._device.store.key_rows()) is None:
                keys = self._device.keys()
                found = [_identify(key) for key in keys if key.is_private and self._is_chosen(key.name)]
            else:
                usable = sorted(
                    (name, row.handle)
                    for row in rows
                    if row.is_private and row.owner == self._user.encode() and not row.policy & Policy.NO_SIGN
                    if not row.is_damaged and self._is_chosen(name := row.name.decode())
                )
                known = self._stored
                self._stored = {each: known[each] if each in known else self._fetch(each[0]) for each in usable}
                found = list(self._stored.values())
            self._offered = list(filter(None, found))
            return self._offered

    def serve(self, client: socket.socket) -> None:
        while True:
            (size,) = _NUMBER.unpack(receive_exactly(client, _NUMBER.size))
            if not 0 < size <= MESSAGE_BYTES:
                raise Malformed(f"a message of {size} bytes; the limit is {MESSAGE_BYTES}")
            message = receive_exactly(client, size)
            try:
                reply = self._answer(message[0], message[1:])
            except Error as error:
                _log.warning("%s", error)
                reply = bytes([_FAILURE])
            client.sendall(_string(reply))

    def _answer(self, kind: int, body: bytes) -> bytes:
        if kind == _REQUEST_IDENTITIES:
            listed = [_string(each.blob) + _string(str(each.key.name).encode()) for each in self.identities()]
            return bytes([_IDENTITIES]) + _NUMBER.pack(len(listed)) + b"".join(listed)
        if kind != _SIGN_REQUEST:
            return bytes([_FAILURE])
        blob, rest = _split(body)
        data, flags = _split(rest)
        if len(flags) != _NUMBER.size:
            raise Malformed("a request to sign has the wrong length")
        signature = self._sign(blob, data, int.from_bytes(flags))
        return bytes([_SIGNATURE]) + _string(signature) if signature else bytes([_FAILURE])

    def _sign(self, blob: bytes, data: bytes, flags: int) -> bytes | None:
        """The key may be new since the last list, or have been deleted and imported again."""
        tried = next((each for each in self._offered if each.blob == blob), None)
        try:
            if tried:
                return _signature(tried, data, flags)
        except InputError:
            if tried in self.identities():
                raise
        identity = next((each for each in self.identities() if each.blob == blob), None)
        return _signature(identity, data, flags) if identity else None

    def _is_chosen(self, name: str | None) -> bool:
        return not self._names or name in self._names

    def _fetch(self, name: str) -> Identity | None:
        try:
            return _identify(self._device.key(name, check_labels=False))
        except InputError:  # It was deleted meanwhile.
            return None


def _identify(key: Key) -> Identity | None:
    try:
        key_type, encoded = key.public_key("ssh").split()
    except InputError:  # SSH has no form for it.
        return None
    return Identity(key, key_type, base64.b64decode(encoded))


def _signature(identity: Identity, data: bytes, flags: int) -> bytes:
    key, scheme = identity.key, identity.key_type
    if hash_name := _ECDSA_HASHES.get(key.algorithm):
        both = key.sign(data, hash_name, raw=True)
        signature = _mpint(both[: len(both) // 2]) + _mpint(both[len(both) // 2 :])
    elif scheme != b"ssh-rsa":
        signature = key.sign(data)
    elif flags & _RSA_SHA2_256:
        scheme, signature = b"rsa-sha2-256", key.sign(data, "sha256")
    elif flags & _RSA_SHA2_512:
        scheme, signature = b"rsa-sha2-512", key.sign(data, "sha512")
    else:
        signature = key.sign(data, "sha1")
    return _string(scheme) + _string(signature)


def _string(data: bytes) -> bytes:
    return _NUMBER.pack(len(data)) + data


def _mpint(magnitude: bytes) -> bytes:
    number = int.from_bytes(magnitude)
    return _string(number.to_bytes(number.bit_length() // 8 + 1))


def _split(data: bytes) -> tuple[bytes, bytes]:
    """The first string, and what follows it."""
    end = _NUMBER.size + int.from_bytes(data[: _NUMBER.size])
    if end > len(data):
        raise Malformed("a string runs past the end of its message")
    return data[_NUMBER.size : end], data[end:]
