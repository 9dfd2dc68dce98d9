"""Keys made or kept on the device."""

import stat

import pytest

from monpro.cli import main
from tests import openssl


def test_keygen_replaces_a_file_only_when_forced(shell):
    shell.run("keygen --alg prime256v1 --out key.pem")
    first = shell["key.pem"]
    assert b"Key is valid" in openssl.run("pkey", "-in", first, "-check", "-noout")
    assert "--force" in shell.fail(2, "keygen --alg P-256 --out key.pem")
    assert shell["key.pem"] == first
    (shell.folder / "key.pem").chmod(0o644)
    shell.run("keygen --alg P-256 --out key.pem --force")
    assert shell["key.pem"] != first
    assert stat.S_IMODE((shell.folder / "key.pem").stat().st_mode) == 0o600


def test_keygen_encrypts(shell):
    shell["passphrase"] = b"open sesame\n"
    locked = shell.run("keygen --alg X25519 --out - --passphrase-file passphrase")
    assert locked.startswith(b"-----BEGIN ENCRYPTED PRIVATE KEY-----")
    assert b"X25519" in openssl.run("pkey", "-in", locked, "-passin", "pass:open sesame", "-text")


def test_keygen_checks_its_path_before_it_opens_the_device(shell):
    assert shell.fail(2, "--device ./absent keygen --alg rsa-4096 --out no/key.pem").startswith("no/key.pem: No such")


@pytest.mark.parametrize(
    "options",
    [
        *("--alg dsa --out b", "--alg rsa-512 --out b", "--alg P-256", "--alg P-256 --name a"),
        *("--alg P-256 --name a --out b", "--alg P-256 --name a --encrypt", "--alg P-256 --out b --volatile"),
    ],
)
def test_keygen_refuses(shell, options):
    shell.fail(2, f"keygen {options}")


def test_named_keys_outlast_commands_until_deleted_or_wiped(shell):
    shell["rsa.pem"] = openssl.private_key("rsa-1024")
    for line in ("import --key rsa.pem --name old", "keygen --alg P-256 --name new"):
        assert "--volatile" in shell.fail(2, line)
        shell.run(f"{line} --volatile")
    assert shell.run("keys").split() == b"new P-256 private volatile old rsa-1024 private volatile".split()
    assert "already has" in shell.fail(2, "import --key rsa.pem --name new --volatile")
    assert shell.run("sign --key device:old", b"data") == openssl.sign(shell["rsa.pem"], b"data")
    public, signature = shell.run("pubkey --key device:new"), shell.run("sign --key device:new", b"data")
    openssl.run("dgst", "-sha256", "-verify", public, "-signature", signature, stdin=b"data")
    shell.run("delete old")
    assert shell.fail(2, "sign --key device:old") == "device:old: the device has no key of that name"
    shell.run("wipe")
    assert shell.run("keys") == b""


@pytest.mark.parametrize(
    "line",
    [
        *("keygen --alg P-256 --name a --volatile", "import --key key.pem --name a", "sign --key device:a", "keys"),
        *("delete a", "init", "user add alice", "user list", "policy a --protect", "audit", "factory-reset --yes"),
        *("backup --out backup", "restore --in key.pem", "configure --new-link-key link.key"),
        *("wipe", "selftest", "serve --socket socket", "agent"),
    ],
)
def test_what_needs_a_lasting_device_is_refused_when_none_is_named(line, tmp_path, monkeypatch, capsys):
    monkeypatch.delenv("MONPRO_DEVICE", raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    (tmp_path / "key.pem").write_bytes(openssl.private_key("P-256"))
    assert main(line.split()) == 2
    assert capsys.readouterr().err.startswith("monpro: no device is named: give --device")
    assert [path.name for path in tmp_path.iterdir()] == ["key.pem"]
