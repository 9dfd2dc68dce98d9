"""A key is stored together with its certificates, or not at all."""

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, x25519
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
    pkcs12,
)

import monpro
from tests.pkcs11.rig import certificate
from tests.store.people import PINS

KEY, ISSUER = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
CHAIN = [certificate(KEY, "own", (ISSUER, "issuer")), certificate(ISSUER, "issuer")]


def pem_of(key, *certificates):
    chain = b"".join(x509.load_der_x509_certificate(der).public_bytes(Encoding.PEM) for der in certificates)
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()) + chain


def test_certificates_in_the_key_file_are_kept_with_the_keys_own_first(staffed):
    own, issuer = map(x509.load_der_x509_certificate, CHAIN)
    bundle = pkcs12.serialize_key_and_certificates(b"key", KEY, own, [issuer], BestAvailableEncryption(b"sesame"))
    staffed.load_key(bundle, "sesame", name="bundle")
    staffed.load_key(pem_of(KEY, *reversed(CHAIN)), name="pem")
    assert staffed.store.certificates("bundle") == staffed.store.certificates("pem") == CHAIN
    assert staffed.info()["free_key_slots"] == staffed.info()["key_slots"]


def test_given_certificate_takes_the_place_of_the_files(staffed):
    renewed = certificate(KEY, "renewed")
    staffed.load_key(pem_of(KEY, *CHAIN), name="key", certificate=renewed)
    assert staffed.store.certificates("key") == [renewed]


def test_file_whose_certificates_are_all_for_others_gives_the_key_none(staffed, caplog):
    staffed.load_key(pem_of(KEY, CHAIN[1]), name="key")
    assert staffed.store.certificates("key") == []
    assert "for other keys" in caplog.text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"certificate": CHAIN[1]}, "for another key"),
        ({"certificate": CHAIN[0][:-9]}, "damaged"),
        ({"certificate": b"".join([CHAIN[0], *(certificate(ISSUER, f"ca{n}") for n in range(70))])}, "the limit is"),
        ({"certificate": CHAIN[0], "volatile": True}, "only a key in the store"),
    ],
    ids=["wrong", "damaged", "too long", "volatile"],
)
def test_key_is_not_kept_when_its_certificate_is_refused(staffed, options, cause):
    with pytest.raises(monpro.InputError, match=cause):
        staffed.load_key(KEY, name="key", **options)
    assert staffed.store.entries() == []


def test_trying_the_certificate_does_not_show_the_key_on_the_link(staffed):
    key = x25519.X25519PrivateKey.generate()
    staffed.login_when_needed("alice", lambda: PINS["alice"])
    staffed.load_key(pem_of(key, certificate(key, "own", (ISSUER, "issuer"))), name="key")
    assert len(staffed.store.certificates("key")) == 1
    assert key.public_key().public_bytes_raw() in staffed.line.recording
    assert key.private_bytes_raw() not in staffed.line.recording
