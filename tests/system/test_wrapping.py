"""Wrapping on the SoC's engines. tests/store/test_wrapping.py has the rules, and every form of key."""

import pytest
from cryptography.hazmat.primitives.keywrap import aes_key_unwrap_with_padding

from tests import openssl
from tests.store.test_wrapping import KEK, check_nist, check_round_trip, numbers_of, pkcs8
from tests.system import rsa_keys

pytestmark = pytest.mark.reference


@pytest.mark.parametrize("method", ["kw", "kwp"])
def test_nists_vectors(device, method):
    check_nist(device, method, 256, stride=67)


@pytest.mark.parametrize(
    "algorithm",
    ["rsa-1024", "P-256", "ed25519", *(pytest.param(f"rsa-{n}", marks=pytest.mark.full) for n in (2048, 4096))],
)
def test_private_key_goes_in_and_comes_out(device, algorithm):
    with device.load_key(KEK, algorithm="aes-256") as kek:
        check_round_trip(kek, openssl.private_key(algorithm), algorithm)


def test_rsa_key_of_uneven_primes_and_a_long_exponent(device):
    e = rsa_keys.next_prime(2**250 + 1)
    private = rsa_keys.pem(rsa_keys.from_primes(rsa_keys.prime(333, e=e), rsa_keys.prime(700, e=e), e))
    with device.load_key(KEK, algorithm="aes-256") as kek, device.load_key(private, exportable=True) as key:
        assert numbers_of(aes_key_unwrap_with_padding(KEK, kek.wrap(key))) == numbers_of(pkcs8(private))
