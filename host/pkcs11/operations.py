"""What a session has begun: a digest, a signature or an encryption."""

import hashlib
import tempfile
from typing import BinaryIO, cast

from monpro.key import Key
from monpro.pkcs11.constants import CKR
from monpro.pkcs11.protocol import Room
from monpro.pkcs11.refusals import Refusal, require
from monpro.spec import wire

_IN_MEMORY_BYTES = 1 << 20


class Operation:
    """Takes data in parts, and hashes it if it has a hash."""

    def __init__(self, hash_name: str | None = None) -> None:
        self._state = hashlib.new(hash_name) if hash_name else None
        self._data = b""
        self.has_parts = False
        self.needs_login = self.awaits_pin = False

    def update(self, part: bytes) -> None:
        if self._state:
            self._state.update(part)
        else:
            require(len(self._data) + len(part) <= wire.BULK_BYTES, CKR.DATA_LEN_RANGE)
            self._data += part

    def transform(self, part: bytes, room: Room) -> bytes:
        """For a cipher that takes parts. Changes nothing if there is no room."""
        raise Refusal(CKR.MECHANISM_INVALID)

    def finish(self, last: bytes, room: Room) -> bytes:
        """Changes nothing if there is no room."""
        room.require(self._state.digest_size if self._state else 0)
        return self._input(last)

    def close(self) -> None:
        pass

    def _input(self, last: bytes) -> bytes:
        self.update(last)
        return self._state.digest() if self._state else self._data


class Signature(Operation):
    def __init__(self, key: Key, size: int, hash_name: str | None = None) -> None:
        super().__init__(hash_name)
        self._key, self._size = key, size

    def finish(self, last: bytes, room: Room) -> bytes:
        room.require(self._size)
        return self._sign(last)

    def verify(self, last: bytes, signature: bytes) -> None:
        require(len(signature) == self._size, CKR.SIGNATURE_LEN_RANGE)
        self._verify(last, signature)

    def _sign(self, last: bytes) -> bytes:
        raise NotImplementedError

    def _verify(self, last: bytes, signature: bytes) -> None:
        raise NotImplementedError


class MessageSignature(Signature):
    """The key takes the message itself, perhaps twice, so it is kept: a long one in a file without a name."""

    def __init__(self, key: Key, size: int, context: bytes = b"", deterministic: bool = False) -> None:
        super().__init__(key, size)
        self._context, self._deterministic = context, deterministic
        self._message = cast(BinaryIO, tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES))  # noqa: SIM115

    def update(self, part: bytes) -> None:
        self._message.write(part)

    def close(self) -> None:
        self._message.close()

    def _sign(self, last: bytes) -> bytes:
        return self._key.sign(self._whole(last), context=self._context, deterministic=self._deterministic)

    def _verify(self, last: bytes, signature: bytes) -> None:
        self._key.verify(signature, self._whole(last), context=self._context)

    def _whole(self, last: bytes) -> BinaryIO:
        self.update(last)
        self._message.seek(0)
        return self._message
