"""The audit log: what it records, in how many entries, and that changing it shows."""

from datetime import UTC, datetime

import pytest

import monpro
from monpro.spec import commands, store_commands, wire
from tests.store.people import as_user
from tests.store.test_damage import flip, overwrite

LOG_START, ENTRY_BYTES = 0x3E0000, 128


def story(entries):
    return [(it.user, it.action, it.key or it.subject, it.count, it.result) for it in entries]


def test_log_tells_who_did_what(staffed):
    key = as_user(staffed, "alice").generate_key("P-256", name="key")
    for _ in range(3):
        key.sign(b"")
    for attempt in (
        lambda: key.exchange(key) and staffed.store.users(),
        lambda: staffed.generate_key("P-256", name="key"),
    ):
        with pytest.raises(monpro.InputError):
            attempt()
    for _ in range(2):
        with pytest.raises(monpro.InputError):
            staffed.login("bob", b"not the PIN")
    staffed.power_cycle(tampered=True)
    entries = as_user(staffed, "carol").store.audit()
    assert story(entries) == [
        ("admin", "init", None, 1, "ok"),
        ("admin", "login", None, 1, "ok"),
        *(("admin", "user-add", name, 1, "ok") for name in ("alice", "bob", "carol")),
        ("alice", "login", None, 1, "ok"),
        ("alice", "keygen", "key", 1, "ok"),
        ("alice", "sign", "key", 3, "ok"),
        ("alice", "derive", "key", 1, "ok"),
        ("alice", "user-list", None, 1, "denied"),
        ("alice", "keygen", "key", 1, "failed"),
        ("bob", "login", None, 2, "denied"),
        (None, "tamper", None, 1, "failed"),
        ("carol", "login", None, 1, "ok"),
    ]
    assert [it.sequence for it in entries if it.intact and it.exact] == list(range(1, 15))
    assert abs(datetime.now(UTC) - datetime.fromisoformat(entries[-1].time)).total_seconds() < 60


def test_uses_are_counted_in_batches(staffed):
    key = staffed.generate_key("x25519", name="key")
    for _ in range(wire.BATCH_USES + 6):
        staffed._call(commands.DERIVE, handle=key._slot.handle, parameters=b"", input=b"\x09" + bytes(31))
    assert [it.count for it in staffed.store.audit() if it.action == "derive"] == [wire.BATCH_USES, 6]


def test_strangers_cannot_flush_the_log(staffed):
    staffed.logout()
    for number in range(300):
        staffed._client.run(store_commands.DELETE_USER, {"name": b"name-%d" % number})
    denied = [entry.count for entry in as_user(staffed, "admin").store.audit() if entry.result == "denied"]
    assert (sum(denied), len(denied)) == (300, 9)


def test_full_log_drops_its_oldest_entries_and_signing_goes_on(staffed):
    key = staffed.generate_key("P-256", name="key")
    key.sign(b"")
    for _ in range(1600):
        staffed.store.unlock_user("bob")
    key.sign(b"")
    staffed.logout()
    staffed.power_cycle()
    entries = as_user(staffed, "admin").store.audit()
    assert [it.sequence for it in entries if it.intact] == list(range(1023, 1610))
    assert story(entries[-2:-1]) == [("admin", "sign", "key", 1, "ok")]


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda it, entry: flip(it, entry + 24), id="user"),
        pytest.param(lambda it, entry: flip(it, entry + 8), id="time"),
        pytest.param(lambda it, entry: flip(it, entry + 15), id="unkeyed"),
        pytest.param(lambda it, entry: overwrite(it, entry, b"\xff" * ENTRY_BYTES), id="removed"),
        pytest.param(lambda it, entry: overwrite(it, LOG_START + 128, b"\xff" * 2 * ENTRY_BYTES), id="oldest removed"),
        pytest.param(lambda it, entry: overwrite(it, entry, it.flash.read_bytes()[entry + 128 :][:128]), id="copied"),
    ],
)
def test_changed_entry_breaks_the_chain(staffed, spoil):
    spoil(staffed, LOG_START + 3 * ENTRY_BYTES)
    staffed.power_cycle()
    assert not all(entry.intact for entry in staffed.store.audit())


def test_lowered_count_shows_as_the_whole_batch(staffed):
    key = staffed.generate_key("P-256", name="key")
    for _ in range(3):
        key.sign(b"")
    (entry,) = (it for it in staffed.store.audit() if it.action == "sign")
    flip(staffed, LOG_START + entry.sequence * ENTRY_BYTES + 120, 1)
    assert [(it.count, it.exact) for it in staffed.store.audit() if it.action == "sign"] == [(wire.BATCH_USES, False)]
