"""Stores and backups of format 1, as release 0.1.0 made them."""

import itertools
import shutil
from contextlib import suppress

import pytest

import monpro
from monpro.spec import store_commands
from monpro.spec.store import Policy
from tests import openssl
from tests.store import flash_file as layout
from tests.store.kept import FORMAT_1, FORMAT_1_PASSPHRASE, kept_flash
from tests.store.native_device import NativeDevice, blank_flash
from tests.store.opening import Holder
from tests.store.people import PINS, as_user

FULL = FORMAT_1 / "full-flash.gz"
"""4 MiB that refused one more page. It has settings, keys of three owners, and three wrong PINs of bob."""
BOBS_PIN = b"the PIN of bob"
"""Shorter than a new one may be."""


def as_bob(device):
    device.login("bob", BOBS_PIN)
    return device


def users_in(flash):
    records = layout.records_in(flash)
    return [layout.name_in(it, records[it].content) for it in sorted(records.keys() & range(layout.USERS, layout.KEYS))]


def public_state(device):
    store, records = device.store, layout.records_in(device.flash.read_bytes())
    keys = [(it, store.certificates(it.name), store.attributes(it.name)) for it in store.entries()]
    facts = {name: store.info()[name] for name in ("state", "keys", "label", "backup", "serial")}
    settings = records[layout.SETTINGS].content if layout.SETTINGS in records else b""
    return keys, facts, settings.strip(b"\0")


def secrets_in(flash):
    return Holder().knows_pin(flash, "admin", PINS["admin"]).reads_flash(flash).keys


def old_pins(device):
    return {user.name for user in as_user(device, "admin").store.users() if user.old_pin}


@pytest.fixture
def old(tmp_path):
    with NativeDevice(kept_flash(tmp_path / "flash")) as device:
        yield device


@pytest.fixture
def full(tmp_path):
    with NativeDevice(kept_flash(tmp_path / "flash", FULL)) as device:
        yield device


@pytest.mark.parametrize("first", ["admin", "alice"])
def test_first_login_carries_a_full_store_over_whole(full, first):
    flash, before = full.flash.read_bytes(), public_state(full)
    log = as_user(full, "carol").store.audit()
    assert full.store.info()["format"] == 1
    as_user(full, first)
    full.power_cycle()
    assert (full.store.info()["format"], full.store.check(), public_state(full)) == (2, [], before)
    assert secrets_in(full.flash.read_bytes()) == secrets_in(flash)
    assert len(secrets_in(flash)) == full.store.info()["keys"] == 25
    assert full._call(store_commands.FIND_USER, name=b"bob").failures == 3
    rsa = (FORMAT_1 / "rsa-1024.pem").read_bytes()
    assert as_bob(full).key("bobs").sign(b"data") == openssl.sign(rsa, b"data")
    reading = as_user(full, "carol").store.check_audit(accept=True)
    assert (reading.entries[: len(log)], reading.problems) == (log, [])
    assert "migrate" in [entry.action for entry in reading.entries]


def test_second_copies_come_when_there_is_room(full):
    assert as_user(full, "admin").store.info()["missing_copies"] > 0
    for number in range(2):
        full.delete_key(f"key-{number}")
    assert "missing_copies" not in full.store.info()
    assert all(len(layout.copies_of(full, user)) == 2 for user in PINS)


def test_each_login_enrols_its_pin_anew_and_then_the_old_files_give_nothing(old):
    copy, users = old.flash.read_bytes(), users_in(old.flash.read_bytes())
    holder = Holder().knows_pin(copy, "alice", PINS["alice"]).reads_flash(copy)
    holder.reads_backup((FORMAT_1 / "backup").read_bytes(), FORMAT_1_PASSPHRASE)
    assert holder.logins(copy) == set(users)
    assert old_pins(old) == set(users) - {"admin"} == holder.logins(old.flash.read_bytes())
    for user in users:
        as_user(old, user)
    assert old_pins(old) == set()
    as_user(old, "alice").generate_key("P-256", name="new")
    holder.keys.clear()
    flash = old.flash.read_bytes()
    assert (holder.reads_flash(flash).keys, holder.logins(flash)) == ({}, set())


def test_operator_who_migrated_the_store_has_only_their_own_keys(full):
    flash = as_bob(full).flash.read_bytes()
    assert Holder().knows_pin(flash, "bob", BOBS_PIN).reads_flash(flash).keys.keys() == {"bobs"}
    with pytest.raises(monpro.InputError, match="role"):
        full.store.users()


def test_keys_are_marked_as_from_format_1_and_gain_no_use(full):
    as_user(full, "admin")
    policies = {row.name: Policy(row.policy) for row in full.store.key_rows()}
    assert all(Policy.FROM_FORMAT_1 in policy for policy in policies.values())
    assert policies[b"bobs"] & Policy.USES == Policy.USES & ~Policy.NO_SIGN


@pytest.mark.parametrize("name", ["admin", "alice", "P-256"])
def test_flipped_bit_from_before_the_migration_is_repaired(old, name):
    wanted = secrets_in(old.flash.read_bytes())
    layout.flip(old, layout.copies_of(old, name)[0] + 200)
    old.power_cycle()
    assert as_user(old, "admin").store.check() == []
    assert secrets_in(old.flash.read_bytes()) == wanted


def test_keys_of_a_user_who_was_damaged_before_wait_for_a_restore(old):
    layout.ruin(old, *layout.copies_of(old, "alice"))
    old.power_cycle()
    store = as_user(old, "admin").store
    assert "user alice is damaged" in store.check()[0]
    store.restore((FORMAT_1 / "backup").read_bytes(), FORMAT_1_PASSPHRASE, only_user=["alice"])
    signature = as_user(old, "alice").key("P-256").sign(b"data")
    openssl.assert_verifies((FORMAT_1 / "P-256.pem").read_bytes(), signature, b"data")


def test_keys_of_a_user_whom_the_backup_lacks_go_to_admin(old, tmp_path):
    layout.ruin(old, *layout.copies_of(old, "alice"))
    old.power_cycle()
    content, _ = as_user(old, "admin").store.backup(PINS["admin"], partial=True)
    with NativeDevice(blank_flash(tmp_path / "second")) as second:
        second.store.init(PINS["admin"])
        as_user(second, "admin").store.restore(content, PINS["admin"])
        openssl.assert_verifies((FORMAT_1 / "P-256.pem").read_bytes(), second.key("P-256").sign(b"data"), b"data")


@pytest.mark.parametrize(
    ("kept", "first", "stride"),
    [
        ("flash.gz", "admin", 67),
        ("full-flash.gz", "alice", 401),
        pytest.param("flash.gz", "admin", 1, marks=pytest.mark.full),
        pytest.param("flash.gz", "alice", 1, marks=pytest.mark.full),
        pytest.param("full-flash.gz", "admin", 13, marks=pytest.mark.full),
    ],
)
def test_power_cut_in_the_migration_loses_nothing(tmp_path, kept, first, stride):
    """Whoever comes next goes on: an admin and an operator take turns at that."""
    original, flash = kept_flash(tmp_path / "kept", FORMAT_1 / kept), tmp_path / "cut"
    secrets = secrets_in(original.read_bytes())
    with NativeDevice(original) as device:
        before = public_state(device)
    for turn, cut_at in enumerate(itertools.count(0, stride)):
        shutil.copy(original, flash)
        with suppress(monpro.DeviceError), NativeDevice(flash, cut_at=cut_at) as device:
            as_user(device, first)
            break
        with NativeDevice(flash) as device:
            if turn % 2:
                assert as_user(device, "alice").key("P-256").sign(b""), cut_at
            assert all(entry.intact for entry in as_user(device, "admin").store.audit()), cut_at
            assert (device.store.check(), public_state(device)) == ([], before), cut_at
        assert secrets_in(flash.read_bytes()) == secrets, cut_at
    print(f"{cut_at} operations")
    assert turn > 3
