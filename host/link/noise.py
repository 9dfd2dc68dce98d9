"""The initiator's side of Noise_NNpsk0_25519_ChaChaPoly_SHA256, with explicit nonces and a replay window."""

import hashlib
import hmac
import struct
from functools import cached_property

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESCCM, ChaCha20Poly1305

from monpro.spec import wire

_PUBLIC_BYTES = 32
_TAG_BYTES = 16
_CCM_NONCE_BYTES = 13


def _nonce(counter: int) -> bytes:
    return bytes(4) + counter.to_bytes(8, "little")


def _hkdf(chain: bytes, material: bytes, count: int) -> list[bytes]:
    key, outputs = hmac.digest(chain, material, "sha256"), [b""]
    for index in range(1, count + 1):
        outputs.append(hmac.digest(key, outputs[-1] + bytes([index]), "sha256"))
    return outputs[1:]


def _hash(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


class Session:
    """The keys that a handshake agreed."""

    def __init__(self, sending_key: bytes, receiving_key: bytes) -> None:
        self._sending = ChaCha20Poly1305(sending_key)
        self._receiving = ChaCha20Poly1305(receiving_key)
        self._tagging = hmac.new(sending_key, digestmod="sha256")
        self._keys = sending_key + receiving_key
        self._sent = 0
        self._newest = 0
        self._seen = 0

    def seal(self, plaintext: bytes) -> tuple[int, bytes]:
        """Returns the nonce and the ciphertext."""
        counter, self._sent = self._sent, self._sent + 1
        return counter, self._sending.encrypt(_nonce(counter), plaintext, None)

    def tag(self, sealing: int, message: bytes) -> tuple[int, bytes]:
        """Returns the nonce and the tag of a login's request that is sent in the clear."""
        counter, self._sent = self._sent, self._sent + 1
        state = self._tagging.copy()
        state.update(struct.pack("<II", counter, sealing) + message)
        return counter, state.digest()[:_TAG_BYTES]

    def seal_by_ccm(self, plaintext: bytes) -> tuple[int, bytes]:
        """`seal` for a login's long data."""
        counter, self._sent = self._sent, self._sent + 1
        return counter, self._ccm[0].encrypt(counter.to_bytes(_CCM_NONCE_BYTES, "little"), plaintext, None)

    def unseal_by_ccm(self, counter: int, ciphertext: bytes) -> bytes | None:
        """None unless it is the reply to the request with that counter."""
        try:
            return self._ccm[1].decrypt(counter.to_bytes(_CCM_NONCE_BYTES, "little"), ciphertext, None)
        except InvalidTag:
            return None

    @cached_property
    def _ccm(self) -> tuple[AESCCM, AESCCM]:
        keys = hashlib.sha512(self._keys).digest()
        return AESCCM(keys[:32]), AESCCM(keys[32:])

    def unseal(self, counter: int, ciphertext: bytes) -> bytes | None:
        """None for anything forged, replayed or too old."""
        age = self._newest - counter
        if age >= wire.REPLAY_WINDOW or (age >= 0 and self._seen >> age & 1):
            return None
        try:
            plaintext = self._receiving.decrypt(_nonce(counter), ciphertext, None)
        except InvalidTag:
            return None
        if age < 0:
            self._seen = (self._seen << min(-age, wire.REPLAY_WINDOW)) % (1 << wire.REPLAY_WINDOW)
            self._newest, age = counter, 0
        self._seen |= 1 << age
        return plaintext


class Handshake:
    """`initiation` is the first message (psk, e). `finish` reads the second (e, ee)."""

    def __init__(self, link_key: bytes) -> None:
        self._ephemeral = X25519PrivateKey.generate()
        public = self._ephemeral.public_key().public_bytes_raw()
        chain = _hash(wire.NOISE_PROTOCOL.encode())
        transcript = _hash(chain, wire.NOISE_PROLOGUE.encode())
        chain, mixed, _ = _hkdf(chain, link_key, 3)
        transcript = _hash(_hash(transcript, mixed), public)
        self._chain, key = _hkdf(chain, public, 2)
        tag = ChaCha20Poly1305(key).encrypt(_nonce(0), b"", transcript)
        self._transcript = _hash(transcript, tag)
        self.initiation = public + tag

    def finish(self, response: bytes) -> tuple[bytes, Session] | None:
        """Returns the response's payload and the session, or None if it is not the device's answer to this."""
        public, ciphertext = response[:_PUBLIC_BYTES], response[_PUBLIC_BYTES:]
        try:
            shared = self._ephemeral.exchange(X25519PublicKey.from_public_bytes(public))
            chain, key = _hkdf(_hkdf(self._chain, public, 1)[0], shared, 2)
            payload = ChaCha20Poly1305(key).decrypt(_nonce(0), ciphertext, _hash(self._transcript, public))
        except (InvalidTag, ValueError):
            return None
        return payload, Session(*_hkdf(chain, b"", 2))
