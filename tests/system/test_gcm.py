"""AES-GCM on the SoC, against NIST's vectors and OpenSSL."""

import io
import random

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

import monpro
from monpro.operation import PIECE_BYTES
from monpro.spec import commands
from monpro.spec.algorithm import Use
from monpro.spec.wire import CipherMode, Step
from tests import raw
from tests.secret_vectors import gcm, rows

pytestmark = pytest.mark.reference
KEY, NONCE = bytes(range(32)), bytes(range(100, 112))
# Around a block, several, and a request.
SIZES = (0, 1, 16, 17, 255, 256, 273, PIECE_BYTES + 31)


def check_nist(device, bits, stride):
    for row in list(rows(f"ciphers/AES/GCM/gcmEncryptExtIV{bits}.rsp"))[::stride]:
        with device.load_key(row["key"], algorithm="aes") as key:
            encryptor = key.gcm_encryptor(row["iv"], aad=row["aad"], tag_size=len(row["tag"]))
            start, (rest, tag) = encryptor.update(row["pt"]), encryptor.finish()
            assert (start + rest, tag) == (row["ct"], row["tag"])
    for row in list(rows(f"ciphers/AES/GCM/gcmDecrypt{bits}.rsp"))[::stride]:
        with device.load_key(row["key"], algorithm="aes") as key:
            try:
                plaintext = key.gcm_decrypt(row["iv"], row["ct"], row["tag"], aad=row["aad"])
            except monpro.InvalidCiphertext:
                plaintext = None
            assert plaintext == row.get("pt")


@pytest.fixture
def key(device):
    with device.load_key(KEY, algorithm="aes-256") as key:
        yield key


@pytest.mark.parametrize("stride", [1733, pytest.param(197, marks=pytest.mark.full)])
@pytest.mark.parametrize("bits", [128, 192, 256])
def test_nists_vectors(device, bits, stride):
    check_nist(device, bits, stride)


def check_sizes(key):
    for size, aad_size in zip(SIZES, reversed(SIZES), strict=True):
        plaintext, aad = random.Random(size).randbytes(size), random.Random(-size).randbytes(aad_size)
        sealed = key.encrypt(plaintext, aad=aad)
        assert sealed[12:] == gcm(KEY, sealed[:12], plaintext, aad)
        assert key.decrypt(io.BytesIO(sealed), aad=io.BytesIO(aad)) == plaintext


def test_any_size_agrees_with_openssl(key):
    check_sizes(key)


def nonce_with_counter(counter):
    """The nonce of 16 bytes whose first counter block is `counter`: GHASH of two blocks, backwards."""

    def times(a, b):
        product = 0
        for bit in reversed(range(128)):
            product ^= b * (a >> bit & 1)
            b = b >> 1 ^ (0xE1 << 120) * (b & 1)
        return product

    h = int.from_bytes(Cipher(algorithms.AES(KEY), modes.ECB()).encryptor().update(bytes(16)))
    inverse = 1 << 127
    for _ in range(127):
        inverse = times(inverse, h := times(h, h))
    return times(times(counter, inverse) ^ 128, inverse).to_bytes(16)


def test_counter_wraps_around_in_its_last_word_alone(key):
    nonce = nonce_with_counter(5 << 32 | 0xFFFFFFFE)
    sealed = gcm(KEY, nonce, bytes(64))
    assert sealed[16:32] == Cipher(algorithms.AES(KEY), modes.ECB()).encryptor().update((5 << 32).to_bytes(16))
    assert key.gcm_decrypt(nonce, sealed[:-16], sealed[-16:]) == bytes(64)


def started(device, key, use, nonce=NONCE):
    return raw.start(device, key, use | Use.SECRET, mode=CipherMode.GCM, iv=nonce, tag_size=16)


def test_device_gives_no_plaintext_before_the_tag_nor_beyond_the_message(device, key):
    sealed = gcm(KEY, NONCE, bytes(32))
    with pytest.raises(monpro.DeviceError, match="could not parse"):
        started(device, key, Use.DECRYPT).update(sealed[:32], Step.DECRYPT)
    checked = started(device, key, Use.DECRYPT)
    assert checked.update(sealed, Step.END_PASS) == b""
    assert checked.update(sealed[:32], Step.DECRYPT) == bytes(32)
    with pytest.raises(monpro.DeviceError, match="could not parse"):
        checked.update(bytes(16), Step.DECRYPT)


def test_one_nonce_gives_one_tag(device, key):
    operation = started(device, key, Use.ENCRYPT, b"")
    with pytest.raises(monpro.DeviceError, match="could not parse"):
        operation.update(b"once", Step.LAST)
    with pytest.raises(monpro.InputError, match="no longer"):
        operation.collect(operation.send(b"twice", Step.LAST, commands.FINISH))
