"""Logins, wrong PINs, and who may send what."""

import unicodedata

import pytest

import monpro
from monpro.link.message import STATUS_CODES
from monpro.link.noise import Session
from monpro.spec import commands, protocol, store_commands, wire
from monpro.spec.algorithm import Use
from monpro.store import pins
from monpro.store.caller import Caller
from monpro.store.login import Login
from monpro.store.pake import Prover
from monpro.store.store import Store
from tests import openssl
from tests.store.people import PINS, ROLES, as_user

WRONG = b"not the PIN"
KEEPERS, EVERY_USER = {"admin", "alice", "bob"}, set(ROLES)
# From the manual. alice owns the key "hers", and any command that is not here is open to all.
WHO_MAY = {
    **dict.fromkeys(
        ["sign", "sign_batch", "start", "derive", "decapsulate", "decrypt", "wrap", "write_attachment"],
        frozenset({"alice"}),
    ),
    **dict.fromkeys(["load_key", "generate", "unwrap", "store_key"], KEEPERS),
    **dict.fromkeys(["delete_key", "change_pin", "rename_key", "narrow_policy"], frozenset({"alice", "admin"})),
    "wipe": EVERY_USER,
    **dict.fromkeys(["read_log", "export_log"], frozenset({"admin", "carol"})),
    **dict.fromkeys(
        "add_user unlock_user delete_user list_users set_policy restore_attachment backup_tag export_item restore_item "  # noqa: SIM905
        "check_item begin_restore finish_restore configure factory_reset set_quorum list_requests approve reject "
        "attest".split(),
        frozenset({"admin"}),
    ),
}
REFUSALS = {STATUS_CODES[name] for name in ("login_needed", "wrong_role", "not_owner")}


def fail_to_log_in(device, user, times, message="PIN is wrong"):
    for _ in range(times):
        with pytest.raises(monpro.InputError, match=message):
            device.login(user, WRONG)


@pytest.mark.parametrize("user", [None, *ROLES])
def test_every_command_is_open_only_to_its_roles(staffed, user):
    handle = as_user(staffed, "alice").load_key(openssl.private_key("rsa-1024"), name="hers")._slot.handle
    before = staffed.flash.read_bytes()
    refused = set()
    for command in protocol.COMMANDS:
        staffed.flash.write_bytes(before) if staffed.flash.read_bytes() != before else None
        staffed.power_cycle()
        as_user(staffed, user) if user else staffed.logout()
        values = {field.name: b"" if field.limit else 0 for field in command.request}
        values |= {"name": b"alice" if command.name == "change_pin" else b"hers", "handle": handle, "kind": 2}
        values |= {"use": Use.SIGN.value, "inputs": bytes(4)}
        if staffed._client.run(command, values, None, staffed._caller._login).status in REFUSALS:
            refused.add(command.name)
        staffed.logout()
    assert refused == {name for name, users in WHO_MAY.items() if user not in users}


def test_ten_wrong_pins_in_a_row_lock_until_an_admin_unlocks(staffed):
    fail_to_log_in(staffed, "alice", 9)
    as_user(staffed, "alice")
    fail_to_log_in(staffed, "alice", 5)
    staffed.power_cycle()
    fail_to_log_in(staffed, "alice", 5)
    with pytest.raises(monpro.InputError, match="alice: the user is locked"):
        as_user(staffed, "alice")
    assert [user.name for user in as_user(staffed, "admin").store.users() if user.locked] == ["alice"]
    staffed.store.unlock_user("alice")
    as_user(staffed, "alice")


def test_wrong_pins_stay_counted_when_their_page_fills(staffed):
    for _ in range(60):
        as_user(staffed, "bob")
    fail_to_log_in(staffed, "bob", 10)
    fail_to_log_in(staffed, "bob", 1, "locked")


def test_admin_waits_at_most_a_minute_also_after_a_reset(staffed):
    fail_to_log_in(staffed, "admin", 10)
    for _ in range(3):
        fail_to_log_in(staffed, "admin", 1, r"wait \d+ s more")
        staffed.skip_20_seconds(3)
        fail_to_log_in(staffed, "admin", 1)
    staffed.power_cycle()
    with pytest.raises(monpro.InputError, match=r"wait (60|5\d) s more"):
        as_user(staffed, "admin")
    staffed.skip_20_seconds(3)
    as_user(staffed, "admin")


def test_one_link_carries_many_logins_and_each_is_checked(staffed):
    handle = as_user(staffed, "alice").generate_key("x25519", name="hers")._slot.handle
    callers = [Caller(staffed._client) for _ in range(wire.LOGINS + 8)]
    for number, caller in enumerate(callers):
        caller.log_in(user := ("alice", "bob")[number % 2], PINS[user])
    logins = [caller._login for caller in callers]
    for caller in reversed(callers):
        reply = caller.run(commands.DERIVE, {"handle": handle, "parameters": b"", "input": b"\x09" + bytes(31)})
        assert reply.status == STATUS_CODES["ok" if caller.user == "alice" else "not_owner"]
    assert sum(caller._login is login for caller, login in zip(callers, logins, strict=True)) == wire.LOGINS >= 64


def test_request_under_a_login_cannot_be_repeated_or_changed(staffed):
    login, client = staffed._caller._login, staffed._client
    fields = {"login": login._number, "sealing": wire.Sealing.TAG}
    request = store_commands.LIST_USERS.opcode.to_bytes(4, "little") + bytes(4)
    counter, tag = login._session.tag(wire.Sealing.TAG, request)
    forged, sent = request[:4] + b"\1\0\0\0" + tag, request + tag
    statuses = [
        client.run(store_commands.WITH_LOGIN, fields | {"counter": counter, "message": it}).status
        for it in (forged, sent, sent)
    ]
    assert statuses == [STATUS_CODES[name] for name in ("login_ended", "ok", "login_ended")]


def test_reply_that_was_to_be_hidden_cannot_be_had_in_plain(staffed):
    login, request = staffed._caller._login, store_commands.LIST_USERS.opcode.to_bytes(4, "little") + bytes(4)
    counter, tag = login._session.tag(wire.Sealing.REPLY, request)
    fields = {"login": login._number, "counter": counter, "message": request + tag}
    plain, hidden = (
        staffed._client.run(store_commands.WITH_LOGIN, fields | {"sealing": sealing})
        for sealing in (wire.Sealing.TAG, wire.Sealing.REPLY)
    )
    assert plain.status == STATUS_CODES["login_ended"]
    assert b"alice" not in hidden.fields.message
    assert b"alice" in login._session.unseal(counter, hidden.fields.message)


@pytest.mark.parametrize("cause", ["wipe", "tamper", "new PIN"])
def test_library_logs_in_again_after_a_reset_but_not_after(staffed, cause):
    key = as_user(staffed, "alice").generate_key("P-256", name="key")
    staffed.power_cycle()
    assert key.sign(b"")
    admin = Caller(staffed._client)
    admin.log_in("admin", PINS["admin"])
    if cause == "wipe":
        assert admin.call(commands.WIPE).stored_keys == 1
    elif cause == "new PIN":
        Store(admin).change_pin(PINS["alice"], "alice")
    staffed.power_cycle(tampered=cause == "tamper")
    staffed.power_cycle()
    with pytest.raises(monpro.InputError, match="log in again"):
        key.sign(b"")
    as_user(staffed, "alice")
    assert key.sign(b"")


def test_refused_pin_is_not_tried_again(staffed):
    key = staffed.generate_key("P-256", name="key")
    staffed.login_when_needed("admin", lambda: WRONG)
    for _ in range(12):
        with pytest.raises(monpro.InputError, match="PIN is wrong"):
            key.sign(b"")
    assert [entry.count for entry in as_user(staffed, "admin").store.audit() if entry.result == "denied"] == [1]


def test_users_come_and_go(staffed):
    store = staffed.store
    as_user(staffed, "alice").generate_key("P-256", name="key")
    store.change_pin("une autre clé, plus longue")
    with pytest.raises(monpro.InputError, match="PIN is wrong"):
        as_user(staffed, "alice")
    staffed.login("alice", "une autre clé, plus longue".encode())
    as_user(staffed, "carol").store.change_pin(b"carol's new PIN")
    as_user(staffed, "admin")
    for user, cause in (("alice", "owns keys"), ("admin", "last admin"), ("dave", "no user")):
        with pytest.raises(monpro.InputError, match=cause):
            store.delete_user(user)
    with pytest.raises(monpro.InputError, match="already has a user"):
        store.add_user("bob", PINS["bob"])
    with pytest.raises(monpro.InputError, match="15 characters"):
        store.add_user("dave", "ü" * 14)
    store.add_user("second", PINS["admin"], "admin")
    store.delete_user("admin")
    staffed.login("second", PINS["admin"])
    assert [user.name for user in store.users()] == ["alice", "bob", "carol", "second"]


def test_tampering_destroys_only_a_store_that_asked_for_it(blank):
    blank.store.init(PINS["admin"], erase_on_tamper=True)
    as_user(blank, "admin").generate_key("P-256", name="key")
    blank.power_cycle()
    assert blank.store.info()["keys"] == 1
    blank.power_cycle(tampered=True)
    assert blank.store.info()["state"] == "empty"
    assert len(blank.flash.read_bytes().replace(b"\xff", b"")) <= 2 * (2 * 28 + 4), "a block's labels and a mark"


def test_cheap_stretching_is_refused():
    with pytest.raises(monpro.InputError, match="scrypt"):
        pins.stretch(WRONG, bytes(16) + bytes([14, 8, 3, 0]))


def test_shorter_pin_that_exists_keeps_working(staffed):
    credential = pins.PinKeys.derive(b"12345678", pins.new_stretching()).credential
    staffed._call(store_commands.CHANGE_PIN, name=b"bob", is_same_pin=False, credential=credential)
    staffed.login("bob", "12345678")
    assert staffed.generate_key("P-256", name="key").is_stored


@pytest.mark.parametrize(("given", "typed"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_new_pin_and_passphrase_match_in_either_form(staffed, given, typed):
    first, second = (unicodedata.normalize(form, "une clé très sûre, déjà") for form in (given, typed))
    staffed.store.change_pin(first)
    backup, _ = staffed.store.backup(first)
    staffed.login("admin", second)
    assert staffed.store.restore(backup, second, check_only=True)
    for attempt in (lambda it: staffed.store.restore(backup, it), lambda it: staffed.login("admin", it)):
        for wrong in (second + " ", unicodedata.normalize("NFC", second).encode("latin-1")):
            with pytest.raises(monpro.InputError, match=r"space at its end.*encoding"):
                attempt(wrong)


def test_unfinished_logins_lock_nobody_and_carry_no_request(staffed):
    share = Prover((1, 1), (b"", b"", b"")).share
    for _ in range(wire.WRONG_PINS + 1):
        begun = staffed._call(store_commands.BEGIN_LOGIN, name=b"alice", time=0, share=share)
    envelope = Login(begun.login, Session(bytes(32), bytes(32)), staffed._client.epoch)
    assert staffed._client.run(store_commands.LOGOUT, {}, None, envelope).status == STATUS_CODES["login_ended"]
    as_user(staffed, "alice")
