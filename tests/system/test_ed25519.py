"""Ed25519 on the whole SoC, against RFC 8032's vectors and OpenSSL."""

import hashlib
import io
import os
import random
import threading
from dataclasses import replace

import cryptography_vectors
import pytest
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

import monpro
from monpro.algorithms.ed25519 import Ed25519Private, Ed25519Public
from monpro.soc.config import REFERENCE
from monpro.spec import commands, wire
from monpro.spec.algorithm import Use
from monpro.spec.wire import Step
from monpro.studies.bench.measure import SimulatedDevice
from tests import ed25519, openssl, raw

PIECE = wire.PIECE_BYTES
PLACES = raw.ROWS["ed25519"].long_data.places
SEED = bytes(range(32))
REFERENCE_KEY = Ed25519PrivateKey.from_private_bytes(SEED)
LONG = random.Random(1).randbytes(2 * PIECE + 5)


@pytest.fixture
def key(device):
    with device.load_key(Ed25519Private(SEED)) as loaded:
        yield loaded


def published(*lines):
    """RFC 8032's tests 1 to 3 and "1024" are lines 0 to 2 and 1023."""
    with cryptography_vectors.open_vector_file("asymmetric/Ed25519/sign.input", "r") as file:
        rows = [list(map(bytes.fromhex, line.split(":")[:4])) for line in file]
    return [(rows[at][0][:32], rows[at][1], rows[at][2], rows[at][3][:64]) for at in lines]


@pytest.mark.parametrize(
    "lines", [(0, 1, 2, 1023), pytest.param(range(3, 1023, 7), marks=pytest.mark.full)], ids=["rfc", "more"]
)
def test_published_vectors(device, lines):
    for seed, point, message, signature in published(*lines):
        with device.load_key(Ed25519Private(seed)) as key:
            assert key.public_numbers() == Ed25519Public(point)
            assert key.sign(message) == signature
        with device.load_key(Ed25519Public(point)) as key:
            key.verify(signature, message)


@pytest.mark.parametrize("size", [PIECE - 1, PIECE, PIECE + 47, PIECE + 48, PIECE + 79, PIECE + 80, len(LONG)])
def test_messages_around_a_piece_and_the_paddings_limits(key, size):
    message = LONG[:size]
    signature = REFERENCE_KEY.sign(message)
    assert key.sign(message) == signature
    key.verify(signature, message)


def test_long_message_with_one_wrong_byte_is_invalid(key):
    with pytest.raises(monpro.InvalidSignature):
        key.verify(REFERENCE_KEY.sign(LONG), LONG[:PIECE] + b"?" + LONG[PIECE + 1 :])


def test_file_is_signed_from_its_position_and_a_pipe_is_spooled(key):
    file = io.BytesIO(b"skipped" + LONG)
    file.seek(7)
    assert key.sign(file) == REFERENCE_KEY.sign(LONG)
    reading, writing = os.pipe()
    writer = threading.Thread(target=lambda: (os.write(writing, LONG), os.close(writing)))
    writer.start()
    with open(reading, "rb", buffering=0) as pipe:
        assert key.sign(pipe) == REFERENCE_KEY.sign(LONG)
    writer.join()


class ChangingFile(io.BytesIO):
    """Becomes `later` when it is rewound for the second pass."""

    def __init__(self, later):
        super().__init__(LONG)
        self.versions = [LONG, later]

    def seek(self, position):
        super().__init__(self.versions.pop(0))
        return super().seek(position)


@pytest.mark.parametrize("later", [b"?" + LONG[1:], LONG[:-1], b""], ids=["first byte", "shorter", "empty"])
def test_message_that_changes_between_the_passes_is_not_signed(key, later):
    with pytest.raises(monpro.InputError, match="changed between"):
        key.sign(ChangingFile(later))


def test_file_that_fails_frees_its_place(key):
    class Failing(io.BytesIO):
        def read(self, size):
            if self.tell():
                raise OSError("unplugged")
            return super().read(size)

    for _ in range(PLACES + 1):
        with pytest.raises(OSError, match="unplugged"):
            key.sign(Failing(LONG))


def test_long_messages_are_limited_and_their_steps_kept_in_order(device, key):
    early, twice, good = (raw.start(device, key) for _ in range(PLACES))
    assert raw.status(device, commands.START, key, use=Use.SIGN.value) == "operations_full"
    for operation in twice, good:
        operation.update(b"short", Step.END_PASS)
    with pytest.raises(monpro.DeviceError, match="could not parse"):
        early.finish(b"short")
    with pytest.raises(monpro.DeviceError, match="could not parse"):
        twice.update(b"short", Step.END_PASS)
    assert good.finish(b"short") == REFERENCE_KEY.sign(b"short")
    for ended in early, twice, good:
        with pytest.raises(monpro.InputError, match="no longer"):
            ended.finish(b"short")
    with pytest.raises(monpro.InputError, match="whole number of blocks"):
        raw.start(device, key).update(bytes(127), Step.ADD)
    for use, refusal in (
        (Use.SIGN | Use.VERIFY, "malformed"),
        (Use.ERASE, "malformed"),
        (Use.DECRYPT, "wrong_key_kind"),
    ):
        assert raw.status(device, commands.START, key, use=use.value) == refusal


def test_stalled_messages_give_way_and_their_host_starts_again(simulator, link_key_file):
    class Stalling(io.BytesIO):
        """In its second piece, the other client takes every place."""

        def read(self, size):
            if self.tell() == 2 * PIECE and not taken:
                taken.extend(raw.start(other, theirs) for _ in range(PLACES - 1))
                assert theirs.sign(LONG) == REFERENCE_KEY.sign(LONG)
            return super().read(size)

    with monpro.open(simulator.urls[0]) as device, monpro.open(simulator.urls[1], link_key_file) as other:
        ours, theirs, taken = device.load_key(Ed25519Private(SEED)), other.load_key(Ed25519Private(SEED)), []
        assert ours.sign(Stalling(LONG)) == REFERENCE_KEY.sign(LONG)


def test_closing_a_key_ends_its_signature(device):
    with device.load_key(Ed25519Private(SEED)) as key:
        operation = raw.start(device, key)
    with pytest.raises(monpro.InputError, match="no longer"):
        operation.update(b"short", Step.END_PASS)


def test_many_short_and_long_messages_are_signed_in_order(key):
    messages = [b"", b"one", bytes(700), LONG, *(bytes([number]) * 64 for number in range(wire.BATCH_INPUTS + 1))]
    assert key.sign_many(iter(messages)) == list(map(REFERENCE_KEY.sign, messages))


def test_it_takes_no_digest_and_no_other_key_a_long_message(device, key):
    with device.generate_key("P-192") as other:
        assert raw.status(device, commands.START, other, use=Use.SIGN.value) == "wrong_key_kind"
    for refused in (
        lambda: key.sign(b"", "sha512"),
        lambda: key.sign_digest(bytes(32)),
        lambda: key.verify_digest(bytes(64), bytes(32)),
        lambda: key.verify(bytes(64), b"", "sha256"),
    ):
        with pytest.raises(monpro.InputError, match="no hash and no digest"):
            refused()
    with pytest.raises(monpro.InputError, match="PSS is for RSA"):
        key.sign(b"", pss=True)


def little(number):
    return number.to_bytes(32, "little")


def odd_cases():
    """(public key, signature, message): points of small and mixed order, and encodings that are not canonical."""
    p, order, chance = ed25519.P, ed25519.ORDER, random.Random(8032)
    points = (ed25519.multiply(order, point) for y in range(2, 99) if (point := ed25519.point_at(y)))
    of_order_8 = next(point for point in points if ed25519.multiply(4, point) != ed25519.NEUTRAL)
    scalar = chance.randrange(order)
    mixed = ed25519.encode(ed25519.add(ed25519.multiply(scalar, ed25519.BASE), of_order_8))
    commitment, wanted = ed25519.encode(ed25519.multiply(5, ed25519.BASE)), {0, 1, 4}
    while wanted:  # Valid exactly if 8 divides the challenge.
        message = chance.randbytes(8)
        challenge = int.from_bytes(hashlib.sha512(commitment + mixed + message).digest(), "little") % order
        if challenge % 8 in wanted:
            wanted.remove(challenge % 8)
            yield mixed, commitment + little((5 + challenge * scalar) % order), message
    no_point = next(y for y in range(2, 99) if ed25519.point_at(y) is None)
    for public in 1, p + 1, 1 | 1 << 255, no_point:
        yield little(public), commitment + little(5), b""
    for neutral in 1, p + 1, 1 | 1 << 255, no_point:
        yield little(1), little(neutral) + little(0), b""
    yield little(1), little(1) + little(order), b""
    good, public = REFERENCE_KEY.sign(b""), REFERENCE_KEY.public_key().public_bytes_raw()
    for signature in good[:32] + little(int.from_bytes(good[32:], "little") + order), good[:63], good + b"\0", b"":
        yield public, signature, b""


def test_verdicts_are_openssls(device):
    def accepts(verify, *arguments):
        try:
            verify(*arguments)
        except (InvalidSignature, monpro.InvalidSignature):
            return False
        return True

    verdicts = []
    for public, signature, message in odd_cases():
        with device.load_key(Ed25519Public(public)) as key:
            verdicts.append(accepts(key.verify, signature, message))
        assert verdicts[-1] == accepts(Ed25519PublicKey.from_public_bytes(public).verify, signature, message), verdicts
    assert sum(verdicts) == 5


def test_made_key_signs_as_openssl_does(device):
    private = device.generate_key_file("ed25519")
    assert private != device.generate_key_file("ed25519")
    with device.load_key(private) as key:
        assert key.public_key() == openssl.public_key(private)
        assert key.sign(b"text") == openssl.run("pkeyutl", "-sign", "-rawin", "-inkey", private, "-in", b"text")
        assert key.sign_many([b"text", b""]) == [key.sign(b"text"), key.sign(b"")]
        assert key.as_cryptography().sign(b"text") == key.sign(b"text")


def test_public_half_of_another_key_is_refused(device):
    with pytest.raises(monpro.InputError, match="do not agree"):
        device.load_key(Ed25519Private(SEED, ed25519.encode(ed25519.BASE)))


@pytest.mark.full
def test_build_without_it_says_so():
    with SimulatedDevice(replace(REFERENCE, ed25519=False)) as device:
        assert device.info()["ed25519"] is False
        with pytest.raises(monpro.DeviceError, match="built without this algorithm"):
            device.generate_key("ed25519")
