"""The audit log: what it records, in how many entries, and that changing it shows."""

from datetime import UTC, datetime
from ipaddress import IPv4Address

import pytest

import monpro
from monpro.spec import commands, store_commands, wire
from monpro.store.audit import LogReading
from monpro.store.caller import Caller
from monpro.store.store import Store
from tests import openssl
from tests.store.flash_file import ENTRY_BYTES, LOG_START, flip, overwrite
from tests.store.people import PINS, as_user

PASSPHRASE = b"of the tests' backup"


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
    as_user(staffed, "bob")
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
        ("bob", "login", None, 1, "ok"),
        (None, "tamper", None, 1, "failed"),
        ("carol", "login", None, 1, "ok"),
    ]
    assert [it.sequence for it in entries if it.intact and it.exact] == list(range(1, 16))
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
    assert [it.sequence for it in entries if it.intact] == list(range(1020, 1610))
    assert story(entries[-2:-1]) == [("admin", "sign", "key", 1, "ok")]


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda it, entry: flip(it, entry + 24, 7), id="user"),
        pytest.param(lambda it, entry: flip(it, entry + 8, 7), id="time"),
        pytest.param(lambda it, entry: overwrite(it, entry + 15, bytes(9)), id="unkeyed"),
        pytest.param(lambda it, entry: flip(it, entry + ENTRY_BYTES + 24, 7), id="detail"),
        pytest.param(lambda it, entry: overwrite(it, entry, b"\xff" * ENTRY_BYTES), id="removed"),
        pytest.param(lambda it, entry: overwrite(it, LOG_START + 128, b"\xff" * 2 * ENTRY_BYTES), id="oldest removed"),
        pytest.param(lambda it, entry: overwrite(it, entry, it.flash.read_bytes()[entry + 256 :][:128]), id="copied"),
    ],
)
def test_changed_entry_breaks_the_chain(staffed, spoil):
    spoil(staffed, LOG_START + 3 * ENTRY_BYTES)
    staffed.power_cycle()
    assert not all(entry.intact for entry in staffed.store.audit())
    assert "chain is broken" in staffed.store.check_audit().problems[0]


def test_lowered_count_shows_as_the_whole_batch(staffed):
    key = staffed.generate_key("P-256", name="key")
    for _ in range(3):
        key.sign(b"")
    staffed.store.audit()
    newest = len(staffed.flash.read_bytes().rstrip(b"\xff")) - 1 & -ENTRY_BYTES
    flip(staffed, newest + 120, 3)
    assert [(it.count, it.exact) for it in staffed.store.audit() if it.action == "sign"] == [(wire.BATCH_USES, False)]


def since_now(device):
    """Gives what the log has gained by each call."""
    last = as_user(device, "admin").store.audit()[-1].sequence
    return lambda: device.store.audit(last)


def test_names_with_one_hash_are_counted_apart(staffed):
    keys = {name: staffed.generate_key("P-256", name=name) for name in ("costarring", "liquid")}
    gained = since_now(staffed)
    for name in ("costarring", "liquid", "liquid", "liquid"):
        keys[name].sign(b"")
    as_user(staffed, "bob")
    for name in ("costarring", "liquid", "liquid"):
        with pytest.raises(monpro.InputError):
            staffed.delete_key(name)
    as_user(staffed, "admin")
    counts = [(it.action, it.key, it.count) for it in gained() if it.key]
    assert counts == [
        ("sign", "costarring", 1),
        ("sign", "liquid", 3),
        ("delete", "costarring", 1),
        ("delete", "liquid", 2),
    ]


def test_batch_ends_at_an_administrative_entry_and_after_ten_minutes(staffed):
    key = staffed.generate_key("P-256", name="key")
    gained = since_now(staffed)
    key.sign(b"")
    staffed.store.unlock_user("bob")
    key.sign(b"")
    staffed.skip_20_seconds(29)
    key.sign(b"")
    staffed.skip_20_seconds(2)
    key.sign(b"")
    staffed.skip_20_seconds(31)
    staffed.power_cycle()
    entries = [it for it in gained() if it.action != "login"]
    assert [(it.action, it.count, it.exact) for it in entries] == [
        ("sign", 1, True),
        ("user-unlock", 1, True),
        ("sign", 2, True),
        ("sign", 1, True),
    ]
    times = [datetime.fromisoformat(it.time) for it in entries]
    assert (times[3] - times[2]).total_seconds() >= wire.BATCH_SECONDS


def test_entries_say_what_changed(staffed):
    store, private = staffed.store, openssl.private_key("P-256")
    key = staffed.load_key(private, name="key")
    gained = since_now(staffed)
    key.set_certificate(openssl.certificate(private))
    store.set_attributes("key", b"some")
    store.set_attributes("key", b"")
    store.set_policy("key", protect=True)
    store.set_policy("key", owner="alice", allow=["sign"], protect=False)
    store.configure(ip=IPv4Address("10.0.0.7"), link_key=bytes(range(32)))
    store.delete_user("carol")
    backup, _ = store.backup(PASSPHRASE)
    store.restore(backup, PASSPHRASE, check_only=True)
    store.restore(backup, PASSPHRASE, only_key=["key"])
    staffed.delete_key("key")
    store.restore(backup, PASSPHRASE, only_key=["key"], only_user=["bob"])
    assert {it.result for it in gained()} == {"ok"}
    assert [(it.action, it.key, it.subject, it.detail) for it in gained()] == [
        ("certificate", "key", None, None),
        ("attributes", "key", None, None),
        ("attributes", "key", None, "removed"),
        ("policy", "key", None, "protect"),
        ("policy", "key", None, "owner alice, allow sign, unprotect"),
        ("configure", None, None, "ip 10.0.0.7, new link key"),
        ("user-delete", None, "carol", None),
        *(("backup", None, user, None) for user in ("admin", "alice", "bob")),
        ("backup", "key", None, None),
        ("restore-check", None, None, None),
        ("restore", "key", None, "already there"),
        ("delete", "key", None, None),
        ("restore", None, "bob", "already there"),
        ("restore", "key", None, None),
        ("certificate", "key", None, "restored"),
    ]


def test_wrong_logins_between_refused_inits_push_nothing_out(staffed):
    gained = since_now(staffed)
    staffed.logout()
    for _ in range(150):
        for attempt in (lambda: staffed.login("bob", b"not the PIN"), lambda: staffed.store.init(PINS["bob"])):
            with pytest.raises(monpro.InputError):
                attempt()
        staffed._client.disconnect()
    as_user(staffed, "admin")
    denied = [it for it in gained() if it.result == "denied"]
    assert sum(it.count for it in denied) == 150
    assert len(denied) <= 32


def test_more_clients_than_logins_cost_no_entry_and_no_write(staffed):
    handle = as_user(staffed, "alice").generate_key("x25519", name="key")._slot.handle
    callers = [Caller(staffed._client) for _ in range(wire.LOGINS + 3)]
    for caller in callers:
        caller.log_in("alice", PINS["alice"])
    written = []
    for _ in range(2):
        for caller in callers:
            caller.call(commands.DERIVE, handle=handle, parameters=b"", input=b"\x09" + bytes(31))
        written.append(staffed.flash.read_bytes())
    assert written[0] == written[1]
    assert [it.count for it in as_user(staffed, "carol").store.audit() if it.action == "derive"] == [2 * len(callers)]


def test_entries_that_the_log_drops_during_a_reading_are_noticed(staffed, monkeypatch):
    other = Caller(staffed._client)
    other.log_in("admin", PINS["admin"])
    for _ in range(100):
        staffed.store.unlock_user("bob")
    run, pending = staffed._caller.run, [1100]

    def run_after_more_entries(command, values, *arguments):
        for _ in range(pending.pop() if values.get("cursor") and pending else 0):
            Store(other).unlock_user("bob")
        return run(command, values, *arguments)

    monkeypatch.setattr(staffed._caller, "run", run_after_more_entries)
    reading = staffed.store.check_audit()
    assert "dropped from the full log" in reading.problems[0]
    assert sum(not entry.intact for entry in reading.entries) == 1


def test_log_that_was_cut_back_is_noticed_also_when_it_has_grown_again(staffed):
    old = staffed.flash.read_bytes()
    staffed.store.delete_user("bob")
    assert not staffed.store.check_audit().problems
    overwrite(staffed, 0, old)
    staffed.power_cycle()
    for _ in range(3):
        assert "cut back" in staffed.store.check_audit().problems[0]
        staffed.store.unlock_user("bob")
    assert not staffed.store.check_audit(accept=True).problems
    assert not staffed.store.check_audit().problems


def test_follower_gets_each_entry_once_and_a_batch_with_its_count(staffed, monkeypatch):
    monkeypatch.setattr("monpro.store.audit.POLL_SECONDS", 0)
    key = staffed.generate_key("P-256", name="key")
    readings = staffed.store.follow_audit(since=5)
    assert [(it.sequence, it.action) for it in next(readings).entries] == [(6, "keygen")]
    key.sign(b"")
    assert next(readings).entries == []
    key.sign(b"")
    staffed.skip_20_seconds()
    assert story(next(readings).entries) == [("admin", "sign", "key", 2, "ok")]
    assert next(readings) == LogReading([], [])
