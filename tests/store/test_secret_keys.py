"""Stored AES, 3DES and HMAC keys have owners, policies, backups and a log like any other."""

import hashlib
import hmac
import io
import tracemalloc

import pytest
from cryptography.hazmat.primitives.keywrap import aes_key_wrap_with_padding

import monpro
from monpro.operation import PIECE_BYTES
from monpro.spec import commands, wire
from monpro.spec.algorithm import Use
from monpro.spec.wire import CipherMode, Hash, Step
from monpro.store.caller import Caller
from tests import openssl, raw
from tests.secret_vectors import gcm, mac
from tests.store.native_device import NativeDevice, blank_flash
from tests.store.opening import Holder
from tests.store.people import PINS, as_user
from tests.store.test_power_cuts import assert_old_then_new, states_after_cuts
from tests.store.test_wrapping import entry, refusal
from tests.system.test_gcm import check_nist

SECRET, IV, NONCE = hashlib.sha512(b"a secret").digest(), bytes(range(16)), bytes(12)
SIZES = {
    "aes-128": 16,
    "aes-192": 24,
    "aes-256": 32,
    "3des": 24,
    "hmac-sha256": 19,
    "hmac-sha384": 48,
    "hmac-sha512": 64,
}
KEY, PASSPHRASE = SECRET[:32], b"of the tests' backup"
SEALED, TAG = gcm(KEY, NONCE, b"a message"), mac("aes-256", KEY, b"")
# What each needs of a policy.
USES = {
    "gcm": (lambda key: key.encrypt(b""), {"encrypt"}),
    "gcm with a chosen nonce": (lambda key: key.gcm_encryptor(NONCE).close(), {"encrypt", "decrypt"}),
    "gcm back": (lambda key: key.decrypt(NONCE + SEALED), {"decrypt"}),
    "cbc": (lambda key: key.cipher("cbc", IV, only="encrypt").encrypt(IV), {"encrypt"}),
    "cbc back": (lambda key: key.cipher("cbc", IV, only="decrypt").decrypt(IV), {"decrypt"}),
    "ctr": (lambda key: key.cipher("ctr", IV, only="encrypt").encrypt(IV), {"encrypt", "decrypt"}),
    "cmac": (lambda key: key.sign(b""), {"sign"}),
    "cmac checked": (lambda key: key.verify(TAG, b""), {"sign"}),
}


@pytest.fixture
def alice(staffed):
    return as_user(staffed, "alice")


def load(device, name="key", **policy):
    return device.load_key(KEY, algorithm="aes-256", name=name, **policy)


@pytest.mark.parametrize("stride", [101, pytest.param(3, marks=pytest.mark.full)])
def test_nists_gcm_vectors_in_software(blank, stride):
    for bits in (128, 192, 256):
        check_nist(blank, bits, stride)


def test_keys_outlast_the_power_and_a_lost_board(alice, tmp_path):
    for algorithm, size in SIZES.items():
        alice.load_key(SECRET[:size], algorithm=algorithm, name=algorithm)
    made = alice.generate_key("hmac-sha384", name="made")
    tag, identity = made.sign(b"data"), made.identity()
    alice.power_cycle()
    assert made.sign(b"data") == tag
    backup, _ = as_user(alice, "admin").store.backup(PASSPHRASE)
    assert not any(SECRET[:16] in kept for kept in (backup, alice.flash.read_bytes(), alice.line.recording))
    with NativeDevice(blank_flash(tmp_path / "new")) as new:
        new.store.init(PINS["admin"])
        as_user(new, "admin").store.restore(backup, PASSPHRASE)
        as_user(new, "alice")
        for algorithm, size in SIZES.items():
            assert (new.key(algorithm).algorithm, entry(new, algorithm).size) == (algorithm, size)
            assert new.key(algorithm).sign(b"data") == mac(algorithm, SECRET[:size], b"data")
        assert (new.key("made").sign(b"data"), new.key("made").identity(), new.key("made").size) == (tag, identity, 48)


def test_restore_keeps_policies_and_claims_no_history_that_it_cannot_know(alice, tmp_path):
    kek = load(alice, "kek", allow="wrap,unwrap")
    early, late = (alice.generate_key("aes-128", name=name, exportable=True) for name in ("early", "late"))
    alice.generate_key("3des", name="local", backup=False)
    wrapped = kek.wrap(early)
    backup, _ = as_user(alice, "admin").store.backup(PASSPHRASE)
    as_user(alice, "alice").key("kek").wrap(late)
    assert [(it.generated, it.ever_backed_up, it.ever_wrapped) for it in alice.store.entries()] == [
        (True, True, True),
        (False, True, False),
        (True, True, True),
        (True, False, False),
    ]
    with NativeDevice(blank_flash(tmp_path / "new")) as new:
        new.store.init(PINS["admin"])
        as_user(new, "admin").store.restore(backup, PASSPHRASE)
        assert [(it.name, it.owner, it.generated, it.exportable, it.ever_wrapped) for it in new.store.entries()] == [
            ("early", "alice", False, True, True),
            ("kek", "alice", False, False, False),
            ("late", "alice", False, True, None),
        ]
        assert refusal(as_user(new, "alice").key("kek").encrypt, b"") == "forbidden"
        assert new.key("kek").wrap(new.key("early")) == wrapped


def test_check_of_a_backup_tells_a_key_from_its_namesake_and_changes_nothing(alice):
    for name in ("kept", "deleted", "replaced"):
        load(alice, name)
    backup, _ = as_user(alice, "admin").store.backup(PASSPHRASE)
    for name in ("deleted", "replaced"):
        alice.delete_key(name)
    alice.generate_key("aes-256", name="replaced")
    before = alice.store.entries()
    checked = alice.store.restore(backup, PASSPHRASE, check_only=True)
    assert [(it.name, it.added, it.problem) for it in checked if it.kind == "key"] == [
        ("kept", False, None),
        ("deleted", True, None),
        ("replaced", False, "another key has that name"),
    ]
    assert alice.store.entries() == before
    alice.store.restore(backup, PASSPHRASE, only_key="deleted")
    assert as_user(alice, "alice").key("deleted").sign(b"") == TAG


def test_only_the_owners_and_an_admins_pin_open_it_in_the_flash(alice):
    def openers():
        flash = alice.flash.read_bytes()
        found = {user: Holder().knows_pin(flash, user, PINS[user]).reads_flash(flash).keys for user in PINS}
        return {user for user, keys in found.items() if KEY in keys.get("key", b"")}

    load(alice)
    assert openers() == {"alice", "admin"}
    as_user(alice, "admin").store.set_policy("key", owner="bob", allow="sign")
    assert openers() == {"bob", "admin"}
    assert alice.store.audit()[-1].detail == "owner bob, allow sign"
    alice.store.change_pin(b"a PIN that is quite new", "bob")
    assert refusal(as_user(alice, "alice").key("key").sign, b"") == "not_owner"
    alice.login("bob", b"a PIN that is quite new")
    assert alice.key("key").sign(b"") == TAG


def test_released_modes_agree_with_openssl(alice):
    data = SECRET * 100
    for mode in ("ecb", "cbc", "ctr"):
        iv = None if mode == "ecb" else IV
        expected = openssl.aes(f"aes-256-{mode}", KEY, iv, data, "-nopad")
        with load(alice, mode).cipher(mode, iv) as cipher:
            assert (cipher.encrypt(data), cipher.decrypt(expected)) == (expected, data)
    with alice.load_key(KEY[:16], algorithm="3des", name="3des").cipher("3des-cbc", IV[:8]) as cipher:
        assert cipher.encrypt(data) == openssl.des3(KEY[:16], IV[:8], data, "-nopad")


def test_identity_tells_nothing_of_the_key(alice):
    identities = {load(alice, name).identity() for name in ("first", "second")}
    assert len(identities) == 2
    assert {len(each) for each in identities} == {16}


def test_open_key_does_not_become_another_of_its_name(alice):
    key = load(alice)
    key.sign(b"")
    alice.delete_key("key")
    alice.generate_key("aes-256", name="key")
    alice.power_cycle()
    assert refusal(key.sign, b"") == "stale_handle"


@pytest.mark.parametrize("volatile", [False, True])
def test_every_use_needs_the_owners_login(alice, volatile):
    key = load(alice, volatile=volatile)
    key.sign(b"the cache now has the secret")
    for user in ("bob", "admin", "carol"):
        as_user(alice, user)
        assert {refusal(use, key) for use, _ in USES.values()} == {"not_owner"}
    alice.logout()
    assert {refusal(use, key) for use, _ in USES.values()} == {"login_needed"}


@pytest.mark.parametrize("use", [Use.ENCRYPT, Use.VERIFY, Use.DECRYPT, Use.SIGN])
def test_request_that_hides_its_use_of_the_secret_is_refused(alice, use):
    key = load(alice)
    key.sign(b"the cache now has the secret")
    fields = raw.fields(commands.START, key, use=use.value, mode=CipherMode.ECB)
    bare, under_login = (alice._client.run(commands.START, fields, None, it) for it in (None, alice._caller._login))
    assert [refusal(alice._client.unwrap, it) for it in (bare, under_login)] == ["login_needed", "wrong_key_kind"]


@pytest.mark.parametrize("allow", ["encrypt", "decrypt", "sign", "encrypt,decrypt", "wrap,unwrap"])
def test_key_does_only_what_it_allows(alice, allow):
    key = load(alice, allow=allow)
    assert set(entry(alice, "key").allow) == set(allow.split(","))
    for name, (use, needs) in USES.items():
        if needs <= set(allow.split(",")):
            use(key)
        else:
            assert refusal(use, key) == "forbidden", name


@pytest.mark.parametrize(
    ("use", "mode", "iv"),
    [
        (Use.ENCRYPT, CipherMode.CTR, IV),
        (Use.DECRYPT, CipherMode.CTR, IV),
        (Use.ENCRYPT, CipherMode.GCM, NONCE),
        (Use.SIGN, CipherMode.GCM, NONCE),
        (Use.SIGN, CipherMode.ECB, b""),
        (Use.ENCRYPT, CipherMode.CMAC, b""),
        (Use.SIGN | Use.VERIFY, CipherMode.CMAC, b""),
    ],
)
def test_mode_cannot_be_had_for_less_than_its_uses(alice, use, mode, iv):
    asked = {"use": (use | Use.SECRET).value, "mode": mode, "iv": iv, "tag_size": 16}
    assert raw.status(alice, commands.START, load(alice), **asked) == "forbidden"


def test_open_cipher_keeps_to_its_direction_its_login_and_its_key(alice):
    key = load(alice)
    assert refusal(key.cipher("ecb", only="encrypt").decrypt, IV) == "forbidden"
    changes = (
        lambda: as_user(alice, "bob"),
        lambda: alice.store.set_policy("key", allow="encrypt"),
        lambda: alice.delete_key("key"),
    )
    as_user(alice, "alice")
    for change in changes:
        cipher = as_user(alice, "alice").key("key").cipher("ecb", only="encrypt")
        change()
        assert refusal(cipher.encrypt, IV) == "stale_handle"


def test_operations_end_with_their_login_while_others_stay(alice):
    bob = Caller(alice._client)
    bob.log_in("bob", PINS["bob"])
    key = load(alice)
    opened = [key.mac() for _ in range(wire.CIPHER_CONTEXTS)]
    assert refusal(alice.cipher, "aes-256-ecb", KEY) == "operations_full"
    alice.logout()
    assert [alice.cipher("aes-256-ecb", KEY) for _ in opened]


def test_one_start_gives_one_mac(alice):
    key = alice.generate_key("hmac-sha256", name="key")
    operation = raw.start(alice, key, Use.SIGN | Use.SECRET, hash=Hash.SHA256, tag_size=32)
    assert refusal(operation.update, b"", Step.LAST) == "malformed"


@pytest.mark.parametrize(("algorithm", "size"), [("aes-256", 32), ("3des", 24), ("hmac-sha512", 64)])
def test_mac_of_any_size_is_hidden_on_the_line(alice, algorithm, size):
    key = alice.load_key(SECRET[:size], algorithm=algorithm, name="key")
    for message in map(bytes, (128, 256, 257, 384, 385, PIECE_BYTES, PIECE_BYTES + 300)):
        tag = key.sign(message)
        key.verify(tag, message)
        assert tag == mac(algorithm, SECRET[:size], message)
        assert tag not in alice.line.recording


def test_short_tag_is_taken_only_when_asked_for(alice):
    key, tag = alice.load_key(KEY, algorithm="hmac-sha256", name="key"), hmac.digest(KEY, b"data", "sha256")
    assert key.sign(b"data", tag_size=12) == tag[:12]
    key.verify(tag[:12], b"data", tag_size=12)
    for wrong in (tag[:12], tag + b"\0", b""):
        assert refusal(key.verify, wrong, b"data") == "invalid_signature"


def test_log_counts_each_use_and_refusal_once(alice):
    key = load(alice)
    key.decrypt(key.encrypt(bytes(10000)))
    key.verify(key.sign(bytes(10000)), bytes(10000))
    key.cipher("ctr", IV).close()
    refusal(as_user(alice, "bob").key("key").encrypt, b"")
    log = [(it.user, it.action, it.count, it.result) for it in as_user(alice, "admin").store.audit() if it.key == "key"]
    uses = [("alice", action, 1, "ok") for action in ("import", "encrypt", "decrypt", "sign", "verify", "cipher")]
    assert log == [*uses, ("bob", "encrypt", 1, "denied")]


def test_nonces_differ_and_a_wrong_tag_gives_nothing_away(alice):
    key, plaintext = load(alice), SECRET * 200
    sealed = key.encrypt(plaintext, aad=b"a header")
    assert sealed[:12] != key.encrypt(plaintext)[:12]
    assert SECRET not in alice.line.recording
    flipped = [
        sealed[:at] + bytes([sealed[at] ^ 1]) + sealed[at + 1 :] for at in (0, 12, len(sealed) - 17, len(sealed) - 1)
    ]
    for bad, aad in ((sealed, b""), *((each, b"a header") for each in (*flipped, sealed[:-1], sealed[:27], b""))):
        assert refusal(key.decrypt_stream, io.BytesIO(bad), pytest.fail, aad=aad) == "invalid_ciphertext"
    assert [key.mac() for _ in range(wire.CIPHER_CONTEXTS)], "no context was left open"


@pytest.mark.full
def test_host_memory_is_flat(blank, tmp_path):
    key, size = blank.load_key(KEY, algorithm="aes-256"), 8 << 20
    (tmp_path / "plain").write_bytes(SECRET * (size // len(SECRET)))
    blank.line.recording = type("Nothing", (), {"__iadd__": lambda self, _: self})()
    tracemalloc.start()
    for run, source, target in ((key.encrypt_stream, "plain", "sealed"), (key.decrypt_stream, "sealed", "back")):
        with (tmp_path / source).open("rb") as file, (tmp_path / target).open("wb") as output:
            run(file, output.write)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < size // 2
    assert (tmp_path / "back").read_bytes() == (tmp_path / "plain").read_bytes()


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda it: it.load_key(SECRET, algorithm="hmac-sha512", name="new"), id="import"),
        pytest.param(lambda it: it.key("key").wrap(it.key("key")), id="wrap"),
        pytest.param(
            lambda it: it.key("key").unwrap(aes_key_wrap_with_padding(KEY, KEY), "aes", name="new"), id="unwrap"
        ),
    ],
)
def test_power_cut_leaves_a_change_whole_or_absent(alice, change):
    load(alice, exportable=True)
    alice.close()
    assert_old_then_new(states_after_cuts(alice.flash, change, "alice"))


@pytest.mark.parametrize(
    ("algorithm", "size", "cause"),
    [
        ("aes-128", 32, "AES-128 key has 16 bytes"),
        ("hmac-sha256", 15, "16 to 128"),
        ("3des", 8, "16 or 24"),
        ("P-256", 32, "no algorithm of secret"),
    ],
)
def test_key_of_a_wrong_size_is_refused(blank, algorithm, size, cause):
    with pytest.raises(monpro.InputError, match=cause):
        blank.load_key(bytes(size), algorithm=algorithm)
