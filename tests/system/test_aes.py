"""AES on the whole SoC, against OpenSSL and RFC 3686's vectors. The engine's own test has NIST's."""

import random

import pytest

import monpro
from monpro.spec import wire
from tests import openssl, raw
from tests.system import vectors

NAMES = [f"aes-{bits}-{mode}" for bits in (128, 192, 256) for mode in ("ecb", "cbc", "ctr")]


def parameters(name):
    chance = random.Random(name)
    return chance.randbytes(int(name[4:7]) // 8), None if name.endswith("ecb") else chance.randbytes(16)


@pytest.mark.parametrize("name", NAMES)
def test_chains_continue_over_calls_and_requests(device, name):
    key, iv = parameters(name)
    plaintext = random.Random(1).randbytes(wire.BULK_BYTES + 48 if name == "aes-256-cbc" else 80)
    ciphertext = openssl.aes(name, key, iv, plaintext, "-nopad")
    with device.cipher(name, key, iv) as cipher:
        assert cipher.encrypt(plaintext[:16]) == ciphertext[:16]
        assert cipher.decrypt(ciphertext[:32]) == plaintext[:32]
        assert cipher.encrypt(plaintext[16:]) == ciphertext[16:]
        assert cipher.decrypt(ciphertext[32:]) == plaintext[32:]


@pytest.mark.parametrize("bits", [128, 192, 256])
def test_published_counter_vectors(device, bits):
    for case in vectors.nist(f"../ciphers/AES/CTR/aes-{bits}-ctr.txt", "CIPHERTEXT"):
        key, iv, plaintext, ciphertext = (bytes.fromhex(case[at]) for at in ("KEY", "IV", "PLAINTEXT", "CIPHERTEXT"))
        with device.cipher(f"aes-{bits}-ctr", key, iv) as cipher:
            assert cipher.encrypt(plaintext) == ciphertext


def test_counter_mode_takes_any_lengths_and_wraps(device):
    key, iv, sizes = bytes(16), b"\xff" * 16, (1, 0, 7, 8, 17, 3, 40)
    with device.cipher("aes-128-ctr", key, iv) as cipher:
        stream = b"".join(cipher.encrypt(b"x" * size) for size in sizes)
    assert stream == openssl.aes("aes-128-ctr", key, iv, b"x" * sum(sizes))


def test_both_engines_interleave(device):
    key, data = bytes(range(24)), bytes(range(32))
    with device.cipher("aes-192-cbc", key, bytes(16)) as aes, device.cipher("3des-cbc", key, bytes(8)) as des:
        halves = [(aes.encrypt(half), des.encrypt(half)) for half in (data[:16], data[16:])]
    assert halves[0][0] + halves[1][0] == openssl.aes("aes-192-cbc", key, bytes(16), data, "-nopad")
    assert halves[0][1] + halves[1][1] == openssl.des3(key, bytes(8), data, "-nopad")


def test_wrong_sizes_are_refused_by_host_and_device(device):
    with pytest.raises(monpro.InputError, match="an AES-128 key has 16 bytes, not 32"):
        device.cipher("aes-128-cbc", bytes(32), bytes(16))
    with pytest.raises(monpro.InputError, match="IV has 16 bytes, not 0"):
        device.cipher("aes-128-ctr", bytes(16))
    for key_size, iv_size in (20, 16), (16, 8), (0, 16):
        with pytest.raises(monpro.InputError, match="size"):
            raw.start_cipher(device, "aes", bytes(key_size), mode=wire.CipherMode.CBC, iv=bytes(iv_size))
    with device.cipher("aes-128-ecb", bytes(16)) as cipher:
        with pytest.raises(monpro.InputError, match="16-byte blocks"):
            cipher.encrypt(bytes(8))
        with pytest.raises(monpro.InputError, match="whole number of blocks"):
            cipher._operation.update(bytes(8), wire.Step.ENCRYPT)
