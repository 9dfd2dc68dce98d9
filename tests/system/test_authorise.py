"""What the device refuses by itself, asked on the wire, past the library's own checks."""

import hashlib
from dataclasses import replace

import pytest

import monpro
from monpro.keyfile.numbers import PssOnly
from monpro.link.message import STATUS_CODES
from monpro.spec import wire
from monpro.spec.wire import Hash, KeyKind, Scheme
from tests import openssl
from tests.system import rsa_keys

RSA = rsa_keys.from_primes(rsa_keys.prime(512), rsa_keys.prime(512, 1))
ALLOWED = {
    "scheme": Scheme.PSS,
    "hash": Hash.SHA256,
    "mask_hash": Hash.SHA1,
    "salt_size": 20,
    "digest": hashlib.sha256(b"a message").digest(),
}


def status_of(device, command, key, **fields):
    """Fields that are not given are 0 or empty."""
    values = {field.name: b"" if field.limit else 0 for field in command.request}
    values |= {name: value for name, value in (fields | {"handle": key and key._slot.handle}).items() if name in values}
    code = device._client.run(command, values).status
    return next(name for name, each in STATUS_CODES.items() if each == code)


@pytest.fixture(scope="module")
def restricted(device):
    with device.load_key(replace(RSA, pss=PssOnly("sha256", "sha1", 20))) as key:
        yield key


@pytest.mark.parametrize("salt_size", [20, 21])
def test_pss_key_signs_as_its_parameters_allow(device, restricted, salt_size):
    assert status_of(device, wire.SIGN, restricted, **ALLOWED | {"salt_size": salt_size}) == "ok"


@pytest.mark.parametrize(
    ("command", "change"),
    [
        (wire.SIGN, {"scheme": Scheme.PKCS1}),
        (wire.SIGN, {"hash": Hash.SHA512_256}),
        (wire.SIGN, {"mask_hash": Hash.SHA256}),
        (wire.SIGN, {"salt_size": 19}),
        (wire.VERIFY, {"scheme": Scheme.PKCS1}),
        (wire.ENCRYPT, {}),
        (wire.DECRYPT, {}),
        (wire.DECRYPT_PKCS1, {}),
    ],
    ids=lambda value: getattr(value, "name", None) or "-".join(value),
)
def test_pss_key_does_nothing_else(device, restricted, command, change):
    assert status_of(device, command, restricted, **ALLOWED | change) == "forbidden"


@pytest.mark.parametrize(
    ("algorithm", "command", "scheme"),
    [
        ("x25519", wire.SIGN, Scheme.ECDSA),
        ("P-192", wire.SIGN, Scheme.PSS),
        ("P-192", wire.VERIFY, 35),
        ("P-192", wire.DECRYPT, 0),
        ("P-192", wire.DECRYPT_PKCS1, 0),
    ],
)
def test_key_serves_only_its_rows_uses_and_schemes(device, algorithm, command, scheme):
    with device.load_key(openssl.private_key(algorithm)) as key:
        assert status_of(device, command, key, **ALLOWED | {"scheme": scheme}) == "wrong_key_kind"


@pytest.mark.parametrize("kind", [KeyKind.DH, KeyKind.EC])
def test_public_key_of_an_unknown_domain_is_not_kept(device, kind):
    before = device.keys()
    assert status_of(device, wire.LOAD_KEY, None, name=b"odd", kind=kind, domain=999, public_value=b"\2") != "ok"
    assert device.keys() == before


def test_another_connections_key_is_not_there(simulator, link_key_file):
    with monpro.open(simulator.urls[0]) as owner, monpro.open(simulator.urls[1], link_key_file) as other:
        key = owner.load_key(openssl.private_key("x25519"))
        for command in wire.PUBLIC_KEY, wire.CLOSE_KEY:
            assert status_of(other, command, key) == "stale_handle"
        assert key.public_key() == openssl.public_key(openssl.private_key("x25519"))
