"""Telling a private key from other files, without a passphrase."""

import base64
import functools
import json
import random
import time

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from jwt.algorithms import ECAlgorithm

from monpro.keyfile import stretching
from monpro.keyfile.detect import holds_private_key
from tests import openssl
from tests.host.keyfile import asn1, ssh_keygen
from tests.host.keyfile.test_read import RETYPINGS
from tests.host.keyfile.test_wrapping import WRAPPINGS

LOCK = ("-passout", "pass:sesame", "-provider", "default", "-provider", "legacy")


def bundle(*options):
    key = openssl.private_key("P-256")
    return openssl.run("pkcs12", "-export", "-inkey", key, "-in", openssl.certificate(key), *options, *LOCK)


def web_key(half):
    return ECAlgorithm.to_jwk(half(load_pem_private_key(openssl.private_key("P-256"), None)))


@functools.cache
def private_pems():
    rsa, ec = openssl.private_key("rsa-1024"), openssl.private_key("P-256")
    return [
        *map(openssl.private_key, ("rsa-1024", "B-233", "x25519", "ed448", "ffdhe2048")),
        *(openssl.run("pkey", "-traditional", "-in", key) for key in (rsa, ec)),
        openssl.run("pkey", "-aes128", "-in", ec, *LOCK),
        openssl.run("pkcs8", "-topk8", "-v1", "PBE-SHA1-3DES", "-in", ec, *LOCK),
        ssh_keygen.convert(ec),
        ssh_keygen.convert(ec, "sesame"),
    ]


@functools.cache
def public_pems():
    keys = [openssl.private_key(name) for name in ("rsa-1024", "B-233", "ed25519")]
    certificate = openssl.certificate(keys[0])
    return [
        *map(openssl.public_key, keys),
        certificate,
        openssl.run("rsa", "-in", keys[0], "-RSAPublicKey_out"),
        openssl.run("req", "-new", "-key", keys[0], "-subj", "/CN=PRIVATE KEY"),
        openssl.run("crl2pkcs7", "-nocrl", "-certfile", certificate),
        openssl.run("cms", "-encrypt", "-in", b"text", "-outform", "PEM", certificate),
    ]


@pytest.mark.parametrize("name", RETYPINGS | WRAPPINGS)
def test_wrapping_hides_nothing(name):
    wrap = (RETYPINGS | WRAPPINGS)[name]
    for pems, expected in ((private_pems(), True), (public_pems(), False)):
        for pem in pems:
            wrapped = wrap(pem.decode())
            assert holds_private_key(wrapped.encode() if isinstance(wrapped, str) else wrapped) == expected, pem


def test_other_private_forms_are_told_without_stretching(monkeypatch):
    rsa, jwk = openssl.private_key("rsa-1024"), web_key(lambda key: key)
    files = [
        *(bundle(*options.split()) for options in ("", "-legacy", "-keypbe NONE -certpbe NONE -nomac")),
        *(openssl.run("rsa", "-in", rsa, "-outform", form, *LOCK) for form in ("MSBLOB", "PVK")),
        openssl.run("pkey", "-traditional", "-des3", "-in", rsa, *LOCK),
        openssl.certificate(rsa) + rsa,
        rsa.replace(b"PRIVATE KEY", b"CERTIFICATE"),
        jwk.encode("utf-16"),
        json.dumps({"secret": json.dumps({"keys": [json.loads(jwk)]})}).encode(),
        b"---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----\n",
        b"-----BEGIN PGP PRIVATE KEY BLOCK-----\n",
        b"PuTTY-User-Key-File-3: ssh-rsa\n",
    ]
    monkeypatch.setattr(stretching, "Stretch", lambda _derive, cost: type("Unusable", (), {"cost": cost}))
    for data in files:
        assert holds_private_key(data), data
        assert holds_private_key(base64.encodebytes(data)), data


def test_damaged_key_still_counts():
    for pem in private_pems():
        der, body = ssh_keygen.blob(pem), b"".join(pem.splitlines()[1:-1])
        for data in (pem[:40], pem[40:], pem.replace(b"A", b"?", 9)[:-9] + pem[-32:], der[:-9], der + b"more"):
            assert holds_private_key(data), data
        assert holds_private_key(body + b"AAAA" * 10 + b"?")
    for version in (5, 1 << 64):
        assert holds_private_key(
            asn1.replace(ssh_keygen.blob(private_pems()[0]), asn1.integer(0), asn1.integer(version))
        )
    assert holds_private_key(bundle()[:100])
    assert holds_private_key(web_key(lambda key: key).encode()[:-5])


def test_other_files_do_not_count():
    rsa, draw = openssl.private_key("rsa-1024"), random.Random(1)
    line = ssh_keygen.public_line(rsa)
    files = [
        b"",
        line.strip() + b" my PRIVATE KEY is elsewhere",
        ssh_keygen.run(line, "-e")[0],
        web_key(lambda key: key.public_key()).encode(),
        bundle("-nokeys", "-certpbe", "NONE"),
        openssl.run("rsa", "-in", rsa, "-outform", "MSBLOB", "-pubout"),
        openssl.run("enc", "-aes-128-cbc", "-pbkdf2", "-k", "sesame", stdin=rsa),
        openssl.oaep("encrypt", rsa, b"text"),
        *(openssl.sign(openssl.private_key(name), b"text") for name in ("rsa-1024", "P-256", "P-521", "B-233")),
        *(start + draw.randbytes(draw.randrange(200)) for start in (b"", b"\x30") for _ in range(500)),
    ]
    for data in files:
        assert not any(map(holds_private_key, (data, data.hex().encode(), base64.b64encode(data)))), data


@pytest.mark.parametrize("piece", [b"\\", b"-BEGIN ", b'"d" ', b"\x30\x80", b"AAAA", b" "])
def test_large_file_is_told_quickly(piece):
    start = time.process_time()
    assert not holds_private_key(piece * (1 << 22))
    assert time.process_time() - start < 2
