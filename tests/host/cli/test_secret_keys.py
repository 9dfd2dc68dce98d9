"""The commands for secret keys and wrapping, on a native board with a store."""

import hmac
import json

import pytest
from cryptography.hazmat.primitives.keywrap import aes_key_unwrap_with_padding, aes_key_wrap_with_padding

from tests import openssl
from tests.host.cli.shell import Shell
from tests.secret_vectors import gcm
from tests.serve.rig import NativeBoard, logged_in
from tests.store.native_device import NativeDevice, blank_flash
from tests.store.people import PINS, as_user
from tests.store.test_wrapping import pkcs8

KEY, DATA = bytes(range(200, 232)), bytes(range(251)) * 1000


@pytest.fixture
def shell(tmp_path):
    with NativeDevice(blank_flash(tmp_path / "flash")) as device:
        device.store.init(PINS["admin"])
        as_user(device, "admin").load_key(KEY, algorithm="aes-256", name="aes")
    board = NativeBoard(tmp_path / "flash")
    shell = Shell(tmp_path, board.url)
    shell["pin"], shell["data"], shell.url = PINS["admin"], DATA, board.url
    shell.environment["MONPRO_PIN_FILE"] = "pin"
    yield shell
    board.unplug()


def test_gcm_is_nonce_ciphertext_and_tag_and_a_wrong_tag_writes_nothing(shell):
    shell["aad"] = b"a header"
    sealed = shell.run("encrypt --key device:aes --aad aad", DATA)
    assert sealed[12:] == gcm(KEY, sealed[:12], DATA, b"a header")
    assert shell.run("decrypt --key device:aes --aad aad", sealed) == DATA
    shell["bad"] = sealed[:-1] + bytes([sealed[-1] ^ 1])
    assert shell.fail(1, "decrypt --key device:aes --aad aad --in bad") == "bad: the ciphertext is not valid"
    assert "too short" in shell.fail(1, "decrypt --key device:aes --out plain", sealed[:27])


def test_released_modes_take_a_stored_key(shell):
    iv, line = bytes(range(16)), "cipher --key device:aes --in data --iv 000102030405060708090a0b0c0d0e0f --alg"
    assert shell.run(f"{line} aes-256-cbc") == openssl.aes("aes-256-cbc", KEY, iv, DATA)
    assert "is aes-256, and cannot do aes-128-cbc" in shell.fail(2, f"{line} aes-128-cbc")


def test_hmac_key_of_hex_digits_is_hex(shell):
    shell["key"], shell["text"] = KEY.hex().encode(), b"correct horse battery staple!"
    shell.run("import --alg hmac-sha384 --key key --name mac --allow sign")
    shell["tag"] = shell.run("sign --key device:mac --in data")
    assert shell["tag"] == hmac.digest(KEY, DATA, "sha384")
    assert shell.run("verify --key device:mac --in data --sig tag") == b"Verified OK\n"
    assert shell.fail(1, "verify --key device:mac --in pin --sig tag").startswith("tag: the signature is not valid")
    assert "give --key-format" in shell.fail(2, "import --alg hmac-sha256 --key text --name other")


def test_keys_move_out_and_in(shell):
    pem, transport = openssl.private_key("P-256"), openssl.private_key("rsa-1024")
    shell["in"], shell["public.pem"] = aes_key_wrap_with_padding(KEY, pkcs8(pem)), openssl.public_key(transport)
    assert "not of the algorithm" in shell.fail(2, "unwrap --with aes --alg P-384 --name ec --in in")
    assert "cut or altered" in shell.fail(1, "unwrap --with aes --alg P-256 --name ec", shell["in"][:-8])
    shell.run("unwrap --with aes --alg P-256 --name ec --in in --exportable")
    wrapped = shell.run("wrap ec --with public.pem")
    assert aes_key_unwrap_with_padding(openssl.oaep("decrypt", transport, wrapped[:128]), wrapped[128:]) == pkcs8(pem)
    assert "not made with --exportable" in shell.fail(2, "wrap aes --with aes --out out")
    shell["aes"] = shell["public.pem"]
    assert "both a key on the device and a key file" in shell.fail(2, "wrap ec --with aes --out out")
    listed = {it["name"]: it for it in json.loads(shell.run("keys --json"))}
    assert [listed["ec"][word] for word in ("exportable", "ever_wrapped", "generated")] == [True, True, False]
    assert (listed["aes"]["size"], listed["aes"]["allow"]) == (32, ["sign", "decrypt", "encrypt", "wrap", "unwrap"])


@pytest.mark.full
def test_what_a_secret_key_cannot_do_gets_one_line(shell):
    with logged_in(shell.url, "admin") as device:
        device.generate_key("hmac-sha256", name="mac")
        device.generate_key("aes-128", name="writer", allow="encrypt", exportable=True)
        device.load_key(openssl.private_key("rsa-1024"), name="rsa")
    shell["short"], shell["key"], shell["peer"] = b"short", KEY, openssl.public_key(openssl.private_key("P-256"))
    causes = {
        "keygen --alg aes-256 --out new": "give the key a name",
        "keygen --alg P-256 --out new --exportable": "go with --name",
        "keygen --alg P-256 --name new --deterministic": "only an Ed25519 key",
        "import --alg aes-128 --key key --name new": "AES-128 key has 16",
        "import --alg P-256 --key key --name new": "no algorithm of secret keys",
        "import --key peer --name new --exportable": "a public key",
        "pubkey --key device:aes": "no public half",
        "derive --key device:aes --peer peer": "cannot agree",
        "sign --key device:aes --in short --hash sha256": "takes no hash",
        "sign --key device:mac --in short --digest": "no digest",
        "sign --key device:mac --in short --pss": "PSS is for RSA",
        "encrypt --key device:mac --in short": "needs an RSA or AES key",
        "encrypt --key device:aes --in short --hash sha256": "for RSA keys",
        "encrypt --key device:rsa --in short --aad short": "--aad is for an AES key",
        "decrypt --key device:writer --in data": "do not allow",
        f"cipher --key device:writer --alg aes-128-ctr --iv {32 * '0'} --in short": "needs both encrypt and decrypt",
        "cipher --key device:rsa --alg aes-128-ecb --in short": "cannot do aes-128-ecb",
        "wrap writer --with mac": "needs an AES or RSA key",
        "wrap writer --with peer": "needs an AES or RSA key",
        "wrap writer --with aes --method oaep": "kwp or kw",
        "wrap writer --with absent": "no key of that name",
        "unwrap --with aes --alg rot13 --name new --in short": "unsupported algorithm",
    }
    for line, cause in causes.items():
        assert cause in shell.fail(2, line), line
    assert "secret" in shell.run("keys").decode()
