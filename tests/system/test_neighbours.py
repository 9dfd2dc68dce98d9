"""A key's results do not depend on the keys that were loaded, used or erased in between."""

import hashlib
import hmac

import pytest
from cryptography.hazmat.primitives.ciphers import algorithms
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.cmac import CMAC
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from tests import openssl
from tests.system import post_quantum

pytestmark = pytest.mark.reference

DATA = b"a message"


def check_signature(key, public, private):
    openssl.assert_verifies(private, signature := key.sign(DATA), DATA)
    public.verify(signature, DATA)


def check_ed25519(key, public, private):
    signature = load_pem_private_key(private, None).sign(DATA)
    assert key.sign(DATA) == signature
    public.verify(signature, DATA)


def check_agreement(key, public, private):
    assert key.exchange(public) == openssl.derive(private, private)


def check_ml_dsa(key, public, private):
    post_quantum.assert_verifies(post_quantum.public_key(private), signature := key.sign(DATA), DATA)
    public.verify(signature, DATA)


def check_ml_kem(key, public, private):
    secret, ciphertext = public.encapsulate()
    assert key.decapsulate(ciphertext) == secret == post_quantum.decapsulate(private, ciphertext)


CHECKS = {
    "rsa-1024": [check_signature],
    **{curve: [check_signature, check_agreement] for curve in ("P-256", "P-521", "B-163")},
    "ed25519": [check_ed25519],
    "x25519": [check_agreement],
    "ffdhe2048": [check_agreement],
    "ml-dsa-44": [check_ml_dsa],
    "ml-kem-512": [check_ml_kem],
}


def assert_no_copy_is_left(probe):
    """Whatever of a key lies beyond the size that it states stays there, and stands in for that part of the next."""
    assert not any(probe.variable("key_in_use"))


@pytest.mark.parametrize("algorithm", CHECKS)
def test_key_pair(probed, algorithm):
    (device, probe), maker = probed, post_quantum if algorithm.startswith("ml-") else openssl
    private, other = maker.private_key(algorithm), maker.private_key(algorithm, 1)
    with device.load_key(private) as key, device.load_key(maker.public_key(private)) as public:
        assert_no_copy_is_left(probe)
        with device.load_key(other), device.load_key(maker.public_key(other)):
            for check in CHECKS[algorithm]:
                check(key, public, private)
        for check in CHECKS[algorithm]:
            check(key, public, private)
        assert_no_copy_is_left(probe)


@pytest.mark.parametrize("algorithm", ["P-256", "ed25519", "x25519", "ml-dsa-44", "ml-kem-512", "aes-256", "3des"])
def test_new_key_leaves_no_copy(probed, algorithm):
    device, probe = probed
    with device.generate_key(algorithm):
        assert_no_copy_is_left(probe)


def test_secret_keys(probed):
    (device, probe), short, long = probed, bytes(range(32)), bytes(range(128))
    with device.load_key(short, algorithm="aes-256") as aes, device.load_key(long, algorithm="hmac-sha256") as mac:
        device.load_key(long[::-1], algorithm="hmac-sha256").close()
        assert mac.sign(DATA) == hmac.digest(long, DATA, hashlib.sha256)
        sealed = aes.encrypt(DATA)
        assert AESGCM(short).decrypt(sealed[:12], sealed[12:], None) == DATA
        (expected := CMAC(algorithms.AES(short))).update(DATA)
        assert aes.sign(DATA) == expected.finalize()
        assert_no_copy_is_left(probe)
