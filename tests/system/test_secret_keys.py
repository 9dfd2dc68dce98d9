"""Secret keys and wrapping take the same time for any key and data, and leave nothing behind."""

import hashlib
import random

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.keywrap import aes_key_wrap_with_padding

import monpro
from monpro.keyfile.read import parse_key
from monpro.sim.simulator import Simulator
from tests import openssl
from tests.secret_vectors import gcm, mac
from tests.sim.probe import Probe
from tests.store.native_device import blank_flash
from tests.store.people import PINS, as_user
from tests.store.test_wrapping import pkcs8
from tests.system.test_constant_time import Meter
from tests.system.test_erasure import holders, octets

pytestmark = pytest.mark.reference


def patterns(size):
    return [bytes(size), b"\xff" * size, random.Random(size).randbytes(size)]


def spoiled(tag, at):
    return tag[:at] + bytes([tag[at] ^ 1]) + tag[at + 1 :]


@pytest.fixture
def meter(probed):
    return Meter(*probed)


def refuses(key, tag, message):
    with pytest.raises(monpro.InvalidSignature):
        key.verify(tag, message)


@pytest.mark.parametrize(
    ("algorithm", "size"), [("aes-128", 16), ("3des", 24), ("hmac-sha256", 80), ("hmac-sha512", 64)]
)
def test_macs_take_constant_time(meter, algorithm, size):
    with meter.device.load_key(bytes(size), algorithm=algorithm) as key:
        key.sign(b"")  # The 3DES engine's first job after a reset takes six cycles more.
    for at, (secret, message) in enumerate(zip(patterns(size), patterns(70), strict=True)):
        with meter.measure("load", meter.device.load_key, secret, algorithm=algorithm) as key:
            tag = meter.measure("sign", key.sign, message)
            meter.measure("verify", key.verify, tag, message)
            meter.measure("refuse", refuses, key, spoiled(tag, 3 * at), message)
    meter.assert_uniform()


def test_gcm_takes_constant_time(meter):
    for at, (secret, plaintext) in enumerate(zip(patterns(32), patterns(290), strict=True)):
        with meter.device.load_key(secret, algorithm="aes-256") as key:
            meter.measure("encrypt", key.encrypt, plaintext, aad=plaintext[:20])
            for nonce in (secret[:12], secret[:16]):
                sealed = gcm(secret, nonce, plaintext[:40])
                ciphertext, tag = sealed[:-16], sealed[-16:]
                assert meter.measure(f"decrypt {len(nonce)}", key.gcm_decrypt, nonce, ciphertext, tag) == plaintext[:40]
            assert meter.measure("refuse", key.gcm_decrypt, nonce, ciphertext, spoiled(tag, 7 * at)) is None
    meter.assert_uniform()


def test_wrapping_takes_constant_time(meter):
    for at, (kek, secret) in enumerate(zip(patterns(32), patterns(20), strict=True)):
        with meter.device.load_key(kek, algorithm="aes-256") as key:
            for algorithm, plain in (("hmac-sha256", secret), ("x25519", pkcs8(openssl.private_key("x25519", at)))):
                wrapped = aes_key_wrap_with_padding(kek, plain)
                with meter.measure(f"unwrap {algorithm}", key.unwrap, wrapped, algorithm, exportable=True) as moved:
                    assert meter.measure(f"wrap {algorithm}", key.wrap, moved) == wrapped
            assert meter.measure("refuse", key.unwrap, spoiled(wrapped, 20 * at), "x25519") is None
    meter.assert_uniform()


def use_secret_keys(device, name):
    """Gives the keys, what is still open, and all that is secret. `name` gives a key's."""
    aes, hmac, moved, plaintext = (random.Random(seed).randbytes(32) for seed in range(4))
    hash_key = Cipher(algorithms.AES(aes), modes.ECB()).encryptor().update(bytes(16))
    keys = [
        device.load_key(aes, algorithm="aes-256", name=name("aes")),
        device.load_key(hmac, algorithm="hmac-sha256", name=name("hmac")),
    ]
    keys.append(keys[0].unwrap(aes_key_wrap_with_padding(aes, moved), "aes-256", name=name("moved"), exportable=True))
    keys[0].wrap(keys[2])
    assert keys[0].decrypt(keys[0].encrypt(plaintext)) == plaintext
    assert keys[1].sign(plaintext) == mac("hmac-sha256", hmac, plaintext)
    keys[2].sign(plaintext)
    pads = [bytes(byte ^ pad for byte in hmac) for pad in (0x36, 0x5C)]
    doubled = (int.from_bytes(hash_key) << 1).to_bytes(17)[2:-1]
    return keys, [keys[0].gcm_encryptor(), keys[1].mac()], [aes, hmac, moved, plaintext, hash_key, doubled, *pads]


def test_close_leaves_nothing(simulator):
    probe = Probe(simulator)
    with monpro.open(simulator.urls[0]) as device:
        keys, opened, secrets = use_secret_keys(device, lambda _: None)
        assert "ram" in probe.find(secrets[0])
        for each in (*keys, *opened):
            each.close()
        assert holders(probe, secrets) == set()
        assert not any(probe.variable("keepers") + probe.variable("states"))


@pytest.fixture(scope="module")
def with_store(tmp_path_factory):
    flash = blank_flash(tmp_path_factory.mktemp("store") / "flash")
    with Simulator(uart_port=0, flash=flash) as simulator, monpro.open(simulator.urls[0]) as device:
        device.store.init(PINS["admin"])
        yield device, Probe(simulator)


def test_pieces_under_a_login_take_constant_time(with_store):
    meter = Meter(as_user(with_store[0], "admin"), with_store[1])
    for number, (secret, plaintext) in enumerate(zip(patterns(32), patterns(1040), strict=True)):
        with meter.device.load_key(secret, algorithm="aes-256", name=f"key{number}").gcm_encryptor() as encryptor:
            sealed = meter.measure("encrypt", encryptor.update, plaintext) + b"".join(encryptor.finish())
        assert sealed == gcm(secret, encryptor.nonce, plaintext)
    meter.assert_uniform()


def test_logout_leaves_nothing_of_stored_keys_or_their_open_operations(with_store):
    device, probe = with_store
    _keys, opened, secrets = use_secret_keys(as_user(device, "admin"), str)
    opened[0].update(secrets[3])
    ccm_keys = hashlib.sha512(device._caller._login._session._keys).digest()
    assert holders(probe, [ccm_keys[:32], ccm_keys[32:], secrets[3]]) == set()
    assert "ram" in probe.find(secrets[0])
    device.logout()
    assert holders(probe, secrets) == set()
    assert not any(probe.variable("keepers") + probe.variable("states"))


def test_wrapping_a_private_key_leaves_none_of_its_pkcs8(simulator):
    probe, kek, der = Probe(simulator), bytes(range(32)), pkcs8(openssl.private_key("rsa-1024"))
    parts = parse_key(der)
    with monpro.open(simulator.urls[0]) as device, device.load_key(kek, algorithm="aes-256") as key:
        with key.unwrap(aes_key_wrap_with_padding(kek, der), "rsa", exportable=True) as moved:
            assert probe.find(octets(parts.d)) == set()
            key.wrap(moved)
            assert probe.find(octets(parts.qinv)) == set()
        assert holders(probe, [octets(number) for number in (parts.p, parts.q, parts.dp, parts.dq)]) == set()
