"""A login hides the pieces of a stored AES key by CCM, in a context that it borrows. The host's side is OpenSSL's."""

from dataclasses import replace

import pytest

from monpro.link.message import STATUS_CODES, encode_request
from monpro.spec import store_commands, wire
from tests import openssl
from tests.store.people import as_user
from tests.store.test_wrapping import refusal

IV, DATA = bytes(range(16)), bytes(range(256)) * 20
RANDOM = replace(store_commands.RANDOM, sealing=wire.Sealing.CCM)


@pytest.fixture
def alice(staffed):
    return as_user(staffed, "alice")


def draw(device, size):
    return device._client.unwrap(device._client.run(RANDOM, {"size": size}, None, device._caller._login)).data


def test_replies_of_any_size_open(alice):
    for size in (0, 1, 8, 12, 16, 1012, 1016, 1020, wire.BULK_BYTES):
        data = draw(alice, size)
        assert len(data) == size
        assert size < 8 or data not in alice.line.recording


def test_request_cannot_be_changed_repeated_or_given_another_sealing(alice):
    login = alice._caller._login
    counter, sealed = login._session.seal_by_ccm(encode_request(RANDOM, {"size": 4}))

    def status(**changes):
        fields = {"login": login._number, "counter": counter, "sealing": wire.Sealing.CCM, "message": sealed}
        return alice._client.run(store_commands.WITH_LOGIN, fields | changes).status

    forged = [sealed[:at] + bytes([sealed[at] ^ 1]) + sealed[at + 1 :] for at in (0, 7, 8, len(sealed) - 1)]
    changes = [{"message": each} for each in (*forged, sealed[-16:], sealed + bytes(4))]
    changes += [{"counter": counter + 1}, {"sealing": wire.Sealing.TAG}, {"sealing": wire.Sealing.CHACHA}]
    assert {status(**each) for each in changes} == {STATUS_CODES["login_ended"]}
    assert [status(sealing=len(wire.Sealing)), status(), status()] == [
        STATUS_CODES[it] for it in ("malformed", "ok", "login_ended")
    ]


@pytest.mark.parametrize("stored", [1, wire.CIPHER_CONTEXTS])
def test_borrowing_spoils_no_cipher_when_all_contexts_are_taken(alice, stored):
    secrets = [bytes([number + 1]) * 16 for number in range(wire.CIPHER_CONTEXTS)]
    ciphers = [alice.cipher("aes-128-cbc", secret, IV) for secret in secrets[:-stored]]
    for number, secret in enumerate(secrets[-stored:]):
        ciphers.append(alice.load_key(secret, algorithm="aes-128", name=f"key{number}").cipher("cbc", IV))
    starts = [cipher.encrypt(DATA[:32]) for cipher in ciphers]
    for secret, cipher, start in zip(secrets, ciphers, starts, strict=True):
        assert start + cipher.encrypt(DATA[32:]) == openssl.aes("aes-128-cbc", secret, IV, DATA, "-nopad")


def test_stored_3des_key_needs_no_context_of_aes(alice):
    ciphers = [alice.cipher("aes-128-ecb", IV) for _ in range(wire.CIPHER_CONTEXTS)]
    assert refusal(draw, alice, 4) == "operations_full"
    with alice.load_key(DATA[:24], algorithm="3des", name="key").cipher("cbc", IV[:8]) as cipher:
        assert cipher.encrypt(DATA) == openssl.des3(DATA[:24], IV[:8], DATA, "-nopad")
    assert DATA[:256] not in alice.line.recording
    assert {cipher.encrypt(IV) for cipher in ciphers} == {openssl.aes("aes-128-ecb", IV, None, IV, "-nopad")}
