"""Statements about keys, and signed exports of the log."""

import base64
import shutil
from dataclasses import asdict

import pytest

import monpro
from monpro import proof
from monpro.spec import proof_commands
from tests import openssl
from tests.store import flash_file as layout
from tests.store.kept import FORMAT_1, FORMAT_1_PASSPHRASE, kept_flash
from tests.store.native_device import NativeDevice, blank_flash
from tests.store.opening import Holder, derive
from tests.store.people import PINS, as_user

PASSPHRASE = b"of the tests' backup"


def statement(device, name, challenge=b""):
    return proof.check(device.store.attest(name, challenge), device.store.identity())


def checked_log(device, since=0, after=None):
    return proof.check(device.store.export_audit(since), device.store.identity(), after=after)


@pytest.fixture
def other(tmp_path):
    with NativeDevice(blank_flash(tmp_path / "other")) as device:
        device.store.init(PINS["admin"])
        yield as_user(device, "admin")


def test_statement_has_the_key_its_policy_and_the_challenge(staffed):
    key = as_user(staffed, "alice").generate_key("P-256", name="root", allow=["sign"], backup=False)
    said = asdict(statement(as_user(staffed, "admin"), "root", b"\1\2\3"))
    entry = staffed.store.audit()[-1]
    assert (entry.action, entry.key) == ("attest", "root")
    assert said == {
        "serial": staffed.store.info()["serial"],
        "sequence": entry.sequence,
        "name": "root",
        "algorithm": "P-256",
        "public_key": key.public_key().decode(),
        "private": True,
        "owner": "alice",
        "generated": True,
        "backup": False,
        "exportable": False,
        "allow": ("sign",),
        "protected": False,
        "approvals": 0,
        "ever_backed_up": False,
        "ever_wrapped": False,
        "challenge": "010203",
    }


@pytest.mark.parametrize("algorithm", ["rsa-1024", "x25519", "B-163", "ffdhe2048"])
def test_imported_key_is_stated_as_openssl_has_it(staffed, algorithm):
    staffed.load_key(private := openssl.private_key(algorithm), name="key")
    said = statement(staffed, "key")
    assert (said.public_key.encode(), said.generated) == (openssl.public_key(private), False)


def test_history_follows_a_key_and_no_copy_reads_as_made_here(staffed, other):
    def history(device, name):
        said = statement(device, name)
        return said.generated, said.ever_backed_up, said.ever_wrapped

    key, under = staffed.generate_key("P-256", name="key", exportable=True), staffed.generate_key("aes-128", name="kek")
    assert history(staffed, "key") == (True, False, False)
    under.unwrap(under.wrap(key), "P-256", name="copy")
    assert (history(staffed, "key"), history(staffed, "copy")[0]) == ((True, False, True), False)
    other.store.restore(staffed.store.backup(PASSPHRASE)[0], PASSPHRASE)
    staffed.power_cycle()
    assert (history(staffed, "key"), history(other, "key")) == ((True, True, True), (False, True, True))
    assert statement(staffed, "kek").public_key is None


def test_origin_of_a_key_from_format_1_is_not_known(tmp_path, other):
    with NativeDevice(kept_flash(tmp_path / "flash")) as device:
        with pytest.raises(monpro.InputError, match="an admin must log in once"):
            device.store.identity()
        said = statement(as_user(device, "admin"), "P-256")
        assert checked_log(as_user(device, "carol")).problems == []
    assert (said.generated, said.ever_backed_up) == (None, None)
    other.store.restore((FORMAT_1 / "backup").read_bytes(), FORMAT_1_PASSPHRASE)
    assert statement(other, "P-256").generated is False


def test_record_that_was_changed_in_the_flash_is_not_attested(staffed):
    staffed.load_key(openssl.private_key("P-256"), name="key")
    (address,) = layout.copies_of(staffed, "key")
    layout.forge(staffed, [address], 8, bytes([staffed.flash.read_bytes()[address + layout.HEADER + 8] | 32]))
    assert staffed.store.entries()[0].generated
    with pytest.raises(monpro.DeviceError, match="damaged"):
        staffed.store.attest("key")


def test_identity_outlasts_changes_of_admins_and_is_no_auditors(staffed):
    identity = staffed.store.identity()
    staffed.store.change_pin(PINS["admin"])
    staffed.power_cycle()
    assert staffed.store.identity() == identity
    flash = staffed.flash.read_bytes()
    admins, auditors = (Holder().knows_pin(flash, it, PINS[it]).reads_flash(flash).secrets for it in ("admin", "carol"))
    (root,) = (it for it in admins if derive(it, b"log signing") in auditors)
    assert root not in auditors


@pytest.mark.parametrize("kind", ["statement", "log"])
def test_no_byte_can_be_flipped_or_cut_off(blank, other, kind):
    blank.store.init(PINS["admin"])
    as_user(blank, "admin").generate_key("x25519", name="key")
    content, identity = (
        blank.store.attest("key") if kind == "statement" else blank.store.export_audit(),
        blank.store.identity(),
    )
    flipped = [
        content[:at] + bytes([content[at] ^ bits]) + content[at + 1 :]
        for at in range(len(content))
        for bits in ((1, 0x20, 0xFF) if content[at] != 10 else range(1, 256))
    ]
    for spoilt in [*flipped, *(content[:size] for size in range(len(content)))]:
        with pytest.raises(monpro.InvalidSignature):
            proof.check(spoilt, identity)
    with pytest.raises(monpro.InvalidSignature, match="another store's"):
        proof.check(content, other.store.identity())
    text = content.decode() + "\n \n"
    for saved in (text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16")):
        assert proof.check(saved, identity) == proof.check(content, identity)


def test_auditor_exports_a_long_log_as_audit_reads_it(staffed):
    for _ in range(150):
        staffed.store.unlock_user("bob")
    log = checked_log(as_user(staffed, "carol"))
    assert (log.entries, log.problems) == (staffed.store.audit(), [])
    assert (log.entries[-1].user, log.entries[-1].action) == ("carol", "audit-export")


def test_export_does_not_go_on_from_a_state_that_the_host_has_changed(staffed):
    for _ in range(100):
        staffed.store.unlock_user("bob")
    state = staffed._call(proof_commands.EXPORT_LOG, since=0, state=b"").state
    with pytest.raises(monpro.Error) as caught:
        staffed._call(proof_commands.EXPORT_LOG, since=0, state=bytes([state[0] ^ 1]) + state[1:])
    assert caught.value.status == "malformed"


def test_export_shows_whether_it_continues_another(staffed, tmp_path, other):
    older = shutil.copy(staffed.flash, tmp_path / "older")
    staffed.store.unlock_user("bob")
    first = staffed.store.export_audit()
    last = proof.check(first, staffed.store.identity()).entries[-1].sequence
    assert checked_log(staffed, after=first).problems == checked_log(staffed, last, after=first).problems == []
    assert "nothing shows that it continues" in checked_log(staffed, last + 1, after=first).problems[0]
    with pytest.raises(monpro.InvalidSignature, match=r"earlier export: .*another store's"):
        checked_log(staffed, after=other.store.export_audit())
    with NativeDevice(older) as device:
        for _ in range(5):
            as_user(device, "admin").store.unlock_user("alice")
        assert "the log was cut back" in checked_log(device, after=first).problems[0]


def test_logs_key_cannot_stand_in_for_the_identity(staffed):
    """Its holder may be an auditor with a copy of the flash."""
    staffed.generate_key("P-256", name="key")
    lines = staffed.store.export_audit().splitlines()
    with pytest.raises(monpro.InvalidSignature):
        proof.check(b"\n".join(staffed.store.attest("key").splitlines() + lines[2:]), staffed.store.identity())
    with pytest.raises(monpro.InvalidSignature):
        proof.check(b"\n".join(lines[:2]), staffed.store.identity())
    assert base64.b64decode(lines[2].split()[1]).startswith(b"MonPro log key 1")
