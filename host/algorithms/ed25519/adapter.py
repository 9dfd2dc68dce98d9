"""An Ed25519 key on the device as a key of `cryptography`."""

from typing import Any, NoReturn

from cryptography.hazmat.primitives.asymmetric import ed25519

from monpro.adapter import OnDevice
from monpro.algorithms.ed25519 import Ed25519Public
from monpro.key import Key


def adapt(key: Key, public: Ed25519Public) -> ed25519.Ed25519PrivateKey:
    return _Ed25519Key(key, ed25519.Ed25519PublicKey.from_public_bytes(public.point))


class _Ed25519Key(OnDevice, ed25519.Ed25519PrivateKey):
    def __init__(self, key: Key, public: ed25519.Ed25519PublicKey) -> None:
        super().__init__(key)
        self._public = public

    def public_key(self) -> ed25519.Ed25519PublicKey:
        return self._public

    def private_bytes_raw(self) -> NoReturn:
        self.private_numbers()

    def sign(self, data: Any) -> bytes:
        return self._key.sign(data)
