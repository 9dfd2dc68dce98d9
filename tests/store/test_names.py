"""Volatile keys beside a store, renaming, and what an owner may change of a policy."""

import pytest

import monpro
from monpro.spec import commands, store_commands, wire
from monpro.spec.store import Policy
from tests import openssl
from tests.store.people import PINS, as_user

PRIVATE = openssl.private_key("P-256")


def refusal(call, *arguments, **options):
    with pytest.raises(monpro.InputError) as caught:
        call(*arguments, **options)
    return str(caught.value)


def test_named_key_without_a_store_is_refused(blank):
    assert "--volatile" in refusal(blank.generate_key, "P-256", name="key")
    assert "--volatile" in refusal(blank.load_key, PRIVATE, name="key")
    assert blank.keys() == []


def test_simulator_that_nobody_named_works_only_with_key_files(monkeypatch):
    monkeypatch.delenv("MONPRO_DEVICE", raising=False)
    with monpro.open() as device:
        openssl.assert_verifies(PRIVATE, device.load_key(PRIVATE).sign(b"data"), b"data")
        assert device.info()["store"]["state"] == "absent"
        for call in (
            lambda: device.load_key(PRIVATE, name="key", volatile=True),
            lambda: device.generate_key("P-256", name="key"),
            lambda: device.key("key"),
            lambda: device.login("admin", PINS["admin"]),
            lambda: device.store.init(PINS["admin"]),
            device.keys,
            device.wipe,
        ):
            assert refusal(call).startswith("no device is named")


def test_volatile_key_has_an_owner_and_a_policy_and_ends_with_the_power(staffed):
    key = as_user(staffed, "alice").load_key(PRIVATE, name="brief", allow=["sign"], volatile=True)
    staffed.generate_key("P-256", name="lasting")
    assert not key.is_stored
    assert [(it.name, it.owner, it.stored) for it in staffed.store.entries()] == [
        ("brief", "alice", False),
        ("lasting", "alice", True),
    ]
    openssl.assert_verifies(PRIVATE, staffed.key("brief").sign(b"data"), b"data")
    assert "restrictions" in refusal(key.exchange, openssl.public_key(PRIVATE))
    assert "another user" in refusal(as_user(staffed, "bob").key("brief").sign, b"data")
    assert "another user" in refusal(staffed.delete_key, "brief")
    staffed.logout()
    assert "login" in refusal(key.sign, b"data")
    assert "login" in refusal(staffed.generate_key, "P-256", name="other", volatile=True)
    log = {(it.user, it.action, it.key, it.result) for it in as_user(staffed, "admin").store.audit()}
    assert {("alice", "sign", "brief", "ok"), ("bob", "sign", "brief", "denied")} <= log
    assert [it.name for it in staffed.store.backup("of the tests' backups")[1] if it.kind == "key"] == ["lasting"]
    staffed.power_cycle()
    assert [it.name for it in staffed.store.entries()] == ["lasting"]


def test_volatile_and_stored_keys_share_names_and_nothing_else(staffed):
    for number in range(wire.KEY_SLOTS):
        staffed.generate_key("P-256", name=f"stored-{number}")
        staffed.store.set_attributes(f"stored-{number}", b"its own")
    staffed.generate_key("P-256", name="brief", volatile=True)
    assert "already has" in refusal(staffed.generate_key, "P-256", name="brief")
    assert "already has" in refusal(staffed.generate_key, "P-256", name="stored-0", volatile=True)
    assert "already has" in refusal(staffed.store.rename, "stored-0", "brief")
    assert staffed.store.attributes("brief") == b""
    assert "volatile" in refusal(staffed.store.set_attributes, "brief", b"other")
    assert "volatile" in refusal(staffed.store.set_policy, "brief", protect=True)
    assert "volatile" in refusal(staffed.store.rename, "brief", "other")
    assert b"brief " in staffed._call(commands.LIST_KEYS).names
    staffed.delete_key("brief")
    assert [staffed.store.attributes(it.name) for it in staffed.store.entries()] == wire.KEY_SLOTS * [b"its own"]


def test_volatile_key_holds_its_owner_and_goes_with_the_store(staffed):
    as_user(staffed, "bob").generate_key("P-256", name="brief", volatile=True)
    assert "owns keys" in refusal(as_user(staffed, "admin").store.delete_user, "bob")
    staffed.store.factory_reset()
    assert staffed.info()["free_key_slots"] == wire.KEY_SLOTS


def test_only_a_key_file_repeats_its_nonce(blank):
    keys = [blank.load_key(PRIVATE), blank.load_key(PRIVATE, name="key", volatile=True), blank.generate_key("P-256")]
    signatures = [{key.sign(b"data") for _ in range(3)} for key in keys]
    assert list(map(len, signatures)) == [1, 3, 3]
    for signature in signatures[1]:
        openssl.assert_verifies(PRIVATE, signature, b"data")


def test_renamed_key_keeps_its_certificate_and_open_keys_follow_it(staffed):
    certificate = openssl.certificate(PRIVATE)
    old = as_user(staffed, "alice").load_key(PRIVATE, name="release")
    old.set_certificate(certificate)
    new = staffed.load_key(openssl.private_key("P-256", 1), name="next")
    assert "already has" in refusal(staffed.store.rename, "next", "release")
    staffed.store.rename("release", "retired")
    as_user(staffed, "admin").store.rename("next", "release")
    as_user(staffed, "alice")
    staffed.power_cycle()
    openssl.assert_verifies(PRIVATE, old.sign(b"data"), b"data")
    assert (old.certificate(), old.name) == (certificate, "retired")
    assert staffed.key("release").public_key() == new.public_key()
    assert [(it.name, it.certificate) for it in staffed.store.entries()] == [("release", False), ("retired", True)]
    log = [(it.key, it.detail) for it in as_user(staffed, "carol").store.audit() if it.action == "rename"]
    assert log == [("next", "to release"), ("release", "to retired"), ("next", "to release")]


def test_owner_narrows_a_policy_and_only_an_admin_widens_it(staffed):
    key = as_user(staffed, "alice").load_key(PRIVATE, name="key")
    key.sign(b"data")
    staffed.store.set_policy("key", allow=["derive"], backup=False)
    assert "restrictions" in refusal(key.sign, b"data")
    for change in ({"allow": ["sign"]}, {"owner": "bob"}, {"protect": True}):
        assert "role" in refusal(staffed.store.set_policy, "key", **change)
    assert "another user" in refusal(as_user(staffed, "bob").store.set_policy, "key", allow=[])
    as_user(staffed, "admin").store.set_policy("key", allow=["sign"])
    assert "out of range" in refusal(
        staffed._call, store_commands.SET_POLICY, name=b"key", owner=b"", set=0, clear=Policy.NO_BACKUP
    )
    assert "out of range" in refusal(
        staffed._call, store_commands.NARROW_POLICY, name=b"key", set=Policy.GENERATED, clear=0
    )
    assert [(it.allow, it.backup) for it in staffed.store.entries()] == [(("sign",), False)]
    as_user(staffed, "alice")
    openssl.assert_verifies(PRIVATE, key.sign(b"data"), b"data")


def test_factory_reset_spares_a_store_with_a_protected_key(staffed):
    staffed.generate_key("P-256", name="key")
    staffed.store.set_policy("key", protect=True)
    assert "protected keys" in refusal(staffed.store.factory_reset)
    assert staffed.store.info().items() >= {"state": "ready", "format": 2, "keys": 1}.items()
    staffed.store.set_policy("key", protect=False)
    staffed.store.factory_reset()
    assert staffed.store.info()["state"] == "empty"
