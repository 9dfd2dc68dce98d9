"""The agent, with OpenSSH and git as its clients and judges."""

import base64
import getpass
import os
import shlex
import shutil
import socket
import struct
import subprocess
from functools import partial

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

import monpro
from monpro.toolchain.pkcs11_library import build_library
from tests.pkcs11.rig import certificate
from tests.serve.rig import MONPRO, NativeBoard, daemon, logged_in, names, run, tool
from tests.store.native_device import blank_flash
from tests.store.people import PINS
from tests.test_manual import blocks

SSH = ["ssh", "-F", "none", "-oBatchMode=yes", "-oStrictHostKeyChecking=no", "-oUserKnownHostsFile=/dev/null"]
SSH += ["-oIdentitiesOnly=yes"]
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


def sshd_command(folder, authorized):
    if not (folder / "host_key").exists():
        tool(folder, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "host_key")
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    settings = [f"AuthorizedKeysFile={folder / authorized}", "StrictModes=no", "PasswordAuthentication=no"]
    sshd = [shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin"), "-i", "-e", "-f", "/dev/null"]
    return [*sshd, "-h", folder / "host_key", *(f"-o{setting}" for setting in settings)]


def log_in_to_sshd(folder, name, *options, command="true"):
    """Whether the command succeeds there. sshd serves one connection on a loopback socket, as under inetd."""
    (folder / "authorized").write_text(offered(folder)[name])
    sshd, ssh = sshd_command(folder, "authorized"), [*SSH, "-i", folder / "authorized", *options]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        ssh += ["-p", str(listener.getsockname()[1]), f"{getpass.getuser()}@127.0.0.1", f"{command} && echo welcome"]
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


def test_it_offers_a_keys_openssh_certificates_and_logs_in_with_them(folder, serve, as_alice, agent, keys):
    def monpro_says(*arguments):
        return run(*as_alice, *arguments, cwd=folder)

    for name in ("ca", "me"):
        tool(folder, "ssh-keygen", "-q", "-t", "ecdsa", "-N", "", "-f", name)
    (folder / "rsa.pub").write_text(offered(folder)["rsa"])
    tool(folder, "ssh-keygen", "-q", "-s", "ca", "-I", "alice", "-n", getpass.getuser(), "me.pub", "rsa.pub")
    (folder / "trusted").write_text(f"cert-authority {(folder / 'ca.pub').read_text()}")
    line = (folder / "rsa-cert.pub").read_text()
    (folder / "cut").write_text(
        " ".join(word[: len(word) // 8 * 4] if word[0] == "A" else word for word in line.split())
    )
    for file, cause in (("me-cert.pub", "for another key"), ("cut", "is damaged")):
        result = monpro_says("import", "--cert", file, "--name", "rsa")
        assert (result.returncode, result.stderr.count("\n"), cause in result.stderr) == (2, 1, True)
    assert monpro_says("import", "--key", "me", "--cert", "rsa-cert.pub", "--name", "me").returncode == 2
    assert monpro_says("import", "--key", "me", "--cert", "me-cert.pub", "--name", "me").returncode == 0
    with logged_in(serve.url, "alice") as device:
        device.key("rsa").set_certificate(certificate(keys["rsa"], "of both kinds"))
        device.key("rsa").set_certificate(line.encode("utf-16"))
        device.store.rename("rsa", "renamed")
        assert b"BEGIN CERTIFICATE" in device.key("renamed").certificate()
    shown = monpro_says("pubkey", "--key", "device:renamed", "--cert", "--format", "ssh").stdout
    assert shown.split()[:2] == line.split()[:2]
    listed = [each.split() for each in tool(folder, "ssh-add", "-L").stdout.splitlines()]
    assert [name + "+" * ("-cert-" in kind) for kind, _, name in listed] == ["me", "me+", "p256", "renamed", "renamed+"]

    for name in ("me", "renamed"):
        (folder / "offered-cert.pub").write_text(offered(folder)[name])
        there = [
            *SSH,
            "-i",
            "offered-cert.pub",
            f"-oProxyCommand={shlex.join(map(str, sshd_command(folder, 'trusted')))}",
        ]
        tool(folder, *there, "127.0.0.1", "true")
        assert log_in_to_sshd(folder, "p256", "-A", command=f"cd {folder} && {shlex.join(there)} 127.0.0.1 true")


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


def generate_through_pkcs11(folder, label):
    token_client = {"MONPRO_SOCKET": str(folder / "serve"), "MONPRO_USER": "alice"}
    pkcs11_tool = ["pkcs11-tool", "--module", build_library(), "--login", "--pin", PINS["alice"]]
    make = [*pkcs11_tool, "--keypairgen", "--key-type", "EC:prime256v1", "--label", label]
    subprocess.run(make, env=os.environ | token_client, check=True, capture_output=True)


def test_keys_of_other_purposes_are_offered_and_sign_only_if_they_are_named(folder, serve, as_alice, keys, capfd):
    generate_through_pkcs11(folder, "code")
    agent = partial(daemon, *as_alice, "agent", "--socket", folder / "agent")
    with logged_in(serve.url, "alice") as device, agent():
        for name in ("code", "rsa"):
            (folder / f"{name}.pub").write_bytes(device.key(name).public_key("ssh"))
        assert list(offered(folder)) == ["p256", "rsa"]
        tool(folder, "ssh-add", "-T", "rsa.pub")
        device.key("rsa").set_certificate(certificate(keys["rsa"], "a CA"))
        for name in ("rsa", "code"):
            assert tool(folder, "ssh-add", "-T", f"{name}.pub", check=False).returncode
        assert list(offered(folder)) == ["p256"]
    told = [line.rpartition(" only with --key: ")[2] for line in capfd.readouterr().err.splitlines() if "--key" in line]
    assert told == ["code", "rsa"]
    with agent("--key", "code", "--key", "rsa"):
        assert list(offered(folder)) == ["code", "rsa"]
        tool(folder, "ssh-add", "-T", "code.pub", "rsa.pub")


def test_a_named_key_is_refused_while_its_name_is_the_label_of_another(folder, serve, as_alice, capfd):
    (folder / "key.pub").write_text(run(*as_alice, "pubkey", "--key", "device:p256", "--format", "ssh").stdout)
    with daemon(*as_alice, "agent", "--socket", folder / "agent", "--key", "p256", "--key", "rsa"):
        tool(folder, "ssh-add", "-T", "key.pub")
        generate_through_pkcs11(folder, "p256")
        assert tool(folder, "ssh-add", "-T", "key.pub", check=False).returncode
        assert list(offered(folder)) == ["rsa"]
        assert "p256 is not offered while that is also the label" in capfd.readouterr().err
        result = run(*as_alice, "agent", "--key", "p256", "--", "true")
        assert (result.returncode, result.stderr.count("\n"), "label" in result.stderr) == (2, 1, True)
        with logged_in(serve.url, "alice") as device:
            (other,) = set(names(device)) - {"p256", "rsa"}
            device.delete_key(other)
        tool(folder, "ssh-add", "-T", "key.pub")


def test_it_follows_renamed_and_volatile_keys(folder, serve, board, agent):
    before = {name: line.split()[1] for name, line in offered(folder).items()}
    with logged_in(serve.url, "alice") as device:
        for old, new in (("p256", "spare"), ("rsa", "p256"), ("spare", "rsa")):
            device.store.rename(old, new)
        assert [line.split()[1] for line in offered(folder).values()] == [before["rsa"], before["p256"]]
        for _ in range(2):
            (folder / "key.pub").write_bytes(
                device.generate_key("P-256", name="brief", volatile=True).public_key("ssh")
            )
            tool(folder, "ssh-add", "-T", "key.pub")
            board.reset()
    assert list(offered(folder)) == ["p256", "rsa"]


def test_a_host_to_which_it_is_forwarded_gets_only_logins_and_ssh_signatures(folder, agent):
    lines = offered(folder)
    for name, line in lines.items():
        (folder / f"{name}.pub").write_text(line)
    (folder / "text").write_text("some text")
    (folder / "signers").write_text(f"alice {lines['p256']}")

    def there(command):
        return log_in_to_sshd(folder, "p256", "-A", command=f"cd {folder} && ssh-add -l && {command}")

    assert there("ssh-keygen -Y sign -f p256.pub -n git text")
    tool(folder, *shlex.split("ssh-keygen -Y verify -f signers -I alice -n git -s text.sig"), input="some text")
    # The first has random bytes signed, and the second a certificate.
    for command in ("ssh-add -T p256.pub", "ssh-keygen -U -s rsa.pub -I alice p256.pub"):
        assert there(f"! {command}")
        tool(folder, *command.split())
    (folder / "next_host").write_text(f'cert-authority,principals="alice" {lines["rsa"]}\n{lines["rsa"]}')
    tool(folder, *shlex.split("ssh-keygen -U -s rsa.pub -I alice -n alice p256.pub"))
    hop = shlex.join(map(str, sshd_command(folder, "next_host")))
    with_certificate = ["-i", "p256.pub", "-oCertificateFile=p256-cert.pub"]
    for options in (["-i", "rsa.pub"], ["-i", "rsa.pub", "-oPubkeyAuthentication=unbound"], with_certificate):
        assert there(shlex.join([*SSH, *options, f"-oProxyCommand={hop}", "127.0.0.1", "true"]))


def test_a_forwarded_connection_stays_so_and_signs_only_whole_messages_for_the_key(folder, agent):
    blob, other = (base64.b64decode(line.split()[1]) for line in offered(folder).values())

    def login(session=bytes(32), kind=b"\x32", service=b"ssh-connection", method=b"publickey", key=blob):
        return (
            string(session) + kind + b"".join(map(string, (b"me", service, method))) + b"\1" + string(b"") + string(key)
        )

    def sshsig(*fields):
        return b"SSHSIG" + b"".join(map(string, fields))

    def exchange(message):
        client.sendall(string(message))
        return client.recv(4096)[4]

    right = [login(), sshsig(b"git", b"", b"sha256", bytes(32))]
    wrong = [b"", b"text", *(each + b"\0" for each in right), *(each[:-1] for each in right)]
    wrong += [login(session=bytes(65)), login(kind=b"\x33"), login(service=b"other"), login(method=b"hostbased")]
    wrong += [login(key=other), sshsig(b"", b"", b"sha256", bytes(32)), sshsig(b"git", b"", b"sha256", bytes(33))]
    with socket.socket(socket.AF_UNIX) as client:
        client.settimeout(20)
        client.connect(str(agent))
        for is_forwarding, answer_to_wrong in ((b"\0", 14), (b"\1", 5), (b"\0", 5)):
            assert exchange(b"\x1b" + string(b"session-bind@openssh.com") + string(b"") * 3 + is_forwarding) == 6
            answers = [exchange(b"\x0d" + string(blob) + string(data) + bytes(4)) for data in right + wrong]
            assert answers == [14] * len(right) + [answer_to_wrong] * len(wrong)


@pytest.mark.full
def test_of_500_large_keys_it_lists_what_openssh_takes_and_says_what_to_do(folder, pin_file):
    key = rsa.generate_private_key(65537, 4096)
    board = NativeBoard(blank_flash(folder / "large", 8))
    with monpro.open(board.url) as device:
        device.store.init(PINS["admin"])
        device.login("admin", PINS["admin"])
        loaded = device.load_key(key)
        for number in range(500):
            device.store.add(f"key-{number:03}", loaded)
    agent = partial(run, "--device", board.url, "--pin-file", pin_file("admin"), "agent")
    listed = agent("--", "ssh-add", "-l")
    count = len(listed.stdout.splitlines())
    assert (listed.returncode, count, listed.stderr.count("\n")) == (0, (256 * 1024 - 5) // (4 + 535 + 4 + 7), 1)
    assert f"only the first {count} of 500 keys" in listed.stderr
    assert "--key" in listed.stderr
    assert " key-499 " in agent("--key", "key-499", "--", "ssh-add", "-l").stdout
    board.unplug()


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
