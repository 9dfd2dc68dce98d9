"""Ed25519 keys in every form, and the commands that use them."""

import base64
import json

import pytest
from cryptography.hazmat.primitives import serialization

import monpro
from monpro.algorithms.ed25519 import Ed25519Private, Ed25519Public
from monpro.cli import main
from monpro.keyfile.read import parse_key
from monpro.keyfile.write import write_public
from tests import openssl
from tests.host.keyfile import ssh_keygen

PEM = openssl.private_key("ed25519")
KEY = serialization.load_pem_private_key(PEM, None)
SEED, POINT = KEY.private_bytes_raw(), KEY.public_key().public_bytes_raw()
OTHER_POINT = (
    serialization.load_pem_private_key(openssl.private_key("ed25519", 1), None).public_key().public_bytes_raw()
)


def in_openssh(point):
    pem = KEY.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
    )
    first, *body, last = pem.splitlines(keepends=True)
    return first + base64.encodebytes(base64.b64decode(b"".join(body)).replace(POINT, point)) + last


def in_jwk(point):
    d, x = (base64.urlsafe_b64encode(value).decode().rstrip("=") for value in (SEED, point))
    return json.dumps({"kty": "OKP", "crv": "Ed25519", "d": d, "x": x})


def in_rfc_5958(point):
    return bytes.fromhex("3051020101300506032b657004220420") + SEED + b"\x81\x21\x00" + point


def with_explicit_tag(point):
    return bytes.fromhex("3053020101300506032b657004220420") + SEED + b"\xa1\x23\x03\x21\x00" + point


def test_private_forms():
    locked = openssl.run("pkcs8", "-topk8", "-in", PEM, "-passout", "pass:sesame")
    bag = openssl.run("pkcs12", "-export", "-inkey", PEM, "-in", openssl.certificate(PEM), "-passout", "pass:sesame")
    forms = PEM, openssl.run("pkey", "-in", PEM, "-outform", "der"), KEY, locked, bag
    assert {parse_key(form, "sesame") for form in forms} == {Ed25519Private(SEED)}
    assert parse_key(ssh_keygen.convert(in_openssh(POINT), "sesame"), "sesame") == Ed25519Private(SEED)


def test_public_forms_are_read_and_written():
    public = Ed25519Public(POINT)
    line = ssh_keygen.public_line(in_openssh(POINT))
    forms = openssl.public_key(PEM), openssl.certificate(PEM), KEY.public_key(), line, write_public(public, "jwk")
    assert {*map(parse_key, forms), parse_key(POINT.hex(), curve="Ed25519")} == {public}
    assert write_public(public, "pem") == openssl.public_key(PEM)
    assert write_public(public, "ssh").split() == line.split()[:2]


@pytest.mark.parametrize("form", [in_openssh, in_jwk, in_rfc_5958, with_explicit_tag])
def test_public_half_must_be_the_private_halfs(device, form):
    device.load_key(form(POINT)).close()
    with pytest.raises(monpro.InputError, match="damaged" if form is in_openssh else "do not agree"):
        device.load_key(form(OTHER_POINT))


def test_commands_agree_with_openssl(device_url, tmp_path, monkeypatch, capfd):
    def run(line):
        return main(["--device", device_url, *line.split(), "--key", "key", "--in", "text"])

    monkeypatch.chdir(tmp_path)
    (tmp_path / "key").write_bytes(PEM)
    (tmp_path / "text").write_bytes(text := bytes(range(256)) * 16)
    assert run("sign --out sig") == run("verify --sig sig") == 0
    assert (tmp_path / "sig").read_bytes() == openssl.run("pkeyutl", "-sign", "-rawin", "-inkey", PEM, "-in", text)
    for option, cause in {"--hash sha512": "no hash", "--digest": "no digest", "--pss": "PSS is for RSA"}.items():
        assert run(f"sign --out other {option}") == run(f"verify --sig sig {option}") == 2
        assert capfd.readouterr().err.count(cause) == 2
    (tmp_path / "text").write_bytes(b"another")
    assert run("verify --sig sig") == 1
