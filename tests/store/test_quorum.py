"""Two-person control."""

import hashlib
from contextlib import suppress
from ipaddress import IPv4Address

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key

import monpro
from monpro.link.message import STATUS_CODES
from monpro.spec import commands, protocol, store_commands, wire
from monpro.spec.algorithm import Use
from monpro.spec.store import Policy, Role
from monpro.spec.wire import Wrapping
from monpro.store.backup_file import unpack
from monpro.store.pins import PinKeys
from tests import openssl
from tests.store import flash_file as layout
from tests.store.native_device import NativeDevice, blank_flash
from tests.store.people import PINS as STAFFS_PINS

ADMINS = ("admin", "dave", "erin")
PINS = STAFFS_PINS | {name: f"the long PIN of {name}".encode() for name in ADMINS[1:]}
NEW_PIN, PASSPHRASE = b"a PIN that is quite new", b"of the tests' backup"
PRIVATE = openssl.private_key("P-256")


def as_user(device, name):
    device.login(name, PINS[name])
    return device


def refusal(action):
    with pytest.raises(monpro.Error) as caught:
        action()
    return caught.value.status


def approve_all(device, *admins):
    """The user who was logged in is so again afterwards."""
    user = device._caller.user
    for admin in admins:
        for request in as_user(device, admin).store.approvals():
            if admin != request.user and admin not in request.approved_by:
                device.store.approve(request.id)
    as_user(device, user)


def approved(device, action, *admins):
    assert refusal(action) == "approval_needed"
    approve_all(device, *(admins or ["dave"]))
    return action()


def waiting(device):
    user, requests = device._caller.user, as_user(device, "erin").store.approvals()
    as_user(device, user)
    return requests


@pytest.fixture
def ruled(staffed):
    """Three admins, of whom two must agree. alice owns `hers`, which is exportable, and `seal`."""
    for name in ADMINS[1:]:
        staffed.store.add_user(name, PINS[name], "admin")
    as_user(staffed, "alice").load_key(PRIVATE, name="hers", exportable=True)
    staffed.generate_key("aes-256", name="seal")
    as_user(staffed, "admin").store.set_quorum(2)
    return staffed


CHANGES = {
    "user-add": (lambda it: it.store.add_user("new", NEW_PIN, "admin"), None, "user new, role admin"),
    "user-pin": (lambda it: it.store.change_pin(NEW_PIN, "bob"), None, "user bob"),
    "user-unlock": (lambda it: it.store.unlock_user("bob"), None, "user bob"),
    "user-delete": (lambda it: it.store.delete_user("bob"), None, "user bob"),
    "policy": (lambda it: it.store.set_policy("hers", owner="admin"), "hers", "owner admin"),
    "configure": (lambda it: it.store.configure(ip=IPv4Address("10.0.0.7")), None, "ip 10.0.0.7"),
    "quorum": (lambda it: it.store.set_quorum(3), None, "quorum 3"),
    "backup": (lambda it: it.store.backup(PASSPHRASE), None, None),
    "delete": (lambda it: it.delete_key("hers"), "hers", None),
    "factory-reset": (lambda it: it.store.factory_reset(), None, None),
}


@pytest.mark.parametrize("action", CHANGES)
def test_change_waits_is_shown_and_then_runs_once(ruled, action):
    change, key, detail = CHANGES[action]
    records = layout.records_in(ruled.flash.read_bytes())
    assert [refusal(lambda: change(ruled)) for _ in range(2)] == ["approval_needed"] * 2
    assert layout.records_in(ruled.flash.read_bytes()) == records
    (request,) = ruled.store.approvals()
    assert (request.user, request.action, request.key, request.detail) == ("admin", action, key, detail)
    approve_all(ruled, "dave")
    assert ruled.store.approvals()[0].approved_by == ("dave",)
    change(ruled)
    if action != "factory-reset":
        assert ruled.store.approvals() == []
        assert refusal(lambda: change(ruled)) in ("approval_needed", "unknown_name")


def test_every_step_is_logged(ruled):
    since = ruled.store.audit()[-1].sequence
    approved(ruled, lambda: ruled.store.set_policy("hers", protect=True))
    refusal(lambda: ruled.store.delete_user("bob"))
    ruled.store.reject(rejected := ruled.store.approvals()[0].id)
    entries = [it for it in ruled.store.audit(since) if it.action != "login"]
    assert all(it.intact and it.exact and it.result == "ok" for it in entries)
    assert [(it.user, it.action, it.key or it.subject, it.detail) for it in entries] == [
        ("admin", "request", "hers", "policy: protect"),
        ("dave", "approve", "hers", f"request {entries[0].sequence}, policy"),
        ("admin", "policy", "hers", f"protect, request {entries[0].sequence}"),
        ("admin", "request", "bob", "user-delete"),
        ("admin", "reject", "bob", f"request {rejected}, user-delete"),
    ]


def test_nobody_approves_their_own_request_or_counts_twice(ruled):
    approved(ruled, lambda: ruled.store.set_quorum(3))
    refusal(change := lambda: ruled.store.unlock_user("bob"))
    (request,) = ruled.store.approvals()
    assert refusal(lambda: ruled.store.approve(request.id)) == "own_request"
    assert refusal(lambda: as_user(ruled, "alice").store.approve(request.id)) == "wrong_role"
    as_user(ruled, "dave").store.approve(request.id)
    assert refusal(lambda: as_user(ruled, "dave").store.approve(request.id)) == "approved_already"
    as_user(ruled, "admin")
    approved(ruled, change, "erin")


def test_approval_binds_the_sender_and_the_arguments(ruled):
    refusal(lambda: ruled.store.add_user("new", NEW_PIN))
    refusal(lambda: ruled.store.configure(link_key=bytes(32)))
    approve_all(ruled, "dave")
    assert refusal(lambda: ruled.store.add_user("new", NEW_PIN, "admin")) == "approval_changed"
    assert refusal(lambda: ruled.store.configure(link_key=bytes(31) + b"\1")) == "approval_changed"
    assert refusal(lambda: as_user(ruled, "erin").store.add_user("new", NEW_PIN)) == "approval_needed"
    as_user(ruled, "admin").store.add_user("new", NEW_PIN)


def test_approval_does_not_pass_to_another_key_of_that_name(ruled):
    refusal(lambda: ruled.delete_key("hers"))
    approve_all(ruled, "dave")
    ruled.store.rename("hers", "aside")
    ruled.store.rename("seal", "hers")
    assert refusal(lambda: ruled.delete_key("hers")) == "approval_changed"


def test_request_expires_after_an_hour(ruled):
    refusal(change := lambda: ruled.store.unlock_user("bob"))
    approve_all(ruled, "dave")
    ruled.skip_20_seconds(175)
    (request,) = ruled.store.approvals()
    ruled.skip_20_seconds(5)
    assert ruled.store.approvals() == []
    assert (last := ruled.store.audit()[-1]).intact
    assert (last.action, last.detail) == ("expire", f"request {request.id}, user-unlock")
    assert refusal(lambda: ruled.store.approve(request.id)) == "request_expired"
    assert [refusal(change), refusal(change)] == ["approval_expired", "approval_needed"]


@pytest.mark.parametrize("ending", ["power_cycle", "wipe"])
def test_reset_ends_what_waits(ruled, ending):
    refusal(change := lambda: ruled.store.unlock_user("bob"))
    approve_all(ruled, "dave")
    (request,) = ruled.store.approvals()
    getattr(ruled, ending)()
    assert refusal(lambda: as_user(ruled, "erin").store.approve(request.id)) == "request_reset"
    assert refusal(lambda: ruled.store.approve(request.id - 1)) == "unknown_request"
    as_user(ruled, "admin")
    assert refusal(change) == "approval_needed"


def test_approval_of_an_admin_who_has_a_new_pin_counts_no_longer(ruled):
    refusal(change := lambda: ruled.store.unlock_user("bob"))
    approve_all(ruled, "dave")
    as_user(ruled, "dave").store.change_pin(NEW_PIN)
    as_user(ruled, "admin")
    assert refusal(change) == "approval_needed"


def test_no_change_leaves_fewer_admins_than_the_quorum(ruled):
    assert refusal(lambda: approved(ruled, lambda: ruled.store.set_quorum(4))) == "too_few_admins"
    approved(ruled, lambda: ruled.store.delete_user("erin"))
    assert refusal(lambda: approved(ruled, lambda: ruled.store.delete_user("dave"))) == "too_few_admins"
    assert refusal(lambda: approved(ruled, lambda: ruled.store.set_policy("hers", approvals=3))) == "too_few_admins"
    ruled.power_cycle()
    assert ruled.store.info()["quorum"] == 2


def test_operator_needs_the_whole_quorum_but_not_for_daily_work(ruled):
    as_user(ruled, "alice").store.change_pin(PINS["alice"])
    ruled.generate_key("P-256", name="passing", volatile=True).sign(b"")
    ruled.delete_key("passing")
    assert refusal(lambda: approved(ruled, lambda: ruled.delete_key("hers"))) == "approval_needed"
    approve_all(ruled, "erin")
    ruled.delete_key("hers")


def test_one_user_cannot_crowd_out_the_others(ruled):
    refusal(lambda: ruled.store.unlock_user("bob"))
    as_user(ruled, "dave")
    for number in range(wire.WAITING_REQUESTS):
        refusal(lambda number=number: ruled.store.unlock_user(f"user{number}"))
    assert [it.user for it in ruled.store.approvals()] == ["admin", *["dave"] * wire.WAITING_PER_USER]


def test_approvals_for_a_key_need_a_quorum(staffed):
    staffed.generate_key("P-256", name="key")
    assert refusal(lambda: staffed.store.set_policy("key", approvals=1)) == "no_quorum"


@pytest.fixture
def guarded(ruled):
    """Each use of alice's keys needs one admin."""
    for name in ("hers", "seal"):
        approved(ruled, lambda name=name: ruled.store.set_policy(name, approvals=1))
    return as_user(ruled, "alice")


def test_each_signature_is_approved_by_its_digest(guarded):
    key = guarded.key("hers")
    assert refusal(lambda: key.sign(b"good")) == "approval_needed"
    (request,) = waiting(guarded)
    assert (request.action, request.key, request.needed) == ("sign", "hers", 1)
    assert request.detail == f"digest {hashlib.sha256(b'good').hexdigest()}"
    approve_all(guarded, "dave")
    assert refusal(lambda: key.sign(b"evil")) == "approval_changed"
    openssl.assert_verifies(PRIVATE, key.sign(b"good"), b"good")
    assert refusal(lambda: key.sign(b"good")) == "approval_needed"
    assert refusal(lambda: key.sign_many([b"good", b"evil"])) == "approval_needed"
    (signed,) = (it for it in as_user(guarded, "carol").store.audit() if (it.action, it.result) == ("sign", "ok"))
    assert (signed.count, signed.detail) == (1, f"{request.detail}, request {request.id}")


def test_approved_member_of_a_batch_does_not_carry_the_next(guarded):
    key = guarded.key("hers")
    assert refusal(lambda: key.sign(b"good")) == "approval_needed"
    approve_all(guarded, "dave")
    assert refusal(lambda: key.sign_many([b"good", b"evil"])) == "approval_needed"
    log = as_user(guarded, "carol").store.audit()
    assert sum(it.count for it in log if (it.action, it.result) == ("sign", "ok")) == 1


def test_approval_to_decapsulate_is_for_one_ciphertext(guarded):
    """The request is `derive`'s, so a curve's key stands in for one of ML-KEM."""
    key = guarded.key("hers")

    def send(ciphertext):
        return refusal(
            lambda: guarded._slots.use(key._slot, commands.DECAPSULATE, parameters=bytes(4), input=ciphertext)
        )

    assert send(b"good") == "approval_needed"
    assert [it.detail for it in waiting(guarded)] == [f"ciphertext with SHA-512 {hashlib.sha512(b'good').hexdigest()}"]
    approve_all(guarded, "dave")
    assert send(b"evil") == "approval_changed"


def test_other_uses_wait_too(guarded):
    peer = openssl.private_key("P-256", 1)
    secret = approved(guarded, lambda: guarded.key("hers").exchange(openssl.public_key(peer)))
    assert secret == openssl.derive(PRIVATE, peer)
    sealed = approved(guarded, lambda: guarded.key("seal").encrypt(b"text"))
    assert approved(guarded, lambda: guarded.key("seal").decrypt(sealed)) == b"text"


def test_wrapping_binds_the_key_that_it_is_under(ruled):
    def wrap(which):
        with ruled.load_key(openssl.public_key(openssl.private_key("rsa-1024", which))) as under:
            return under.wrap(ruled.key("hers"))

    as_user(ruled, "alice")
    refusal(lambda: wrap(0))
    modulus = load_pem_public_key(openssl.public_key(openssl.private_key("rsa-1024", 0))).public_numbers().n
    assert waiting(ruled)[0].detail.endswith(hashlib.sha256(modulus.to_bytes(128)).hexdigest())
    approve_all(ruled, "dave", "erin")
    assert refusal(lambda: wrap(1)) == "approval_changed"
    assert wrap(0)


def test_wrapping_under_a_guarded_key_needs_both_approvals(guarded):
    def wrap():
        return guarded.key("seal").wrap(guarded.key("hers"))

    assert refusal(lambda: approved(guarded, wrap, "dave", "erin")) == "approval_needed"
    assert [(it.action, it.key) for it in waiting(guarded)] == [("wrap", "hers"), ("wrap_with", "seal")]
    approve_all(guarded, "dave")
    assert wrap()
    assert waiting(guarded) == []


def test_approved_backup_is_one_under_one_key(ruled):
    def export(key, cursor):
        return ruled._caller.run(store_commands.EXPORT_ITEM, {"backup_key": key * 32, "cursor": cursor})

    export(b"a", 0)
    approve_all(ruled, "dave")
    reply = export(b"b", 0)
    assert export(b"c", reply.fields.cursor).status == STATUS_CODES["approval_needed"]
    while reply.fields.cursor:
        reply = export(b"b", reply.fields.cursor)
    assert export(b"b", 0).status == STATUS_CODES["approval_needed"]


@pytest.fixture
def foreign(tmp_path):
    """A backup with an admin and a key of another store."""
    with NativeDevice(blank_flash(tmp_path / "other")) as other:
        other.store.init(PINS["admin"])
        as_user(other, "admin").store.add_user("mallory", NEW_PIN, "admin")
        other.generate_key("P-256", name="theirs")
        return other.store.backup(PASSPHRASE)[0]


def test_restore_is_approved_for_the_items_that_check_lists(ruled, foreign):
    def restore(**choice):
        return ruled.store.restore(foreign, PASSPHRASE, **choice)

    refusal(lambda: restore(only_key=["theirs"]))
    fingerprint = restore(only_key=["theirs"], check_only=True).fingerprint
    assert ruled.store.approvals()[0].detail == f"users 0, keys 1, fingerprint {fingerprint}"
    assert ("mallory", "admin") in [(it.name, it.role) for it in restore(check_only=True)]
    approve_all(ruled, "dave")
    assert refusal(lambda: restore(all=True)) == "approval_changed"
    assert [it.name for it in restore(only_key=["theirs"]) if it.added] == ["theirs"]
    assert refusal(lambda: restore(only_key=["theirs"])) == "approval_needed"


@pytest.mark.parametrize("lie", ["another item", "a user called a key"])
def test_host_cannot_restore_what_was_not_approved(ruled, foreign, lie):
    key, (_, user, stored) = unpack(ruled._caller, foreign, [PASSPHRASE])
    link = hashlib.sha256(bytes(32) + (stored if lie == "another item" else user).sealed).digest()
    approved(ruled, lambda: ruled._call(store_commands.BEGIN_RESTORE, users=0, keys=1, link=link))
    values = {"backup_key": key, "is_wanted": 1, "link": bytes(32), "item": user.sealed}
    assert refusal(lambda: ruled._call(store_commands.RESTORE_ITEM, **values)) == "not_approved"


def guarded_state(device):
    """All that a quorum protects, and the keys' history."""
    records = layout.records_in(device.flash.read_bytes())
    kept = [layout.SETTINGS, layout.CHARTER, *range(layout.USERS, layout.KEYS)]
    keys = {row.handle: (row.owner, row.policy) for row in device.store.key_rows() if row.kind}
    return [records[it].content for it in kept if it in records], keys


# From the manual.
GOVERNED = """add_user change_pin unlock_user delete_user set_policy narrow_policy configure set_quorum export_item
    begin_restore restore_item restore_attachment finish_restore delete_key factory_reset"""
OWNERS = "narrow_policy delete_key wrap unwrap sign sign_batch derive decapsulate start"


@pytest.mark.parametrize("user", [None, "admin", "alice", "bob", "carol"])
def test_no_command_of_any_role_gets_round_the_quorum(guarded, foreign, user):
    hers, seal = (guarded.key(name)._slot.handle for name in ("hers", "seal"))
    backup_key, (_, item, _) = unpack(as_user(guarded, "admin")._caller, foreign, [PASSPHRASE])
    before, flash, held = guarded_state(guarded), guarded.flash.read_bytes(), set()
    given = {"handle": hers, "second": seal, "method": Wrapping.KWP, "owner": b"bob", "set": Policy.NO_BACKUP}
    given |= {"role": Role.ADMIN, "credential": PinKeys.new(NEW_PIN).credential, "quorum": 1, "ip": 1, "is_whole": 1}
    given |= {"backup_key": backup_key, "item": item.sealed, "link": bytes(32), "is_wanted": 1, "new_name": b"new"}
    given |= {"input": bytes(32), "inputs": (32).to_bytes(4, "little") + bytes(32), "id": 1}
    for command in protocol.COMMANDS:
        if guarded.flash.read_bytes() != flash:
            guarded.flash.write_bytes(flash)
        guarded.power_cycle()
        as_user(guarded, user) if user else guarded.logout()
        name = {"add_user": b"new", "change_pin": b"dave"}.get(
            command.name, b"carol" if "user" in command.name else b"hers"
        )
        values = {field.name: b"" if field.limit else 0 for field in command.request} | given | {"name": name}
        values |= {"parameters": b"\3\0\0\0"}
        if command is commands.START:
            values |= {"handle": seal, "use": (Use.ENCRYPT | Use.SECRET).value, "parameters": b"\1" + bytes(11)}
        reply = guarded._client.run(command, values, None, guarded._caller._login)
        if reply.status in (STATUS_CODES["approval_needed"], STATUS_CODES["not_approved"]):
            held.add(command.name)
        assert reply.status or command.name not in f"{GOVERNED} {OWNERS}".split(), command.name
        assert guarded_state(guarded) == before, command.name
        with suppress(monpro.Error):
            guarded.logout()
    assert held == set({"admin": GOVERNED, "alice": OWNERS}.get(user, "").split())
