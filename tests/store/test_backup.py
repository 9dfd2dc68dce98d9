"""Backups, and that neither they, the flash nor the UART show a secret."""

import hashlib

import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.serialization import load_pem_private_key

import monpro
from monpro.spec import store_commands, wire
from monpro.spec.store import Policy
from monpro.store import backup_file, pins
from tests import openssl
from tests.store.native_device import NativeDevice, blank_flash
from tests.store.opening import derive, open_envelope
from tests.store.people import PINS, as_user

PASSPHRASE = "für die Sicherung"
NEW_ADMIN_PIN = b"of the second device"


@pytest.fixture
def backup(staffed):
    staffed.load_key(openssl.private_key("P-256"), name="admins")
    key = as_user(staffed, "alice").load_key(openssl.private_key("rsa-2048"), name="hers", allow=["sign"])
    key.set_certificate(openssl.certificate(openssl.private_key("rsa-2048")))
    staffed.generate_key("P-256", name="never", backup=False)
    as_user(staffed, "admin").store.set_policy("hers", protect=True)
    content, outcomes = staffed.store.backup(PASSPHRASE)
    assert [(it.name, it.problem) for it in outcomes if it.problem] == [("never", "it was made with --no-backup")]
    return content


@pytest.fixture
def second(tmp_path):
    with NativeDevice(blank_flash(tmp_path / "second", 8)) as device:
        device.store.init(NEW_ADMIN_PIN)
        device.login("admin", NEW_ADMIN_PIN)
        yield device


def test_restore_brings_keys_policies_certificates_and_pins(staffed, backup, second):
    listed = second.store.restore(backup, PASSPHRASE, check_only=True)
    assert [it.name for it in listed] == ["admin", "alice", "bob", "carol", "admins", "hers"]
    assert (second.store.entries(), len(second.store.users())) == ([], 1)
    assert not any(it.problem for it in second.store.restore(backup, PASSPHRASE))
    assert second.store.entries() == [entry for entry in staffed.store.entries() if entry.name != "never"]
    openssl.assert_verifies(openssl.private_key("P-256"), second.key("admins").sign(b"data"), b"data")
    key = as_user(second, "alice").key("hers")
    assert key.sign(b"data") == openssl.sign(openssl.private_key("rsa-2048"), b"data")
    assert key.certificate() == staffed.key("hers").certificate()
    assert all(entry.intact for entry in as_user(second, "carol").store.audit())


def test_taken_names_are_told_and_a_namesake_gets_no_key(backup, second):
    second.store.add_user("alice", b"the PIN of another Alice")
    second.generate_key("P-256", name="admins")
    problems = {it.name: it.problem for it in second.store.restore(backup, PASSPHRASE, all=True) if it.problem}
    assert problems == {
        "alice": "another user has that name",
        "admins": "another key has that name",
        "hers": "its owner alice: another user has that name",
    }
    assert [entry.name for entry in second.store.entries()] == ["admins"]
    second.store.delete_user("alice")
    second.store.restore(backup, PASSPHRASE, only_user=["alice"], only_key=["hers"])
    assert [(entry.name, entry.owner) for entry in second.store.entries()] == [("admins", "admin"), ("hers", "alice")]


def contents(device):
    return {user.name for user in device.store.users()} | {entry.name for entry in device.store.entries()}


def added(device, backup, **choice):
    told = []
    outcomes = device.store.restore(backup, PASSPHRASE, on_added=told.append, **choice)
    assert told == [outcome for outcome in outcomes if outcome.added]
    return [outcome.name for outcome in told]


def test_what_was_deleted_comes_back_only_when_asked_for(staffed, backup):
    staffed.store.set_policy("hers", protect=False)
    for name in ("admins", "hers", "never"):
        staffed.delete_key(name)
    for name in ("alice", "bob"):
        staffed.store.delete_user(name)
    with pytest.raises(monpro.InputError, match="--all, --only-key or --only-user"):
        staffed.store.restore(backup, PASSPHRASE)
    with pytest.raises(monpro.InputError, match="the backup has no key bob"):
        staffed.store.restore(backup, PASSPHRASE, only_key=["admins", "bob"])
    listed = staffed.store.restore(backup, PASSPHRASE, check_only=True)
    assert [it.name for it in listed if it.added] == ["alice", "bob", "admins", "hers"]
    (orphan,) = staffed.store.restore(backup, PASSPHRASE, only_key=["hers"])
    assert orphan.problem == "its owner alice: not restored"
    assert contents(staffed) == {"admin", "carol"}
    assert added(staffed, backup, only_key="admins") == ["admins"]
    assert added(staffed, backup, only_user=["alice"]) == ["alice"]
    assert contents(staffed) == {"admin", "carol", "alice", "admins"}
    assert added(staffed, backup, all=True) == ["bob", "hers"]


def test_one_key_is_enough_to_make_a_store_one_in_use(backup, second):
    second.generate_key("P-256", name="own")
    with pytest.raises(monpro.InputError, match="in use"):
        second.store.restore(backup, PASSPHRASE)


def test_restore_goes_on_past_users_who_do_not_fit(backup, second):
    for number in range(wire.USERS - 2):
        second.store.add_user(f"user-{number}", PINS["bob"])
    with pytest.raises(monpro.DeviceError, match=r"store is full; restored all but user bob .*, user carol [^,]*$"):
        second.store.restore(backup, PASSPHRASE, all=True)
    assert [(entry.name, entry.owner) for entry in second.store.entries()] == [("admins", "admin"), ("hers", "alice")]


@pytest.mark.parametrize(
    ("meddle", "expected"),
    [
        pytest.param(lambda it: it.delete_key("a"), ["b", "c"], id="deleted"),
        pytest.param(lambda it: [it.delete_key(name) for name in "abc"], [], id="all deleted"),
        pytest.param(lambda it: it.store.rename("a", "d"), ["d", "b", "c"], id="renamed"),
        pytest.param(lambda it: [it.store.rename(*pair) for pair in ("ad", "ba")], ["d", "a", "c"], id="passed on"),
    ],
)
def test_backup_outlasts_a_change_to_the_key_that_it_is_reading(staffed, monkeypatch, meddle, expected):
    for name in "abc":
        staffed.generate_key("P-256", name=name)
    run, pending = staffed._caller.run, [meddle]

    def run_after_meddling(command, *arguments):
        if command is store_commands.READ_ATTACHMENT and pending:
            pending.pop()(staffed)
        return run(command, *arguments)

    monkeypatch.setattr(staffed._caller, "run", run_after_meddling)
    content, _ = staffed.store.backup(PASSPHRASE)
    listed = staffed.store.restore(content, PASSPHRASE, check_only=True)
    assert [(it.name, it.problem) for it in listed if it.kind == "key"] == [(name, None) for name in expected]


def test_new_passphrase_needs_15_characters(staffed):
    for short in ("", "x", "é" * 14):
        with pytest.raises(monpro.InputError, match="15 characters"):
            staffed.store.backup(short)
    assert staffed.store.backup("é" * 15)


def with_checksum(content):
    return content + hashlib.sha256(content).digest()


def test_bad_backup_is_named_before_anything_changes(backup, second):
    flipped = backup[:500] + bytes([backup[500] ^ 1]) + backup[501:]
    for content, passphrase, cause in (
        (backup, "another passphrase", "wrong passphrase"),
        *((backup[:size], PASSPHRASE, "cut short") for size in (5, 30, 500, len(backup) - 1)),
        (flipped, PASSPHRASE, "altered"),
        (with_checksum(flipped[:-32]), PASSPHRASE, "altered"),
        (backup.replace(b"\r\n", b"\n"), PASSPHRASE, "as text"),
        (with_checksum(backup[:16] + b"\3" + backup[17:-32]), PASSPHRASE, "newer release"),
        (b"", PASSPHRASE, "not a MonPro backup"),
    ):
        with pytest.raises(monpro.InputError, match=cause):
            second.store.restore(content, passphrase)
    assert (second.store.entries(), len(second.store.users())) == ([], 1)


def test_store_without_backups_gives_none(blank):
    blank.store.init(PINS["admin"], backup=False)
    as_user(blank, "admin").generate_key("P-256", name="key")
    assert not blank.store.entries()[0].backup
    with pytest.raises(monpro.InputError, match="--no-backup"):
        blank.store.backup(PASSPHRASE)


def pieces(*secrets):
    return {it[at : at + 12] for secret in secrets for it in (secret, secret[::-1]) for at in range(0, len(it) - 11, 4)}


def test_no_secret_is_in_the_flash_a_backup_or_on_the_uart(staffed, backup):
    rsa, ec = (load_pem_private_key(openssl.private_key(it), None).private_numbers() for it in ("rsa-2048", "P-256"))
    numbers = [rsa.d, rsa.p, rsa.q, rsa.dmp1, rsa.dmq1, rsa.iqmp, ec.private_value]
    secrets = [number.to_bytes((number.bit_length() + 7) // 8) for number in numbers]
    secrets += [PASSPHRASE.encode(), pins.stretch(PASSPHRASE.encode(), backup[24:44]), *PINS.values()]
    stretched = [
        pins.PinKeys.derive(pin, staffed._call(store_commands.FIND_USER, name=it.encode()).stretching)
        for it, pin in PINS.items()
    ]
    secrets += [key for keys in stretched for key in (keys.unwrapping_key, keys.handshake_key)]
    staffed.store.restore(backup, PASSPHRASE, all=True)
    flash, uart = staffed.flash.read_bytes()[0x3C0000:], bytes(staffed.line.recording)
    assert not any(piece in place for place in (flash, backup, uart) for piece in pieces(*secrets))
    assert any(piece in flash for piece in pieces(stretched[0].stretching)), "the search can find what is there"


def test_deleted_key_and_old_pin_leave_nothing_in_the_flash(staffed):
    staffed.generate_key("P-256", name="doomed")
    before = staffed.flash.read_bytes()
    old = [before[(at := before.index(name)) + 40 : at + 170] for name in (b"doomed", b"alice")]
    old = [old[0], old[1][:40]]
    for _ in range(200):  # Enough to move both records to the other block and back.
        staffed.store.change_pin(PINS["bob"], "bob")
    assert all(part in staffed.flash.read_bytes() for part in old)
    staffed.delete_key("doomed")
    staffed.store.change_pin(b"a new and longer PIN", "alice")
    after = staffed.flash.read_bytes()[0x3C0000:]
    assert not any(piece in after for piece in pieces(*old))


def test_origin_is_the_devices_own_word(staffed, second):
    """Whoever has the passphrase can seal any policy into a backup."""
    staffed.generate_key("P-256", name="key")
    backup, _ = staffed.store.backup(PASSPHRASE)
    assert staffed.store.entries()[0].generated
    key, items = backup_file.unpack(staffed._caller, backup, [PASSPHRASE.encode()])
    plain = bytearray(open_envelope(key, b"MonPro backup 2", items[-1].sealed))
    plain[12:16] = (Policy.GENERATED | Policy.PRIVATE | Policy.NO_BACKUP).to_bytes(4, "little")
    salt = bytes(16)
    items[-1].sealed = ChaCha20Poly1305(derive(key, salt)).encrypt(bytes(12), bytes(plain), b"MonPro backup 2") + salt
    second.store.restore(backup_file.pack(second._caller, key, backup[24:44], items), PASSPHRASE)
    (row,) = second.store.key_rows()
    assert row.policy == Policy.PRIVATE | Policy.NO_BACKUP | Policy.RESTORED | Policy.BACKED_UP
