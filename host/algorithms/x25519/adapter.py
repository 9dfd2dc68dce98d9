"""An X25519 key on the device as a key of `cryptography`."""

from typing import NoReturn

from cryptography.hazmat.primitives.asymmetric import x25519

from monpro.adapter import OnDevice
from monpro.algorithms.x25519 import X25519Public
from monpro.key import Key


def adapt(key: Key, public: X25519Public) -> x25519.X25519PrivateKey:
    return _X25519Key(key, x25519.X25519PublicKey.from_public_bytes(public.u))


class _X25519Key(OnDevice, x25519.X25519PrivateKey):
    def __init__(self, key: Key, public: x25519.X25519PublicKey) -> None:
        super().__init__(key)
        self._public = public

    def public_key(self) -> x25519.X25519PublicKey:
        return self._public

    def private_bytes_raw(self) -> NoReturn:
        self.private_numbers()

    def exchange(self, peer_public_key: x25519.X25519PublicKey) -> bytes:
        return self._key.exchange(peer_public_key)
