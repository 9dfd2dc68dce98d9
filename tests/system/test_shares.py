"""Stored Ed25519 and Diffie-Hellman keys, which are shares in RAM, and Ed25519's hedged nonces."""

import hashlib
import io
import random

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

import monpro
from monpro.algorithms.dh import DhPrivate, DhPublic
from monpro.keyfile.names import find_group
from monpro.link.message import encode_strings
from monpro.spec import commands, wire
from monpro.spec.wire import Step
from tests import ed25519, openssl, raw
from tests.sim.probe import DATA_CACHE
from tests.store.native_device import blank_flash
from tests.store.people import PINS
from tests.system.test_store import probed, shares_of

SEED = hashlib.sha256(b"a stored key").digest()
PRIVATE = Ed25519PrivateKey.from_private_bytes(SEED)
EXPANDED = hashlib.sha512(SEED).digest()
SCALAR = int.from_bytes(EXPANDED[:32], "little") % 2**254 & ~7 | 1 << 254
FIRST_NAME_WORD, NAME_WORD, CACHE_WORDS = 6, 12, 1024
LONG = random.Random(1).randbytes(2 * wire.PIECE_BYTES + 5)


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    with probed(blank_flash(tmp_path_factory.mktemp("shares") / "flash")) as (device, probe):
        device.store.init(PINS["admin"])
        device.login("admin", PINS["admin"])
        yield device, probe


@pytest.fixture(scope="module")
def hedged(board):
    return board[0].load_key(PRIVATE, name="hedged")


def test_hedged_signatures_of_one_message_differ_and_verify(hedged):
    signatures = [hedged.sign(b"data"), *hedged.sign_many([b"data"] * 3)]
    for signature in signatures:
        PRIVATE.public_key().verify(signature, b"data")
    assert len({signature[:32] for signature in [*signatures, PRIVATE.sign(b"data")]}) == 5


def test_hedged_key_is_in_ram_only_as_shares_that_each_use_renews(board, hedged):
    _, probe = board
    seen = []
    for message in b"", b"", LONG:
        hedged.sign(message)
        seen.append(shares_of(SCALAR, ed25519.ORDER, probe.dump()["ram"]))
        assert not any(map(probe.find, (SEED, EXPANDED[32:], SCALAR.to_bytes(32))))
    assert [len(shares) for shares in seen] == [1, 1, 1]
    assert len(set.union(*seen)) == 3


def test_batch_whose_key_is_damaged_after_its_first_signature_gives_none(board, hedged):
    device, probe = board
    hedged.sign(b"")  # The first use also reads the flash, and takes longer than the batch.
    hedged.sign(b"")
    probe.fired()  # Forgets those of other tests.
    start = probe.in_ram("key_in_use").start
    probe.at(cycle=device.last_cycles * 3 // 2).flip("ram", start // 4 + NAME_WORD, 0)
    probe.at(cycle=device.last_cycles * 3 // 2).flip(DATA_CACHE, (start // 4 + NAME_WORD) % CACHE_WORDS, 0)
    assert raw.status(device, commands.SIGN_BATCH, hedged, inputs=encode_strings([b"a", b"b", b"c"])) == "fault"
    assert probe.fired() == 2
    PRIVATE.public_key().verify(hedged.sign(b"again"), b"again")


def test_flip_in_the_end_mark_does_not_cancel_the_spoiling_of_the_checksum(board):
    """P-224's shares are of an even width, so its mark is odd, and the flip takes 1 from the record's sum."""
    device, probe = board
    private, mark = openssl.private_key("P-224"), ~(8 << 16 | 8) % 2**32
    key = device.load_key(private, name="mark")
    key.sign(b"data")
    words = list(probe.words("ram"))
    place = words.index(mark)
    name = max(at for at in range(place) if words[at] == int.from_bytes(b"mark", "little"))
    word = probe.in_ram("key_in_use").start // 4 + FIRST_NAME_WORD + place - name
    refusals = 0
    for cycle in range(3000, 12000, 1500):
        openssl.assert_verifies(private, key.sign(b"data"), b"data")
        probe.at(cycle=cycle).flip("ram", word, 0)
        probe.at(cycle=cycle).flip(DATA_CACHE, word % CACHE_WORDS, 0)
        try:
            openssl.assert_verifies(private, key.sign(b"data"), b"data")
        except monpro.DeviceError as error:
            refusals += error.status == "fault"
    assert refusals > 0


def test_long_message_crosses_the_link_once(hedged, monkeypatch):
    steps, update = [], raw.Operation.update
    monkeypatch.setattr(raw.Operation, "update", lambda *given: steps.append(given[2]) or update(*given))
    PRIVATE.public_key().verify(hedged.sign(io.BytesIO(LONG)), LONG)
    assert steps == [Step.DIGEST, Step.ADD, Step.ADD]


@pytest.mark.parametrize(("byte", "status"), [(0, "message_changed"), (63, "fault")])
def test_nothing_is_signed_under_the_nonce_of_another_digest(board, hedged, byte, status):
    digest = bytearray(hashlib.sha512(b"data").digest())
    digest[byte] ^= 1
    operation = raw.start(board[0], hedged)
    assert operation.update(bytes(digest), Step.DIGEST)
    with pytest.raises(monpro.Error) as refusal:
        operation.finish(b"data")
    assert refusal.value.status == status


def test_deterministic_key_signs_as_the_rfc_does_and_takes_no_digest(board):
    device, _ = board
    private = Ed25519PrivateKey.generate()
    key = device.load_key(private, name="deterministic", deterministic=True)
    messages = [b"", b"data", LONG]
    assert key.sign_many(messages) == list(map(private.sign, messages))
    operation = raw.start(device, key)
    assert not operation.update(hashlib.sha512(b"data").digest(), Step.DIGEST)
    with pytest.raises(monpro.Error) as refusal:
        operation.finish(b"data")
    assert refusal.value.status == "malformed"


def test_diffie_hellman_exponent_is_in_ram_only_as_shares_that_each_use_renews(board):
    device, probe = board
    group, exponent = find_group("modp_1536"), random.Random(2).getrandbits(256)
    key, seen = device.load_key(DhPrivate(group, exponent), name="exchange"), []
    for peer in 4, group.prime - 4:  # A square, and a number that is none.
        assert key.exchange(DhPublic(group, peer)) == pow(peer, exponent, group.prime).to_bytes(group.prime_bytes)
        seen.append(shares_of(exponent, 1 << 255, probe.dump()["ram"]))
        assert not probe.find(exponent.to_bytes(32))
    assert [len(shares) for shares in seen] == [1, 1]
    assert seen[0] != seen[1]
    assert key.public_numbers() == DhPublic(group, pow(group.generator, exponent, group.prime))
