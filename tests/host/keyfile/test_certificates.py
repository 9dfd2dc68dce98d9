"""The certificates that come with a key."""

import base64
import functools
import json

import pytest

from monpro.errors import InputError
from monpro.keyfile import ber, stretching
from monpro.keyfile.certificates import read_certificates
from monpro.keyfile.passphrase import Passphrases
from monpro.keyfile.read import parse_key, read_key_file
from tests import openssl
from tests.host.keyfile import asn1

LOCK = ("-passout", "pass:sesame")


def issue(key, name, issuer, issuer_key):
    request = openssl.run("req", "-new", "-key", key, "-subj", f"/CN={name}")
    return openssl.run("x509", "-req", "-in", request, "-CA", issuer, "-CAkey", issuer_key, "-set_serial", 1)


@functools.cache
def chain_of(algorithm):
    """The key, then its certificate and two issuers. The root's kind of key is not supported."""
    root_key, middle_key, key = (openssl.private_key(name) for name in ("ed448", "P-384", algorithm))
    root = openssl.run("req", "-x509", "-new", "-key", root_key, "-subj", "/CN=root")
    middle = issue(middle_key, "middle", root, root_key)
    return key, issue(key, "leaf", middle, middle_key), middle, root


@functools.cache
def der(certificate):
    return openssl.run("x509", "-in", certificate, "-outform", "DER")


def pkcs12(key, own, others, *options):
    return openssl.run("pkcs12", "-export", "-inkey", key, "-in", own, "-certfile", others, *options, *LOCK)


@pytest.mark.parametrize("algorithm", ["rsa-1024", "B-233", "ed25519"])
def test_own_certificate_comes_first_and_then_its_issuers(algorithm):
    key, leaf, middle, root = chain_of(algorithm)
    expected = [der(leaf), der(middle), der(root)]
    request = openssl.run("req", "-new", "-key", key, "-subj", "/CN=leaf")
    for data in (
        key + leaf + middle + root,
        root + request + leaf + openssl.run("pkey", "-in", key, "-aes128", *LOCK) + middle + root,
        json.dumps({"ca": (root + middle).decode(), "key": key.decode(), "certificate": leaf.decode()}),
        key + openssl.run("crl2pkcs7", "-nocrl", "-certfile", root + leaf + middle),
        pkcs12(key, leaf, root + middle),
        base64.b64encode(pkcs12(key, leaf, root + middle, "-legacy")),
        pkcs12(key, leaf, root + middle, "-certpbe", "NONE") + b"\n",
    ):
        found = read_key_file(data, "sesame")
        assert (found.key, found.certificates()) == (parse_key(key), expected)
    assert read_certificates(b"".join(expected)) == expected


def test_key_of_an_issuer_gets_its_own_certificate_first():
    _key, leaf, middle, root = chain_of("rsa-1024")
    found = read_key_file(leaf + root + middle + openssl.private_key("P-384"))
    assert found.certificates() == [der(middle), der(root), der(leaf)]


def test_public_key_comes_with_its_certificates():
    _key, leaf, middle, root = chain_of("rsa-1024")
    trusted = openssl.run("x509", "-in", leaf, "-addtrust", "serverAuth")
    for data in (
        trusted + root + middle,
        der(leaf) + der(root) + der(middle) + b"\r\n",
        openssl.run("crl2pkcs7", "-nocrl", "-certfile", root + leaf + middle, "-outform", "DER"),
    ):
        assert read_key_file(data).certificates() == [der(leaf), der(middle), der(root)]


def test_key_or_request_alone_has_none():
    key = openssl.private_key("P-256")
    for data in (key, parse_key(key), openssl.run("req", "-new", "-key", key, "-subj", "/CN=a", "-outform", "DER")):
        assert read_key_file(data).certificates() == []


def test_passphrase_is_asked_once_and_stretched_once_for_each_part(monkeypatch):
    key, leaf, middle, _root = chain_of("rsa-1024")
    salts, real = [], stretching.PBKDF2HMAC
    monkeypatch.setattr(stretching, "PBKDF2HMAC", lambda *settings: salts.append(settings[2]) or real(*settings))
    answers = iter([b"", b"sesame", b"never asked for"])
    found = read_key_file(pkcs12(key, leaf, middle), Passphrases(answers))
    assert len(salts) == 1
    assert found.certificates() == found.certificates() == [der(leaf), der(middle)]
    assert len(salts) == len(set(salts)) == 2
    assert list(answers) == [b"never asked for"]


def test_damaged_certificate_is_refused_only_when_it_is_wanted():
    key, leaf, *_ = chain_of("rsa-1024")
    damaged = base64.encodebytes(asn1.replace(der(leaf), asn1.integer(1), b""))
    found = read_key_file(key + b"-----BEGIN CERTIFICATE-----\n%b-----END CERTIFICATE-----\n" % damaged)
    assert found.key == parse_key(key)
    with pytest.raises(InputError, match="a certificate in the key file is damaged"):
        found.certificates()


def test_damaged_certificate_is_never_passed_over():
    """Its issuer would then be the end of the chain, and stand for the file."""
    _key, leaf, middle, _root = chain_of("rsa-1024")
    bundle = openssl.run("crl2pkcs7", "-nocrl", "-certfile", leaf + middle, "-outform", "DER")
    unsigned = asn1.sequence(*ber.split(der(leaf))[:2])
    with pytest.raises(InputError, match="damaged"):
        parse_key(asn1.replace(bundle, der(leaf), unsigned))
    with pytest.raises(InputError, match="damaged"):
        read_certificates(unsigned + der(middle))
