"""What the device refuses by itself, asked on the wire, past the library's own checks."""

import hashlib
from dataclasses import replace

import pytest

import monpro
from monpro.algorithms.rsa import PssOnly
from monpro.link.message import encode_strings
from monpro.spec import commands
from monpro.spec.algorithm import Use
from monpro.spec.algorithms.rsa import Scheme
from monpro.spec.store import Policy
from monpro.spec.wire import CipherMode, Hash, Step
from tests import openssl, raw
from tests.system import rsa_keys

RSA = rsa_keys.from_primes(rsa_keys.prime(512), rsa_keys.prime(512, 1))
ALLOWED = {
    "scheme": Scheme.PSS,
    "hash": Hash.SHA256,
    "mask_hash": Hash.SHA1,
    "salt_size": 20,
    "input": hashlib.sha256(b"a message").digest(),
}


@pytest.fixture(scope="module")
def restricted(device):
    with device.load_key(replace(RSA, pss=PssOnly("sha256", "sha1", 20))) as key:
        yield key


@pytest.mark.parametrize("salt_size", [20, 21])
def test_pss_key_signs_as_its_parameters_allow(device, restricted, salt_size):
    assert raw.status(device, commands.SIGN, restricted, **ALLOWED | {"salt_size": salt_size}) == "ok"


@pytest.mark.parametrize(
    ("command", "change"),
    [
        (commands.SIGN, {"scheme": Scheme.PKCS1}),
        (commands.SIGN, {"hash": Hash.SHA512_256}),
        (commands.SIGN, {"mask_hash": Hash.SHA256}),
        (commands.SIGN, {"salt_size": 19}),
        (commands.VERIFY, {"scheme": Scheme.PKCS1}),
        (commands.ENCRYPT, {"scheme": Scheme.OAEP}),
        (commands.DECRYPT, {"scheme": Scheme.OAEP}),
        (commands.DECRYPT, {"scheme": Scheme.PKCS1}),
    ],
    ids=lambda value: getattr(value, "name", None) or "-".join(value),
)
def test_pss_key_does_nothing_else(device, restricted, command, change):
    assert raw.status(device, command, restricted, **ALLOWED | change) == "forbidden"


@pytest.mark.parametrize(
    ("algorithm", "command", "scheme"),
    [
        ("x25519", commands.SIGN, 0),
        ("P-192", commands.DECRYPT, 0),
        ("rsa-1024", commands.SIGN, Scheme.OAEP),
        ("rsa-1024", commands.VERIFY, 35),
        ("rsa-1024", commands.DECRYPT, Scheme.PSS),
        ("rsa-1024", commands.ENCRYPT, Scheme.PKCS1),
        ("rsa-1024", commands.DERIVE, 0),
    ],
)
def test_key_serves_only_its_rows_uses_and_schemes(device, algorithm, command, scheme):
    with device.load_key(openssl.private_key(algorithm)) as key:
        assert raw.status(device, command, key, **ALLOWED | {"scheme": scheme}) == "wrong_key_kind"


@pytest.mark.parametrize("kind", [raw.ROWS["dh"].kind, raw.ROWS["ec"].kind])
def test_public_key_of_an_unknown_domain_is_not_kept(device, kind):
    before = device.keys()
    key = {"name": b"odd", "kind": kind, "domain": 999, "policy": Policy.VOLATILE, "parts": encode_strings([b"\2"])}
    assert raw.status(device, commands.LOAD_KEY, **key) in ("unsupported_group", "unsupported_curve")
    assert device.keys() == before


def test_another_connections_key_is_not_there(simulator, link_key_file):
    with monpro.open(simulator.urls[0]) as owner, monpro.open(simulator.urls[1], link_key_file) as other:
        key = owner.load_key(openssl.private_key("x25519"))
        for command in commands.PUBLIC_KEY, commands.CLOSE_KEY:
            assert raw.status(other, command, key) == "stale_handle"
        assert key.public_key() == openssl.public_key(openssl.private_key("x25519"))


def test_pss_scheme_does_not_let_a_pss_key_decrypt(device, restricted):
    assert raw.status(device, commands.DECRYPT, restricted, **ALLOWED) == "wrong_key_kind"


@pytest.mark.parametrize("parameters", [b"", bytes(3), bytes(8)])
def test_parameters_must_be_the_algorithms_own(device, parameters):
    with device.load_key(openssl.private_key("P-192")) as key:
        request = {"handle": key._slot.handle, "parameters": parameters, "input": bytes(32)}
        assert raw.status(device, commands.SIGN, **request) == "malformed"


def test_input_and_signature_are_held_to_the_algorithms_limits(device):
    with device.load_key(RSA) as key:
        assert raw.status(device, commands.SIGN, key, scheme=Scheme.PKCS1_INFO, input=bytes(513)) == "out_of_range"
        assert raw.status(device, commands.VERIFY, key, **ALLOWED, signature=bytes(513)) == "invalid_signature"


@pytest.mark.reference
def test_message_holds_a_signature_and_both_halves_of_the_largest_ml_dsa_key(device, restricted):
    assert raw.status(device, commands.VERIFY, restricted, **ALLOWED, signature=bytes(4627)) == "invalid_signature"
    halves = encode_strings([bytes(2592), bytes(4896)])
    assert raw.status(device, commands.LOAD_KEY, name=32 * b"a", kind=99, parts=halves) == "no_algorithm"


@pytest.mark.reference
def test_secret_key_has_the_size_that_its_domain_names(device):
    def load(name, size, domain):
        key = {"kind": raw.ROWS[name].kind, "domain": domain, "parts": encode_strings([bytes(size)])}
        return raw.status(device, commands.LOAD_KEY, **key)

    cases = [("aes", 16, 32), ("aes", 17, 0), ("aes", 16, 272), ("des3", 8, 0), ("hmac", 32, 0), ("hmac", 15, 3 << 8)]
    assert {load(*case) for case in cases} == {"unsupported_size"}


@pytest.mark.reference
def test_cipher_outlasts_a_key_without_a_name(device):
    with device.load_key(secret := bytes(range(32)), algorithm="aes-256") as key:
        cipher = raw.start(device, key, Use.ENCRYPT, mode=CipherMode.ECB)
    expected = openssl.aes("aes-256-ecb", secret, None, bytes(16), "-nopad")
    assert cipher.collect(cipher.send(bytes(16), Step.ENCRYPT, commands.FINISH)) == expected
