"""`device.cipher` on the whole SoC, against OpenSSL and NIST's vectors."""

import random
from contextlib import ExitStack

import pytest

import monpro
from monpro.spec import commands, wire
from monpro.spec.algorithm import Use
from monpro.spec.wire import CipherMode, Step
from tests import nist_3des, openssl, raw

KEY, IV = random.Random(0).randbytes(24), random.Random(1).randbytes(8)


def expected(data, key=KEY, iv=IV):
    return openssl.des3(key, iv, data, "-nopad")


@pytest.mark.parametrize("mode", ["CBC", "ECB"])
@pytest.mark.parametrize(
    ("names", "stride"),
    [
        (nist_3des.MULTI_BLOCK, 7),
        pytest.param(nist_3des.MULTI_BLOCK + nist_3des.KNOWN_ANSWER, 1, marks=pytest.mark.full),
    ],
    ids=["sample", "all"],
)
def test_nist_vectors(device, mode, names, stride):
    for vector in [vector for name in names for vector in nist_3des.vectors(mode, name)][::stride]:
        with device.cipher(f"3des-{mode}", vector.key, vector.iv) as cipher:
            assert (cipher.decrypt if vector.decrypt else cipher.encrypt)(vector.given) == vector.expected


def test_two_keys_mean_that_the_first_is_also_the_third(device):
    with device.cipher("3des-cbc", KEY[:16], IV) as cipher:
        assert cipher.encrypt(bytes(24)) == expected(bytes(24), KEY[:16] + KEY[:8])


def test_parity_bits_are_ignored(device):
    with device.cipher("3des-cbc", bytes(byte ^ 1 for byte in KEY), IV) as cipher:
        assert cipher.encrypt(bytes(8)) == expected(bytes(8))


def test_each_direction_continues_its_own_chain(device):
    pieces = [random.Random(size).randbytes(size) for size in (8, 0, 24, wire.BULK_BYTES + 8, 8)]
    ciphertext = b""
    with device.cipher("3des-cbc", KEY, IV) as cipher:
        for piece in pieces:
            encrypted = cipher.encrypt(bytearray(piece))
            assert cipher.decrypt(memoryview(encrypted)) == piece
            ciphertext += encrypted
    assert ciphertext == expected(b"".join(pieces))


def test_every_context_can_be_open_and_interleaved_but_no_more(device):
    keys = [random.Random(index).randbytes(24) for index in range(wire.CIPHER_CONTEXTS)]
    with ExitStack() as stack:
        ciphers = [stack.enter_context(device.cipher("3des-cbc", key, IV)) for key in keys]
        first = [cipher.encrypt(b"one half") for cipher in ciphers]
        with pytest.raises(monpro.DeviceError, match="contexts for this are in use"):
            device.cipher("3des-ecb", KEY)
        for cipher, key, start in zip(ciphers, keys, first, strict=True):
            assert start + cipher.encrypt(b"and more") == expected(b"one halfand more", key)


def test_dropped_ciphers_give_their_contexts_back(device):
    results = {device.cipher("3des-cbc", KEY, IV).encrypt(bytes(8)) for _ in range(wire.CIPHER_CONTEXTS + 2)}
    assert results == {expected(bytes(8))}


def test_stale_handle_never_reaches_the_next_key(device):
    with device.cipher("3des-cbc", KEY, IV) as closed:
        pass
    closed.close()
    with device.cipher("3des-ecb", KEY) as successor:
        assert successor._operation.handle % 32 == closed._operation.handle % 32
        with pytest.raises(monpro.InputError, match="no longer"):
            closed.encrypt(bytes(8))
        with pytest.raises(monpro.InputError, match="no longer"):
            closed._operation.update(bytes(8), Step.ENCRYPT)


def test_contexts_end_with_their_connection(device_url):
    for _ in range(2):
        with monpro.open(device_url) as device:
            held = [device.cipher("3des-cbc", KEY, IV) for _ in range(wire.CIPHER_CONTEXTS)]
            assert held[-1].encrypt(bytes(8)) == expected(bytes(8))


def test_wipe_ends_a_context(device_url):
    with monpro.open(device_url) as device:
        cipher = device.cipher("3des-cbc", KEY, IV)
        device.wipe()
        with pytest.raises(monpro.InputError, match="no longer"):
            cipher.encrypt(bytes(8))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("aes-cbc", KEY, IV), "unknown cipher"),
        ((None, KEY, IV), "unknown cipher"),
        (("3des-cbc", KEY[:8], IV), "16 or 24 bytes, not 8"),
        (("3des-cbc", KEY + b"\n", IV), "16 or 24 bytes, not 25"),
        (("3des-cbc", KEY.hex(), IV), "must be bytes"),
        (("3des-cbc", KEY), "8 bytes, not 0"),
        (("3des-cbc", KEY, IV * 2), "8 bytes, not 16"),
        (("3des-ecb", KEY, IV[1:]), "8 bytes, not 7"),
    ],
)
def test_bad_arguments_are_refused(device, arguments, cause):
    with pytest.raises(monpro.InputError, match=cause):
        device.cipher(*arguments)


def test_ecb_warns_of_an_iv(device):
    with pytest.warns(UserWarning, match="IV"), device.cipher("3des-ecb", KEY, IV) as cipher:
        assert cipher.encrypt(bytes(16)) == expected(bytes(16), iv=None)


def test_partial_block_is_refused_and_leaves_the_chain_alone(device):
    with device.cipher("3des-cbc", KEY, IV) as cipher:
        with pytest.raises(monpro.InputError, match="whole number"):
            cipher.encrypt(bytes(wire.BULK_BYTES + 1))
        assert cipher.encrypt(bytes(8)) == expected(bytes(8))


@pytest.mark.parametrize(
    ("piece", "refusal"),
    [
        ({"data": bytes(12)}, "partial_block"),
        ({"index": 1}, "out_of_order"),
        ({"step": Step.DECRYPT}, "forbidden"),
        ({"step": Step.ADD}, "malformed"),
    ],
)
def test_piece_that_the_device_refuses_ends_the_chain(device, piece, refusal):
    handle = raw.start_cipher(device, "des3", KEY, Use.ENCRYPT, mode=CipherMode.CBC, iv=IV).handle
    right = {"operation": handle, "step": Step.ENCRYPT, "data": bytes(8)}
    assert raw.status(device, commands.UPDATE, **right | piece) == refusal
    assert raw.status(device, commands.UPDATE, **right) == "stale_handle"


def test_cipher_needs_no_key_slot(device_url):
    with monpro.open(device_url) as device:
        keys = [device.generate_key("x25519") for _ in range(wire.KEY_SLOTS)]
        assert device.cipher("3des-cbc", KEY, IV).encrypt(bytes(8)) == expected(bytes(8))
        assert device.info()["free_key_slots"] == wire.KEY_SLOTS - len(keys)


@pytest.mark.parametrize(
    "wrong",
    [
        {"mode": 0},
        {"mode": CipherMode.CTR},
        {"secret": KEY[:20]},
        {"iv": IV[:4]},
        {"mode": CipherMode.ECB},
        {"mode": 4},
    ],
)
def test_device_makes_its_own_checks(device, wrong):
    with pytest.raises(monpro.InputError):
        raw.start_cipher(device, "des3", **{"mode": CipherMode.CBC, "secret": KEY, "iv": IV} | wrong)
