"""HMAC and CMAC on the SoC, against the RFCs' and NIST's vectors and OpenSSL."""

import random

import pytest

import monpro
from monpro.operation import PIECE_BYTES
from tests.secret_vectors import mac, rows

pytestmark = pytest.mark.reference
KEY_SIZES = {"aes-128": 16, "3des": 16, "hmac-sha256": 65, "hmac-sha384": 128, "hmac-sha512": 17}


@pytest.mark.parametrize("name", ["sha256", "sha384", "sha512"])
def test_rfc_4231(device, name):
    vectors = [row for row in rows(f"HMAC/rfc-4231-{name}.txt") if 16 <= len(row["key"]) <= 128]
    assert len(vectors) >= 3
    for row in vectors:
        with device.load_key(row["key"], algorithm=f"hmac-{name}") as key:
            assert key.sign(row["msg"]) == row["md"]


@pytest.mark.parametrize("name", ["aes128", "aes192", "aes256", "3des"])
def test_nists_cmac_examples(device, name):
    vectors = list(rows(f"CMAC/nist-800-38b-{name}.txt"))
    assert len(vectors) >= 4
    for row in vectors:
        with device.load_key(row.get("key") or row["key1"] + row["key2"] + row["key3"], algorithm=name) as key:
            assert key.sign(row["message"]) == row["output"]


@pytest.mark.parametrize("algorithm", KEY_SIZES)
def test_sizes_around_a_block_and_a_request(device, algorithm):
    secret = random.Random(1).randbytes(KEY_SIZES[algorithm])
    with device.load_key(secret, algorithm=algorithm) as key:
        for size in (0, 55, 56, 111, 112, 128, PIECE_BYTES + 1):
            message = random.Random(size).randbytes(size)
            tag = mac(algorithm, secret, message)
            assert key.sign(message) == tag, size
        key.verify(tag, message)
        with pytest.raises(monpro.InvalidSignature):
            key.verify(tag[:-1] + bytes([tag[-1] ^ 1]), message)


def test_macs_of_every_hash_go_on_between_other_work(device):
    secret, message = bytes(range(100)), random.Random(2).randbytes(PIECE_BYTES + 5)
    names = ("sha1", "sha224", "sha256", "sha384", "sha512_256")
    with device.load_key(secret, algorithm="hmac-sha256") as key:
        macs = {name: key.mac(name) for name in names}
    for each in macs.values():
        each.update(message)
        device.random(4)
    assert {name: each.finish() for name, each in macs.items()} == {
        name: mac(f"hmac-{name}", secret, message) for name in names
    }
