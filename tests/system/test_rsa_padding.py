"""Encodings that are wrong in just one way, made with Python's integers, and the options that OpenSSL can judge."""

import hashlib

import pytest

import monpro
from monpro.spec import commands
from monpro.spec.algorithms.rsa import Scheme
from monpro.spec.wire import Hash
from tests import openssl, raw
from tests.system import rsa_keys
from tests.system.rsa_keys import from_primes, next_prime, oaep_block

MESSAGE = b"a message"
DIGEST = hashlib.sha256(MESSAGE).digest()
DIGEST_INFO = bytes.fromhex("3031300d060960864801650304020105000420") + DIGEST
# Just below a power of two, so that an encoding with a stray top bit is still below n.
PRIVATE = from_primes(next_prime(2**512 - 1, step=-2), next_prime(2**512 - 2**20, step=-2))
ONE_BIT_LONGER = from_primes(next_prime(2**513 - 1, step=-2), next_prime(2**512 - 1, step=-2))


def is_accepted(key, private, block, **options):
    signature = pow(block, private.d, private.n).to_bytes((private.n.bit_length() + 7) // 8)
    try:
        key.verify_digest(signature, DIGEST, **options)
    except monpro.InvalidSignature:
        return False
    return True


def pkcs1(tail=b"\0" + DIGEST_INFO, head=b"\0\1"):
    return int.from_bytes(head + tail.rjust(128 - len(head), b"\xff"))


def pss(bits, salt=b"salt", separator=b"\1", trailer=b"\xbc", sealed_salt=None):
    seal = hashlib.sha256(bytes(8) + DIGEST + (sealed_salt or salt)).digest()
    size = (bits + 6) // 8 - 33
    mask = b"".join(hashlib.sha256(seal + counter.to_bytes(4)).digest() for counter in range(4))[:size]
    block = (int.from_bytes(separator + salt) ^ int.from_bytes(mask)).to_bytes(size)
    return int.from_bytes(block + seal + trailer) % 2 ** (bits - 1)


def test_pkcs1_takes_only_the_one_right_encoding(device):
    wrong = {
        "first byte": pkcs1(head=b"\1\1"),
        "block type": pkcs1(head=b"\0\2"),
        "a hole in the padding": pkcs1(head=b"\0\1\xff\xfe"),
        "no zero": pkcs1(DIGEST_INFO),
        "trailing bytes": pkcs1(b"\0" + DIGEST_INFO + b"more"),
        "no NULL": pkcs1(bytes.fromhex("00302f300b06096086480165030402010420") + DIGEST),
        "long-form length": pkcs1(b"\0\x30\x81" + DIGEST_INFO[1:]),
        "last bit": pkcs1() ^ 1,
    }
    with device.load_key(rsa_keys.pem(PRIVATE)) as key:
        assert is_accepted(key, PRIVATE, pkcs1())
        assert [name for name, block in wrong.items() if is_accepted(key, PRIVATE, block)] == []


@pytest.mark.parametrize("private", [PRIVATE, ONE_BIT_LONGER], ids=["1024", "1025"])
def test_pss_checks_every_part(device, private):
    bits = private.n.bit_length()
    wrong = {
        "top bit": pss(bits) | 1 << bits - 1,
        "trailer": pss(bits, trailer=b"\xbd"),
        "separator": pss(bits, separator=b"\2"),
        "a hole in the zeros": pss(bits, separator=b"\1\0\1"),
        "only zeros": pss(bits, salt=b"", separator=b""),
        "another salt": pss(bits, sealed_salt=b"SALT"),
    }
    with device.load_key(private) as key:
        assert is_accepted(key, private, pss(bits), pss=True)
        assert is_accepted(key, private, pss(bits), pss=True, salt_size=4)
        assert not is_accepted(key, private, pss(bits), pss=True, salt_size=5)
        assert [name for name, block in wrong.items() if is_accepted(key, private, block, pss=True)] == []


def test_pss_signs_with_any_salt_that_fits(device):
    longest = 128 - 32 - 2
    with device.load_key(PRIVATE) as key:
        for size in (0, longest):
            signature = key.sign_digest(DIGEST, pss=True, salt_size=size)
            openssl.assert_verifies(rsa_keys.pem(PRIVATE), signature, MESSAGE, "sha256", *openssl.pss(size))
        with pytest.raises(monpro.InputError, match="too small"):
            key.sign_digest(DIGEST, pss=True, salt_size=longest + 1)


def test_oaep_with_a_label_and_a_mask_of_another_hash(device):
    settings = ["rsa_padding_mode:oaep", "rsa_oaep_md:sha256", "rsa_mgf1_md:sha1", f"rsa_oaep_label:{b'label'.hex()}"]
    options = ["-inkey", rsa_keys.pem(PRIVATE), *(word for setting in settings for word in ("-pkeyopt", setting))]
    fields = {"hash": Hash.SHA256, "mask_hash": Hash.SHA1, "label_digest": hashlib.sha256(b"label").digest()}
    with device.load_key(PRIVATE) as key:
        ours = raw.call(device, commands.ENCRYPT, key, scheme=Scheme.OAEP, input=MESSAGE, **fields).ciphertext
        assert openssl.run("pkeyutl", "-decrypt", *options, stdin=ours) == MESSAGE
        theirs = openssl.run("pkeyutl", "-encrypt", *options, stdin=MESSAGE)
        reply = raw.call(device, commands.DECRYPT, key, scheme=Scheme.OAEP, input=theirs, **fields)
        assert (reply.valid, reply.size, reply.padded) == (1, len(MESSAGE), MESSAGE.ljust(128, b"\0"))


def test_oaep_reply_to_a_bad_padding_holds_nothing(device):
    ciphertext = pow(oaep_block(b"secret", 128, 1, first=1), PRIVATE.e, PRIVATE.n).to_bytes(128)
    fields = {"hash": Hash.SHA256, "mask_hash": Hash.SHA256, "label_digest": hashlib.sha256().digest()}
    with device.load_key(PRIVATE) as key:
        reply = raw.call(device, commands.DECRYPT, key, scheme=Scheme.OAEP, input=ciphertext, **fields)
    assert (reply.valid, reply.size, reply.padded) == (0, 0, bytes(128))


@pytest.mark.full
def test_oaep_gives_back_a_message_of_every_length(device):
    with device.load_key(PRIVATE) as key:
        for size in range(63):
            message = bytes(range(size))
            assert key.decrypt(pow(oaep_block(message, 128, size), PRIVATE.e, PRIVATE.n).to_bytes(128)) == message
