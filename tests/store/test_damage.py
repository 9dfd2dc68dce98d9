"""A flash that is missing, protected, damaged or newer: each is named, and nothing is lost."""

import hashlib
import random
import struct
import threading

import pytest

import monpro
from monpro import board_checks, selftest
from monpro.spec.store import FLASH_DATA_START, Role
from tests import openssl
from tests.store.native_device import NativeDevice, blank_flash
from tests.store.people import PINS, as_user

PASSPHRASE = b"of the tests' backups"


def overwrite(device, offset, data):
    with device.flash.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def flip(device, offset, bit=0):
    overwrite(device, offset, bytes([device.flash.read_bytes()[offset] ^ 1 << bit]))


@pytest.fixture
def stocked(staffed):
    for which, name in enumerate(("first", "second")):
        staffed.load_key(openssl.private_key("P-256", which), name=name)
    staffed.logout()
    return staffed


def assert_signs(device, name):
    key = as_user(device, "admin").key(name)
    key.verify(key.sign(b""), b"")


def record_of(device, name):
    return device.flash.read_bytes().index(name, FLASH_DATA_START) & ~0xFF


def test_damaged_key_is_named_and_can_be_restored_while_others_work(stocked):
    backup, _ = as_user(stocked, "admin").store.backup(PASSPHRASE)
    flip(stocked, record_of(stocked, b"first") + 220)
    stocked.power_cycle()
    with pytest.raises(monpro.DeviceError, match="record in the flash is damaged"):
        stocked.key("first")
    assert_signs(stocked, "second")
    assert [(entry.name, entry.damaged) for entry in stocked.store.entries()] == [("first", True), ("second", False)]
    assert [it.name for it in stocked.store.backup(PASSPHRASE, partial=True)[1] if it.problem] == ["first"]
    stocked.store.restore(backup, PASSPHRASE, only_key=["first"])
    assert_signs(stocked, "first")


def lose_label(device, name):
    overwrite(device, record_of(device, name) + 4, bytes(24))


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        pytest.param(lambda it: flip(it, record_of(it, b"first") + 220), "key first", id="key"),
        pytest.param(lambda it: flip(it, record_of(it, b"carol") + 220), "user carol", id="user"),
        pytest.param(lambda it: flip(it, record_of(it, b"beside it") + 50), "only its attributes", id="attachment"),
        pytest.param(lambda it: lose_label(it, b"first"), "unknown names", id="both copies of a label"),
    ],
)
def test_backup_that_would_lack_something_is_refused_unless_partial(stocked, spoil, named):
    as_user(stocked, "admin").store.set_attributes("second", b"beside it")
    spoil(stocked)
    stocked.power_cycle()
    with pytest.raises(monpro.DeviceError, match=f"would lack .*{named}.*--partial"):
        stocked.store.backup(PASSPHRASE)
    content, outcomes = stocked.store.backup(PASSPHRASE, partial=True)
    assert sum(outcome.problem is not None for outcome in outcomes) == 1
    assert "second" in [it.name for it in stocked.store.restore(content, PASSPHRASE, check_only=True)]


def test_lost_record_is_remembered_after_its_block_is_used_again(stocked):
    lose_label(stocked, b"first")
    stocked.power_cycle()
    for _ in range(3):
        as_user(stocked, "admin").store.set_policy("second", protect=True)
        stocked.wipe()
        stocked.power_cycle()
    assert b"first" not in stocked.flash.read_bytes()[FLASH_DATA_START:][: 2 << 16]
    with pytest.raises(monpro.DeviceError, match="unknown names"):
        as_user(stocked, "admin").store.backup(PASSPHRASE)


def test_keys_of_a_user_whom_the_backup_lacks_go_to_admin(stocked, tmp_path):
    as_user(stocked, "admin").store.set_policy("first", owner="bob")
    flip(stocked, record_of(stocked, b"bob") + 220)
    stocked.power_cycle()
    content, _ = stocked.store.backup(PASSPHRASE, partial=True)
    with NativeDevice(blank_flash(tmp_path / "second")) as second:
        second.store.init(PINS["admin"])
        as_user(second, "admin").store.restore(content, PASSPHRASE)
        assert_signs(second, "first")


def test_any_one_flipped_bit_costs_at_most_its_own_record(stocked):
    original, start = stocked.flash.read_bytes(), record_of(stocked, b"first")
    draw = random.Random(1)
    headers = [*range(FLASH_DATA_START, FLASH_DATA_START + 68, 4), *range(start, start + 48, 2)]
    for offset in [*headers, *draw.sample(range(start + 48, start + 256), 12)]:
        overwrite(stocked, FLASH_DATA_START, original[FLASH_DATA_START:])
        flip(stocked, offset, draw.randrange(8))
        stocked.power_cycle()
        assert_signs(stocked, "second")
        if offset in headers and offset - start not in range(28, 36):
            assert_signs(stocked, "first")
        else:
            with pytest.raises(monpro.DeviceError, match="damaged"):
                stocked.key("first")
            stocked.delete_key("first")
        stocked.logout()


def forge(device, start, offset, data):
    """Changes a record's bytes, and mends its digest."""
    content = bytearray(device.flash.read_bytes())
    content[start + 48 + offset : start + 48 + offset + len(data)] = data
    (size,) = struct.unpack_from("<H", content, start + 6)
    content[start + 28 : start + 36] = hashlib.sha256(content[start + 48 : start + 48 + size]).digest()[:8]
    overwrite(device, 0, content)
    device.power_cycle()


def test_role_cannot_be_changed_in_the_flash(stocked):
    forge(stocked, record_of(stocked, b"carol"), 4, bytes([Role.ADMIN]))
    with pytest.raises(monpro.DeviceError, match="damaged"):
        as_user(stocked, "carol")
    with pytest.raises(monpro.DeviceError, match="damaged"):
        as_user(stocked, "admin").store.change_pin(PINS["carol"], "carol")


def test_owner_cannot_be_changed_in_the_flash(stocked):
    alices_id = stocked.flash.read_bytes()[record_of(stocked, b"alice") + 48 :][:4]
    forge(stocked, record_of(stocked, b"first"), 4, alices_id)
    assert stocked.store.entries()[0].owner == "alice"
    with pytest.raises(monpro.DeviceError, match="damaged"):
        assert as_user(stocked, "alice").key("first").sign(b"")


def test_protected_flash_allows_no_login_and_all_that_is_public(stocked):
    before = stocked.flash.read_bytes()
    stocked.power_cycle(protected=True)
    for pin in (PINS["admin"], b"not the PIN"):
        with pytest.raises(monpro.DeviceError, match="write-protected"):
            stocked.login("admin", pin)
    assert stocked.key("first").public_key() == openssl.public_key(openssl.private_key("P-256", 0))
    assert stocked.flash.read_bytes() == before


def newer_label(device):
    words = list(struct.unpack_from("<6I", device.flash.read_bytes(), FLASH_DATA_START))
    words[1] += 1
    mixed = 0
    for word in words:
        mixed = (mixed + word + 1) * 0x9E3779B1 % 2**32
    overwrite(
        device,
        FLASH_DATA_START,
        2 * struct.pack("<7I", *words, mixed & ~0xFF | sum(32 - it.bit_count() for it in words)),
    )


@pytest.mark.parametrize(
    ("state", "message", "spoil"),
    [
        ("newer", "newer release", newer_label),
        ("damaged", "does not mount", lambda it: overwrite(it, FLASH_DATA_START, bytes(64))),
        ("damaged", "does not mount", lambda it: overwrite(it, FLASH_DATA_START, b"\xff" * 0x10000)),
        ("damaged", "does not mount", lambda it: overwrite(it, FLASH_DATA_START, random.Random(1).randbytes(0x40000))),
        ("no flash", "does not answer", lambda it: None),
    ],
)
def test_store_that_does_not_mount_is_never_taken_for_none(stocked, state, message, spoil):
    spoil(stocked)
    before = stocked.flash.read_bytes()
    stocked.power_cycle(missing=state == "no flash")
    assert stocked.store.info()["state"] == state
    assert selftest.outcome(board_checks.flash, stocked).startswith("FAILED: the ")
    for attempt in (
        lambda: stocked.store.init(PINS["admin"]),
        lambda: stocked.generate_key("P-256", name="key"),
        lambda: stocked.key("first"),
        stocked.keys,
        stocked.store.factory_reset,
    ):
        with pytest.raises(monpro.DeviceError, match=message):
            attempt()
    assert stocked.generate_key("P-256").sign(b"")
    stocked.wipe()
    assert stocked.flash.read_bytes() == before
    if state != "no flash":
        threading.Timer(0.5, stocked.press_button).start()
        stocked.store.factory_reset(button=True)
        stocked.store.init(PINS["admin"])
        assert as_user(stocked, "admin").generate_key("P-256", name="first").is_stored


def test_earlier_press_of_the_button_does_not_count(stocked, monkeypatch):
    monkeypatch.setattr("monpro.store.store.BUTTON_SECONDS", 0.3)
    stocked.press_button()
    with pytest.raises(monpro.InputError, match="not pressed"):
        stocked.store.factory_reset(button=True)
    assert stocked.store.info()["keys"] == 2
