"""Stored keys: every kind, their policies, their attachments, and the store's capacity."""

import pytest

import monpro
from monpro.spec import commands, store_commands, wire
from tests import openssl
from tests.store.native_device import NativeDevice, blank_flash
from tests.store.people import PINS, as_user

MESSAGE = b"a release"


@pytest.mark.parametrize("algorithm", ["rsa-1024", "rsa-2048", "P-256", "P-521", "B-163"])
def test_imported_key_signs_after_a_power_cycle(staffed, algorithm):
    private = openssl.private_key(algorithm)
    key = as_user(staffed, "alice").load_key(private, name="release")
    staffed.power_cycle()
    openssl.assert_verifies(private, key.sign(MESSAGE), MESSAGE)
    staffed.logout()
    assert staffed.key("release").public_key() == openssl.public_key(private)
    staffed.key("release").verify(openssl.sign(private, MESSAGE), MESSAGE)


@pytest.mark.parametrize("algorithm", ["x25519", "ffdhe2048", "K-233"])
def test_imported_key_agrees_after_a_power_cycle(staffed, algorithm):
    private, peer = openssl.private_key(algorithm), openssl.private_key(algorithm, 1)
    key = staffed.load_key(private, name="agreement")
    staffed.power_cycle()
    assert key.exchange(openssl.public_key(peer)) == openssl.derive(private, peer)


def test_many_signatures_go_on_through_a_lost_login(staffed):
    private, messages = openssl.private_key("rsa-1024"), [bytes([number]) for number in range(20)]
    key = staffed.load_key(private, name="release")
    staffed._client.run(store_commands.LOGOUT, {}, None, staffed._caller._login)
    assert key.sign_many(messages) == [openssl.sign(private, message) for message in messages]


def test_only_a_stored_keys_nonces_are_fresh(staffed):
    private = openssl.private_key("P-256")
    stored, loaded = staffed.load_key(private, name="stored"), staffed.load_key(private)
    assert len({stored.sign(MESSAGE) for _ in range(4)}) == 4
    assert len({loaded.sign(MESSAGE) for _ in range(4)}) == 1


def test_only_the_owner_uses_a_key_and_only_as_allowed(staffed):
    private = openssl.private_key("rsa-1024")
    key = as_user(staffed, "alice").load_key(private, name="key", allow=["decrypt"])
    assert key.decrypt(key.encrypt(MESSAGE)) == MESSAGE
    with pytest.raises(monpro.InputError, match="restrictions"):
        key.sign(MESSAGE)
    as_user(staffed, "admin").store.set_policy("key", allow=["sign"])
    for other in ("admin", "bob", "carol"):
        with pytest.raises(monpro.InputError, match="another user"):
            as_user(staffed, other).key("key").sign(MESSAGE)
    as_user(staffed, "admin").store.set_policy("key", owner="bob")
    openssl.assert_verifies(private, as_user(staffed, "bob").key("key").sign(MESSAGE), MESSAGE)
    with pytest.raises(monpro.InputError, match="restrictions"):
        key.decrypt(key.encrypt(MESSAGE))
    staffed.logout()
    with pytest.raises(monpro.InputError, match="login"):
        key.sign(MESSAGE)


def test_protected_key_stays_and_a_deleted_ones_handle_reaches_no_other(staffed):
    key = staffed.generate_key("P-256", name="key")
    staffed.store.set_policy("key", protect=True)
    with pytest.raises(monpro.InputError, match="protected"):
        staffed.delete_key("key")
    staffed.store.set_policy("key", protect=False)
    staffed.delete_key("key")
    staffed.generate_key("P-256", name="key")
    with pytest.raises(monpro.InputError, match="no longer"):
        key.sign(MESSAGE)


def test_listing_tells_each_keys_policy(staffed):
    as_user(staffed, "alice").generate_key("P-256", name="made", allow=["sign"], backup=False)
    staffed.load_key(openssl.public_key(openssl.private_key("rsa-1024")), name="public")
    with staffed.generate_key("x25519") as loose:
        staffed.store.add("copied", loose)
    staffed.store.add("bare", None)
    staffed.logout()
    facts = [
        (it.name, it.algorithm, it.private, it.generated, it.backup, it.allow[1:]) for it in staffed.store.entries()
    ]
    others = ("derive", "decrypt")
    assert facts == [
        ("bare", None, False, False, True, others),
        ("copied", "x25519", True, True, True, others),
        ("made", "P-256", True, True, False, ()),
        ("public", "rsa-1024", False, False, True, (*others, "wrap", "unwrap")),
    ]
    assert {entry.owner for entry in staffed.store.entries()} == {"alice"}
    assert staffed._call(commands.LIST_KEYS).names == b"made public copied "


def test_chain_is_kept_with_the_keys_own_certificate_first(staffed):
    private, others = openssl.private_key("P-256"), [openssl.private_key("rsa-2048", which) for which in (0, 1)]
    own, issuers = openssl.certificate(private), [openssl.certificate(other) for other in others * 4]
    key = staffed.load_key(private, name="key")
    with pytest.raises(monpro.InputError, match="another key"):
        key.set_certificate(issuers[0])
    key.set_certificate(b"".join([*issuers, own]).replace(b"\n", b"\r\n"))
    staffed.power_cycle()
    assert key.certificate() == b"".join([own, *dict.fromkeys(issuers)])
    key.set_certificate(openssl.run("x509", "-outform", "DER", stdin=own))
    assert key.certificate() == own


@pytest.mark.parametrize("size", [1, 207, 208, 209, 4033, wire.ATTACHMENT_BYTES])
def test_attachment_of_any_size_comes_back(staffed, size):
    data = (bytes(range(255, -1, -1)) + b"\xff" * 600) * 20
    staffed.store.add("entry", None)
    staffed.store.set_attributes("entry", data[:size])
    staffed.power_cycle()
    assert staffed.store.attributes("entry") == data[:size]
    with pytest.raises(monpro.InputError, match="limit"):
        staffed.store.set_attributes("entry", data[: wire.ATTACHMENT_BYTES + 1])


def fill(device, count):
    with device.load_key(openssl.private_key("rsa-4096")) as key:
        for number in range(count):
            device.store.add(f"key-{number:028}", key)
            device.store.set_attributes(f"key-{number:028}", number.to_bytes(2) * 1024)


def test_full_store_refuses_and_still_changes_what_it_has(staffed):
    capacity = staffed.store.info()["capacity"]
    fill(staffed, capacity)
    with pytest.raises(monpro.DeviceError, match="store is full"):  # noqa: PT012
        for number in range(40):
            staffed.generate_key("P-256", name=f"more-{number}")
    for _ in range(30):
        staffed.store.set_policy(f"key-{0:028}", allow=["sign"])
        staffed.store.change_pin(PINS["admin"])
    staffed.delete_key(f"key-{1:028}")
    staffed.generate_key("P-256", name="after")
    staffed.power_cycle()
    assert staffed.store.attributes(f"key-{capacity - 1:028}") == (capacity - 1).to_bytes(2) * 1024


def test_sixteen_mebibytes_hold_1024_of_the_largest_keys_with_certificates(tmp_path):
    with NativeDevice(blank_flash(tmp_path / "flash", 16)) as device:
        device.store.init(PINS["admin"])
        assert device.store.info()["capacity"] == wire.STORED_KEYS
        fill(as_user(device, "admin"), wire.STORED_KEYS)
        device.power_cycle()
        keys = device.keys()
        assert len(keys) == wire.STORED_KEYS
        with pytest.raises(monpro.DeviceError, match="store is full"):
            device.generate_key("P-256", name="more")
        with pytest.raises(monpro.DeviceError, match="reply would be longer"):
            device._call(commands.LIST_KEYS)
        private = openssl.private_key("rsa-4096")
        signature = openssl.sign(private, MESSAGE)
        for key in keys[::50]:
            key.verify(signature, MESSAGE)
        loose = [device.load_key(openssl.private_key("P-256")) for _ in range(wire.KEY_SLOTS)]
        assert loose[-1].sign(MESSAGE)
        assert keys[-1].sign(MESSAGE) == signature


@pytest.mark.parametrize(("mebibytes", "capacity"), [(4, 13), (8, 668), (16, 1024), (32, 1024)])
def test_capacity_is_the_manuals(tmp_path, mebibytes, capacity):
    with NativeDevice(blank_flash(tmp_path / "flash", mebibytes)) as device:
        device.store.init(PINS["admin"])
        assert device.store.info()["capacity"] == capacity


def test_before_init_a_volatile_key_is_in_ram_and_takes_no_policy(blank):
    with pytest.raises(monpro.InputError, match="no key store yet"):
        blank.generate_key("P-256", name="key", allow=["sign"], volatile=True)
    assert not blank.generate_key("P-256", name="key", volatile=True).is_stored
    with pytest.raises(monpro.InputError, match="named keys in RAM"):
        blank.store.init(PINS["admin"])
    blank.delete_key("key")
    blank.store.init(PINS["admin"])
    with pytest.raises(monpro.InputError, match="already has a key store"):
        blank.store.init(PINS["bob"])


def test_stored_x942_key_stays_one(staffed):
    private = openssl.run("genpkey", "-algorithm", "DHX", "-pkeyopt", "group:ffdhe2048")
    staffed.load_key(private, name="x942")
    staffed.power_cycle()
    assert staffed.key("x942").public_key() == openssl.public_key(private)
