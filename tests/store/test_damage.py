"""A flash that is missing, protected, damaged or newer: each is named, and nothing is lost."""

import random
import struct
import threading

import pytest

import monpro
from monpro import board_checks, selftest
from monpro.spec.store import FLASH_DATA_START, Role
from tests import openssl
from tests.store import flash_file as layout
from tests.store.flash_file import addresses_of, copies_of, flip, forge, overwrite, ruin
from tests.store.people import PINS, as_user

PASSPHRASE = b"of the tests' backups"


@pytest.fixture
def stocked(staffed):
    for which, name in enumerate(("first", "second")):
        staffed.load_key(openssl.private_key("P-256", which), name=name)
    staffed.logout()
    return staffed


def assert_signs(device, name):
    key = as_user(device, "admin").key(name)
    key.verify(key.sign(b""), b"")


def lose_page(device, address):
    overwrite(device, address, bytes(layout.PAGE))


def logged(device, action):
    return [(it.key or it.subject, it.detail) for it in as_user(device, "admin").store.audit() if it.action == action]


@pytest.mark.parametrize("spoil", [lambda it, at: flip(it, at + 220), lose_page], ids=["bit", "page"])
@pytest.mark.parametrize("copy", range(2))
def test_only_admins_record_is_repaired_and_that_is_logged(stocked, spoil, copy):
    spoil(stocked, copies_of(stocked, "admin")[copy])
    stocked.power_cycle()
    assert (stocked.store.check(), stocked.store.info()["repairs"]) == ([], 1)
    assert_signs(stocked, "first")
    assert logged(stocked, "repair") == [("admin", "user")]
    assert len(copies_of(stocked, "admin")) == 2


def test_bit_that_flips_while_the_device_runs_is_repaired_by_the_next_use(stocked):
    flip(stocked, copies_of(stocked, "first")[0] + 220)
    assert_signs(stocked, "first")
    assert logged(stocked, "repair") == [("first", "key")]
    assert len(copies_of(stocked, "first")) == 1


def test_flipped_bit_in_the_next_free_page_costs_at_most_one_try(stocked):
    flash = stocked.flash.read_bytes()
    last = len(flash[: layout.START + layout.BLOCK - layout.PAGE].rstrip(b"\xff")) - 1
    overwrite(stocked, (last // layout.PAGE + 1) * layout.PAGE + layout.HEADER, b"\0")
    with pytest.raises(monpro.DeviceError, match="worn out"):
        as_user(stocked, "admin").generate_key("P-256", name="failed")
    stocked.generate_key("P-256", name="third")
    for name in ("first", "second", "third"):
        assert_signs(stocked, name)
    assert stocked.store.check() == []


def test_lost_charter_is_made_again_by_an_admins_login(stocked):
    before = layout.records_in(stocked.flash.read_bytes())[layout.CHARTER].content
    ruin(stocked, *addresses_of(stocked, layout.CHARTER))
    stocked.power_cycle()
    assert "an admin's next login" in stocked.store.check()[0]
    assert_signs(stocked, "first")
    assert stocked.store.check() == []
    assert layout.records_in(stocked.flash.read_bytes())[layout.CHARTER].content[84:244] == before[84:244]


def test_damaged_key_is_named_and_can_be_restored_while_others_work(stocked):
    backup, _ = as_user(stocked, "admin").store.backup(PASSPHRASE)
    ruin(stocked, *copies_of(stocked, "first"))
    stocked.power_cycle()
    with pytest.raises(monpro.DeviceError, match="record in the flash is damaged"):
        stocked.key("first")
    assert_signs(stocked, "second")
    assert [(entry.name, entry.damaged) for entry in stocked.store.entries()] == [("first", True), ("second", False)]
    assert "key first is damaged: an admin can `restore --only-key`" in selftest.outcome(board_checks.flash, stocked)
    assert [it.name for it in stocked.store.backup(PASSPHRASE, partial=True)[1] if it.problem] == ["first"]
    stocked.store.restore(backup, PASSPHRASE, only_key=["first"])
    assert_signs(stocked, "first")
    assert stocked.store.check() == []


def test_damaged_user_is_restored_and_gets_their_keys_back(stocked):
    as_user(stocked, "admin").store.set_policy("first", owner="bob")
    backup, _ = stocked.store.backup(PASSPHRASE)
    ruin(stocked, *copies_of(stocked, "bob"))
    stocked.power_cycle()
    with pytest.raises(monpro.DeviceError, match="user bob is damaged: another admin can restore"):
        as_user(stocked, "bob")
    as_user(stocked, "admin").store.restore(backup, PASSPHRASE, only_user=["bob"])
    assert as_user(stocked, "bob").key("first").sign(b"")


def lose_label(device, name):
    overwrite(device, copies_of(device, name)[0] + 4, bytes(24))


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        pytest.param(lambda it: ruin(it, *copies_of(it, "first")), "key first", id="key"),
        pytest.param(lambda it: ruin(it, *copies_of(it, "carol")), "user carol", id="user"),
        pytest.param(lambda it: ruin(it, addresses_of(it, layout.ATTRIBUTES + 1)[0]), "only its attr", id="attachment"),
        pytest.param(lambda it: lose_label(it, "first"), "unknown names", id="both copies of a label"),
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


def test_lost_record_is_remembered_until_a_whole_backup_is_restored(stocked):
    backup, _ = as_user(stocked, "admin").store.backup(PASSPHRASE)
    lose_label(stocked, "first")
    stocked.power_cycle()
    while b"first" in stocked.flash.read_bytes()[FLASH_DATA_START : layout.LOG_START]:
        stocked.store.set_attributes("second", bytes(8000))
    stocked.power_cycle()
    assert "`restore --all` from the last backup" in stocked.store.check()[0]
    assert len(logged(stocked, "loss")) == 1
    with pytest.raises(monpro.DeviceError, match="unknown names"):
        stocked.store.backup(PASSPHRASE)
    stocked.store.restore(backup, PASSPHRASE, all=True)
    stocked.power_cycle()
    assert stocked.store.check() == []
    assert_signs(stocked, "first")


def test_backup_names_the_keys_that_are_lost_with_their_owner(stocked):
    as_user(stocked, "admin").store.set_policy("first", owner="bob")
    ruin(stocked, *copies_of(stocked, "bob"))
    stocked.power_cycle()
    assert [it.name for it in stocked.store.backup(PASSPHRASE, partial=True)[1] if it.problem] == ["bob", "first"]


def test_role_cannot_be_changed_in_the_flash(stocked):
    forge(stocked, copies_of(stocked, "carol"), 4, bytes([Role.ADMIN]))
    with pytest.raises(monpro.DeviceError, match="damaged"):
        as_user(stocked, "carol")
    with pytest.raises(monpro.DeviceError, match="damaged"):
        as_user(stocked, "admin").store.change_pin(PINS["carol"], "carol")


def test_owner_cannot_be_changed_in_the_flash(stocked):
    alices_id = stocked.flash.read_bytes()[copies_of(stocked, "alice")[0] + 48 :][:4]
    forge(stocked, copies_of(stocked, "first"), 4, alices_id)
    assert stocked.store.entries()[0].owner == "alice"
    with pytest.raises(monpro.DeviceError, match="damaged"):
        assert as_user(stocked, "alice").key("first").sign(b"")


@pytest.mark.parametrize("offset", [0, 76, 84], ids=["flags", "quorum", "admins' point"])
def test_charter_cannot_be_changed_in_the_flash(stocked, offset):
    forge(stocked, addresses_of(stocked, layout.CHARTER), offset, b"\2\0\0\0")
    for user in ("admin", "alice"):
        with pytest.raises(monpro.DeviceError, match="damaged"):
            as_user(stocked, user)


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
    replace_labels(device, struct.pack("<7I", *words, mixed & ~0xFF | sum(32 - it.bit_count() for it in words)))


def replace_labels(device, label):
    for page in (0, layout.BLOCK - layout.PAGE):
        overwrite(device, FLASH_DATA_START + page, 2 * label)


@pytest.mark.parametrize(
    ("state", "message", "spoil"),
    [
        ("newer", "newer release", newer_label),
        ("damaged", "does not mount", lambda it: replace_labels(it, bytes(28))),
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
