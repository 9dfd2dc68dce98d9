"""`rename`, `delete`, `keys` and `import`, with a word that PKCS #11 may know otherwise."""

import json
import os
import pty

import pytest

from tests import openssl
from tests.host.cli.shell import Shell
from tests.pkcs11.test_labels import as_first_released
from tests.serve.rig import NativeBoard, logged_in
from tests.store.native_device import NativeDevice, blank_flash
from tests.store.people import PINS

OLD, NEW = openssl.private_key("P-256"), openssl.private_key("P-256", 1)


@pytest.fixture
def shell(tmp_path):
    with NativeDevice(blank_flash(tmp_path / "flash")) as device:
        device.store.init(PINS["admin"])
        device.login("admin", PINS["admin"])
        device.load_key(OLD, name="release")
        device.load_key(NEW, name="release-next")
    board = NativeBoard(tmp_path / "flash")
    shell = Shell(tmp_path, board.url)
    shell["pin"] = PINS["admin"]
    shell.environment["MONPRO_PIN_FILE"] = "pin"
    yield shell
    board.unplug()


def listed(shell):
    return {entry["name"]: entry for entry in json.loads(shell.run("keys --json"))}


def test_word_that_is_one_keys_name_and_anothers_label_is_refused_until_a_rename(shell):
    with logged_in(shell.environment["MONPRO_DEVICE"], "admin") as device:
        device.store.set_attributes("release", as_first_released("retired"))
        device.store.set_attributes("release-next", as_first_released("release"))
    for line in ("sign --key device:release", "delete release", "policy release --allow none"):
        assert "the PKCS #11 label of the key release-next" in shell.fail(2, line)
    assert b"label='retired' id=" in shell.run("keys")
    assert {name: entry["label"] for name, entry in listed(shell).items()} == {
        "release": "retired",
        "release-next": "release",
    }
    assert "already has a key of that name" in shell.fail(2, "rename release-next release")
    shell.run("rename release retired")
    shell.run("rename device:release-next device:release")
    openssl.assert_verifies(NEW, shell.run("sign --key device:release", b"data"), b"data")
    assert all(entry["label"] == name and len(entry["id"]) == 40 for name, entry in listed(shell).items())


@pytest.mark.parametrize(("option", "typed", "status"), [("", b"\n", 2), ("", b"Y\n", 0), ("--yes", b"", 0)])
def test_delete_asks_on_a_terminal(shell, option, typed, status):
    ours, theirs = pty.openpty()
    os.write(ours, typed)
    actual, _, errors = shell.attempt(f"delete release {option}", stdin=theirs)
    os.close(ours)
    os.close(theirs)
    assert (actual, "Erase device:release for good?" in errors) == (status, not option)
    assert ("release" in listed(shell)) == bool(status)


def test_import_keeps_a_bundles_certificate_and_no_key_with_a_wrong_one(shell):
    shell["wrong.crt"], shell["key.pem"], own = openssl.certificate(NEW), OLD, openssl.certificate(OLD)
    assert "for another key" in shell.fail(2, "import --key key.pem --cert wrong.crt --name web")
    shell["key.p12"] = openssl.run("pkcs12", "-export", "-inkey", OLD, "-in", own, "-passout", "pass:")
    shell.run("import --key key.p12 --name web")
    assert shell.run("pubkey --key device:web --cert") == own
