"""The agent, with OpenSSH and git as its clients and judges."""

import base64
import getpass
import os
import shutil
import socket
import struct
import subprocess
from functools import partial

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding

from tests.serve.rig import MONPRO, daemon, logged_in, run, tool
from tests.test_manual import blocks

on_the_simulator = pytest.mark.parametrize("board", ["simulated"], indirect=True)


@pytest.fixture
def as_alice(serve, pin_file):
    return ["--device", serve.url, "--user", "alice", "--pin-file", pin_file("alice")]


@pytest.fixture
def agent(folder, as_alice):
    with daemon(*as_alice, "agent", "--socket", folder / "agent") as process:
        assert process.line == f"SSH_AUTH_SOCK={folder / 'agent'}"
        yield folder / "agent"


def offered(folder):
    """The public key lines, by name."""
    lines = tool(folder, "ssh-add", "-L", check=False).stdout.splitlines()
    return {line.split()[2]: line for line in lines if not line.startswith("The agent")}


def log_in_to_sshd(folder, name, *options):
    """sshd serves one connection on a loopback socket, as under inetd."""
    if not (folder / "host_key").exists():
        tool(folder, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "host_key")
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    (folder / "authorized").write_text(offered(folder)[name])
    settings = [f"AuthorizedKeysFile={folder}/authorized", "StrictModes=no", "PasswordAuthentication=no"]
    sshd = [shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin"), "-i", "-e", "-f", "/dev/null"]
    sshd += ["-h", folder / "host_key", *(f"-o{setting}" for setting in settings)]
    ssh = ["ssh", "-F", "none", "-oBatchMode=yes", "-oStrictHostKeyChecking=no", "-oUserKnownHostsFile=/dev/null"]
    ssh += ["-oIdentitiesOnly=yes", "-i", folder / "authorized", *options]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        ssh += ["-p", str(listener.getsockname()[1]), f"{getpass.getuser()}@127.0.0.1", "echo welcome"]
        environment = os.environ | {"SSH_AUTH_SOCK": str(folder / "agent")}
        with subprocess.Popen(ssh, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as client:
            listener.settimeout(30)
            with listener.accept()[0] as stream:
                subprocess.run(sshd, stdin=stream, stdout=stream)
            return client.stdout.read().endswith(b"welcome\n")


@on_the_simulator
def test_openssh_and_git_sign_with_every_kind_of_key(folder, serve, agent):
    assert list(offered(folder)) == ["p256", "rsa"]
    with logged_in(serve.url, "alice") as device:
        for algorithm in ("P-384", "P-521", "ed25519"):
            device.generate_key(algorithm, name=algorithm)
    git = partial(tool, folder, "git", "-c", "gpg.format=ssh", "-c", "gpg.ssh.allowedSignersFile=signers")
    git("init", "-q")
    (folder / "text").write_text("some text")
    lines = offered(folder)
    assert list(lines) == ["P-384", "P-521", "ed25519", "p256", "rsa"]
    for name, line in lines.items():
        (folder / "key.pub").write_text(line)
        (folder / "signers").write_text(f"alice {line}")
        (folder / "sig").write_text(
            tool(folder, "ssh-keygen", "-Y", "sign", "-f", "key.pub", "-n", "file", input="text").stdout
        )
        verify = partial(
            tool, folder, "ssh-keygen", "-Y", "verify", "-f", "signers", "-I", "alice", "-n", "file", "-s", "sig"
        )
        verify(input="text")
        assert verify(input="other text", check=False).returncode
        author = ["-c", "user.name=alice", "-c", "user.email=alice@example.org", "-c", "user.signingKey=key.pub"]
        git(*author, "commit", "-S", "--allow-empty", "-m", name)
        git("verify-commit", "HEAD")
        assert log_in_to_sshd(folder, name)
    assert log_in_to_sshd(folder, "rsa", "-oPubkeyAcceptedAlgorithms=rsa-sha2-256")


def test_it_offers_only_what_the_user_can_sign_with_now(folder, serve, board, agent, keys):
    with logged_in(serve.url, "bob") as bob, logged_in(serve.url, "alice") as alice:
        bob.generate_key("P-256", name="bobs")
        alice.generate_key("P-256", name="derives", allow=["derive"])
        alice.generate_key("x25519", name="x25519")
        alice.generate_key("secp256k1", name="not-for-ssh")
        alice.load_key(keys["p256"].public_key(), name="public")
        (folder / "key.pub").write_text(offered(folder)["p256"])
        assert list(offered(folder)) == ["p256", "rsa"]
        alice.delete_key("p256")
        assert tool(folder, "ssh-add", "-T", "key.pub", check=False).returncode
        assert list(offered(folder)) == ["rsa"]
        alice.load_key(keys["p256"], name="again")
    board.reset()
    tool(folder, "ssh-add", "-T", "key.pub")
    board.unplug()
    assert tool(folder, "ssh-add", "-T", "key.pub", check=False).returncode
    board.plug()
    tool(folder, "ssh-add", "-T", "key.pub")


def string(data):
    return struct.pack(">I", len(data)) + data


def ask(path, message):
    with socket.socket(socket.AF_UNIX) as client:
        client.settimeout(20)
        client.connect(str(path))
        client.sendall(message)
        return client.recv(4096)


def test_a_malformed_message_ends_that_client_alone(folder, agent, keys):
    blob = base64.b64decode(offered(folder)["rsa"].split()[1])
    request = b"\x0d" + string(blob) + string(b"text") + bytes(4)
    for malformed in (bytes(4), struct.pack(">I", 256 * 1024 + 1), string(request[:-1]), string(request[:9])):
        assert ask(agent, malformed) == b""
    for refused in (b"\x11a key to add", b"\x13", b"\xff", b"\x0d" + string(b"unknown") + string(b"") + bytes(4)):
        assert ask(agent, string(refused)) == string(b"\x05")
    signature = keys["rsa"].sign(b"text", padding.PKCS1v15(), hashes.SHA1())
    assert ask(agent, string(request)) == string(b"\x0e" + string(string(b"ssh-rsa") + string(signature)))


def test_it_runs_a_command_on_a_board_of_its_own(board, pin_file):
    agent = ["--device", board.url, "--user", "alice", "--pin-file", pin_file("alice"), "agent", "--key", "rsa", "--"]
    result = run(*agent, "sh", "-c", 'echo "$SSH_AUTH_SOCK"; ssh-add -l; exit 7')
    path, key = result.stdout.splitlines()
    assert (result.returncode, key.split()[2], os.path.exists(os.path.dirname(path))) == (7, "rsa", False)


def test_it_does_not_start_with_a_mistake(as_alice, pin_file):
    mistakes = {
        ("--pin-file", pin_file("bob")): "the PIN is wrong",
        ("--key", "missing"): "device:missing: the device has no key of that name",
        ("--user", "bob", "--pin-file", pin_file("bob"), "--key", "rsa"): "bob cannot sign with it",
        ("--", "no-such-program"): "no-such-program: No such file",
    }
    for options, cause in mistakes.items():
        result = run(*as_alice, "agent", *options, timeout=60)
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
        assert cause in result.stderr


@on_the_simulator
def test_the_manuals_example_runs(folder, serve, pin_file):
    pin_file("admin")
    author = {f"GIT_{role}_{part}": "me" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    path = f"{MONPRO.parent}{os.pathsep}{os.environ['PATH']}"
    environment = author | {"PATH": path, "HOME": str(folder), "MONPRO_DEVICE": serve.url}
    (script,) = blocks("docs/ssh.md", "sh")
    result = subprocess.run(["sh", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert (result.returncode, 'Good "git" signature for me' in result.stderr) == (0, True), result.stderr
