"""The power is cut at every flash operation of each change, which leaves that operation half done."""

import itertools
import shutil
from contextlib import suppress

import pytest

import monpro
from tests import openssl
from tests.store.flash_file import PAGE, copies_of, flip, overwrite
from tests.store.native_device import NativeDevice, blank_flash
from tests.store.people import PINS, as_user

NEW_PIN = b"alice's new PIN"
PASSPHRASE = b"of the tests' backup"
EVERY_CUT = pytest.param(1, marks=pytest.mark.full)


def as_admin(device):
    try:
        return as_user(device, "admin")
    except monpro.InputError:
        device.login("admin", NEW_PIN)
        return device


def state_of(device):
    """All that an admin can see, and whether each user's PIN and each key work."""
    if device.store.info()["state"] == "empty":
        return "empty"
    assert device.store.info().keys().isdisjoint({"lost_records"})
    store = as_admin(device).store
    assert all(entry.intact for entry in store.audit())
    assert store.check() == []
    keys = {entry.name: (entry, store.attributes(entry.name)) for entry in store.entries()}
    pins = {}
    for user in store.users():
        for pin in (PINS[user.name], NEW_PIN):
            with suppress(monpro.InputError):
                device.login(user.name, pin)
                pins[user.name] = pin
                break
        for key in (device.key(name) for name, (entry, _) in keys.items() if entry.owner == user.name):
            key.verify(key.sign(b""), b"")
    return pins, keys


def states_after_cuts(original, change, login="admin", stride=1):
    """Gives the state before, that after each cut, and that after the whole change."""
    flash = original.with_name("cut")
    states = []
    for cut_at in itertools.count(0, stride):
        shutil.copy(original, flash)
        is_done = False
        with suppress(monpro.DeviceError), NativeDevice(flash, cut_at=cut_at) as device:
            change(as_user(device, login) if login else device)
            is_done = True
        # Mending may lose the power too.
        with suppress(monpro.DeviceError), NativeDevice(flash, cut_at=cut_at % 3):
            pass
        with NativeDevice(flash) as device:
            states.append(state_of(device))
            if states[-1] != "empty":
                as_admin(device).generate_key("P-256", name="still-writes")
        if is_done:
            break
    return states


def assert_old_then_new(states):
    assert states[0] != states[-1]
    assert [state for state, _ in itertools.groupby(states)] == [states[0], states[-1]]


@pytest.fixture
def flash(staffed):
    as_user(staffed, "alice").load_key(openssl.private_key("P-256"), name="old")
    staffed.store.set_attributes("old", b"x" * 300)
    staffed.close()
    return staffed.flash


def test_init(tmp_path):
    assert_old_then_new(
        states_after_cuts(blank_flash(tmp_path / "flash"), lambda it: it.store.init(PINS["admin"]), None)
    )


@pytest.mark.parametrize(
    ("user", "change"),
    [
        pytest.param("alice", lambda it: it.load_key(openssl.private_key("rsa-1024"), name="new"), id="store"),
        pytest.param("alice", lambda it: it.delete_key("old"), id="delete"),
        pytest.param("alice", lambda it: it.store.set_attributes("old", b"y" * 4100), id="attach"),
        pytest.param("admin", lambda it: it.store.set_policy("old", owner="bob"), id="policy"),
        pytest.param("admin", lambda it: it.store.factory_reset(), id="factory reset"),
    ],
)
def test_change_is_whole_or_absent(flash, user, change):
    assert_old_then_new(states_after_cuts(flash, change, user))


@pytest.mark.parametrize("stride", [5, EVERY_CUT])
def test_new_pin(flash, stride):
    assert_old_then_new(states_after_cuts(flash, lambda it: it.store.change_pin(NEW_PIN), "alice", stride))


@pytest.mark.parametrize("stride", [23, EVERY_CUT])
@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda it: it.store.change_pin(NEW_PIN), id="an admin's new PIN"),
        pytest.param(lambda it: it.store.delete_user("bob"), id="an admin's deletion"),
    ],
)
def test_replacing_the_admins_scalar(flash, change, stride):
    with NativeDevice(flash) as device:
        store = as_user(device, "admin").store
        store.delete_user("bob")
        store.add_user("bob", PINS["bob"], "admin")
        device.generate_key("P-256", name="admins")
    assert_old_then_new(states_after_cuts(flash, change, stride=stride))


@pytest.mark.parametrize("stride", [5, EVERY_CUT])
def test_noting_that_a_key_is_in_a_backup(flash, stride):
    assert_old_then_new(states_after_cuts(flash, lambda it: it.store.backup(PASSPHRASE), stride=stride))


@pytest.mark.parametrize("stride", [5, EVERY_CUT])
def test_repairs(flash, stride):
    with NativeDevice(flash) as device:
        wanted = state_of(device)
        flip(device, copies_of(device, "old")[0] + 220)
        overwrite(device, copies_of(device, "admin")[0], bytes(PAGE))
    states = states_after_cuts(flash, lambda it: it.store.check(), None, stride)
    assert (len(states) > 3, states) == (True, [wanted] * len(states))


@pytest.mark.parametrize("stride", [3, EVERY_CUT])
def test_compaction(flash, stride):
    def change(device):
        device.store.set_attributes("old", b"z" * 1000)

    with NativeDevice(flash) as device:
        as_user(device, "alice")
        while not flash.read_bytes()[0x3CF800:0x3CFF00].strip(b"\xff"):
            device.store.set_attributes("old", b"x" * 300)
        while flash.read_bytes()[0x3CFC00:0x3CFF00] == b"\xff" * 0x300:
            device.store.set_attributes("old", b"x")
    assert flash.read_bytes()[0x3D0000] == 0xFF
    assert_old_then_new(states_after_cuts(flash, change, "alice", stride))
    assert flash.with_name("cut").read_bytes()[0x3C0000:0x3D0000] == b"\xff" * 0x10000


def test_dropping_the_logs_oldest_block(flash):
    with NativeDevice(flash) as device:
        store = as_user(device, "admin").store
        while flash.read_bytes()[0x3FFF00] == 0xFF:
            store.unlock_user("bob")
    assert_old_then_new(states_after_cuts(flash, lambda it: it.delete_key("old")))


@pytest.mark.parametrize("stride", [7, EVERY_CUT])
def test_interrupted_restore_can_be_run_again(flash, tmp_path, stride):
    with NativeDevice(flash) as device:
        backup, _ = as_user(device, "admin").store.backup(PASSPHRASE)
        wanted = state_of(device)
    with NativeDevice(blank_flash(tmp_path / "new")) as device:
        device.store.init(PINS["admin"])
    for cut_at in itertools.count(0, stride):
        shutil.copy(tmp_path / "new", flash)
        with suppress(monpro.DeviceError), NativeDevice(flash, cut_at=cut_at) as device:
            as_user(device, "admin").store.restore(backup, PASSPHRASE)
            break
        with NativeDevice(flash) as device:
            pins, keys = state_of(device)
            assert pins.items() <= wanted[0].items()
            assert keys.keys() <= wanted[1].keys()
            assert not any(it.problem for it in as_user(device, "admin").store.restore(backup, PASSPHRASE, all=True))
            assert state_of(device) == wanted
    assert cut_at > 5 * 5, "each of five records takes five operations"


def test_no_cut_gives_a_free_guess_or_hides_a_signature(flash):
    def guess(device):
        with pytest.raises(monpro.InputError, match="PIN is wrong"):
            device.login("alice", NEW_PIN)

    def sign(device):
        as_user(device, "alice").key("old").sign(b"")

    for attempt in (guess, sign):
        for cut_at in itertools.count():
            copy = shutil.copy(flash, flash.with_name("cut"))
            with suppress(monpro.DeviceError), NativeDevice(copy, cut_at=cut_at) as device:
                attempt(device)
                device._process.terminate()
                device._process.wait()
                device._process.returncode = 0
                break
        with NativeDevice(copy) as device:
            if attempt is sign:
                (entry,) = (it for it in as_user(device, "carol").store.audit() if it.action == "sign")
                assert (entry.count, entry.exact, entry.key) == (1024, False, "old")
            else:
                for _ in range(9):
                    guess(device)
                with pytest.raises(monpro.InputError, match="locked"):
                    as_user(device, "alice")
