"""PKCS #1 v1.5 decryption on the native firmware. tests/system/test_constant_time.py has it on the SoC."""

import dataclasses
import random

import pytest
from cryptography.hazmat.primitives.asymmetric import padding
from cryptography.hazmat.primitives.serialization import load_pem_private_key

import monpro
from monpro.algorithms.rsa import RsaPublic
from tests import openssl
from tests.store.native_device import NativeDevice, blank_flash
from tests.store.people import PINS
from tests.system import implicit_rejection as model
from tests.system.rsa_keys import from_primes, next_prime, pem, prime

PRIVATE = from_primes(prime(512), prime(512, 1))
WRONG = model.encrypt_block(PRIVATE, b"no padding")
SHAPES = {
    "1024": (512, 512),
    "primes of unequal length": (417, 640),
    "the longest message is 127 bytes": (552, 552),
    "the longest message is 128 bytes": (556, 556),
    "2048": (1024, 1024),
    "4096": pytest.param((2048, 2048), marks=pytest.mark.full),
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_device_agrees_with_the_model_and_the_model_with_openssl(blank, shape):
    """`cryptography` carries an OpenSSL that rejects implicitly."""
    private = from_primes(prime(shape[0]), prime(shape[1], 1))
    theirs, key, size = load_pem_private_key(pem(private), None), blank.load_key(private), model.size_of(private)
    others = [(random.Random(seed).randbytes(size - 1), None) for seed in range(6)]
    for block, message in (*model.blocks(size).values(), *others):
        ciphertext = model.encrypt_block(private, block)
        assert model.decrypt(private, ciphertext, private.d) == theirs.decrypt(ciphertext, padding.PKCS1v15())
        assert key.decrypt(ciphertext, pkcs1=True) == model.decrypt(private, ciphertext)
        assert message in (None, model.decrypt(private, ciphertext))
    ciphertext = openssl.run("pkeyutl", "-encrypt", "-inkey", pem(private), stdin=b"secret")
    assert key.decrypt(ciphertext, pkcs1=True) == b"secret"


def test_a_carry_runs_through_the_longer_prime(blank):
    private = from_primes(next_prime(2**640 - 1, step=-2), prime(416))
    ciphertext = model.encrypt_block(private, b"no padding")
    assert blank.load_key(private).decrypt(ciphertext, pkcs1=True) == model.decrypt(private, ciphertext)


def test_the_substitute_is_the_same_for_every_form_of_the_key(staffed, tmp_path):
    other_d = dataclasses.replace(PRIVATE, d=PRIVATE.d + (PRIVATE.p - 1) * (PRIVATE.q - 1) // 2)
    keys = [staffed.load_key(form) for form in (PRIVATE, from_primes(PRIVATE.q, PRIVATE.p), other_d)]
    keys.append(staffed.load_key(PRIVATE, name="key"))
    answers = {key.decrypt(WRONG, pkcs1=True) for key in keys}
    backup, _ = staffed.store.backup(b"a long enough passphrase")
    with NativeDevice(blank_flash(tmp_path / "other")) as other:
        other.store.init(PINS["admin"])
        other.login("admin", PINS["admin"])
        other.store.restore(backup, b"a long enough passphrase")
        other.power_cycle()
        answers.add(other.key("key").decrypt(WRONG, pkcs1=True))
    assert answers == {model.decrypt(PRIVATE, WRONG)}


def test_neither_the_line_nor_the_log_tells_a_wrong_padding(staffed):
    key, sizes = staffed.load_key(PRIVATE, name="key"), set()
    key.decrypt(WRONG, pkcs1=True)
    for block, _ in (blocks := model.blocks(128)).values():
        before = len(staffed.line.recording)
        key.decrypt(model.encrypt_block(PRIVATE, block), pkcs1=True)
        sizes.add(len(staffed.line.recording) - before)
    assert len(sizes) == 1
    entries = [entry for entry in staffed.store.audit() if entry.action == "decrypt"]
    assert {(entry.key, entry.result) for entry in entries} == {("key", "ok")}
    assert sum(entry.count for entry in entries) == 1 + len(blocks)


def test_only_what_anyone_can_see_is_refused(staffed):
    key = staffed.load_key(PRIVATE)
    for ciphertext in (b"", WRONG[1:], b"\0" + WRONG, PRIVATE.n.to_bytes(128), bytes(5000)):
        with pytest.raises(monpro.InvalidCiphertext):
            key.decrypt(ciphertext, pkcs1=True)
    with pytest.raises(monpro.InputError, match="no hash"):
        key.decrypt(WRONG, "sha1", pkcs1=True)
    with pytest.raises(monpro.InputError, match="private"):
        staffed.load_key(RsaPublic(PRIVATE.n, PRIVATE.e)).decrypt(WRONG, pkcs1=True)


def test_a_key_that_may_only_sign_does_not_decrypt(staffed):
    with pytest.raises(monpro.InputError, match="do not allow"):
        staffed.load_key(PRIVATE, name="key", allow=["sign"]).decrypt(WRONG, pkcs1=True)
