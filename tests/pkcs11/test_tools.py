"""Unmodified programs on the token: on the native firmware, and in the full run on the simulated SoC, with Ed25519."""

import getpass
import hashlib
import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
import time
import zipfile
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import Prehashed
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from monpro import InputError
from tests.pkcs11.rig import KEYS, PIN, certificate, free_port, public_der
from tests.serve.rig import run

SYSTEM_PATH = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
BOTH = pytest.mark.parametrize("name", ["rsa", "p256"])
ENGINE = ("-engine", "pkcs11", "-keyform", "engine")


@pytest.fixture(params=["native", pytest.param("simulated", marks=pytest.mark.full)])
def board_kind(request):
    return request.param


def uri(name):
    return f"pkcs11:token=alice;object={name};type=private;pin-value={PIN.replace(' ', '%20')}"


def pkcs11_tool(rig, *arguments):
    return rig.run("pkcs11-tool", "--module", rig.module, "--login", "--pin", PIN, *arguments)


def default_id(name):
    return hashlib.sha256(public_der(KEYS[name])).hexdigest()[:40]


def ssh_line(name):
    return KEYS[name].public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()


def asking(rig):
    script = rig.write("askpass", f"#!/bin/sh\necho '{PIN}'\n", 0o700)
    return {"SSH_ASKPASS": str(script), "SSH_ASKPASS_REQUIRE": "force"}


def certificate_file(rig, name):
    return rig.write("server.crt", ssl.DER_cert_to_PEM_cert(certificate(KEYS[name], "localhost")))


def shake_hands(port, trusted):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(trusted)
    with (
        socket.create_connection(("127.0.0.1", port), 120) as plain,
        context.wrap_socket(plain, server_hostname="localhost") as secure,
    ):
        assert secure.version() == "TLSv1.3"


def s_server(rig, port, name):
    options = ("-accept", f"127.0.0.1:{port}", "-tls1_3", "-www", "-cert", certificate_file(rig, name))
    return rig.server(port, "openssl", "s_server", *ENGINE, "-key", uri(name), *options)


def test_pkcs11_tool_passes_its_own_test(rig):
    assert run("pkcs11-module").stdout == rig.module + "\n"
    report = pkcs11_tool(rig, "--test")
    assert "No errors" in report, report
    assert "SHA256-RSA-PKCS: OK" in report, report
    assert "RSA-PKCS-OAEP" in report, report


def test_pkcs11_tool_makes_uses_and_deletes_keys(rig):
    pkcs11_tool(rig, "--keypairgen", "--key-type", "EC:prime256v1", "--id", "01")
    key = ec.generate_private_key(ec.SECP384R1())
    rig.write("key", key.private_bytes(Encoding.DER, PrivateFormat.TraditionalOpenSSL, NoEncryption()))
    rig.write("crt", certificate(key, "brought"))
    for file, kind in (("key", "privkey"), ("crt", "cert")):
        pkcs11_tool(rig, "--write-object", file, "--type", kind, "--id", "02", "--label", "brought")
    message = rig.write("message", os.urandom(5000)).read_bytes()
    pkcs11_tool(rig, "--sign", "--id", "02", "-m", "ECDSA-SHA384", "-f", "openssl", "-i", "message", "-o", "sig")
    key.public_key().verify((rig.folder / "sig").read_bytes(), message, ec.ECDSA(hashes.SHA384()))
    with rig.device() as device:
        assert device.store.certificates("brought") == [(rig.folder / "crt").read_bytes()]
        for kind, identifier in (("privkey", "01"), ("pubkey", "01"), ("privkey", "02"), ("cert", "02")):
            pkcs11_tool(rig, "--delete-object", "--type", kind, "--id", identifier)
        assert {entry.name for entry in device.store.entries()} == {*rig.key_names, "bobs"}


@pytest.mark.full
@pytest.mark.parametrize("board_kind", ["simulated"])
def test_pkcs11_tool_makes_and_uses_ed25519_keys(rig):
    pkcs11_tool(rig, "--keypairgen", "--key-type", "EC:edwards25519", "--label", "made")
    message = rig.write("message", os.urandom(2000)).read_bytes()
    pkcs11_tool(rig, "--sign", "--id", default_id("ed25519"), "-m", "EDDSA", "-i", "message", "-o", "sig")
    assert (rig.folder / "sig").read_bytes() == KEYS["ed25519"].sign(message)
    with rig.device() as device:
        assert device.key("made").algorithm == "ed25519"


def test_pkcs11_tool_gets_only_the_uses_that_it_asks_for(rig):
    rig.write("key", KEYS["rsa"].private_bytes(Encoding.DER, PrivateFormat.TraditionalOpenSSL, NoEncryption()))
    generate, write = ("--keypairgen", "--key-type", "EC:prime256v1"), ("--write-object", "key", "--type", "privkey")
    cases = {
        "signs": ((*generate, "--usage-sign"), ("sign",)),
        "derives": ((*generate, "--usage-derive"), ("derive",)),
        "decrypts": ((*write, "--usage-decrypt"), ("decrypt",)),
        "any": (write, ("sign", "derive", "decrypt", "wrap", "unwrap")),
    }
    shown = {label: pkcs11_tool(rig, *options, "--label", label) for label, (options, _) in cases.items()}
    assert re.findall(r"Usage: +(.*)", shown["signs"]) == ["sign", "verify"]
    with rig.device() as device:
        allowed = {entry.name: entry.allow for entry in device.store.entries() if entry.name in cases}
        assert allowed == {label: uses for label, (_, uses) in cases.items()}
        with pytest.raises(InputError, match="do not allow"):
            device.key("signs").exchange(KEYS["p256"].public_key())


def test_p11tool_lists_generates_and_signs(rig):
    def p11tool(*arguments):
        return rig.run("p11tool", "--provider", rig.module, "--login", *arguments, GNUTLS_PIN=PIN)

    assert p11tool("--list-all", "pkcs11:token=alice").count("Type: Private key") == len(rig.key_names)
    p11tool("--generate-privkey", "ecdsa", "--label", "made", "--outfile", "made.pem", "pkcs11:token=alice")
    for name in sorted({*rig.key_names, "made"} - {"x25519"}):
        assert p11tool("--test-sign", "--hash=sha512", f"pkcs11:token=alice;object={name}").count("... ok") == 3


@BOTH
def test_openssl_requests_and_issues_a_certificate(rig, name):
    rig.run("openssl", "req", *ENGINE, "-key", uri(name), "-new", "-x509", "-subj", "/CN=root", "-out", "ca.crt")
    rig.run("openssl", "req", *ENGINE, "-key", uri("p256"), "-new", "-subj", "/CN=leaf", "-out", "csr")
    authority = ("-engine", "pkcs11", "-CAkeyform", "engine", "-CAkey", uri(name), "-CA", "ca.crt")
    rig.run("openssl", "x509", "-req", "-in", "csr", *authority, "-out", "leaf.crt")
    root, leaf = (x509.load_pem_x509_certificate((rig.folder / file).read_bytes()) for file in ("ca.crt", "leaf.crt"))
    leaf.verify_directly_issued_by(root)
    assert root.public_key() == KEYS[name].public_key()


@pytest.mark.full
@BOTH
def test_openssl_signs_through_the_provider_without_a_configuration(rig, name):
    command = ("openssl", "req", "-provider", "default", "-provider", "pkcs11", "-new", "-subj", "/CN=web")
    rig.run(*command, "-key", uri(name), "-out", "csr", PKCS11_PROVIDER_MODULE=rig.module)
    request = x509.load_pem_x509_csr((rig.folder / "csr").read_bytes())
    assert (request.is_signature_valid, request.public_key()) == (True, KEYS[name].public_key())


@BOTH
def test_s_server_survives_a_restart_of_the_board(rig, name):
    with s_server(rig, port := free_port(), name):
        shake_hands(port, rig.folder / "server.crt")
        rig.restart_board()
        shake_hands(port, rig.folder / "server.crt")


def test_ssh_logs_in_to_sshd(rig):
    listed = rig.run("ssh-keygen", "-D", rig.module)
    assert ssh_line("rsa") in listed
    assert ssh_line("p256") in listed
    if os.getuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    rig.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "host")
    port, allowed = free_port(), rig.folder / "allowed"
    settings = f"ListenAddress 127.0.0.1:{port}\nHostKey {rig.folder}/host\nAuthorizedKeysFile {allowed}\n"
    settings = rig.write("sshd.conf", settings + "StrictModes no\nPidFile none\nPasswordAuthentication no\n")
    with rig.server(port, shutil.which("sshd", path=SYSTEM_PATH), "-D", "-e", "-f", settings):
        for name in ("rsa", "p256"):
            allowed.write_text(ssh_line(name))
            options = ["StrictHostKeyChecking=no", "UserKnownHostsFile=known", "IdentityFile=none"]
            options = ["-F", "none", "-I", rig.module, "-p", str(port), *(f"-o{option}" for option in options)]
            assert (
                "42"
                in rig.run("ssh", *options, f"{getpass.getuser()}@127.0.0.1", "expr 6 '*' 7", **asking(rig)).split()
            )


def test_ssh_keygen_and_git_sign_through_opensshs_agent(rig):
    for name in ("rsa", "p256"):
        rig.write(f"{name}.pub", ssh_line(name))
    rig.write("signers", f"a@example.org {ssh_line('rsa')}\na@example.org {ssh_line('p256')}\n")
    script = f"""set -e
        ssh-add -s {rig.module}
        git init -q . && git config user.name A && git config user.email a@example.org
        git config gpg.format ssh && git config gpg.ssh.allowedSignersFile signers
        for name in rsa p256; do
            echo text | ssh-keygen -Y sign -f $name.pub -n file > sig
            echo text | ssh-keygen -Y verify -f signers -I a@example.org -n file -s sig
            git -c user.signingKey=$name.pub commit -q -S --allow-empty -m signed && git verify-commit HEAD
        done"""
    assert rig.run("ssh-agent", "-P", rig.module, "sh", "-c", script, **asking(rig)).count("Good ") == 4


@pytest.mark.full
def test_keytool_makes_keys_and_jarsigner_signs(rig):
    rig.write("monpro.cfg", f"name = MonPro\nlibrary = {rig.module}\n")
    store = ("-keystore", "NONE", "-storetype", "PKCS11", "-addprovider", "SunPKCS11", "-providerArg", "monpro.cfg")
    store += ("-storepass", PIN)
    rig.run("keytool", *store, "-genkeypair", "-alias", "made", "-keyalg", "EC", "-dname", "CN=made")
    listed = rig.run("keytool", *store, "-list")
    for name in ("rsa", "p256", "made"):
        assert f"{name}, PrivateKeyEntry" in listed
        with zipfile.ZipFile(rig.folder / "a.jar", "w") as jar:
            jar.writestr("file", "content")
        rig.run("jarsigner", *store, "a.jar", name)
        assert "jar verified" in rig.run("jarsigner", "-verify", "a.jar")
    rig.run("keytool", *store, "-delete", "-alias", "made")
    with rig.device() as device:
        assert {entry.name for entry in device.store.entries()} == {*rig.key_names, "bobs"}


@pytest.mark.full
def test_nginx_signs_in_two_workers_and_after_a_reload(rig, monkeypatch):
    engine = "openssl_conf = main\n[main]\nengines = engines\n[engines]\npkcs11 = pkcs11\n[pkcs11]\ninit = 1\n"
    monkeypatch.setenv("OPENSSL_CONF", str(rig.write("openssl.cnf", engine)))
    port, trusted = free_port(), certificate_file(rig, "p256")
    folders = "".join(
        f"{kind}_temp_path {rig.folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    settings = f"""daemon off; user {getpass.getuser()}; worker_processes 2; pid nginx.pid; events {{}}
        http {{ access_log off; {folders} server {{ listen 127.0.0.1:{port} ssl reuseport; ssl_protocols TLSv1.3;
            ssl_certificate {trusted}; ssl_certificate_key "engine:pkcs11:{uri("p256")}"; }} }}"""
    command = [shutil.which("nginx", path=SYSTEM_PATH), "-p", rig.folder, "-e", "stderr"]
    with rig.server(port, *command, "-c", rig.write("nginx.conf", settings)) as nginx:

        def workers():
            return set(Path(f"/proc/{nginx.pid}/task/{nginx.pid}/children").read_text().split())

        for _ in range(8):
            shake_hands(port, trusted)
        old, deadline = workers(), time.monotonic() + 120
        assert len(old) == 2
        nginx.send_signal(signal.SIGHUP)
        while workers() & old:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        for _ in range(8):
            shake_hands(port, trusted)


@pytest.mark.full
def test_64_processes_sign_at_once(rig):
    rig.write("digest", digest := os.urandom(32))
    command = ["pkcs11-tool", "--module", rig.module, "--pin", PIN, "--sign", "-m", "ECDSA", "-f", "openssl"]
    command += ["--id", default_id("p256"), "-i", rig.folder / "digest"]
    for signer in [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(64)]:
        KEYS["p256"].public_key().verify(signer.communicate()[0], digest, ec.ECDSA(Prehashed(hashes.SHA256())))
