"""A seeded mix of requests, good and bad, whose answers are checked without the device."""

import random

import pytest
from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, x25519
from cryptography.hazmat.primitives.ciphers import Cipher, modes
from cryptography.hazmat.primitives.serialization import load_pem_private_key

import monpro
from monpro.spec import wire
from tests import openssl


class Workload:
    """Each step closes what it opens."""

    def __init__(self, device, seed):
        self._device, self._draw = device, random.Random(seed)

    def run_each(self):
        for step in (*self._light_steps(), *self._heavy_steps()):
            step()

    def run(self, steps, heavy_share=0.1):
        for _ in range(steps):
            self._draw.choice(self._heavy_steps() if self._draw.random() < heavy_share else self._light_steps())()

    def _light_steps(self):
        return self.modmul, self.short_cipher, self.named_key, self.refused_request

    def _heavy_steps(self):
        return self.ecdsa, self.rsa, self.key_agreement, self.largest_request

    def modmul(self):
        n = self._draw.getrandbits(self._draw.choice((8, 64, 256))) + 2
        a, b = self._draw.randrange(n), self._draw.randrange(n)
        assert self._device.modmul(a, b, n) == a * b % n

    def short_cipher(self):
        self._cipher(8)

    def largest_request(self):
        self._cipher(wire.BULK_BYTES)

    def named_key(self):
        name, public = f"key-{self._draw.getrandbits(32)}", self._x25519().public_key()
        self._device.load_key(public, name=name, volatile=True)
        assert self._device.key(name).public_numbers().u == public.public_bytes_raw()
        self._device.delete_key(name)

    def refused_request(self):
        with pytest.raises(monpro.InputError, match="no key of that name"):
            self._device.key("missing")

    def ecdsa(self):
        private, data = ec.derive_private_key(self._draw.getrandbits(255) + 1, ec.SECP256R1()), self._draw.randbytes(9)
        with self._device.load_key(private) as key:
            assert key.sign(data) == private.sign(data, ec.ECDSA(hashes.SHA256(), deterministic_signing=True))

    def rsa(self):
        private, data = load_pem_private_key(openssl.private_key("rsa-1024"), None), self._draw.randbytes(9)
        with self._device.load_key(private) as key:
            assert key.sign(data) == private.sign(data, padding.PKCS1v15(), hashes.SHA256())

    def key_agreement(self):
        private, peer = self._x25519(), self._x25519().public_key()
        with self._device.load_key(private) as key:
            assert key.exchange(peer) == private.exchange(peer)

    def _x25519(self):
        return x25519.X25519PrivateKey.from_private_bytes(self._draw.randbytes(32))

    def _cipher(self, size):
        """The second piece is right only if the first ran exactly once."""
        key, iv, first, second = (self._draw.randbytes(length) for length in (24, 8, size, 8))
        expected = Cipher(TripleDES(key), modes.CBC(iv)).encryptor().update(first + second)
        with self._device.cipher("3des-cbc", key, iv) as cipher:
            assert cipher.encrypt(first) + cipher.encrypt(second) == expected
