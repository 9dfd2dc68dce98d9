"""Slips of the hand lose nothing."""

import gzip
import os
from pathlib import Path

import pytest

from tests import openssl

KEPT = Path(__file__).parents[2] / "store" / "format-1"
SECRETS = {"passphrase": b"sesame\n", "link.key": 64 * b"a", "des.key": 48 * b"b"}
SIGN = "sign --key key.pem --passphrase-file passphrase --link-key link.key --in data"


@pytest.fixture(autouse=True)
def secrets_survive(shell):
    files = SECRETS | {
        "key.pem": openssl.private_key("P-256"),
        "peer.pem": openssl.private_key("P-256", 1),
        "data": b"",
    }
    for name, content in files.items():
        shell[name] = content
    yield
    assert {name: shell[name] for name in files} == files


@pytest.mark.parametrize(
    ("line", "what"),
    [
        (f"{SIGN} --out key.pem", "key file"),
        (f"{SIGN} --out ./passphrase", "passphrase file"),
        (f"{SIGN} --out link.key", "link key"),
        ("keygen --alg P-256 --passphrase-file passphrase --out passphrase --force", "passphrase file"),
        ("derive --key key.pem --peer peer.pem --out peer.pem", "peer's key"),
        ("cipher --alg 3des-ecb --key des.key --in data --out des.key", "key file"),
        ("--link-key link.key entropy --out link.key", "link key"),
        ("--link-key link.key bench --plot link.key", "link key"),
        ("sim serve --udp-port 0 --link-key new.key --trace ./new.key", "link key"),
    ],
)
def test_output_is_never_a_secret_input(shell, line, what):
    assert f"is the {what}" in shell.fail(2, line)


def test_secret_is_known_under_any_name(shell):
    os.symlink("passphrase", shell.folder / "soft")
    os.link(shell.folder / "passphrase", shell.folder / "hard")
    for name in ("soft", "hard"):
        assert shell.fail(2, f"{SIGN} --out {name}").startswith(f"{name}: is the passphrase file")
    with open(shell.folder / "key.pem", "rb") as key:
        assert "is the key file" in shell.fail(2, "pubkey --key - --out key.pem", stdin=key)
    with open(shell.folder / "key.pem", "ab") as key:
        assert shell.fail(2, SIGN, stdout=key).startswith("standard output: is the key file")
    shell.environment["MONPRO_LINK_KEY"] = "link.key"
    assert "is the link key" in shell.fail(2, "pubkey --key key.pem --out link.key")


@pytest.mark.parametrize("option", ["--in", "--key", "--out"])
def test_file_option_is_taken_once(shell, option):
    assert f"{option}: is given twice" in shell.fail(2, f"{SIGN} --out sig {option} other")


def test_last_of_two_passphrase_files_counts(shell):
    shell["locked.pem"] = openssl.run("pkey", "-in", shell["key.pem"], "-aes128", "-passout", "pass:sesame")
    public = shell.run("pubkey --key locked.pem --passphrase-file des.key --passphrase-file passphrase")
    assert public == openssl.public_key(shell["key.pem"])


@pytest.mark.parametrize(
    "line",
    [
        "sign --key -",
        "sign --key key.pem --passphrase-file -",
        "sign --key /dev/stdin --in -",
        "verify --key - --sig - --in data",
        "derive --key - --peer /dev/fd/0",
        "cipher --alg 3des-ecb --key -",
    ],
)
def test_standard_input_feeds_one_option(shell, line):
    assert "cannot both be standard input" in shell.fail(2, line, shell["key.pem"])


@pytest.mark.parametrize(
    "line", ["--in app.bin --out app.bin", "--in app.bin --out ./app.bin --force", "--out app.bin"]
)
def test_signature_never_replaces_what_it_signs(shell, line):
    shell["app.bin"] = b"a program"
    with open(shell.folder / "app.bin", "rb") as program:
        assert "is what is being signed" in shell.fail(2, f"sign --key key.pem {line}", stdin=program)
    assert shell["app.bin"] == b"a program"


@pytest.mark.parametrize(
    "line",
    [
        "pubkey --key key.pem",
        "sign --key key.pem --in data",
        "derive --key key.pem --peer key.pem",
        "encrypt --key key.pem --in data",
        "decrypt --key key.pem --in data",
        "cipher --alg 3des-ecb --key des.key --in data",
        "entropy --samples 8",
    ],
)
def test_no_output_replaces_another_private_key(shell, line):
    assert shell.fail(2, f"{line} --out peer.pem") == "peer.pem: holds a private key: use --force to replace it"


@pytest.mark.parametrize(("kept", "what"), [("backup", "a backup"), ("flash.gz", "a key store")])
def test_backup_and_flash_are_replaced_only_by_force(shell, kept, what):
    content = (KEPT / kept).read_bytes()
    shell["old"] = content = gzip.decompress(content) if kept.endswith(".gz") else content
    assert f"old: holds {what}" in shell.fail(2, "pubkey --key key.pem --out old")
    assert shell["old"] == content
    for options in ("--force", ""):
        shell.run(f"pubkey --key key.pem --out old {options}")
        assert shell["old"] == openssl.public_key(shell["key.pem"])


def test_derived_name_and_option_without_force_spare_a_key_too(shell):
    shell["data.sig"] = shell["peer.pem"]
    status, _, errors = shell.attempt("sign --key key.pem data")
    assert (status, shell["data.sig"]) == (2, shell["peer.pem"])
    assert "data.sig: holds a private key" in errors
    assert shell.fail(2, "sim serve --trace data.sig").endswith("choose another name")
