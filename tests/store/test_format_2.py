"""What release 0.2.0 made, with every kind of key. tests/system/test_store.py also uses those that need engines."""

import pytest

from monpro import proof
from tests import openssl
from tests.store.kept import FORMAT_2, FORMAT_2_PASSPHRASE, format_2_keys, kept_flash
from tests.store.native_device import NativeDevice
from tests.store.opening import Holder
from tests.store.people import PINS, as_user


@pytest.fixture
def kept(tmp_path):
    with NativeDevice(kept_flash(tmp_path / "flash", FORMAT_2 / "flash.gz")) as device:
        yield device


def test_flash_opens_whole(kept):
    info, keys = kept.store.info(), format_2_keys()
    assert (info["label"], info["quorum"], kept.store.check()) == ("format 2", 2, [])
    assert [(it.name, it.algorithm, it.owner) for it in kept.store.entries()] == [
        (it, it, "alice") for it in sorted(keys)
    ]
    openssl.assert_verifies(keys["P-256"], as_user(kept, "alice").key("P-256").sign(b"data"), b"data")
    assert all(entry.intact for entry in as_user(kept, "carol").store.audit())
    flash = kept.flash.read_bytes()
    in_flash = Holder().knows_pin(flash, "bob", PINS["bob"]).reads_flash(flash).keys
    assert in_flash == Holder().reads_backup((FORMAT_2 / "backup").read_bytes(), FORMAT_2_PASSPHRASE).keys
    assert in_flash.keys() == keys.keys()


def test_backup_in_shares_opens(kept):
    content, shares = (FORMAT_2 / "backup-in-shares").read_bytes(), [it.read_bytes() for it in FORMAT_2.glob("share-*")]
    outcomes = as_user(kept, "admin").store.restore(content, shares=shares, check_only=True)
    assert {it.name for it in outcomes if not (it.problem or it.added)} == {*PINS, *format_2_keys()}


def test_proofs_hold(kept):
    identity, earlier = (FORMAT_2 / "identity.pem").read_bytes(), (FORMAT_2 / "log").read_bytes()
    said = proof.check((FORMAT_2 / "statement").read_bytes(), identity)
    assert said.public_key.encode() == openssl.public_key(format_2_keys()["P-256"])
    assert proof.check(as_user(kept, "carol").store.export_audit(), identity, after=earlier).problems == []
