"""Wrapping on the SoC's engines. tests/store/test_wrapping.py has the rules, and every form of key."""

import pytest
from cryptography.hazmat.primitives.keywrap import aes_key_unwrap_with_padding

from monpro.keyfile.read import parse_key
from tests import openssl
from tests.store.test_wrapping import KEK, check_nist, check_round_trip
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


@pytest.mark.parametrize(
    "lengths",
    [(333, 700), (2048, 2048), pytest.param((128, 3968), marks=pytest.mark.full)],
    ids=["uneven", "longest", "longest and uneven"],
)
def test_rsa_key_with_the_longest_exponent(device, lengths):
    e = rsa_keys.next_prime(2**256 - 2**32 + 1)
    private = rsa_keys.from_primes(*(rsa_keys.prime(bits, seed, e) for seed, bits in enumerate(lengths)), e)
    with device.load_key(KEK, algorithm="aes-256") as kek, device.load_key(private, exportable=True) as key:
        assert parse_key(aes_key_unwrap_with_padding(KEK, kek.wrap(key))) == private
