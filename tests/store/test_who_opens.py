"""Each test holds exactly what it names, and shows what that opens and what it does not."""

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from tests import openssl
from tests.store.opening import Holder
from tests.store.people import PINS, as_user

NEW_PIN, SECOND_PIN, PASSPHRASE = b"a PIN that is quite new", b"of the second admin", b"of the tests' backup"
OWNERS = ("admin", "alice", "bob")


def store_keys(device, suffix, pins=PINS, owners=OWNERS):
    for owner in owners:
        device.login(owner, pins[owner])
        device.load_key(openssl.private_key("P-256"), name=owner + suffix)
    return device.flash.read_bytes()


@pytest.mark.parametrize(
    ("user", "opened"), [("alice", {"alice-1"}), ("carol", set()), ("admin", {"admin-1", "alice-1", "bob-1"})]
)
def test_a_pin_and_a_copy_of_the_flash(staffed, user, opened):
    flash = store_keys(staffed, "-1")
    holder = Holder().knows_pin(flash, user, PINS[user]).reads_flash(flash)
    assert holder.keys.keys() == opened
    assert holder.logins(flash) == {user}
    scalar = load_pem_private_key(openssl.private_key("P-256"), None).private_numbers().private_value
    assert all(scalar.to_bytes(32) in fields for fields in holder.keys.values())


def test_a_copy_of_the_flash_alone(staffed):
    flash = store_keys(staffed, "-1")
    holder = Holder().reads_flash(flash)
    assert (holder.keys, holder.logins(flash)) == ({}, set())


@pytest.mark.parametrize(("user", "changer"), [("alice", "alice"), ("alice", "admin"), ("admin", "admin")])
def test_a_pin_that_was_changed_and_both_copies(staffed, user, changer):
    old = store_keys(staffed, "-old")
    as_user(staffed, changer).store.change_pin(NEW_PIN, user)
    new = store_keys(staffed, "-new", PINS | {user: NEW_PIN})
    holder = Holder().knows_pin(old, user, PINS[user]).reads_flash(old)
    assert f"{user}-old" in holder.keys
    holder.keys.clear()
    assert (holder.reads_flash(new).keys, holder.logins(new)) == ({}, set())
    assert {f"{user}-old", f"{user}-new"} <= holder.knows_pin(new, user, NEW_PIN).reads_flash(new).keys.keys()


def test_the_pin_of_an_admin_who_was_deleted_and_both_copies(staffed):
    staffed.store.add_user("second", SECOND_PIN, "admin")
    old = store_keys(staffed, "-old")
    as_user(staffed, "admin").store.delete_user("second")
    new = store_keys(staffed, "-new")
    holder = Holder().knows_pin(old, "second", SECOND_PIN).reads_flash(old)
    assert holder.keys.keys() == {f"{owner}-old" for owner in OWNERS}
    holder.keys.clear()
    assert (holder.reads_flash(new).keys, holder.logins(new)) == ({}, set())


def test_a_backup_with_its_passphrase_and_a_later_copy_of_the_flash(staffed):
    store_keys(staffed, "-old")
    backup, _ = as_user(staffed, "admin").store.backup(PASSPHRASE)
    flash = store_keys(staffed, "-new")
    holder = Holder().reads_backup(backup, PASSPHRASE)
    assert holder.keys.keys() == {f"{owner}-old" for owner in OWNERS}
    holder.keys.clear()
    assert (holder.reads_flash(flash).keys, holder.logins(flash)) == ({}, set())


def test_a_recorded_login_has_nothing_that_the_pin_alone_predicts(staffed):
    """Both sides' shares have random scalars in them, and all later messages depend on those."""
    seen = []
    for _ in range(2):
        staffed.logout()
        staffed.line.recording.clear()
        as_user(staffed, "alice")
        seen.append(bytes(staffed.line.recording))
    keys = staffed._caller._remembered.keys
    repeated = [seen[0][at : at + 32] for at in range(len(seen[0]) - 31) if seen[0][at : at + 32] in seen[1]]
    assert all(keys.stretching[8:12] in it or it.count(0) > 8 for it in repeated)
    assert not any(key[:12] in seen[0] for key in (keys.handshake_key, keys.unwrapping_key))
