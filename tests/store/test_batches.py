"""Several signatures in one request."""

import hashlib

import pytest
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature

import monpro
from monpro.link.message import STATUS_CODES, Response, encode_strings
from monpro.serve.routing import as_a_whole
from monpro.signing import outcomes_of
from monpro.spec import commands, wire
from monpro.spec.replies import SignaturesReply
from tests import openssl, raw
from tests.store.people import as_user

PRIVATE = openssl.private_key("P-256")
DIGEST = hashlib.sha256(b"data").digest()


def uses(device):
    return [(it.result, it.count) for it in as_user(device, "admin").store.audit() if it.action == "sign"]


def test_each_signature_of_a_batch_has_its_own_nonce_and_counts(staffed, caplog):
    key, messages = staffed.load_key(PRIVATE, name="key"), [b"same"] * wire.BATCH_INPUTS + [b"one", b"two"]
    with caplog.at_level("DEBUG", "monpro"):
        signatures = key.sign_many(messages)
    assert caplog.text.count("sign_batch:") == 2
    assert len(set(signatures)) == len(messages)
    for message, signature in zip(messages, signatures, strict=True):
        openssl.assert_verifies(PRIVATE, signature, message)
    assert uses(staffed) == [("ok", len(messages))]


def test_batch_is_held_to_the_keys_owner_and_policy(staffed):
    key = as_user(staffed, "alice").load_key(PRIVATE, name="key")
    with pytest.raises(monpro.InputError, match="another user"):
        as_user(staffed, "bob").key("key").sign_many([b"one", b"two"])
    as_user(staffed, "alice").store.set_policy("key", allow=["derive"])
    with pytest.raises(monpro.InputError, match="restrictions"):
        key.sign_many([b"one", b"two"])
    assert uses(staffed) == [("denied", 1), ("denied", 1)]


@pytest.mark.parametrize(
    ("inputs", "refusal"),
    [
        (encode_strings([DIGEST] * (wire.BATCH_INPUTS + 1)), "malformed"),
        (encode_strings([DIGEST, DIGEST])[:-4], "malformed"),
        (encode_strings([DIGEST]) + b"\0", "malformed"),
    ],
    ids=["too many", "cut", "odd size"],
)
def test_malformed_batch_gives_no_signature(blank, inputs, refusal):
    key = blank.load_key(PRIVATE)
    assert raw.status(blank, commands.SIGN_BATCH, key, hash=wire.Hash.SHA256, inputs=inputs) == refusal


@pytest.mark.parametrize("bad", range(3))
def test_bad_member_fails_alone(staffed, bad):
    key, inputs = staffed.load_key(PRIVATE, name="key"), [DIGEST[1:] if at == bad else DIGEST for at in range(3)]
    fields = {"parameters": wire.Hash.SHA256.to_bytes(4, "little"), "inputs": encode_strings(inputs)}
    outcomes = outcomes_of(key._slots.use(key._slot, commands.SIGN_BATCH, **fields).signatures, 3)
    assert outcomes.pop(bad) == STATUS_CODES["out_of_range"]
    for signature in outcomes:
        halves = int.from_bytes(signature[:32]), int.from_bytes(signature[32:])
        openssl.assert_verifies(PRIVATE, encode_dss_signature(*halves), b"data")
    assert sorted(uses(staffed)) == [("failed", 1), ("ok", 2)]


def test_batch_that_fills_an_entry_of_the_log_goes_on_in_the_next(staffed):
    key = staffed.load_key(PRIVATE, name="key")
    key.sign(b"so that no batch ends with the entry")
    key.sign_digests([DIGEST] * wire.BATCH_USES)
    assert uses(staffed) == [("ok", wire.BATCH_USES), ("ok", 1)]


def test_rsa_signs_in_smaller_batches(staffed, caplog):
    private, messages = openssl.private_key("rsa-1024"), [bytes([number]) for number in range(wire.BATCH_INPUTS)]
    key = staffed.load_key(private, name="key")
    with caplog.at_level("DEBUG", "monpro"):
        assert key.sign_many(messages) == [openssl.sign(private, message) for message in messages]
    assert caplog.text.count("sign_batch:") == wire.BATCH_INPUTS // 4


@pytest.mark.parametrize(("status", "whole"), [("no_entropy", "no_entropy"), ("out_of_range", "ok")])
def test_serve_takes_a_batch_to_another_board_only_if_the_board_failed_a_member(status, whole):
    signatures = encode_strings([bytes(64), b""]) + STATUS_CODES[status].to_bytes(4, "little")
    assert as_a_whole(Response(0, 0, SignaturesReply(signatures))).status == STATUS_CODES[whole]
